"""`compare`: plans a study, runs what is not yet stored, and then proves the optima that no entrant proved."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from copy import deepcopy
from functools import lru_cache, partial
from itertools import product
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from bayesat.errors import InputError
from bayesat.problems.base import Problem
from bayesat.solvers.catalogue import solvers_for
from bayesat.solvers.run import Budget
from bayesat.solvers.solve import DEFAULT_MEMORY_GB, available_cores
from bayesat.studies.attempt import attempt
from bayesat.studies.entrants import Solvers, enter, line_up
from bayesat.studies.folder import PLAN, Folder
from bayesat.studies.instances import Problems, candidate_bits, enrol
from bayesat.studies.recipes import Recipe
from bayesat.studies.records import FAILURES, INTERRUPTED, Entrant, Job, Limits, Plan, Record
from bayesat.studies.study import Study

PROOF_SECONDS = 5.0
TIMEOUT_SECONDS = 30.0
#: Up to this many runs of bayesat's own solvers are not worth the start of worker processes.
_MOST_RUNS_IN_PROCESS = 50


def compare(
    problems: Problems,
    solvers: Solvers | None = None,
    time_limit: float | Iterable[float] | None = None,
    evaluations: int | Iterable[int] | None = None,
    seeds: int | Iterable[int] = 1,
    *,
    output: str | os.PathLike[str] | None = None,
    proof_time: float = PROOF_SECONDS,
    timeout: float = TIMEOUT_SECONDS,
    workers: int | None = None,
    scheduler: str | None = None,
    threads: int = 1,
    memory: float = DEFAULT_MEMORY_GB,
    retry: bool = False,
    progress: Callable[[str], None] = lambda text: None,
) -> Study:
    """Run every solver on every problem, for each budget and seed, and measure the results against the optimum.

    `problems` and `solvers` are one, a list, or a dict by name; no solvers means all. `seeds` is a count or a list.
    Runs are kept in the folder `output` and not made again, except the failed ones with `retry`.
    An optimum that no solver proves gets `proof_time` seconds from `auto`. A run has hung `timeout` seconds after its
    time limit or, without one, its last evaluation. `workers` is the number of processes, where 0 runs everything in
    this one, and `scheduler` the address of a Dask cluster. `threads` and `memory` (GB) are for each run.
    On Ctrl-C the finished runs are returned, with `Study.interrupted` set.

    >>> import bayesat
    >>> study = compare(bayesat.MPE(bayesat.load("sprinkler")), ["brute-force"])
    >>> [(row.solver, row.solved, row.gap) for row in study.rows]
    [('brute-force', True, 0.0)]
    """
    _check(proof_time, timeout, workers, threads, memory, scheduler)
    budgets, seed_list = _budgets(time_limit, evaluations), _seeds(seeds)
    enrolled = enrol(problems)
    first = enrolled[0][1]
    if solvers is None:
        entered = line_up(first.kind, max(candidate_bits(problem) for _, problem in enrolled), proof_time)
    else:
        entered = enter(solvers, first.kind)
    about = (first.kind, first.value_name, first.logarithmic, first.maximise, first.infeasible_text)
    instances, entrants = [instance for instance, _ in enrolled], [entrant for entrant, _ in entered]
    plan = Plan(*about, instances, entrants, budgets, seed_list, threads, memory)
    runner = _Runner(plan, None if output is None else Folder(Path(output)), workers, scheduler, timeout, progress)
    runner.problems = {instance.key: problem for instance, problem in enrolled}
    runner.add_solvers(entered)
    if retry:
        runner.records = {job: record for job, record in runner.records.items() if record.status not in FAILURES}
    interrupted = False
    try:
        runner.run([job for *_, job in plan.cells()], "Run")
        if proof_time and "auto" in solvers_for(plan.kind):
            runner.prove(proof_time)
    except KeyboardInterrupt:
        interrupted = True
    study = Study(plan, runner.records, runner.machines, interrupted)
    if output is not None and not interrupted:
        progress("Writing the report")
        study.save(output)
    return study


def open_study(folder: str | os.PathLike[str]) -> Study:
    """The study that was last run in a folder, as far as it got."""
    if not Path(folder, PLAN).is_file():
        raise InputError(f"{folder} holds no study: there is no {PLAN} in it.")
    stored = Folder(Path(folder))
    assert stored.plan is not None
    return Study(stored.plan, stored.records, stored.machines)


class _Runner:
    def __init__(
        self,
        plan: Plan,
        folder: Folder | None,
        workers: int | None,
        scheduler: str | None,
        timeout: float,
        progress: Callable[[str], None],
    ) -> None:
        self.plan, self.folder, self.progress = plan, folder, progress
        self.workers, self.scheduler, self.timeout = workers, scheduler, timeout
        self.problems: dict[str, Problem] = {}
        self.recipes: dict[str, Recipe] = {}
        self.labels: dict[str, str] = {}
        self.records = folder.records if folder else {}
        self.machines = folder.machines if folder else []
        if folder:
            from bayesat.studies.machine import machine

            folder.begin(plan)
            folder.meet(machine())

    def add_solvers(self, entered: Iterable[tuple[Entrant, Recipe]]) -> None:
        for entrant, recipe in entered:
            self.recipes[entrant.key], self.labels[entrant.key] = recipe, entrant.label

    def prove(self, seconds: float) -> None:
        [(auto, recipe)] = enter("auto", self.plan.kind)
        self.add_solvers([(auto, recipe)])
        settled = {
            job.instance
            for job, record in self.records.items()
            if record.proved or (job.solver == auto.key and (job.seconds or math.inf) >= seconds)
        }
        unsettled = [instance for instance in self.plan.instances if instance.key not in settled]
        self.run([self.plan.job(instance, auto, Limits(seconds), 0) for instance in unsettled], "Proof")

    def run(self, jobs: list[Job], what: str) -> None:
        jobs = [job for job in dict.fromkeys(jobs) if job not in self.records]
        if not jobs:
            return
        self.progress(f"{what} 1 of {len(jobs):,}: {self.labels[jobs[0].solver]}")
        with closing(self._records(jobs)) as records:
            for done, record in enumerate(records, 1):
                if record.status == INTERRUPTED:
                    raise KeyboardInterrupt
                if self.folder:
                    self.folder.add(record)
                self.records[record.job] = record
                if done < len(jobs):
                    self.progress(f"{what} {done + 1:,} of {len(jobs):,}: {self.labels[jobs[done].solver]}")

    def _records(self, jobs: list[Job]) -> Any:
        workers = self.workers
        if workers is None:
            quick = len(jobs) <= _MOST_RUNS_IN_PROCESS and all(self.recipes[job.solver].built_in for job in jobs)
            workers = 0 if quick and not self.folder else max(1, available_cores() // self.plan.threads)
        if workers == 0 and self.scheduler is None:
            return self._in_process(jobs)
        import cloudpickle

        from bayesat.studies.lanes import Task, run_on_cores

        pickled = lru_cache(1)(lambda key: cloudpickle.dumps(self.problems[key]))
        tasks = (Task(job, pickled(job.instance), self.recipes[job.solver]) for job in jobs)
        if self.scheduler is None:
            return run_on_cores(tasks, workers, self.timeout)
        from bayesat.studies.cluster import run_on_cluster

        return run_on_cluster(tasks, self.scheduler, self.timeout, self._meet)

    def _meet(self, machine: dict[str, Any]) -> None:
        if self.folder:
            self.folder.meet(machine)
        elif machine not in self.machines:
            self.machines.append(machine)

    def _in_process(self, jobs: list[Job]) -> Iterator[Record]:
        solvers = {key: recipe.unpack(self.plan.kind) for key, recipe in self.recipes.items()}
        for job in jobs:
            problem = self.problems[job.instance]
            copy = None if self.recipes[job.solver].built_in else partial(deepcopy, problem)
            yield attempt(job, problem, solvers[job.solver], copy)


def _check(
    proof_time: float, timeout: float, workers: int | None, threads: int, memory: float, scheduler: str | None
) -> None:
    if scheduler is not None and workers is not None:
        raise InputError("A cluster has its own workers: give a scheduler or a number of workers, not both.")
    least = {"The proof time": 0, "The timeout": 0.01, "Workers": 0, "Threads": 1, "Memory": 1e-6}
    for (name, bound), value in zip(least.items(), (proof_time, timeout, workers or 0, threads, memory), strict=True):
        if not bound <= value < 2**63:
            raise InputError(f"{name} cannot be {value}: it must be a number from {bound} up.")


def _budgets(time_limit: Any, evaluations: Any) -> list[Limits]:
    def listed(given: Any) -> list[Any]:
        values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        for value in values:
            if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
                raise InputError(f"A budget is a finite number or a list of them, not {value!r}.")
        return values or [None]

    budgets = []
    for seconds, count in product(listed(time_limit), listed(evaluations)):
        Budget(seconds, count)
        budgets.append(Limits(seconds and float(seconds), count and int(count)))
    return list(dict.fromkeys(budgets))


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    listed = list(range(seeds) if isinstance(seeds, Integral) else seeds if isinstance(seeds, Iterable) else ())
    if not listed or not all(isinstance(seed, Integral) and 0 <= seed < 2**63 for seed in listed):
        raise InputError("The seeds are a count of 1 or more, or a list of whole numbers from 0 up.")
    return list(dict.fromkeys(map(int, listed)))
