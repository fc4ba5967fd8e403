"""The libraries that solve weighted clauses and linear programs, behind one interface."""
