"""Tours a second of `ant`, against samples a second of pgmpy's and pyAgrum's forward samplers, on one thread.

python -m benchmarks.sampling
"""

import logging
from functools import partial

import pyagrum
from pgmpy.sampling import BayesianModelSampling

from bayesat import MPE, load, solve
from benchmarks.measuring import timed, verdict

NETWORKS = ["alarm", "insurance", "hailfinder", "water", "pigs", "munin1"]
LEAST_SPEEDUP = 15
#: Each sampler draws this many states in all, so that its set-up hardly counts.
STATES = 1_000_000


def main() -> None:
    logging.disable(logging.WARNING)
    pyagrum.setNumberOfThreads(1)
    print(f"{'samples/s':12}{'ant':>12}{'pyAgrum':>12}{'pgmpy':>12}")
    for name in NETWORKS:
        network = load(name)
        problem, samples = MPE(network), STATES // len(network)
        ant = partial(solve, problem, "ant", evaluations=samples)
        assert ant().value <= solve(problem).value + 1e-9
        model = network.to_pyagrum()
        agrum = partial(pyagrum.BNDatabaseGenerator(model).drawSamples, samples)
        pgmpy = partial(
            BayesianModelSampling(network.to_pgmpy()).forward_sample, samples, show_progress=False, n_jobs=1
        )
        rates = [samples / timed(sampler, 3)[0] for sampler in (ant, agrum, pgmpy)]
        ratio = rates[0] / max(rates[1:])
        cells = "".join(f"{rate:12,.0f}" for rate in rates)
        print(f"{name:12}{cells}{ratio:7.1f}x (target {LEAST_SPEEDUP}: {verdict(ratio >= LEAST_SPEEDUP)})")


if __name__ == "__main__":
    main()
