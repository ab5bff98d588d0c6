"""The library's lemmas about distributions, such as Pinsker's inequality, at the laws of variables."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from flint import fmpq

from exactsearch.export.entropies import Groups, masses_compared
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, Value, add_up, poly
from exactsearch.kernel.proof import rules
from exactsearch.library.entries import UNIVERSE, entries
from exactsearch.notation.domains import DistDomain, DistsDomain
from exactsearch.notation.tree import Claim, Given
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.laws import laws as assumed_laws
from exactsearch.prover.expectations.means import means
from exactsearch.prover.information.alphabets import extremes
from exactsearch.prover.information.bounds import Bound, concluded, of_instance
from exactsearch.prover.information.lemmas import Lemmas, by_instances
from exactsearch.prover.information.restating import solved_for
from exactsearch.prover.pool import (
    CITABLE,
    Pool,
    as_argument,
    atoms_within,
    function,
    is_quantified,
    replace,
    subterms,
    views,
)
from exactsearch.prover.shelf import operations_of

MAX_CHOICES = 12  # of the arguments of one lemma
TOPICS = ("information", "divergences")
OTHER_LEMMAS = ("total_variation_of_an_event", "total_variation_contracts", "change_of_distribution")

# The laws of the variables that have their values in each set.
Laws = dict[Term, list[rules.Argument]]


@cache
def _about_distributions() -> list[tuple[Claim, list[list[set[str]]]]]:
    """The lemmas on information about the distributions on any spaces, with the functions in each line."""
    named = (x for x in entries().values() if x.topic in TOPICS or x.name in OTHER_LEMMAS)
    public = (x for x in named if not x.name.startswith("_") and "given p in dist" not in x.text)
    return [(x.claim, operations_of(x)) for x in public if _has_choices(x.claim)]


def _spaces(claim: Claim) -> list[str]:
    return [x.name for x in claim.givens[1:] if UNIVERSE in x.args[0].free]


def _has_choices(claim: Claim) -> bool:
    """A channel must have two laws to act on."""
    spaces, others = _spaces(claim), claim.givens[1 + len(_spaces(claim)) :]
    if claim.givens[0].name != UNIVERSE or not any(isinstance(x.domain, DistDomain) for x in others):
        return False
    channels = [x for x in others if isinstance(x.domain, DistsDomain)]
    if channels or len(spaces) > 1:
        return len(channels) == 1 and {"P", "Q"} <= {x.name for x in others}
    return all(x.type.kind in ("real", "set") or x.type.member.is_number for x in others)


def is_about_laws(pool: Pool, groups: Groups) -> bool:
    """Whether the goal has a distance or a divergence between the law of a variable and another."""
    totals = [x for x in atoms_within(pool.goal) if x.op == "sum"]
    over_values = (x for x in totals if any(v.domain is not groups.outcomes for v in x.bound))
    inner = (y for x in over_values for y in subterms(x.body))
    return any(y.op in ("abs", "ln", "sqrt") and groups.p in y.free for y in inner) or any(
        y.op == "inverse" and any(v.domain.op == "dist" and v is not groups.p for v in y.free)
        for x in totals
        if groups.p in x.free
        for y in x.body.atoms
    )


def propose(lemmas: Lemmas) -> None:
    """At the laws of the variables in the goal."""
    pool, groups = lemmas.pool, lemmas.groups
    has_no_sum = not any(atom.bound for atom in atoms_within(pool.goal))
    about = pool.goal if groups.p in logic.both(*pool.goal).free and not has_no_sum else pool.hypotheses
    columns = list(_with_laws(groups, logic.both(*about)))
    for x, values, _ in columns:
        _as_that_of_its_law(lemmas, x, values)
    laws: Laws = {}
    for _, values, law in columns:
        laws.setdefault(values, []).append(law)
    _propose(pool, about, laws)
    _rule_out_infinities(pool)


def _with_laws(groups: Groups, formula: Value) -> Iterator[tuple[Value, Term, rules.Argument]]:
    """Its variables that have finite sets of values, each with that set and its law."""
    for x in groups.columns(formula):
        if (values := sets.domain_of(x)) is not None and values.op in sets.FINITE:
            k = sets.variable(values)
            yield x, values, function(groups.mean(logic.indicator(sets.equal(x, sets.value_of(k)))), k)


def bounds(lemmas: Lemmas) -> Iterator[Bound]:
    """Where the goal has a function of one variable's law, such as a squared bias, beside other entropies."""
    groups, outer = lemmas.groups, lemmas.pool
    goal = [x for x in lemmas.root.goal if x.op in (">", ">=")]
    factors = (x for formula in goal for m in formula.left.terms for x in m)
    curved = [x for x, e in factors if groups.p in x.free and (e > 1 or x.op != "sum")]
    read = {groups.made_of(x) for x in curved if not any(map(groups.of_entropy, subterms(x)))}
    for x, values, law in _with_laws(groups, logic.both(*goal)):
        if groups.made_of(x) not in read or groups.made_of(x) == groups.made_of(logic.both(*goal)):
            continue
        line = lemmas.instance("entropy_of_a_law", K=values, X=lemmas.listed(x))
        yield from of_instance(lemmas, line)
        known = [*outer.hypotheses, rules.instantiation_of(line).shown]
        pool = Pool(outer.scope, goal, known, outer.depth, outer.tick)
        _propose(pool, [*goal, known[-1]], {values: [law]})
        for guess in dict.fromkeys(pool.origins.values()):
            yield from of_instance(lemmas, guess.line) if guess.line is not None else ()


def at_given_laws(pool: Pool) -> None:
    """For a goal about the divergence of one given distribution from another."""
    laws: Laws = {}
    for view in (view for x in atoms_within(pool.goal) if x.op == "sum" for view in views(x)):
        inner = [x.argument.atom for x in subterms(view.body) if x.op in ("ln", "inverse")]
        is_curved = any(x is not None and x.op == "entry" for x in inner)
        for P in _distributions_over(pool, view.domain) if is_curved and pool.depth == 0 else ():
            if sets.entry(P, sets.value_of(view.variable)).atom in view.body.atoms:
                laws.setdefault(view.domain, [as_argument(P)])
    _propose(pool, pool.goal, laws)
    _tests_of_rows(pool)


def _tests_of_rows(pool: Pool) -> None:
    """Fano's method, where the goal has the chance to tell the rows of a channel apart, and their divergences
    from a distribution or from each other are in view.
    """
    logs = [x for formula in pool.hypotheses for x in subterms(formula) if x.op == "ln" and x.argument.atom]
    for atom in (x for x in atoms_within(pool.goal) if x.op == "sum" and pool.depth == 0):
        indices, (term,) = opened(atom)
        for entry in (x for x in term.atoms if x.op == "entry" and x.vector.op == "entry"):
            A, row, j = entry.vector.vector, entry.vector.position, entry.position
            laws = sets.domain_of(entry.vector)
            if (
                laws is None
                or laws.op != "dist"
                or not any(A in x.free for x in logs)
                or not isinstance(j, Poly)
                or j.atom not in indices
            ):
                continue
            i, others = sets.variable(sets.indices(A)), [v for v in indices if v is not j.atom]
            guess = sums.summation(
                others, term.by_power(entry).get(1, ZERO) * logic.indicator(sets.equal(row, poly(i)))
            )
            references = _distributions_over(pool, laws.points) or [sets.entry(A, ZERO)]
            for Q in references if not any(x.op == "ln" for x in subterms(guess)) else ():
                functions = {"A": as_argument(A), "Q": as_argument(Q), "B": function(guess, j.atom, i)}
                pool.fact("fano_method", R=i.domain, S=laws.points, **functions)


def _distributions_over(pool: Pool, values: Term) -> list[Term]:
    """The given ones, and the rows of channels that the goal reads."""
    closed = frozenset(pool.scope.names.values())
    rows = (x for formula in pool.goal for x in subterms(formula) if x.op == "entry" and x.free <= closed)
    domains = {x: sets.domain_of(x) for x in [*pool.variables(), *rows]}
    return [x for x, where in domains.items() if where and where.op == "dist" and where.points is values]


def _propose(pool: Pool, about: Sequence[Term], laws: Laws) -> None:
    """The instances that have some of the goal's sums, and no others."""
    in_goal = {atom for atom in atoms_within(about) if atom.op == "sum"}
    cases = {x for formula in pool.goal for x in oracle.leaves(formula) if x.op == "any"}

    def is_wanted(formula: Term) -> bool:
        own = [atom for atom in atoms_within([formula]) if atom.op == "sum"]
        rules_out = any(logic.negate(x) in cases for x in oracle.leaves(formula))
        return all(map(pool.has, own)) and (rules_out or not in_goal.isdisjoint(own))

    operations = pool.operations() if laws else set()
    general = [x for x in pool.hypotheses if x.op == "all"]
    for claim, needs in (each for each in _about_distributions() if CITABLE.get()(each[0].name)):
        shows = [place for place, line in enumerate(needs, 1) if all(x & operations for x in line)]
        for values, own in laws.items() if shows else ():
            for arguments in itertools.islice(_choices(claim, values, own, pool), MAX_CHOICES):
                if not _has_parameters(claim) or _is_assumed(pool, general, claim, arguments):
                    pool.apply(claim, "fact", arguments, shows, wanted=is_wanted)


def _has_parameters(claim: Claim) -> bool:
    """A number or a channel, whose choice is only a guess."""
    return any(x.type.kind == "real" or isinstance(x.domain, DistsDomain) for x in claim.givens)


def _is_assumed(
    pool: Pool, general: Sequence[Term], claim: Claim, arguments: dict[str, Value | rules.Argument]
) -> bool:
    """Whether the premises about all points follow from hypotheses of that kind."""
    functions = {name: x if callable(x) else function(x) for name, x in arguments.items()}
    with suppress(ProofError):
        premise = rules.instantiation_of(rules.apply(claim, 1, functions, "fact")).premise
        for part in filter(is_quantified, logic.members("and", premise)):
            vectors = {v for v in part.free if v.type.kind == "vector"}
            bearing = [x for x in general if not x.free.isdisjoint(vectors) and not masses_compared(x)]
            if not (bearing and have(pool.scope, part, partial(by_instances, pool, bearing))):
                return False
        return True
    return False


def _rule_out_infinities(pool: Pool) -> None:
    """A lemma says nothing of an infinite divergence, which an assumption about all points may exclude."""
    stated = {x for formula in pool.hypotheses for x in oracle.leaves(formula)}
    constrained = {v for x in stated if x.op == "all" for v in x.free if v.domain.op == "dist"}
    for case in pool.leaves("any"):
        is_open = stated.isdisjoint([case, logic.negate(case)])
        others = {v for v in case.free & constrained if v.domain.points is case.bound[0].domain}
        if is_open and others and have(pool.scope, logic.negate(case), pool.refute):
            pool.add_known(logic.negate(case))


def _as_that_of_its_law(lemmas: Lemmas, x: Value, values: Term) -> None:
    """The variable's entropy. If it is assumed to have the law of another, it gets the other's entropy."""
    variable = lemmas.groups.of_value(x)
    own = lemmas.groups.entropy(variable).atoms[0] if variable else None
    if own is not None and own in atoms_within(lemmas.pool.hypotheses):
        X = lemmas.listed(x)
        law = next((each.law for each in assumed_laws(lemmas.pool.hypotheses) if each.X is X), None)
        if law is None:
            line = lemmas.instance("entropy_of_a_law", K=values, X=X)
        else:
            line = lemmas.instance("entropy_of_a_marginal", K=values, X=X, r=function(law.chance, law.k))
        if (equation := concluded(lemmas, line)) is not None and solved_for(lemmas.pool, own, equation):
            lemmas.pool.add_known(equation)


def _tilts(pool: Pool, values: Term) -> Iterator[rules.Argument]:
    """The exponents in the sums over these values, as in a moment generating function."""
    for view in (view for view in pool.views() if view.domain is values):
        if len(view.body.terms) == 1 and any(x.op == "exp" for x in view.body.atoms):
            (factors,) = view.body.terms
            yield function(add_up(x.argument * e for x, e in factors if x.op == "exp"), view.variable)


def _functions(pool: Pool, values: Term) -> tuple[Term, list[Poly]]:
    """A value, and the functions of it whose means are in the goal."""
    k, found = sets.variable(values), []
    for mean in (mean for atom in atoms_within(pool.goal) for mean in means(atom) if not mean.others):
        term, columns = mean.term, list(mean.columns().values())
        if mean.outcome.domain is values:
            term = substitute(term, {mean.outcome: sets.value_of(k)})
        elif len(columns) == 1 and sets.domain_of(columns[0]) is values:
            term = replace(term, columns[0], sets.value_of(k))
        is_plain = not any(x.op in ("ln", "sum", "inverse") for x in subterms(term))
        if is_plain and mean.outcome not in term.free and not any(v.domain.op == "dist" for v in term.free):
            found.append(term)
    return k, list(dict.fromkeys(found))


def _scaled(f: Poly, k: Term) -> Poly:
    """So that it lies between 0 and 1."""
    low, high = extremes(f, k) or (ZERO, ONE)
    return (f - low) * atoms.inverse(high - low)


def _numbers(pool: Pool) -> list[Poly]:
    """The real givens in the goal, the exponents of its powers, and what it takes the log of."""
    present = [x for formula in pool.goal for x in subterms(formula)]
    closed = frozenset(pool.scope.names.values())
    found = [poly(x) for x in present if x in closed and x.type.kind == "real"]
    found += [x.argument for x in present if x.op == "ln" and x.free and x.free <= closed]
    found += [atoms.inverse(x.argument) for x in present if x.op == "ln" and x.free and x.free <= closed]
    found += [
        poly(x)
        for formula in pool.hypotheses
        for x in subterms(formula)
        if x.op == "exp" and x.free <= closed
    ]
    found += [x.exponent for x in present if x.op == "power"]
    found += [poly(fmpq(1, 2)) for x in present if x.op == "sqrt"]
    return list(dict.fromkeys(found))


def _channels(pool: Pool, values: Term) -> Iterator[tuple[Term, rules.Argument]]:
    """Those from these values, each with the set of its outputs. A function is one."""
    for v in pool.variables():
        if v.type.kind != "vector" or v.domain.op == "dist" or sets.indices(v) is not values:
            continue
        row = sets.domain_of(sets.entry(v, sets.value_of(sets.variable(values))))
        if row is not None and row.op == "dist":
            yield row.points, as_argument(v)
        elif row is not None and row.op == "range":
            yield row, partial(lambda g, i, j: logic.indicator(sets.equal(j, sets.entry(g, i))), v)


def _choices(
    claim: Claim, values: Term, laws: list[rules.Argument], pool: Pool
) -> Iterator[dict[str, Value | rules.Argument]]:
    """Each has the law of some variable."""
    spaces = _spaces(claim)
    over_values = [
        v
        for v in pool.variables()
        if v.domain.op in ("dist", "subsets", "choose") and v.domain.points is values
    ]
    dists = [*laws, *map(as_argument, _distributions_over(pool, values))]
    dists.append(lambda k: atoms.inverse(sets.size(values)))
    k, terms = pool.remembered((_functions, values, *pool.goal), partial(_functions, pool, values))
    functions = [*_tilts(pool, values), *(function(_scaled(f, k), k) for f in terms)]
    tests = [f.atom.condition for f in terms if f.atom is not None and f.atom.op == "indicator"]
    events = [sets.set_from([sets.Piece((k,), x, sets.value_of(k))]) for x in tests if x.op != "in"]
    parts = [function(t) for t in [*(v for v in over_values if v.domain.op != "dist"), *events] or [values]]

    def options(given: Given, channel: rules.Argument | None) -> Iterable[rules.Argument]:
        if isinstance(given.domain, DistsDomain):
            return [channel] if channel else []
        if given.type.kind != "vector":
            return parts if given.type.kind == "set" else map(function, _numbers(pool))
        return dists if isinstance(given.domain, DistDomain) else functions

    givens = claim.givens[1 + len(spaces) :]
    has_channel = any(isinstance(x.domain, DistsDomain) for x in givens)
    for outputs, channel in _channels(pool, values) if has_channel else [(values, None)]:
        if len(spaces) == 1 and outputs is not values:
            continue
        for choice in itertools.product(*(options(x, channel) for x in givens)):
            if len(set(choice)) == len(choice) and not set(choice).isdisjoint(laws):
                names = [*spaces, *(x.name for x in givens)]
                yield dict(zip(names, [*(values, outputs)[: len(spaces)], *choice], strict=True))
