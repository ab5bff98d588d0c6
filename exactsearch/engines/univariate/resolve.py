"""What a term means in a region where signs are known."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import reduce

from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.terms import RealTerm
from exactsearch.errors import Undefined
from exactsearch.exact import real
from exactsearch.exact.real import Number


class SignRegion(ABC):
    """A set of points on which every term that is asked about keeps one sign."""

    def __init__(self) -> None:
        self._smooth: dict[RealTerm, RealTerm] = {}
        self._truth: dict[RealTerm, bool] = {}

    @abstractmethod
    def sign(self, term: RealTerm) -> int:
        """Of a smooth term that is defined here."""

    @abstractmethod
    def floor(self, term: RealTerm) -> int:
        """Of a smooth term that is defined here."""

    def outcome(self, condition: RealTerm) -> bool | None:
        """True, false, or None for undefined."""
        try:
            return self.truth(condition)
        except Undefined:
            return None

    def truth(self, condition: RealTerm) -> bool:
        if condition not in self._truth:
            self._truth[condition] = self._test(condition)
        return self._truth[condition]

    def _test(self, condition: RealTerm) -> bool:
        args = condition.args
        match condition.op:
            case "sign":
                return self.sign(self.smooth(args[0])) in condition.value
            case "all":
                return all(map(self.truth, args))
            case "not":
                return not self.truth(args[0])
            case "if":
                return self.truth(args[1] if self.truth(args[0]) else args[2])
            case "otherwise":
                first = self.outcome(args[0])
                return self.truth(args[1]) if first is None else first
        raise Undefined("a condition has no value")

    def smooth(self, term: RealTerm) -> RealTerm:
        """An equal smooth term, in which every log and root has a positive argument."""
        if term not in self._smooth:
            self._smooth[term] = self._resolve(term)
        return self._smooth[term]

    def _resolve(self, term: RealTerm) -> RealTerm:
        if term.op == "undefined":
            raise Undefined("a term has no value")
        if term.op == "if":
            return self.smooth(term.args[1] if self.truth(term.args[0]) else term.args[2])
        args = [self.smooth(a) for a in term.args]
        if term.op == "floor":
            return terms.constant(self.floor(args[0]))
        if term.op == "xlnx":
            return self.smooth(terms.ln(args[0]) * args[0]) if self.sign(args[0]) else terms.ZERO
        if term.op == "product" and terms.ZERO in args:
            return terms.ZERO
        if term.op == "ln" and self.sign(args[0]) <= 0:
            raise Undefined("the log of a number that is not positive")
        if term.op == "power" and term.value == 0:
            return terms.ONE
        if term.op == "power" and (term.value < 0 or term.value.denominator > 1):
            side = self.sign(args[0])
            if side == 0 or (side < 0 and term.value.denominator > 1):
                return terms.constant(real.power(side, term.value))  # 0, or undefined
        return term.with_args(args)


class Point(SignRegion):
    """One exact value for each variable."""

    def __init__(self, values: Mapping[RealTerm, Number]) -> None:
        super().__init__()
        self._values = dict(values)

    def sign(self, term: RealTerm) -> int:
        return real.sign(self.value(term))

    def floor(self, term: RealTerm) -> int:
        return real.floor(self.value(term))

    def value(self, term: RealTerm) -> Number:
        """Of a smooth term."""
        if term not in self._values:
            args = [self.value(a) for a in term.args]
            if term.op == "const":
                result = term.value
            elif term.op == "sum":
                result = real.total(args)
            elif term.op == "product":
                result = reduce(real.multiply, args)
            elif term.op == "power":
                result = real.power(args[0], term.value)
            else:
                result = {"ln": real.ln, "exp": real.exp}[term.op](args[0])
            self._values[term] = result
        return self._values[term]
