"""Boolean formulas as circuits: a flat list of gates, so subterms are shared and depth costs no recursion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bayesat.errors import InputError
from bayesat.names import first_repeat

Operator = Literal["not", "and", "or", "xor", "implies", "iff"]
Clause = tuple[int, ...]

_FIXED_ARITY = {"not": 1, "implies": 2, "iff": 2}


class Gate(NamedTuple):
    """`and`, `or` and `xor` take any number of operands: an empty `and` is true, an empty `or` is false."""

    operator: Operator
    operands: tuple[int, ...]


def gate_value(operator: Operator, inputs: Sequence[bool]) -> bool:
    match operator:
        case "not":
            return not inputs[0]
        case "and":
            return all(inputs)
        case "or":
            return any(inputs)
        case "xor":
            return sum(inputs) % 2 == 1
        case "implies":
            return not inputs[0] or inputs[1]
        case "iff":
            return inputs[0] == inputs[1]


@dataclass(frozen=True)
class Formula:
    """Nodes 0..n-1 are the variables, and node n + j is gate j, which reads earlier nodes only.

    A variable that no gate reads still counts: it doubles the number of models.

    >>> Formula(("a", "b"), (Gate("implies", (0, 1)),), output=2).evaluate({"a": True, "b": False})
    False
    """

    variables: tuple[str, ...]
    gates: tuple[Gate, ...]
    output: int

    def __post_init__(self) -> None:
        if (repeated := first_repeat(self.variables)) is not None:
            raise InputError(f"The formula lists the variable {repeated} twice.")
        for node, (operator, operands) in enumerate(self.gates, len(self.variables)):
            if operator not in ("and", "or", "xor") and _FIXED_ARITY.get(operator) != len(operands):
                raise InputError(f"Node {node}: there is no gate {operator!r} with {len(operands)} operands.")
            if operands and not 0 <= min(operands) <= max(operands) < node:
                raise InputError(f"Node {node} must read earlier nodes only.")
        if not 0 <= self.output < len(self.variables) + len(self.gates):
            raise InputError(f"The formula has no node {self.output} to be its output.")

    @classmethod
    def from_clauses(cls, clauses: Iterable[Sequence[int]], variables: int | Sequence[str]) -> "Formula":
        """A conjunction of DIMACS clauses. Given a count, the variables are named "1", "2", ..."""
        names = numbered(variables)
        gates: list[Gate] = []
        nodes = {number: number - 1 for number in range(1, len(names) + 1)}

        def add(operator: Operator, operands: Iterable[int]) -> int:
            gates.append(Gate(operator, tuple(operands)))
            return len(names) + len(gates) - 1

        def node_of(literal: int) -> int:
            if literal not in nodes:
                if not 0 < -literal <= len(names):
                    raise InputError(f"The literal {literal} names none of the {len(names)} variables.")
                nodes[literal] = add("not", [nodes[-literal]])
            return nodes[literal]

        output = add("and", [add("or", map(node_of, clause)) for clause in clauses])
        return cls(names, tuple(gates), output)

    @cached_property
    def clauses(self) -> tuple[Clause, ...] | None:
        """The DIMACS clauses, where the formula is an `and` of `or`s of literals; otherwise None."""
        count = len(self.variables)

        def parts(node: int, operator: Operator) -> tuple[int, ...]:
            gate = self.gates[node - count] if node >= count else None
            return gate.operands if gate and gate.operator == operator else (node,)

        literals = {node: node + 1 for node in range(count)}
        for node, (operator, operands) in enumerate(self.gates, count):
            if operator == "not" and operands[0] in literals:
                literals[node] = -literals[operands[0]]
        try:
            return tuple(tuple(literals[node] for node in parts(top, "or")) for top in parts(self.output, "and"))
        except KeyError:
            return None

    def node_values(self, assignment: Mapping[str, bool]) -> list[bool]:
        values = [bool(assignment[name]) for name in self.variables]
        for operator, operands in self.gates:
            values.append(gate_value(operator, [values[operand] for operand in operands]))
        return values

    def evaluate(self, assignment: Mapping[str, bool]) -> bool:
        return self.node_values(assignment)[self.output]

    def __repr__(self) -> str:
        return f"<Formula: {len(self.variables)} variables, {len(self.gates)} gates>"


def numbered(variables: int | Sequence[str]) -> tuple[str, ...]:
    """Names for DIMACS variables: those given, or their numbers."""
    return tuple(map(str, range(1, variables + 1) if isinstance(variables, int) else variables))
