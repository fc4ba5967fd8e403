"""A formula as clauses, after Tseitin: a new variable for each gate, with clauses that make it equal the gate.

Each model of the formula extends to exactly one model of the clauses. So the number of models is kept, but not
their share: the new variables must not be counted in a majority.
"""

from bayesat.encoders.fresh_names import FreshNames
from bayesat.models.formula import Clause, Formula


def to_cnf(formula: Formula) -> Formula:
    """A formula whose `clauses` are set and whose first variables are the given one's. CNF is returned as it is.

    >>> from bayesat.models.formula import Gate
    >>> cnf = to_cnf(Formula(("a", "b"), (Gate("implies", (0, 1)),), output=2))
    >>> cnf.variables, cnf.clauses
    (('a', 'b', 'gate1'), ((-3, -1, 2), (3, 1), (3, -2), (3,)))
    """
    if formula.clauses is not None:
        return formula
    variables, clauses = tseitin(formula)
    return Formula.from_clauses(clauses, variables)


def tseitin(formula: Formula) -> tuple[tuple[str, ...], list[Clause]]:
    """The variables and DIMACS clauses of the encoding. `not` needs no variable, and `xor` one for each pair."""
    names, fresh = list(formula.variables), FreshNames(formula.variables)
    literals = list(range(1, len(names) + 1))
    clauses: list[Clause] = []

    def new_variable() -> int:
        names.append(fresh(f"gate{len(names) - len(formula.variables) + 1}"))
        return len(names)

    def any_of(inputs: list[int]) -> int:
        gate = new_variable()
        clauses.append((-gate, *inputs))
        clauses.extend((gate, -literal) for literal in inputs)
        return gate

    def all_of(inputs: list[int]) -> int:
        gate = new_variable()
        clauses.append((gate, *(-literal for literal in inputs)))
        clauses.extend((-gate, literal) for literal in inputs)
        return gate

    def parity(inputs: list[int]) -> int:
        odd = inputs[0] if inputs else any_of([])
        for literal in inputs[1:]:
            gate = new_variable()
            clauses.extend(
                [(-gate, odd, literal), (-gate, -odd, -literal), (gate, -odd, literal), (gate, odd, -literal)]
            )
            odd = gate
        return odd

    for operator, operands in formula.gates:
        inputs = [literals[operand] for operand in operands]
        match operator:
            case "not":
                literals.append(-inputs[0])
            case "and":
                literals.append(all_of(inputs))
            case "or":
                literals.append(any_of(inputs))
            case "implies":
                literals.append(any_of([-inputs[0], inputs[1]]))
            case "xor":
                literals.append(parity(inputs))
            case "iff":
                literals.append(parity([-inputs[0], inputs[1]]))
    clauses.append((literals[formula.output],))
    return tuple(names), clauses
