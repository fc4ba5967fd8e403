"""What the reductions from a formula to its circuit network share."""

from typing import Any

from bayesat.problems.base import Problem
from bayesat.problems.boolean import HALF, ShareProblem

LIM_YUAN = 'Lim and Yuan, "Computational Complexity and Approximation Methods of Most Relevant Explanation"'


def circuit_size(problem: Problem) -> int:
    """A root adds 3 to a network's size and a gate at most 9. The output may need a copy, which adds 5."""
    return 9 * problem.encoding_size + 5


def has_no_inner_block(problem: ShareProblem) -> bool:
    return not problem.inner


def is_plain_majority(problem: ShareProblem) -> bool:
    fair = all(chance == HALF for chance in problem.probabilities.values())
    return fair and not problem.inner and problem.threshold == HALF and problem.strict


def any_witness(problem: ShareProblem) -> dict[str, bool]:
    return dict.fromkeys(problem.exists[: problem.size], False)


#: Declarations for the reductions that take any probabilities and threshold, and for those that take none.
ANY_SHARE: dict[str, Any] = {
    "applies": has_no_inner_block,
    "domain": "formulas without an inner existential block",
    "general": True,
}
PLAIN_MAJORITY: dict[str, Any] = {
    "applies": is_plain_majority,
    "domain": "a strict majority (a share above 1/2) of fair variables, without an inner existential block",
}
