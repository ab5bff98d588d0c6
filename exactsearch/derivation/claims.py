"""The claims that establish a proposal, written from the block's own lines.

These texts are all that ties a verdict to a formula, so nothing here depends on how the formula was found.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from exactsearch.derivation.proposal import Case, NoFormula, Proposal
from exactsearch.notation.functions import FUNCTIONS
from exactsearch.notation.reader import read_claims, read_derivations
from exactsearch.notation.source import Source
from exactsearch.notation.syntax import Syntax
from exactsearch.notation.tree import Claim, Derivation, Given

SIZES, GRID = (8, 6, 4), 12  # how far each size runs if there are one, two or more of them


def names_in(node: Syntax) -> set[str]:
    """The free names, those of functions included."""
    if node.kind == "name":
        return {node.value}
    if node.kind != "comprehension":
        return set().union(*map(names_in, node.children))
    names = names_in(node.children[0])
    for clause in reversed(node.children[1:]):
        names = names - set(clause.value if clause.kind == "for" else ()) | names_in(clause)
    return names


def declared(derivation: Derivation) -> set[str]:
    return {line.names[0].value for line in derivation.block.lines if line.word == "let"} | {
        given.name for given in derivation.givens
    }


def unused_name(derivation: Derivation, *wishes: str) -> str:
    taken = declared(derivation)
    return next(x for i in count() for wish in wishes if (x := wish + "_" * i) not in taken)


def goal_syntax(derivation: Derivation) -> Syntax:
    return next(line.body for line in derivation.block.lines if line.word == derivation.goal and line.body)


@dataclass(frozen=True)
class _Line:
    """A `given` of one name, a `let` or an `assume`. It is `fixed` if it speaks only of kept names."""

    word: str
    name: str
    body: Syntax
    text: str
    fixed: bool


def _lines(derivation: Derivation) -> Iterator[_Line]:
    varying: set[str] = set()
    used: set[str] = set()
    for line in derivation.block.lines:
        if line.word not in ("given", "let", "assume") or line.body is None:
            used |= names_in(line.body) if line.body and line.word == derivation.goal else set()
            continue
        names = [name.value for name in line.names]
        needs = names_in(line.body) - set(names[1:] if line.word == "let" else ())
        used |= needs
        for name in (names if line.word == "given" else names[:1]) or [""]:
            if name in used and name in FUNCTIONS:  # moving a line past this one would change its meaning
                raise NoFormula(f"`{name}` is used both as a function and as a name of yours: rename it")
            is_given = line.word == "given"
            fixed = name in derivation.keeping if is_given else needs.isdisjoint(varying)
            varying |= set() if fixed else {name}
            text = f"given {name} in {line.body.text}" if is_given else line.whole.text
            yield _Line(line.word, name, line.body, text, fixed)


def _membership(given: Given, domain: Syntax, row: str) -> str:
    """That the name's value lies in its domain, as a condition."""
    if given.kind not in ("dists", "vectors"):
        return f"{given.name} in {domain.text}"
    size, *rest = (argument.text for argument in domain.children[1:])
    inside = f"dist({rest[0]})" if given.kind == "dists" else f"[{rest[0]}, {rest[1]}]"
    return f"len({given.name}) == len(uniform({size})) and all({row} in {inside} for {row} in {given.name})"


class _Writer:
    """A claim's scope runs at least as far as `reaches` says."""

    def __init__(self, derivation: Derivation, reaches: Mapping[str, int] | None = None) -> None:
        self.derivation, self.lines, self.reaches = derivation, list(_lines(derivation)), reaches or {}
        self.goal = f"({goal_syntax(derivation).text})"

    def claim(self, role: str, lines: Iterable[str], sizes: Mapping[str, int]) -> Claim:
        """`sizes` has the least value of each size that the lines leave free."""
        derivation, lines = self.derivation, list(lines)
        reach = SIZES[min(len(sizes), len(SIZES)) - 1]
        limits = {name: max(reach, low + 3, self.reaches.get(name, 0)) for name, low in sizes.items()}
        given = {line.split()[1] for line in lines if line.startswith("given ")}
        limits |= {name: high for name, high in derivation.within if name in given}
        within = [*(f"{name} <= {high}" for name, high in limits.items()), f"grid {derivation.grid or GRID}"]
        text = "\n    ".join(
            [f"claim {derivation.name[:180]}__{role}", *lines, f"within {', '.join(within)}"]
        )
        return read_claims(Source(text, f"<{role} of {derivation.name}>"))[0]

    def sizes(self, *, kept: bool) -> dict[str, int]:
        return {
            given.name: given.args[0].value if given.args[0].op == "const" else 1
            for given in self.derivation.givens
            if given.is_size and (given.name in self.derivation.keeping or not kept)
        }

    def everywhere(self, role: str, *shows: str) -> Claim:
        lines = [*(line.text for line in self.lines), *(f"show {show}" for show in shows)]
        return self.claim(role, lines, self.sizes(kept=False))

    def at(self, role: str, case: Case, region: list[str], show: str) -> Claim:
        """That the explicit values meet every domain and assumption, and then `show`."""
        extremal, sizes = case.extremal, self.sizes(kept=True)
        lines = [line.text for line in self.lines if line.fixed] + [f"assume {test}" for test in region]
        if extremal.parameter:
            lines.append(f"given {extremal.parameter} in {'(0, 1)' if extremal.limit == '0' else '1..'}")
            sizes |= {extremal.parameter: 1} if extremal.limit == "inf" else {}
        givens = {given.name: given for given in self.derivation.givens}
        for line in (line for line in self.lines if not line.fixed):
            if line.word == "given":
                inside = _membership(givens[line.name], line.body, unused_name(self.derivation, "entry"))
                lines += [f"let {line.name} = {extremal.values[line.name]}", f"show {inside}"]
            else:
                lines.append(line.text if line.word == "let" else f"show {line.body.text}")
        return self.claim(role, [*lines, f"show {show}"], sizes)


def feasibility(derivation: Derivation) -> Claim:
    """It is vacuous if the assumptions cannot be met, and otherwise any case that meets them refutes it."""
    return _Writer(derivation).everywhere("feasibility", "False")


def definedness(derivation: Derivation) -> Claim:
    writer = _Writer(derivation)
    return writer.everywhere("definedness", f"{writer.goal} == {writer.goal}")


def supporting(derivation: Derivation, proposal: Proposal, reaches: Mapping[str, int]) -> list[Claim]:
    """If all of these hold, the proposal is right."""
    sizes = [pair for case in proposal.cases for pair in extremal_sizes(derivation, case).items()]
    reaches = {**reaches, **{name: int(size) + 1 for name, size in sorted(sizes) if size < math.inf}}
    writer, formula = _Writer(derivation, reaches), f"({proposal.answer.text})"
    goal = writer.goal
    if derivation.goal == "simplify":
        return [writer.everywhere("identity", f"{goal} == {formula}")]
    if derivation.goal == "solve":
        return [writer.everywhere("equivalence", f"{formula} if {goal} else not {formula}")]
    within, beyond = ("<=", ">=") if derivation.goal == "maximize" else (">=", "<=")
    region = [proposal.where] if proposal.where else []
    claims = [writer.everywhere("bound", *region, f"{goal} {within} {formula}")]
    for number, case in enumerate(proposal.cases, 1):
        when = case.extremal.when
        role = ("approach" if case.bound else "attainment") + f"_{number}" * (len(proposal.cases) > 1)
        show = f"{goal} {beyond} {case.bound.replace('@', formula)}" if case.bound else f"{goal} == {formula}"
        claims.append(writer.at(role, case, [*region, *filter(None, [when])], show))
        region.append(f"not ({when})")
    return claims


def by_size(derivation: Derivation) -> Derivation:
    """The block with its sizes kept too, and so the names that their domains use."""
    kept = {*derivation.keeping, *derivation.sizes}
    for given in reversed(derivation.givens):
        kept |= {name for end in given.args for name in end.free if given.name in kept}
    return replace(derivation, keeping=tuple(g.name for g in derivation.givens if g.name in kept))


def extremal_sizes(derivation: Derivation, case: Case) -> dict[str, float]:
    """The value that a case gives each size that is not kept; inf if that is not one number."""
    texts = {name: case.extremal.values[name] for name in derivation.sizes if name not in derivation.keeping}
    return {name: int(text) if text.lstrip("-").isdecimal() else math.inf for name, text in texts.items()}


def fixed_at(derivation: Derivation, values: Mapping[str, str]) -> Derivation:
    """The block with these values, in the notation, for its kept names."""
    lines = [
        f"let {line.name} = {values[line.name]}" if line.word == "given" and line.fixed else line.text
        for line in _lines(derivation)
    ]
    goal = f"{derivation.goal} {goal_syntax(derivation).text}"
    return read_derivations(Source("\n    ".join([f"derive {derivation.name}", *lines, goal])))[0]
