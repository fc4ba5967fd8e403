"""Exact numbers in formats that know only decimals."""

from decimal import Decimal
from fractions import Fraction


def decimal_text(number: Fraction | int) -> str | None:
    """The number as a decimal, or None where that would never end.

    >>> decimal_text(Fraction(-3, 8)), decimal_text(Fraction(1, 3)), decimal_text(20)
    ('-0.375', None, '20')
    """
    if number.denominator == 1:
        return f"{Decimal(number.numerator):f}"
    places = number.denominator.bit_length()
    scaled, rest = divmod(number.numerator * 10**places, number.denominator)
    if rest:
        return None
    sign, digits, _ = Decimal(scaled).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}".rstrip("0")
