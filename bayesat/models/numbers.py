"""Exact numbers, and their logarithms where floats would underflow."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction
from numbers import Integral
from typing import Any

from bayesat.errors import InputError

MOST_EXPONENT_DIGITS = 5


def as_fraction(number: Any) -> Fraction:
    """A float stands for the decimal that it prints as, since that is what was written: 0.1 is 1/10.

    >>> as_fraction(0.1), as_fraction("1/3")
    (Fraction(1, 10), Fraction(1, 3))
    """
    if isinstance(number, Fraction):
        return number
    if isinstance(number, Integral):
        return Fraction(int(number))
    text = str(number).strip()
    try:
        if len(text.lower().partition("e")[2].lstrip("+-0")) <= MOST_EXPONENT_DIGITS:
            # Through Decimal, because Python refuses to read very long integers from text.
            above, slash, below = text.partition("/")
            return Fraction(Decimal(above)) / Fraction(Decimal(below)) if slash else Fraction(Decimal(above))
    except (ValueError, ArithmeticError):
        pass
    raise InputError(f"{text[:40]!r} is not a usable number: write a decimal such as 0.25, or a fraction such as 1/3.")


def fraction_text(number: Fraction | int | float) -> str:
    """`str`, for exact numbers of any length."""
    if isinstance(number, float):
        return str(number)
    above, below = (f"{Decimal(part):f}" for part in number.as_integer_ratio())
    return above if below == "1" else f"{above}/{below}"


def ln(number: Fraction | int | float) -> float:
    if number == 0:
        return -math.inf
    if isinstance(number, float) or 1e-300 < number < 1e300:
        return math.log(number)
    return math.log(number.numerator) - math.log(number.denominator)


def probability_text(log_probability: float, digits: int = 6) -> str:
    """exp(x) for people, also where it underflows.

    >>> probability_text(math.log(0.324)), probability_text(-2000.0)
    ('0.324', '2.57654e-869')
    """
    if abs(log_probability) < 700 or log_probability == -math.inf:
        return f"{math.exp(log_probability):.{digits}g}"
    with localcontext(Emin=-(10**15), Emax=10**15):
        return f"{Decimal(log_probability).exp():.{digits}g}"
