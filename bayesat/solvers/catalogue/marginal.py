"""Solvers for the problems that sum variables out: probability of evidence, marginal MAP and MRE."""

from bayesat.solvers.catalogue.entry import Solver

_EVIDENCE, _MAP, _MRE = ("evidence",), ("marginal-map",), ("mre",)
_LATTICE, _CLIMBS = "exact.relevance.solvers", "local.relevant"

ROWS: list[Solver] = [
    Solver("auto", _EVIDENCE, "exact.evidence:auto", "elimination, with conditioning where memory is short", True),
    Solver("elimination", _EVIDENCE, "exact.evidence:elimination", "sum-product variable elimination", True),
    Solver("auto", _MAP, "exact.marginal_map:auto", "elimination, or branch and bound where that is too wide", True),
    Solver("elimination", _MAP, "exact.marginal_map:elimination", "elimination with the query variables last", True),
    Solver("branch-and-bound", _MAP, "exact.marginal_map:branch_and_bound", "search over the query variables", True),
    Solver("hill-climbing", _MAP, "local.marginal_map:hill_climbing", "steepest ascent, with random restarts", False),
    Solver("tabu", _MAP, "local.marginal_map:tabu", "the best change to an assignment not yet visited", False),
    Solver("auto", _MRE, f"{_LATTICE}:branch_and_bound", "branch and bound", True, ranks=True),
    Solver("exhaustive", _MRE, f"{_LATTICE}:exhaustive", "scores every explanation", True, ranks=True),
    Solver("branch-and-bound", _MRE, f"{_LATTICE}:branch_and_bound", "prunes by a bound on the GBF", True, ranks=True),
    Solver("forward", _MRE, f"{_CLIMBS}:forward", "adds or changes one target at a time", False),
    Solver("forward-backward", _MRE, f"{_CLIMBS}:forward_backward", "forward, then backward from its result", False),
    Solver("partial-exhaustive", _MRE, f"{_CLIMBS}:partial_exhaustive", "exhausts the targets that forward set", False),
    Solver("backward", _MRE, f"{_CLIMBS}:backward", "drops or changes one target at a time", False),
]
