"""Solvers for MPE, and for the MAX-SAT and ILP problems that it is compiled to."""

from bayesat.solvers.catalogue.entry import Solver

ROWS: list[Solver] = []
