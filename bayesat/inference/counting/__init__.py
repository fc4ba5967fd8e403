"""Exact shares of satisfying assignments: weighted, projected, and maximised over outer variables."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from bayesat.inference.counting.enumeration import count_by_enumeration
from bayesat.inference.counting.instance import instance_of
from bayesat.inference.counting.portfolio import count
from bayesat.inference.counting.steps import Turns, finish, race
from bayesat.models.formula import Formula

_MEMORY = 2 * 10**9


def satisfying_share(
    formula: Formula, fixed: Mapping[str, bool], probabilities: Mapping[str, Fraction], inner: Iterable[str]
) -> Fraction:
    """The chance that the `inner` variables can satisfy the formula, when those that are not fixed are drawn.

    >>> satisfying_share(Formula.from_clauses([[1, 2, 3]], "abc"), {"a": False}, {"b": Fraction(1, 3)}, ())
    Fraction(2, 3)
    """
    literals = [number if fixed[name] else -number for number, name in enumerate(formula.variables, 1) if name in fixed]
    instance = instance_of(formula, probabilities, inner)
    enumerated = count_by_enumeration(formula, instance, literals, _MEMORY // 4)
    return finish(race({enumerated: Turns(), count(instance.given(literals), _MEMORY): Turns()}))
