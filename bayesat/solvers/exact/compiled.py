"""The compiled routes: encode the problem, hand it to a library solver, and decode what comes back."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from math import inf
from typing import Any

from bayesat import clock
from bayesat.encoders.network_clauses import encode_clauses
from bayesat.encoders.network_program import encode_program
from bayesat.errors import LimitError
from bayesat.inference.presolve import Prepared
from bayesat.problems.linear import ILP, MaxSat
from bayesat.problems.mpe import MPE
from bayesat.reductions.maxsat_ilp import maxsat_to_ilp
from bayesat.reductions.mpe_common import prepare
from bayesat.solvers.backends.channel import Channel, memory_taken
from bayesat.solvers.run import TOLERANCE, Run

#: Roughly what an encoded table entry takes up, in Python and in the library together.
_BYTES_PER_ENTRY = 2000

BackEnd = Callable[[Any, Channel], bool]
#: One attempt by a route, given its threads and the time on `clock` at which to give up.
Attempt = Callable[[int, float], None]


def rc2(problem: MPE | MaxSat, run: Run, presolve: bool = True) -> None:
    compile_route("rc2", problem, run, presolve)(run.threads, inf)


def cp_sat(problem: MPE | MaxSat | ILP, run: Run, presolve: bool = True) -> None:
    compile_route("cp-sat", problem, run, presolve)(run.threads, inf)


def mip(problem: MPE | MaxSat | ILP, run: Run, presolve: bool = True) -> None:
    compile_route("mip", problem, run, presolve)(run.threads, inf)


def compile_route(route: str, problem: MPE | MaxSat | ILP, run: Run, presolve: bool = True) -> Attempt:
    solve_model = _back_end(route, isinstance(problem, MPE) and presolve)
    memory_taken(run)
    if isinstance(problem, MPE):
        return _mpe_attempt(route, solve_model, prepare(problem, presolve), run)
    model: Any = problem.program if isinstance(problem, ILP) else problem.clauses
    names = model.variables
    if isinstance(problem, MaxSat) and route != "rc2":
        # The program's first columns are the clauses' variables, and its objective is their falsified weight.
        target = maxsat_to_ilp(problem).target
        assert isinstance(target, ILP)
        model = target.program

    def offer(values: Sequence[int]) -> None:
        assignment = dict(zip(names, values, strict=False))
        if (exact := problem.exact(assignment)) is not None:
            run.offer_exact(assignment, exact, route)

    def attempt(threads: int, deadline: float) -> None:
        if solve_model(model, Channel(run, offer, run.tighten, threads, deadline)):
            run.prove(route, exactly=True)

    return attempt


def _mpe_attempt(route: str, solve_model: BackEnd, prepared: Prepared, run: Run) -> Attempt:
    if (needed := len(prepared.costs.tables) * _BYTES_PER_ENTRY) > run.memory:
        raise LimitError(
            f"{route} would need about {needed / 1e9:.3g} GB: use the solver auto, or raise the memory setting."
        )
    run.check()
    encoding = (encode_clauses if route == "rc2" else encode_program)(prepared.costs, tight=True, check=run.check)
    rounding = encoding.rounding

    def offer(values: Sequence[int]) -> None:
        run.offer(prepared.lift(encoding.states(values)), route=route)

    def tighten(weight: float) -> None:
        run.tighten(rounding.error - rounding.cost(weight))

    def attempt(threads: int, deadline: float) -> None:
        run.check()
        channel = Channel(run, offer, tighten, threads, deadline, rounding.scale * TOLERANCE / 4)
        if solve_model(encoding.model, channel):
            run.prove(route)

    return attempt


@cache
def _back_end(route: str, with_engine: bool) -> BackEnd:
    with clock.stopped():
        if with_engine:
            import_module("bayesat.inference.decoding")
        return import_module(f"bayesat.solvers.backends.{route.replace('-', '_')}").solve_model
