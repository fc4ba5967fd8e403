"""MPE by rounds of growing effort: a better order, larger mini-buckets, and a search under their bounds.

A round ends in plain elimination once that is no dearer than the round itself. Effort is counted in table cells, not
seconds, so a run repeats exactly.
"""

from collections.abc import Iterator
from math import inf

from bayesat.inference.conditioning import Conditioned, condition
from bayesat.inference.decoding import decode, least_cost
from bayesat.inference.elimination import eliminate
from bayesat.inference.ordering import CELLS_PER_ORDERED_VARIABLE, better_orders, min_fill
from bayesat.inference.planning import Plan, plan_elimination
from bayesat.inference.search import CACHE_ENTRY_BYTES, Search
from bayesat.models.graph import FactorGraph, Ints
from bayesat.problems.mpe import MPE
from bayesat.solvers.exact.mpe_ranking import rank
from bayesat.solvers.run import TOLERANCE, Run

_GROWTH = 6
#: A search node takes about as long as this many table cells.
_CELLS_PER_NODE = 50
#: The share of a round that goes into trying orders.
_ORDERING_SHARE = 0.5
#: Elimination is taken if it costs at most this many rounds' tables.
_ELIMINATION_MARGIN = 4
_MOST_CACHE_ENTRIES = 1 << 24


def branch_and_bound(problem: MPE, run: Run) -> None:
    for _ in rounds(problem, run, run.memory):
        pass


def rounds(problem: MPE, run: Run, memory: int) -> Iterator[float]:
    """Work until the run is proved, pausing after each round that fails with the effort that it took."""
    conditioned = condition(problem.network.costs, problem.observed)
    if conditioned.impossible:
        return run.prove("presolve")
    graph = conditioned.graph
    order = min_fill(graph)
    orders = better_orders(graph, order, run.seed)
    effort = 2.0 * len(graph.tables) + 200.0 * len(order.variables) + 5000
    cache_entries = min(_MOST_CACHE_ENTRIES, memory // (8 * CACHE_ENTRY_BYTES))
    room = memory - cache_entries * CACHE_ENTRY_BYTES
    search = None
    while True:
        if search is None:
            for _ in range(int(_ORDERING_SHARE * effort / (CELLS_PER_ORDERED_VARIABLE * (len(order.variables) + 50)))):
                run.check()
                if order.cells > _ELIMINATION_MARGIN * effort:
                    order = next(orders)
            whole = plan_elimination(graph, order.variables)
            fits = whole.work <= _ELIMINATION_MARGIN * effort and whole.bytes <= room
            plan = eliminate(whole if fits else _largest_plan(graph, order.variables, effort, room), check=run.check)
            route = "elimination" if plan.exact else "branch-and-bound"
            _offer(run, conditioned, decode(plan), route)
            if _closes(run, least_cost(plan)) or plan.exact:
                break
            search = Search(whole, plan, min(cache_entries, int(effort / _CELLS_PER_NODE)))
            ceiling = _cost(run)
            search.start(ceiling)
        if _cost(run) < ceiling and run.route != route:
            # Another route has found something better to prune against.
            search.start(ceiling := _cost(run))
        if _advance(search, int(effort / _CELLS_PER_NODE), conditioned, run):
            break
        # Once the tables cannot grow much, the search that is under way is the best use of the time.
        if plan.bytes * 2 < room:
            search = None
            del plan
        if not run.top:
            yield effort
        effort *= _GROWTH
    rank(problem, run, conditioned, plan, branch_and_bound)
    run.prove(route)


def _largest_plan(graph: FactorGraph, order: Ints, effort: float, room: int) -> Plan:
    """Mini-buckets as large as the effort and the memory allow, to within a factor of two."""
    most_cells = min(effort, room) / 32
    while True:
        plan = plan_elimination(graph, order, most_cells)
        excess = max(plan.work / effort, plan.bytes / room)
        if excess <= 1 or most_cells < 4:
            return plan
        most_cells /= max(2.0, excess)


def _advance(search: Search, nodes: int, conditioned: Conditioned, run: Run) -> bool:
    """Search for about so many more nodes. True if that settles the problem."""
    goal, finished = search.nodes + nodes, False
    while not finished and search.nodes < goal and not run.proved:
        run.check()
        before = search.nodes
        finished = search.advance(min(goal - before, 1 << 17, run.most_evaluations - run.evaluations))
        run.evaluations += search.nodes - before
        _offer(run, conditioned, search.assignment(), "branch-and-bound", counted=False)
    return run.proved or (finished and _closes(run, search.lower_bound))


def _offer(run: Run, conditioned: Conditioned, states: Ints, route: str, counted: bool = True) -> None:
    run.evaluations += counted
    run.offer(conditioned.original(states), route=route)


def _cost(run: Run) -> float:
    return inf if run.value is None else -run.value


def _closes(run: Run, least: float) -> bool:
    """Record a lower bound on the cost. True if the best assignment meets it."""
    run.tighten(-least)
    return least >= _cost(run) - TOLERANCE / 4
