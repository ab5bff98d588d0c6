"""Identities among logs, such as the chain rule for entropy.

Let L(p) be ln|p|, and 0 where p is 0. If g = c * the product of p^e over irreducible p, then
ln g = ln|c| + the sum of e L(p) wherever ln g is defined, and g ln g is g times that, even where g is 0.
A term that cancels with each L(p) taken as one more variable is therefore 0 wherever it is defined.
"""

from __future__ import annotations

from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.terms import RealTerm
from exactsearch.exact import real


class Identities:
    def __init__(self) -> None:
        self._algebra = Factoriser()
        self._unknowns: dict[object, RealTerm] = {}
        self._formal: dict[RealTerm, RealTerm] = {}

    def vanishes(self, term: RealTerm) -> bool:
        return real.sign(self._algebra.factors(self._formally(term)).scale) == 0

    def _unknown(self, *key: object) -> RealTerm:
        return self._unknowns.setdefault(key, terms.variable(-2 - len(self._unknowns)))

    def _formally(self, term: RealTerm) -> RealTerm:
        if term not in self._formal:
            self._formal[term] = self._rewrite(term)
        return self._formal[term]

    def _rewrite(self, term: RealTerm) -> RealTerm:
        args = [self._formally(a) for a in term.args]
        if term.op in ("const", "var", "sum", "product", "exp"):
            return term.with_args(args)
        if not args:
            return self._unknown(term)
        scale, powers = self._algebra.factors(args[0])
        if not real.sign(scale):
            return terms.ZERO if term.op == "xlnx" else self._unknown(term.op, term.value)
        if term.op == "power" and term.value.denominator == 1:
            return term.with_args(args)
        if term.op not in ("ln", "xlnx"):
            return self._unknown(term.op, term.value, terms.constant(scale), *powers.items())
        logs = ((p.args[0] if p.op == "exp" else self._unknown(p)) * e for p, e in powers.items())
        log = terms.total((terms.ln(real.absolute(scale)), *logs))
        return log if term.op == "ln" else log * args[0]
