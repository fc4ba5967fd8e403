"""The way in to every solver: run it under a budget, then rescore what it found."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

from bayesat.errors import InputError, LimitError
from bayesat.problems.base import Problem
from bayesat.problems.result import Result
from bayesat.solvers.choice import Choice, choose
from bayesat.solvers.outcome import result_of
from bayesat.solvers.run import Budget, OutOfBudgetError, Run
from bayesat.solvers.threshold import decide

DEFAULT_MEMORY_GB = 4.0
#: The share of the memory setting that solvers may plan to fill. Python and the libraries need the rest.
_USABLE_MEMORY = 0.7


def solve(
    problem: Problem,
    solver: str | Choice | Callable[..., Any] = "auto",
    time_limit: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    *,
    top: int | None = None,
    memory: float = DEFAULT_MEMORY_GB,
    watch: Callable[[Run], None] | None = None,
    **options: Any,
) -> Result:
    """Solve a problem. At a limit, or on Ctrl-C (see `Result.interrupted`), return the best answer so far.

    `solver` is a name, with options as in "ant:beta=2" or as keywords, or a function `(problem, budget, seed)`.
    `threads` defaults to all cores, and `memory` is in GB. `watch` is handed the live run, for progress displays.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"solve needs a problem, such as MPE(network), but got {type(problem).__name__}.")
    seed, threads = _whole("seed", seed, 0), _whole("threads", available_cores() if threads is None else threads, 1)
    top = None if top is None else _whole("top", top, 1)
    evaluations = None if evaluations is None else _whole("evaluations", evaluations, 1)
    if not isinstance(memory, Real) or not memory >= 1e-6:
        raise InputError(f"memory cannot be {memory}: give a number of GB, such as 4.")
    choice = choose(solver, problem.kind, options)
    if top is not None and not choice.ranks:
        raise InputError(f"{choice.label} cannot list the best answers to {problem.kind}: leave out --top.")
    if time_limit is None and evaluations is None:
        evaluations = choice.default_evaluations
    usable = int(min(memory, 1e6) * 1e9 * _USABLE_MEMORY)
    run = Run(problem, Budget(time_limit, evaluations), seed, threads, usable, top)
    if watch:
        watch(run)
    answer, obstacle = None, ""
    try:
        with _noting_ctrl_c(run):
            obstacle = _attempt(choice, run)
            answer = decide(problem, run)
    except KeyboardInterrupt:
        run.interrupted = True
    finally:
        run.cancelled = True
    return result_of(run, choice.label, answer, obstacle)


def _attempt(choice: Choice, run: Run) -> str:
    """Run the solver. Returns the limit that stopped it, which must not cost an answer that was already found."""
    try:
        choice.function(run.problem, run)
    except OutOfBudgetError:
        pass
    except LimitError as error:
        if run.best is None:
            raise
        return f" {error}"
    return ""


@contextmanager
def _noting_ctrl_c(run: Run) -> Iterator[None]:
    """Python drops a KeyboardInterrupt that lands in a finaliser or garbage-collection callback. The run still ends."""
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(number: int, frame: Any) -> None:
        try:
            previous(number, frame)
        except KeyboardInterrupt:
            run.interrupted = run.cancelled = True
            raise

    try:
        signal.signal(signal.SIGINT, handle)
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _whole(name: str, setting: Any, least: int) -> int:
    if not isinstance(setting, Real) or not least <= float(setting) < 2**63 or setting % 1:
        raise InputError(f"{name} cannot be {setting}: it must be a whole number, at least {least}.")
    return int(setting)  # type: ignore[call-overload]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
