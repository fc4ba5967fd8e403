"""Adds factors to a graph, and steps of any shape to a plan, so that the engine does all work on tables."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from bayesat.inference.planning import Plan, Steps
from bayesat.models.graph import FactorGraph, Floats, Ints

Scope = Sequence[int]


def with_factors(graph: FactorGraph, scopes: Sequence[Scope], tables: Floats | None = None) -> FactorGraph:
    """The graph with more factors. Without `tables` they are only laid out, as the outputs of steps are."""
    cardinalities = graph.cardinalities.tolist()
    strides, sizes = [], []
    for scope in scopes:
        spans = [1]
        for variable in reversed(scope):
            spans.append(spans[-1] * cardinalities[variable])
        sizes.append(spans.pop())
        strides.append(spans[::-1])
    axes = graph.scope_start[-1]
    return FactorGraph(
        graph.cardinalities,
        _more_starts(graph.scope_start, [len(scope) for scope in scopes]),
        _more_items(graph.scopes[:axes], scopes),
        _more_items(graph.strides[:axes], strides),
        _more_starts(graph.table_start, sizes),
        graph.tables if tables is None else np.concatenate([graph.tables, tables]),
    )


def with_steps(plan: Plan, inputs: Sequence[Scope], joints: Sequence[Scope], outputs: Sequence[Scope]) -> Plan:
    """The plan with more steps: each adds its input factors over a joint scope, and projects them onto an output."""
    steps, count = plan.steps, len(plan.steps.variable)
    unused = np.zeros(len(inputs), np.int64)
    longer = Steps(
        np.concatenate([steps.variable, unused]),
        np.concatenate([steps.matched[:count], unused]),
        _more_starts(steps.input_start[: count + 1], [len(row) for row in inputs]),
        _more_items(steps.inputs[: steps.input_start[count]], inputs),
        _more_starts(steps.joint_start[: count + 1], [len(row) for row in joints]),
        _more_items(steps.joints[: steps.joint_start[count]], joints),
    )
    return plan._replace(graph=with_factors(plan.graph, outputs), steps=longer)


def bucket_factors(plan: Plan, variable: int) -> list[int]:
    """The factors in a variable's bucket; for -1, those that no bucket takes."""
    factors, factor = [], int(plan.buckets.first[variable])
    while factor >= 0:
        factors.append(factor)
        factor = int(plan.buckets.following[factor])
    return factors


def _more_starts(starts: Ints, sizes: list[int]) -> Ints:
    return np.concatenate([starts[:-1], np.array(list(accumulate(sizes, initial=int(starts[-1]))), np.int64)])


def _more_items(items: Ints, rows: Sequence[Scope]) -> Ints:
    return np.concatenate([items, np.fromiter(chain.from_iterable(rows), np.int64)])
