"""Every problem, by its name on the command line."""

from bayesat.problems.base import Problem
from bayesat.problems.boolean import Count, EMajSat, EPMajSat, MajSat, Sat
from bayesat.problems.evidence import ProbabilityOfEvidence
from bayesat.problems.linear import ILP, MaxSat
from bayesat.problems.marginal_map import MarginalMAP
from bayesat.problems.mpe import MPE
from bayesat.problems.mre import MRE

_ALL: list[type[Problem]] = [
    MPE,
    MarginalMAP,
    MRE,
    ProbabilityOfEvidence,
    Sat,
    Count,
    MajSat,
    EMajSat,
    EPMajSat,
    MaxSat,
    ILP,
]
PROBLEMS = {problem.kind: problem for problem in _ALL}
