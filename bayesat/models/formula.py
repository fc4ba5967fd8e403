"""Boolean formulas as circuits: a flat list of gates, so subterms are shared and depth costs no recursion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Literal, NamedTuple, cast

from bayesat.display import Displayed
from bayesat.errors import InputError
from bayesat.names import first_repeat

Operator = Literal["not", "and", "or", "xor", "implies", "iff"]
Clause = tuple[int, ...]

_FIXED_ARITY = {"not": 1, "implies": 2, "iff": 2}
_NEGATED: dict[str, Operator] = {"nand": "and", "nor": "or", "xnor": "xor"}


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
class Formula(Displayed):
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
        count, clauses = len(names), tuple(map(tuple, clauses))
        gates: list[Gate] = []
        nodes = dict(zip(range(1, count + 1), range(count), strict=True))
        tops = []
        for clause in clauses:
            for literal in clause:
                if literal not in nodes:
                    if not 0 < -literal <= count:
                        raise InputError(f"The literal {literal} names none of the {count} variables.")
                    nodes[literal] = count + len(gates)
                    gates.append(Gate("not", (nodes[-literal],)))
            tops.append(count + len(gates))
            gates.append(Gate("or", tuple(map(nodes.__getitem__, clause))))
        # These gates are right by construction, and checking them would take as long again.
        formula = cls(names, (Gate("and", ()),), count)
        vars(formula).update(gates=(*gates, Gate("and", tuple(tops))), output=count + len(gates))
        if all(type(literal) is int for literal in chain.from_iterable(clauses)):
            vars(formula).update(clauses=clauses)
        return formula

    @staticmethod
    def parse(text: str) -> "Formula":
        """Read text such as "(a | b) & ~c". It is never evaluated as Python.

        >>> print(Formula.parse("a or b") & ~Formula.parse("c"))
        (a | b) & ~c
        """
        from bayesat.models.formula_text import parse_formula

        return parse_formula(text)

    def to_sympy(self) -> Any:
        """A sympy expression. It has no place for variables that no gate reads."""
        from bayesat.models.foreign_formulas import to_sympy

        return to_sympy(self)

    def to_pysat(self) -> Any:
        """A pysat `CNF` where the formula is clauses, and otherwise pysat's connectives over named atoms."""
        from bayesat.models.foreign_formulas import to_pysat

        return to_pysat(self)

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

    def __and__(self, other: "Formula") -> "Formula":
        return _combined("and", self, other)

    def __or__(self, other: "Formula") -> "Formula":
        return _combined("or", self, other)

    def __xor__(self, other: "Formula") -> "Formula":
        return _combined("xor", self, other)

    def __invert__(self) -> "Formula":
        return _combined("not", self)

    def __str__(self) -> str:
        from bayesat.models.formula_text import formula_text

        return formula_text(self)

    def __repr__(self) -> str:
        return f"<Formula: {len(self.variables)} variables, {len(self.gates)} gates>"


class CircuitBuilder:
    """Builds a formula whose variables are not known in advance. Equal subterms become one gate.

    Its handles are not the formula's nodes: variable i is ~i and gate j is j, until `finish` numbers them.
    """

    def __init__(self) -> None:
        self.variables: dict[str, int] = {}
        self._gates: dict[tuple[Operator, tuple[int, ...]], int] = {}

    def variable(self, name: str) -> int:
        return self.variables.setdefault(name, ~len(self.variables))

    def gate(self, operator: Operator, operands: Iterable[int]) -> int:
        return self._gates.setdefault((operator, tuple(operands)), len(self._gates))

    def constant(self, value: bool) -> int:
        return self.gate("and" if value else "or", ())

    def connective(self, name: str, operands: Sequence[int]) -> int:
        """A gate, or one of the connectives that are made of gates: nand, nor, xnor, ite and `iff` of many."""
        if name in _NEGATED:
            return self.gate("not", [self.gate(_NEGATED[name], operands)])
        if name == "ite" and len(operands) == 3:
            test, then, otherwise = operands
            return self.gate("and", [self.gate("implies", [test, then]), self.gate("or", [test, otherwise])])
        if name == "iff" and len(operands) > 2:
            return self.gate("and", [self.gate("iff", pair) for pair in pairwise(operands)])
        if name not in ("and", "or", "xor") and _FIXED_ARITY.get(name) != len(operands):
            raise InputError(f"{name} takes {_FIXED_ARITY.get(name, 3)} operands, not {len(operands)}.")
        return self.gate(cast(Operator, name), operands)

    def include(self, formula: Formula) -> int:
        """Copy a formula in. Variables of the same name are the same variable."""
        handles = [self.variable(name) for name in formula.variables]
        for operator, operands in formula.gates:
            handles.append(self.gate(operator, [handles[operand] for operand in operands]))
        return handles[formula.output]

    def finish(self, output: int) -> Formula:
        count = len(self.variables)
        # A negative handle indexes from the end, where the variables stand in reverse.
        node = [*range(count, count + len(self._gates)), *reversed(range(count))].__getitem__
        gates = tuple(Gate(operator, tuple(map(node, operands))) for operator, operands in self._gates)
        return Formula(tuple(self.variables), gates, node(output))


def _combined(operator: Operator, *parts: Formula) -> Formula:
    if not all(isinstance(part, Formula) for part in parts):
        return NotImplemented
    builder = CircuitBuilder()
    return builder.finish(builder.gate(operator, [builder.include(part) for part in parts]))


def numbered(variables: int | Sequence[str]) -> tuple[str, ...]:
    """Names for DIMACS variables: those given, or their numbers."""
    return tuple(map(str, range(1, variables + 1) if isinstance(variables, int) else variables))
