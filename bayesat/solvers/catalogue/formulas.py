"""Solvers for SAT, model counting and the majority problems."""

from bayesat.solvers.catalogue.entry import Solver

_SHARES = ("count", "majsat", "e-majsat", "ep-majsat")


def _method(name: str, kinds: tuple[str, ...], summary: str) -> Solver:
    return Solver(name, kinds, f"exact.shares.portfolio:{name}", summary, True)


ROWS: list[Solver] = [
    Solver("auto", ("sat",), "exact.satisfiability:solve", "conflict-driven clause learning", True),
    _method("auto", _SHARES, "a race of the exact methods that suit the formula"),
    _method("components", _SHARES, "search with components and caching"),
    _method("diagram", _SHARES, "a decision diagram, with dominance between settings"),
    _method("bitset", ("e-majsat",), "branch and bound on bit sets of draws, for dense formulas"),
    _method("sweep", ("e-majsat",), "all settings at once, merging those that leave the same formula"),
    _method("selection", ("e-majsat",), "clause selection, with a SAT solver proposing settings"),
    _method("enumeration", _SHARES, "the circuit on every assignment, by truth tables"),
]
