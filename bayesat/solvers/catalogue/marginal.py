"""Solvers for the problems that sum variables out: probability of evidence, marginal MAP and MRE."""

from bayesat.solvers.catalogue.entry import Solver

ROWS: list[Solver] = []
