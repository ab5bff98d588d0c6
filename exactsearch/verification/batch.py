"""Works on several claims at a time, each on a core of its own, and gives them back in order.

A thread for each core leads one claim's workers. The caller's thread only waits and reports.
"""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from exactsearch.errors import RunError
from exactsearch.notation.tree import Claim
from exactsearch.verification import workers
from exactsearch.verification.pools import POLL, UnitPool
from exactsearch.verification.schedule import Schedule

Report = Callable[[str], None]


@dataclass
class Job:
    """The work on one claim. `stop` is what cut it short."""

    claim: Claim
    schedule: Schedule | None = None
    stop: BaseException | None = None
    has_ended: bool = False


class Batch:
    """`plan` makes a claim's schedule, when a core is free for it."""

    def __init__(
        self,
        claims: Sequence[Claim],
        plan: Callable[[Claim, Report], Schedule],
        pool: UnitPool,
        progress: Callable[[Claim, str], None],
    ) -> None:
        self._jobs = [Job(claim) for claim in claims]
        self._plan, self._pool, self._progress = plan, pool, progress
        self._waiting = iter(self._jobs)
        self._taking = threading.Lock()
        # A stage that a claim has reached, or None when a job has ended.
        self._news: queue.SimpleQueue[tuple[Claim, str] | None] = queue.SimpleQueue()
        # The second team gives the second opinions that are still owed when the first is dismissed.
        self._searching, self._closing = workers.Team(), workers.Team()
        self._threads: list[threading.Thread] = []

    def _work(self) -> None:
        while (job := self._take()) is not None:
            try:
                self._perform(job)
            except BaseException as error:  # it is raised in the caller's thread, when this job is due
                job.stop = error
            if job.stop is not None:
                self._take_no_more()
            job.has_ended = True
            self._news.put(None)
        self._pool.add_spare_core()

    def _take(self) -> Job | None:
        with self._taking:
            return next(self._waiting, None)

    def _take_no_more(self) -> None:
        with self._taking:
            self._waiting = iter(())

    def _perform(self, job: Job) -> None:
        job.schedule = self._plan(job.claim, lambda stage: self._news.put((job.claim, stage)))
        try:
            self._searching.run(job.schedule.run)
        except (workers.Dismissed, RunError) as stop:
            job.stop = stop
            self._closing.run(job.schedule.seek_second_opinion)

    def _await(self, job: Job) -> None:
        while not job.has_ended:
            with suppress(queue.Empty):  # on Windows, Ctrl-C does not end an endless wait
                if (news := self._news.get(timeout=POLL)) is not None:
                    self._progress(*news)

    def _dismiss(self, *teams: workers.Team) -> None:
        self._take_no_more()
        for team in teams:
            team.dismiss()
        for thread in self._threads:
            thread.join()

    def run(self, cores: int) -> Generator[tuple[Schedule, str | None], None, None]:
        """Each claim's schedule when it and all before it have ended, with the reason if it was cut short.

        On Ctrl-C or a `RunError`, it yields every claim that was started before it raises.
        """
        given = 0
        try:
            for _ in range(cores):
                thread = threading.Thread(target=self._work, daemon=True)
                thread.start()
                self._threads.append(thread)
            for job in self._jobs:
                self._await(job)
                if job.stop is not None:
                    raise job.stop
                given += 1
                if job.schedule is not None:
                    yield job.schedule, None
        except (KeyboardInterrupt, RunError) as stop:
            try:
                self._dismiss(self._searching)
            except KeyboardInterrupt:
                self._dismiss(self._closing)
            for job in self._jobs[given:]:
                if job.schedule is not None:
                    yield job.schedule, None if job.stop is None else str(stop) or "interrupted"
            raise
        finally:
            self._dismiss(self._searching, self._closing)
