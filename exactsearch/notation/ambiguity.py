"""Expressions that could be read as one number, or as a random one.

With `let p(x) = Pr(X == x)`, a paper's `p(X)` is the chance of the value that X takes. But with
`let error(G) = Pr(X == G)`, `error(Y)` is one number. Where a fixed value is needed, only the second reading
makes sense. Inside a form or a law both do, so there such an expression is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from exactsearch.notation.definitions import Definition
from exactsearch.notation.operators import Loop
from exactsearch.notation.parser import COMPARISONS, FORMS
from exactsearch.notation.syntax import Syntax
from exactsearch.notation.tree import Expr


class Ambiguity(NamedTuple):
    problem: str
    fix: str


class Ambiguities:
    """Those met so far in one block, and the values that they have gone into."""

    def __init__(self) -> None:
        self._met: list[Ambiguity] = []
        self._values: dict[Expr, Ambiguity] = {}
        self.cautions: dict[str, None] = {}  # about text that has one meaning here, and another in textbooks

    def meet(self, ambiguity: Ambiguity) -> None:
        self._met.append(ambiguity)

    def tracked(self, node: Syntax, elaborate: Callable[[], Expr]) -> Expr:
        """A name for such a value, by `let` or as a parameter, is as ambiguous as the value."""
        before, value = len(self._met), elaborate()
        if node.kind == "name" and value in self._values:
            self.meet(self._values[value])
        elif len(self._met) > before:
            self._values[value] = self._met[-1]
        return value

    def looped(self, elaborate: Callable[[], Loop]) -> Loop:
        """So is a name that runs through such values."""
        before, loop = len(self._met), elaborate()
        if len(self._met) > before:
            self._values |= dict.fromkeys(loop.names.values(), self._met[-1])
        return loop

    @contextmanager
    def refused(self, node: Syntax) -> Iterator[None]:
        before = len(self._met)
        yield
        if len(self._met) > before:
            raise node.error(*self._met[-1])


def of_a_call(
    definition: Definition, arguments: Sequence[Expr], is_random: Callable[[Expr], bool]
) -> Ambiguity | None:
    """A random argument that stands alone in a form, as in `E(Z | Y)`, can only be meant as a variable."""

    def has_chance(meaning: Expr | Definition) -> bool:
        if isinstance(meaning, Definition):
            return any(map(has_chance, meaning.scope.values()))
        return is_random(meaning)

    scope = {**definition.scope, **dict(zip(definition.parameters, arguments, strict=True))}
    random = {name for name, meaning in scope.items() if has_chance(meaning)}
    for call in _forms(definition):
        for part in call.children[1:]:
            names = part.free_names() & random
            own = names.intersection(definition.parameters)
            is_compared = any(x.kind == "chain" and x.value[0] in COMPARISONS for x in part.walk())
            if own and len(names) > 1 and (names != own or is_compared):
                name = definition.name
                return Ambiguity(
                    f"`{name}` has a random argument, which `{call.text[:40]}` could take as a whole "
                    f"variable or as its value at one outcome",
                    f"for the value, write `[{name}(v) for v in range(n)][X]`, or `E(X | Y)`; "
                    f"for the variable, write that out with it in place of `{min(own)}`",
                )
    return None


def _forms(definition: Definition) -> Iterator[Syntax]:
    """The calls in a function's body that are forms, or that may put their arguments into one."""
    for call in (x for x in definition.body.walk() if x.kind == "call" and x.children[0].kind == "name"):
        name = call.children[0].value
        meaning = definition.scope.get(name)
        if (meaning is None and name in FORMS) or (isinstance(meaning, Definition) and any(_forms(meaning))):
            yield call


def of_an_entropy(part: Syntax) -> Ambiguity:
    """For a random vector of integers, such as a row of a channel that has only zeros and ones."""
    text = part.text[:40]
    return Ambiguity(
        f"`{text}` has whole entries, so `H` could take it as a distribution or as a random variable",
        f"for a distribution, write `H([p / 1 for p in {text}])`; for a variable, `H(({text},))`",
    )


def about_an_event(part: Syntax) -> str:
    return (
        f"after the bar of `H` or `I`, `{part.text[:40]}` is a variable that is true or false, so the "
        "measure is averaged over both cases; it is not that given the event alone"
    )


ABOUT_TWO_LAWS = "two laws are compared position by position, even if their variables have different values"
