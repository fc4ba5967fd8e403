"""Drives the kernels, and settles in fractions whatever they leave in doubt."""

from fractions import Fraction

import numpy as np

from bayesat.inference.counting.instance import Instance
from bayesat.inference.counting.steps import Steps, out_of_memory
from bayesat.solvers.exact.shares.bitset import tree as search
from bayesat.solvers.exact.shares.bitset.cubes import Cubes, Layers, descend_losses, new_layers, open_share
from bayesat.solvers.exact.shares.bitset.fit import LEAST_SHARE
from bayesat.solvers.exact.shares.bitset.layout import BLOCK_SIZE, cubes_of, survivors_of
from bayesat.solvers.exact.shares.task import Task

ROUTE = "bitset"
#: Far more than the relative error of a sum of positive floats, at the sizes that are allowed.
_MARGIN = 1e-8
_SLICE_NANOSECONDS = 4_000_000
_LAYER_WIDTH = 2**17
#: A head this small costs next to nothing, and one larger than that makes a slice too long.
_FREE_HEAD, _LARGEST_HEAD = 8, 19
_CELL_BYTES, _PAIR_BYTES, _STATE_BYTES = 20, 32, 64


def by_bitset(task: Task, memory: int) -> Steps[None]:
    instance, outer = task.instance, sorted(task.instance.outer)
    depths = len(outer) + 2
    head_size = _head_size(instance, depths, memory)
    cubes, layers = cubes_of(instance, outer), new_layers(_LAYER_WIDTH)
    yield len(cubes.loss) ** 2 // 30

    def offer(setting: int) -> Steps[None]:
        literals = [variable if setting >> place & 1 else -variable for place, variable in enumerate(outer)]
        task.offer((yield from task.scorer.share(literals)), literals, ROUTE)

    good = yield from _good_settings(cubes, layers, len(outer), task.run.seed)
    yield from offer(good[0])
    # A clause matters if good settings leave it open, or if most settings do.
    often_open = np.mean([_left_open(cubes, setting) for setting in good], axis=0) + 0.5 ** np.bitwise_count(
        cubes.outer_mask
    )
    survivors = survivors_of(cubes, cubes.loss * often_open, head_size, depths)
    tree = search.new_tree(len(outer), len(cubes.loss))
    # Shares are multiples of this, so a better one is better by at least as much.
    grain = Fraction(1, instance.total(instance.drawn))
    while True:
        floor = max(float(task.best + grain), LEAST_SHARE) * (1 - _MARGIN)
        outcome = search.explore(cubes, tree, survivors, layers, floor, _SLICE_NANOSECONDS)
        yield 10 + int(tree.status[search.WORK]) // 1000
        if outcome == search.EXHAUSTED:
            return
        if outcome == search.CANDIDATE:
            yield from offer(int(tree.nodes[tree.status[search.DEPTH] + 1, search.TRUE]))


def _head_size(instance: Instance, depths: int, memory: int) -> int:
    drawn = len(instance.drawn)
    memory -= _PAIR_BYTES * len(instance.clauses) ** 2 + _STATE_BYTES * _LAYER_WIDTH
    if (cells := memory // (_CELL_BYTES * (depths + 2))) < 1:
        raise out_of_memory("The search on bit sets")
    wanted = max(drawn - 2 * BLOCK_SIZE, min(drawn - BLOCK_SIZE, _FREE_HEAD), 0)
    return min(wanted, _LARGEST_HEAD, cells.bit_length() - 1)


def _left_open(cubes: Cubes, setting: int) -> np.ndarray:
    return setting & cubes.outer_mask == cubes.outer_pattern


def _good_settings(cubes: Cubes, layers: Layers, variables: int, seed: int) -> Steps[list[int]]:
    """Local optima of the summed losses, best share first."""
    settings = np.random.default_rng(seed).integers(0, 2**variables, min(2 ** (variables // 2), 500))
    losses = np.empty(len(settings))
    descend_losses(cubes, settings, losses)
    yield len(settings) * len(cubes.loss) // 50
    shares = {}
    for setting in list(dict.fromkeys(settings[np.argsort(losses, kind="stable")].tolist()))[: 1 + variables]:
        clauses = np.flatnonzero(_left_open(cubes, setting)).astype(np.uint32)
        share, work = open_share(cubes, layers, clauses, 0.0)
        shares[setting] = share if share <= 1 + _MARGIN else 0.0
        yield 20 + work // 1000
    return sorted(shares, key=shares.__getitem__, reverse=True)
