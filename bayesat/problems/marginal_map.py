"""Marginal MAP."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import exp, inf
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesat.errors import InputError
from bayesat.inference.rational import exact_probability
from bayesat.models.graph import Ints
from bayesat.problems.base import Assignment, Candidate
from bayesat.problems.observed import NetworkProblem

if TYPE_CHECKING:
    from bayesat.inference.summation import Limits

#: The posterior needs P(e), which can be far harder than the answer. It is left out past this many cells.
MOST_POSTERIOR_CELLS = 1 << 28


class MarginalMAP(NetworkProblem):
    """The assignment y to the query variables that maximises P(y, e), with all other variables summed out."""

    kind = "marginal-map"
    title = "Marginal MAP"
    complexity = "NP^PP"
    value_name = "ln P(y, e)"
    logarithmic = True

    def __init__(
        self,
        network: Any,
        evidence: Mapping[str, Any] | None = None,
        query: Iterable[str] = (),
        *,
        threshold: Any = None,
        strict: bool = True,
    ) -> None:
        super().__init__(network, evidence, threshold=threshold, strict=strict)
        self.query_variables = self.unobserved(query, "query variable")
        #: The value and details of the answer that a solver gave last.
        self._rescored: dict[bytes, tuple[float | None, Mapping[str, float]]] = {}

    @property
    def query(self) -> tuple[str, ...]:
        return tuple(self.network.names[variable] for variable in self.query_variables)

    def witness(self, candidate: Candidate) -> Assignment:
        return self.named(np.where(self.observed < 0, self.fixed_states(candidate), -1))

    def exact(self, candidate: Candidate) -> Fraction | None:
        return exact_probability(self.network, self.fixed_states(candidate)) or None

    def score(self, candidate: Candidate) -> float | None:
        from bayesat.inference.summation import log_probability

        states = self.fixed_states(candidate)
        if known := self._rescored.get(states.tobytes()):
            return known[0]
        value = log_probability(self.network, states)
        return None if value == -inf else value

    def details(self, candidate: Candidate) -> Mapping[str, float]:
        """The posterior, unless P(e) is out of reach."""
        from bayesat.inference.summation import DEFAULT_LIMITS

        if known := self._rescored.get(self.fixed_states(candidate).tobytes()):
            return known[1]
        value = self.score(candidate)
        return {} if value is None else self._posterior(value, DEFAULT_LIMITS)

    def rescore(self, candidate: Candidate, claimed: float | None, limits: "Limits") -> None:
        """Sum a solver's answer afresh, and then P(e). Where the limits stop that, the solver's own value stands."""
        from bayesat.inference.summation import log_probability

        states = self.fixed_states(candidate)
        self._rescored = {states.tobytes(): (claimed, {})}
        value = log_probability(self.network, states, limits)
        self._rescored = {states.tobytes(): (None if value == -inf else value, {})}
        if value > -inf:
            self._rescored = {states.tobytes(): (value, self._posterior(value, limits))}

    def fixed_states(self, candidate: Candidate) -> Ints:
        """The states of the query and observed variables, and -1 for those that are summed out."""
        states = self.with_evidence(candidate)
        expected = self.observed >= 0
        expected[self.query_variables] = True
        if (wrong := expected != (states >= 0)).any():
            raise InputError(
                f"An answer sets the query variables and no others, but differs on {self.names_of(wrong)}."
            )
        return states

    def _posterior(self, value: float, limits: "Limits") -> dict[str, float]:
        from bayesat.inference.summation import log_probability, table_work

        if table_work(self.network, self.observed, (), limits) > MOST_POSTERIOR_CELLS:
            return {}
        return {"posterior": min(1.0, exp(value - log_probability(self.network, self.observed, limits)))}
