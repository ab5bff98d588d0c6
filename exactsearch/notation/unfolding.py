"""The one rule by which every reader of the tree understands a call of a library function.

Evaluate the arguments and give their values to the `parameters`. Evaluate the `checks` in order, only to see
that they have values. The value of the call is then that of the `body`.
"""

from exactsearch.notation.definitions import library
from exactsearch.notation.elaborate import LibraryElaborator, Unfolding, unfolding
from exactsearch.notation.tree import Expr


def is_call(x: Expr) -> bool:
    """Whether `x` is a call of a library function."""
    return x.op in library()


def unfold(call: Expr) -> Unfolding:
    """It depends only on the function and the types of its arguments, so it is made once."""
    return unfolding(call.op, tuple(argument.type for argument in call.args))


def checked(call: Expr, value: Expr) -> Expr:
    """`value` where the needs of the call are met, and undefined elsewhere."""
    checks, _ = LibraryElaborator().written_out(library()[call.op], call.args)
    for check in reversed(checks):
        value = Expr("then", (check, value), value.type)
    return value


def may_be_infinite(x: Expr) -> bool:
    """Whether `inf` occurs in `x` or in a definition that it uses."""
    for node in x.walk():
        if node.op == "const" and isinstance(node.value, float):
            return True
        if is_call(node) and may_be_infinite(unfold(node).body):
            return True
    return False
