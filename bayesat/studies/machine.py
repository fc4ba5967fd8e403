"""The hardware and versions that a study records."""

import os
import platform
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import bayesat
from bayesat.solvers.solve import available_cores


@cache
def machine() -> dict[str, Any]:
    details = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", details.read_text()) if details.exists() else []
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else None
    return {
        "host": platform.node(),
        "system": platform.platform(),
        "processor": models[0] if models else platform.processor() or platform.machine(),
        "cores": available_cores(),
        "memory_gb": memory and round(memory / 1e9, 1),
        "python": platform.python_version(),
        "bayesat": bayesat.__version__,
        **{name: version(name) for name in ("numpy", "numba", "ortools", "python-sat")},
    }
