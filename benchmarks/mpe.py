"""Exact MPE: `auto` against toulbar2's better setting, on one thread, with every answer checked.

python -m benchmarks.mpe real|hard --data FOLDER [--variation SEED]
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from bayesat import Result, solve
from bayesat.formats.problems import load_problem
from benchmarks.instances import Instance, mpe_instances
from benchmarks.measuring import verdict
from benchmarks.toulbar2 import REPEATS, SETTINGS, SHORT_SECONDS, PeerResult, solve_with_toulbar2, write_markov

SOLVE_SPEEDUP, TOTAL_SPEEDUP, PAR2_SHARE, MOST_GB = 4, 2, 0.5, 4
#: toulbar2 rounds each cost to seven digits.
AGREEMENT = 1e-4


def ours(instance: Instance, seconds: float, threads: int) -> tuple[Result, float, float]:
    """The result, and the seconds to read and to solve. It reads the very file that toulbar2 is given."""
    reads, solves = [], []
    with tempfile.TemporaryDirectory() as folder:
        write_markov(instance.problem, path := Path(folder, "instance.uai"))
        while len(reads) < REPEATS and (len(reads) < 2 or reads[-1] + solves[-1] < SHORT_SECONDS):
            began = time.perf_counter()
            problem = load_problem("mpe", path).problem
            read = time.perf_counter()
            result = solve(problem, time_limit=seconds, threads=threads)
            reads.append(read - began)
            solves.append(time.perf_counter() - read)
            if solves[-1] > 1:
                break
    return result, min(reads), min(solves)


def peer(instance: Instance, seconds: float) -> PeerResult:
    """A setting that cannot beat the other is stopped early."""
    best = solve_with_toulbar2(instance.problem, SETTINGS[1], seconds)
    other = solve_with_toulbar2(instance.problem, SETTINGS[0], best.solve_seconds + 0.5 if best.proved else seconds)
    return min(best, other, key=lambda result: (not result.proved, result.solve_seconds))


def check(instance: Instance, result: Result, theirs: PeerResult) -> None:
    for value, proved in ((instance.value, instance.proved), (theirs.value, theirs.proved)):
        if value is not None:
            assert result.bound is None or result.bound >= value - 1e-6, f"{instance.name}: the bound is beaten"
            assert not proved or (result.value or value) <= value + AGREEMENT, f"{instance.name}: an optimum is beaten"


def real(instances: list[Instance], seconds: float) -> None:
    print(f"{'ms':12}{'read':>9}{'solve':>9}{'peer read':>11}{'peer solve':>12}{'solve':>8}{'both':>7}")
    ratios = []
    for instance in instances:
        theirs, (result, read, solved) = peer(instance, seconds), ours(instance, seconds, 1)
        check(instance, result, theirs)
        assert result.status == "optimal"
        ratios.append((theirs.solve_seconds / solved, sum(theirs[2:]) / (read + solved)))
        print(
            f"{instance.name:12}{read * 1e3:9.2f}{solved * 1e3:9.2f}{theirs[2] * 1e3:11.2f}{theirs[3] * 1e3:12.2f}"
            f"{ratios[-1][0]:7.1f}x{ratios[-1][1]:6.1f}x{'' if theirs.proved else '  (the peer did not finish)'}"
        )
    for label, column, target in (("to solve", 0, SOLVE_SPEEDUP), ("to read and solve", 1, TOTAL_SPEEDUP)):
        mean = geometric_mean(ratio[column] for ratio in ratios)
        print(f"Geometric mean {label}: {mean:.2f} times as fast (target {target}: {verdict(mean >= target)})")


def hard(instances: list[Instance], seconds: float) -> None:
    print(f"{'seconds':12}{'1 thread':>10}{'2 threads':>10}{'toulbar2':>10}  route")
    rows = []
    for instance in instances:
        theirs, runs = peer(instance, seconds), [ours(instance, seconds, threads) for threads in (1, 2)]
        for result, _, _ in runs:
            check(instance, result, theirs)
        proofs = [(result.status == "optimal", solved) for result, _, solved in runs]
        rows.append([time if proved else None for proved, time in [*proofs, (theirs.proved, theirs.solve_seconds)]])
        cells = "".join(f"{'unproved' if cell is None else f'{cell:.2f}':>10}" for cell in rows[-1])
        print(f"{instance.name:12}{cells}  {runs[0][0].route}", flush=True)
    par2 = [sum(2 * seconds if cell is None else cell for cell in column) for column in zip(*rows, strict=True)]
    proved = [sum(cell is not None for cell in column) for column in zip(*rows, strict=True)]
    print(f"{'PAR-2':12}{''.join(f'{total:10.1f}' for total in par2)}")
    print(f"{'proved':12}{''.join(f'{count:10}' for count in proved)}")
    met = par2[0] <= PAR2_SHARE * par2[2] and proved[0] > proved[2]
    print(f"PAR-2 is {par2[0] / par2[2]:.3f} of toulbar2's (target {PAR2_SHARE}, and more proved: {verdict(met)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=["real", "hard"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--variation", type=int, help="shuffle the variables and draw new evidence from this seed")
    parser.add_argument("--seconds", type=float, help="the time limit: 10 for real, 20 for hard")
    arguments = parser.parse_args()
    instances = list(mpe_instances(arguments.data / "mpe" / arguments.family, arguments.variation))
    for solver in ("rc2", "cp-sat"):
        solve(instances[0].problem, solver, time_limit=1)
    for instance in instances:
        solve(instance.problem, time_limit=0.05)
    if arguments.family == "real":
        real(instances, arguments.seconds or 10)
    else:
        hard(instances, arguments.seconds or 20)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"Peak memory: {peak:.2f} GB (target {MOST_GB}: {verdict(peak < MOST_GB)})")


if __name__ == "__main__":
    main()
