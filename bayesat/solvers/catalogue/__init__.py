"""Every solver. The rows drive the command line, the contract tests and the reference docs."""

from functools import cache

from bayesat.names import match
from bayesat.problems.catalogue import PROBLEMS
from bayesat.solvers.catalogue import formulas, marginal, mpe, stronger
from bayesat.solvers.catalogue.entry import Solver

SOLVERS = [
    *mpe.ROWS,
    *stronger.ROWS,
    *marginal.ROWS,
    *formulas.ROWS,
    Solver("brute-force", tuple(PROBLEMS), "oracle:solve", "the definition, evaluated in fractions", True, ranks=True),
]


@cache
def solvers_for(kind: str) -> dict[str, Solver]:
    if kind not in PROBLEMS:
        # A user's own problem brings its definition, and that is all that the oracle needs.
        return {"auto": SOLVERS[-1], "brute-force": SOLVERS[-1]}
    return {solver.name: solver for solver in SOLVERS if kind in solver.kinds}


def find_solver(name: str, kind: str) -> Solver:
    solvers = solvers_for(kind)
    return solvers[match(name, list(solvers), f"solver for {kind}")]
