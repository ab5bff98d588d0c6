"""`rng`: the discrete methods of `random.Random` and of NumPy's `Generator`, each with its exact law."""

import math
import operator
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NoReturn, TypeAlias

from exactsearch.exact import values
from exactsearch.exact.values import Value
from exactsearch.runs.replay.tape import running
from exactsearch.runs.replay.uniform import Uniform, binomial_chances, require_probability

Size: TypeAlias = int | Sequence[int] | None
Array: TypeAlias = Any  # NumPy is loaded only if it is needed

_CONTINUOUS = """
    beta betavariate chisquare dirichlet exponential expovariate f gamma gammavariate gauss gumbel laplace
    logistic lognormal lognormvariate multivariate_normal noncentral_chisquare noncentral_f normal
    normalvariate pareto paretovariate power randn rayleigh standard_cauchy standard_exponential
    standard_gamma standard_normal standard_t triangular vonmises vonmisesvariate wald weibull weibullvariate
"""
_UNBOUNDED = "geometric logseries negative_binomial poisson zipf"
_OF_THE_STATE = "bit_generator get_state getstate seed set_state setstate"

REFUSED = {
    **dict.fromkeys(_CONTINUOUS.split(), "it is continuous. Use rng.choices on a finite set of values"),
    **dict.fromkeys(_UNBOUNDED.split(), "it has infinitely many values. Use rng.choices on finitely many"),
    **dict.fromkeys(_OF_THE_STATE.split(), "every choice is followed, so there is no seed. Leave it out"),
}


def refuse_method(name: str) -> NoReturn:
    running().refuse(f"`{name}` cannot be followed exactly: {REFUSED[name]}")


def _numpy() -> Any:
    import numpy

    return numpy


def _is_array(x: object) -> bool:
    return getattr(x, "ndim", 0) > 0


def _shape(size: Size) -> tuple[int, ...]:
    if size is None:
        return ()
    return tuple(size) if isinstance(size, Iterable) else (operator.index(size),)


def _each(draw: Callable[..., object], size: Size, dtype: object, *parameters: object) -> Any:
    """One draw, or an array of them, with the parameters broadcast as NumPy does."""
    if size is None and not any(isinstance(x, list | tuple | range) or _is_array(x) for x in parameters):
        return draw(*parameters)
    numpy = _numpy()
    arrays: list[Array] = [x if _is_array(x) else numpy.array(x, dtype=object) for x in parameters]
    shape = numpy.broadcast_shapes(*map(numpy.shape, arrays)) if size is None else _shape(size)
    arrays = [numpy.broadcast_to(array, shape) for array in arrays]
    drawn = numpy.empty(shape, dtype)
    for index in numpy.ndindex(shape):
        drawn[index] = draw(*(array[index] for array in arrays))
    return drawn


def _vectors(draw: Callable[[], list[int]], size: Size, length: int) -> Array:
    drawn = [draw() for _ in range(math.prod(_shape(size)))]
    return _numpy().array(drawn, dtype=int).reshape((*_shape(size), length))


def _weights(given: Iterable[object], count: int) -> list[Value]:
    weights = [running().read(weight) for weight in given]
    if len(weights) != count:
        raise ValueError(f"there are {len(weights)} weights for {count} items")
    if any(map(values.is_negative, weights)):
        raise ValueError("a weight is negative")
    return weights


@lru_cache(maxsize=1024)
def _normalised(*weights: Value) -> tuple[Value, ...]:
    total = values.total(weights)
    if values.is_zero(total):
        raise ValueError("the total of the weights must be greater than zero")
    return tuple(require_probability(values.tidy(weight / total)) for weight in weights)


def _distinct(count: int, k: int) -> list[int]:
    """The first k places of a Fisher-Yates shuffle of range(count)."""
    if not 0 <= k <= count:
        raise ValueError("the sample is larger than the population, or is negative")
    moved: dict[int, int] = {}
    picked = []
    for i in range(k):
        j = i + running().below(count - i)
        picked.append(moved.get(j, j))
        moved[j] = moved.get(i, i)
    return picked


def swap_shuffle(x: MutableSequence[Any]) -> None:
    """Python's own, which also does what it does to the rows of an array: it overwrites some."""
    for i in reversed(range(1, len(x))):
        j = running().below(i + 1)
        x[i], x[j] = x[j], x[i]


def _successive(weights: Sequence[Value], k: int) -> list[int]:
    """k distinct indices, each drawn in proportion to its weight among those that are left."""
    left, picked = list(weights), []
    for _ in range(k):
        picked.append(running().choose(_normalised(*left)))
        left[picked[-1]] = Fraction(0)
    return picked


def _binomial(n: int, p: object) -> int:
    chance = require_probability(running().read(p))
    if n < 0 or values.is_negative(chance) or values.is_negative(1 - chance):
        raise ValueError("a binomial needs n >= 0 and 0 <= p <= 1")
    return running().choose(binomial_chances(operator.index(n), chance))


def _hypergeometric(good: int, bad: int, drawn: int) -> int:
    if not 0 <= drawn <= good + bad:
        raise ValueError("the sample is larger than the population, or is negative")
    ways = [math.comb(good, k) * math.comb(bad, drawn - k) for k in range(drawn + 1)]
    return running().choose([Fraction(count, sum(ways)) for count in ways])


class ExactRandom:
    """It has no state: the replay in progress answers each draw."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<rng>"

    def __getattr__(self, name: str) -> Any:
        if name in REFUSED:
            return refuse_method(name) if name == "bit_generator" else lambda *_, **__: refuse_method(name)
        raise AttributeError(f"rng has no {name!r}: it has the discrete methods of Random and Generator")

    def random(self, size: Size = None, dtype: object = None) -> Any:
        return Uniform() if size is None else _each(Uniform, size, object)

    def uniform(self, low: Any = 0, high: Any = 1, size: Size = None, *, a: Any = None, b: Any = None) -> Any:
        def draw(low: object, high: object) -> object:
            start = running().read(low)
            return Uniform() * (running().read(high) - start) + start

        return _each(draw, size, object, low if a is None else a, high if b is None else b)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None and step != 1:
            raise TypeError("a step needs a stop")
        options = range(start) if stop is None else range(start, stop, step)
        if not options:
            raise ValueError(f"there is no integer to draw in {options}")
        return options[running().below(options.index(options[-1]) + 1)]

    def randint(self, a: int, b: int) -> int:
        """Python's: b is included."""
        return self.randrange(a, b + 1)

    def integers(
        self, low: Any, high: Any = None, size: Size = None, dtype: object = "int64", endpoint: bool = False
    ) -> Any:
        """One integer is of NumPy's own type too, since `~` treats its comparisons otherwise."""

        def draw(low: int, high: int) -> int:
            return self.randrange(int(low), int(high) + endpoint)

        drawn = _each(draw, size, dtype, *((0, low) if high is None else (low, high)))
        return drawn if dtype is int or _is_array(drawn) else _numpy().dtype(dtype).type(drawn)

    def getrandbits(self, k: int) -> int:
        return running().below(1 << k)

    def randbytes(self, n: int) -> bytes:
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """With no `size`, an item of a list is returned as it is, as Python's `choice` does."""
        if not shuffle:
            running().refuse("with shuffle=False, NumPy does not say what the order's law is: leave it out")
        if not hasattr(a, "__len__"):
            a = range(a)
        if axis:
            a = _numpy().asarray(a)
        count, k = a.shape[axis] if _is_array(a) else len(a), math.prod(_shape(size))
        if k and not count:
            raise IndexError("cannot choose from an empty sequence")
        if p is None:
            picked = [running().below(count) for _ in range(k)] if replace else _distinct(count, k)
        else:
            chances = list(map(require_probability, _weights(p, count)))
            if not values.is_zero((total := values.total(chances)) - 1):
                running().refuse(f"the probabilities `p` sum to {values.text(total)}: make them sum to 1")
            picked = [running().choose(chances) for _ in range(k)] if replace else _successive(chances, k)
        if size is None and not _is_array(a):
            return a[picked[0]]
        numpy = _numpy()
        indices = picked[0] if size is None else numpy.array(picked, dtype=int).reshape(_shape(size))
        return numpy.asarray(a).take(indices, axis)

    def choices(
        self,
        population: Sequence[Any],
        weights: Iterable[object] | None = None,
        *,
        cum_weights: Iterable[object] | None = None,
        k: int = 1,
    ) -> list[Any]:
        count = len(population)
        if weights is not None and cum_weights is not None:
            raise TypeError("give weights or cumulative weights, not both")
        if cum_weights is not None:
            weights = [after - before for before, after in pairwise([0, *_weights(cum_weights, count)])]
        if weights is None:
            return [population[running().below(count)] for _ in range(k)]
        chances = _normalised(*_weights(weights, count))
        return [population[running().choose(chances)] for _ in range(k)]

    def sample(self, population: Sequence[Any], k: int, *, counts: Iterable[int] | None = None) -> list[Any]:
        if not isinstance(population, Sequence):
            raise TypeError("the population must be a sequence: for a dict or a set, use sorted(d)")
        if counts is not None:
            population = [x for x, count in zip(population, counts, strict=True) for _ in range(count)]
        return [population[i] for i in _distinct(len(population), k)]

    def shuffle(self, x: MutableSequence[Any] | Array, axis: int = 0) -> None:
        if _is_array(x):
            x[...] = self.permutation(x, axis)  # type: ignore[call-overload]
        else:
            swap_shuffle(x)

    def permutation(self, x: Any, axis: int = 0) -> Array:
        numpy = _numpy()
        array = numpy.asarray(x) if hasattr(x, "__len__") else numpy.arange(x)
        return array.take(_distinct(array.shape[axis], array.shape[axis]), axis)

    def permuted(self, x: Any, *, axis: int | None = None, out: Array = None) -> Array:
        numpy = _numpy()
        array = numpy.asarray(x)
        if axis is None:
            drawn = self.permutation(array.ravel()).reshape(array.shape)
        else:
            drawn = numpy.apply_along_axis(self.permutation, axis, array)
        if out is None:
            return drawn
        out[...] = drawn
        return out

    def binomial(self, n: Any, p: Any, size: Size = None) -> Any:
        return _each(_binomial, size, int, n, p)

    def binomialvariate(self, n: int = 1, p: object = 0.5) -> int:
        return _binomial(n, p)

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Size = None) -> Any:
        return _each(_hypergeometric, size, int, ngood, nbad, nsample)

    def multinomial(self, n: int, pvals: Sequence[object], size: Size = None) -> Array:
        """As in NumPy, the last category takes whatever probability the others leave."""
        chances = _weights(pvals[:-1], len(pvals) - 1)

        def draw() -> list[int]:
            counts: list[int] = []
            left = Fraction(1)
            for chance in chances:
                share = chance if values.is_zero(chance) else values.tidy(chance / left)
                counts.append(_binomial(n - sum(counts), share))
                left = values.tidy(left - chance)
            return [*counts, n - sum(counts)]

        if values.is_negative(1 - values.total(chances)):
            raise ValueError("the probabilities sum to more than 1")
        return _vectors(draw, size, len(pvals))

    def multivariate_hypergeometric(
        self, colors: Sequence[int], nsample: int, size: Size = None, method: str = "marginals"
    ) -> Array:
        def draw() -> list[int]:
            counts: list[int] = []
            for i, color in enumerate(colors):
                counts.append(_hypergeometric(color, sum(colors[i + 1 :]), nsample - sum(counts)))
            return counts

        return _vectors(draw, size, len(colors))

    def spawn(self, n_children: int) -> list["ExactRandom"]:
        return [self] * n_children  # all of its draws are independent already

    def bytes(self, length: int) -> Any:
        return self.randbytes(length)


RNG = ExactRandom()
