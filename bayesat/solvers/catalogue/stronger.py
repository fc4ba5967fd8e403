"""Heuristics that go beyond the papers."""

from functools import partial

from bayesat.solvers.catalogue.entry import Solver

_weighting = partial(Solver, "clause-weighting", exact=False, default_evaluations=1_000_000)

ROWS: list[Solver] = [
    Solver(
        "ant-plus",
        ("mpe",),
        "ants.plus:ant_plus",
        "MAX-MIN ants that see the evidence, with local search by blocks",
        exact=False,
        default_evaluations=3000,
    ),
    _weighting(("mpe",), "local.clause_search:solve_mpe", "weighted MAX-SAT, by local search with dynamic weights"),
    _weighting(("maxsat",), "local.clause_search:solve_maxsat", "local search with dynamic clause weights"),
]
