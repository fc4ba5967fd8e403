"""Probability of evidence."""

from fractions import Fraction

from bayesat.inference.rational import exact_probability
from bayesat.problems.base import Assignment, Candidate
from bayesat.problems.observed import NetworkProblem


class ProbabilityOfEvidence(NetworkProblem):
    """P(e): the sum of P(x, e) over all unobserved variables. Its witness is empty."""

    kind = "evidence"
    title = "Probability of evidence"
    complexity = "PP"
    value_name = "ln P(e)"
    logarithmic = True

    def witness(self, candidate: Candidate) -> Assignment:
        return {}

    def exact(self, candidate: Candidate) -> Fraction | None:
        return exact_probability(self.network, self.observed) or None
