"""Sums over a network, as logarithms: of the evidence, of a table of variables, and of an event's complement."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from bayesat.errors import LimitError
from bayesat.inference.conditioning import Conditioned, condition
from bayesat.inference.decoding import least_cost
from bayesat.inference.elimination import eliminate
from bayesat.inference.extension import bucket_factors, with_steps
from bayesat.inference.ordering import best_order, min_fill
from bayesat.inference.planning import Plan, plan_elimination
from bayesat.models.graph import Bools, FactorGraph, Floats, Ints
from bayesat.models.network import Network

#: A sum over more cells than this would take hours, and is refused.
MOST_CELLS = 1e12
#: Work below this many cells costs less than deciding how to avoid it.
FEW_CELLS = 1 << 16
#: How far a row that sums to 1 can be off by rounding alone, for each of its entries.
_ROUNDING = 2.3e-16


class Limits(NamedTuple):
    #: Bytes for tables.
    memory: float = 1e9
    #: Called often; it may raise.
    check: Callable[[], None] = lambda: None


DEFAULT_LIMITS = Limits()


class Split(NamedTuple):
    """The logarithms of the masses of an event and of its complement."""

    inside: float
    outside: float

    @property
    def total(self) -> float:
        return float(np.logaddexp(self.inside, self.outside))


def mask_of(count: int, variables: Sequence[int] | Ints) -> Bools:
    mask = np.zeros(count, np.bool_)
    mask[np.asarray(variables, np.int64)] = True
    return mask


def without_barren(network: Network, fixed: Ints, kept: Sequence[int] | Ints = ()) -> tuple[FactorGraph, Ints]:
    """Costs and fixed states that give the same sums, in which the nodes that sum to 1 by themselves play no part.

    Rows are used as written, so a node with a row that does not sum to 1 stays, and so do its ancestors.
    """
    costs = network.costs
    if not network.directed:
        return costs, fixed
    sums, owners = network.row_sums
    wanted = (fixed >= 0) | mask_of(len(fixed), kept)
    wanted[owners[np.abs(sums - 1) > _ROUNDING * costs.cardinalities[owners]]] = True
    needed, scopes, starts = wanted.tolist(), costs.scopes.tolist(), costs.scope_start.tolist()
    for variable in network.order[::-1].tolist():
        if needed[variable]:
            for parent in scopes[starts[variable] : starts[variable + 1]]:
                needed[parent] = True
    wanted = np.array(needed)
    tables = np.where(wanted.repeat(costs.table_start[1:] - costs.table_start[:-1]), costs.tables, 0.0)
    return costs._replace(tables=tables), np.where(wanted, fixed, 0)


def relevant_part(network: Network, fixed: Ints, kept: Sequence[int] | Ints = ()) -> Conditioned:
    """The conditioned costs that bear on the `kept` variables."""
    return condition(*without_barren(network, fixed, kept))


def log_probability(network: Network, fixed: Ints, limits: Limits = DEFAULT_LIMITS) -> float:
    """ln of the sum of P(x) over all x that agree with `fixed`, in which -1 leaves a variable free."""
    return float(log_table(network, fixed, (), limits))


def log_table(network: Network, fixed: Ints, variables: Sequence[int], limits: Limits = DEFAULT_LIMITS) -> Floats:
    """ln P(variables, fixed), with an axis for each of the variables."""
    return _log_table(*without_barren(network, fixed, variables), list(variables), limits)


def log_split(network: Network, fixed: Ints, event: Ints, limits: Limits = DEFAULT_LIMITS) -> Split:
    """The masses, together with `fixed`, of the partial assignment `event` and of all that differs from it.

    The complement is summed, never subtracted: it is the cells where the first group of variables differs, then
    those where it agrees and the second differs, and so on.
    """
    variables = np.flatnonzero(event >= 0).tolist()
    fixed, inside, outside = fixed.copy(), 0.0, -inf
    while variables:
        costs, pruned = without_barren(network, fixed, variables)
        group = variables[: _group_size(costs, pruned, variables)]
        table, cell = _log_table(costs, pruned, group, limits), tuple(event[group])
        inside, table[cell] = float(table[cell]), -inf
        outside = float(np.logaddexp(outside, log_sum(table)))
        fixed[group], variables = event[group], variables[len(group) :]
    return Split(inside, outside)


def log_sum(logarithms: Floats) -> float:
    top = float(logarithms.max())
    return top if top == -inf else top + float(np.log(np.exp(logarithms - top).sum()))


def sum_out(plan: Plan, limits: Limits) -> Plan:
    """Carry out a plan in which every step is a sum."""
    return eliminate(plan, np.ones(len(plan.steps.variable)), memory=limits.memory, check=limits.check)


def _group_size(costs: FactorGraph, fixed: Ints, variables: list[int]) -> int:
    """How many of the variables to take in one table: as many as cost less than a sum for each would."""
    size = max(1, int((np.log2(costs.cardinalities[variables] + 0.1).cumsum() <= 14).sum()))
    if size == 1 or len(costs.tables) < 1000:
        return size
    graph = condition(costs, fixed).graph
    alone = min_fill(graph).cells
    while size > 1 and min_fill(graph, keep=mask_of(len(fixed), variables[:size])).cells > size * (alone + FEW_CELLS):
        size //= 2
    return size


def _log_table(costs: FactorGraph, fixed: Ints, variables: list[int], limits: Limits) -> Floats:
    """By elimination; where its tables would not fit in memory, for each state of one variable in turn."""
    shape = costs.cardinalities[variables]
    part = condition(costs, fixed)
    if part.impossible:
        return np.full(shape, -inf)
    order = best_order(part.graph, keep=mask_of(len(fixed), variables), check=limits.check)
    if order.cells > MOST_CELLS:
        raise LimitError(
            f"The network is too densely connected: summing over it would take {order.cells:.2g} steps, "
            f"and the limit is {MOST_CELLS:.0g}."
        )
    plan = plan_elimination(part.graph, order.variables)
    if 2 * plan.bytes <= limits.memory or order.cells <= FEW_CELLS or order.width == 0:
        return _read_table(plan, part, variables, shape, limits)
    table, cut, fixed = np.full(shape, -inf), _most_entangled(plan), fixed.copy()
    for fixed[cut] in states_left(part, cut):
        limits.check()
        np.logaddexp(table, _log_table(costs, fixed, variables, limits), out=table)
    return table


def _read_table(plan: Plan, part: Conditioned, variables: list[int], shape: Ints, limits: Limits) -> Floats:
    if not variables:
        return np.array(0.0 - least_cost(sum_out(plan, limits._replace(memory=inf))))
    temperatures = np.ones(len(plan.order) + 1)
    temperatures[-1] = 0
    plan = with_steps(plan, [bucket_factors(plan, -1)], [variables], [variables])
    graph = eliminate(plan, temperatures, check=limits.check).graph
    found = -graph.table(graph.factor_count - 1)
    if found.shape == tuple(shape):
        return found
    table = np.full(shape, -inf)
    table[np.ix_(*(states_left(part, variable) for variable in variables))] = found
    return table


def states_left(part: Conditioned, variable: int) -> Ints:
    start = part.domains.start[variable]
    return part.domains.states[start : start + part.domains.sizes[variable]]


def _most_entangled(plan: Plan) -> int:
    """The variable that occurs in the most cells of messages."""
    graph, first = plan.graph, plan.originals
    weights = np.diff(graph.table_start[first:]).repeat(np.diff(graph.scope_start[first:]))
    return int(np.bincount(graph.scopes[graph.scope_start[first] : graph.scope_start[-1]], weights).argmax())
