"""Claims on several cores give the results of one core, in order, and can be stopped."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import exactsearch as es
from exactsearch.budget import Budget
from exactsearch.engines.task import Findings
from exactsearch.errors import RunError
from exactsearch.notation.reader import read_claims
from exactsearch.verification import lanes, pools, session, workers
from exactsearch.verification.scope import Options
from tests.support.spread import TRUE

PATIENCE = 60
SMALL = {"max_size": 3, "grid": 2, "timeout": 120}


def copies(*names):
    return "".join(TRUE.replace("claim spread", f"claim {name}") for name in names)


def each(text, **keywords):
    return session.verify_each(read_claims(text), Options(**SMALL), **keywords)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(session, "usable_cores", lambda: 2)


@pytest.fixture
def before_each_unit(monkeypatch):
    """Calls a function with the name of the unit's claim."""

    def arrange(action):
        attempt = lanes.attempt

        def attempt_after(unit, seconds):
            action(unit.text.split()[1])
            return attempt(unit, seconds)

        monkeypatch.setattr(lanes, "attempt", attempt_after)

    return arrange


def test_results_are_those_of_one_core(tmp_path):
    text = copies("a") + "claim b\ngiven n in 1..\nshow n < 3\n" + copies("c") + "claim d\nshow 1/0 > 0\n"
    alone = list(es.verify(text, jobs=1, **SMALL))
    assert [result.verdict for result in alone] == ["checked", "refuted", "checked", "undefined"]
    for _ in ("writing", "resuming"):
        assert list(es.verify(text, checkpoint=tmp_path / "db", **SMALL)) == alone


def test_later_claims_go_on_while_an_early_one_works_and_still_come_after_it(before_each_unit):
    last_has_started = threading.Event()

    def hold_the_first(name):
        if name == "c":
            last_has_started.set()
        assert name != "a" or last_has_started.wait(PATIENCE)

    before_each_unit(hold_the_first)
    assert [(x.name, x.cases) for x in es.verify(copies(*"abc"), **SMALL)] == [(x, 10) for x in "abc"]


def test_a_result_does_not_wait_for_later_claims(before_each_unit):
    first_is_out = threading.Event()
    before_each_unit(lambda name: name == "a" or first_is_out.wait(PATIENCE) or pytest.fail("it waited"))
    results = each(copies(*"ab"), jobs=2)
    assert next(results).name == "a"
    first_is_out.set()
    assert [result.name for result in results] == ["b"]


@pytest.mark.parametrize(("jobs", "most"), [(1, 1), (None, 2), (64, 2)])
def test_no_more_claims_run_than_there_are_cores(before_each_unit, jobs, most):
    threads = set()
    before_each_unit(lambda _: threads.add(threading.current_thread()))
    assert es.verify(copies(*"abcd"), jobs=jobs, **SMALL).exit_status == 0
    assert len(threads) <= most


def test_a_timeout_starts_with_its_claim(before_each_unit, monkeypatch):
    waited = [0]
    monkeypatch.setattr("exactsearch.budget.monotonic", lambda: time.monotonic() + waited[0])
    before_each_unit(lambda name: name == "a" and waited.insert(0, 1000))
    _, second = es.verify(copies(*"ab"), jobs=1, **SMALL)
    assert (second.verdict, second.cases) == ("checked", 10)


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), RunError("the disk is full")], ids=repr)
def test_a_stop_gives_every_claim_that_was_started(before_each_unit, stop):
    last_has_started = threading.Event()

    def hang(name):
        if name == "c":
            last_has_started.set()
        if name == "a" and isinstance(stop, RunError):
            assert last_has_started.wait(PATIENCE)
            raise stop
        if name != "b":
            workers.call(time.sleep, 600, seconds=600)

    def progress(claim, stage):
        if claim.name == "c" and isinstance(stop, KeyboardInterrupt):
            raise stop

    before_each_unit(hang)
    results = []
    with pytest.raises(type(stop)):
        results.extend(each(copies(*"abcd"), jobs=2, progress=progress))
    reason = str(stop) or "interrupted"
    assert [(x.name, x.verdict, x.reason) for x in results] == [
        ("a", "unknown", reason),
        ("b", "checked", None),
        ("c", "unknown", reason),
    ]


def test_a_crash_comes_after_the_results_before_it(before_each_unit):
    before_each_unit(lambda name: name == "b" and 1 / 0)
    results = each(copies(*"abc"), jobs=2)
    assert next(results).cases == 10
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_dismissing_a_team_ends_its_calls_and_no_others():
    team = workers.Team()
    with ThreadPoolExecutor(1) as thread:
        hanging = thread.submit(team.run, lambda: workers.call(time.sleep, 600, seconds=600))
        while not team.busy:
            time.sleep(0.01)
        team.dismiss()
        assert isinstance(hanging.exception(PATIENCE), workers.Dismissed)
    assert workers.call(pow, 2, 5, seconds=PATIENCE) == 32


@pytest.mark.parametrize("spare", [0, 2])
def test_an_enumeration_takes_just_the_spare_cores_and_gives_them_back(monkeypatch, spare):
    together, started = threading.Barrier(1 + spare, timeout=PATIENCE), []

    def attempt(unit, seconds):
        started.append(unit)
        together.wait()
        return Findings(settled=True)

    monkeypatch.setattr(pools, "attempt", attempt)
    pool = pools.UnitPool(8)
    for _ in range(spare):
        pool.add_spare_core()
    for _ in range(2):
        started.clear()
        for done, (_, findings) in enumerate(pool.run(range(6), Budget())):
            assert findings.settled
            assert len(started) <= done + 1 + spare
        assert sorted(started) == list(range(6))
    pool.close()


@pytest.mark.parametrize(
    ("quota", "cores"), [("max 100000", 6), ("-1 100000", 6), ("250000 100000", 3), ("900 100", 6), ("", 6)]
)
def test_the_cores_are_those_of_the_affinity_and_the_quota(tmp_path, monkeypatch, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(pools, "_QUOTA_FILES", ([tmp_path / "cpu.max"], [tmp_path / "missing"]))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert pools.usable_cores() == cores
