"""Linear programs by OR-Tools' CP-SAT, which works in exact integers."""

from collections.abc import Callable, Iterator
from operator import mul

# The layer below `cp_model`, which would import pandas and build the model term by term.
from ortools.sat.python import cp_model_helper as cp

from bayesat.errors import LimitError
from bayesat.models.program import LinearProgram
from bayesat.solvers.backends.channel import Channel
from bayesat.solvers.backends.objective import WholeObjective, largest_number, whole_objective

_LARGEST = 2**63 - 1
_TOO_LARGE = "The numbers are too large for CP-SAT's 64-bit integers: use smaller ones, or another solver."
#: CP-SAT reports its bounds as floats, which count exactly up to here.
_EXACT_FLOATS = 2**53


def solve_model(program: LinearProgram, channel: Channel) -> bool:
    objective = whole_objective(program)
    if max(map(abs, [*objective.costs, largest_number(program)])) > _LARGEST:
        raise LimitError(_TOO_LARGE)
    model, text = cp.CpModelProto(), "\n".join(_model_text(program, objective, channel.run.check))
    if not model.parse_text_format(text) or cp.CpSatHelper.validate_model(model):
        raise LimitError(_TOO_LARGE)
    parameters = cp.SatParameters()
    parameters.num_workers = channel.threads if channel.run.budget.evaluations is None else 1
    parameters.random_seed = channel.run.seed % 2**31
    parameters.absolute_gap_limit = parameters.relative_gap_limit = 0.0
    parameters.linearization_level = 2
    parameters.catch_sigint_signal = False

    class Reporter(cp.SolutionCallback):
        def OnSolutionCallback(self) -> None:
            channel.found(list(self.Response().solution))

    def report_bound(bound: float) -> None:
        if abs(bound) < _EXACT_FLOATS:
            channel.bounded(objective.original(bound))

    solver, reporter = cp.SolveWrapper(), Reporter()
    solver.set_parameters(parameters)
    solver.add_solution_callback(reporter)
    solver.add_best_bound_callback(report_bound)

    def work() -> bool:
        response = solver.solve(model)
        if response.status == cp.OPTIMAL:
            channel.found(list(response.solution))
            # The status rests on a comparison of floats; the integer bound is exact.
            if response.inner_objective_lower_bound != sum(map(mul, objective.costs, response.solution)):
                raise LimitError(_TOO_LARGE)
            return True
        return response.status == cp.INFEASIBLE

    return channel.supervise(work, solver.stop_search)


def _model_text(program: LinearProgram, objective: WholeObjective, check: Callable[[], None]) -> Iterator[str]:
    for lower, upper in zip(program.lower, program.upper, strict=True):
        yield f"variables{{domain:[{lower},{upper}]}}"
    for columns, coefficients, sense, limit in program.constraints:
        check()
        domain = [-_LARGEST - 1 if sense == "<=" else limit, _LARGEST if sense == ">=" else limit]
        yield f"constraints{{linear{{vars:{list(columns)} coeffs:{list(coefficients)} domain:{domain}}}}}"
    if charged := [column for column, cost in enumerate(objective.costs) if cost]:
        yield f"objective{{vars:{charged} coeffs:{[objective.costs[column] for column in charged]}}}"
