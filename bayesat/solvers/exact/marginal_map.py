"""Exact marginal MAP."""

from math import inf

import numpy as np

from bayesat.inference.conditioning import Conditioned
from bayesat.inference.decoding import decode, least_cost
from bayesat.inference.mixed import max_sum, summed_to
from bayesat.inference.ordering import best_order, min_fill
from bayesat.inference.summation import Limits, mask_of, relevant_part
from bayesat.models.graph import Ints
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.solvers.exact.mpe_search import Rounds
from bayesat.solvers.exact.query_search import search_query
from bayesat.solvers.run import Run

#: Up to this many cells, elimination is quicker than anything else; and so is summing out all but the query.
_NARROW = 1 << 22


def auto(problem: MarginalMAP, run: Run) -> None:
    part = relevant_part(problem.network, problem.observed, problem.query_variables)
    order = min_fill(part.graph, last=mask_of(len(problem.network), problem.query_variables))
    if order.cells <= min(_NARROW, run.memory / 32):
        _eliminate(problem, run, part, order.variables, Limits(inf, run.check))
    else:
        branch_and_bound(problem, run)


def elimination(problem: MarginalMAP, run: Run) -> None:
    part = relevant_part(problem.network, problem.observed, problem.query_variables)
    order = best_order(part.graph, last=mask_of(len(problem.network), problem.query_variables), check=run.check)
    _eliminate(problem, run, part, order.variables, Limits(run.memory, run.check))


def branch_and_bound(problem: MarginalMAP, run: Run) -> None:
    """Where the other variables can be summed out first, what is left is an MPE problem, for AND/OR search."""
    part = relevant_part(problem.network, problem.observed, problem.query_variables)
    if part.impossible:
        return run.prove("presolve")
    query = mask_of(len(problem.network), problem.query_variables)
    rest = summed_to(part.graph, query, Limits(run.memory, run.check), _NARROW)
    if rest is None:
        return search_query(problem, run)
    rounds = Rounds(rest, lambda states: np.where(query, part.original(states), -1), run)
    while not rounds.play():
        pass
    run.prove(rounds.route)


def _eliminate(problem: MarginalMAP, run: Run, part: Conditioned, order: Ints, limits: Limits) -> None:
    query = mask_of(len(problem.network), problem.query_variables)
    plan = max_sum(part.graph, order, query, limits)
    run.evaluations += 1
    if least_cost(plan) < inf:
        run.offer(np.where(query, part.original(decode(plan)), -1), -least_cost(plan))
    run.prove("elimination")
