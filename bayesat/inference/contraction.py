"""Wide sums as matrix products, for as long as floats are sure to hold every entry.

Elimination stores a table after each variable. A product of two tables sums all the variables that only those two
hold at once, and at the speed of BLAS. That matters most where many variables are kept, as in a joint table.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, islice
from math import inf, log, prod
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bayesat.inference.extension import with_factors
from bayesat.inference.ordering import min_fill
from bayesat.models.graph import Bools, FactorGraph, Floats, Ints

#: The most by which the logarithms of a table's positive entries may differ: products then never underflow.
_MOST_SPREAD = 650.0
#: Multiplications that take as long as moving one cell does.
_PRODUCTS_PER_CELL = 40
#: Scheduling a product, or setting it up, takes as long as moving this many cells.
_CELLS_PER_STEP = 10_000
_MOST_TRIES = 200
#: No order would bring this much work within reach.
_HOPELESS = 1e14


class Schedule(NamedTuple):
    #: Each step multiplies two tables, by number, into a new one over the given variables.
    steps: list[tuple[int, int, frozenset[int]]]
    #: In cells moved.
    work: float
    #: The most cells held at once.
    peak: float
    #: The variables of the largest table.
    widest: frozenset[int]


class _Table(NamedTuple):
    """exp(scale) * cells, whose positive entries lie between exp(-spread) and 1."""

    scope: list[int]
    cells: Floats
    scale: float
    spread: float


def best_schedule(graph: FactorGraph, keep: Bools, check: Callable[[], None]) -> Schedule:
    """Try orders for as long as that is cheap beside the products themselves."""
    kept = np.flatnonzero(keep & (graph.cardinalities > 1)).tolist()
    # The kept variables meet in the end anyway, so an edge between two of them should cost an order nothing.
    graphs, random = (graph, with_factors(graph, [kept])), np.random.default_rng(0)
    best = _schedule(graph, min_fill(graph, keep=keep).variables, frozenset(kept))
    for tries in range(1, _MOST_TRIES):
        if not 3 * tries * _CELLS_PER_STEP * graph.factor_count < best.work < _HOPELESS:
            break
        check()
        order = min_fill(graphs[tries % 2], keep=keep, random=random)
        best = min(best, _schedule(graph, order.variables, frozenset(kept)), key=lambda schedule: schedule.work)
    return best


# Products are a small part of the time, and a solver must not use more threads than it is given.
@threadpool_limits.wrap(limits=1, user_api="blas")
def contract(graph: FactorGraph, schedule: Schedule, variables: list[int], check: Callable[[], None]) -> Floats | None:
    """ln of the sum over all but `variables`, with an axis for each. None if floats might underflow."""
    tables = {factor: _exponentiated(graph, factor) for factor in range(graph.factor_count)}
    for number, (left, right, scope) in enumerate(schedule.steps, graph.factor_count):
        check()
        pair = [tables.pop(left), tables.pop(right)]
        if pair[0].spread + pair[1].spread > _MOST_SPREAD:
            pair = [table._replace(spread=_spread(table.cells)) if table.spread < inf else table for table in pair]
            if pair[0].spread + pair[1].spread > _MOST_SPREAD:
                return None
        tables[number] = _multiply(pair, scope, graph.cardinalities.tolist())
    (last,) = tables.values()
    held = [variable for variable in variables if variable in last.scope]
    cells = last.cells.transpose([last.scope.index(variable) for variable in held])
    cells = cells.reshape([graph.cardinalities[variable] if variable in held else 1 for variable in variables])
    # A variable that no factor mentions multiplies the sum by its number of states.
    absent = np.ones(graph.variable_count, np.bool_)
    absent[graph.scopes], absent[variables] = False, False
    scale = last.scale + np.log(graph.cardinalities[absent]).sum()
    with np.errstate(divide="ignore"):
        return np.add(np.log(cells), scale, out=np.empty(graph.cardinalities[variables]))


def _schedule(graph: FactorGraph, order: Ints, kept: frozenset[int]) -> Schedule:
    """Go through the order, and join the tables that hold each variable: first those that make the smallest table."""
    cardinalities = graph.cardinalities.astype(float).tolist()
    scopes = [frozenset(graph.scope(factor).tolist()) for factor in range(graph.factor_count)]
    holders: dict[int, set[int]] = {-1: set(range(len(scopes)))}
    for number, scope in enumerate(scopes):
        for variable in scope:
            holders.setdefault(variable, set()).add(number)

    def cells(scope: frozenset[int]) -> float:
        return prod(cardinalities[variable] for variable in scope)

    sizes = [cells(scope) for scope in scopes]
    steps, work, held, peak = [], 0.0, sum(sizes), 0.0
    for variable in [*order.tolist(), -1]:
        while len(group := holders.get(variable, set())) > 1:
            few = sorted(islice(group, 64), key=sizes.__getitem__)[:5]
            pair = min(combinations(few, 2), key=lambda two: cells(scopes[two[0]] | scopes[two[1]]))
            joint = scopes[pair[0]] | scopes[pair[1]]
            scope = frozenset(member for member in joint if member in kept or not holders[member].issubset(pair))
            for member in (*joint, -1):
                holders[member].difference_update(pair)
            for member in (*scope, -1):
                holders[member].add(len(scopes))
            scopes.append(scope)
            sizes.append(cells(scope))
            steps.append((*pair, scope))
            inputs = sizes[pair[0]] + sizes[pair[1]]
            work += _CELLS_PER_STEP + inputs + sizes[-1] / 2 + cells(joint) / _PRODUCTS_PER_CELL
            peak, held = max(peak, held + inputs + sizes[-1]), held - inputs + sizes[-1]
    return Schedule(steps, work, peak, scopes[sizes.index(max(sizes))])


def _exponentiated(graph: FactorGraph, factor: int) -> _Table:
    costs = graph.table(factor)
    finite = costs[costs < inf]
    least, spread = (float(finite.min()), float(np.ptp(finite))) if finite.size else (0.0, 0.0)
    cells = np.asarray(np.exp(least - costs))
    return _Table(graph.scope(factor).tolist(), cells, -least, spread if spread < _MOST_SPREAD else inf)


def _spread(cells: Floats) -> float:
    return -log(cells.min(where=cells > 0, initial=1.0))


def _multiply(pair: list[_Table], scope: frozenset[int], cardinalities: list[int]) -> _Table:
    """As a stack of matrix products. The larger table keeps the order of its axes as far as it can."""
    small, large = sorted((_summed(table, scope, other) for table, other in (pair, pair[::-1])), key=_cell_count)
    pair.clear()
    stacked = [variable for variable in large.scope if variable in small.scope and variable in scope]
    summed = [variable for variable in large.scope if variable not in scope]
    rows = [variable for variable in small.scope if variable not in large.scope]
    columns = [variable for variable in large.scope if variable not in small.scope]

    def matrices(table: _Table, *groups: Sequence[int]) -> Floats:
        cells = table.cells.transpose([table.scope.index(variable) for group in groups for variable in group])
        return cells.reshape([prod(cardinalities[variable] for variable in group) for group in groups])

    left, right = matrices(small, stacked, rows, summed), matrices(large, stacked, summed, columns)
    cells = left * right if left.shape[2] == 1 else left @ right
    top = float(cells.max()) or 1.0
    cells *= 1 / top
    axes = stacked + rows + columns
    spread = max(0.0, small.spread + large.spread + log(top))
    return _Table(axes, cells.reshape([cardinalities[v] for v in axes]), small.scale + large.scale + log(top), spread)


def _summed(table: _Table, scope: frozenset[int], other: _Table) -> _Table:
    """Without the variables that no other table holds."""
    alone = tuple(axis for axis, variable in enumerate(table.scope) if variable not in {*scope, *other.scope})
    if not alone:
        return table
    rest = [variable for axis, variable in enumerate(table.scope) if axis not in alone]
    return table._replace(scope=rest, cells=np.asarray(table.cells.sum(axis=alone)))


def _cell_count(table: _Table) -> int:
    return table.cells.size
