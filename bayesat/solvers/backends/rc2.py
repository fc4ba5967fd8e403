"""Weighted clauses by pysat's RC2: core-guided search, heaviest clauses first."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import WCNF

from bayesat.models.clauses import WeightedClauses
from bayesat.models.formula import Clause
from bayesat.solvers.backends.channel import Channel
from bayesat.solvers.run import OutOfBudgetError


def solve_model(clauses: WeightedClauses, channel: Channel) -> bool:
    if () in clauses.hard:
        return True
    stopping = False

    def loaded(source: Iterable[Clause]) -> Iterator[list[int]]:
        """Copies, since RC2 edits its clauses. Loading a million takes seconds, so it can be stopped too."""
        for clause in source:
            if stopping:
                raise OutOfBudgetError
            yield list(clause)

    formula = WCNF()
    formula.nv = len(clauses.variables)
    # RC2 raises on an empty soft clause: that is a cost which every assignment pays.
    formula.hard, formula.soft = loaded(clauses.hard), loaded(filter(None, clauses.soft))
    formula.wght = [weight for clause, weight in zip(clauses.soft, clauses.weights, strict=True) if clause]
    unavoidable = sum(clauses.weights) - sum(formula.wght)

    def report(model: Sequence[int]) -> None:
        true = set(model)
        channel.found([number in true for number in range(1, formula.nv + 1)])

    # The stratified solver needs soft clauses, and gains nothing where all weigh the same. Its default rule leaves
    # a network's many different weights in one stratum; "full" also splits them into clusters.
    # That rule averages weights in floats, so huge ones do without it.
    strata = {"blo": "full" if sum(formula.wght) < 1e300 else "div"} if len(set(formula.wght)) > 1 else {}

    class Solver(RC2Stratified if strata else RC2):  # type: ignore[misc]
        def _call_oracle(self, assumptions: Sequence[int] = (), expect_interrupt: bool = False) -> bool | None:
            # RC2 would take an interrupted call for a refutation, and leaves its inner calls uninterruptible.
            satisfiable = None if stopping else self.oracle.solve_limited(assumptions, expect_interrupt=True)
            if stopping:
                raise OutOfBudgetError
            if expect_interrupt:
                channel.bounded(unavoidable + self.cost)
                if satisfiable:
                    report(self.oracle.get_model())
            return satisfiable

    solvers: list[Solver] = []

    def work() -> bool:
        with suppress(OutOfBudgetError):
            solver = Solver(formula, solver="g4", adapt=len(formula.wght) < 5000, exhaust=True, minz=True, **strata)
            solvers.append(solver)
            # The hard clauses alone give a first answer, or show that there is none.
            if solver._call_oracle(expect_interrupt=True) and solver.compute(expect_interrupt=True) is None:
                raise RuntimeError("RC2 found no optimum of satisfiable clauses. This is a bug in bayesat.")
            return True
        return False

    def stop() -> None:
        nonlocal stopping
        stopping = True
        for solver in solvers:
            solver.oracle.interrupt()

    return channel.supervise(work, stop)
