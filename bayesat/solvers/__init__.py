"""Everything that answers a problem. `solve` is the way in, and `catalogue` lists the solvers."""
