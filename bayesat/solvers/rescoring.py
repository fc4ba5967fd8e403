"""Rescores answers that take a sum over the network, within the run's time and memory.

A solver first leaves its own figures with the problem, and then has them summed afresh. So `solve` finds them
ready, and a sum that would overrun the time limit costs the check but not the answer.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

from bayesat import clock
from bayesat.errors import LimitError
from bayesat.inference.summation import Limits
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.solvers.run import OutOfBudgetError, Run

#: How long work on an answer may go on after the time limit, or after Ctrl-C.
GRACE_SECONDS = 0.2


def closing_limits(run: Run, *, hurried: bool = False) -> Limits:
    """Limits for work on an answer. That is no search, so the budget of evaluations does not apply."""
    deadline = clock.now() + max(GRACE_SECONDS, 0.0 if hurried else run.budget.remaining)

    def check() -> None:
        if clock.now() > deadline:
            raise OutOfBudgetError

    return Limits(run.memory, check)


@contextmanager
def closed_by(run: Run, rescore: Callable[[Limits], None]) -> Iterator[None]:
    """Call `rescore` however the search ends, if it has found anything."""
    hurried = False
    try:
        yield
    except KeyboardInterrupt:
        hurried = True
        raise
    finally:
        if run.best is not None:
            began = clock.now()
            with suppress(OutOfBudgetError, LimitError):
                rescore(closing_limits(run, hurried=hurried or run.cancelled))
            # As for every other problem, `seconds` is the search alone, which keeps comparisons fair.
            run.budget = replace(run.budget, started=run.budget.started + clock.now() - began)


def query_rescored(problem: MarginalMAP, run: Run) -> AbstractContextManager[None]:
    return closed_by(run, lambda limits: problem.rescore(run.best, run.value, limits))
