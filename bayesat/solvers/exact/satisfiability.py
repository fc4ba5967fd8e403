"""SAT, by conflict-driven clause learning on the formula's Tseitin clauses."""

from bayesat.inference.counting.sat import find_model
from bayesat.inference.counting.steps import finish
from bayesat.models.tseitin import tseitin
from bayesat.problems.boolean import Sat
from bayesat.solvers.run import Run


def solve(problem: Sat, run: Run) -> None:
    model = finish(find_model(tseitin(problem.formula)[0]), run.check)
    if model is not None:
        assignment = {name: number in model for number, name in enumerate(problem.formula.variables, 1)}
        if not problem.formula.evaluate(assignment):
            raise RuntimeError("The SAT solver's model does not satisfy the formula. This is a bug in bayesat.")
        run.evaluations += 1
        run.offer_exact(assignment, 1)
    run.prove("cdcl", exactly=True)
