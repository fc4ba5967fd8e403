"""The tree that AND/OR search descends: once a variable is set, its children's subproblems are independent."""

from typing import NamedTuple

import numpy as np

from bayesat.inference.planning import Buckets, Plan
from bayesat.jit import lean, lean_kernel
from bayesat.models.graph import FactorGraph, Ints, starts_of

#: How a node's results may be remembered. UNIQUE contexts never recur; HASHED ones are too wide for an exact key.
CACHED, UNIQUE, HASHED = range(3)


class PseudoTree(NamedTuple):
    """Nodes are variables, and one more for the root, which has a single state and the leftover bucket."""

    parent: Ints
    state_start: Ints
    #: The children whose bound is not exact already, smaller subtrees first.
    child_start: Ints
    children: Ints
    #: The ancestors that a node's subproblem depends on, and the multiplier of each in the cache key.
    context_start: Ints
    context_end: Ints
    contexts: Ints
    multipliers: Ints
    caching: Ints
    #: The messages that leave a node's subtree: their sum bounds its cost. Its own come last, from `own_start`.
    crossing_start: Ints
    own_start: Ints
    crossing: Ints
    #: Whether any bucket in the subtree is split.
    inexact: Ints


def pseudo_tree(whole: Plan, split: Plan) -> PseudoTree:
    """From the plan without mini-buckets, which need not be carried out, and one with them on the same order."""
    graph, order, root = whole.graph, whole.order, whole.graph.variable_count
    context_start, context_end, inexact, caching, sizes = np.zeros((5, root + 1), np.int64)
    context_start[order], context_end[order] = (
        graph.scope_start[whole.originals : -1],
        graph.scope_start[whole.originals + 1 :],
    )
    inexact[split.steps.variable[split.steps.matched[: len(split.steps.variable)] != 0]] = 1
    parent, counts = np.full(root + 1, -1), np.zeros(root + 1, np.int64)
    state_start = starts_of(np.append(graph.cardinalities, 1))
    multipliers = np.empty_like(graph.scopes)
    tree = PseudoTree(
        parent, state_start, counts, counts, context_start, context_end, graph.scopes, multipliers, caching,
        counts, counts, counts, inexact,
    )  # fmt: skip
    _link(graph, order, tree, sizes)
    searched = np.flatnonzero(inexact[:root])
    children = searched[np.lexsort((sizes[searched], parent[searched]))]
    child_start = starts_of(np.bincount(parent[searched], minlength=root + 1))
    routes = (split.buckets, split.steps.variable, split.originals)
    _route(*routes, tree, counts, False)
    crossing_start = starts_of(counts)
    tree = tree._replace(child_start=child_start, children=children, crossing_start=crossing_start)
    tree = tree._replace(own_start=crossing_start[1:].copy(), crossing=np.empty(crossing_start[-1], np.int64))
    _route(*routes, tree, crossing_start.copy(), True)
    return tree


@lean
def _choose_key(graph: FactorGraph, node: int, tree: PseudoTree) -> None:
    """Number a node's contexts in mixed radix where they fit in a key; otherwise the multipliers wrap into a hash."""
    span = len(tree.parent) * 1.0
    for place in range(tree.context_start[node], tree.context_end[node]):
        span *= graph.cardinalities[tree.contexts[place]]
    multiplier = len(tree.parent)
    for place in range(tree.context_start[node], tree.context_end[node]):
        tree.multipliers[place] = multiplier
        multiplier *= graph.cardinalities[tree.contexts[place]] if span < 2.0**61 else 0x2545F4914F6CDD1D
    parent = tree.parent[node]
    widened = tree.context_end[node] - tree.context_start[node] > tree.context_end[parent] - tree.context_start[parent]
    tree.caching[node] = HASHED if span >= 2.0**61 else UNIQUE if widened else CACHED


@lean_kernel
def _link(graph: FactorGraph, order: Ints, tree: PseudoTree, sizes: Ints) -> None:
    for position in range(len(order)):
        node = order[position]
        alone = tree.context_start[node] == tree.context_end[node]
        tree.parent[node] = parent = len(graph.cardinalities) if alone else tree.contexts[tree.context_start[node]]
        tree.inexact[parent] |= tree.inexact[node]
        sizes[parent] += sizes[node] + tree.inexact[node]
        _choose_key(graph, node, tree)
    tree.caching[-1] = UNIQUE


@lean_kernel
def _route(buckets: Buckets, origin: Ints, originals: int, tree: PseudoTree, cursor: Ints, write: bool) -> None:
    """Follow each message from its bucket up to where it lands; count it, or write it down, at the nodes between."""
    for bucket in range(len(buckets.first)):
        # A bucket lists its messages before its original factors.
        factor = buckets.first[bucket]
        while factor >= originals:
            node = origin[factor - originals]
            while node != bucket:
                if not write:
                    cursor[node] += tree.inexact[node]
                elif tree.inexact[node] and node == origin[factor - originals]:
                    tree.own_start[node] -= 1
                    tree.crossing[tree.own_start[node]] = factor
                elif tree.inexact[node]:
                    tree.crossing[cursor[node]] = factor
                    cursor[node] += 1
                node = tree.parent[node]
            factor = buckets.following[factor]
