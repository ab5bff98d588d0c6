"""A checked proof as numbered steps in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from exactsearch.kernel.proof import definitions, logic
from exactsearch.kernel.proof.printer import indexed_text, relation_text, text
from exactsearch.kernel.proof.scope import Line, support
from exactsearch.kernel.proof.terms import ONE, Term, poly


@dataclass(frozen=True)
class Step:
    """`statement` is in the notation. A step at a greater `depth` holds under a supposition."""

    number: int
    statement: str
    reason: str
    depth: int


def narrate(lines: Sequence[Line]) -> tuple[Step, ...]:
    narrator = _Narrator()
    goals = [line for line in lines if line.rule in ("need", "show", "assume")]
    narrator.tell(support(goals), 0)
    return tuple(narrator.steps)


def _listed(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 2 else items)


def _ranges(variables: Sequence[Term]) -> str:
    return _listed([f"{text(v)} in {text(v.args[0])}" for v in variables])


class _Narrator:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.numbers: dict[Line, int] = {}

    def tell(self, lines: Sequence[Line], depth: int) -> None:
        for line in lines:
            inner = [x for x in support([line.end], line.start) if x.serial >= line.start] if line.end else []
            if all(x.rule in ("suppose", "conflict", "exists") for x in inner):
                inner = []
            first = len(self.steps) + 1
            self.tell(inner, depth + 1)
            reason = self._reason(line, f"steps {first} to {len(self.steps)}" if inner else "")
            self.steps.append(Step(len(self.steps) + 1, self._statement(line), reason, depth))
            self.numbers[line] = len(self.steps)

    def _statement(self, line: Line) -> str:
        if line.rule == "enclose":
            low, high = map(text, line.details["ends"])
            return f"{low} < {text(line.details['term'])} < {high}"
        if line.formula is logic.TRUE and line.rule == "show":
            return " ".join(line.details["text"].split())
        return text(line.formula)

    def _cited(self, line: Line) -> str:
        numbers = [str(n) for n in sorted({self.numbers[used] for used in line.uses})]
        return f"step{'s' * (len(numbers) > 1)} {_listed(numbers)}" if numbers else ""

    def _reason(self, line: Line, span: str) -> str:
        details, cited = line.details, self._cited(line)
        evident = f"by {cited}" if cited else "by rearranging sums and terms, and the ranges of the variables"
        how = f"by the contradiction in {span}" if span else evident
        match line.rule:
            case "given":
                return f"since {details['text']}"
            case "exists":
                return f"since there is {_ranges([details['variable']])}"
            case "assume":
                return f"the assumption {' '.join(details['text'].split())}"
            case "suppose":
                chosen = f" for some {_ranges(details['variables'])}" if details["variables"] else ""
                return f"suppose so{chosen}, for a contradiction"
            case "conflict":
                return f"{cited} cannot hold together" if len(line.uses) > 1 else f"{cited} cannot hold"
            case "remaining":
                return (
                    f"the case that remains, by {cited}"
                    if line.formula is not logic.FALSE
                    else f"no case remains, by {cited}"
                )
            case "have":
                return how
            case "need":
                return f"{how}; this ensures that {details['purpose']}"
            case "show":
                return f"{how}; this is the claim {' '.join(details['text'].split())}"
            case "sum":
                term = relation_text(details["term"], details["relation"])
                return f"the sum over {_ranges(details['variables'])} of {term}, which holds {how}"
            case "combine":
                return self._combination(line)
            case "define":
                atom = details["atom"]
                return f"the meaning of {definitions.NAMES.get(atom.op, atom.op)} in {text(poly(atom))}"
            case "enclose":
                return "by rigorous evaluation"
            case "instance":
                return f"what holds for all holds for {text(details['at'])}"
            case "obtain":
                return f"for some {_ranges([details['variable']])}, which exists by {cited}"
            case "congruence":
                return f"replacing {text(details['sides'][0])} by {text(details['sides'][1])} where they are equal"
        claim, values = details["claim"], []
        for name, value in details["values"].items():
            *indices, entry = indexed_text(value)
            values.append(f"{name}{''.join(f'[{i}]' for i in indices)} = {entry}")
        source = {
            "fact": claim.title,
            "lemma": f"the claim {claim.name}",
            "induction": "the induction hypothesis",
        }
        return f"an instance of {source[line.rule]}" + (f", with {', '.join(values)}" if values else "")

    def _combination(self, line: Line) -> str:
        parts = []
        for multiplier, factors, square in line.details["products"]:
            words = (
                []
                if multiplier == ONE
                else [f"({text(multiplier)})" if len(multiplier.terms) > 1 else text(multiplier)]
            )
            words += [] if square == ONE else [f"({text(square)})^2"]
            for p, relation in factors:
                formula = logic.compare(p, relation)
                source = next((u for u in line.uses if formula in logic.members("and", u.formula)), None)
                exact = source is not None and source.formula.args == (p,)
                cited = f", step {self.numbers[source]}" if source else ""
                words.append(f"[{cited[2:]}]" if exact else f"[{relation_text(p, relation)}{cited}]")
            parts.append(" times ".join(words) or "1")
        return f"adding {_listed(parts)}" if len(parts) > 1 else f"from {_listed(parts)}"
