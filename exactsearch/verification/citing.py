"""Looks up what a claim's hints name, and checks their arguments against its givens."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches

from exactsearch.library.entries import UNIVERSE, entries
from exactsearch.notation.messages import describe
from exactsearch.notation.steps import INDUCTION, Hint, Step
from exactsearch.notation.tree import Claim, Type


def cited_claims(claim: Claim, above: Mapping[str, Claim]) -> list[Claim]:
    """The claims above this one that its hints name. Raises `NotationError` at a hint that is wrong."""
    steps = claim.proof.steps if claim.proof else ()
    placed: list[tuple[Hint, tuple[Step, ...]]] = [(hint, steps) for hint in claim.using]
    if claim.proof:
        placed += [(hint, claim.proof.before(step)) for step in steps for hint in step.hints]
    cited = []
    for hint, before in placed:
        if hint.name == INDUCTION and any(step.word == "induction" for step in before):
            _check_arguments(hint, claim)
        elif hint.name in above:
            _check_arguments(hint, above[hint.name])
            cited.append(above[hint.name])
        elif hint.name in entries():
            if hint.arguments:
                _check_arguments(hint, entries()[hint.name].claim, is_entry=True)
        else:
            raise hint.syntax.error(*_unknown(hint.name, claim, above))
    return cited


def _unknown(name: str, claim: Claim, above: Mapping[str, Claim]) -> tuple[str, str]:
    if name == INDUCTION:
        return "no induction has begun here", "put `induction on n` above this step, in the proof"
    problem = f"`{name}` is neither a fact nor an earlier claim of this file"
    if name == claim.name:
        return problem, "a claim cannot cite itself: write `induction on n`, and then `by induction`"
    close = get_close_matches(name, [*entries(), *above], 1)
    return problem, f"did you mean `{close[0]}`?" if close else "`exactsearch list` names the facts"


def _check_arguments(hint: Hint, cited: Claim, *, is_entry: bool = False) -> None:
    givens = {given.name: given for given in cited.givens if not (is_entry and given.name == UNIVERSE)}
    for keyword in hint.syntax.children[1:]:
        given, value = givens.get(keyword.value), hint.arguments[keyword.value]
        if given is None:
            fix = f"its givens are {', '.join(givens)}" if givens else "it takes no arguments"
            raise keyword.error(f"`{hint.name}` has no given `{keyword.value}`", fix)
        # The points of an entry's arbitrary sets may be of any kind.
        is_point = is_entry and not given.is_real and given.kind == "members" and given.type.kind == "int"
        if not is_point and not _may_stand_for(value.type, given.type):
            problem = f"`{given.name}` is {describe(given.type)}, but this is {describe(value.type)}"
            raise keyword.children[0].error(
                problem, f"`{hint.name}` has `given {given.name} in {given.text}`"
            )


def _may_stand_for(value: Type, given: Type) -> bool:
    """A number may fill every entry of a vector."""
    if given.kind == "vector":
        return value.is_number or (value.kind == "vector" and _may_stand_for(value.member, given.member))
    return value.kind in (given.kind, "nothing") or (value.is_number and given.is_number)
