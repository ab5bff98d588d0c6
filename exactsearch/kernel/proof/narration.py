"""A checked proof as numbered steps in words. A reason has its notation in backticks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from exactsearch.errors import printable
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, poly
from exactsearch.kernel.proof.printer import indexed_text, relation_text, text
from exactsearch.kernel.proof.scope import Line, support

_PLAIN = ("suppose", "conflict", "exists")


@dataclass(frozen=True)
class Step:
    """`statement` is in the notation. A step at a greater `depth` holds under a supposition."""

    number: int
    statement: str
    reason: str
    depth: int

    def __str__(self) -> str:
        indent = "  " * self.depth
        statement, reason = printable(self.statement), printable(self.reason)
        return f"{self.number:4}. {indent}{statement}\n{' ' * 10}{indent}{reason}"


def narrate(lines: Sequence[Line]) -> tuple[Step, ...]:
    narrator = _Narrator()
    narrator.tell(support(line for line in lines if line.rule in ("need", "show")), 0)
    return tuple(narrator.steps)


def _listed(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 2 else items)


def _ranges(variables: Sequence[Term]) -> str:
    return _listed([f"`{text(v)} in {text(v.args[0])}`" for v in variables])


def _source(line: Line) -> str:
    """A line of the claim, without its comments and line breaks."""
    return " ".join(
        word for row in line.details["text"].split("\n") for word in row.partition("#")[0].split()
    )


class _Narrator:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.numbers: dict[Line, int] = {}

    def tell(self, lines: Sequence[Line], depth: int) -> None:
        for line in lines:
            inner = [x for x in support([line.end], line.start) if x.serial >= line.start] if line.end else []
            first = len(self.steps) + 1
            if not all(x.rule in _PLAIN for x in inner):
                self.tell(inner, depth + 1)
            span = f"steps {first} to {len(self.steps)}" if len(self.steps) >= first else ""
            self.steps.append(
                Step(len(self.steps) + 1, self._statement(line), self._reason(line, span), depth)
            )
            self.numbers[line] = len(self.steps)

    def _statement(self, line: Line) -> str:
        if line.rule == "enclose":
            low, high = map(text, line.details["ends"])
            return f"{low} < {text(line.details['term'])} < {high}"
        return _source(line) if line.rule == "show" else text(line.formula)

    def _cited(self, line: Line) -> str:
        numbers = [str(n) for n in sorted({self.numbers[used] for used in line.uses})]
        return f"step{'s' * (len(numbers) > 1)} {_listed(numbers)}" if numbers else ""

    def _reason(self, line: Line, span: str) -> str:
        details, cited = line.details, self._cited(line)
        direct = (
            f"by {cited}" if cited else "by rearranging its terms and sums, and the ranges of the variables"
        )
        how = f"by the contradiction in {span}" if span else direct
        match line.rule:
            case "given":
                return f"since `{_source(line)}`"
            case "exists":
                return f"since there is some {_ranges([details['variable']])}"
            case "assume":
                return f"the assumption `{_source(line)}`"
            case "suppose":
                chosen = f" for some {_ranges(details['variables'])}" if details["variables"] else ""
                return f"suppose this{chosen}, for a contradiction"
            case "conflict":
                return f"{cited} cannot hold{' together' * (len(line.uses) > 1)}"
            case "remaining":
                return f"{'no case' if line.formula is logic.FALSE else 'this case'} remains, by {cited}"
            case "have":
                return how
            case "need":
                return f"{how}; this ensures that {details['purpose']}"
            case "show":
                return f"as claimed, {how}"
            case "sum":
                term = relation_text(details["term"], details["relation"])
                return f"the sum over {_ranges(details['variables'])} of `{term}`, which holds {how}"
            case "combine":
                return self._combination(line)
            case "define":
                return f"the meaning of `{text(poly(details['atom']))}`"
            case "enclose":
                return "by rigorous evaluation"
            case "instance":
                return f"what holds for all holds for `{text(details['at'])}`"
            case "obtain":
                return f"for some {_ranges([details['variable']])}, which exists by {cited}"
            case "congruence":
                return "`{}` can replace `{}` where they are equal".format(*map(text, details["sides"][::-1]))
        return self._application(line)

    def _application(self, line: Line) -> str:
        claim, values = line.details["claim"], []
        for name, value in line.details["values"].items():
            *indices, entry = indexed_text(value)
            values.append(f"`{name}{''.join(f'[{i}]' for i in indices)} = {entry}`")
        source = {"fact": claim.title, "lemma": f"the claim {claim.name}"}.get(
            line.rule, "the induction hypothesis"
        )
        return f"an instance of {source}" + (f", with {_listed(values)}" if values else "")

    def _factor(self, line: Line, p: Poly, relation: str) -> str:
        formula = logic.compare(p, relation)
        for used in line.uses:
            number, whole = self.numbers[used], used.formula
            if whole is formula and formula.args == (p,):
                return f"step {number}"
            if formula in logic.members("and", whole):
                return f"`{relation_text(p, relation)}` from step {number}"
        return f"`{relation_text(p, relation)}`"

    def _combination(self, line: Line) -> str:
        parts = []
        for multiplier, factors, square in line.details["products"]:
            words = [f"`{text(multiplier)}`"] * (multiplier != ONE) + [f"`({text(square)})^2`"] * (
                square != ONE
            )
            words += [self._factor(line, *factor) for factor in factors]
            parts.append(" times ".join(words) or "1")
        return f"adding {_listed(parts)}" if len(parts) > 1 else f"from {_listed(parts)}"
