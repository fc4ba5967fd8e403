"""The way in to every solver: run it under a budget, then rescore what it found."""

import os
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

from bayesat.errors import InputError, LimitError
from bayesat.problems.base import Problem
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.problems.mre import MRE
from bayesat.problems.result import Ranked, Result, Status
from bayesat.solvers.choice import Choice, choose
from bayesat.solvers.run import Budget, OutOfBudgetError, Run
from bayesat.solvers.threshold import decide

DEFAULT_MEMORY_GB = 4.0
#: The share of the memory setting that solvers may plan to fill. Python and the libraries need the rest.
_USABLE_MEMORY = 0.7
_DOMINATED = (
    "every other explanation is dominated, which means that dropping some of its targets gives at least the same GBF,"
    " or adding some gives a higher one. To rank single targets instead, add --size 1."
)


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
    answer, interrupted, obstacle = None, False, ""
    try:
        try:
            choice.function(problem, run)
        except OutOfBudgetError:
            pass
        except LimitError as error:
            # A limit that is met on the way must not cost the answer that was already found.
            if run.best is None:
                raise
            obstacle = f" {error}"
        answer = decide(problem, run)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        run.cancelled = True
    return _result(run, choice.label, answer, interrupted, obstacle)


def _whole(name: str, setting: Any, least: int) -> int:
    if not isinstance(setting, Real) or not least <= float(setting) < 2**63 or setting % 1:
        raise InputError(f"{name} cannot be {setting}: it must be a whole number, at least {least}.")
    return int(setting)  # type: ignore[call-overload]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _result(run: Run, label: str, answer: bool | None, interrupted: bool, obstacle: str) -> Result:
    problem, seconds = run.problem, run.budget.elapsed
    value = None
    if run.best is not None:
        value = problem.score(run.best) if run.exact is None else problem.reported(run.exact)
        if value is None:
            raise RuntimeError(f"{label} offered an infeasible assignment. This is a bug in bayesat.")
    found = value is not None
    status: Status = ("optimal" if found else "infeasible") if run.proved else ("feasible" if found else "unknown")
    bound = value if run.proved else run.bound
    if value is not None and bound is not None and run.better(value, bound):
        bound = value
    ranked = (Ranked(problem.witness(row), problem.score(row) or 0, problem.details(row)) for row in run.ranking)
    details = problem.details(run.best) if found else {}
    return Result(
        problem=problem,
        status=status,
        assignment=problem.witness(run.best) if found else None,
        value=value,
        bound=bound,
        answer=answer,
        exact=run.exact,
        proved_exactly=run.proved_exactly,
        solver=label,
        route=run.route or label,
        seconds=seconds,
        evaluations=run.evaluations,
        improvements=tuple(run.improvements),
        top=tuple(ranked),
        details={**details, **run.counts},
        interrupted=interrupted,
        message=_message(run, status, interrupted) + _omissions(run, status, answer, details) + obstacle,
    )


def _message(run: Run, status: Status, interrupted: bool) -> str:
    if status == "infeasible":
        return run.problem.infeasible_text
    prefix = "Interrupted. " if interrupted else ""
    if status == "unknown":
        return f"{prefix}No answer was found, which does not prove that there is none."
    if status == "feasible" and run.top and run.ranking:
        return f"{prefix}The search was cut short with {len(run.ranking)} of {run.top} listed; the list is not proved."
    if status == "feasible":
        return f"{prefix}This is the best answer found; it is not proved optimal."
    return f"{prefix}Proved optimal."


def _omissions(run: Run, status: Status, answer: bool | None, details: Mapping[str, float]) -> str:
    """Why a result holds less than was asked for."""
    problem, notes = run.problem, []
    if status == "optimal" and run.top is not None and len(run.ranking) < run.top:
        notes.append(f"The list has {len(run.ranking)} of the {run.top} asked for:")
        notes.append(_DOMINATED if isinstance(problem, MRE) and not problem.size else "no other answer is feasible.")
    if isinstance(problem, MarginalMAP) and run.best is not None and not details:
        notes.append("The posterior is left out: it needs P(e), which takes longer (try `bayesat solve evidence`).")
    if status == "optimal" and problem.threshold is not None and answer is None:
        notes.append("The threshold was not decided: exact arithmetic was stopped, or is out of reach.")
    return "".join(f" {note}" for note in notes)
