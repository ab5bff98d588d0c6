"""A conditional entropy, against the conditional law: the chance of the best guess, and variances."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from exactsearch.export.entropies import is_entropy, members
from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover.arithmetic import have
from exactsearch.prover.information import searching
from exactsearch.prover.information.alphabets import alphabet, events, is_bit
from exactsearch.prover.information.bounds import Bound, concluded, of_instance
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.nonlinear import follows
from exactsearch.prover.pool import atoms_within, subterms

MAX_PAIRS = 4  # of a variable and what is given


def bounds(lemmas: Lemmas) -> Iterator[Bound]:
    for line, given in _wanted(lemmas):
        yield from of_instance(lemmas, line, given)


def beside_conditional_means(lemmas: Lemmas) -> Iterator[Bound]:
    """A conditional entropy as a mean over the conditional law, where other means have the same condition."""
    inside = {x for formula in lemmas.root.goal for x in subterms(formula) if x.op == "inverse"}
    groups = lemmas.groups
    masses = [(x.argument.atom, v) for x in inside for v in x.free if v.domain is groups.outcomes]
    conditions = {groups.of_mass(mass, v) for mass, v in masses if mass is not None}
    if not conditions:
        return
    tests = [
        groups.of_value(x) for x in events(lemmas) if not is_bit(next(groups.columns(x), ZERO), groups.w)
    ]
    with_events = itertools.product(filter(None, tests), sorted(filter(None, conditions)))
    for variable, given in [*with_events, *_conditional_entropies(lemmas)]:
        x = groups.value(variable)
        if given not in conditions or x is None:
            continue
        b, r = lemmas.matrix(given), lemmas.vector(atoms.inverse(groups.mass(given)))
        if isinstance(x, Poly) and is_bit(x, groups.w):
            hits = [y for y in _events(x, groups.w) if _is_read(lemmas, y)]
            hit, s = lemmas.vector((hits or [x])[-1]), lemmas.matrix(variable)
            for show in (1, 5):  # by the binary entropy, and by the variance
                line = lemmas.instance("entropy_of_a_bit", show, hit=hit, b=b, r=r, s=s)
                yield from of_instance(lemmas, line, given)
        elif (values := alphabet(x, groups.w)) is not None:
            line = lemmas.instance("entropy_by_posterior", K=values, X=lemmas.listed(x), b=b, r=r)
            yield from of_instance(lemmas, line, given)
            for show in (2, 3):
                yield from of_instance(
                    lemmas, lemmas.instance("own_chance", show, a=lemmas.matrix(variable), b=b, r=r)
                )


def _is_read(lemmas: Lemmas, hit: Poly) -> bool:
    """Whether the goal has it at some outcome."""
    w, present = lemmas.groups.w, {x for formula in lemmas.root.goal for x in subterms(formula)}
    outcomes = (v for v in present if v.op == "var" and v.domain is w.domain)
    return any(substitute(hit, {w: poly(v)}).atom in present for v in outcomes)


def refute_by_collisions(lemmas: Lemmas) -> None:
    """The goal supposes that 2^-H(X | Y) is large. It is at most the chance of a collision given Y."""
    groups, pool = lemmas.groups, lemmas.pool
    powers = {x for x in atoms_within(pool.goal) if x.op == "exp" and any(map(is_entropy, x.argument.atoms))}
    if not powers or any(x.op == "max" for formula in pool.goal for x in subterms(formula)):
        return
    for (variable, given), formula in itertools.product(list(_conditional_entropies(lemmas)), pool.goal):
        power = atoms.exp(groups.entropy(given) - groups.entropy(variable | given))
        if formula.op != ">" or {x for x in subterms(power) if x.op == "exp"} != powers:
            continue
        r = atoms.inverse(groups.mass(given))
        a, b, chance = (
            lemmas.matrix(variable),
            lemmas.matrix(given),
            groups.mean(groups.mass(variable | given) * r),
        )
        left = formula.left * atoms.exp(groups.entropy(given) if len(powers) > 1 else ZERO)
        own, rest = left.split(lambda atom: atom in powers)
        scale = own * atoms.inverse(power)
        if powers.isdisjoint(scale.atoms) and signs.sign(scale):
            shown = concluded(lemmas, lemmas.instance("own_chance", a=a, b=b, r=lemmas.vector(r)))
            wanted = logic.compare(-rest - scale * chance, ">=")
            if shown is not None and have(pool.scope, wanted, partial(searching.afresh, lemmas)):
                follows(pool, logic.negate(formula), [shown, wanted])
                return


def state_all(lemmas: Lemmas) -> None:
    """For a goal that is not linear in them."""
    with suppress(ProofError):
        for line, given in _wanted(lemmas):
            if (shown := concluded(lemmas, line, given)) is not None:
                lemmas.pool.add_known(shown)


def refute_excess(lemmas: Lemmas) -> None:
    """The chance of the best guess is at most 1, as its binary entropy needs."""
    groups = lemmas.groups
    for formula in (x for x in lemmas.pool.goal if x.op == ">" and len(x.left.atoms) == 1):
        (atom,) = formula.left.atoms
        if formula.left != poly(atom) - 1 or not any(x.op == "max" for x in subterms(atom)):
            continue
        for x in groups.columns(poly(atom)):
            if (values := alphabet(x, groups.w)) is not None:
                given = groups.made_of(poly(atom)) - groups.made_of(x)
                b, r = lemmas.matrix(given), lemmas.vector(atoms.inverse(groups.mass(given)))
                line = lemmas.instance("fano_for_the_best_guess", K=values, X=lemmas.listed(x), b=b, r=r)
                if rules.instantiation_of(line).shown is logic.negate(formula):
                    lemmas.conclude(line, given)


def _wanted(lemmas: Lemmas) -> Iterator[tuple[Line, int]]:
    """The instances whose means and logs of means are all in view, each with the group that is given."""
    groups = lemmas.groups

    def means_in(formulas: list[Term]) -> set[Term]:
        found = (x for x in atoms_within(formulas) if (x.bound or x.op == "ln") and groups.p in x.free)
        return {x for x in found if groups.of_entropy(x) is None}

    in_view = means_in(lemmas.pool.hypotheses)
    if not in_view:
        return
    indices = (v for mean in in_view for x in subterms(mean) for v in x.bound)
    has_law = any(v.domain is not groups.outcomes for v in indices)
    is_conditional = any(x.op == "inverse" for mean in in_view for x in subterms(mean))
    for variable, given in list(_conditional_entropies(lemmas))[:MAX_PAIRS]:
        if given and not is_conditional:
            continue
        for line in _instances(lemmas, variable, given, has_law=has_law):
            own = means_in([rules.instantiation_of(line).shown])
            if own and own <= in_view:
                yield line, given


def _conditional_entropies(lemmas: Lemmas) -> Iterator[tuple[int, int]]:
    """Each variable of an entropy in view, with the rest of its group, if that has one in view too."""
    present = dict.fromkeys(map(lemmas.groups.of_entropy, atoms_within(lemmas.pool.hypotheses)))
    for group in filter(None, present):
        yield from ((x, group - x) for x in members(group) if x == group or group - x in present)


def _instances(lemmas: Lemmas, variable: int, given: int, *, has_law: bool) -> Iterator[Line]:
    groups, x = lemmas.groups, lemmas.groups.value(variable)
    if x is None:
        return
    b, r = lemmas.matrix(given), lemmas.vector(atoms.inverse(groups.mass(given)))
    if has_law and (values := alphabet(x, groups.w)) is not None:
        for name in ("guessing_bound", "entropy_by_posterior", "fano_for_the_best_guess"):
            yield from _each_show(lemmas, name, K=values, X=lemmas.listed(x), b=b, r=r)
    if not isinstance(x, Poly):
        return
    for hit in _events(x, groups.w):
        s = lemmas.matrix(variable)
        yield from _each_show(lemmas, "entropy_of_a_bit", hit=lemmas.vector(hit), b=b, r=r, s=s)
    if not any(map(groups.of_entropy, atoms_within(lemmas.pool.goal))):
        yield from _each_show(lemmas, "no_doubt", x=lemmas.vector(x), b=b, r=r)


def _events(x: Poly, w: Term) -> list[Poly]:
    """The ways to write the indicator that a bit has one of its values."""
    if not is_bit(x, w):
        return []
    return [x, *(logic.indicator(logic.compare(x - value, "==")) for value in (1, 0))]


def _each_show(lemmas: Lemmas, name: str, **arguments: Value | rules.Argument) -> Iterator[Line]:
    for show in range(1, len(rules.fact(name).shows) + 1):
        yield lemmas.instance(name, show, **arguments)
