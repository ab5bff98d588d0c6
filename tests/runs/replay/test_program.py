"""Programs equal the algorithms that ship, and a mark never changes an answer."""

import collections
import itertools
import random
from fractions import Fraction

import pytest
from deap import base, creator, tools

import exactsearch as es

ONEMAX = es.problems.onemax(3)
SHIPPED = es.algorithms.one_plus_one(ONEMAX.space, ties="move")

creator.create("Ones", base.Fitness, weights=(1.0,))
creator.create("Bits", list, fitness=creator.Ones)
toolbox = base.Toolbox()
toolbox.register("bit", random.randint, 0, 1)
toolbox.register("individual", tools.initRepeat, creator.Bits, toolbox.bit, 3)
toolbox.register("mutate", tools.mutFlipBit, indpb=1 / 3)


def imperative(f, rng):
    x = [rng.randrange(2) for _ in range(3)]
    fx = f(x)
    while True:
        f.mark(x, fx)
        y = [1 - bit if rng.random() < 1 / 3 else bit for bit in x]
        fy = f(y)
        if fy >= fx:
            x, fx = y, fy


def with_deap(f, rng):
    x = toolbox.individual()
    x.fitness.values = (f(x),)
    while True:
        f.mark(x)
        (y,) = toolbox.mutate(toolbox.clone(x))
        y.fitness.values = (f(y),)
        if y.fitness >= x.fitness:
            x = y


class Unmarked:
    def __init__(self, f):
        self.f = f

    def __call__(self, point):
        return self.f(point)

    def mark(self, *state, **options):
        pass


def unmarked(fn):
    return es.program(lambda f, rng: fn(Unmarked(f), rng))


@pytest.mark.parametrize("fn", [imperative, with_deap])
def test_an_ea_equals_the_shipped_one(fn):
    assert es.run(es.program(fn), ONEMAX, steps=4).strategy() == es.run(SHIPPED, ONEMAX, steps=4).strategy()
    time = es.hitting_time(es.program(fn), ONEMAX)
    assert (time.mean, time.variance) == (Fraction(1337, 176), Fraction(119205, 2816))
    assert (time.states, time.readings) == (8, {1 / 3: Fraction(1, 3)})


def test_a_short_run_needs_no_mark():
    run = es.run(unmarked(imperative), ONEMAX, steps=3)
    assert run.strategy() == es.run(SHIPPED, ONEMAX, steps=3).strategy()
    assert run.readings == {1 / 3: Fraction(1, 3)}


def test_metropolis_on_a_noisy_resource():
    def walk(f, rng):
        x = rng.randrange(4)
        fx = f(x)
        while True:
            f.mark(x, fx, current=x)
            y = x ^ rng.choice([1, 2])
            if rng.random() < 2 ** ((fy := f(y)) - fx):
                x, fx = y, fy

    noisy = [es.outcomes(lambda rng, x=x: x.bit_count() + (rng.random() < 0.25)) for x in range(4)]
    both = es.program(walk), es.algorithms.metropolis(4, "1/2", ties="move")
    assert len({es.hitting_time(a, 4, noisy, {3}).mean for a in both}) == 1
    for score in ("query", "current", "best"):
        assert len({es.long_run_strategy(a, 4, noisy, score=score) for a in both}) == 1


def test_a_run_of_random_length_weighs_the_law_given_the_history():
    def twice_after_one(f, rng):
        first, second = rng.randrange(2), rng.randrange(2)
        f(first)
        if first:
            f(second + f.info)

    run = es.run(es.program(twice_after_one), 2, steps=5, info=0)
    assert (run.strategy()[0], run.length) == (Fraction(1, 2), es.Dist({1: "1/2", 2: "1/2"}))


# Each of these keeps something that it does not mark.


def restarting(f, rng):
    fails = 0
    while True:
        f.mark()
        f(rng.randrange(4) if fails == 2 else 0)
        fails = (fails + 1) % 3


def budgeted(f, rng):
    for _ in range(3):
        f.mark()
        f(rng.randrange(4))


def counting(f, rng):
    x, evaluations = 0, 0
    while f(x) < 2:
        evaluations += 1
        f.mark(x)
        x ^= rng.choice([1, 2])
    return x, evaluations


def endless_for(f, rng):
    for _ in itertools.count():
        f.mark()
        f(rng.randrange(2) * 3)


def secretive(f, rng):
    u = rng.random()
    while True:
        f.mark()
        f(rng.randrange(2) * (3 if u < 0.5 else 1))


def tabu(f, rng):
    recent = collections.deque([0], maxlen=1)
    while True:
        f.mark()
        x = rng.choice([0, 1, 3])
        if x in recent:
            continue
        recent.append(x)
        f(x)


def step(f, rng, top):
    f.mark()
    return f(rng.randrange(top))


def holding(f, rng):
    best = 0
    while True:
        best = max(best, step(f, rng, 4 if best else 2))


class Stepper:
    def step(self, f, rng):
        f.mark()
        self.turn = not getattr(self, "turn", False)
        f(rng.randrange(2) + 2 * self.turn)


def in_an_object(f, rng):
    stepper = Stepper()
    while True:
        stepper.step(f, rng)


TURNS = [0]


def in_a_global(f, rng):
    TURNS[0] = 0
    while True:
        f.mark()
        f(turn(rng))


def turn(rng):
    TURNS[0] = min(TURNS[0] + 1, 3)
    return rng.choice([0, TURNS[0]])


class Turn:
    def __init__(self, rng):
        self.point = turn(rng)


def in_a_constructor(f, rng):
    restart()
    while True:
        f.mark()
        f(Turn(rng).point)


def restart():
    TURNS[0] = 0


def catching(f, rng):
    while True:
        f.mark()
        try:
            f(rng.randrange(2) * 3)
        except BaseException:
            continue


@pytest.mark.parametrize(
    "fn",
    [
        restarting,
        budgeted,
        counting,
        endless_for,
        secretive,
        tabu,
        holding,
        in_an_object,
        in_a_global,
        in_a_constructor,
        catching,
    ],
)
def test_what_is_not_marked_still_counts(fn):
    values = [0, 1, 1, 2]
    time = es.hitting_time(es.program(fn), 4, values, {3})
    assert 0 < time.cdf(4) == es.run(unmarked(fn), 4, values, steps=4).hit_probability({3})
    assert time.states < 10


def logging(ignore):
    def fn(f, rng):
        log = []
        while True:
            f.mark(ignore=ignore)
            log.append(f(rng.randrange(2)))

    return fn


def test_a_variable_may_be_ignored():
    assert es.hitting_time(es.program(logging("log")), 2, None, {1}).mean == 2


def over_a_list(f, rng):
    for x in [0, 0, 1]:
        f.mark(x)
        f(x)


def with_a_generator(f, rng):
    points = (x for x in [0, 0, 1])
    while True:
        f.mark()
        f(next(points))


def holding_a_draw(f, rng):
    while True:
        f(rng.randrange(2) * bool(step(f, rng, 1)))


def mapping(f, rng):
    list(map(lambda top: step(f, rng, top), [1, 1, 2]))  # noqa: C417


def keyed(f, rng):
    max([1, 1, 2], key=lambda top: step(f, rng, top) or 0)


def never_again(f, rng):
    f(0)
    while True:
        f.mark(rng.random() < 0.5)


def recursive(f, rng):
    f.mark()
    f(0)
    recursive(f, rng)


def leaky(f, rng, x=[0]):  # noqa: B006
    for _ in range(3):
        x[0] ^= rng.randrange(2)
        f(x[0])


@pytest.mark.parametrize(
    ("fn", "error", "message"),
    [
        (logging(()), es.TooLarge, r'ignore=\["log"\]'),
        (over_a_list, es.InputError, "inside the `for` loop"),
        (with_a_generator, es.InputError, "state of `points` cannot be read"),
        (holding_a_draw, es.InputError, "put the result in a variable"),
        (mapping, es.InputError, "inside `map`"),
        (keyed, es.InputError, "a `key`"),
        (never_again, es.InputError, "for ever without querying"),
        (recursive, es.InputError, "calls deep"),
        (leaky, es.InputError, "something else when it is replayed"),
        (lambda f, rng: f(5), es.InputError, "not a point"),
        (lambda rng: 0, es.InputError, r"fn\(f, rng\)"),
    ],
)
def test_refusals(fn, error, message):
    with pytest.raises(error, match=message):
        es.hitting_time(es.program(fn), 2, None, {1})


def test_an_endless_program_is_told_to_mark_its_state():
    with pytest.raises(es.TooLarge, match=r"f\.mark"):
        es.hitting_time(unmarked(imperative), ONEMAX)


def test_slips_in_using_a_program_are_named():
    with pytest.raises(es.InputError, match=r"es\.program\(fn\)"):
        es.run(imperative, ONEMAX, steps=2)
    with pytest.raises(es.InputError, match="current=point"):
        es.run(es.program(imperative), ONEMAX, steps=2, score="current")


def test_equal_sets_in_different_orders_are_different_states():
    def first_of_a_set(f, rng):
        points = set(rng.sample([0, 8], 2))  # they collide, so the earlier comes first
        while True:
            f.mark(points)
            f(next(iter(points)))

    assert es.run(es.program(first_of_a_set), [0, 8], steps=1).strategy() == es.Dist.uniform([0, 8])


def test_a_distribution_in_a_tuple_is_a_plain_value():
    P = es.Dist(["1/4", "3/4"])
    reader = es.program(lambda f, rng: f(int(f(0)[0] == P)))
    assert es.run(reader, 2, lambda x: (P,), steps=2).strategy(es.final_query)[1] == 1
