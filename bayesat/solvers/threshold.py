"""Decides a problem's yes/no question exactly, whatever arithmetic the solver used."""

from math import inf

import numpy as np

from bayesat.errors import LimitError
from bayesat.inference.rational import exact_optimum
from bayesat.problems.base import Problem
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.problems.mpe import MPE
from bayesat.problems.mre import MRE
from bayesat.solvers.catalogue import find_solver
from bayesat.solvers.run import TOLERANCE, OutOfBudgetError, Run


def decide(problem: Problem, run: Run) -> bool | None:
    """Yes needs a witness and no needs a proof. Floats settle a clear margin, and fractions a close call."""
    if problem.threshold is None:
        return None
    if run.answer is not None:
        return run.answer
    if problem.accepts(None):
        return True
    try:
        if isinstance(problem, MRE) and _is_close_call(problem, run):
            return _decide_on_lattice(problem, run)
        if run.best is not None and _witness_passes(problem, run):
            return True
        if run.proved and (run.best is None or run.proved_exactly):
            return False
        bound = run.value if run.proved else run.bound
        if bound is not None and _margin(problem, bound) < -2 * TOLERANCE:
            return False
        if run.proved:
            _solve_exactly(problem, run)
            return problem.accepts(run.exact)
    except (LimitError, OutOfBudgetError):
        pass
    return None


def _is_close_call(problem: MRE, run: Run) -> bool:
    score = None if run.best is None or run.exact is not None else problem.score(run.best)
    return score is not None and abs(_margin(problem, score)) <= 2 * TOLERANCE


def _decide_on_lattice(problem: MRE, run: Run) -> bool | None:
    from bayesat.solvers.exact.relevance.close_call import decide_close_call

    try:
        return decide_close_call(problem, run)
    except LimitError:
        if not run.proved:
            raise
    # Enumeration minds neither wide networks nor many ties.
    _solve_exactly(problem, run)
    return problem.accepts(run.exact)


def _witness_passes(problem: Problem, run: Run) -> bool:
    if run.exact is None:
        score = problem.score(run.best)
        if isinstance(score, float) and abs(margin := _margin(problem, score)) > TOLERANCE:
            return margin > 0
        run.exact = problem.exact(run.best)
    return problem.accepts(run.exact)


def _margin(problem: Problem, value: float) -> float:
    """By how much a reported value passes the threshold, on the scale of TOLERANCE."""
    assert problem.threshold is not None
    if isinstance(value, int):
        # Counts and weights are exact, and may be too large for a float.
        return inf if problem.accepts(value) else -inf
    threshold = problem.reported(0 if problem.logarithmic and problem.threshold < 0 else problem.threshold)
    if value == threshold:
        return 0.0
    margin = (value - threshold) / (1 if problem.logarithmic else max(abs(threshold), 1e-300))
    return margin if problem.maximise else -margin


def _solve_exactly(problem: Problem, run: Run) -> None:
    if isinstance(problem, MPE | MarginalMAP):
        maximised = np.flatnonzero(problem.observed < 0) if isinstance(problem, MPE) else problem.query_variables
        exact, states = exact_optimum(problem.network, problem.observed, maximised.tolist(), run.check)
        run.offer_exact(states, exact)
    elif problem.witness(run.best):
        run.evaluations = 0
        find_solver("brute-force", problem.kind).function(problem, run)
