"""Instances of the lemmas in `library/entropies.claims`, and the proofs of their premises."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from exactsearch.export.entropies import Groups, Information, members
from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover import basics
from exactsearch.prover.arithmetic import Arithmetic, Tactic, have
from exactsearch.prover.expectations.identities import Identity, by_ties
from exactsearch.prover.pool import CITABLE, Pool, function
from exactsearch.prover.rewriting import citing


@lru_cache(maxsize=1 << 10)
def _at(same: Poly, *outcomes: tuple[Term, Value]) -> Poly:
    """One variable's entry of a matrix, which every group that has the variable needs again."""
    entry: Poly = substitute(same, dict(outcomes))
    return entry


class Lemmas:
    """Adds lines to the scope of a pool."""

    def __init__(self, pool: Pool, groups: Groups) -> None:
        self.pool, self.scope, self.groups = pool, pool.scope, groups
        self.root = pool  # the one whose hypotheses the rest of the search is told
        self._equivalences = {0}

    def within(self, pool: Pool) -> Lemmas:
        """For a scope inside this one."""
        inner = Lemmas(pool, self.groups)
        inner.root, inner._equivalences = self.root, set(self._equivalences)
        return inner

    def instance(self, name: str, show: int = 1, **arguments: Value | rules.Argument) -> Line:
        """The outcomes and their probabilities are filled in."""
        if not CITABLE.get()(name):
            raise ProofError(f"{name} cannot be cited here")
        groups = self.groups
        usual: Mapping[str, Value | rules.Argument] = {
            "S": groups.outcomes,
            "n": sets.size(groups.outcomes),
            "p": lambda w: sets.entry(groups.p, w),
        }
        functions = {name: x if callable(x) else function(x) for name, x in {**usual, **arguments}.items()}
        return rules.apply(rules.fact(name), show, functions, "fact")

    def about_columns(self, name: str, show: int = 1, /, **givens: Value) -> Line:
        """An instance of a lemma that has `random` lines of its own."""
        return citing(name, show, outcomes=sets.size(self.groups.outcomes), chance=self.groups.p, **givens)(
            {}
        )

    def matrix(self, group: int) -> rules.Argument:
        factors, w, v = list(map(self.groups.same, members(group))), self.groups.w, self.groups.v
        return lambda i, j: multiply(_at(same, (w, i), (v, j)) for same in factors)

    def vector(self, x: Value) -> rules.Argument:
        """That of a value at each outcome."""
        return function(x, self.groups.w)

    def listed(self, x: Value) -> Term:
        """The same, for a given that is a tuple."""
        atom = x.atom if isinstance(x, Poly) else x
        if atom is not None and x in self.groups.columns(x):
            return atom.vector
        return sets.bag([sets.Piece((self.groups.w,), logic.TRUE, x)], ordered=True)

    def written_tuple(self, variable: int) -> tuple[Term, Term] | None:
        """For a list of entries of tuples, such as a trace: its value at `w`, and a set that has it."""
        same = self.groups.same(variable).atom
        if same is None or same.condition.op != "all":
            return None
        (k,), (equation,) = opened(same.condition)
        if equation.op != "==" or k.domain.op != "range" or k.domain.low != ZERO:
            return None
        entries = [atom for atom in equation.left.atoms if self.groups.v not in atom.free]
        values = sets.domain_of(entries[0]) if len(entries) == 1 else None
        if values is None or values.op != "range" or not values.free.isdisjoint([k, self.groups.w]):
            return None
        x = sets.bag([sets.Piece((k,), logic.TRUE, poly(entries[0]))], ordered=True)
        if self.groups.of_value(x) != variable or self.groups.w in k.domain.free:
            return None
        return x, sets.domain("tuples", values, k.domain.high)

    def about(self, name: str, information: Information, show: int = 1) -> Line:
        a, b, c = map(self.matrix, information)
        return self.instance(name, show, a=a, b=b, c=c)

    def conclude(self, line: Line, *groups: int, by: Tactic | None = None) -> bool:
        """Add an instance with its premises, among which are that these groups are equivalence relations."""
        if not all(map(self._is_equivalence, groups)):
            return False
        premises = logic.members("and", rules.instantiation_of(line).premise)
        if not all(have(self.scope, premise, by or self.pool.refute) for premise in premises):
            return False
        self.scope.add(line)
        return True

    def _is_equivalence(self, group: int) -> bool:
        if group in self._equivalences:
            return True
        if len(members(group)) == 1:
            is_shown = self._is_variable(group)
        else:
            known = max((x for x in self._equivalences if x & group == x), key=int.bit_count)
            rest = group - (known or members(group)[0])
            # The two parts may overlap, since an indicator is its own square.
            other = next((x for x in self._equivalences if x & group == x and x & rest == rest), rest)
            line = self.instance("_joint", a=self.matrix(group - rest), b=self.matrix(other))
            is_shown = self.conclude(line, group - rest, other)
        if is_shown:
            self._equivalences.add(group)
        return is_shown

    def _is_variable(self, variable: int) -> bool:
        x = self.groups.value(variable)
        if isinstance(x, Poly):
            return self.conclude(self.instance("_numbers", x=self.vector(x)))
        if x is not None and (values := sets.domain_of(x)) is not None:
            return self.conclude(self.instance("_members", K=values, X=self.listed(x)))
        if (written := self.written_tuple(variable)) is not None:
            return self.conclude(self.instance("_members", K=written[1], X=self.listed(written[0])))
        w, v, u = self.groups.w, self.groups.v, sets.variable(self.groups.outcomes)
        same = self.groups.same(variable)
        from_u, to_w = (
            substitute(same, {w: sets.value_of(u)}),
            substitute(same, {w: sets.value_of(u), v: sets.value_of(w)}),
        )
        rows = logic.compare(
            from_u * (to_w - substitute(same, {w: sets.value_of(v), v: sets.value_of(w)})), "=="
        )
        self._rows_of_numbers(same)
        return have(self.scope, logic.every([u, v, w], rows), self.pool.refute)

    def _rows_of_numbers(self, same: Poly) -> None:
        """Any list of numbers is a variable."""
        if same.atom is None or same.atom.condition.op != "all" or not CITABLE.get()("first_numbers"):
            return
        (k,), (equation,) = opened(same.atom.condition)
        if equation.op == "==" and k.domain.op == "range" and k.domain.low == ZERO:
            x = function(-equation.left.split(lambda atom: self.groups.v in atom.free)[1], self.groups.w, k)
            self.conclude(self.instance("first_numbers", s=k.domain.high, r=k.domain.high, x=x))


def opened_fully(formula: Term) -> tuple[list[Term], Term]:
    """The indices of some nested `all`s, and what those say."""
    indices: list[Term] = []
    while formula.op == "all":
        (k,), (formula,) = opened(formula)
        indices.append(k)
    return indices, formula


def by_instances(pool: Pool, general: Sequence[Term], scope: Scope) -> bool:
    """Refute a scope by arithmetic, with these formulas at its witnesses."""
    inner = Pool(
        scope,
        [x for x, line in scope.known.items() if line.serial >= scope.start],
        general,
        pool.depth + 1,
        pool.tick,
    )
    basics.name_witnesses(inner)
    basics.instances(inner)
    return Arithmetic(pool.tick).settle(scope, list(inner.formulas)) and with_witnesses(inner)


def with_witnesses(pool: Pool) -> bool:
    """A scope's contradiction must cite the lines that name its witnesses."""
    ending = (*filter(None, [pool.scope.contradiction]), *pool.witnesses)
    pool.scope.contradiction = Line(logic.FALSE, Conflict(), ending)
    return True


def equate_mirrors(pool: Pool, a: Term, b: Term) -> None:
    """Two sums that have the same equations, but for the order of their sides."""
    (v,), (before,) = opened(a)
    (u,), (after,) = opened(b)
    if u.domain is not v.domain:
        return
    after = substitute(after, {u: poly(v)})

    tests = {x for x in [*before.atoms, *after.atoms] if x.op == "indicator" and x.condition.op == "=="}

    def sides(term: Poly) -> set[frozenset[Term]]:
        return {frozenset(x.condition.left.atoms) for x in term.atoms if x in tests}

    if a is not b and sides(before) == sides(after) and set(before.atoms) ^ set(after.atoms) <= tests:
        Identity([v], before, after, by_ties).prove(pool, {})
