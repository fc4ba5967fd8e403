"""Which factors each variable occurs in."""

from typing import NamedTuple

import numpy as np

from bayesat.models.graph import FactorGraph, Ints, starts_of


class Incidence(NamedTuple):
    """Variable v occurs in `factors[start[v]:start[v + 1]]`, with the matching `strides`."""

    start: Ints
    factors: Ints
    strides: Ints


def incidence_of(graph: FactorGraph) -> Incidence:
    places = np.argsort(graph.scopes, kind="stable")
    owners = np.repeat(np.arange(graph.factor_count), np.diff(graph.scope_start))
    start = starts_of(np.bincount(graph.scopes, minlength=graph.variable_count))
    return Incidence(start, owners[places], graph.strides[places])
