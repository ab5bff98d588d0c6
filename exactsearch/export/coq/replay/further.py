"""Where equal terms may have different normal forms, and a comparison of the two must go further.

The kernel's form can depend on how a term was written or reached, which Coq's term does not always show.
"""

from __future__ import annotations

from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value, poly

MAX_LISTED = 12


def can_go_further(x: Value) -> bool:
    """Whether it has a root's square, a product of products, a fold over a few numbers or over the positions
    of a range, an equation of slices, a copied tuple, or an equation that reads both ways.
    """
    if isinstance(x, Poly):
        return any(sums.without_squares(m) is not None for m in x.terms) or any(map(can_go_further, x.atoms))
    if x.op == "var":
        return False
    if can_go_further not in x.memo:
        x.memo[can_go_further] = (
            (x.op in ("sum", "prod", "all", "any") and any(is_short(v.domain) for v in x.bound))
            or (x.op in ("sum", "prod", "all", "any") and any(counted_range(v.domain) for v in x.bound))
            or (x.op == "prod" and len(x.bound) > 1)
            or (x.op == "all" and x.condition.op == "==" and starts_late(x.bound[0].domain))
            or copied_tuple(x) is not None
            or (x.op in ("==", "!=") and reads_both_ways(x.left))
            or any(map(can_go_further, x.args))
        )
    return bool(x.memo[can_go_further])


def reads_both_ways(p: Poly) -> bool:
    """Whether `p == 0` and `-p == 0` are both normal forms, as they are for `f[i] == f[j]` under a sum."""
    return logic.compare(p, "==") is not logic.compare(-p, "==")


def is_short(where: Value | None) -> bool:
    if not isinstance(where, Term) or where.op != "range" or where.low != ZERO:
        return False
    return where.high.constant is not None and where.high.constant <= MAX_LISTED


def starts_late(where: Value | None) -> bool:
    """The kernel compares two slices by their own positions, which start at 0."""
    return isinstance(where, Term) and where.op == "range" and where.low != ZERO


def counted_range(where: Value | None) -> Term | None:
    """`range(k)`, if this is `range(len(range(k)))` and k may be negative."""
    if not isinstance(where, Term) or where.op != "range" or where.low != ZERO:
        return None
    for switch in (atom for atom in where.high.atoms if atom.op == "indicator"):
        original = sets.domain("range", ZERO, where.high.by_power(switch).get(1, ZERO))
        if original is not where and sets.size(original) == where.high:
            return original
    return None


def copied_tuple(x: Term) -> Term | None:
    """f, if x is `[f[i] for i in indices(f)]`."""
    if x.op != "bag" or len(x.args) != 1 or len(x.args[0].bound) != 1:
        return None
    (v,), element = x.args[0].bound, x.args[0].element
    entry = element.atom if isinstance(element, Poly) else element
    if entry is None or entry.op != "entry" or entry.position != poly(v) or v in entry.vector.free:
        return None
    where = sets.domain_of(entry.vector)
    is_tuple = where is not None and where.op == "tuples"
    return entry.vector if is_tuple and sets.indices(entry.vector) is v.domain else None
