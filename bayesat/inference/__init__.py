"""The numerical engine: presolve, elimination orders, elimination, bounds and counting."""
