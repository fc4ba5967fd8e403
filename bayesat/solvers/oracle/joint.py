"""A network's joint distribution, one assignment at a time, in integers over a common denominator."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import lcm
from operator import itemgetter

from bayesat.models.network import Network
from bayesat.solvers.oracle.definition import MOST_STEPS, Effort

#: A table, and each variable of its scope with its stride.
Factor = tuple[list[int], list[tuple[int, int]]]

_REMEMBERED_ROWS = 1 << 12
_STEPS_PER_REPORT = 1 << 10


class Joint:
    """In a list of states, -1 leaves a variable free."""

    def __init__(self, network: Network, effort: Effort) -> None:
        graph = network.graph
        self.effort, self.directed = effort, network.directed
        self.cardinalities: list[int] = graph.cardinalities.tolist()
        self.order: list[int] = network.order.tolist()
        self.factors: list[Factor] = []
        self.denominator = 1
        ratios = [entry.as_integer_ratio() for entry in network.exact_entries(slice(None))]
        axes = list(zip(graph.scopes.tolist(), graph.strides.tolist(), strict=True))
        spans = zip(pairwise(graph.table_start.tolist()), pairwise(graph.scope_start.tolist()), strict=True)
        for (start, end), (first, last) in spans:
            scale = lcm(*[below for _, below in ratios[start:end]])
            self.factors.append(([above * scale // below for above, below in ratios[start:end]], axes[first:last]))
            self.denominator *= scale

    def branches(self, fixed: Sequence[int]) -> int:
        """At most how many branches `assignments` takes. Counting stops past `MOST_STEPS`."""
        total, width = 0, 1
        for variable in self.order:
            if fixed[variable] < 0 and total <= MOST_STEPS:
                width *= self._most_possible_states(variable)
                total += width
        return total

    def mass(self, fixed: Sequence[int]) -> int:
        self.effort.expect(steps := self.branches(fixed), steps)
        return sum(weight for _, weight in self.assignments(fixed))

    def assignments(self, fixed: Sequence[int]) -> Iterator[tuple[list[int], int]]:
        """Each completion of `fixed` that has a nonzero weight. The one list of states is reused."""
        states = list(fixed)
        free = [variable for variable in self.order if states[variable] < 0]
        constant, *closing = self._factors_by_depth(free)
        weight = _product(constant, states)
        if not free or not weight:
            yield from [(states, weight)] if weight else []
            return
        # The choices at a depth depend only on the other variables of the factors that close there.
        contexts = [
            itemgetter(*others) if (others := {v for _, axes in factors for v, _ in axes} - {variable}) else len
            for variable, factors in zip(free, closing, strict=True)
        ]
        remembered: list[dict[object, list[tuple[int, int]]]] = [{} for _ in free]
        stack = [(0, state, weight * entry) for state, entry in self._choices(free[0], closing[0], states)]
        steps, bottom = 0, len(free)
        while stack:
            depth, state, weight = stack.pop()
            states[free[depth]] = state
            depth += 1
            steps += 1
            if steps == _STEPS_PER_REPORT:
                self.effort.spend(steps)
                steps = 0
            if depth == bottom:
                yield states, weight
                continue
            context = contexts[depth](states)
            choices = remembered[depth].get(context)
            if choices is None:
                choices = self._choices(free[depth], closing[depth], states)
                if len(remembered[depth]) < _REMEMBERED_ROWS:
                    remembered[depth][context] = choices
            for state, entry in choices:
                stack.append((depth, state, weight * entry))
        self.effort.spend(steps)

    def _factors_by_depth(self, free: list[int]) -> list[list[Factor]]:
        """At place d, the factors that are settled once d of the free variables are set."""
        depths = [0] * len(self.order)
        for depth, variable in enumerate(free, 1):
            depths[variable] = depth
        closing: list[list[Factor]] = [[] for _ in range(len(free) + 1)]
        for factor in self.factors:
            closing[max([depths[variable] for variable, _ in factor[1]], default=0)].append(factor)
        return closing

    def _choices(self, variable: int, factors: list[Factor], states: list[int]) -> list[tuple[int, int]]:
        """The possible states with their weights, last first, as a stack needs them."""
        choices = []
        for state in range(self.cardinalities[variable] - 1, -1, -1):
            states[variable] = state
            if weight := _product(factors, states):
                choices.append((state, weight))
        return choices

    def _most_possible_states(self, variable: int) -> int:
        size = self.cardinalities[variable]
        if not self.directed:
            return size
        table = self.factors[variable][0]
        return size - min([table[row : row + size].count(0) for row in range(0, len(table), size)])


def _product(factors: list[Factor], states: list[int]) -> int:
    weight = 1
    for table, axes in factors:
        place = 0
        for variable, stride in axes:
            place += states[variable] * stride
        weight *= table[place]
    return weight
