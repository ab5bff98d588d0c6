"""The forms in which a random expression may stand, written out as sums over the outcomes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from exactsearch.errors import NotationError
from exactsearch.notation import ambiguity, build
from exactsearch.notation.build import arithmetic, logic
from exactsearch.notation.declaring import Declarations
from exactsearch.notation.definitions import Definition, Scope
from exactsearch.notation.elaborate import Elaborator
from exactsearch.notation.functions import LAW, NUMBER, TRUTH
from exactsearch.notation.operators import Loop
from exactsearch.notation.outcomes import JointLaw, restricted
from exactsearch.notation.parser import FORMS, separators
from exactsearch.notation.syntax import BlockLine, Syntax
from exactsearch.notation.tree import DISTRIBUTION, ONE, REAL, ZERO, Expr, constant, vector_of
from exactsearch.notation.unfolding import is_call, may_be_infinite

USAGE = {
    "Pr": "`Pr(c)` or `Pr(c | d)`",
    "E": "`E(x)` or `E(x | Y)`",
    "Var": "`Var(x)` or `Var(x | Y)`",
    "Cov": "`Cov(x, y)` or `Cov(x, y | Z)`",
    "H": "`H(X, Y)` or `H(X | Y, Z)`",
    "I": "`I(X; Y)` or `I(X, Y; Z | W)`, with a semicolon between the two sides",
    "law": "`law(X)`",
    "independent": "`independent(X, Y)`; for independence given Z, write `markov(X, Z, Y)`",
    "markov": "`markov(X, Y, Z)`, with brackets round a group",
}
_NOT_VARIABLES = {
    "set": 'a bar here means "given", so put a union in brackets: `(s | t)`',
    "vector": "draw from it with `random X ~ D`; for an input distribution and a channel, write `MI(D, A)`",
}


@dataclass(frozen=True)
class Form:
    """A call of one of the FORMS. Semicolons part its `sides`, and `given` is what follows the bar."""

    node: Syntax
    scope: Scope
    sides: tuple[tuple[Syntax, ...], ...]
    given: tuple[Syntax, ...]

    @property
    def name(self) -> str:
        return str(self.node.children[0].value)

    def misuse(self, problem: str = "") -> NotationError:
        problem = problem or f"`{self.name}` cannot take these arguments"
        return self.node.error(problem, f"write {USAGE[self.name]}")

    def arguments(self, least: int, most: int | None = None) -> tuple[Syntax, ...]:
        """Those before the bar, of a form that has no semicolon."""
        count = len(self.sides[0])
        if len(self.sides) > 1 or count < least or (most is not None and count > most):
            raise self.misuse()
        return self.sides[0]


def _form(node: Syntax, scope: Scope) -> Form:
    sides: list[list[Syntax]] = [[]]
    given: list[Syntax] = []
    for before, argument in zip((",", *separators(node)), node.children[1:], strict=False):
        if given and before != ",":
            raise argument.error(f"`{before}` cannot follow the bar", "put a union in brackets: `(s | t)`")
        if before == ";":
            sides.append([])
        (given if given or before == "|" else sides[-1]).append(argument)
    return Form(node, scope, tuple(map(tuple, sides)), tuple(given))


class RandomElaborator(Elaborator):
    """Elaborates the lines of a block that has random variables."""

    def __init__(self, declarations: Declarations) -> None:
        super().__init__()
        self._declarations = declarations
        self._may_be_random = False
        self._random_entries: set[str] = set()  # the loop variables that run through random expressions
        self._ambiguities = ambiguity.Ambiguities()
        self._numbers_with_laws: set[Expr] = set()  # the sets of values of those that `law` has been given

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(self._ambiguities.cautions)

    @property
    def _joint(self) -> JointLaw:
        return self._declarations.law

    def _is_random(self, x: Expr) -> bool:
        return not x.free.isdisjoint(self._declarations.coordinates)

    def _varies(self, x: Expr) -> bool:
        return self._is_random(x) or not x.free.isdisjoint(self._random_entries)

    @contextmanager
    def allowing_chance(self) -> Iterator[None]:
        """Meanwhile a whole expression may be random."""
        before, self._may_be_random = self._may_be_random, True
        try:
            yield
        finally:
            self._may_be_random = before

    def expression(self, node: Syntax, scope: Scope) -> Expr:
        result = self._ambiguities.tracked(node, partial(super().expression, node, scope))
        if self._depth == 0 and not self._may_be_random and self._is_random(result):
            part = self._random_part(node, scope) or node
            fix = "write `Pr(...) == 1` for what always holds, or `E(...)` for a mean"
            raise part.error(f"`{part.text[:40]}` is random, but a fixed value is needed here", fix)
        return result

    def _random_part(self, node: Syntax, scope: Scope) -> Syntax | None:
        """The first random name or conditional form that stands outside every form."""
        if node.kind == "name":
            meaning = scope.get(node.value)
            return node if isinstance(meaning, Expr) and self._is_random(meaning) else None
        if self._is_form(node, scope):
            if not node.free_names() <= {*scope, *self._function_names()}:
                return None
            with self.allowing_chance():
                return node if self._is_random(self.expression(node, scope)) else None
        return next(filter(None, (self._random_part(child, scope) for child in node.children)), None)

    def define(self, line: BlockLine, scope: Scope) -> Expr | Definition:
        with self.allowing_chance():
            return super().define(line, scope)

    def any_value(self, node: Syntax, scope: Scope) -> Expr:
        with self.allowing_chance():
            return self.expression(node, scope)

    def declared_law(self, node: Syntax, scope: Scope) -> Expr:
        """What follows a `~`."""
        with self.allowing_chance(), self._ambiguities.refused(node):
            return self.typed(node, scope, LAW)

    def _function_names(self) -> list[str]:
        return [*super()._function_names(), *FORMS]

    def _within_limits(self, node: Syntax, nodes: int, depth: int) -> None:
        if not self._joint.is_tabulated:  # the text has passed them in its other reading
            super()._within_limits(node, nodes, depth)

    def _expand(self, definition: Definition, values: list[Expr]) -> Expr:
        result = super()._expand(definition, values)
        if found := ambiguity.of_a_call(definition, values, self._is_random):
            self._ambiguities.meet(found)
        return result

    def _is_used_up(self, argument: Expr, result: Expr) -> bool:
        """A random argument that stands only in forms has no one value to evaluate."""
        return self._is_random(argument) and not self._is_random(result)

    def _index(self, node: Syntax, scope: Scope) -> Expr:
        head = node.children[0]
        if head.kind == "name" and head.value in FORMS and head.value not in scope:
            raise node.error(f"`{head.value}` takes round brackets", f"write {USAGE[head.value]}")
        return super()._index(node, scope)

    def _loop(self, clause: Syntax, scope: Scope) -> Loop:
        """The members of a random set are fixed values, unless it is written as a set of random ones."""
        loop = self._ambiguities.looped(partial(super()._loop, clause, scope))
        written = [x for x in loop.source.walk() if x.op == "set"]
        if any(map(self._varies, [loop.source] if loop.source.type.kind == "vector" else written)):
            self._random_entries.add(loop.variable.value)
        return loop

    def _is_form(self, node: Syntax, scope: Scope) -> bool:
        if node.kind != "call" or node.children[0].kind != "name":
            return False
        return node.children[0].value in FORMS and node.children[0].value not in scope

    def _call(self, node: Syntax, scope: Scope) -> Expr:
        if not self._is_form(node, scope):
            return super()._call(node, scope)
        self._declarations.settle()
        form = _form(node, scope)
        readers: dict[str, Callable[[Form], Expr]] = {
            "Pr": self._probability,
            "E": self._expectation,
            "Var": self._variance,
            "Cov": self._covariance,
            "H": self._entropy,
            "I": self._information,
            "law": self._law,
            "independent": self._independent,
            "markov": self._markov,
        }
        with self._ambiguities.refused(node):
            result = readers[form.name](form)
        if form.name == "H" and not is_call(result) and self._may_be_a_row(form):
            self._ambiguities.meet(ambiguity.of_an_entropy(node.children[1]))
        # The form would see the entry's value at one outcome, a constant. `H` of a distribution means to.
        if not is_call(result) and (entries := result.free & self._random_entries):
            name = min(entries).partition("#")[0]
            fix = (
                f"run through positions, as in `E(S[i]) for i in range(s)`; for a value, use `law(W)[{name}]`"
            )
            raise node.error(f"`{name}` runs through random entries, so `{form.name}` cannot take it", fix)
        return result

    # Means.

    def _given(self, form: Form) -> list[list[Expr]]:
        """What follows the bar, part by part."""
        groups = []
        for part in form.given:
            group = self._variables([part], form.scope)
            if len(group) == 1 and group[0].type.is_number and not self._varies(group[0]):
                fix = "name the event, as in `E(X | Y == y)`, or the variable, as in `E(X | Y)`"
                raise part.error(f"`{part.text[:40]}` is a fixed number, so it tells nothing", fix)
            if form.name in ("H", "I") and self._names_a_value(part, group):
                self._ambiguities.cautions[ambiguity.about_an_event(part)] = None
            groups.append(group)
        return groups

    def _names_a_value(self, part: Syntax, group: Sequence[Expr]) -> bool:
        """Whether it is an equation such as `Y == y`, which a textbook means as an event."""
        is_equation = part.kind == "chain" and group[0].op == "eq"
        return is_equation and not all(map(self._varies, group[0].args))

    def _mean(self, form: Form) -> Callable[[Expr], Expr]:
        """The expectation, given what follows the bar. A truth value there is an event that has happened."""
        given = self._given(form)
        events = [keys[0] for keys in given if len(keys) == 1 and keys[0].type.kind == "bool"]
        keys = [key for group in given for key in group if group != [key] or key not in events]
        event, joint = logic("and", *events), self._joint

        def total(x: Expr) -> Expr:
            x = restricted(x, event)
            return joint.partial_expectation(x, keys) if keys else joint.expectation(x)

        return (lambda x: arithmetic("div", total(x), total(ONE))) if form.given else total

    def _probability(self, form: Form) -> Expr:
        events = [self.typed(part, form.scope, TRUTH) for part in form.arguments(1)]
        return self._mean(form)(restricted(ONE, logic("and", *events)))

    def _numbers(self, form: Form, count: int) -> list[Expr]:
        return [self.typed(part, form.scope, NUMBER) for part in form.arguments(count, count)]

    def _expectation(self, form: Form) -> Expr:
        return self._mean(form)(*self._numbers(form, 1))

    def _variance(self, form: Form) -> Expr:
        (x,) = self._numbers(form, 1)
        return _covariance(x, x, self._mean(form))

    def _covariance(self, form: Form) -> Expr:
        x, y = self._numbers(form, 2)
        return _covariance(x, y, self._mean(form))

    def _law(self, form: Form) -> Expr:
        (part,) = form.arguments(1, 1)
        x = self.expression(part, form.scope)
        values = next((each.values for each in self._joint.variables if each.value == x), None)
        if form.given or values is None:
            fix = "write `[Pr(x == v) for v in SET]` for the law of any other x"
            raise part.error("`law` takes one variable that was declared with a finite set or a law", fix)
        if x.type.is_number:
            self._numbers_with_laws.add(values)
            if len(self._numbers_with_laws) > 1 and not all(map(_starts_at_zero, self._numbers_with_laws)):
                self._ambiguities.cautions[ambiguity.ABOUT_TWO_LAWS] = None
        value = build.fresh("value", values.type.member)
        masses = build.each(value, values, self._joint.probability(logic("eq", x, value)))
        return Expr("reindex", (masses, values), vector_of(REAL, values.type.member), DISTRIBUTION)

    # Information.

    def _members(self, parts: Sequence[Syntax], scope: Scope) -> list[tuple[Syntax, Expr]]:
        """Brackets make a group, which counts as its members."""
        members = []
        for part in parts:
            if part.kind == "list":
                members += self._members(part.children, scope)
            else:
                members.append((part, self.expression(part, scope)))
        return members

    def _variables(self, parts: Sequence[Syntax], scope: Scope) -> list[Expr]:
        return [self._variable(*member) for member in self._members(parts, scope)]

    def _variable(self, part: Syntax, x: Expr) -> Expr:
        """A fixed set or vector would count as a constant, where a union or a distribution was meant."""
        if x.type.kind in _NOT_VARIABLES and not self._varies(x):
            problem = f"`{part.text[:40]}` is a fixed {x.type.kind}, but a random variable is needed here"
            raise part.error(problem, _NOT_VARIABLES[x.type.kind])
        return x

    def _joint_entropy(self, variables: Sequence[Expr]) -> Expr:
        joint = self._joint
        return arithmetic("neg", joint.expectation(arithmetic("log2", joint.mass(variables))))

    def _entropies(self, added: Sequence[Sequence[Expr]], taken: Sequence[Sequence[Expr]]) -> Expr:
        terms = [self._joint_entropy(group) for group in added if group]
        terms += [arithmetic("neg", self._joint_entropy(group)) for group in taken if group]
        return arithmetic("add", *terms)

    def _entropy(self, form: Form) -> Expr:
        parts = form.arguments(1)
        members = self._members(parts, form.scope)
        if len(parts) == 1 and not form.given and self._is_distribution(parts[0], [x for _, x in members]):
            return super()._call(form.node, form.scope)
        given = _joined(self._given(form))
        variables = [self._variable(*member) for member in members]
        return self._entropies([[*variables, *given]], [given])

    def _is_distribution(self, part: Syntax, members: Sequence[Expr]) -> bool:
        """A vector stands for a variable only if it is a random tuple of points."""
        if not any(map(self._varies, members)):
            return True
        if part.kind != "list":
            return members[0].type.kind == "vector" and members[0].type.member == REAL
        types = [member.type for member in members]
        return REAL in types and all(type.is_number and not type.is_label for type in types)

    def _may_be_a_row(self, form: Form) -> bool:
        """Whether `H` has one vector of numbers that is no declared variable or trace, nor a slice of one."""
        part = form.node.children[1]
        if len(form.node.children) > 2:
            return False
        while part.kind == "slice":
            part = part.children[0]
        if part.kind == "list":
            return bool(part.value == "[")
        x = self.expression(part, form.scope)
        is_declared = is_call(x) or any(x == each.value for each in self._joint.variables)
        return x.type.kind == "vector" and x.type.member.is_number and not is_declared

    def _information(self, form: Form) -> Expr:
        if len(form.sides) != 2 or not all(form.sides):
            raise form.misuse("`I` is the information between two sides")
        x, y = (self._variables(parts, form.scope) for parts in form.sides)
        z = _joined(self._given(form))
        return self._entropies([[*x, *z], [*y, *z]], [[*x, *y, *z], z])

    def _groups(self, form: Form, least: int) -> list[list[Expr]]:
        if form.given:
            raise form.misuse()
        return [self._variables([part], form.scope) for part in form.arguments(least)]

    def _factorises(self, x: Sequence[Expr], middle: Sequence[Expr], z: Sequence[Expr]) -> Expr:
        """x and z are independent given the middle.

        It is enough to ask this of the outcomes that occur: the products then add up to 1 on those alone.
        """
        mass = self._joint.mass
        left = arithmetic("mul", mass([*x, *middle, *z]), mass(middle))
        right = arithmetic("mul", mass([*x, *middle]), mass([*middle, *z]))
        return self._joint.surely(logic("eq", left, right))

    def _independent(self, form: Form) -> Expr:
        groups = self._groups(form, 2)
        return _all([self._factorises(_joined(groups[:i]), (), groups[i]) for i in range(1, len(groups))])

    def _markov(self, form: Form) -> Expr:
        groups = self._groups(form, 3)
        links = enumerate(pairwise(groups[1:]), 1)
        return _all([self._factorises(_joined(groups[:i]), now, then) for i, (now, then) in links])


def _starts_at_zero(values: Expr) -> bool:
    """Whether each value is its own position. The indices of a given vector are."""
    return values.op == "indices" or (values.op == "range" and values.args[0] == ZERO)


def _joined(groups: Sequence[Sequence[Expr]]) -> list[Expr]:
    return [x for group in groups for x in group]


def _all(conditions: Sequence[Expr]) -> Expr:
    return conditions[0] if len(conditions) == 1 else build.every(*conditions)


def _covariance(x: Expr, y: Expr, mean: Callable[[Expr], Expr]) -> Expr:
    x, y = _finite(x), _finite(y)
    if x == y:
        product, means = arithmetic("pow", x, constant(2)), arithmetic("pow", mean(x), constant(2))
    else:
        product, means = arithmetic("mul", x, y), arithmetic("mul", mean(x), mean(y))
    return arithmetic("add", mean(product), arithmetic("neg", means))


def _finite(x: Expr) -> Expr:
    """An infinite value less its mean is undefined."""
    return Expr("then", (arithmetic("add", x, arithmetic("neg", x)), x), x.type) if may_be_infinite(x) else x
