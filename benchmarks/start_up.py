"""Start-up, as whole processes against the least that any such program could take.

python -m benchmarks.start_up
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import bayesat
from benchmarks.measuring import timed, verdict

CACHED_FUNCTION = """
import numba, numpy
@numba.njit(cache=True)
def total(values):
    result = 0.0
    for value in values:
        result += value
    return result
total(numpy.ones(3))
"""
MOST_FIRST_SECONDS, MOST_SMALL_SECONDS = 15, 0.001


def seconds_of(*command: str | Path, repeats: int = 10) -> float:
    return timed(partial(subprocess.run, command, check=True, capture_output=True), repeats)[0]


def main() -> None:
    program = Path(sys.executable).with_name("bayesat")
    solve = ["solve", "mpe", "alarm", "-e", "BP=LOW"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "kernels"))
        first = seconds_of(program, *solve, repeats=1)
        print(f"first solve: {first:.1f} s (target {MOST_FIRST_SECONDS}: {verdict(first < MOST_FIRST_SECONDS)})")
        Path("cached.py").write_text(CACHED_FUNCTION)
        peers = {
            "import numpy": seconds_of(sys.executable, "-c", "import numpy"),
            "cached numba": seconds_of(sys.executable, "cached.py"),
        }
        reduce = ["reduce", "mpe-to-maxsat", "asia", "-o", "asia.wcnf"]
        for arguments, peer, most in (
            (["--help"], "import numpy", 3),
            (reduce, "import numpy", 4),
            (solve, "cached numba", 1.6),
        ):
            seconds = seconds_of(program, *arguments)
            ratio = seconds / peers[peer]
            print(
                f"{arguments[0]}: {seconds * 1e3:.0f} ms, {ratio:.2f}x {peer} (target {most}: {verdict(ratio <= most)})"
            )
        network = bayesat.random_network(5)
        small = timed(lambda: bayesat.solve(bayesat.MPE(network)), 200)[0]
        print(f"five variables in Python: {small * 1e3:.2f} ms (target 1: {verdict(small < MOST_SMALL_SECONDS)})")


if __name__ == "__main__":
    main()
