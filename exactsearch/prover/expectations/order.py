"""Monotone functions, and the stochastic order."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, add_up, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.identities import Identity, by_arithmetic, in_part, own_formulas, within
from exactsearch.prover.expectations.means import Mean, columns_at, means, with_entries
from exactsearch.prover.pool import CITABLE, Pool, as_argument, atoms_within, function
from exactsearch.prover.rewriting import Renaming, citing, prove_premises


def _comparisons_over_ranges(pool: Pool) -> Iterator[tuple[Term, Term, Poly]]:
    """Each assumption that a term is not negative at any k in a range, with that k and that term."""
    for formula in pool.hypotheses:
        if formula.op == "all" and formula.condition.op in (">=", ">") and len(formula.bound) == 1:
            (k,), (comparison,) = opened(formula)
            if k.domain.op == "range" and formula in pool.scope.known:
                yield formula, k, comparison.left


def monotone_steps(pool: Pool) -> None:
    """What rises at each step rises between any two positions."""
    if pool.depth > 0 or not CITABLE.get()("monotone_by_steps"):
        return
    for formula, k, step in list(_comparisons_over_ranges(pool)):
        x = _antidifference(step, k)
        if x is None or not pool.first_time("steps", formula):
            continue
        low, high = k.domain.low, k.domain.high
        givens = {"n": function(high - low + 1), "x": function(substitute(x, {k: poly(k) + low}), k)}
        line = rules.apply(rules.fact("monotone_by_steps"), 1, givens, "fact")
        _, premise, shown = rules.instantiation_of(line)
        by_instances = partial(_by_instance, pool, formula, low)
        if all(have(pool.scope, part, by_instances) for part in logic.members("and", premise)):
            pool.scope.add(line)
            pool.hypotheses.append(shown)
            pool.add_known(shown)
            _by_rank(pool, -x, k)


def _by_rank(pool: Pool, x: Poly, k: Term) -> None:
    """For a distribution whose points are in order of their chances, as a guesser would try them."""
    P = x.atom.vector if x.atom is not None and x.atom.op == "entry" and x.atom.position == poly(k) else None
    if P is None or P.op != "var" or P.domain.op != "dist" or not CITABLE.get()("ranked_masses"):
        return
    line = citing("ranked_masses", n=sets.size(P.domain.points), P=P)({})
    _, premise, shown = rules.instantiation_of(line)
    if prove_premises(pool, premise):
        pool.scope.add(line)
        pool.hypotheses.append(shown)
        pool.add_known(shown)


def _antidifference(step: Poly, k: Term) -> Poly | None:
    """A term in the entries of vectors that grows by `step` from k to k + 1."""
    terms = [from_monomial(m, c) for m, c in step.terms.items()]
    x = add_up(-term for term in terms if substitute(-term, {k: poly(k) + 1}) in terms and k in term.free)
    is_exact = substitute(x, {k: poly(k) + 1}) - x == step
    return x if is_exact and any(atom.op == "entry" for atom in x.atoms) else None


def _by_instance(pool: Pool, known: Term, shift: Poly, scope: Scope) -> bool:
    """Refute that something fails at some k, by what is known at k plus the shift."""
    failure = next((formula for formula in own_formulas(scope) if formula.op == "any"), None)
    if failure is None:
        return False
    name = next(new_names("int", scope.names))
    witness = scope.add(rules.obtain(scope, failure, name))
    scope.add(rules.instance(known, poly(scope.names[name]) + shift))
    if not by_arithmetic(within(pool, scope), known):
        return False
    scope.contradiction = Line(logic.FALSE, Conflict(), (*filter(None, [scope.contradiction]), witness))
    return True


class Count(NamedTuple):
    """A mean is that of `utility`, a term in k, where k is the `value` of a variable above its `least`."""

    mean: Mean
    value: Poly
    least: Poly
    k: Term
    utility: Poly

    def givens(self, size: str, law: str, values: str) -> dict[str, rules.Argument]:
        w = self.mean.outcome
        entry = self.value.atom
        if entry is not None and entry.op == "entry":
            column = entry.vector
        else:
            column = sets.bag([sets.Piece((w,), logic.TRUE, self.value)], ordered=True)
        return {size: function(sets.size(w.domain)), law: as_argument(self.mean.p), values: function(column)}


def _count(mean: Mean) -> Count | None:
    """The variable is a column, or else the outcome itself, which a law then weighs."""
    entries = list(columns_at(mean.term, mean.outcome).values())
    for x in [*entries, mean.outcome]:
        values = mean.outcome.domain if x is mean.outcome else sets.domain_of(x)
        if values is not None and values.op == "range" and not mean.others:
            k = sets.variable(sets.domain("range", ZERO, values.high - values.low))
            utility = with_entries(mean.term, {x: poly(k) + values.low})
            if mean.outcome not in utility.free:
                return Count(mean, poly(x) - values.low, values.low, k, utility)
    return None


def _from_the_least(pool: Pool, formula: Term, count: Count) -> None:
    """Number the thresholds as the lemma does. `X > k` and `X >= k + 1` are the same event."""
    (threshold,), (comparison,) = opened(formula)
    k = sets.variable(sets.domain("range", ZERO, count.k.domain.high - 1))
    for shift in (count.least, count.least + 1):
        renumbered = logic.every([k], substitute(comparison, {threshold: poly(k) + shift}))
        if have(pool.scope, renumbered, partial(_by_instance, pool, formula, shift)):
            pool.hypotheses.append(renumbered)
            pool.add_known(renumbered)


def dominance(pool: Pool) -> None:
    """If the tails of two variables are compared, so are the means of a monotone function of them."""
    tails = [f for f, k, gap in _comparisons_over_ranges(pool) if all(x.op == "sum" for x in gap.atoms)]
    if not tails or not CITABLE.get()("stochastic_dominance"):
        return
    found = (_count(mean) for atom in atoms_within(pool.goal) for mean in means(atom))
    for a, b in itertools.permutations([count for count in found if count is not None], 2):
        if a.k.domain is not b.k.domain or substitute(b.utility, {b.k: poly(a.k)}) != a.utility:
            continue
        for formula in tails:
            _from_the_least(pool, formula, a)
        givens = a.givens("r", "P", "x") | b.givens("s", "Q", "y")
        for side in (1, -1):
            utility = {"n": function(a.k.domain.high), "u": function(a.utility * side, a.k)}
            if a.value == poly(a.mean.outcome) and b.value == poly(b.mean.outcome):
                pool.fact("dominance_of_laws", P=givens["P"], Q=givens["Q"], **utility)
            pool.fact("stochastic_dominance", **givens, **utility)
            pool.fact("dominance_from_below", **givens, **utility)


def thresholds_counted(atom: Term) -> Identity | None:
    """In a sum of tail probabilities, the thresholds that are passed are counted at each outcome."""
    if not any(means(atom)):
        return None
    variables, (body,) = opened(atom)
    for k in (
        k for k in variables if k.domain.op == "range" and not any(k in v.domain.free for v in variables)
    ):
        tests = [x for x in body.atoms if k in x.free]
        counts = [count for x in tests if (count := _passed(x, k)) is not None]
        if not 0 < len(counts) == len(tests) <= 2:
            continue
        first, last = counts[0], counts[-1]
        least = last + (first - last) * logic.indicator(logic.compare(last - first, ">="))
        total = sums.summation([k], multiply(map(poly, tests)))
        if total.atom is not None:
            others = [v for v in variables if v is not k]
            inner = Identity((), total, least, _by_search)
            return in_part(others, sums.summation([k], body), total.atom, inner)
    return None


def _passed(test: Term, k: Term) -> Poly | None:
    """How many k pass a test such as `X >= k`, if no value of X lies beyond their range."""
    if test.op != "indicator" or test.condition.op != ">=":
        return None
    count = test.condition.left + poly(k) - k.domain.low + 1
    if k in count.free or len(count.atoms) != 1 or count.atoms[0].op != "entry":
        return None
    is_within = signs.sign(count) and signs.sign(k.domain.high - k.domain.low - count)
    return count if is_within else None


def _by_search(pool: Pool, difference: Poly, values: Renaming) -> bool:
    return pool.refute(pool.scope)


def p_values(pool: Pool) -> None:
    """For the chance that the weight of the outcomes at least as extreme as the one seen is small."""
    for supposed in (formula for formula in pool.goal if formula.op == ">"):
        for m, c in supposed.left.terms.items():
            chance = from_monomial(m)
            found = means(chance.atom) if chance.atom is not None and len(chance.atom.bound) == 1 else ()
            for mean, x in [(each, x) for each in found for x in _statistics(each)]:
                vectors = {"x": function(x, mean.outcome), "hit": function(mean.term, mean.outcome)}
                bound = chance - supposed.left * (1 / c)
                pool.fact("p_value", S=mean.outcome.domain, P=as_argument(mean.p), c=bound, **vectors)


def _statistics(mean: Mean) -> Iterator[Poly]:
    """The variables whose tails, from their values at the outcome, a mean's tests read."""
    w = mean.outcome
    for total in atoms_within([logic.unreduced(mean.term, ">")]):
        if total.op == "sum" and total.bound[0].domain.op == "range" and w in total.bound[0].domain.free:
            yield poly(w) * (1 if w in total.bound[0].domain.low.free else -1)
        for inner in (inner for inner in means(total) if inner.p is mean.p and w in total.free):
            for test in (x for x in inner.term.atoms if x.op == "indicator" and x.condition.op == ">="):
                yield -test.condition.left.split(lambda atom: w in atom.free)[0]
