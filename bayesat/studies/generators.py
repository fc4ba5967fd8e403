"""Random networks, formulas and evidence. The same seed gives the same instance."""

from collections.abc import Iterable, Sequence
from math import isfinite

import numpy as np

from bayesat.errors import InputError, LimitError
from bayesat.models.clauses import WeightedClauses
from bayesat.models.formula import Formula
from bayesat.models.graph import Floats, Ints, lay_out, starts_of
from bayesat.models.network import Network
from bayesat.names import first_repeat

Seed = int | Sequence[int] | np.random.Generator

MOST_NODES = 1_000_000
#: Table entries of a network, literals of a formula, or states in a batch of samples.
MOST_ENTRIES = 20_000_000


def random_network(
    nodes: int, parents: float = 3, states: int = 2, skewness: float = 0.5, seed: Seed = 0, *, name: str = "random"
) -> Network:
    """Each node draws `parents` of the nodes before it; a fraction, such as 1.5, is the mean number.

    Each row of each table gets a skewness that is uniform on the widest interval in [0, 1] centred on `skewness`.

    >>> random_network(5, parents=2)
    <Network random: 5 variables, 30 table entries>
    """
    _require(nodes >= 1 and states >= 2, "A network needs at least 1 node, with at least 2 states.")
    _require(parents >= 0 and isfinite(parents), f"The number of parents cannot be {parents}.")
    _require(0 <= skewness <= 1, f"The skewness must be from 0 to 1, not {skewness}.")
    _within(nodes, MOST_NODES, "nodes")
    random = _generator(seed)
    counts = np.minimum(np.arange(nodes), np.floor(min(parents, nodes) + random.random(nodes)).astype(np.int64))
    row_count = sum(states ** min(count, 64) for count in counts.tolist())
    _within(row_count * states, MOST_ENTRIES, "table entries")
    scopes = [[*sorted(random.choice(node, count, replace=False)), node] for node, count in enumerate(counts)]
    half = min(skewness, 1 - skewness)
    rows = _rows(random.uniform(skewness - half, skewness + half, row_count), states, random)
    members = np.array([member for scope in scopes for member in scope], np.int64)
    graph = lay_out(np.full(nodes, states, np.int64), starts_of(counts + 1), members, rows.ravel())
    names, labels = [f"X{node}" for node in range(nodes)], tuple(map(str, range(states)))
    return Network.from_graph(names, [labels] * nodes, graph, directed=True, name=name)


def random_formula(variables: int, clauses: int, width: int = 3, seed: Seed = 0) -> Formula:
    """Uniform random k-CNF: each clause has `width` different variables, with fair signs."""
    return Formula.from_clauses(_clauses(variables, clauses, width, _generator(seed)), variables)


def random_weighted_clauses(
    variables: int, clauses: int, width: int = 3, most_weight: int = 100, seed: Seed = 0
) -> WeightedClauses:
    """Uniform random k-CNF, all of it soft, with weights uniform from 1 to `most_weight`."""
    _require(1 <= most_weight < 2**62, f"The largest weight must be from 1 to 2^62, not {most_weight}.")
    random = _generator(seed)
    soft = _clauses(variables, clauses, width, random)
    weights = random.integers(1, most_weight + 1, clauses).tolist()
    return WeightedClauses.build(zip(weights, soft, strict=True), variables=variables)


def sample_evidence(
    network: Network,
    observe: float | str | Iterable[str] = 0.1,
    cases: int = 1,
    seed: Seed = 0,
    *,
    spare: Iterable[str] = (),
) -> list[dict[str, str]]:
    """Evidence that is always possible, since each case is part of a forward sample.

    `observe` is a share of the variables, drawn anew for each case; "leaves"; or names. A share and "leaves" pass
    over the variables in `spare`, such as the targets.
    """
    _require(cases >= 1, f"The number of cases must be at least 1, not {cases}.")
    random = _generator(seed)
    samples = forward_samples(network, cases, random)
    free = np.setdiff1d(np.arange(len(network)), [network.index(name) for name in spare])
    if isinstance(observe, int | float):
        _require(0 <= observe <= 1, f"The share of observed variables must be from 0 to 100%, not {100 * observe:g}%.")
        count = min(len(free), max(round(observe * len(network)), int(observe > 0)))
        chosen = [sorted(random.choice(free, count, replace=False)) for _ in samples]
    elif observe == "leaves":
        chosen = [np.intersect1d(leaves(network), free).tolist()] * cases
    else:
        chosen = [[network.index(name) for name in ([observe] if isinstance(observe, str) else observe)]] * cases
        repeated = first_repeat(network.names[variable] for variable in chosen[0])
        _require(repeated is None, f"{repeated} is listed twice to be observed.")
    return [
        {network.names[variable]: network.states[variable][sample[variable]] for variable in variables}
        for sample, variables in zip(samples, chosen, strict=True)
    ]


def forward_samples(network: Network, count: int, seed: Seed = 0) -> Ints:
    """A row of states for each sample."""
    network.require_directed("Sampling evidence")
    _within(count * len(network), MOST_ENTRIES, "sampled states")
    random, graph = _generator(seed), network.graph
    samples = np.zeros((count, len(network)), np.int64)
    for variable in network.order:
        rows = graph.table(variable)[tuple(samples[:, graph.scope(variable)[:-1]].T)]
        totals = np.cumsum(rows, axis=-1)
        samples[:, variable] = (totals < (1 - random.random((count, 1))) * totals[..., -1:]).sum(axis=1)
    return samples


def leaves(network: Network) -> Ints:
    """The variables without children."""
    return np.flatnonzero(np.bincount(network.graph.scopes, minlength=len(network)) == 1)


def _rows(skewness: Floats, states: int, random: np.random.Generator) -> Floats:
    """Moving a share s of a uniform row's mass onto one state gives it a skewness of exactly s."""
    rows = np.repeat((1 - skewness)[:, None] / states, states, axis=1)
    rows[np.arange(len(rows)), random.integers(states, size=len(rows))] += skewness
    return rows


def _clauses(variables: int, clauses: int, width: int, random: np.random.Generator) -> list[list[int]]:
    _require(1 <= width <= variables, f"A clause cannot have {width} of {variables} variables.")
    _require(clauses >= 0, f"The number of clauses cannot be {clauses}.")
    _within(variables, MOST_NODES, "variables")
    _within(clauses * width, MOST_ENTRIES, "literals")
    signs = random.choice([-1, 1], (clauses, width))
    return [((np.sort(random.choice(variables, width, replace=False)) + 1) * row).tolist() for row in signs]


def _generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (ValueError, TypeError):
        raise InputError(f"A seed is a whole number from 0 up, not {seed!r}.") from None


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def _within(count: int, most: int, what: str) -> None:
    if count > most:
        raise LimitError(f"That needs more than the limit of {most:,} {what}: ask for less.")
