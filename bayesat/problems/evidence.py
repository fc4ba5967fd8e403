"""Probability of evidence, and the posterior of each variable."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np

from bayesat.errors import InputError
from bayesat.inference.rational import exact_probability
from bayesat.models.graph import starts_of
from bayesat.problems.base import Assignment, Candidate
from bayesat.problems.observed import NetworkProblem


class ProbabilityOfEvidence(NetworkProblem):
    """P(e): the sum of P(x, e) over all unobserved variables. Its witness is empty."""

    kind = "evidence"
    title = "Probability of evidence"
    complexity = "PP"
    value_name = "ln P(e)"
    logarithmic = True
    #: ln P(e), once it has been summed. There is no witness to check, so scoring need not repeat a solver's sum.
    summed: float | None = None

    def witness(self, candidate: Candidate) -> Assignment:
        return {}

    def exact(self, candidate: Candidate) -> Fraction | None:
        return exact_probability(self.network, self.observed) or None

    def score(self, candidate: Candidate) -> float | None:
        from bayesat.inference.summation import log_probability

        if self.summed is None:
            self.summed = log_probability(self.network, self.observed)
        return None if self.summed == -inf else self.summed


def posteriors(
    network: Any, evidence: Mapping[str, Any] | None = None, variables: Iterable[str] | str | None = None
) -> dict[str, dict[str, float]]:
    """P(X = s | e) for each state of each of the variables: by default, all that are not observed.

    >>> from bayesat.models.builtin import sprinkler
    >>> round(posteriors(sprinkler(), {"WetGrass": "T"})["Rain"]["T"], 4)
    0.7079
    """
    from bayesat.inference.propagation import changes_of
    from bayesat.inference.summation import DEFAULT_LIMITS, log_sum

    problem = ProbabilityOfEvidence(network, evidence)
    network, observed = problem.network, problem.observed
    chosen = np.flatnonzero(observed < 0) if variables is None else problem.unobserved(variables, "query variable")
    if not len(chosen):
        if problem.score({}) is None:
            raise InputError(problem.infeasible_text)
        return {}
    masses = changes_of(network, observed, chosen, DEFAULT_LIMITS, once=True)(np.full(len(chosen), -1))
    if masses.max() == -inf:
        raise InputError(problem.infeasible_text)
    rows = np.split(masses, starts_of(network.graph.cardinalities[chosen])[1:-1])
    return {
        network.names[variable]: dict(zip(network.states[variable], np.exp(row - log_sum(row)).tolist(), strict=True))
        for variable, row in zip(chosen, rows, strict=True)
    }
