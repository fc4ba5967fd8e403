"""What the benchmarks share."""

import time
from collections.abc import Callable
from math import inf
from typing import Any


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The seconds of the quickest of several calls, and what the last returned."""
    best, result = inf, None
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - began)
    return best, result


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
