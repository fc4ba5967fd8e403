"""The solvers for counting and the majority problems: each method by itself, and a race of those that suit."""

from collections.abc import Callable

from bayesat import clock
from bayesat.errors import LimitError
from bayesat.inference.counting.components import search_components
from bayesat.inference.counting.instance import Instance, instance_of
from bayesat.inference.counting.portfolio import count
from bayesat.inference.counting.sat import find_model
from bayesat.inference.counting.simplify import lifted, simplify
from bayesat.inference.counting.steps import Steps, finish, race
from bayesat.problems.boolean import ShareProblem
from bayesat.solvers.exact.shares.bitset.fit import obstacle
from bayesat.solvers.exact.shares.dominance import by_diagram
from bayesat.solvers.exact.shares.exhaustive import by_enumeration
from bayesat.solvers.exact.shares.selection import by_selection
from bayesat.solvers.exact.shares.sweep import by_sweep
from bayesat.solvers.exact.shares.task import BoundReachedError, Task
from bayesat.solvers.run import Run

#: Dense formulas with more variables than this are worth loading the kernels for.
_MOST_WITHOUT_KERNELS = 24
#: The work that each other method gets before the kernels are loaded for a formula that is small or sparse.
_WORK_BEFORE_KERNELS = 200_000
#: With so few guards or outer variables, there are few enough outcomes to score them all.
_FEW_GUARDS, _FEW_OUTER = 16, 12


def _by_counting(task: Task, memory: int) -> Steps[None]:
    task.offer((yield from count(task.instance, memory)), (), "counting")


def _by_components(task: Task, memory: int) -> Steps[None]:
    """The search has no witness until it ends, so a SAT solver's model supplies a first one."""
    instance = task.instance
    if instance.outer and (model := (yield from find_model(instance.clauses))) is not None:
        chosen = sorted(instance.outer)[: len(instance.outer) - instance.spare]
        literals = [variable if variable in model else -variable for variable in chosen]
        task.offer((yield from count(instance.given(literals), memory)), literals, "components")
    task.offer(*(yield from search_components(task.instance, memory)), "components")


def _by_bitset(task: Task, memory: int) -> Steps[None]:
    if reason := obstacle(task.instance):
        raise LimitError(f"The solver bitset cannot take a formula with {reason}: use auto.")
    with clock.stopped():
        from bayesat.solvers.exact.shares.bitset.search import by_bitset
    return (yield from by_bitset(task, memory))


def _by_bitset_later(task: Task, memory: int) -> Steps[None]:
    yield _WORK_BEFORE_KERNELS
    yield from _by_bitset(task, memory)


_METHODS: dict[str, Callable[[Task, int], Steps[None]]] = {
    "counting": _by_counting,
    "components": _by_components,
    "diagram": by_diagram,
    "sweep": by_sweep,
    "selection": by_selection,
    "enumeration": by_enumeration,
    "bitset": _by_bitset,
}


def _handicaps(task: Task) -> dict[str, int]:
    """The methods that suit the instance. Each one's share of the work is inversely proportional to its handicap."""
    instance = task.instance
    if not instance.outer:
        return {"counting": 1, "enumeration": 1}
    if instance.spare:
        return {"diagram": 1, "components": 1, "enumeration": 1}
    if len(task.scorer.guards) <= _FEW_GUARDS or len(instance.outer) <= _FEW_OUTER:
        general = {"sweep": 1, "selection": 2, "diagram": 3, "components": 6, "enumeration": 2}
    else:
        general = {"diagram": 1, "components": 2, "selection": 2, "sweep": 6, "enumeration": 1}
    if obstacle(instance):
        return general
    if _wants_kernels(instance):
        return {"bitset": 1} | {name: 30 * handicap for name, handicap in general.items()}
    return general | {"bitset": 1}


def _wants_kernels(instance: Instance) -> bool:
    variables = len(instance.variables)
    return variables > _MOST_WITHOUT_KERNELS and instance.length > 7 * variables


def _solver(choose: Callable[[Task], dict[str, int]]) -> Callable[[ShareProblem, Run], None]:
    def solve(problem: ShareProblem, run: Run) -> None:
        task = _prepared(problem, run)
        handicaps = choose(task) if () not in task.instance.clauses else {"counting": 1}
        # An eighth is kept for the scorer.
        memory = run.memory * 7 // 8 // len(handicaps)

        def running(name: str) -> Steps[str]:
            later = name == "bitset" and len(handicaps) > 1 and not _wants_kernels(task.instance)
            yield from (_by_bitset_later if later else _METHODS[name])(task, memory)
            return name

        try:
            route = finish(race({running(name): handicap for name, handicap in handicaps.items()}), run.check)
        except BoundReachedError as reached:
            route = str(reached)
        task.prove(route)

    return solve


def _prepared(problem: ShareProblem, run: Run) -> Task:
    exists = problem.exists if problem.size else ()
    spare = len(exists) - problem.size
    original = instance_of(problem.formula, problem.probabilities, problem.inner, exists, spare)
    simplified = finish(simplify(original), run.check)
    if simplified.instance.outer and not spare:
        simplified = simplified._replace(instance=lifted(simplified.instance))
    return Task(problem, run, original, simplified)


auto = _solver(_handicaps)
components = _solver(lambda _: {"components": 1})
diagram = _solver(lambda _: {"diagram": 1})
sweep = _solver(lambda _: {"sweep": 1})
selection = _solver(lambda _: {"selection": 1})
enumeration = _solver(lambda _: {"enumeration": 1})
bitset = _solver(lambda _: {"bitset": 1})
