"""Tseitin's clauses for a formula: a new variable for each gate, with clauses that make it equal the gate."""

from bayesat.models.formula import Clause, Formula


def tseitin(formula: Formula) -> tuple[list[Clause], int]:
    """DIMACS clauses and the number of their variables, of which the first are the formula's own.

    A formula that is CNF gives its own clauses. `not` needs no variable, and `xor` one for each pair.
    """
    count = len(formula.variables)
    if formula.clauses is not None:
        return list(formula.clauses), count
    literals = list(range(1, count + 1))
    clauses: list[Clause] = []

    def new_variable() -> int:
        nonlocal count
        count += 1
        return count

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
    return clauses, count
