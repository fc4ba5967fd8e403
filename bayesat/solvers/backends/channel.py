"""How a library solver reports, and how it is made to stop."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

import psutil

from bayesat import clock
from bayesat.errors import LimitError
from bayesat.solvers.run import Run

_POLL_SECONDS = 0.02
#: A library that ignores its stop signal for this long is left to finish by itself.
_GRACE_SECONDS = 1.0


_resident_at_first: WeakKeyDictionary[Run, int] = WeakKeyDictionary()


def memory_taken(run: Run) -> int:
    """The bytes that the process has gained since this was first asked about the run."""
    resident = psutil.Process().memory_info().rss
    return resident - _resident_at_first.setdefault(run, resident)


class Channel(NamedTuple):
    """A back end is a function `(model, channel) -> bool`: True if its last solution is optimal, or there is none."""

    run: Run
    #: Takes the value of each of the model's variables.
    on_solution: Callable[[Sequence[int]], None]
    #: Takes a value that the model's objective cannot beat.
    on_bound: Callable[[float], None]
    threads: int
    #: The time on `clock` at which this attempt ends, even if the run goes on.
    deadline: float = inf
    #: The change in the objective that matters to the caller.
    resolution: float = 1.0

    @property
    def seconds(self) -> float:
        return min(self.run.budget.remaining, max(0.0, self.deadline - clock.now()))

    def found(self, values: Sequence[int]) -> None:
        # Solutions that arrive while the library is stopping are dropped, so that an evaluation budget repeats exactly.
        limit = self.run.budget.evaluations
        if not self.run.cancelled and (limit is None or self.run.evaluations < limit):
            self.run.evaluations += 1
            self.on_solution(values)

    def bounded(self, bound: float) -> None:
        if not self.run.expired():
            self.on_bound(bound)

    def supervise(self, work: Callable[[], bool], stop: Callable[[], object]) -> bool:
        """Do `work` on another thread, and `stop` it on Ctrl-C, at a limit of time or memory, or on a proof.

        The libraries block their calling thread, where Python would not see Ctrl-C.
        """
        outcome: Future[bool] = Future()

        def attend() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        try:
            threading.Thread(target=attend, daemon=True).start()
            while not wait([outcome], _POLL_SECONDS).done:
                if self.run.expired() or self.run.proved or not self.seconds:
                    return False
                if memory_taken(self.run) > self.run.memory:
                    raise LimitError("The library solver ran out of memory: raise the memory setting (--memory).")
        finally:
            for _ in range(round(_GRACE_SECONDS / _POLL_SECONDS)):
                if outcome.done():
                    break
                stop()
                wait([outcome], _POLL_SECONDS)
        return outcome.result() and not self.run.expired()
