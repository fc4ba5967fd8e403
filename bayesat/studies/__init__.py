"""Runs solvers side by side, and makes the tables and plots."""

from bayesat.studies.comparing import compare, open_study
from bayesat.studies.study import Study

__all__ = ["Study", "compare", "open_study"]
