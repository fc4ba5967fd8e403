"""Truth tables as integers: bit a is the value under assignment a. For a few variables nothing is faster."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from bayesat.inference.counting.instance import Instance
from bayesat.inference.counting.steps import TURN, Steps
from bayesat.models.formula import Clause

MOST_TABLE_VARIABLES = 20
#: Variables with odds of their own are weighed by class, up to this many classes of assignments.
_MOST_CLASSES = 32


class Tables:
    """Tables over an instance's drawn and inner variables. The inner ones take the highest bits of an assignment."""

    def __init__(self, instance: Instance) -> None:
        drawn = sorted(instance.drawn, key=lambda variable: instance.weights[variable])
        self._odds = [instance.weights[variable] for variable in drawn]
        self._total = instance.total(drawn)
        self._count = len(drawn) + len(instance.inner)
        self.full = (1 << 2**self._count) - 1
        self._columns: dict[int, int] = {}
        column = self.full
        for place, variable in reversed(list(enumerate([*drawn, *instance.inner]))):
            column ^= column << 2**place & self.full
            self._columns[-variable], self._columns[variable] = column, column ^ self.full
        #: The assignments to the lowest `_classed` variables, by weight.
        self._classes, self._classed = {1: 1}, 0
        for false, true in self._odds:
            classes: dict[int, int] = defaultdict(int)
            for weight, members in self._classes.items():
                classes[weight * false] |= members
                classes[weight * true] |= members << 2**self._classed
            if len(classes) > _MOST_CLASSES:
                break
            self._classes, self._classed = classes, self._classed + 1
        #: The work of one operation on a table, and of one `share`.
        self.operation_work = 1 + 2**self._count // 40000
        self.share_work = (2 ** (len(drawn) - self._classed) + 4 * self.operation_work) * len(self._classes) // 4 + 3

    def of(self, clauses: Iterable[Clause]) -> Steps[int]:
        table, work = self.full, 0
        for clause in clauses:
            satisfying = 0
            for literal in clause:
                satisfying |= self._columns[literal]
            table &= satisfying
            if (work := work + self.operation_work) > TURN:
                yield work
                work = 0
        yield work
        return table

    def share(self, table: int) -> Fraction:
        for place in reversed(range(len(self._odds), self._count)):
            table = table >> 2**place | table & (1 << 2**place) - 1
        parts = {table: 1}
        for place in reversed(range(self._classed, len(self._odds))):
            halves: dict[int, int] = defaultdict(int)
            (false, true), low = self._odds[place], (1 << 2**place) - 1
            for part, weight in parts.items():
                halves[part & low] += weight * false
                halves[part >> 2**place] += weight * true
            parts = halves
        classes = self._classes.items()
        weights = (
            factor * sum(w * (part & members).bit_count() for w, members in classes) for part, factor in parts.items()
        )
        return Fraction(sum(weights), self._total)
