import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from exactsearch.budget import Budget, OutOfBudget, check_time, current, spend
from exactsearch.errors import Undecided


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr("exactsearch.budget.monotonic", lambda: clock.now)
    return clock


def test_work_runs_out_at_the_very_unit_whatever_the_time(clock):
    with Budget(work=1000) as budget:
        for _ in range(1000):
            clock.now += 1e6
            spend(1)
        assert not budget.is_spent
        with pytest.raises(OutOfBudget, match="more work") as stop:
            spend(1)
    assert (stop.value.reason, budget.work, budget.is_spent) == ("work", 1001, True)


@pytest.mark.parametrize("step", [check_time, lambda: spend(1000), lambda: current().check()])
def test_time_runs_out(clock, step):
    with Budget(2) as budget:
        clock.now += 1.5
        step()
        assert (budget.left, budget.elapsed) == (0.5, 1.5)
        clock.now += 1
        with pytest.raises(OutOfBudget, match="time ran out") as stop:
            step()
    assert (stop.value.reason, budget.left) == ("time", 0)
    step()


def test_a_part_never_has_more_than_the_whole(clock):
    whole = Budget(8, 100)
    assert [b.left for b in (whole.part(3), whole.part(30), whole.share(1 / 4))] == [3, 8, 2]
    for part, units in [(whole.part(work=500), 101), (whole.share(1 / 4), 26)]:
        with part:
            spend(units - 1)
            with pytest.raises(OutOfBudget):
                spend(1)


def test_the_work_of_a_part_counts_once_in_each_whole():
    with Budget(work=100) as whole:
        with whole.share(1 / 2) as half:
            with half.part().part() as inner, inner:
                spend(7)
            spend(3)
        assert (inner.work, half.work, whole.work) == (7, 10, 10)
        with Budget():
            spend(1000)
        assert current() is whole
    assert whole.work == 10


def test_overtime_counts_from_the_deadline(clock):
    budget = Budget(1)
    clock.now += 1.25
    assert (budget.overtime(1).left, budget.overtime(0.25).is_spent) == (0.75, True)


def test_each_thread_has_its_own():
    with Budget(0), ThreadPoolExecutor(1) as other:
        assert other.submit(lambda: current().left).result() == math.inf


def test_running_out_is_not_a_fact_about_numbers_and_can_leave_a_worker():
    assert not issubclass(OutOfBudget, Undecided)
    assert pickle.loads(pickle.dumps(OutOfBudget("work"))).reason == "work"
