"""Reductions of your own. Check one with: bayesat verify examples/my_reduction.py:sat_to_maxsat"""

from dataclasses import dataclass
from itertools import combinations, count, product

from bayesat import CustomProblem, MaxSat, Reduced, Sat, WeightedClauses, reduction


@reduction(
    "sat-to-maxsat",
    source=Sat,
    target=MaxSat,
    size=lambda problem: 3 * problem.encoding_size,
    applies=lambda problem: problem.formula.clauses is not None,
)
def sat_to_maxsat(problem):
    """A CNF formula is satisfiable iff some assignment falsifies none of its clauses."""
    soft = [(1, clause) for clause in problem.formula.clauses]
    clauses = WeightedClauses.build(soft, variables=problem.formula.variables)
    return Reduced(MaxSat(clauses, threshold=0), forward=dict, back=dict)


@dataclass
class VertexCover(CustomProblem):
    """Choose the fewest vertices that touch every edge."""

    vertices: str
    edges: tuple[tuple[str, str], ...]
    maximise = False

    @classmethod
    def instances(cls):
        for size in count(1):
            vertices = "abcdefghijklmnopqrstuvwxyz"[:size]
            pairs = list(combinations(vertices, 2))
            for number in range(len(pairs) + 1):
                for edges in combinations(pairs, number):
                    yield cls(vertices, edges)

    def candidates(self):
        for chosen in product([False, True], repeat=len(self.vertices)):
            yield dict(zip(self.vertices, chosen, strict=True))

    def value(self, cover):
        return sum(cover.values()) if all(cover[u] or cover[v] for u, v in self.edges) else None


@reduction(
    "vertex-cover-to-maxsat",
    source=VertexCover,
    target=MaxSat,
    kind="optimum-preserving",
    claim="the least falsified weight is the size of the smallest cover",
    size=lambda graph: 3 * len(graph.vertices) + 3 * len(graph.edges),
)
def vertex_cover_to_maxsat(graph):
    """A hard clause covers each edge, and a soft clause charges 1 for each chosen vertex."""
    number = {vertex: place for place, vertex in enumerate(graph.vertices, 1)}
    hard = [[number[u], number[v]] for u, v in graph.edges]
    clauses = WeightedClauses.build([(1, [-literal]) for literal in number.values()], hard, list(graph.vertices))
    target = MaxSat(clauses, threshold=graph.threshold, strict=graph.strict)
    return Reduced(target, forward=dict, back=dict, relation=lambda size, cost: size == cost)
