"""Heuristics that go beyond the papers."""

from bayesat.solvers.catalogue.entry import Solver

ROWS: list[Solver] = []
