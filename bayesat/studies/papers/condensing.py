"""Shrinks MRE problems to their targets, for networks in which every sum is costly."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bayesat.inference.summation import log_table
from bayesat.models.network import Network, Node
from bayesat.problems.mre import MRE

_FINDING = "the evidence"


def condensed(
    network: Network,
    targets: Sequence[str],
    cases: Sequence[Mapping[str, str]],
    threads: int = 1,
    progress: Callable[[str], None] = lambda text: None,
) -> list[MRE]:
    """For each case of possible evidence, an MRE in which every explanation has the same GBF.

    A GBF depends only on P(targets) and on P(e | targets) up to a factor. So the targets keep their joint prior, and
    one child of them all stands for the evidence. That takes one sum for each case, however many solvers run on it.
    """
    variables = sorted(map(network.index, targets))
    names = [network.names[variable] for variable in variables]
    log_prior = log_table(network, np.full(len(network), -1), variables)
    nodes = []
    for place, variable in enumerate(variables):
        mass = np.exp(log_prior).sum(axis=tuple(range(place + 1, len(variables))))
        # A row that is never reached may hold anything.
        mass = np.where(mass.sum(axis=-1, keepdims=True) > 0, mass, 1.0)
        nodes.append(Node(names[place], network.states[variable], mass / mass.sum(-1, keepdims=True), names[:place]))

    def condense(number: int) -> MRE:
        progress(f"Summing {network.name} for case {number + 1} of {len(cases)}")
        log_joint = log_table(network, MRE(network, cases[number], names).observed, variables)
        log_likelihood = log_joint - np.where(np.isfinite(log_prior), log_prior, 0)
        seen = np.exp(log_likelihood - log_likelihood.max()) / 2
        finding = Node(_FINDING, ["seen", "not seen"], np.stack([seen, 1 - seen], axis=-1), names)
        return MRE(Network([*nodes, finding], name=network.name), {_FINDING: "seen"}, names)

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(condense, range(len(cases))))
