"""A queue that shares the cores and the memory among the fits of many threads, short ones first.

Nobody knows beforehand how long a fit will take. So each starts as short, and falls back as it uses time.
A fit gives way when it reports progress, and goes on later from where it stood.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

_SHORT_SECONDS = 2.5
_SHORT_BYTES = 400e6
# However busy the server is, a long fit runs for a moment this often.
_LONGEST_PAUSE = 10.0
_MOMENT = 1.0
_POLL_SECONDS = 0.25
# A job counts as having come this much later for each second of its owner's recent use. Without a bound,
# light users would keep a heavy one waiting for as long as the server is busy.
_WAIT_FOR_USE = 5


@dataclass(eq=False)
class Job:
    """The fits that one thread runs, one after another."""

    earlier_seconds: float = 0
    """How much its owner has used of late. Among jobs that are equally short, less goes sooner."""
    n_bytes: float = 0
    """The memory that its present fit needs."""
    seconds: float = 0
    """How long it has run."""
    reserved_bytes: float = 0
    is_running: bool = False
    since: float = 0
    """When it last started or stopped running."""
    checked: float = 0
    favoured_until: float = 0

    @property
    def level(self) -> int:
        """The priority class: 0 for a short job, and one more each time that its run time quadruples."""
        if self.seconds < _SHORT_SECONDS:
            return int(self.n_bytes > _SHORT_BYTES)
        return 1 + int(math.log(self.seconds / _SHORT_SECONDS, 4))


class FitQueue:
    """Runs at most `n_cores` jobs at once. The large ones together need at most `max_bytes`."""

    def __init__(self, n_cores: int, max_bytes: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._n_cores, self._max_bytes, self._clock = n_cores, max_bytes, clock
        self._jobs: list[Job] = []
        self._borrowers: set[Job] = set()
        self._changed = threading.Condition()

    def wait_for_turn(self, job: Job, while_waiting: Callable[[int], None]) -> None:
        """Returns when the job may go on. `while_waiting` gets its place, and may raise to give up."""
        while place := self.ask(job):
            while_waiting(place)
            with self._changed:
                if self.ask(job):
                    self._changed.wait(_POLL_SECONDS)

    def ask(self, job: Job) -> int:
        """Requests a turn. Returns 0 if the job may run now, or else its position in the queue."""
        with self._changed:
            now = self._clock()
            if job not in self._jobs:
                self._jobs.append(job)
                job.since = now
            if job.is_running:
                job.seconds += now - job.checked
            elif job.level and now - job.since > _LONGEST_PAUSE:
                job.favoured_until = now + _MOMENT
            job.checked = now
            place = self._place(job, now)
            if job.is_running != (place == 0):
                job.is_running, job.since = place == 0, now
                if not job.is_running:
                    self._changed.notify_all()
            return place

    def borrow(self, job: Job) -> bool:
        """Whether work that nobody waits for may start or go on. It holds up no job that asks for a turn.

        One fit can use every core, so a core is idle only while the queue is empty.
        """
        with self._changed:
            if self._jobs or len(self._borrowers - {job}) >= self._n_cores:
                return False
            self._borrowers.add(job)
            return True

    def leave(self, job: Job) -> None:
        """Frees the job's core and memory. It may ask again later."""
        with self._changed:
            self._borrowers.discard(job)
            if job in self._jobs:
                self._jobs.remove(job)
                job.is_running, job.reserved_bytes = False, 0
                self._changed.notify_all()

    def _place(self, job: Job, now: float) -> int:
        def rank(one: Job) -> tuple[int, bool, float]:
            if now < one.favoured_until:
                return 0, not one.is_running, -math.inf
            return one.level, not one.is_running, one.since + _WAIT_FOR_USE * one.earlier_seconds

        if job.reserved_bytes != job.n_bytes:
            # Its last fit is over. If it held that memory while it waits, two jobs could block each other.
            job.reserved_bytes = 0
        reserved = sum(one.reserved_bytes for one in self._jobs if one.reserved_bytes > _SHORT_BYTES)
        ready = sorted((one for one in self._jobs if self._fits(one, reserved)), key=rank)
        # A long job uses every core that it can get, so it runs only while no short one does.
        chosen = [one for one in ready[: self._n_cores] if rank(one)[0] == 0 or rank(ready[0])[0] > 0]
        has_core = job.is_running or sum(one.is_running for one in self._jobs) < self._n_cores
        if job in chosen and has_core:
            job.reserved_bytes = job.n_bytes
            return 0
        in_line = [*ready, *(one for one in self._jobs if one not in ready)]
        return 1 + [one for one in in_line if one is job or not one.is_running].index(job)

    def _fits(self, job: Job, reserved: float) -> bool:
        """Whether the job's memory is available. Small jobs are exempt, so no large one blocks them."""
        return (
            bool(job.reserved_bytes)
            or job.n_bytes <= max(_SHORT_BYTES, self._max_bytes - reserved)
            or not reserved
        )
