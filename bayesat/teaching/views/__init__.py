"""One side of a reduction: how its instance is shown, and the steps that build it."""

from bayesat.errors import LimitError
from bayesat.problems.base import Problem
from bayesat.problems.boolean import FormulaProblem
from bayesat.problems.linear import ILP, MaxSat
from bayesat.problems.observed import NetworkProblem
from bayesat.teaching.questions import size_text
from bayesat.teaching.views.base import Notes, TextView, View
from bayesat.teaching.views.formula import FormulaView
from bayesat.teaching.views.linear import ClausesView, ProgramView
from bayesat.teaching.views.network import NetworkView

_MOST_CHARACTERS = 2000


def view_of(problem: Problem, notes: Notes) -> View:
    try:
        if isinstance(problem, FormulaProblem):
            return FormulaView(problem, notes)
        if isinstance(problem, NetworkProblem):
            return NetworkView(problem, notes)
        if isinstance(problem, MaxSat):
            return ClausesView(problem, notes)
        if isinstance(problem, ILP):
            return ProgramView(problem, notes)
        if len(repr(problem)) > _MOST_CHARACTERS:
            raise LimitError(f"It is too large to show: the limit is {_MOST_CHARACTERS:,} characters.")
    except LimitError as error:
        return TextView(f"This instance has {size_text(problem)}. {error}", too_large=True)
    return TextView(repr(problem))
