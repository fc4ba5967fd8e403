"""What the ants of ant-plus see ahead: costs shifted between tables, and mini-bucket messages of bounded size."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from bayesat.inference.decoding import least_cost
from bayesat.inference.elimination import eliminate
from bayesat.inference.incidence import Incidence, incidence_of
from bayesat.inference.ordering import Order, better_orders, min_fill
from bayesat.inference.planning import Plan, plan_elimination
from bayesat.jit import lean, lean_kernel
from bayesat.models.graph import FactorGraph, Floats

#: Min-fill slows down as its cliques grow. Up to this many variables it may make wide ones, and is tried several times.
_FEW_VARIABLES, _ORDERS_TRIED = 1000, 12
_WIDE, _NARROW = 2.0**64, 2.0**24


class Guide(NamedTuple):
    #: The costs that tours are compared by. They are finite: a zero entry costs `penalty`, more than any feasible tour.
    costs: FactorGraph
    penalty: float
    #: Its buckets hold, for each variable, the tables and the messages from the variables that an ant visits later.
    plan: Plan
    #: No tour costs less.
    floor: float


def make_guide(costs: FactorGraph, cells: float, sweeps: int, check: Callable[[], None]) -> Guide:
    """Shifting and messages each go through about `cells` table cells at most. With 0, ants see the tables alone."""
    order = _order(costs, cells, check)
    if order.cells > cells:
        costs = _shifted(costs, cells, sweeps, check)
    costs, penalty = _softened(costs)
    most_cells = inf if order.cells <= cells else cells / 4
    while (plan := plan_elimination(costs, order.variables, most_cells)).work > cells and 1 <= most_cells < inf:
        check()
        most_cells /= max(2.0, min(plan.work / cells, 16.0))
    if cells == 0 and len(plan.order):
        silent = np.concatenate([costs.tables, np.zeros(plan.graph.table_start[-1] - len(costs.tables))])
        return Guide(costs, penalty, plan._replace(graph=plan.graph._replace(tables=silent)), 0.0)
    plan = eliminate(plan, check=check)
    return Guide(costs, penalty, plan, least_cost(plan))


def _order(costs: FactorGraph, cells: float, check: Callable[[], None]) -> Order:
    """Min-fill as far as it is quick, and then the remaining variables, those in the fewest tables first."""
    free = np.flatnonzero(costs.cardinalities > 1)
    order = min_fill(costs, most_cells=_WIDE if len(free) <= _FEW_VARIABLES else _NARROW)
    if len(rest := np.setdiff1d(free, order.variables)):
        rest = rest[np.argsort(np.bincount(costs.scopes)[rest], kind="stable")]
        return order._replace(variables=np.concatenate([order.variables, rest]), cells=inf)
    orders = better_orders(costs, order)
    for _ in range(1, _ORDERS_TRIED if len(free) <= _FEW_VARIABLES else 1):
        if order.cells > cells:
            check()
            order = next(orders)
    return order


def _softened(costs: FactorGraph) -> tuple[FactorGraph, float]:
    """Each table less its least entry. Zeros get a finite penalty, so that failed tours can be ranked and mended."""
    starts, possible = costs.table_start[:-1], np.isfinite(costs.tables)
    least = np.repeat(np.minimum.reduceat(costs.tables, starts), np.diff(costs.table_start))
    excess = np.subtract(costs.tables, least, out=np.zeros(len(least)), where=possible)
    penalty = 1000 + 2 * float(np.maximum.reduceat(excess, starts).sum())
    return costs._replace(tables=np.where(possible, excess, penalty)), penalty


def _shifted(costs: FactorGraph, cells: float, sweeps: int, check: Callable[[], None]) -> FactorGraph:
    """Min-sum diffusion: every assignment keeps its cost, but each table comes to reflect distant evidence."""
    costs, incidence = costs._replace(tables=costs.tables.copy()), incidence_of(costs)
    sweep_cells = 2 * int(np.diff(costs.table_start) @ np.diff(costs.scope_start))
    marginals = np.empty((np.diff(incidence.start) * costs.cardinalities).max())
    for _ in range(min(sweeps, int(cells / (1 + sweep_cells)))):
        check()
        _diffuse(costs, incidence, marginals)
    return costs


@lean
def _least_by_state(graph: FactorGraph, factor: int, stride: int, states: int, marginals: Floats, row: int) -> None:
    for state in range(states):
        least = inf
        for run in range(graph.table_start[factor] + state * stride, graph.table_start[factor + 1], states * stride):
            for place in range(run, run + stride):
                least = min(least, graph.tables[np.uint64(place)])
        marginals[row + state] = least


@lean
def _add_to_slice(graph: FactorGraph, factor: int, stride: int, states: int, state: int, shift: float) -> None:
    for run in range(graph.table_start[factor] + state * stride, graph.table_start[factor + 1], states * stride):
        for place in range(run, run + stride):
            graph.tables[np.uint64(place)] += shift


@lean_kernel
def _diffuse(graph: FactorGraph, incidence: Incidence, marginals: Floats) -> None:
    """For each variable in turn, make its tables agree on the least cost of each state."""
    for variable in range(len(graph.cardinalities)):
        first, states = incidence.start[variable], graph.cardinalities[variable]
        degree = incidence.start[variable + 1] - first
        for index in range(degree):
            factor, stride = incidence.factors[first + index], incidence.strides[first + index]
            _least_by_state(graph, factor, stride, states, marginals, index * states)
        for state in range(states):
            total = 0.0
            for index in range(degree):
                total += marginals[index * states + state]
            for index in range(degree):
                shift = total / degree - marginals[index * states + state] if total < inf else inf
                factor, stride = incidence.factors[first + index], incidence.strides[first + index]
                _add_to_slice(graph, factor, stride, states, state, shift)
