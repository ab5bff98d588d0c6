"""Information bounds how much dependence can move a mean."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import members
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Monomial,
    Poly,
    ProofError,
    Term,
    Value,
    add_up,
    poly,
)
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.identities import own_formulas, pointwise
from exactsearch.prover.information import codes, restating, searching, surely
from exactsearch.prover.information.alphabets import extremes
from exactsearch.prover.information.bounds import Bound, concluded, of_instance
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Law, Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.nonlinear import follows
from exactsearch.prover.information.sequences import drawn_from
from exactsearch.prover.information.surely import as_mean, exponential
from exactsearch.prover.pool import CITABLE, Pool, as_argument, atoms_within, function, replace, subterms
from exactsearch.prover.rewriting import Rewrite, defining, rewrite_sum

MAX_COLUMNS = 4  # in a function whose variables are parted into two sides


class Sides(NamedTuple):
    """A function with the group x read at `w`, and the group y at `u`."""

    x: int
    y: int
    u: Term
    apart: Poly


def state_all(lemmas: Lemmas, laws: Sequence[Law]) -> bool:
    """Says whether anything was added to the hypotheses."""
    before = len(lemmas.pool.hypotheses)
    if any(map(lemmas.groups.of_entropy, atoms_within(lemmas.pool.goal))):
        for state in (_critics, partial(_distances, laws), _conditional_means, partial(_bounded_means, laws)):
            with suppress(ProofError):
                state(lemmas)
    return len(lemmas.pool.hypotheses) > before


def _state(lemmas: Lemmas, line: Line, *equivalences: int) -> None:
    by = partial(searching.briefly, partial(_refute_premise, lemmas, equivalences))
    shown = concluded(lemmas, line, *equivalences, by=by)
    if shown is not None and shown in lemmas.scope.known and shown not in lemmas.pool.hypotheses:
        lemmas.pool.add_known(shown)
        lemmas.pool.hypotheses.append(shown)


def _refute_premise(lemmas: Lemmas, sides: Sequence[int], scope: Scope) -> bool:
    """It says that a function reads only one side, or it bounds the function or its mean."""
    groups, supposed = lemmas.groups, scope.supposed[-1].formula
    if supposed.op != "any":
        return _refute_by_laws(lemmas, scope)
    outcomes = {
        v for x in subterms(supposed) if x.op == "any" for v in x.bound if v.domain is groups.outcomes
    }
    if len(outcomes) < 2 or not any(x.op == "!=" for x in subterms(supposed)):
        return lemmas.pool.refute(scope)
    return Dependence(lemmas).refute(sum(set(itertools.chain(*map(members, sides)))), scope)


def _refute_by_laws(lemmas: Lemmas, scope: Scope) -> bool:
    """A mean over two outcomes becomes one over the values of a variable whose law is assumed."""
    general = [x for x in lemmas.pool.hypotheses if x.op == "all"]
    pool = Pool(scope, own_formulas(scope), general, 0, lemmas.pool.tick)
    pool.refute, laws = lemmas.pool.refute, Laws(lemmas.within(pool), [])
    restating.means_by_laws(laws)
    for supposed in (x for x in pool.goal if x.op == ">" and not scope.contradiction):
        surely.by_each_outcome(laws, -supposed.left, ">=")
    return scope.contradiction is not None or searching.plainly(lemmas, scope)


def _sides(lemmas: Lemmas, term: Poly) -> Iterator[Sides]:
    """Two variables are always parted, and more only where the entropy of each side is in view."""
    groups, whole = lemmas.groups, lemmas.groups.made_of(term)
    present = set(map(groups.of_entropy, atoms_within(lemmas.pool.hypotheses)))
    if groups.p in term.free or not 2 <= whole.bit_count() <= MAX_COLUMNS:
        return
    for count in range(1, whole.bit_count()):
        for y in map(sum, itertools.combinations(members(whole)[1:], count)):
            if whole.bit_count() == 2 or {y, whole - y} <= present:
                yield _read_apart(lemmas, term, whole - y, y)


def _read_apart(lemmas: Lemmas, term: Poly, x: int, y: int) -> Sides:
    groups, u = lemmas.groups, sets.variable(lemmas.groups.outcomes)
    for column in groups.columns(groups.same(y)):
        term = replace(term, _atom(column), substitute(column, {groups.w: sets.value_of(u)}))
    return Sides(x, y, u, term)


def _atom(column: Value) -> Term:
    return column.atoms[0] if isinstance(column, Poly) else column


def _instance(lemmas: Lemmas, name: str, show: int, sides: Sides, f: Poly, **more: Value) -> Line:
    x, y = lemmas.matrix(sides.x), lemmas.matrix(sides.y)
    return lemmas.instance(name, show, x=x, y=y, f=function(f, lemmas.groups.w, sides.u), **more)


def _critics(lemmas: Lemmas) -> None:
    """Donsker and Varadhan's inequality, where the goal has the mean of a function and of its exponential."""
    present = atoms_within(lemmas.pool.goal)
    if not any(x.op == "exp" for atom in present if atom.bound for x in subterms(atom)):
        return
    for excess in codes.excesses(lemmas, -1):
        gain = ZERO - _without_exponentials(as_mean(-excess, lemmas.groups)[0])
        for sides in _sides(lemmas, gain):
            has_log = any(x.op == "ln" and any(y.bound for y in x.argument.atoms) for x in present)
            f = sides.apart - (1 if atoms.exp(ONE).atom in present else 0)
            line = _instance(lemmas, "information_by_a_critic", 2 if has_log else 3, sides, f)
            _state(lemmas, line, sides.x, sides.y)


def _without_exponentials(x: Poly) -> Poly:
    return x.split(lambda atom: any(part.op == "exp" for part in subterms(atom)))[1]


def rare_events(lemmas: Lemmas) -> Iterator[Bound]:
    """For an event in view, where the goal has the log of a bound on its chance for independent sides."""
    groups = lemmas.groups
    rarities = dict.fromkeys(a for excess in codes.excesses(lemmas, -1) for a in _rarities(excess, groups.p))
    sure = Dependence(lemmas).sure_events() if rarities and CITABLE.get()("sure_coincidence") else []
    terms = filter(None, map(groups.term_of, atoms_within(lemmas.pool.hypotheses)))
    for a, term in itertools.product(rarities, dict.fromkeys([*sure, *terms])):
        name = "sure_coincidence" if term in sure else "rare_coincidence"
        for sides in _sides(lemmas, term) if not any(x.op == "ln" for x in subterms(term)) else ():
            line = _instance(lemmas, name, 1, sides, sides.apart, a=a)
            by = partial(searching.briefly, partial(_refute_premise, lemmas, (sides.x, sides.y)))
            yield from of_instance(lemmas, line, sides.x, sides.y, by=by)


def _rarities(excess: Poly, p: Term) -> Iterator[Poly]:
    """The numbers a such that -ln(a) stands in it, alone or times a chance or a parameter."""
    logs: dict[Monomial, Poly] = {}
    for m, c in excess.terms.items():
        own = [atom for atom, e in m if atom.op == "ln" and e == 1]
        if len(own) == 1 and (p not in own[0].free or len(m) > 1):
            factor = tuple(x for x in m if x[0] is not own[0])
            logs[factor] = logs.get(factor, ZERO) + poly(own[0]) * c
    chances = [log for factor, log in logs.items() if any(p in atom.free for atom, _ in factor)]
    without_constants = [log.split(lambda atom: bool(atom.free))[0] for log in logs.values()]
    yield from (exponential(-log) for log in chances or [*logs.values(), *without_constants] if log.free)


def _squared(lemmas: Lemmas) -> list[Term]:
    """The atoms that the goal squares."""
    leaves = (x for formula in lemmas.pool.goal for x in oracle.leaves(formula) if x.op in logic.RELATIONS)
    return list(dict.fromkeys(atom for x in leaves for m in x.left.terms for atom, e in m if e == 2))


def _bounded_means(laws: Sequence[Law], lemmas: Lemmas) -> None:
    """Pinsker's inequality. For a sum over a sample, that of Xu and Raginsky is stronger."""
    for term in filter(None, map(lemmas.groups.term_of, _squared(lemmas))):
        if term.atom is not None and term.atom.op == "sum" and _over_a_sample(lemmas, laws, term.atom):
            continue
        low, high = extremes(term, lemmas.groups.w) or (ZERO, ONE)
        for sides in _sides(lemmas, term):
            shown = _state_pinsker(lemmas, sides, (sides.apart - low) * atoms.inverse(high - low))
            if shown is not None:
                _past_a_bound(lemmas, shown, lemmas.groups.mean(term), sides)


def shifted_means(lemmas: Lemmas, goal: Sequence[Term]) -> Iterator[Bound]:
    """The same for a mean that the goal does not square, as where a parameter stands for the root."""
    groups, squared = lemmas.groups, _squared(lemmas.within(lemmas.root))
    terms = filter(None, (groups.term_of(x) for x in atoms_within(goal) if x not in squared))
    plain = (x for x in terms if not any(y.op in ("ln", "sum") for y in subterms(x)))
    for term, sides in itertools.islice(((x, y) for x in plain for y in _sides(lemmas, x)), MAX_COLUMNS):
        if (ends := extremes(term, groups.w)) is not None:
            f = (sides.apart - ends[0]) * atoms.inverse(ends[1] - ends[0])
            line = _instance(lemmas, "decoupling", 1, sides, f)
            yield from of_instance(lemmas, line, sides.x, sides.y, by=partial(pointwise, lemmas.pool))


def _past_a_bound(lemmas: Lemmas, pinsker: Term, mean: Poly, sides: Sides) -> None:
    """The goal may add a root to some bound on the mean for independent variables, in the place of that."""
    pool, groups = lemmas.pool, lemmas.groups
    free = groups.mean(sums.summation([sides.u], sets.entry(groups.p, poly(sides.u)) * sides.apart))
    for formula in (x for x in pool.goal if x.op == ">" and mean.atom is not None and free.atom is not None):
        root, excess = formula.left.split(lambda atom: atom.op == "sqrt")
        rows = excess.by_power(mean.atoms[0])
        if not root.terms or set(rows) != {0, 1} or signs.sign(rows[1]) != signs.POSITIVE:
            continue
        bound = -rows[0] * atoms.inverse(rows[1])
        is_above = logic.compare(bound - free, ">=")
        if not have(pool.scope, is_above, partial(searching.briefly, partial(_refute_by_laws, lemmas))):
            continue
        exceeds = logic.compare(mean - bound, ">")
        nearer = logic.compare((mean - free) ** 2 - (mean - bound) ** 2, ">=")
        if follows(pool, exceeds, [formula]) and follows(pool, nearer, [exceeds, is_above]):
            scale = pinsker.left.by_power(free.atoms[0])[2]
            weaker = logic.compare(pinsker.left - scale * ((mean - free) ** 2 - (mean - bound) ** 2), ">=")
            if follows(pool, weaker, [pinsker, nearer]) and weaker in pool.scope.known:
                pool.add_known(weaker)
                pool.hypotheses.append(weaker)


def _state_pinsker(lemmas: Lemmas, sides: Sides, f: Poly) -> Term | None:
    line = _instance(lemmas, "decoupling", 1, sides, f)
    shown = concluded(lemmas, line, sides.x, sides.y, by=partial(pointwise, lemmas.pool))
    if shown is None or shown not in lemmas.scope.known:
        return None
    lemmas.pool.add_known(shown)
    lemmas.pool.hypotheses.append(shown)
    return shown


def _distances(laws: Sequence[Law], lemmas: Lemmas) -> None:
    """The total variation from independence is the gap in the chance that a term of it is positive."""
    groups, pool = lemmas.groups, lemmas.pool
    if laws and any(y.op == "abs" for x in _squared(lemmas) if x.bound for y in subterms(x)):
        restating.state_marginals(Laws(lemmas, laws))
        restating.means_by_laws(Laws(lemmas, laws))
    for total in (x for x in _squared(lemmas) if x.op == "sum" and len(x.bound) == 2):
        indices, (term,) = opened(total)
        sizes = [x for x in term.atoms if x.op == "abs"]
        columns = list(groups.columns(logic.both(*pool.goal)))
        if len(sizes) != 1 or len(columns) != 2:
            continue
        (size,), u = sizes, sets.variable(groups.outcomes)
        event = logic.indicator(logic.compare(size.argument, ">="))
        signed = replace(term, size, (event * 2 - 1) * size.argument)
        for (i, j), (x, y) in itertools.product(
            itertools.permutations(indices), itertools.permutations(columns)
        ):
            if j.domain is sets.domain_of(y) and i.domain in (groups.outcomes, sets.domain_of(x)):
                first = poly(groups.w) if i.domain is groups.outcomes else x
                f = substitute(event, {i: first, j: substitute(y, {groups.w: poly(u)})})
                if _reads(size.argument, j, y) and rewrite_sum(
                    pool, indices, term, Rewrite(signed, [defining(size), defining(event.atoms[0])])
                ):
                    _state_pinsker(lemmas, Sides(groups.made_of(x), groups.made_of(y), u, f), f)
                    break


def _reads(difference: Poly, index: Term, column: Value) -> bool:
    """Whether the index stands for a value of that variable."""
    tests = (x for x in subterms(difference) if x.op == "==" and index in x.free)
    own = [_atom(column).vector in x.free for x in tests]
    return not own or any(own)


def _over_a_sample(lemmas: Lemmas, laws: Sequence[Law], total: Term) -> bool:
    groups, ((j, *others), (body,)) = lemmas.groups, opened(total)
    for law in laws:
        D = drawn_from(law)
        if D is None or others or j.domain is not sets.indices(law.x):
            continue
        k = sets.variable(law.k.domain.points)
        loss = replace(body, sets.entry(law.x, poly(j)).atoms[0], poly(k))
        y = groups.made_of(loss)
        if j in loss.free or y & law.variable:
            continue
        a, b = extremes(loss, groups.w) or (ZERO, ONE)
        sample: dict[str, Value] = {"m": k.domain.high, "s": law.k.domain.length, "X": lemmas.listed(law.x)}
        functions = {
            "x": lemmas.matrix(law.variable),
            "y": lemmas.matrix(y),
            "loss": function(loss, groups.w, k),
        }
        line = lemmas.instance(
            "generalisation_by_information", 1, D=as_argument(D), a=a, b=b, **sample, **functions
        )
        _state(lemmas, line, law.variable, y)
        return True
    return False


def _averaged(lemmas: Lemmas, goal: Term) -> list[Value]:
    """The goal's variables, and the functions of them whose means it has."""
    groups, found = lemmas.groups, []
    for total in (x for x in subterms(goal) if x.op == "sum"):
        for factor in total.body.atoms:
            outcomes = [v for v in factor.free if v.domain is groups.outcomes]
            if len(outcomes) == 1 and groups.p not in factor.free and factor.free <= {*goal.free, *outcomes}:
                found.append(substitute(poly(factor), {outcomes[0]: poly(groups.w)}))
    read = groups.made_of(add_up(found))
    return list(dict.fromkeys([*found, *(x for x in groups.columns(goal) if not groups.made_of(x) & read)]))


def _conditional_means(lemmas: Lemmas) -> None:
    """How far a bounded variable's mean moves when more is given, for the conditions that the goal has."""
    groups, goal = lemmas.groups, logic.both(*lemmas.pool.goal)
    conditions = {0}
    for atom in (x for x in subterms(goal) if x.op == "inverse" and groups.p in x.free):
        mass = atom.argument.atom
        outcomes = [v for v in atom.free if v.domain is groups.outcomes]
        if mass is not None and len(outcomes) == 1:
            conditions.add(groups.of_mass(mass, outcomes[0]) or 0)
    if any(x.op in ("indicator", "max", "min") and groups.p in x.free for x in subterms(goal)):
        return
    others = (x for x in atoms_within([goal]) if x.bound and not groups.of_entropy(x))
    if any(y.op == "ln" for x in others for y in subterms(x)):  # a mean of logs calls for an exact form
        return
    pairs = [(c, y) for c, y in itertools.permutations(sorted(conditions), 2) if c & y == c]
    present = set(map(groups.of_entropy, atoms_within(lemmas.pool.hypotheses)))
    has_distance = any(x.op == "abs" for atom in atoms_within([goal]) if atom.bound for x in subterms(atom))
    for z, (c, y) in itertools.product(_averaged(lemmas, goal), pairs):
        ends = extremes(z, groups.w) if isinstance(z, Poly) else None
        x = groups.made_of(z) | c
        if (
            not isinstance(z, Poly)
            or ends is None
            or x & y != c
            or present.isdisjoint([x, y])
            or (c and c not in present)
        ):
            continue
        if not c and len(conditions) > 2 and y not in present:
            continue
        r, s = (lemmas.vector(atoms.inverse(groups.mass(group))) for group in (c, y))
        matrices = {"x": lemmas.matrix(x), "y": lemmas.matrix(y), "c": lemmas.matrix(c)}
        scaled = lemmas.vector((z - ends[0]) * atoms.inverse(ends[1] - ends[0]))
        line = lemmas.instance(
            "information_by_a_mean", 2 if has_distance else 1, r=r, s=s, z=scaled, **matrices
        )
        _state(lemmas, line, x, y, c)
