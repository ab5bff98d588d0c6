"""A variable that an independent event chooses from two, as in an erasure, a mixture or time sharing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import members
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import basics
from exactsearch.prover.arithmetic import Tactic, have, split
from exactsearch.prover.expectations.identities import own_formulas, within
from exactsearch.prover.expectations.laws import by_few_values, few_values
from exactsearch.prover.information import searching
from exactsearch.prover.information.alphabets import events, is_bit
from exactsearch.prover.information.bounds import (
    Bound,
    as_bounds,
    concluded,
    of_instance,
)
from exactsearch.prover.information.dependence import settle
from exactsearch.prover.information.laws import Laws
from exactsearch.prover.information.lemmas import Lemmas, with_witnesses
from exactsearch.prover.pool import CITABLE, Pool, atoms_within, function, replace, subterms
from exactsearch.prover.rewriting import renamed

MAX_SWITCHES = 2
MAX_VARIABLES = 4  # in a function with two values


class Switch(NamedTuple):
    """The `atom` is 1 just when there is a `hit`, and otherwise 0. It is the `variable`."""

    atom: Term
    hit: Poly
    variable: int

    def branch(self, lemmas: Lemmas, group: int, value: Poly) -> int | None:
        """What is left of a group when the atom has this value."""
        left = 0
        for variable in members(group & ~self.variable):
            x = lemmas.groups.value(variable)
            own = lemmas.groups.of_value(replace(x, self.atom, value)) if isinstance(x, Poly) else variable
            if own is None:
                return None
            left |= own
        return left


def _switches(lemmas: Lemmas) -> Iterator[Switch]:
    """The tests and the bits that multiply other variables, or choose between them."""
    groups = lemmas.groups
    for x in filter(None, map(groups.value, groups.variables)):
        if not isinstance(x, Poly) or groups.made_of(x).bit_count() < 2:
            continue
        for atom in atoms_within([logic.unreduced(x, ">")]):
            columns = list(groups.columns(poly(atom))) if atom.op in ("indicator", "entry") else []
            bit = columns[0] if len(columns) == 1 and is_bit(columns[0], groups.w) else None
            if isinstance(bit, Poly) and (variable := groups.of_value(bit)):
                yield Switch(bit.atoms[0], _as_in_view(lemmas, bit), variable)
            elif atom.op == "indicator" and (variable := groups.of_value(poly(atom))):
                yield Switch(atom, poly(atom), variable)


def _as_in_view(lemmas: Lemmas, bit: Poly) -> Poly:
    """The way to write that it is 1 whose mean the claim has."""
    is_zero, is_one = (logic.indicator(logic.compare(bit - value, "==")) for value in (0, 1))
    present = set(atoms_within(lemmas.pool.hypotheses))
    ways = (is_one, 1 - is_zero, bit)
    return next((hit for hit in ways if present.issuperset(lemmas.groups.mean(hit).atoms)), is_one)


def bounds(laws: Laws, by_shannon: Tactic) -> Iterator[Bound]:
    """For each entropy in view: given the switch, it is the mean of its two branches."""
    lemmas, groups = laws.lemmas, laws.groups
    in_view = dict.fromkeys(filter(None, map(groups.of_entropy, atoms_within(lemmas.pool.hypotheses))))
    for switch in list(dict.fromkeys(_switches(lemmas)))[:MAX_SWITCHES]:
        chance = _chance(laws, switch.hit)
        for group in in_view:
            a, c = (switch.branch(lemmas, group, value) for value in (ONE, ZERO))
            if a is None or c is None or a == c:
                continue
            parts = {"a": a, "c": c, "s": switch.variable, "z": group | switch.variable}
            matrices = {name: lemmas.matrix(part) for name, part in parts.items()}
            line = lemmas.instance("time_sharing", 1, hit=lemmas.vector(switch.hit), P=chance, **matrices)
            if (shown := rules.instantiation_of(line).shown).op in COMBINABLE:
                establish = partial(_establish, lemmas, switch, group, line, by_shannon)
                yield from as_bounds(shown, groups, establish)


def _establish(lemmas: Lemmas, switch: Switch, group: int, line: Line, by_shannon: Tactic) -> Term | None:
    """The branches are found once for the variables that have them, whichever others stand beside those."""
    groups, by = lemmas.groups, partial(_refute_premise, lemmas, switch, by_shannon)
    rest = sum(x for x in members(group) if all(switch.branch(lemmas, x, y) == x for y in (ZERO, ONE)))
    a, c = (switch.branch(lemmas, group - rest, value) or 0 for value in (ONE, ZERO))
    if rest and CITABLE.get()("_beside_others"):
        chosen = switch.hit * groups.same(a) + (1 - switch.hit) * groups.same(c)
        y = function(groups.same(switch.variable) * chosen, groups.w, groups.v)
        x, r = lemmas.matrix(group - rest | switch.variable), lemmas.matrix(rest)
        lemmas.conclude(lemmas.instance("_beside_others", x=x, y=y, r=r), by=by)
    return concluded(lemmas, line, a | rest, c | rest, switch.variable, by=by)


def _refute_premise(lemmas: Lemmas, switch: Switch, otherwise: Tactic, scope: Scope) -> bool:
    """That the group has those branches is shown by the values of the switch at two outcomes."""
    pool = Pool(scope, own_formulas(scope), [], lemmas.pool.depth + 1, lemmas.pool.tick)
    if any(x.op == "sum" for formula in pool.goal for x in subterms(formula)):
        return otherwise(scope)
    basics.name_witnesses(pool)
    outcomes = [v for v in scope.names.values() if v.domain is lemmas.groups.outcomes]
    few = few_values(lemmas.root.hypotheses, switch.atom) if switch.atom.op == "entry" else None
    failing = next((x for x in pool.goal if x.op == "!="), None)
    if few is None or failing is None:
        return otherwise(scope) and with_witnesses(pool)
    read = [renamed(poly(few.entry), {lemmas.groups.w: poly(u)}).atom for u in outcomes if u in failing.free]
    fews = [x for entry in read if (x := few_values(lemmas.root.hypotheses, entry)) is not None]
    inner = within(lemmas.pool, scope)
    with suppress(ProofError):  # a value may turn round the equation in which it stands
        by_few_values(fews, inner, failing.left, {})
    if scope.contradiction is None:
        pool.hypotheses += [x.stated for x in fews if x.stated is not None]
        basics.instances(pool)
        basics.define(pool)
        _by_tests(pool, [logic.compare(poly(x.entry) - 1, "==") for x in fews], scope, [])
    return (scope.contradiction is not None or otherwise(scope)) and with_witnesses(pool)


def _by_tests(pool: Pool, tests: Sequence[Term], scope: Scope, new: list[Term]) -> bool:
    inner = Pool(scope, new, list(pool.formulas), pool.depth, pool.tick)
    if tests:
        return split(scope, tests[0], partial(_by_tests, inner, tests[1:]))
    settle(inner)
    return scope.contradiction is not None


def two_valued(laws: Laws) -> Iterator[Bound]:
    """A function of bits that takes two values has the binary entropy of the chance of one."""
    lemmas, groups = laws.lemmas, laws.groups
    for variable in groups.variables if laws.laws else ():
        x = groups.value(variable)
        bits = [] if x is None else list(groups.columns(x))
        if not isinstance(x, Poly) or not 1 < len(bits) <= MAX_VARIABLES:
            continue
        values = [x]
        for bit in bits:
            if isinstance(bit, Poly) and is_bit(bit, groups.w):
                values = [replace(y, bit.atoms[0], value) for y in values for value in (ZERO, ONE)]
        if len(set(values)) == 2 and all(y.constant is not None for y in values):
            hit = logic.indicator(logic.compare(x - values[0], "=="))
            arguments = {"hit": lemmas.vector(hit), "s": lemmas.matrix(variable)}
            yield from of_instance(
                lemmas, lemmas.instance("entropy_of_a_chance", 1, P=_chance(laws, hit), **arguments)
            )


def stated_bits(laws: Laws) -> Iterator[Bound]:
    """So has a bit or an event whose chance is assumed."""
    lemmas, groups = laws.lemmas, laws.groups
    assumed = atoms_within(x for x in lemmas.pool.hypotheses if x.op == "==" and len(x.left.terms) <= 3)
    for hit in filter(None, map(groups.term_of, assumed)):
        bits = list(groups.columns(hit))
        variable = next((x for x in groups.variables if groups.value(x) == hit), None)
        if len(bits) == 1 and isinstance(bits[0], Poly) and is_bit(bits[0], groups.w):
            values = {replace(hit, bits[0].atoms[0], x) for x in (ZERO, ONE)}
            variable = groups.made_of(hit) if values == {ZERO, ONE} else None
        if variable and groups.p not in (chance := _chance(laws, hit)).free:
            line = lemmas.instance(
                "entropy_of_a_chance", P=chance, hit=lemmas.vector(hit), s=lemmas.matrix(variable)
            )
            yield from of_instance(lemmas, line)


def complementary_chances(lemmas: Lemmas) -> Iterator[Term]:
    """A bit is 0 or it is 1, where both chances are in view."""
    groups, present = lemmas.groups, set(events(lemmas))
    for x in dict.fromkeys(x for event in present for x in groups.columns(event)):
        if isinstance(x, Poly) and is_bit(x, groups.w):
            no, yes = (logic.indicator(logic.compare(x - value, "==")) for value in (0, 1))
            total = logic.compare(groups.mean(no + yes) - 1, "==")
            if {no, yes} <= present and have(
                lemmas.scope, total, partial(searching.briefly, lemmas.pool.refute)
            ):
                yield total


def _chance(laws: Laws, hit: Poly) -> Poly:
    """That of the event, as the laws give it or as it is assumed to be."""
    mean = laws.groups.mean(hit)
    if mean.atom is None:
        return mean
    if (steps := laws.steps_for(mean.atom)) and laws.follow(steps):
        return laws.groups.mean(steps[-1].after)
    for formula in (x for x in laws.lemmas.pool.hypotheses if x.op == "=="):
        rows = formula.left.by_power(mean.atom)
        slope = rows[1].constant if set(rows) == {0, 1} else None
        if slope and laws.groups.p not in rows[0].free:
            return rows[0] * (-1 / slope)
    return mean
