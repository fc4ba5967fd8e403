"""One attempt at one problem: the budget going in, and the best witness and bound coming out."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from bayesat import clock
from bayesat.errors import InputError
from bayesat.problems.base import Candidate, Exact, Problem, Value
from bayesat.problems.result import Improvement

#: What `optimal` allows for, where a proof used floats or rounded weights: absolute on logarithms, else relative.
TOLERANCE = 1e-6
#: Kernels hand control back about this often, so that deadlines and Ctrl-C are noticed.
SLICE_SECONDS = 0.01


class OutOfBudgetError(Exception):
    """Ends a solver early. What it has offered so far stands."""


@dataclass(frozen=True)
class Budget:
    """How long a solver may work. An evaluation is one complete assignment scored. None sets no limit."""

    seconds: float | None = None
    evaluations: int | None = None
    started: float = field(default_factory=clock.now, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.seconds is not None and not self.seconds > 0:
            raise InputError(f"The time limit must be more than 0 seconds, not {self.seconds}.")
        if self.evaluations is not None and not self.evaluations >= 1:
            raise InputError(f"The number of evaluations must be at least 1, not {self.evaluations}.")

    @property
    def elapsed(self) -> float:
        return clock.now() - self.started

    @property
    def remaining(self) -> float:
        """Seconds left; infinite without a time limit."""
        return math.inf if self.seconds is None else max(0.0, self.seconds - self.elapsed)

    def allows(self, evaluations: int = 0) -> bool:
        """Whether a solver that has made this many evaluations may make another."""
        return (self.evaluations is None or evaluations < self.evaluations) and self.remaining > 0


class Run:
    """A solver is a function `(problem, run, **options)` that reports here as it goes, from any thread.

    It returns nothing, so a solver that is cut short by the clock or by Ctrl-C loses nothing.
    """

    def __init__(
        self, problem: Problem, budget: Budget, seed: int, threads: int, memory: int, top: int | None = None
    ) -> None:
        self.problem, self.budget, self.seed, self.threads, self.top = problem, budget, seed, threads, top
        #: Bytes that the solver may allocate.
        self.memory = memory
        self.evaluations = 0
        self.best: Candidate | None = None
        self.value: Value | None = None
        #: The best witness's exact value, where the solver had it.
        self.exact: Exact | None = None
        self.bound: Value | None = None
        self.improvements: list[Improvement] = []
        #: The best `top` witnesses in order, from solvers that rank.
        self.ranking: list[Candidate] = []
        #: Further counts to report, by name.
        self.counts: dict[str, float] = {}
        self.route = ""
        self.proved = False
        #: Whether the proof used exact arithmetic throughout.
        self.proved_exactly = False
        #: A solver's own exact verdict on the threshold.
        self.answer: bool | None = None
        self.cancelled = False
        #: Whether it was Ctrl-C that cancelled the run.
        self.interrupted = False
        self._lock = threading.Lock()

    def better(self, value: Value | Exact, than: Value | Exact | None) -> bool:
        return than is None or (value > than if self.problem.maximise else value < than)

    def offer(self, candidate: Candidate, value: Value | None = None, route: str = "") -> bool:
        """Keep the candidate if it is the best so far. Without a value, it is scored here. Arrays are not copied."""
        value = self.problem.score(candidate) if value is None else value
        with self._lock:
            if value is None or not self.better(value, self.value):
                return False
            self._keep(candidate, value, None, route)
        return True

    def offer_exact(self, candidate: Candidate, exact: Exact, route: str = "") -> bool:
        """Like `offer`, where values that are equal as floats must still be told apart."""
        with self._lock:
            if not self.better(exact, self.exact):
                return False
            self._keep(candidate, self.problem.reported(exact), exact, route)
        return True

    def tighten(self, bound: Value) -> None:
        """Record that no witness has a better value than this."""
        with self._lock:
            if self.bound is None or self.better(self.bound, bound):
                self.bound = bound

    def prove(self, route: str = "", *, exactly: bool = False) -> None:
        """Record that the best witness is optimal or, if none was offered, that the problem is infeasible."""
        with self._lock:
            if not self.proved:
                self.route = route or self.route
            self.proved, self.proved_exactly = True, self.proved_exactly or exactly

    def expired(self) -> bool:
        return self.cancelled or not self.budget.allows(self.evaluations)

    def check(self) -> None:
        if self.expired():
            raise OutOfBudgetError

    def slices(self, first: int = 1) -> Iterator[int]:
        """Amounts of work for a resumable kernel, sized to take `SLICE_SECONDS` each, until the budget runs out."""
        work = first
        while True:
            self.check()
            began = clock.now()
            yield work
            work = max(1, int(work * min(4.0, SLICE_SECONDS / max(clock.now() - began, 1e-9))))

    @property
    def most_evaluations(self) -> int:
        """The evaluation budget, as a number that a kernel can take."""
        return int(min(self.budget.evaluations or math.inf, 2**62))

    def milestones(self) -> Iterator[int]:
        """Like `slices`, as the count of evaluations to reach next."""
        for work in self.slices(64):
            yield min(self.evaluations + work, self.most_evaluations)

    def _keep(self, candidate: Candidate, value: Value, exact: Exact | None, route: str) -> None:
        self.improvements.append(Improvement(self.budget.elapsed, self.evaluations, value))
        self.best, self.value, self.exact, self.route = candidate, value, exact, route or self.route
