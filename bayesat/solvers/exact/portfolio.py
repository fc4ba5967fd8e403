"""`auto` for MPE, MAX-SAT and ILP: several exact routes that share one incumbent and one bound."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from math import inf

from bayesat import clock
from bayesat.errors import LimitError
from bayesat.problems.linear import ILP, MaxSat
from bayesat.problems.mpe import MPE
from bayesat.solvers.run import OutOfBudgetError, Run

#: The search works alone until a round takes this effort, in table cells: most networks end before.
_HEAD_START = 1e8
#: With nothing feasible found by this effort, the zeros are the hard part: that is what clause learning is for.
_FEASIBILITY_START = 2e7
#: On one thread, what the library solvers get for each second of the search.
_LIBRARY_SHARE = 0.6
#: CP-SAT needs about this long to get past its own presolve, so shorter turns go to RC2 alone.
_SHORTEST_TURN = 1.0


def solve_mpe(problem: MPE, run: Run) -> None:
    """Mini-bucket search leads. Clause learning and linear programming join in where it is slow to finish."""
    with clock.stopped():
        from bayesat.solvers.exact.mpe_search import branch_and_bound, solve_in_rounds

    if run.top or run.budget.evaluations is not None:
        return branch_and_bound(problem, run)
    libraries, began = _Libraries(problem, run, ["rc2", "cp-sat"]), clock.now()

    def between_rounds(effort: float) -> None:
        nonlocal began
        seconds = max(0.05, (clock.now() - began) * _LIBRARY_SHARE)
        if effort >= _HEAD_START and run.threads > 1:
            libraries.start_beside(run.threads - 1)
        elif seconds >= _SHORTEST_TURN:
            libraries.take_turn(seconds)
        elif effort >= (_FEASIBILITY_START if run.best is None else _HEAD_START):
            libraries.attempt("rc2", seconds)
        began = clock.now()

    try:
        solve_in_rounds(problem, run, between_rounds)
    except LimitError:
        libraries.take_over()
    finally:
        libraries.finish()


def solve_maxsat(problem: MaxSat, run: Run) -> None:
    """Core-guided search and CP-SAT take turns of growing length, or run side by side."""
    if run.budget.evaluations is not None:
        return _Libraries(problem, run, ["rc2"]).take_over()
    leader = _Libraries(problem, run, ["rc2"] if run.threads > 1 else ["rc2", "cp-sat"])
    follower = _Libraries(problem, run, ["cp-sat"])
    try:
        leader.take_turn(0.2)
        if run.threads > 1 and not run.proved:
            follower.start_beside(run.threads - 1)
        leader.take_turns()
        follower.wait()
        leader.explain()
    finally:
        follower.finish()


def solve_ilp(problem: ILP, run: Run) -> None:
    with clock.stopped():
        from bayesat.solvers.exact.compiled import cp_sat

    cp_sat(problem, run)


class _Libraries:
    """Compiled routes, each encoded when it is first needed. One that cannot take the problem drops out."""

    def __init__(self, problem: MPE | MaxSat, run: Run, routes: list[str]) -> None:
        self._problem, self._run = problem, run
        self._attempts = dict.fromkeys(routes)
        self._refusal: LimitError | None = None
        self._thread: threading.Thread | None = None

    def attempt(self, route: str, seconds: float, threads: int = 1) -> None:
        """Libraries cannot resume, so each attempt starts afresh."""
        with clock.stopped():
            from bayesat.solvers.exact.compiled import compile_route

        if route in self._attempts and not self._run.proved:
            self._run.check()
            try:
                attempt = self._attempts[route] or compile_route(route, self._problem, self._run)
                self._attempts[route] = attempt
                attempt(threads, clock.now() + seconds)
            except LimitError as error:
                del self._attempts[route]
                self._refusal = error

    def take_turn(self, seconds: float, threads: int = 1) -> None:
        for route in (routes := list(self._attempts)):
            self.attempt(route, seconds / len(routes), threads)

    def take_turns(self, threads: int = 1) -> None:
        for seconds in self._turn_lengths():
            self.take_turn(seconds, threads)

    def start_beside(self, threads: int) -> None:
        def work() -> None:
            with suppress(OutOfBudgetError):
                self.take_turns(threads)

        if self._thread is None:
            self._thread = threading.Thread(target=work, daemon=True)
            self._thread.start()

    def take_over(self) -> None:
        """Carry the run to its end."""
        if self._thread is None:
            self.take_turns(self._run.threads)
        self.wait()
        self.explain()

    def wait(self) -> None:
        while self._thread is not None and self._thread.is_alive():
            self._thread.join(0.05)

    def explain(self) -> None:
        """Raise the reason why a route dropped out, if the run is still open."""
        if self._refusal and not self._run.proved:
            raise self._refusal

    def finish(self) -> None:
        if self._thread is not None:
            self._run.cancelled = not self._run.proved
            self._thread.join()

    def _turn_lengths(self) -> Iterator[float]:
        seconds = 2.0
        while len(self._attempts) > 1 and not self._run.proved:
            yield seconds
            seconds *= 4
        yield inf
