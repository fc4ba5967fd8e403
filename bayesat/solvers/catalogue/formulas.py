"""Solvers for SAT, model counting and the majority problems."""

from bayesat.solvers.catalogue.entry import Solver

ROWS: list[Solver] = []
