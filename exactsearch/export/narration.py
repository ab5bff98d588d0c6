"""A checked proof as numbered steps in words. A reason has its notation in backticks."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from exactsearch.errors import printable
from exactsearch.export.printer import indexed_text, relation_text, text
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, poly
from exactsearch.kernel.proof import CheckedProof, analysis, checker, rules
from exactsearch.kernel.proof.goals import Assumed, Claimed, Declared, Needed, plain_text
from exactsearch.kernel.proof.scope import Conflict, Exists, Line, Remaining, Supposed, support
from exactsearch.notation.tree import Claim
from exactsearch.shown import Shown

if TYPE_CHECKING:
    from exactsearch.export.forward.lines import ForwardProof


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


@dataclass(frozen=True, repr=False)
class Theorem(Shown):
    """A claim that the kernel has proved for all sizes. `rests_on` names the facts that the proof assumes.

    It prints as a person would write it. `steps` are the kernel's own, and `as_checked` prints those.
    """

    claim: Claim
    rests_on: tuple[str, ...]
    steps: tuple[Step, ...]
    _data: object = field(default=None, compare=False)

    @cached_property
    def forward(self) -> ForwardProof | None:
        """The printed proof, which is worked out on request. A very large proof has none."""
        if self._data is None:
            return None
        from exactsearch.export.forward.telling import forward_proof

        try:
            return forward_proof(checker.check_proof(self.claim, self._data))
        except Exception:  # a fault in an outline must not cost a report, and the kernel's steps say it all
            if os.environ.get("EXACTSEARCH_DEBUG"):
                raise
            return None

    @property
    def as_checked(self) -> Theorem:
        return replace(self, _data=None)

    def __repr__(self) -> str:
        return str(self.forward or "\n".join(map(str, self.steps)))


def narrate(proof: CheckedProof) -> Theorem:
    narrator = _Narrator()
    with checker.within_limits():
        narrator.tell(support(line for line in proof.lines if line.refutation), 0)
    return Theorem(proof.claim, proof.rests_on, tuple(narrator.steps), proof.data)


def _listed(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 2 else items)


def _ranges(variables: Sequence[Term]) -> str:
    return _listed([f"`{text(v)} in {text(v.domain)}`" for v in variables])


def _statement(line: Line) -> str:
    match line.step:
        case rules.Enclose(term, low, high):
            return f"{text(low)} < {text(term)} < {text(high)}"
        case Claimed(show=show):
            return plain_text(show.text)
    return text(line.formula)


def _instance_of(source: str, step: rules.Application) -> str:
    values = []
    for name, value in step.instantiation.values.items():
        *indices, entry = indexed_text(value)
        values.append(f"`{name}{''.join(f'[{i}]' for i in indices)} = {entry}`")
    return f"an instance of {source}" + (f", with {_listed(values)}" if values else "")


class _Narrator:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.numbers: dict[Line, int] = {}

    def tell(self, lines: Sequence[Line], depth: int, outer: dict[Term, int] | None = None) -> None:
        """`outer` has the number of each formula that the enclosing proofs have told."""
        told = dict(outer or {})
        for line in lines:
            # The kernel finds a remaining case anew for each step that uses it, and a need for each line.
            found_anew = isinstance(line.step, Remaining | Needed) and not line.refutation
            if found_anew and line.formula in told and line.formula is not logic.FALSE:
                self.numbers[line] = told[line.formula]
                continue
            inner = line.refutation.lines() if line.refutation else []
            first = len(self.steps) + 1
            if not all(isinstance(x.step, Supposed | Conflict | Exists) for x in inner):
                self.tell(inner, depth + 1, told)
            span = f"steps {first} to {len(self.steps)}" if len(self.steps) >= first else ""
            self.steps.append(Step(len(self.steps) + 1, _statement(line), self._reason(line, span), depth))
            self.numbers[line] = told[line.formula] = len(self.steps)

    def _reason(self, line: Line, span: str) -> str:
        numbers = [str(n) for n in sorted({self.numbers[used] for used in line.uses})]
        cited = f"{'steps' if len(numbers) > 1 else 'step'} {_listed(numbers)}"
        if span:
            how = f"by the contradiction in {span}"
        elif numbers:
            how = f"by {cited}"
        else:
            how = "by rearranging its terms and sums, and the ranges of the variables"
        match line.step:
            case Declared(given=given):
                return f"since `{given.name} in {plain_text(given.text)}`"
            case Assumed(assumption=assumption):
                return f"the assumption `{plain_text(assumption.text)}`"
            case Needed(purpose=purpose):
                return f"{how}; this ensures that {purpose}"
            case Claimed():
                return f"as claimed, {how}"
            case Exists(variable):
                return f"since there is some {_ranges([variable])}"
            case Supposed(variables):
                chosen = f" for some {_ranges(variables)}" if variables else ""
                return f"suppose this{chosen}, for a contradiction"
            case Conflict():
                return f"{cited} cannot hold together" if len(line.uses) > 1 else f"{cited} cannot hold"
            case Remaining():
                return f"{'no case' if line.formula is logic.FALSE else 'this case'} remains, by {cited}"
            case rules.Have():
                return how
            case rules.Termwise(over, term, relation):
                return f"the sum over {_ranges(over)} of `{relation_text(term, relation)}`, which holds {how}"
            case rules.Reindex() as step:
                values = [f"`{text(v)} = {text(x)}`" for v, x in zip(step.over, step.old, strict=True)]
                return f"substituting {_listed(values)} in the sum, for {_ranges(step.onto)}"
            case rules.Combine(products):
                parts = [self._product(line, product) for product in products]
                return f"adding {_listed(parts)}" if len(parts) > 1 else f"from {_listed(parts)}"
            case rules.Define(term):
                return f"the meaning of `{text(term)}`"
            case rules.Enclose():
                return "by rigorous evaluation"
            case rules.Specialize(at=value):
                return f"what holds for all holds for `{text(value)}`"
            case rules.Obtain() as step:
                return f"for some {_ranges([step.witness()])}, which exists by {cited}"
            case rules.Congruence(sides=(old, new)):
                return f"`{text(new)}` can replace `{text(old)}` where they are equal"
            case analysis.MeanValue() as step:
                (a, b), c = step.sides, step.witness()
                function = text(step.value_at(poly(c)))
                return f"the mean value theorem for `{function}`, with `{text(a)} < {c.name} < {text(b)}`"
            case analysis.Bisect():
                return "by rigorous evaluation on small intervals"
            case rules.UseFact() as step:
                return _instance_of(step.claim.title, step)
            case rules.UseLemma() as step:
                return _instance_of(f"the claim {step.claim.name}", step)
            case rules.Induction() as step:
                return _instance_of("the induction hypothesis", step)
        raise TypeError(f"there are no words for {type(line.step).__name__}")

    def _product(self, line: Line, product: rules.Product) -> str:
        words = []
        if product.multiplier != ONE:
            words.append(f"`{text(product.multiplier)}`")
        if product.square != ONE:
            words.append(f"`({text(product.square)})^2`")
        words += [self._factor(line, side, relation) for side, relation in product.factors]
        return " times ".join(words) or "1"

    def _factor(self, line: Line, side: Poly, relation: str) -> str:
        formula = logic.compare(side, relation)
        for used in line.uses:
            if used.formula is formula and formula.args == (side,):
                return f"step {self.numbers[used]}"
            if formula in logic.members("and", used.formula):
                return f"`{relation_text(side, relation)}` from step {self.numbers[used]}"
        return f"`{relation_text(side, relation)}`"
