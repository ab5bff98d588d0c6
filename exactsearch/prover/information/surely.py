"""What holds at each outcome that can occur, from the assumptions about the values there."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from exactsearch.export.entropies import Groups, masses_compared, mean_of
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import (
    ZERO,
    Poly,
    Term,
    Value,
    add_up,
    from_monomial,
    multiply,
    poly,
    rank,
)
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import basics, oracle
from exactsearch.prover.arithmetic import Arithmetic
from exactsearch.prover.expectations.identities import own_formulas, within
from exactsearch.prover.expectations.means import means
from exactsearch.prover.information import nonlinear, searching, windows
from exactsearch.prover.information.bounds import concluded
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Laws, all_laws
from exactsearch.prover.information.lemmas import Lemmas, equate_mirrors, with_witnesses
from exactsearch.prover.pool import Pool, atoms_within, function, subterms
from exactsearch.prover.rewriting import citing, vector

MAX_INSTANCES = 40


def by_each_outcome(laws: Laws, margin: Poly, relation: str) -> bool:
    """Add that the margin compares so with 0, if it does so at each outcome of some distribution."""
    pool = laws.lemmas.pool
    dists = sorted((v for v in margin.free if v.domain.op == "dist"), key=rank)
    dists.sort(key=lambda v: v is not laws.groups.p)
    places = (0, 1) if any(len(list(means(atom))) == 2 for atom in margin.atoms) else (0,)
    candidates = []
    for p, place in itertools.product(dists, places):
        own = laws if p is laws.groups.p else Laws(Lemmas(pool, Groups(p)), [])
        own.lemmas.root, weight = laws.lemmas.root, sets.entry(p, sets.value_of(own.groups.w))
        variable, fixed = as_mean(margin, own.groups, place)
        if variable.terms and all(p not in x.free or x.op == "max" for x in fixed.atoms):
            verdict = searching.seems_true(own.lemmas, weight * (variable + fixed))
            candidates += [] if verdict is False else [(verdict is None, own, variable + fixed)]
    is_strict = relation == ">"
    candidates.sort(key=lambda each: each[0])
    # Of two that cannot be told apart, one may follow from an assumption at once.
    tries = [(x, False) for x in candidates if len(candidates) > 1] + [(x, True) for x in candidates[:1]]
    for (_, own, x), may_search in tries:
        arguments = {"x": own.lemmas.vector(x), "strict": function(poly(int(is_strict)))}
        line = own.lemmas.instance("_surely_signed", 2 if is_strict else 1, **arguments)
        by = partial(searching.briefly, partial(refute, own, may_search=may_search))
        if (shown := concluded(own.lemmas, line, by=by)) is not None:
            return nonlinear.follows(pool, logic.compare(margin, relation), [shown])
    return False


def as_mean(x: Poly, groups: Groups, place: int = 0) -> tuple[Poly, Poly]:
    """A variable and a number, such that x is the mean of the one plus the other. A sum over two outcomes
    is a mean over the one at this place.
    """
    variable, fixed = ZERO, ZERO
    for m, c in x.terms.items():
        random = [(atom, e) for atom, e in m if groups.p in atom.free]
        term = _term_of(random[0][0], groups, place) if len(random) == 1 and random[0][1] == 1 else None
        if term is None:
            fixed += from_monomial(m, c)
        else:
            variable += term * from_monomial((each for each in m if each not in random), c)
    return variable, fixed


def _term_of(atom: Term, groups: Groups, place: int) -> Poly | None:
    own = [mean for mean in means(atom) if mean.p is groups.p]
    if len(own) != 2 or any(x.op == "inverse" for x in atom.body.atoms):
        term = groups.term_of(atom)
        return None if term is None or groups.p in term.free else term
    inner: Poly = substitute(own[place].term, {own[place].outcome: sets.value_of(groups.w)})
    return sums.summation(own[place].others, inner)


def refute(laws: Laws, scope: Scope, *, may_search: bool = True) -> bool:
    """The scope supposes that something fails at an outcome that can occur."""
    outer, groups = laws.lemmas.pool, laws.groups
    pool = Pool(scope, own_formulas(scope), [], outer.depth + 1, outer.tick)
    pool.refute = outer.refute
    lemmas = laws.lemmas.within(pool)
    basics.name_witnesses(pool)
    drawn = (law for law in laws.laws if law.k in law.chance.free)
    positive = [Laws(lemmas, laws.laws).entropy(law, laws.parents(law), show=2) for law in drawn]
    general = [x for x in outer.hypotheses if x.op == "all" and not all_laws([x], groups)]
    general = [x for x in general if not masses_compared(x)]
    dependence = Dependence(laws.lemmas.within(within(outer, scope)))
    general += dependence.sure if dependence.sure_events() else ()
    basics.extremes(pool)
    _sets_with_a_point(pool)
    windows.state_lengths(laws.lemmas, pool)
    _instantiate(pool, list(filter(None, positive)))
    _instantiate(pool, [*general, *pool.leaves("all")])
    _members(pool)
    basics.define(pool)
    chances = [x for x in pool.atoms("sum") if mean_of(x) and all(y.op != "ln" for y in x.body.atoms)]
    for a, b in itertools.product((x for x in chances if x in pool.original), chances):
        equate_mirrors(pool, a, b)
    settle = partial(_settle, pool)
    for failing in [x for x in pool.goal if x.op == ">" and not scope.contradiction]:
        for x, y in _as_ratio(-failing.left):
            if shown := nonlinear.in_logs(lemmas, "_no_less_log", x, y, settle):
                pool.add_known(shown)
    is_refuted = settle(scope) or (may_search and _by_search(laws.lemmas, pool))
    return is_refuted and with_witnesses(pool)


def _by_search(lemmas: Lemmas, pool: Pool) -> bool:
    """What is left may be about a row of a channel, and so be a statement on distributions."""
    goal = [x for x in pool.goal if lemmas.groups.p not in x.free]
    if not any(y.op == "ln" for x in atoms_within(goal) if x.bound for y in subterms(x)):
        return searching.plainly(lemmas, pool.scope)
    known = [*searching.plain_hypotheses(lemmas), *pool.formulas]
    return lemmas.root.afresh(pool.scope, goal, [x for x in known if lemmas.groups.p not in x.free])


def _sets_with_a_point(pool: Pool) -> None:
    """Their number, which a uniform target leaves in a goal."""
    for view in (view for view in pool.views() if view.domain.op == "choose"):
        test = view.body.atom
        if test is not None and test.op == "indicator" and test.condition.op == "in":
            where = view.domain
            pool.add(citing("sets_with_a_point", S=where.points, k=where.length, i=test.condition.member)({}))


def _members(pool: Pool) -> None:
    """A set that has some value of a variable is not empty."""
    tests = [x.condition for x in pool.atoms("indicator") if x.condition.op == "in"]
    for view, test in itertools.product(pool.views(), tests):
        if view.domain is sets.domain_of(test.member) and view.at(test.member) == logic.indicator(test):
            pool.add(
                citing("single_term", S=view.domain, x=vector(view.variable, view.body), i=test.member)({})
            )


def _settle(pool: Pool, scope: Scope) -> bool:
    formulas = list(dict.fromkeys([*pool.formulas, *own_formulas(scope)]))
    if scope.contradiction:
        return True
    core = oracle.ask(formulas + oracle.evident_bounds(formulas)).core
    return core is not None and Arithmetic(pool.tick).settle(scope, core)


def _instantiate(pool: Pool, general: Sequence[Term]) -> None:
    """To any depth, at the positions that the pool reads and the values that it finds there."""
    closed = frozenset(pool.scope.names.values())
    entries = [
        x for formula in pool.formulas for x in subterms(formula) if x.op == "entry" and x.free <= closed
    ]
    points: dict[Term | None, dict[Value, None]] = {}
    for entry in entries:
        points.setdefault(sets.indices(entry.vector), {})[entry.position] = None
        points.setdefault(sets.domain_of(entry), {})[sets.entry(entry.vector, entry.position)] = None
    waiting, count = list(dict.fromkeys(general)), 0
    for formula in (x for x in waiting if x in pool.scope.known):
        pool.add_known(formula)
    while waiting and count < MAX_INSTANCES:
        formula = waiting.pop(0)
        for x in (
            x for x in points.get(formula.bound[0].domain, ()) if pool.first_time("instance", formula, x)
        ):
            count += 1
            line = rules.instance(formula, x)
            pool.add(line)
            waiting += [part for part in oracle.leaves(line.formula) if part.op == "all"]


def _as_ratio(margin: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Two products, if it is the log of their ratio."""
    logs = [atom for atom in margin.atoms if atom.op == "ln" and atom.free]
    lower = add_up(poly(log) for log in logs if margin.terms.get(((log, 1),)) == -1)
    rest = margin + lower
    if logs and not any(x.bound or x.op == "floor" for x in rest.atoms):
        yield exponential(rest), exponential(lower)


def exponential(x: Poly) -> Poly:
    """With a logarithm undone even if its argument is not evidently positive."""
    logs = [atom for atom in x.atoms if atom.op == "ln" and x.terms.get(((atom, 1),)) == 1]
    return multiply(log.argument for log in logs) * atoms.exp(x - sum(map(poly, logs), ZERO))
