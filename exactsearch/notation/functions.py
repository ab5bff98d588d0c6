"""The notation's functions. A new one needs only a row here, if it can be defined from the others."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cache

from exactsearch.notation import build
from exactsearch.notation.syntax import Syntax
from exactsearch.notation.tree import BOOL, INT, REAL, Expr, Type, set_of, vector_of


def _holds_numbers(t: Type) -> bool:
    return t.member.is_number or t.member.kind == "nothing"


@dataclass(frozen=True)
class Parameter:
    """What an argument must be, in words and as a test, and how it is then converted."""

    wanted: str
    fits: Callable[[Type], bool]
    convert: Callable[[Expr], Expr] = lambda x: x


NUMBER = Parameter("a number", lambda t: t.is_number or t.kind == "nothing")
INTEGER = Parameter("an integer", NUMBER.fits, build.integer)
TRUTH = Parameter("a condition", lambda t: t.kind in ("bool", "nothing"))
SET = Parameter("a set", lambda t: t.kind in ("set", "nothing"))
SPACE = Parameter("a number of points, or a set", lambda t: t.is_number or t.kind == "set", build.space)
COLLECTION = Parameter("a set or a vector", lambda t: t.kind in ("set", "vector", "nothing"))
NUMBERS = Parameter("a set or a vector of numbers", lambda t: COLLECTION.fits(t) and _holds_numbers(t))
TRUTHS = Parameter("a vector of conditions", lambda t: COLLECTION.fits(t) and TRUTH.fits(t.member))
VECTOR = Parameter("a vector of numbers", lambda t: t.kind == "vector" and _holds_numbers(t))
ROWS = Parameter("a vector of distributions", lambda t: t.kind == "vector" and VECTOR.fits(t.member))
FAMILY = Parameter("a set of sets", lambda t: t.kind == "set" and SET.fits(t.member))
ANYTHING = Parameter("a value", lambda t: True)


@dataclass(frozen=True)
class Function:
    """`result` gives the type from the arguments' types; without it the function is plain arithmetic.

    `definition` is in the notation, with the names in `usage`, and has a value only if `needs` holds.
    """

    usage: str
    parameters: tuple[Parameter, ...]
    result: Callable[..., Type] | None = None
    optional: int = 0
    definition: str = ""
    needs: str = ""
    otherwise: str = "a vector used as a distribution is not one, or has the wrong length"

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]


def _table(*functions: Function) -> dict[str, Function]:
    return {f.name: f for f in functions}


_PAIR = "is_dist(P) and is_dist(Q) and len(P) == len(Q)"

FUNCTIONS = _table(
    *(Function(f"{name}(x)", (NUMBER,)) for name in ["abs", "floor", "ceil", "sqrt", "exp", "ln", "log2"]),
    Function("factorial(n)", (NUMBER,)),
    Function("binomial(n, k)", (NUMBER, NUMBER)),
    *(Function(f"{name}(x for x in ...)", (NUMBERS,)) for name in ["sum", "prod", "max", "min"]),
    *(Function(f"{name}(c for x in ...)", (TRUTHS,), lambda _: BOOL) for name in ["any", "all"]),
    Function("count(c for x in ...)", (TRUTHS,)),
    Function("len(t)", (COLLECTION,)),
    Function("sorted(P)", (NUMBERS,), lambda t: vector_of(t.member)),
    Function("set(P)", (COLLECTION,), lambda t: set_of(t.member)),
    Function("range(a, b)", (INTEGER, INTEGER), lambda *_: set_of(INT), optional=1),
    Function("subsets(n, k)", (SPACE, INTEGER), lambda s, *_: set_of(s), optional=1),
    Function("families(n)", (SPACE,), lambda s: set_of(set_of(s))),
    Function("cup_families(n)", (SPACE,), lambda s: set_of(set_of(s))),
    Function("tuples(n, s)", (SPACE, INTEGER), lambda s, _: set_of(vector_of(s.member))),
    Function("closed(T, n)", (FAMILY, SPACE), lambda *_: BOOL),
    Function(
        "bias(P, t)",
        (VECTOR, SET),
        lambda *_: REAL,
        definition="P(t) - len(t) / len(P)",
        needs="is_dist(P)",
    ),
    Function(
        "uniform(n)",
        (SPACE,),
        lambda s: vector_of(REAL, s.member),
        definition="reindex([1 / len(n) for i in n], n)",
        needs="len(n) > 0",
        otherwise="there is no distribution on no points",
    ),
    Function(
        "mix(D, A)",
        (VECTOR, ROWS),
        lambda _, rows: vector_of(REAL, rows.member.index),
        definition="""reindex([sum(at(D, f) * at(at(A, f), i) for f in range(len(D)))
                               for i in range(len(at(A, 0)))], indices(at(A, 0)))""",
        needs="is_dist(D) and len(A) == len(D) and all(is_dist(P) and len(P) == len(at(A, 0)) for P in A)",
    ),
    Function(
        "H(P)", (VECTOR,), lambda _: REAL, definition="-sum(x * log2(x) for x in P)", needs="is_dist(P)"
    ),
    Function(
        "h(x)",
        (NUMBER,),
        lambda _: REAL,
        definition="-x * log2(x) - (1 - x) * log2(1 - x)",
        needs="0 <= x <= 1",
        otherwise="h of a number outside [0, 1]",
    ),
    Function(
        "KL(P, Q)",
        (VECTOR, VECTOR),
        lambda *_: REAL,
        definition="""(inf if any(at(P, i) > 0 and at(Q, i) == 0 for i in range(len(P))) else
                       -H(P) - sum(at(P, i) * log2(at(Q, i)) for i in range(len(P))))""",
        needs=_PAIR,
    ),
    Function(
        "MI(D, A)",
        (VECTOR, ROWS),
        lambda *_: REAL,
        definition="H(mix(D, A)) - sum(at(D, f) * H(at(A, f)) for f in range(len(D)))",
    ),
    Function(
        "TV(P, Q)",
        (VECTOR, VECTOR),
        lambda *_: REAL,
        definition="sum(abs(at(P, i) - at(Q, i)) for i in range(len(P))) / 2",
        needs=_PAIR,
    ),
)

# These have no name in users' text.
INTERNAL = _table(
    Function("mass(P, t)", (VECTOR, SET), lambda *_: REAL, definition="sum(P[i] for i in t)"),
    Function("is_dist(P)", (VECTOR,), lambda _: BOOL),
    Function("indices(P)", (ANYTHING,), lambda t: set_of(t.index)),
    Function("reindex(P, t)", (VECTOR, SET), lambda v, t: vector_of(v.member, t.member)),
    Function("at(P, i)", (COLLECTION, INTEGER), lambda t, _: t.member),
)
SUGAR = {name: f for name, f in (FUNCTIONS | INTERNAL).items() if f.definition}


@cache
def _parsed(text: str) -> Syntax:
    from exactsearch.notation.elaborate import parse_syntax

    return parse_syntax(text)


def lower(expr: Expr, keep: Container[str] = ()) -> Expr:
    """`expr` with each piece of sugar, other than those in `keep`, replaced by its definition."""
    from exactsearch.notation.elaborate import Elaborator

    done: dict[Expr, Expr] = {}

    def visit(x: Expr) -> Expr:
        if x not in done:
            result = x.with_args(tuple(map(visit, x.args)))
            if x.op in SUGAR and x.op not in keep:
                f = SUGAR[x.op]
                names = f.usage[len(f.name) + 1 : -1].split(", ")
                scope = dict(zip(names, result.args, strict=True))
                done.update((a, a) for a in result.args)
                elaborator = Elaborator(internal=True)
                result = elaborator.expression(_parsed(f.definition), scope)
                if f.needs:
                    result = build.require(
                        elaborator.expression(_parsed(f.needs), scope), result, f.otherwise
                    )
                result = visit(result)
            done[x] = result
        return done[x]

    return visit(expr)
