"""Exact marginal MAP."""

from math import inf

import numpy as np

from bayesat.inference.decoding import decode, least_cost
from bayesat.inference.mixed import max_sum
from bayesat.inference.ordering import best_order
from bayesat.inference.summation import Limits, mask_of, relevant_part
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.solvers.run import Run


def elimination(problem: MarginalMAP, run: Run) -> None:
    part = relevant_part(problem.network, problem.observed, problem.query_variables)
    if not part.impossible:
        query = mask_of(len(problem.network), problem.query_variables)
        order = best_order(part.graph, last=query, check=run.check).variables
        plan = max_sum(part.graph, order, query, Limits(run.memory, run.check))
        run.evaluations += 1
        if least_cost(plan) < inf:
            run.offer(np.where(query, part.original(decode(plan)), -1), -least_cost(plan))
    run.prove("elimination")


auto = elimination
