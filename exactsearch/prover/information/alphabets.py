"""Bounds that join entropies to the rest: the sizes of alphabets, laws, and Fano's inequality."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from functools import partial

from flint import fmpq

from exactsearch.export.entropies import split
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, Value, add_up, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.information import windows
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.dependence import Dependence, modulus
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import atoms_within, replace, subterms

MAX_ENUMERATED = 16  # combinations of values


def alphabet(x: Value, w: Term) -> Term | None:
    """A finite set that has the variable's value x at each outcome w."""
    where = sets.domain_of(x)
    if where is not None and where.op == "set" and (whole := _as_range(where)) is not None:
        return whole
    if where is not None and where.op in (*sets.FINITE, "set") and w not in where.free:
        return where
    if isinstance(x, Poly) and len(x.terms) > 1 and (few := _by_enumeration(x, w)) is not None:
        return few
    if not isinstance(x, Poly) or not signs.is_whole(x):
        return None
    if (n := modulus(x, w)) is not None:
        return sets.domain("range", poly(0), n)
    low, high = _end(x, w, 1), _end(x, w, -1)
    return None if low is None or high is None else sets.domain("range", low, high + 1)


def _by_enumeration(x: Poly, w: Term) -> Term | None:
    """The integers between its least value and its greatest, for a function of a few bits or the like."""
    values = [x]
    for entry in {y for y in subterms(x) if y.op == "entry" and y.position == poly(w)}:
        own = alphabet(poly(entry), w)
        count = sets.size(own).constant if own is not None and own.op == "range" else None
        if own is None or count is None or count * len(values) > MAX_ENUMERATED:
            return None
        values = [replace(y, entry, own.low + i) for y in values for i in range(int(count))]
    numbers = [y.constant for y in values if y.constant is not None and y.constant.denominator == 1]
    if len(numbers) < len(values):
        return None
    return sets.domain("range", poly(min(numbers)), poly(max(numbers) + 1))


def _listed_numbers(values: Term) -> list[fmpq]:
    """The members of a set that is written as a list of constants."""
    members = [x.element for x in sets.pieces(values) if not x.variables and x.guard is logic.TRUE]
    numbers = [x.constant for x in members if isinstance(x, Poly) and x.constant is not None]
    return sorted(numbers) if len(numbers) == len(sets.pieces(values)) else []


def _as_range(values: Term) -> Term | None:
    numbers = _listed_numbers(values)
    if not numbers or numbers != list(range(int(numbers[0]), int(numbers[-1]) + 1)):
        return None
    return sets.domain("range", poly(numbers[0]), poly(numbers[-1] + 1))


def extremes(x: Poly, w: Term) -> tuple[Poly, Poly] | None:
    """Likely bounds on a product of variables, from the sets in which they are declared."""
    ends = [_extremes_of(atom, w) for m in x.terms for atom, exponent in m for _ in range(exponent)]
    if list(x.terms.values()) != [1] or not all(ends):
        return None
    known = list(filter(None, ends))
    if len(known) == 1 or all(signs.sign(low) for low, _ in known):
        return multiply(low for low, _ in known), multiply(high for _, high in known)
    sizes = [max(-(low.constant or fmpq(0)), high.constant or fmpq(0)) for low, high in known]
    return (-poly(math.prod(sizes)), poly(math.prod(sizes))) if all(sizes) else None


def _extremes_of(atom: Term, w: Term) -> tuple[Poly, Poly] | None:
    where = sets.domain_of(poly(atom))
    if where is not None and where.op == "set" and (numbers := _listed_numbers(where)):
        return poly(numbers[0]), poly(numbers[-1])
    low, high = _end(poly(atom), w, 1), _end(poly(atom), w, -1)
    return None if low is None or high is None or low == high else (low, high)


def is_bit(x: Value, w: Term) -> bool:
    """Whether its values are 0 and 1."""
    values = alphabet(x, w) if isinstance(x, Poly) else None
    if values is None or sets.size(values) != poly(2):
        return False
    return all(sets.contains(values, poly(each)) is logic.TRUE for each in (0, 1))


def _end(x: Poly, w: Term, side: int) -> Poly | None:
    """The evident lower end of a sum of multiples of atoms, or for the side -1 its upper end."""
    ends = []
    for m, c in x.terms.items():
        if all(x.op == "indicator" and w not in x.free for x, _ in m):
            ends.append(from_monomial(m, c))
            continue
        tests = from_monomial(x for x in m if x[0].op == "indicator" and w not in x[0].free)
        atom = from_monomial(x for x in m if x[0] not in tests.atoms).atom
        if atom is not None and atom.op == "sum" and w in atom.free:
            indices, (term,) = opened(atom)
            if (end := _end(term, w, side if c > 0 else -side)) is None:
                return None
            ends.append(sums.summation(indices, end) * tests * c)
            continue
        bounds = signs.bounds(atom) if atom is not None else []
        fitting = [b.value for b in bounds if b.side * c * side > 0 and w not in b.value.free]
        if not fitting:
            return None
        ends.append(fitting[0] * tests * c)
    return add_up(ends)


def sizes_and_laws(lemmas: Lemmas) -> Iterator[Bound]:
    groups = lemmas.groups
    present = set(atoms_within(lemmas.pool.hypotheses))
    for event in events(lemmas):
        groups.made_of(event)  # its variables may be needed too
    for variable in groups.variables:
        x = groups.value(variable)
        values = None if x is None else alphabet(x, groups.w)
        if x is None:
            x, values = lemmas.written_tuple(variable) or (None, None)
        if x is None or values is None:
            continue
        X = lemmas.listed(x)
        yield from of_instance(lemmas, lemmas.instance("alphabet_bound", K=values, X=X))
        line = lemmas.instance("entropy_of_a_law", K=values, X=X)
        sides = set(oracle.unknowns([rules.instantiation_of(line).shown]))
        if (sides - set(groups.entropy(variable).atoms)) & present:
            yield from of_instance(lemmas, line)


def events(lemmas: Lemmas) -> Iterator[Poly]:
    """The indicators, at `w`, of those whose probabilities are in view."""
    for atom in atoms_within(lemmas.pool.hypotheses):
        event = lemmas.groups.term_of(atom)
        if event is not None and all(factor.op == "indicator" for factor in event.atoms):
            yield event


def binary_entropies(lemmas: Lemmas) -> Iterator[Bound]:
    """For an event that is a variable, or that gives one of a variable's two values."""
    groups, present = lemmas.groups, atoms_within(lemmas.pool.hypotheses)
    for event in events(lemmas):
        if atoms.ln(groups.mean(event)).atom not in present and not tolerances(lemmas):
            continue
        variable = groups.made_of(event)
        x = groups.value(variable) if variable in groups.variables else None
        values = None if x is None else alphabet(x, groups.w)
        has_two = values is not None and sets.size(values) == poly(2)
        if group := variable if has_two else groups.of_value(event):
            line = lemmas.instance("entropy_of_an_event", hit=lemmas.vector(event), a=lemmas.matrix(group))
            yield from of_instance(lemmas, line)


def tolerances(lemmas: Lemmas) -> list[Poly]:
    """The numbers y, other than probabilities, for which h(y) is in view."""
    present = atoms_within(lemmas.pool.hypotheses)
    logs = [x for x in present if x.op == "ln" and x.free and lemmas.groups.p not in x.free]
    return [x.argument for x in logs if atoms.ln(1 - x.argument).atom in logs]


def tolerated_errors(lemmas: Lemmas) -> Iterator[Bound]:
    """The binary entropy of a probability is at most h(y), if that is in view and y bounds it below 1/2."""
    groups = lemmas.groups
    for y in tolerances(lemmas):
        for chance in map(groups.mean, events(lemmas)):
            for x in (chance, 1 - chance):
                fails = logic.either(logic.compare(x - y, ">"), logic.compare(y * 2 - 1, ">"))
                known = [*lemmas.pool.hypotheses, fails]
                if oracle.ask([*known, *oracle.evident_bounds([fails])]).core is not None:
                    line = lemmas.instance("binary_entropy_increases", x=x, y=y)
                    yield from of_instance(lemmas, line, by=partial(_by_comparisons, lemmas))


def _by_comparisons(lemmas: Lemmas, scope: Scope) -> bool:
    known = [
        x
        for x in lemmas.pool.hypotheses
        if x.op in logic.RELATIONS and not split(x.left, lemmas.groups).forms
    ]
    known += oracle.evident_bounds([*known, scope.supposed[-1].formula])
    return by_arithmetic(within(lemmas.pool, scope), *known) or lemmas.pool.refute(scope)


def fano(lemmas: Lemmas, dependence: Dependence) -> Iterator[Bound]:
    """For each probability in view, and each variable that its event has."""
    groups = lemmas.groups
    for event in events(lemmas):
        for variable in groups.variables:
            x = groups.value(variable)
            if x is not None and (values := alphabet(x, groups.w)) is not None:
                test = _test(event)
                may_be_miss = (
                    test is not None
                    and test.op in (">", ">=")
                    and any(y.op == "abs" for y in test.left.atoms)
                )
                for hit in (event, 1 - event) if may_be_miss else (event,):
                    yield from _for_lists(lemmas, dependence, hit, x, values)


def _for_lists(
    lemmas: Lemmas, dependence: Dependence, event: Poly, x: Value, values: Term
) -> Iterator[Bound]:
    """The event says that x is on a list, which the event's other variables determine."""
    groups, atom = lemmas.groups, x.atom if isinstance(x, Poly) else x
    if atom is None:
        return
    k, is_value = sets.member(values)
    listing = _with_first(event, atom, sets.value_of(k))
    if k not in listing.free or is_value is not logic.TRUE:
        return
    length, size = _length(listing, k, groups.w), sets.size(values)
    known = _guess(listing, k)
    given = groups.made_of(listing) if known is None else groups.of_value(known)
    if given is None:
        return
    arguments: dict[str, Value | rules.Argument] = {
        "K": values,
        "X": lemmas.listed(x),
        "b": lemmas.matrix(given),
        "g": lambda w, value: substitute(listing, {groups.w: w, k: value}),
    }
    if length is None:
        yield from _for_short_lists(lemmas, dependence, sums.summation([k], listing), given, arguments)
        return
    for others in (size - length, size):
        for show in (1, 2):
            line = lemmas.instance("fano_for_lists", show, s=length, t=others, **arguments)
            yield from of_instance(lemmas, line, given, by=partial(dependence.refute, given))


def _for_short_lists(
    lemmas: Lemmas,
    dependence: Dependence,
    length: Poly,
    given: int,
    arguments: Mapping[str, Value | rules.Argument],
) -> Iterator[Bound]:
    """A sure event may bound the length of a random list."""
    tests = filter(None, map(_test, dependence.sure_events()))
    slacks = [x.left * side for x in tests for side in {">=": (1,), "==": (1, -1)}.get(x.op, ())]
    for most, show in itertools.product((length + slack for slack in slacks), (1, 2)):
        if lemmas.groups.w not in most.free:
            line = lemmas.instance("fano_for_short_lists", show, s=most, **arguments)
            yield from of_instance(lemmas, line, given, by=partial(dependence.refute_surely, given))


def _with_first(event: Poly, atom: Term, value: Value) -> Poly:
    """In `g[f[X]] == X`, only the X that is guessed gives way to the value."""
    test = _test(event)
    if test is None or test.op != "==" or atom not in test.left.atoms or not isinstance(value, Poly):
        listing: Poly = replace(event, atom, value)
        return listing
    rows = test.left.by_power(atom)
    return logic.indicator(logic.compare(add_up(c * value**e for e, c in rows.items()), "=="))


def _test(listing: Poly) -> Term | None:
    """The condition of which it is the indicator."""
    atom = listing.atom
    return atom.condition if atom is not None and atom.op == "indicator" else None


def _guess(listing: Poly, k: Term) -> Poly | None:
    """y, if the list has only the value y."""
    test = _test(listing)
    if test is None or test.op != "==" or not k.type.is_number:
        return None
    difference = test.left
    return next((y for y in (poly(k) - difference, poly(k) + difference) if k not in y.free), None)


def _length(listing: Poly, k: Term, w: Term) -> Poly | None:
    """A likely bound on the number of values k that are on the list."""
    if len(listing.terms) == 1 and any(_guess(poly(x), k) is not None for x in listing.atoms):
        return ONE
    test = _test(listing)
    others = (x for x in subterms(listing) if x is not k and sets.domain_of(x) is k.domain)
    if k.domain.op == "tuples" and any(test in (sets.equal(k, x), sets.equal(x, k)) for x in others):
        return ONE
    count = sums.summation([k], listing)
    if w not in count.free:
        return count
    if (ends := windows.ends(listing, k)) is not None and w not in (ends[1] - ends[0]).free:
        return ends[1] - ends[0] + 1
    if k.domain.op == "choose" and test is not None and test.op == "in":
        return k.domain.size() * k.domain.length * atoms.inverse(sets.size(k.domain.points))
    return None
