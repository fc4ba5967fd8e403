"""Exact marginal MAP."""

from collections.abc import Callable
from math import inf

import numpy as np

from bayesat import clock
from bayesat.inference.conditioning import Conditioned
from bayesat.inference.decoding import decode, least_cost
from bayesat.inference.mixed import max_sum, summed_to
from bayesat.inference.ordering import best_order, min_fill
from bayesat.inference.summation import Limits, mask_of, relevant_part
from bayesat.models.graph import FactorGraph, Ints
from bayesat.models.network import Network
from bayesat.problems.base import Candidate, Value
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.problems.mpe import MPE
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
    with clock.stopped():
        from bayesat.solvers.exact import mpe_search

    part = relevant_part(problem.network, problem.observed, problem.query_variables)
    if part.impossible:
        return run.prove("presolve")
    query = mask_of(len(problem.network), problem.query_variables)
    rest = summed_to(part.graph, query, Limits(run.memory, run.check), _NARROW)
    if rest is None:
        return search_query(problem, run)
    relay = _Relay(MPE(_as_network(rest)), run, lambda states: np.where(query, part.original(states), -1))
    try:
        mpe_search.branch_and_bound(relay.mpe, relay)
    finally:
        run.evaluations = relay.evaluations
    if relay.proved:
        run.prove(relay.route)


def _eliminate(problem: MarginalMAP, run: Run, part: Conditioned, order: Ints, limits: Limits) -> None:
    query = mask_of(len(problem.network), problem.query_variables)
    plan = max_sum(part.graph, order, query, limits)
    run.evaluations += 1
    if least_cost(plan) < inf:
        run.offer(np.where(query, part.original(decode(plan)), -1), -least_cost(plan))
    run.prove("elimination")


def _as_network(costs: FactorGraph) -> Network:
    """A network for the engine alone, which reads only costs. As probabilities, these might underflow."""
    states = [tuple(map(str, range(size))) for size in costs.cardinalities]
    shape = costs._replace(tables=np.ones(len(costs.tables)))
    network = Network.from_graph([str(index) for index in range(len(states))], states, shape, directed=False)
    network.costs = costs
    return network


class _Relay(Run):
    """A run on the MPE problem that passes each answer and bound on."""

    def __init__(self, mpe: MPE, run: Run, translate: Callable[[Ints], Ints]) -> None:
        super().__init__(mpe, run.budget, run.seed, run.threads, run.memory)
        self.mpe, self._run, self._translate = mpe, run, translate

    def offer(self, candidate: Candidate, value: Value | None = None, route: str = "") -> bool:
        self._run.evaluations = self.evaluations
        return super().offer(candidate, value, route) and self._run.offer(self._translate(candidate), self.value, route)

    def tighten(self, bound: Value) -> None:
        super().tighten(bound)
        self._run.tighten(bound)

    def expired(self) -> bool:
        return self._run.cancelled or super().expired()
