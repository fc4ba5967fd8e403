"""A result, set out for people."""

from fractions import Fraction
from math import inf
from textwrap import wrap

from bayesat.cli.output import number_text, print_table, seconds_text
from bayesat.models.numbers import fraction_text, ln, probability_text
from bayesat.names import listing
from bayesat.problems.base import Assignment, Problem, Value
from bayesat.problems.boolean import Sat
from bayesat.problems.observed import NetworkProblem
from bayesat.problems.result import Result

_LONGEST_FRACTION = 60
#: A longer status message is wrapped.
_LINE = 120


def print_result(result: Result) -> None:
    problem = result.problem
    print(repr(problem)[1:-1])
    if isinstance(problem, NetworkProblem) and problem.evidence:
        print(f"Evidence: {assignment_text(problem.evidence)}")
    print()
    if result.top:
        _print_ranking(result)
    elif assignment := chosen(problem, result.assignment):
        # Not through rich, which takes longer to lay out thousands of rows than the solver takes to find them.
        longest = max(map(len, assignment))
        print("\n".join(f"{name:<{longest}} = {_state_text(state)}" for name, state in assignment.items()))
    if result.top or assignment:
        print()
    facts = _facts(result)
    width = max(map(len, facts))
    for name, text in facts.items():
        lines = (
            wrap(text, _LINE - width - 2, break_long_words=False, break_on_hyphens=False)
            if name == "Status"
            else [text]
        )
        print(f"{name:<{width}}  " + f"\n{'':<{width}}  ".join(lines))


def chosen(problem: Problem, assignment: Assignment | None) -> Assignment:
    """The assignment without the evidence."""
    evidence = problem.evidence if isinstance(problem, NetworkProblem) else {}
    return {name: state for name, state in (assignment or {}).items() if name not in evidence}


def assignment_text(assignment: Assignment, most: int = 12) -> str:
    return listing((f"{name}={_state_text(state)}" for name, state in assignment.items()), most)


def answer_text(answer: bool | None) -> str:
    return "not decided" if answer is None else "yes" if answer else "no"


def value_cells(problem: Problem, value: Value | None) -> dict[str, str]:
    """A value under its heading, and the probability too where it is a logarithm."""
    cells = {problem.value_name: "" if value is None else number_text(value)}
    if problem.logarithmic:
        cells = {problem.value_name.removeprefix("ln "): "" if value is None else probability_text(value), **cells}
    return cells


def _facts(result: Result) -> dict[str, str]:
    problem = result.problem
    facts = {"Status": f"{result.status}. {result.message}"}
    if result.value is not None and not isinstance(problem, Sat) and not result.top:
        facts |= value_cells(problem, result.value)
        if result.exact and not problem.logarithmic and 0 < result.exact < 1e-300:
            facts[problem.value_name] = probability_text(ln(result.exact))
        if isinstance(result.exact, Fraction) and len(exact := fraction_text(result.exact)) <= _LONGEST_FRACTION:
            facts["Exactly"] = exact
        facts |= {_heading(name): number_text(figure, 6) for name, figure in result.details.items()}
    if result.status in ("feasible", "unknown") and result.bound is not None and abs(result.bound) != inf:
        facts["Bound"] = f"{problem.value_name} {'<=' if problem.maximise else '>='} {number_text(result.bound)}"
    if problem.threshold is not None:
        question = f"{problem.value_name.removeprefix('ln ')} {problem.comparison} {fraction_text(problem.threshold)}"
        facts["Answer"] = f"{answer_text(result.answer)} ({'satisfiable' if isinstance(problem, Sat) else question}?)"
    route = "" if result.route == result.solver else f", by {result.route}"
    plural = "" if result.evaluations == 1 else "s"
    effort = f", {result.evaluations:,} evaluation{plural}" if result.evaluations else ""
    facts["Solver"] = f"{result.solver}{route}: {seconds_text(result.seconds)}{effort}"
    return facts


def _print_ranking(result: Result) -> None:
    """Where every answer sets the same variables, those after the first show only how they differ from it."""
    problem, first = result.problem, chosen(result.problem, result.top[0].assignment)
    alike = all(row.assignment.keys() == result.top[0].assignment.keys() for row in result.top) and len(first) > 4
    figures = list(dict.fromkeys(name for row in result.top for name in row.details))
    rows = []
    for rank, row in enumerate(result.top, 1):
        own = chosen(problem, row.assignment)
        text = assignment_text(own, len(own))
        if alike and rank > 1:
            text = "as 1, but " + assignment_text({n: s for n, s in own.items() if first[n] != s}, len(own))
        details = (number_text(row.details[name], 6) if name in row.details else "" for name in figures)
        rows.append([rank, text, *value_cells(problem, row.value).values(), *details])
    headings = ["Rank", "Assignment", *value_cells(problem, None), *map(_heading, figures)]
    print_table(headings, rows, text_columns=2)


def _heading(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _state_text(state: object) -> str:
    return str(state).lower() if isinstance(state, bool) else str(state)
