"""Solvers that prove their answers."""
