"""Linear programs by SCIP, inside OR-Tools. It works in floats, so it proves only where they are fine enough."""

from math import inf

from ortools.linear_solver import linear_solver_pb2, pywraplp

from bayesat.errors import LimitError
from bayesat.models.program import LinearProgram
from bayesat.solvers.backends.channel import Channel
from bayesat.solvers.backends.objective import largest_number, whole_objective

#: What matters to the caller is scaled to this, well above SCIP's tolerances.
_RESOLVED = 1e-3
#: Past these, in units of what matters and of 1, SCIP's tolerances could hide a better solution or a violation.
_MOST_OBJECTIVE, _MOST_COEFFICIENT = 2e11, 1e5
_TOO_WIDE = "The numbers span more than SCIP's floats can tell apart: use the solver cp-sat."
_SETTINGS = "misc/catchctrlc = FALSE\nlimits/absgap = 0\nnumerics/epsilon = 1e-12\nrandomization/randomseedshift = {}"


def solve_model(program: LinearProgram, channel: Channel) -> bool:
    objective = whole_objective(program)
    matters = max(1.0, channel.resolution / abs(objective.unit)) if channel.resolution > 1 else 1
    steepest = max(map(abs, objective.costs), default=0)
    if steepest > _MOST_OBJECTIVE * matters or largest_number(program) > _MOST_COEFFICIENT:
        raise LimitError(_TOO_WIDE)
    factor = _RESOLVED / matters if matters > 1 else 1.0
    model = linear_solver_pb2.MPModelProto()
    for lower, upper, cost in zip(program.lower, program.upper, objective.costs, strict=True):
        model.variable.add(lower_bound=lower, upper_bound=upper, objective_coefficient=cost * factor, is_integer=True)
    for columns, coefficients, sense, limit in program.constraints:
        channel.run.check()
        lower_bound, upper_bound = -inf if sense == "<=" else limit, inf if sense == ">=" else limit
        model.constraint.add(
            var_index=columns, coefficient=coefficients, lower_bound=lower_bound, upper_bound=upper_bound
        )
    solver = pywraplp.Solver.CreateSolver("SCIP")
    if error := solver.LoadModelFromProto(model):
        raise LimitError(f"SCIP cannot take this program ({error}): use the solver cp-sat.")
    solver.SetSolverSpecificParametersAsString(_SETTINGS.format(channel.run.seed % 2**31))
    if channel.seconds < 1e6:
        solver.SetTimeLimit(max(1, int(1000 * channel.seconds)))
    parameters = pywraplp.MPSolverParameters()
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0.0)

    def work() -> bool:
        status = solver.Solve(parameters)
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            return status == solver.INFEASIBLE
        values = [round(variable.solution_value()) for variable in solver.variables()]
        if program.value(values) is None:
            raise LimitError(_TOO_WIDE)
        channel.found(values)
        bound = solver.Objective().BestBound() / factor
        if abs(bound) > _MOST_OBJECTIVE * matters:
            raise LimitError(_TOO_WIDE)
        channel.on_bound(objective.original(bound - matters / 2))
        return status == solver.OPTIMAL

    return channel.supervise(work, solver.InterruptSolve)
