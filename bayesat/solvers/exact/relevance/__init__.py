"""Exact search of the lattice of explanations."""
