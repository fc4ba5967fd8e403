"""Exact solvers for model counting and the majority problems."""
