"""A heuristic of your own for MPE: simulated annealing, in twenty lines.

Try it with `bayesat compare mpe asia -e dysp=yes --solver my_heuristic.py:anneal --solver ant`.
"""

import math
import random


def anneal(problem, budget, seed, temperature=10.0):
    """Yield each assignment that is tried. bayesat scores it again, keeps the best, and stops at the budget."""
    rng = random.Random(seed)
    network, evidence = problem.network, problem.evidence
    choices = {name: own for name, own in zip(network.names, network.states, strict=True) if name not in evidence}
    current = {name: rng.choice(states) for name, states in choices.items()}
    score = problem.score(current)  # ln P(x, e), or None where the probability is 0.
    yield current
    for step in range(1, 10**9 if choices else 0):
        name = rng.choice(list(choices))
        tried = {**current, name: rng.choice(choices[name])}
        yield tried
        new_score = problem.score(tried)
        # The chance of a step down falls as the search goes on.
        loss = temperature / (1 + step / len(choices)) * -math.log(1 - rng.random())
        if score is None or (new_score is not None and new_score >= score - loss):
            current, score = tried, new_score
