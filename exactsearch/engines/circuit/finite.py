"""The notation's operations on finite structures that depend on bits.

A set has a guard for each member that it may have, as a relation does in Kodkod. A function that is not
linear is applied to a discrete number case by case.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from exactsearch.budget import check_time
from exactsearch.engines.circuit.nodes import Formula, Node, Unsupported, is_formula, is_term
from exactsearch.engines.circuit.symbolic import (
    Collection,
    Symbolic,
    guarded,
    is_concrete,
    is_set,
    is_vector,
    plain_key,
    positional,
)
from exactsearch.engines.circuit.tallies import BitCircuit, Cases
from exactsearch.errors import Undefined
from exactsearch.exact.real import Real
from exactsearch.kernel.evaluate import values
from exactsearch.kernel.evaluate.values import FiniteSet, Listed, Subsets, Tuples

# How many combinations of cases are tried: where a linear form would do as well, and where none would.
FEW_CASES, MANY_CASES = 64, 4096
MAX_MEMBERS = 20_000

_LINEAR = ("add", "neg", "lt", "le", "gt", "ge", "eq", "ne")
_STRUCTURAL = ("list", "then", "in")


def possible_members(x: Any) -> tuple[FiniteSet, tuple[Formula, ...]]:
    """The members that a set may have, in order, and the condition for each."""
    if isinstance(x, FiniteSet):
        if x.size > MAX_MEMBERS:
            raise Unsupported(f"a choice among more than {MAX_MEMBERS:,} members")
        return x, (True,) * x.size
    if not (isinstance(x, Collection) and x.is_set and x.membership is not None):
        raise Unsupported("a set whose members are not known beforehand")
    pairs = sorted(guarded(x), key=lambda pair: values.order(pair[1]))
    return Listed(member for _, member in pairs), tuple(guard for guard, _ in pairs)


def _has_irrational(cases: Cases) -> bool:
    return any(isinstance(value, Real) for _, value in cases)


class FiniteStructures(Symbolic):
    circuit: BitCircuit

    def apply(self, op: str, *args: Any) -> Any:
        split = self._split(op, args) if self.circuit.bit_count else None
        if split is None:
            return super().apply(op, *args)
        i, cases = split
        return self._merge(
            [(case, partial(self.apply, op, *args[:i], value, *args[i + 1 :])) for case, value in cases]
        )

    def _split(self, op: str, args: Sequence[Any]) -> tuple[int, Cases] | None:
        """The position and the cases of an operand that is best taken case by case."""
        discrete = [i for i, a in enumerate(args) if isinstance(a, Node) and a.discrete and is_term(a)]
        if not discrete or op in _STRUCTURAL or (op == "mul" and len(args) != 2):
            return None
        tables = self.circuit.tables
        if not self._is_linear(op, args, discrete):
            options = {i: cases for i in discrete if (cases := self.circuit.cases(args[i])) is not None}
            limit = MANY_CASES
            if op == "mul" and len(options) < len(discrete):
                return None  # each case would copy the other factor
        elif all(is_concrete(a) or (isinstance(a, Node) and a in tables) for a in args):
            options = {i: tables[args[i]] for i in discrete}
            limit = MANY_CASES if any(map(_has_irrational, options.values())) else FEW_CASES
        else:  # a tie with an irrational is then met as a constant, where it can be decided
            options = {i: tables[args[i]] for i in discrete if _has_irrational(tables.get(args[i], ()))}
            limit = MANY_CASES
        if not options or math.prod(map(len, options.values())) > limit:
            return None
        last = max(options)
        return last, options[last]

    def _is_linear(self, op: str, args: Sequence[Any], discrete: list[int]) -> bool:
        if op not in ("mul", "div"):
            return op in _LINEAR
        if any(isinstance(a, Real) for a in args):
            return False
        return len(discrete) == 1 if op == "mul" else discrete == [0]

    def _merge(self, branches: Sequence[tuple[Formula, Callable[[], Any]]]) -> Any:
        """The value of whichever branch is taken. Exactly one of the conditions must hold."""
        check_time()
        results = [(condition, self.under(condition, compute)) for condition, compute in branches]
        defined = [value for _, value in results if value is not None]
        if not defined:
            raise Undefined("in every case")
        return self.select([(c, defined[0] if value is None else value) for c, value in results])

    def select(self, options: Sequence[tuple[Formula, Any]]) -> Any:
        """The value whose condition holds. Exactly one of them must."""
        c = self.circuit
        results = [value for _, value in options]
        if all(map(is_formula, results)):
            if all(value is True for value in results):
                return True
            return c.any(*(c.all(condition, value) for condition, value in options))
        if all(map(is_term, results)):
            return self._select_number(options)
        if all(map(is_set, results)):
            return self._distinct(
                [(c.all(condition, guard), x) for condition, s in options for guard, x in guarded(s)]
            )
        if all(map(is_vector, results)):
            return self._select_vector(options)
        result = results[-1]
        for condition, value in reversed(options[:-1]):
            result = self._choose(condition, value, result)
        return result

    def _select_number(self, options: Sequence[tuple[Formula, Any]]) -> Any:
        c = self.circuit
        discrete = all(isinstance(condition, bool) or condition.discrete for condition, _ in options)
        if not discrete or any(isinstance(value, Node) and value not in c.tables for _, value in options):
            return c.total(c.choose(condition, value, 0) for condition, value in options)
        cases = []
        for condition, value in options:
            inner = c.tables[value] if isinstance(value, Node) else [(True, value)]
            cases += [(c.all(condition, case), number) for case, number in inner]
        return c.table(cases)

    def _select_vector(self, options: Sequence[tuple[Formula, Any]]) -> Collection:
        vectors = [positional(value) for _, value in options]
        indices = values.indices_of(vectors[0])
        if any(values.indices_of(vector) != indices for vector in vectors):
            raise Unsupported("a vector whose length is not known beforehand")
        conditions = [condition for condition, _ in options]
        columns = zip(*vectors, strict=True)
        entries = tuple(self.select(list(zip(conditions, column, strict=True))) for column in columns)
        return Collection(entries, indices=indices)

    def _op_index(self, x: Any, index: Any) -> Any:
        if is_concrete(index):
            return super()._op_index(x, index)
        vector = positional(x)
        if len(vector) > MAX_MEMBERS:
            raise Unsupported("an index into a long vector that is not known beforehand")
        tests = [self.apply("eq", index, i) for i in values.indices_of(vector)]
        outside = self.circuit.negation(self.circuit.any(*tests))
        self.fail_if(outside)
        options = [(test, entry) for test, entry in zip(tests, vector, strict=True) if test is not False]
        return self.select([*options, (outside, options[0][1])])

    def _op_in(self, x: Any, collection: Any) -> Formula:
        membership = collection.membership if isinstance(collection, Collection) else None
        if membership is not None and (key := plain_key(x)) is not None:
            return membership.get(key, False)
        if isinstance(collection, Subsets) and not is_concrete(x):
            right_size = collection.k is None or self.apply("eq", self.apply("len", x), collection.k)
            return self.circuit.all(self._op_subset(x, collection.base), right_size)
        return super()._op_in(x, collection)

    def _distinct(self, pairs: Sequence[tuple[Formula, Any]]) -> Collection:
        c = self.circuit
        spelled = []
        for guard, x in pairs:
            if isinstance(x, Node) and x in c.tables:
                spelled += [(c.all(guard, case), value) for case, value in c.tables[x]]
            else:
                spelled.append((guard, x))
        groups: dict[object, tuple[Any, list[Formula]]] = {}
        for guard, x in spelled:
            if (key := plain_key(x)) is None:
                return super()._distinct(pairs)
            if guard is not False:
                groups.setdefault(key, (x, []))[1].append(guard)
        guards = tuple(c.any(*alternatives) for _, alternatives in groups.values())
        return Collection(tuple(x for x, _ in groups.values()), guards, is_set=True)

    def _op_closed(self, family: Any, points: Any) -> Formula:
        c = self.circuit
        if not isinstance(points, FiniteSet) or Subsets(points).size > MAX_MEMBERS:
            raise Unsupported("`closed` on a space that is large, or not known beforehand")
        self.fail_if(c.negation(self._op_subset(family, Subsets(points))))
        layers = ([self._op_in(t, family) for t in Subsets(points, k)] for k in range(points.size + 1))
        return c.all(*(c.any(c.all(*layer), c.negation(c.any(*layer))) for layer in layers))

    def _op_subsets(self, base: Any, k: Any = None) -> Any:
        if isinstance(k, Node):
            return self._by_cases("subsets", (base, k))
        return self._made_of(Subsets(possible_members(base)[0], k), base)

    def _op_tuples(self, base: Any, length: Any) -> Any:
        if isinstance(length, Node):
            return self._by_cases("tuples", (base, length))
        return self._made_of(Tuples(possible_members(base)[0], length), base)

    def _op_families(self, base: Any) -> Any:
        return self._op_subsets(self._op_subsets(base))

    def _made_of(self, candidates: FiniteSet, base: Any) -> Collection:
        """Those of some sets or tuples whose members are all in `base`."""
        members = possible_members(candidates)[0].listed
        return Collection(members, tuple(self._op_subset(x, base) for x in members), is_set=True)
