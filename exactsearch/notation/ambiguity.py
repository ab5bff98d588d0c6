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
from exactsearch.notation.parser import FORMS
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
    for form in (x for x in definition.body.walk() if x.kind == "call"):
        callee, *parts = form.children
        if callee.kind != "name" or callee.value not in FORMS or callee.value in scope:
            continue
        for names in (part.free_names() & random for part in parts):
            if len(names) > 1 and (own := names.intersection(definition.parameters)):
                name = definition.name
                return Ambiguity(
                    f"`{name}` has a random argument, which `{form.text[:40]}` could take as a whole "
                    f"variable or as its value at one outcome",
                    f"for the value, write `[{name}(v) for v in range(n)][X]`, or `E(X | Y)`; "
                    f"for the variable, write the form out with it in place of `{min(own)}`",
                )
    return None


def of_an_entropy(part: Syntax) -> Ambiguity:
    """For a random vector of integers, such as a row of a channel that has only zeros and ones."""
    text = part.text[:40]
    return Ambiguity(
        f"`{text}` has whole entries, so `H` could take it as a distribution or as a random variable",
        f"for a distribution, write `H([p / 1 for p in {text}])`; for a variable, `H(({text},))`",
    )
