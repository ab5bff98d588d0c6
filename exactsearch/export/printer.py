"""Terms as text in the notation, which reads back as the same term."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from exactsearch.budget import spend
from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.terms import (
    ZERO,
    Monomial,
    Poly,
    ProofError,
    Term,
    Value,
    fraction,
    from_monomial,
    poly,
)

_LETTERS = {"int": "ijlabc", "set": "truvw", "vector": "XYZ"}
_CALLS = {op: op for op in (*sets.FINITE, "dist", "closed", "abs", "sqrt", "floor", "binomial", "factorial")}
_CALLS["choose"] = "subsets"


def new_names(kind: str, taken: Iterable[str]) -> Iterator[str]:
    used = set(taken)
    names = (letter + (str(n) if n else "") for n in itertools.count() for letter in _LETTERS.get(kind, "z"))
    return (name for name in names if name not in used)


def text(x: Value) -> str:
    return Printer({v: v.name for v in x.free}).show(x)


def indexed_text(x: Value) -> list[str]:
    """A table as the names of its indices, then its entry; any other value alone."""
    printer, names = Printer({v: v.name for v in x.free}), []
    while isinstance(x, Term) and x.op == "table":
        printer = printer.binding(x.bound)
        names.append(printer.names[x.bound[0]])
        x = x.element
    return [*names, printer.show(x)]


class Printer:
    def __init__(self, names: Mapping[Term, str]) -> None:
        self.names = dict(names)

    def binding(self, variables: Iterable[Term]) -> Printer:
        inner = Printer(self.names)
        for v in variables:
            inner.names[v] = next(new_names(v.type.kind, inner.names.values()))
        return inner

    def show(self, x: Value) -> str:
        if isinstance(x, Poly):
            return self._poly(x)
        return self._formula(x) if x.type.kind == "bool" else self._atom(x)

    def _poly(self, p: Poly) -> str:
        terms = sorted((c < 0, not m, self._monomial(m, abs(fraction(c)))) for m, c in p.terms.items())
        joined = "".join(f" {'-' if negative else '+'} {term}" for negative, _, term in terms)
        return "0" if not terms else ("-" if terms[0][0] else "") + joined[3:]

    def _monomial(self, m: Monomial, c: Fraction) -> str:
        above, below = ([str(n)] * (n != 1) for n in (c.numerator, c.denominator))
        divisors: list[str] = []
        powers = [(a.depth, self._atom(a), e) for a, e in m if a.op not in ("abs", "sqrt")]
        # Read back, an even power of one of these would be simplified.
        powers += [
            (a.depth, self._atom(a), e // abs(e))
            for a, e in m
            if a.op in ("abs", "sqrt")
            for _ in range(abs(e))
        ]
        for _, name, e in sorted(powers):
            inverse = name.startswith("1/")
            name = name[2:] if inverse else name
            name = name if abs(e) == 1 else f"({name})^{abs(e)}" if "^" in name else f"{name}^{abs(e)}"
            (above if (e > 0) != inverse else divisors if inverse else below).append(name)
        if below:
            divisors.insert(0, below[0] if len(below) == 1 else f"({'*'.join(below)})")
        return "/".join(["*".join(above) or "1", *divisors])

    def _tight(self, p: Poly) -> str:
        shown = self._poly(p)
        return (
            shown
            if shown.isalnum() or (p.atom and p.atom.op in ("var", "entry", "sum", "ln"))
            else f"({shown})"
        )

    def _space(self, x: Value) -> str:
        return self.show(x.args[1] if isinstance(x, Term) and x.op == "range" and x.args[0] == ZERO else x)

    def _comprehension(self, variables: tuple[Term, ...], guard: Term, body: Value) -> str:
        inner, clauses = self.binding(variables), ""
        conditions = list(logic.members("and", guard))
        for v in variables:
            clauses += f" for {inner.names[v]} in {inner.show(v.domain)}"
        if conditions:
            clauses += " if " + " and ".join(sorted(inner._clause(c) for c in conditions))
        return inner.show(body) + clauses

    def _sum(self, x: Term) -> str:
        (m,) = x.args[0].terms
        guard = logic.both(*(a.args[0] for a, _ in m if a.op == "indicator"))
        body = from_monomial(item for item in m if item[0].op != "indicator")
        v = sets.value_of(x.bound[0])
        if len(x.bound) == 1 and guard.op == "in" and guard.args[0] == v and guard.args[1].op == "var":
            part, entry = guard.args[1], body.atom
            if sets.superset(part) is x.bound[0].args[0]:
                if body.constant:
                    return f"len({self.show(part)})"
                if (
                    entry
                    and entry.op == "entry"
                    and entry.args[1] == v
                    and x.bound[0] not in entry.args[0].free
                ):
                    return f"{self.show(entry.args[0])}({self.show(part)})"
        if body.constant:
            return f"count({self._comprehension(x.bound, logic.TRUE, guard)})"
        return f"sum({self._comprehension(x.bound, guard, body)})"

    def _atom(self, x: Term) -> str:
        spend(1)
        args = x.args
        match x.op:
            case "var":
                return self.names[x]
            case "entry":
                return f"{self.show(args[0])}[{self.show(args[1])}]"
            case "indicator":
                return f"(1 if {self.show(args[0])} else 0)"
            case "inverse":
                return f"1/{self._tight(args[0])}"
            case "ln":
                return (
                    f"ln({self.show(args[0])})" if signs.sign(args[0]) else f"ln(abs({self.show(args[0])}))"
                )
            case "exp":
                for atom in args[0].atoms:
                    rows = args[0].by_power(atom)
                    if (
                        atom.op == "ln"
                        and not atom.free
                        and 1 in rows
                        and rows[1].atoms
                        and not atom.args[0].atoms
                    ):
                        return f"{self.show(atom.args[0])}^{self._tight(rows[1])}"
                return f"exp({self.show(args[0])})"
            case "power":
                return f"{self._tight(args[0])}^{self._tight(args[1])}"
            case "sum":
                return self._sum(x)
            case "prod" | "volume":
                return f"{x.op}({self._comprehension(x.bound, logic.TRUE, args[0])})"
            case "max" | "min":
                return f"{x.op}({self._comprehension(x.bound, *args)})"
            case "range":
                return f"range({', '.join(map(self.show, args[args[0] == ZERO :]))})"
            case "set":
                parts = [self._members(piece) for piece in args]
                return f"({' | '.join(parts)})" if len(parts) > 1 else parts[0] if parts else "{}"
            case "table":
                inner = self.binding(x.bound)
                return f"[{inner.show(args[1])} for {inner.names[x.bound[0]]} in {self.show(args[0])}]"
            case "bag" if len(args) == 1 or not any(p.bound or p.args[0] is not logic.TRUE for p in args):
                return f"[{', '.join(self._comprehension(p.bound, *p.args) for p in args)}]"
            case op if op in _CALLS:
                return f"{_CALLS[op]}({', '.join(map(self._space, args))})"
        raise ProofError(f"the notation has no text for this {x.op}")

    def _members(self, piece: Term) -> str:
        if piece.bound or piece.args[0] is logic.TRUE:
            return f"{{{self._comprehension(piece.bound, *piece.args)}}}"
        return f"({{{self.show(piece.args[1])}}} if {self.show(piece.args[0])} else {{}})"

    def _clause(self, x: Term) -> str:
        return f"({self._formula(x)})" if x.op in ("and", "or") and x.args else self._formula(x)

    def _formula(self, x: Term) -> str:
        args = x.args
        if x.op in logic.RELATIONS:
            left = Poly((m, c) for m, c in args[0].terms.items() if c > 0)
            return comparison(self.show(left), x.op, self.show(left - args[0]), not left.atoms)
        match x.op:
            case "and" | "or":
                return f" {x.op} ".join(map(self._clause, args)) or str(x.op == "and")
            case "all" | "any":
                return f"{x.op}({self._comprehension(x.bound, logic.TRUE, args[0])})"
            case "in":
                return f"{self.show(args[0])} in {self.show(args[1])}"
            case "not" if args[0].op == "in":
                return f"{self.show(args[0].args[0])} not in {self.show(args[0].args[1])}"
            case "not":
                return f"not {self.show(args[0])}"
        return self._atom(x)


def comparison(left: str, relation: str, right: str, turned: bool) -> str:
    return f"{right} {relation.replace('>', '<')} {left}" if turned else f"{left} {relation} {right}"


def relation_text(p: Poly, relation: str) -> str:
    """`p relation 0` as it stands, even if that is evident."""
    left = Poly((m, c) for m, c in p.terms.items() if c > 0)
    return comparison(text(left), relation, text(left - poly(p)), not left.atoms)
