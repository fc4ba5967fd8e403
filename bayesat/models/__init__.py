"""Formulas, weighted clauses, linear programs and networks: data, with no question asked."""
