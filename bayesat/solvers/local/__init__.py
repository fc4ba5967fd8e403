"""Sampling and local search."""
