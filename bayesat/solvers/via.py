"""A reduction followed by a solver is a solver, and a result for a reduction's target gives one for its source."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from bayesat.errors import InputError
from bayesat.problems.base import Assignment, Problem
from bayesat.problems.boolean import Sat
from bayesat.problems.custom import is_yes_or_no
from bayesat.problems.result import Result
from bayesat.reductions.base import Reduced, Reduction
from bayesat.reductions.catalogue import find_reduction
from bayesat.solvers.choice import Choice, choose
from bayesat.solvers.run import TOLERANCE, OutOfBudgetError, Run
from bayesat.solvers.solve import solve
from bayesat.solvers.threshold import decide


class _Finding(NamedTuple):
    """What is known about one instance."""

    witness: Assignment | None
    #: Whether the witness is optimal or, without one, the instance infeasible.
    proved: bool
    #: Whether that proof is free of rounding.
    exactly: bool
    answer: bool | None


def via(reduction: str | Reduction, solver: str | Callable[..., Any] = "auto", **options: Any) -> Choice:
    """A solver for the reduction's source that runs `solver`, with `options`, on its target.

    >>> from bayesat.problems.boolean import EMajSat
    >>> solve(EMajSat("a & (b | c)", ["a"]), via("e-majsat-to-mre", "brute-force")).assignment
    {'a': True}
    """
    found = _sound(find_reduction(reduction))
    inner = choose(solver, found.target.kind, options)

    def solve_target(problem: Problem, run: Run) -> None:
        reduced = found(problem)
        target = reduced.target
        own = Run(target, run.budget, run.seed, run.threads, run.memory)
        answer = None
        try:
            with suppress(OutOfBudgetError):
                inner.function(target, own)
            answer = decide(target, own)
        finally:
            own.cancelled, run.evaluations = True, own.evaluations
            witness = None if own.best is None else target.witness(own.best)
            _report(_carried_back(reduced, _Finding(witness, own.proved, own.proved_exactly, answer)), run)

    return Choice(f"{inner.label} via {found.name}", solve_target, inner.exact, False, inner.default_evaluations)


def result_back(reduced: Reduced, result: Result) -> Result:
    """The result for the source, with the witness mapped back and scored afresh.

    It is `optimal` only where the target's proof carries over. A yes or no carries over also where it does not.
    """
    if reduced.reduction is None or reduced.source is None or result.problem is not reduced.target:
        raise InputError("result_back needs what a reduction gave, and the result of solving its `target`.")
    name = _sound(reduced.reduction).name
    proved = result.status in ("optimal", "infeasible")
    finding = _carried_back(reduced, _Finding(result.assignment, proved, result.proved_exactly, result.answer))
    scored = solve(reduced.source, Choice(f"{result.solver} via {name}", lambda _, run: _report(finding, run)))
    effort = {field: getattr(result, field) for field in ("seconds", "evaluations", "interrupted")}
    return replace(scored, improvements=(), **effort)


def _sound(reduction: Reduction) -> Reduction:
    if not reduction.sound:
        raise InputError(f"{reduction.name} is unsound and cannot be used to solve. {reduction.flaw}")
    return reduction


def _carried_back(reduced: Reduced, finding: _Finding) -> _Finding:
    if reduced.steps:
        for step in reversed(reduced.steps):
            finding = _carried_back(step, finding)
        return finding
    reduction, (witness, proved, exactly, answer) = reduced.reduction, finding
    assert reduction is not None
    if reduced.target.threshold is None and not reduction.preserves_optimum:
        # The target asks only whether it is feasible.
        answer = True if witness is not None else False if proved else None
    carries = exactly or reduced.tolerates > 2 * TOLERANCE
    if reduction.kind == "rounded":
        # A coarse scale gives a witness, but no proof to within the tolerance.
        carries = exactly and 2 * reduced.quantities.get("error", 1) <= TOLERANCE
        exactly, answer = False, None
    elif not reduction.preserves_optimum:
        # Only the witness of a yes is promised to map back.
        return _Finding(reduced.back(witness) if answer and witness is not None else None, False, False, answer)
    if witness is None:
        return _Finding(reduced.otherwise if proved else None, proved, True, answer)
    return _Finding(reduced.back(witness), proved and carries, exactly, answer)


def _report(finding: _Finding, run: Run) -> None:
    if (isinstance(run.problem, Sat) or is_yes_or_no(run.problem)) and finding.answer is not None:
        # Without values, the answer is all that there is to prove.
        finding = finding._replace(proved=finding.answer == (finding.witness is not None), exactly=True)
    # A witness that is not optimal on the target may be infeasible on the source, and then proves nothing.
    if (finding.witness is None or run.offer(finding.witness)) and finding.proved:
        run.prove(exactly=finding.exactly)
    # A yes is not taken on trust: it needs the witness to pass on the source.
    if finding.answer is False and run.problem.threshold is not None:
        run.answer = False
