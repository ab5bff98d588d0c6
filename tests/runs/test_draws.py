"""A function that draws random numbers is refused wherever it is given, whichever generator it uses."""

import functools
import random
import subprocess
import sys
import tempfile
import types
from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactsearch as es

AND = (0, 0, 0, 1)
SHARED = np.random.default_rng(0)
helpers = types.ModuleType("helpers")
helpers.generator = random.Random(0)


class Holder:
    generator = np.random.RandomState(0)

    def draw(self):
        return self.generator.normal()


class Lazy:
    def __call__(self):
        if not hasattr(self, "generator"):
            self.generator = random.Random(0)
        return self.generator.random()


def closure():
    generator = np.random.default_rng(0)
    return lambda: generator.random()


def stream():
    def numbers(generator):
        while True:
            yield generator.random()

    return functools.partial(next, numbers(random.Random(0)))


SOURCES = {
    "random": lambda: lambda: random.choice([0, 1]),
    "numpy.random": lambda: lambda: np.random.rand(),
    "a global": lambda: lambda: SHARED.integers(2),
    "a child of a global": lambda: lambda: SHARED.spawn(1)[0].random(),
    "in a module": lambda: lambda: helpers.generator.random(),
    "in a closure": closure,
    "in a class": lambda: Holder().draw,
    "in a generator": stream,
    "a bound method": lambda: np.random.default_rng(0).random,
    "a built-in method": lambda: random.Random(0).random,
    "made at the first call": Lazy,
    "a new Random": lambda: lambda: random.Random().random(),
    "a new Generator": lambda: lambda: np.random.default_rng().random(),
    "the system's": lambda: lambda: random.SystemRandom().random(),
}


def after(draw, answer):
    """The answer never varies, so asking again would not show the draw."""

    def function(*_, **__):
        draw()
        return answer

    return function


def climb(resource=int.bit_count, **options):
    return es.run(es.algorithms.hill_climber(4, ties="move", **options), 4, resource, steps=3)


USES = {
    "algorithm": lambda d: es.run(after(d, {0: 1}), 2, steps=2),
    "resource": lambda d: climb(after(d, 1)),
    "neighbours": lambda d: climb(neighbours=after(d, [0])),
    "metric": lambda d: climb().strategy(after(d, [0, 0, 1])),
    "run_over": lambda d: es.run_over(es.algorithms.uniform(2), 2, [after(d, 1)], steps=2),
    "info_of": lambda d: es.run_over(es.algorithms.uniform(2), 2, [None], steps=1, info_of=after(d, 1)),
    "over": lambda d: es.Ensemble.over(range(2), after(d, [1, 0])),
    "over resources": lambda d: es.Ensemble.over([after(d, [1, 0])], lambda f: f()),
    "accuracy": lambda d: es.learners.off_training_accuracy(after(d, AND), 4, 1, truths=[AND]),
    "truth": lambda d: es.learners.training_sets(after(d, 1), 4, 1),
    "hypothesis": lambda d: es.learners.erm([after(d, 1)], 4, ties="first"),
    "distance": lambda d: es.learners.nearest_neighbour(2, ties="first", distance=after(d, 1))([(0, 1)]),
    "traces": lambda d: es.nfl.traces(es.algorithms.uniform(2), [after(d, 1)], 2, steps=1),
    "total_success": lambda d: es.nfl.total_success(after(d, {0: 1}), 2, [{0}], [None], steps=1),
    "decompose": lambda d: es.decompose(after(d, 1), 2),
    "map": lambda d: es.Dist.uniform(2).map(after(d, 1)),
    "mean": lambda d: es.Dist.uniform(2).mean(after(d, 1)),
    "true predicate": lambda d: es.check(after(d, True), "given n in 1..3"),
    "false predicate": lambda d: es.check(after(d, False), "given n in 1..3"),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("use", USES)
def test_a_draw_is_refused(use, source):
    with pytest.raises(es.InputError, match="draws random numbers"):
        USES[use](SOURCES[source]())


@pytest.mark.parametrize("use", USES)
def test_a_function_that_always_answers_alike_is_accepted(use):
    def harmless():
        with tempfile.TemporaryFile():
            sympy.Dummy(positive=True).is_real  # noqa: B018
        return SHARED.bit_generator, random.Random(7).random(), np.random.default_rng(7).random()

    seed = random.Random.seed
    assert USES[use](harmless) is not None
    assert random.Random.seed is seed


def test_a_landscape_seeded_by_its_point_is_one_fixed_resource():
    def landscape(x):
        return random.Random(x).random()

    assert climb(landscape).strategy() == climb([landscape(x) for x in range(4)]).strategy()


def test_a_generator_in_the_state_is_refused():
    class Carrying:
        def start(self, info):
            return random.Random(0)

        def propose(self, generator):
            return {generator.randrange(3): 1}

        def update(self, generator, point, value):
            return generator

    with pytest.raises(es.InputError, match="draws random numbers"):
        es.run(Carrying(), 3, steps=3)


@pytest.mark.parametrize(("answer", "status"), [("int(numpy.sum([0]))", 0), ("numpy.random.randint(2)", 1)])
def test_numpy_may_be_imported_by_the_function_itself(answer, status):
    program = (
        f"import exactsearch as es\ndef f(h):\n    import numpy\n    return {{{answer}: 1}}\n"
        "es.run(f, 2, steps=1)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, "draws random numbers" in result.stderr) == (status, bool(status))


def test_a_legacy_generator_is_accepted_just_when_it_is_seeded():
    def fresh(seed):
        return np.random.RandomState(seed).randint(2)

    def reseeded(seed):
        generator = np.random.RandomState(0)
        generator.seed(seed)
        return generator.randint(2)

    def in_a_loop(seed):
        for _ in range(30):
            generator = np.random.RandomState(seed)
        return generator.randint(2)

    P = es.Dist.uniform(9)
    assert P.mean(fresh) == P.mean(in_a_loop) == Fraction(int(sum(map(fresh, range(9)))), 9)
    for draw in (fresh, reseeded, in_a_loop):
        with pytest.raises(es.InputError, match="draws random numbers"):
            P.mean(lambda x, draw=draw: draw(None))
