"""Most Relevant Explanation."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

import numpy as np

from bayesat.errors import InputError
from bayesat.inference.rational import exact_probability
from bayesat.models.graph import Ints
from bayesat.problems.base import Assignment, Candidate, Exact
from bayesat.problems.observed import NetworkProblem


class MRE(NetworkProblem):
    """The assignment x to some of the targets (to `size` of them, if given) with the highest generalised Bayes factor.

    GBF(x) = P(e | x) / P(e | not x). It is undefined, and x infeasible, where x is empty or P(x) is 0 or 1.
    """

    kind = "mre"
    title = "Most Relevant Explanation"
    complexity = "NP^PP"
    value_name = "GBF"
    infeasible_text = "There is no explanation: every candidate has prior probability 0 or 1."

    def __init__(
        self,
        network: Any,
        evidence: Mapping[str, Any] | None = None,
        targets: Iterable[str] | None = None,
        size: int | None = None,
        *,
        threshold: Any = None,
        strict: bool = True,
    ) -> None:
        super().__init__(network, evidence, threshold=threshold, strict=strict)
        self.network.require_directed("MRE")
        self.target_variables = self.unobserved(self.network.targets if targets is None else targets, "target")
        if not len(self.target_variables):
            raise InputError("MRE needs target variables: name them, as in --targets A,B.")
        if size is not None and not 1 <= size <= len(self.target_variables):
            raise InputError(f"The size must be from 1 to {len(self.target_variables)}, the number of targets.")
        self.size = size

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(self.network.names[variable] for variable in self.target_variables)

    def witness(self, candidate: Candidate) -> Assignment:
        return self.named(self.explanation(candidate))

    def exact(self, candidate: Candidate) -> Exact | None:
        states = self.explanation(candidate)
        # Rows are used as written, so the network's total mass need not be exactly 1.
        total = exact_probability(self.network, np.full(len(states), -1))
        prior, evidence = exact_probability(self.network, states), exact_probability(self.network, self.observed)
        if evidence == 0:
            raise InputError(NetworkProblem.infeasible_text)
        if prior in (0, total):
            return None
        joint = exact_probability(self.network, self.with_evidence(states))
        return inf if joint == evidence else joint * (total - prior) / (prior * (evidence - joint))

    def explanation(self, candidate: Candidate) -> Ints:
        """The candidate's states, checked to be on targets alone and of the right size."""
        states = self.indices(candidate)
        stray = states >= 0
        count = int(stray.sum())
        stray[self.target_variables] = False
        if stray.any():
            raise InputError(f"An explanation sets targets only, but this one sets {self.names_of(stray)}.")
        if self.size not in (None, count):
            raise InputError(f"The explanation sets {count} targets, but the problem asks for {self.size}.")
        return states
