"""EP-MAJSAT from the table of shares of all full settings: leaving a variable to be drawn averages two halves."""

from fractions import Fraction
from itertools import product
from math import lcm

import numpy as np

from bayesat.inference.counting.steps import Steps, out_of_memory
from bayesat.solvers.exact.shares.task import Task

ROUTE = "lattice"


def by_lattice(task: Task, memory: int) -> Steps[None]:
    instance, outer = task.instance, sorted(task.instance.outer)
    size = len(outer) - instance.spare
    if 2 ** len(outer) * (200 + instance.total(instance.variables).bit_length()) > memory:
        raise out_of_memory("The table of all settings")
    shares = []
    for setting in product(*((-variable, variable) for variable in outer)):
        shares.append((yield from task.scorer.share(setting)))
    total = lcm(*{share.denominator for share in shares})
    weights = [share.numerator * (total // share.denominator) for share in shares]
    table = np.array(weights, dtype=np.int64 if total * instance.total(outer) < 2**63 else object)
    task.tighten(Fraction(max(weights), total), ROUTE)
    # A row for each setting of the variables that are chosen, a column for each of those that are undecided.
    stack: list[tuple[np.ndarray, int, int, tuple[int, ...]]] = [(table.reshape(1, -1), total, 0, ())]
    while stack:
        table, total, place, chosen = stack.pop()
        yield 10 + table.size // (10 if table.dtype == object else 300)
        top = Fraction(int(table.max()), total)
        if top <= task.best:
            continue
        if place == len(outer):
            row = int(table.argmax())
            task.offer(top, [v if row >> bit & 1 else -v for bit, v in enumerate(reversed(chosen))], ROUTE)
            continue
        if len(chosen) < size:
            stack.append((table.reshape(2 * len(table), -1), total, place + 1, (*chosen, outer[place])))
        if place - len(chosen) < instance.spare:
            (false, true), (low, high) = instance.weights[outer[place]], np.hsplit(table, 2)
            stack.append((low * false + high * true, total * (false + true), place + 1, chosen))
