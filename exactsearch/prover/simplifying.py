"""Restates a goal's sums over tuples and subsets, and its products, in their simplest forms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import indicator, negate
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, add_up, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import coordinates, factorwise, oracle, reindexing, subsets
from exactsearch.prover.arithmetic import have
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.permuting import is_one_to_one, may_permute
from exactsearch.prover.pool import Pool, atoms_within, closed_atoms, replace, subterms
from exactsearch.prover.reindexing import Change
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    congruent,
    defining,
    follows,
    inside,
    prove_equal,
    restate,
    rewrite_sum,
    vector,
    weaken,
)
from exactsearch.prover.summing import without

MAX_ROUNDS = 8

# Is given a sum's variables and its term, or no variables and any other atom. Says whether it was restated.
Simplifier = Callable[[Pool, Sequence[Term], Poly], bool]


def repeat(pool: Pool, simplifiers: Sequence[Simplifier], applies: Callable[[Term], bool]) -> None:
    for _ in range(MAX_ROUNDS):
        waiting = [a for a in closed_atoms(pool.hypotheses) if a.op != "indicator" and applies(a)]
        if pool.scope.contradiction or not any([_simplify(pool, atom, simplifiers) for atom in waiting]):  # noqa: C419
            return


def _simplify(pool: Pool, atom: Term, simplifiers: Sequence[Simplifier]) -> bool:
    if not pool.is_new("simplified", atom):
        value = pool.restated.get(atom)
        if (
            value is not None
            and atom in atoms_within(pool.goal)
            and not any(x.bound for x in subterms(value))
        ):
            restate(pool, poly(atom), value)  # another sum's value has brought it back
        return False
    variables, (term,) = opened(atom) if atom.op == "sum" else ((), [poly(atom)])
    for simplifier in simplifiers:
        try:
            if pool.first_time(simplifier, atom) and simplifier(pool, variables, term):
                return pool.first_time("simplified", atom)
        except ProofError:
            continue
    return False


def _has_product(atom: Term) -> bool:
    """Whether it has a product, a sum over tuples, an `all`, or a power of a sum of a few terms."""
    if "has a product" not in atom.memo:
        parts = list(subterms(atom))
        has_tuples = any(v.domain.op == "tuples" for x in parts if x.op == "sum" for v in x.bound)
        is_base = atom.op in ("ln", "power") and any(
            x.op == "sum" and not x.bound[0].free - {x.bound[0]} for x in parts
        )
        atom.memo["has a product"] = has_tuples or is_base or any(x.op in ("prod", "all") for x in parts)
    return bool(atom.memo["has a product"])


def tuples_and_products(pool: Pool) -> None:
    for J in pool.variables():
        if J.domain.op == "dist" and J.domain.points.op == "tuples" and pool.first_time("mass", J):
            X = sets.variable(J.domain.points)
            _short_tuples(pool, [X], sets.entry(J, X))
    simplifiers = [_short_tuples, _over_tuples, _as_all_coordinates, _products, _union_bound]
    repeat(pool, simplifiers, _has_product)


def sets_and_sizes(pool: Pool) -> None:
    def applies(atom: Term) -> bool:
        is_over_sets = atom.op == "sum" and any(v.type.kind != "int" for v in atom.bound)
        return is_over_sets or _has_product(atom) or bool(_switches(atom)) or _has_fraction(atom)

    simplifiers = [
        _decided,
        none_or_some,
        _over_tuples,
        _free_points,
        _over_bits,
        _by_size,
        _by_hits,
        _products,
        _one_fraction,
    ]
    repeat(pool, simplifiers, applies)
    if any(atom.op == "sum" for atom in oracle.unknowns(pool.goal)):
        _powers_of_fractions(pool)


def forced_points(pool: Pool) -> None:
    repeat(
        pool,
        [none_or_some, _free_points],
        lambda atom: atom.op == "sum" and any(v.type.kind == "set" for v in atom.bound),
    )


def decided_tests(pool: Pool) -> None:
    repeat(pool, [_decided], lambda atom: bool(_switches(atom)))


def idle_tests(pool: Pool) -> None:
    """A sum that skips the terms with no weight, as `if D[i] > 0` does, is the sum of them all."""
    repeat(pool, [_all_terms], lambda atom: atom.op == "sum" and bool(_tests_of_weights(atom.body)))
    repeat(pool, [_cancelled], lambda atom: atom.op == "sum" and bool(_own_divisors(atom.body)))


def known_tests(pool: Pool) -> None:
    """A test beside the goal's sums that is known to hold, as that an extreme is over a set with members."""
    for formula in [f for f in pool.goal if f.op in logic.RELATIONS and any(x.bound for x in f.left.atoms)]:
        for test in (
            x for x in formula.left.atoms if x.op == "indicator" and x.condition in pool.scope.known
        ):
            if have(pool.scope, logic.compare(poly(test) - 1, "=="), partial(_by_definition, test)):
                restate(pool, poly(test), ONE)


def _by_definition(atom: Term, scope: Scope) -> bool:
    scope.add(rules.define(atom))
    return scope.contradiction is not None


def _own_divisors(term: Poly) -> list[Term]:
    """The reciprocal in a term such as P[i] Q[i] / P[i], which a chi-square divergence has."""
    entries = [poly(x) for x in term.atoms if x.op == "entry"]
    own = [x for x in term.atoms if x.op == "inverse" and x.argument in entries]
    return own if own and cancelled(term) in entries else []


def _cancelled(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The hypotheses may be needed for the terms in which the entry is 0."""
    divisors = _own_divisors(term)
    return rewrite_sum(pool, variables, term, Rewrite(cancelled(term), list(map(defining, divisors))))


def _tests_of_weights(term: Poly) -> list[Term]:
    """The indicators in a monomial that are 1 wherever some other factor is not 0."""
    weights = [poly(x) for x in term.atoms if x.op == "entry" and signs.atom_sign(x)]
    tests = [x for x in term.atoms if x.op == "indicator" and x.condition.op == ">"]
    return [x for x in tests if x.condition.left in weights]


def _all_terms(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    tests = _tests_of_weights(term)
    return rewrite_sum(pool, variables, term, Rewrite(without(term, *tests), list(map(defining, tests))))


def fixed_numbers(pool: Pool) -> None:
    """An integer that the hypotheses leave only one value has that value in the goal's sums and functions."""
    for n in reversed([v for v in pool.variables() if v.type.kind == "int"]):
        inner = (x for atom in oracle.unknowns(pool.goal) if atom.op != "var" for x in _mentioned(atom))
        for value in _only_values(pool, n) if n in inner else ():
            equation = logic.compare(poly(n) - value, "==")
            if pool.first_time(equation) and follows(pool, equation):
                pool.add_known(equation)
                restate(pool, poly(n), value)
                tuples_and_products(pool)
                break


def _mentioned(atom: Term) -> list[Term]:
    """The terms inside an atom, and in the domains of the variables that it binds."""
    return [y for x in subterms(atom) for part in (x, *(v.domain for v in x.bound)) for y in subterms(part)]


def _only_values(pool: Pool, n: Term) -> list[Poly]:
    """The constants that the hypotheses compare n with; and, given an equation, the ends of its domain."""
    plain = [f for f in pool.hypotheses if f.op in ("==", ">=") and signs.is_whole(f.left)]
    own = [f.left for f in plain if f.left.atoms == (n,)]
    values = [x for p in own for x in (poly(n) + p, poly(n) - p) if not x.atoms]
    if any(f.op == "==" and set(f.left.atoms) <= n.free for f in plain):
        values += [bound.value for bound in reversed(signs.bounds(n))]
    return sorted(values, key=lambda x: len(x.atoms))


def _short_tuples(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    changes = filter(None, map(reindexing.as_coordinates, variables))
    has_products = any(x.op == "prod" for x in subterms(term))
    return any(
        reindexing.carry_out(pool, variables, term, change)
        for change in changes
        if not has_products or change.index.domain.length == ZERO
    )


def around(variables: Sequence[Term], v: Term, term: Poly) -> tuple[list[Term], Poly]:
    """The variables that can be summed after v, and the term summed over those that cannot."""
    later = [w for w in variables if w is not v and v in w.free]
    return [w for w in variables if v not in w.free], sums.summation(later, term)


def sum_out(pool: Pool, variables: Sequence[Term], term: Poly, v: Term, total: Rewrite) -> bool:
    """Prove that the sum over one of the variables has this total, and restate the goal with it."""
    others, own = around(variables, v, term)
    if not prove_equal(pool, others, sums.summation([v], own), total):
        return False
    restate(pool, sums.summation(variables, term), sums.summation(others, total.value))
    return True


def _over_tuples(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    for X in (v for v in variables if v.domain.op == "tuples"):
        others, own = around(variables, X, term)
        if (plan := coordinates.plan(X, own)) is None:
            continue
        if plan.as_product.value != own and not prove_equal(pool, [*others, X], own, plan.as_product):
            continue
        outer = [*others, *plan.outcomes]
        if prove_equal(pool, outer, sums.summation([X], plan.conditioned), plan.total):
            restate(pool, sums.summation(variables, term), sums.summation(outer, plan.total.value))
            return True
    return False


def _over_bits(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """Subsets become bits if their term is then a product, and bits become subsets if only sizes count."""
    for v in variables:
        others, own = around(variables, v, term)
        if v.domain.op == "subsets" and (change := subsets.as_bits(v)):
            is_useful = coordinates.plan(change.onto[0], substitute(own, {v: change.old})) is not None
        elif change := subsets.as_set(v):
            is_useful = _sum_by_size([*others, *change.onto], substitute(own, {v: change.old})) is not None
        else:
            continue
        if is_useful and reindexing.carry_out(pool, variables, term, change):
            return True
    return False


def _products(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    if (step := factorwise.weighted_log(term)) is not None:
        return rewrite_sum(pool, variables, term, step)
    for atom in atoms_within([logic.unreduced(term, ">=")]):
        if (step := factorwise.evaluated(atom)) is not None:
            return rewrite_sum(pool, variables, term, inside(term, atom, step))
    return False


def squared_roots(pool: Pool) -> None:
    """The square of a root in an exponent, as a tail bound has at the radius of a confidence interval."""
    terms = (m for x in pool.goal if x.op in logic.RELATIONS and pool.depth == 0 for m in x.left.terms)
    for exponent in [x.argument * e for m in terms for x, e in m if x.op == "exp"]:
        for root in (x for x in exponent.atoms if x.op == "sqrt"):
            rows = exponent.by_power(root)
            if set(rows) <= {0, 2} and pool.first_time("squared root", exponent):
                plain = rows.get(0, ZERO) + rows[2] * root.argument
                if have(pool.scope, logic.compare(root.argument, ">="), pool.refute):
                    reasons = [defining(root), congruent(atoms.exp, exponent, plain)]
                    prove_equal(pool, (), atoms.exp(exponent), Rewrite(atoms.exp(plain), reasons))


def _has_fraction(atom: Term) -> bool:
    return (
        atom.op == "ln"
        and len(atom.argument.terms) > 1
        and any(a.op == "inverse" for a in atom.argument.atoms)
    )


def _one_fraction(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    step = None if term.atom is None else _over_one_denominator(term.atom)
    return step is not None and rewrite_sum(pool, (), term, step)


def _powers_of_fractions(pool: Pool) -> None:
    """Those that lemmas have brought in, as the binomial theorem does at 1/n."""
    for power in pool.fresh("fractions", "exp"):
        for log in power.argument.atoms:
            if (step := _over_one_denominator(log)) is not None:
                prove_equal(pool, (), poly(power), inside(poly(power), log, step))


def _over_one_denominator(log: Term) -> Rewrite | None:
    """The log of a fraction is then a difference of logs."""
    if not _has_fraction(log):
        return None
    old = log.argument
    inverse = next(a for a in old.atoms if a.op == "inverse")
    rows = old.by_power(inverse)
    if min(rows) < 0:
        return None
    top = add_up(c * inverse.argument ** (max(rows) - e) for e, c in rows.items())
    new = top * poly(inverse) ** max(rows)
    return Rewrite(atoms.ln(new), [defining(inverse), congruent(atoms.ln, old, new)])


def _sum_by_size(variables: Sequence[Term], term: Poly) -> tuple[list[Term], Poly, Rewrite] | None:
    """The indices that only count the points of a set t have to be summed first, to give len(t) again."""
    for t in (v for v in variables if v.domain.op == "subsets"):
        tests = [x for x in subterms(term) if x.op == "in" and x.collection is t]
        inner = [v for v in variables if v is not t and (t in v.free or any(v in x.free for x in tests))]
        own = sums.summation(inner, term)
        if (step := subsets.by_size(t, own)) is not None:
            return [v for v in variables if v is not t and v not in inner], sums.summation([t], own), step
    return None


def _by_size(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    found = _sum_by_size(variables, term)
    return found is not None and rewrite_sum(pool, *found)


def _free_points(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """Only where that leaves no term in the set but its size: otherwise it would be no simpler."""
    for t in (v for v in variables if v.domain.op in ("subsets", "choose")):
        if (found := subsets.free_points(t, term)) is not None:
            rest, change = found
            if t not in rest.free and not any(t in v.free for v in variables if v is not t):
                return reindexing.carry_out(pool, variables, rest, change)
    return False


def none_or_some(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """That a count is 0 is an `all`, and that it is positive is the opposite."""
    for switch in (a for a in term.atoms if variables and a.op == "indicator"):
        for count, is_zero in _compared_with_zero(switch.condition):
            if (counted := _counted(count)) is not None:
                i, holds = counted
                none = indicator(logic.every([i], negate(holds)))
                members = sets.set_from([sets.Piece((i,), holds, sets.value_of(i))])
                reasons = [
                    citing("none_counted", S=i.domain, t=members),
                    *map(defining, [switch, *none.atoms]),
                ]
                value = without(term, switch) * (none if is_zero else 1 - none)
                return rewrite_sum(pool, variables, term, Rewrite(value, reasons))
    return False


def _compared_with_zero(test: Term) -> list[tuple[Poly, bool]]:
    """What would have to be a count, for the test to say that it is 0, or else that it is not."""
    if test.op == "==":
        return [(test.left, True), (-test.left, True)]
    return [(test.left + 1, False), (-test.left, True)] if test.op == ">=" else []


def _counted(count: Poly) -> tuple[Term, Term] | None:
    """An index, and the test that it passes so many times. Failures are written as all less the passes."""
    for total in (x for x in count.atoms if x.op == "sum" and len(x.bound) == 1):
        (i,), (tests,) = opened(total)
        if all(a.op == "indicator" for a in tests.atoms):
            holds = logic.both(*(a.condition for a in tests.atoms))
            if count == poly(total):
                return i, holds
            if count == sets.size(i.domain) - poly(total):
                return i, negate(holds)
    return None


def _as_all_coordinates(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A test of a count or a maximum over a tuple may be an `all`, and so a product."""
    if not any(v.domain.op == "tuples" for v in variables):
        return False
    return none_or_some(pool, variables, term) or extreme_as_all(pool, variables, term)


def extreme_as_all(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    for switch in (a for a in term.atoms if a.op == "indicator" and a.condition.op in (">=", ">")):
        for extreme in (a for a in switch.condition.left.atoms if a.op in ("max", "min")):
            slope = switch.condition.left.by_power(extreme).get(1, ZERO).constant
            if not slope:
                continue
            indices, (guard, body) = opened(extreme)
            each = logic.compare(switch.condition.left + (body - poly(extreme)) * slope, switch.condition.op)
            if (slope < 0) == (extreme.op == "max"):
                test = indicator(logic.every(indices, logic.implies(guard, each)))
            else:
                test = indicator(logic.some(indices, logic.both(guard, each)))
            reasons = list(map(defining, [extreme, switch, *test.atoms]))
            is_over_a_set = guard.op == "in" and guard.member is indices[0]
            if len(indices) == 1 and (guard is logic.TRUE or is_over_a_set):
                S = guard.collection if is_over_a_set else indices[0].domain
                side = 1 if extreme.op == "max" else -1
                is_weak = (switch.condition.op == ">=") == (slope * side < 0)
                c = (poly(extreme) - switch.condition.left * (1 / slope)) * side
                x = vector(indices[0], body * side)
                reasons.append(citing("bounded_maximum", 1 if is_weak else 2, S=S, x=x, c=c))
            return rewrite_sum(pool, variables, term, Rewrite(without(term, switch) * test, reasons))
    return False


def _by_hits(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A term in the number of a tuple's entries that pass a test is summed for each set of their places."""
    for X in (v for v in variables if v.domain.op == "tuples"):
        for count in (
            a for a in atoms_within([logic.unreduced(term, ">=")]) if a.op == "sum" and X in a.free
        ):
            (i, *others), (tests,) = opened(count)
            if others or i.domain is not sets.indices(X) or any(a.op != "indicator" for a in tests.atoms):
                continue
            is_hit = logic.both(*(a.condition for a in tests.atoms))
            u, only = (
                sets.variable(sets.domain("subsets", i.domain)),
                sets.variable(sets.domain("range", ZERO, ONE)),
            )
            are_hits = logic.every([i], sets.equal(sets.contains(u, poly(i)), is_hit))
            by_places = replace(term, count, sets.size(u))
            if coordinates.plan(X, by_places * indicator(are_hits)) is not None:
                hits = sets.set_from([sets.Piece((i,), is_hit, poly(i))])
                change = Change(u, (only,), hits, (ZERO,), are_hits)
                return reindexing.carry_out(pool, [*variables, u], by_places, change, backwards=True)
    return False


def _union_bound(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The terms that fail an `all` are at most those that fail it at each point, added up."""
    for switch in (a for a in term.atoms if variables and a.op == "indicator" and a.condition.op == "all"):
        if any(switch.condition is is_one_to_one(p) for p in variables if may_permute(p)):
            continue  # so few tuples are permutations that the bound would say nothing
        weight = without(term, switch)
        (i,), (holds,) = opened(switch.condition)
        if signs.sign(weight) and i.domain.op in sets.FINITE:
            failing = sets.set_from([sets.Piece((i,), negate(holds), sets.value_of(i))])
            lower = weight * (1 - sums.summation([i], indicator(negate(holds))))
            reasons = [citing("none_counted", 2, S=i.domain, t=failing)]
            if weaken(pool, variables, term, Rewrite(lower, reasons)):
                return True
    return False


def _switches(atom: Term) -> list[Term]:
    """The indicators inside an atom that none of its own indices affects."""
    inner = (x for x in subterms(atom) if x is not atom and x.op == "indicator" and x.free <= atom.free)
    ends = (x for v in atom.bound for x in subterms(v.domain) if x.op == "indicator" and x.free <= atom.free)
    return list(dict.fromkeys([*inner, *ends]))


def _decided(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """An indicator inside a sum or a function has the value that the hypotheses give it."""
    atom = sums.summation(variables, term).atom
    if atom is None:
        return False
    known = [f for f in pool.hypotheses if f.op in logic.RELATIONS or f.op in ("in", "not")]
    for switch in _switches(atom):
        for value, contrary in ((ONE, negate(switch.condition)), (ZERO, switch.condition)):
            formulas = [contrary, *(f for f in known if not any(a.bound for a in oracle.unknowns([f])))]
            if oracle.ask(formulas + oracle.evident_bounds(formulas)).core is not None:
                step = inside(poly(atom), switch, Rewrite(value, [defining(switch)]))
                return rewrite_sum(pool, (), poly(atom), step)
    return False
