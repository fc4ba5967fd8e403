"""What a study costs beyond its solvers: 10,000 short runs in worker processes, stored and reported.

python -m benchmarks.study_overhead
"""

import argparse
from functools import partial
from tempfile import TemporaryDirectory

import bayesat
from bayesat.solvers.solve import available_cores
from benchmarks.measuring import timed, verdict

TARGET_MS = 5.0
INSTANCES = 20


def first_states(problem, budget, seed):
    network = problem.network
    return {name: states[seed % 2] for name, states in zip(network.names, network.states, strict=True)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--data", help="not used: the instances are generated")
    runs = parser.parse_args().runs
    problems = {str(seed): bayesat.MPE(bayesat.random_network(20, seed=seed)) for seed in range(INSTANCES)}
    solvers, seeds = ["forward-sampling", first_states], max(1, runs // (2 * INSTANCES))
    bayesat.compare(problems["0"], solvers[:1], workers=0)  # Compiles the kernels.
    for workers in sorted({1, available_cores()}):
        with TemporaryDirectory() as folder:
            work = partial(bayesat.compare, problems, solvers, None, 10, seeds, output=folder, workers=workers)
            seconds, study = timed(work)
            resumed, again = timed(work)
        assert len(study.rows) == 2 * INSTANCES * seeds and again.rows == study.rows
        for row in study.rows:
            alone = bayesat.solve(problems[row.instance], solvers[row.solver != solvers[0]], None, 10, row.seed)
            assert row.value == alone.value, row
        overhead = 1000 * (seconds - sum(row.seconds for row in study.rows) / workers) / len(study.rows)
        print(
            f"{workers} workers, {len(study.rows):,} runs: {seconds:.1f} s with start-up, proofs and the report, "
            f"{overhead:.2f} ms of overhead a run (under {TARGET_MS:g} ms: {verdict(overhead < TARGET_MS)}); "
            f"{resumed:.1f} s with every run stored"
        )


if __name__ == "__main__":
    main()
