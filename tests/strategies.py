"""Random small networks, with the features that trip solvers: zeros, ties, near ties and uneven cardinalities."""

import random
from fractions import Fraction
from math import prod

from hypothesis import strategies as st

from bayesat import Network, Node


def random_row(rng, size, style):
    while True:
        if style == "near ties":
            weights = [10**6 + rng.randrange(30) for _ in range(size)]
        else:
            weights = [rng.choice([0, 0, 1, 2, 3] if style == "zeros" else range(1, 50)) for _ in range(size)]
        if sum(weights):
            return [Fraction(weight, sum(weights)) for weight in weights]


def random_network(rng, variables=6, states=3, parents=3):
    """A directed network, declared in no particular order."""
    style = rng.choice(["zeros", "near ties", "plain", "mixed"])
    sizes = [1 if rng.random() < 0.08 else rng.randint(2, states) for _ in range(variables)]
    nodes = []
    for index, size in enumerate(sizes):
        chosen = rng.sample(range(index), rng.randint(0, min(index, parents)))
        own = rng.choice(["zeros", "near ties", "plain"]) if style == "mixed" else style
        rows = [random_row(rng, size, own) for _ in range(prod(sizes[parent] for parent in chosen))]
        nodes.append(Node(f"v{index}", [f"s{s}" for s in range(size)], rows, [f"v{parent}" for parent in chosen]))
    rng.shuffle(nodes)
    return Network(nodes)


def random_markov_network(rng, variables=6, states=3, factors=8):
    """An undirected network, with entries above 1, constant factors and variables that no factor mentions."""
    names = {f"v{index}": [f"s{s}" for s in range(rng.randint(1, states))] for index in range(variables)}
    scopes = [rng.sample(list(names), rng.randint(0, min(3, variables))) for _ in range(factors)]
    entries = [0, *(value / 8 for value in range(1, 25))]
    tables = [[rng.choice(entries) for _ in range(prod(len(names[v]) for v in scope))] for scope in scopes]
    return Network.from_factors(names, zip(scopes, tables, strict=True))


def random_evidence(rng, network, share=0.3):
    """Uniformly random observations, which may well be impossible."""
    pairs = zip(network.names, network.states, strict=True)
    return {name: rng.choice(states) for name, states in pairs if rng.random() < share}


# A small pool, since hypothesis mixes constants from whatever modules are loaded into a wide range of integers.
rngs = st.integers(0, 199).map(random.Random)


def grid_network(rng, side, states=2, zeros=0.0):
    """Each node depends on its upper and left neighbours, so the width is `side`: hard for exact solvers."""
    nodes = []
    for row in range(side):
        for column in range(side):
            parents = [f"g{r}_{c}" for r, c in ((row - 1, column), (row, column - 1)) if min(r, c) >= 0]
            styles = ["zeros" if rng.random() < zeros else "plain" for _ in range(states ** len(parents))]
            table = [[float(entry) for entry in random_row(rng, states, style)] for style in styles]
            nodes.append(Node(f"g{row}_{column}", [str(state) for state in range(states)], table, parents))
    return Network(nodes, name="grid")
