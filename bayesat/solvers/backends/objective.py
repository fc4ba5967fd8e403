"""A program's objective as the libraries want it: whole numbers, to be minimised."""

from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from bayesat.models.program import LinearProgram


class WholeObjective(NamedTuple):
    """The program's objective is `offset + unit * (costs . x)`."""

    costs: list[int]
    unit: Fraction
    offset: int | Fraction

    def original(self, value: float) -> float:
        return float(self.offset + self.unit * Fraction(value))


def whole_objective(program: LinearProgram) -> WholeObjective:
    scale = lcm(*{cost.denominator for cost in program.objective}) * (-1 if program.maximise else 1)
    costs = [int(cost * scale) for cost in program.objective]
    common = gcd(*costs) or 1
    return WholeObjective([cost // common for cost in costs], Fraction(common, scale), program.offset)
