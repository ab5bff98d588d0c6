"""Which variables are functions of which others, by reasoning about two outcomes at which those agree."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np
from flint import fmpq_mat

from exactsearch.export.entropies import Information, mean_of, members
from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.substitution import rebuild, substitute
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, Value, add_up, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import basics, oracle
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.expectations.sure import sure_event
from exactsearch.prover.guide.floats import Array, Unguided
from exactsearch.prover.guide.samples import sampled
from exactsearch.prover.information import windows
from exactsearch.prover.information.bounds import Bound, concluded
from exactsearch.prover.information.lemmas import Lemmas, by_instances, equate_mirrors, with_witnesses
from exactsearch.prover.information.programme import Constraint
from exactsearch.prover.permuting import Run, mapped, runs_in
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms
from exactsearch.prover.rewriting import citing, follows, vector

MAX_ARGUMENTS = 3  # of a function that is not plain from the way a variable is written
MAX_TESTS = 40
ROUNDINGS = 5


class Dependence:
    """`_sure` has what holds at each possible outcome, by an assumption such as `Pr(Z == X + Y) == 1`."""

    def __init__(self, lemmas: Lemmas) -> None:
        self._lemmas, self._groups = lemmas, lemmas.groups
        self._sure: list[Term] = []
        self._found: list[tuple[int, int]] = []  # a variable, and a group that determines it

    @property
    def sure(self) -> Sequence[Term]:
        return self._sure

    def _parts(self, group: int) -> int:
        """The declared variables that it reads at the outcome itself. A conditional mean sums over others."""
        groups, same = self._groups, self._groups.same(group)
        if groups.p not in same.free:
            return groups.made_of(same)
        read = {x.vector for x in subterms(same) if x.op == "entry" and x.position == poly(groups.w)}
        return sum(groups.made_of(x) for x in groups.columns(same) if not read.isdisjoint(x.free))

    def as_written(self) -> Iterator[Bound]:
        """An expression is a function of the variables in it."""
        for variable in self._groups.variables:
            if (parts := self._parts(variable)) != variable:
                yield self._bound(variable, parts, partial(self._establish, variable, parts, is_true=True))

    def linear(self) -> Iterator[Bound]:
        """Such as that X is a function of X + Y and Y. With remainders, that is only likely."""
        w, varying, remainders = self._groups.w, {}, 0
        for variable in self._groups.variables:
            if isinstance(value := self._groups.value(variable), Poly):
                whole, rest = value.split(lambda atom: w in atom.free)[0].split(
                    lambda atom: atom.op == "floor"
                )
                is_remainder = bool(whole.terms and rest.terms)
                varying[variable] = rest if is_remainder else whole + rest
                remainders |= variable if is_remainder else 0
        if all(len(value.terms) == 1 for value in varying.values()):
            return
        for count in range(2, MAX_ARGUMENTS + 2):
            for chosen in itertools.combinations(varying, count):
                for variable in chosen if _is_circuit([varying[x] for x in chosen]) else ():
                    others, is_true = sum(chosen) - variable, not sum(chosen) & remainders
                    yield self._bound(
                        variable, others, partial(self._establish, variable, others, is_true=is_true)
                    )

    def likely(self, variable: int, arguments: int) -> Bound:
        return self._bound(variable, arguments, partial(self._establish, variable, arguments, is_true=False))

    def evident(self, variable: int, arguments: int) -> Bound:
        return self._bound(variable, arguments, partial(self._establish, variable, arguments, is_true=True))

    def discovered(self) -> Iterator[Bound]:
        """Each small group is tried as the arguments of each variable that it may determine."""
        tied = list(map(self._groups.made_of, self.sure_events()))
        parts = {variable: self._parts(variable) for variable in self._groups.variables}
        if not tied and all(variable == group for variable, group in parts.items()):
            return
        candidates = self._candidates(parts, tied)
        if not self._sure:
            candidates = (x for x in candidates if not self._seems_free(*x))
        # Variables with a few listed values agree so often that what is never seen to fail is likely.
        is_seen = not self._sure and any(map(self._lists_values, self._lemmas.pool.hypotheses))
        for variable, arguments in itertools.islice(candidates, MAX_TESTS):
            if is_seen and self._agreements:
                yield self.likely(variable, arguments)
            elif shown := self._establish(variable, arguments, is_true=False):
                yield self._bound(variable, arguments, partial(lambda comparison: comparison, shown))

    @cached_property
    def _agreements(self) -> dict[int, Array]:
        """For each variable, whether it has one value at two outcomes, at some points."""
        groups, found = self._groups, {}
        whole = groups.same(sum(groups.variables))
        stated = [x for x in self._lemmas.pool.hypotheses if groups.p not in x.free and x.free & whole.free]
        used = whole.free.union(*(x.free for x in stated))
        used = used.union(*(v.free for v in used))
        samples = sampled([v for v in self._lemmas.scope.names.values() if v in used], stated, 2)
        with suppress(Unguided):
            if samples is not None and not samples.unmet:
                samples = samples.over([groups.w, groups.v])
                found = {x: samples.values(groups.same(x)) for x in groups.variables}
        return found

    def _seems_free(self, variable: int, arguments: int) -> bool:
        """Whether it is seen to differ where the arguments agree."""
        seen = self._agreements
        if not all(x in seen for x in members(variable | arguments)):
            return False
        return bool(np.all([seen[variable] == 0, *(seen[x] == 1 for x in members(arguments))], axis=0).any())

    def _candidates(self, parts: dict[int, int], tied: Sequence[int]) -> Iterator[tuple[int, int]]:
        for count in range(1, MAX_ARGUMENTS + 1):
            for chosen in itertools.combinations(parts, count):
                arguments, reach = sum(chosen), 0
                for variable in chosen:
                    reach |= parts[variable]
                for group in tied:
                    reach |= group if group & reach else 0
                if reach == arguments and not any(group & reach for group in tied):
                    continue
                for variable, needed in parts.items():
                    if needed & reach == needed and not variable & self._closure(arguments):
                        yield variable, arguments

    def _closure(self, group: int) -> int:
        for _ in self._found:
            for variable, arguments in self._found:
                group |= variable if arguments & group == arguments else 0
        return group

    def sure_events(self) -> list[Poly]:
        """Their indicators at `w`. What is assumed of the functions in the variables is learnt too."""
        lemmas, found = self._lemmas, []
        entries = (x for x in subterms(self._groups.same(sum(self._groups.variables))) if x.op == "entry")
        tables = {x.vector for x in entries if self._groups.outcomes is not sets.indices(x.vector)}
        for formula in lemmas.pool.hypotheses:
            if formula.op == "all" and self._groups.p not in formula.free and formula.free & tables:
                self._sure += [] if formula in self._sure else [formula]
            is_of_means = formula.op in ("==", ">=") and all(map(self._groups.term_of, formula.left.atoms))
            hit = sure_event(formula, self._groups) if is_of_means else None
            if hit is not None and (
                shown := concluded(lemmas, lemmas.instance("_surely", hit=lemmas.vector(hit)))
            ):
                self._sure += [x for x in logic.members("and", shown) if x not in self._sure]
                found.append(hit)
        return found

    def _bound(self, variable: int, arguments: int, establish: partial[Term | None]) -> Bound:
        self._found.append((variable, arguments))
        return Bound(Constraint(Information(variable, variable, arguments).form(), "=="), establish)

    def _establish(self, variable: int, arguments: int, *, is_true: bool) -> Term | None:
        lemmas = self._lemmas
        line = lemmas.instance("entropy_of_a_function", a=lemmas.matrix(arguments), b=lemmas.matrix(variable))
        return concluded(lemmas, line, by=partial(self.refute, arguments, is_true=is_true))

    def refute(self, arguments: int, scope: Scope, *, is_true: bool = True) -> bool:
        """The scope supposes that something differs at two outcomes, though the arguments agree.

        The whole search is tried only on a premise that `is_true`.
        """
        goal = [formula for formula, line in scope.known.items() if line.serial >= scope.start]
        outer, read = self._lemmas.pool, logic.both(*goal).free
        declared = [x for x in outer.hypotheses if self._lists_values(x) and x.free <= read]
        pool = Pool(scope, goal, [*self._sure, *declared], outer.depth + 1, outer.tick)
        basics.define(pool)
        outcomes = [
            v for line in pool.witnesses for v in _named_by(line) if v.domain is self._groups.outcomes
        ]
        del outcomes[2:]  # any further one is the same on both sides
        if len(outcomes) == 1:
            windows.state_lengths(self._lemmas, pool)
        if len(outcomes) == 2:
            for _ in range(2):
                basics.instances(pool)
                basics.define(pool)
            self._congruences(pool, arguments, *outcomes)
            self._remainders(pool, *outcomes)
            self._sums_of_remainders(pool, arguments, *outcomes)
            self._queries(pool, arguments, *outcomes)
            self._parts_of_a_tuple(pool, arguments, *outcomes)
            _increasing(pool, *outcomes)
            masses = [x for x in pool.atoms("sum") if mean_of(x)]
            for a, b in itertools.combinations(masses, 2):
                equate_mirrors(pool, a, b)
            settle(pool)
            if is_true and not scope.contradiction:
                _by_members(pool)
        is_refuted = bool(scope.contradiction) or (is_true and self._lemmas.pool.refute(scope))
        return is_refuted and with_witnesses(pool)

    def _lists_values(self, formula: Term) -> bool:
        """As `random B in {0, 1}` does."""
        is_at_each = formula.op == "all" and formula.bound[0].domain is self._groups.outcomes
        return is_at_each and self._groups.p not in formula.free and formula.condition.op == "or"

    def refute_surely(self, arguments: int, scope: Scope) -> bool:
        """The scope may also suppose that a sure event fails at one outcome."""
        if self._groups.p not in scope.supposed[-1].formula.free:
            return self.refute(arguments, scope)
        pool = Pool(scope, [scope.supposed[-1].formula], self._sure, 1, self._lemmas.pool.tick)
        for tactic in (basics.define, basics.instances, basics.define, settle):
            tactic(pool)
        return scope.contradiction is not None and with_witnesses(pool)

    def _remainders(self, pool: Pool, w: Term, v: Term) -> None:
        """Two values below n are equal if they differ by a multiple of n."""
        at_w = [atom for atom in atoms_within(pool.formulas) if w in atom.free and v not in atom.free]
        quotients = [poly(x) - substitute(poly(x), {w: sets.value_of(v)}) for x in at_w if x.op == "floor"]
        entries = [poly(atom) for atom in at_w if quotients and atom.op == "entry"]
        numbers = list(filter(signs.is_whole, entries))
        moduli: dict[Poly, None] = {}
        for x, values in ((x, sets.domain_of(x)) for x in numbers):
            if values is not None and values.op == "range":
                moduli[values.high] = None
            elif values is not None and values.op == "set":
                moduli[sets.size(values)] = None
                stated = [f for f in self._lemmas.root.hypotheses if f.op == "all" and f.free <= x.free]
                for y in (x, substitute(x, {w: sets.value_of(v)})):
                    below = logic.both(logic.compare(y, ">="), logic.compare(sets.size(values) - y, ">"))
                    if have(pool.scope, below, partial(by_instances, pool, stated)):
                        pool.add_known(below)
        for x, n, quotient, side in itertools.product(numbers, moduli, quotients, (1, -1)):
            b = substitute(x, {w: sets.value_of(v)})
            pool.add(self._lemmas.instance("_one_remainder", n=n, a=x, b=b, d=quotient * side))

    def _sums_of_remainders(self, pool: Pool, arguments: int, w: Term, v: Term) -> None:
        """The same for a number that differs from a signed sum of the arguments by a multiple of n."""
        groups, present = self._groups, set(atoms_within(pool.goal))
        numbers = {x: y for x in groups.variables if isinstance(y := groups.value(x), Poly)}
        moduli = {x: n for x, y in numbers.items() if (n := modulus(y, groups.w)) is not None}
        given = [numbers[x] for x in members(arguments) if x in numbers]
        for variable, n in itertools.product(numbers, dict.fromkeys(moduli.values())):
            a, b = (substitute(numbers[variable], {groups.w: poly(u)}) for u in (w, v))
            count = len(members(sum(moduli) & (arguments | variable)))
            if variable & arguments or count < 2 or not present.issuperset(x for x in a.atoms if w in x.free):
                continue
            for sides in itertools.product((1, -1), repeat=min(len(given), MAX_ARGUMENTS)):
                rest = numbers[variable] - add_up(x * side for x, side in zip(given, sides, strict=False))
                gap = substitute(rest, {groups.w: poly(w)}) - substitute(rest, {groups.w: poly(v)})
                if signs.is_whole(d := gap * atoms.inverse(n)):
                    line = self._lemmas.instance("_one_remainder", n=n, a=a, b=b, d=d)
                    ranges = list(logic.members("and", rules.instantiation_of(line).premise))
                    if all(have(pool.scope, x, self._lemmas.pool.refute) for x in ranges if x.op != "=="):
                        pool.add(line)
                        for x in (x for x in ranges if x in pool.scope.known):
                            pool.add_known(x)

    def _parts_of_a_tuple(self, pool: Pool, arguments: int, *outcomes: Term) -> None:
        """Its start and the rest give the whole, also with one entry between them."""
        groups, lists = self._groups, self._lists(arguments)
        whole = list(groups.columns(groups.same(arguments)))
        if len(lists) != 2 or arguments.bit_count() > 3 or len(whole) != 1:
            return
        for start, _ in lists:
            for x, y in itertools.permutations(substitute(whole[0], {groups.w: poly(u)}) for u in outcomes):
                sizes = {"s": sets.size(x), "r": sets.size(start), "d": poly(arguments.bit_count() - 2)}
                with suppress(ProofError):
                    pool.add(citing("_two_parts", x=x, y=y, **sizes)({}))

    def _lists(self, group: int) -> list[tuple[Term, Term]]:
        """Its variables that are lists written out: each one's value at `w`, and a set that has it."""
        written = (self._lemmas.written_tuple(x) for x in members(group) if self._groups.value(x) is None)
        return list(filter(None, written))

    def _queries(self, pool: Pool, arguments: int, *outcomes: Term) -> None:
        """A trace determines what the algorithm asks, and a whole trace determines the function."""
        w, outer = self._groups.w, self._lemmas.pool
        lengths = dict.fromkeys(sets.size(x) for x, _ in self._lists(sum(self._groups.variables)))
        runs = ((run, sets.size(trace)) for trace, _ in self._lists(arguments) for run in runs_in(trace))
        for run, r in (x for x in runs if x[0].is_on_all_functions):
            name = "equal_algorithms" if w in run.algorithm.free else "queries_from_trace"
            for pair in _at_both(run, w, outcomes):
                for s in lengths:
                    _add_if_plain(pool, outer, citing(name, **pair, s=s, r=r)({}))
                if r == run.functions.length and "b" not in pair:
                    pool.add(citing("trace_one_to_one", **pair)({}))
        for x, _ in self._lists(sum(self._groups.variables) - arguments):
            for run in (run for run in runs_in(x) if run.is_on_all_functions and w in run.algorithm.free):
                for pair in _at_both(run, w, outcomes):
                    _add_if_plain(pool, outer, citing("equal_searches", **pair, s=sets.size(x))({}))

    def _congruences(self, pool: Pool, arguments: int, w: Term, v: Term) -> None:
        """Each function at v is moved to w, by its one argument or by each number that is in it."""
        values = [self._groups.value(variable) for variable in members(arguments)]
        numbers = [x for x in values if isinstance(x, Poly) and x.atom is not None]
        pairs = [[substitute(x, {self._groups.w: sets.value_of(u)}) for u in (v, w)] for x in numbers]
        lists = self._lists(arguments)
        for atom in atoms_within(pool.formulas):
            if v not in atom.free or atom.op == "var":
                continue
            with suppress(ProofError):
                term = poly(atom)
                for here, there in pairs:
                    if here != term:
                        term = _moved(pool, term, here, there)
                _by_argument(pool, atom, w, v)
                for x in (x for x in values if isinstance(x, Term)):
                    _by_tuple(pool, atom, *(substitute(x, {self._groups.w: poly(u)}) for u in (v, w)))
                for x, where in lists:
                    _by_list(
                        pool, atom, where, v, *(substitute(x, {self._groups.w: poly(u)}) for u in (v, w))
                    )


def _at_both(run: Run, w: Term, outcomes: Sequence[Term]) -> Iterator[dict[str, Value]]:
    """The library's givens for a run at two outcomes, in both orders."""
    for one, other in itertools.permutations(Run(substitute(run.order, {w: poly(u)})) for u in outcomes):
        pair = {**one.search, "f": one.function, "g": other.function}
        yield pair | {"b": other.algorithm} if w in run.algorithm.free else pair


def _add_if_plain(pool: Pool, outer: Pool, line: Line) -> None:
    """Add an instance whose premises are comparisons that follow from the outer hypotheses."""
    premises = logic.members("and", rules.instantiation_of(line).premise)
    within = Pool(pool.scope, [], outer.hypotheses, pool.depth, pool.tick)
    if all(follows(within, premise) for premise in premises):
        pool.scope.add(line)
        pool.add_known(rules.instantiation_of(line).shown)


def modulus(x: Poly, w: Term) -> Poly | None:
    """m, if x is a remainder `a % m`."""
    for atom in x.atoms:
        m = -x.by_power(atom).get(1, poly(0))
        is_fixed = atom.op == "floor" and w not in m.free and signs.sign(m) == signs.POSITIVE
        if is_fixed and x + m * poly(atom) == m * atom.argument:
            return m
    return None


def _is_circuit(numbers: Sequence[Poly]) -> bool:
    """Whether there is just one linear relation between them, and each takes part in it."""
    monomials = list(dict.fromkeys(m for x in numbers for m in x.terms))
    rows = [[x.terms.get(m, 0) for m in monomials] for x in numbers]
    parts = [rows, *itertools.combinations(rows, len(rows) - 1)]
    return all(fmpq_mat(list(part)).rank() == len(rows) - 1 for part in parts)


def _named_by(line: Line) -> Sequence[Term]:
    return line.step.new_variables() if isinstance(line.step, rules.Inference) else ()


def _moved(pool: Pool, term: Poly, here: Poly, there: Poly) -> Poly:
    hole = rules.placeholder(here, there)
    with_hole: Poly = replace(term, here.atoms[0], poly(hole))
    if hole not in with_hole.free:
        return term
    pool.add(rules.congruence(hole, with_hole, here, there))
    moved: Poly = substitute(with_hole, {hole: there})
    return moved


def _by_argument(pool: Pool, atom: Term, w: Term, v: Term) -> None:
    varying = [x for x in atom.args if v in x.free]
    if (
        atom.bound
        or len(varying) != 1
        or not isinstance(here := varying[0], Poly)
        or here == sets.value_of(v)
    ):
        return
    there = substitute(here, {v: sets.value_of(w)})
    hole = rules.placeholder(here, there)
    term = rebuild(atom, (), [poly(hole) if x is here else x for x in atom.args])
    if isinstance(term, Poly) and hole in term.free:
        pool.add(rules.congruence(hole, term, here, there))


def _by_tuple(pool: Pool, atom: Term, here: Term, there: Term) -> None:
    """A number that is read off a tuple, as a value in the trace is off a function."""
    where = sets.domain_of(here)
    if (
        where is not None
        and where.op in ("tuples", "algorithms", "subsets", "choose")
        and atom.type.is_number
    ):
        hole = sets.variable(where)
        if hole in (term := replace(poly(atom), here, hole)).free:
            pool.add(citing("equal_entries", S=where, x=vector(hole, term), i=here, j=there)({}))


def _by_list(pool: Pool, atom: Term, where: Term, v: Term, here: Term, there: Term) -> None:
    """The same for a list that is written out, if the outcome v stands only in its entries."""
    hole = sets.variable(where)

    def swap(x: Term) -> Value | None:
        for part in subterms(x) if x.op == "entry" else ():
            if part.op == "entry" and isinstance(k := part.position, Poly) and sets.entry(here, k) == poly(x):
                entry: Value = sets.entry(hole, k)
                return entry
        return hole if x is here else None

    if atom.type.is_number:
        term = mapped(poly(atom), v, swap)
        pool.add(citing("equal_entries", S=where, x=vector(hole, term), i=here, j=there)({}))


def _increasing(pool: Pool, w: Term, v: Term) -> None:
    """An exponential or a logarithm takes no value twice."""
    for atom in [x for x in pool.atoms("exp", "ln") if w in x.free and v not in x.free]:
        name = "exponential_convex" if atom.op == "exp" else "logarithm_increases"
        pool.add(citing(name, x=atom.argument, y=substitute(atom.argument, {w: sets.value_of(v)}))({}))


def _by_members(pool: Pool) -> None:
    """Two tuples or sets are shown to agree at any one place."""

    def refute(scope: Scope) -> bool:
        supposed = [scope.supposed[-1].formula]
        inner = Pool(scope, supposed, list(pool.formulas), pool.depth, pool.tick)
        for tactic in (basics.define, basics.instances, basics.define, settle):
            tactic(inner)
        return scope.contradiction is not None and with_witnesses(inner)

    tests = [x.condition for x in atoms_within(pool.goal) if x.op == "indicator" and x.condition.op == "all"]
    for test in tests if len(tests) > 1 else ():
        if have(pool.scope, test, refute):
            pool.add_known(test)
    settle(pool)


def settle(pool: Pool) -> None:
    formulas = list(pool.formulas)
    for integers in (False, True):
        if pool.scope.contradiction:
            return
        core = oracle.ask(formulas + oracle.evident_bounds(formulas), integers).core
        if core is not None:
            Arithmetic(pool.tick).settle(pool.scope, core, ROUNDINGS if integers else 0)
            return
