"""Whole processes: what they import, and that they need no writable folder."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import bayesat

HEAVY = {"numba", "pandas", "matplotlib", "ortools", "scipy"}
SCRIPT = """
import sys
from bayesat.cli.app import main
try:
    main(sys.argv[1:])
except SystemExit as exit:
    print(exit.code or 0, *{name.partition(".")[0] for name in sys.modules})
"""


@pytest.mark.parametrize(
    ("command", "also_unused"),
    [
        ("--help", {"numpy", "sympy"}),
        ("reduce mpe-to-maxsat asia -o asia.wcnf", {"sympy"}),
        ("verify e-majsat-to-ep-majsat", set()),
        ("explain sat-to-mpe", set()),
        ("explain mpe-to-ilp -o page.html", set()),
    ],
)
def test_light_commands_stay_light(command, also_unused, tmp_path):
    finished = subprocess.run(
        [sys.executable, "-c", SCRIPT, *command.split()], cwd=tmp_path, capture_output=True, text=True
    )
    code, *loaded = finished.stdout.splitlines()[-1].split()
    assert code == "0"
    assert not (HEAVY | also_unused) & set(loaded)


def test_a_read_only_install_with_no_cache_folder(tmp_path):
    """Permissions do not bind root, so files stand where the folders would be made."""
    installed = tmp_path / "site" / "bayesat"
    shutil.copytree(Path(bayesat.__file__).parent, installed, ignore=shutil.ignore_patterns("__pycache__"))
    for package in list(installed.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    (blocked := tmp_path / "blocked").touch()
    before = set(tmp_path.rglob("*"))
    settings = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    command = [sys.executable, "-m", "bayesat", "solve", "mpe", "sprinkler", "-e", "WetGrass=T", "--solver", "tabu"]
    finished = subprocess.run(command, cwd=installed.parent, env=os.environ | settings, capture_output=True, text=True)
    assert "0.324" in finished.stdout
    assert "Compiling" in finished.stderr
    assert set(tmp_path.rglob("*")) == before


def test_ctrl_c_prints_the_best_so_far_and_exits_with_130(tmp_path):
    (tmp_path / "my.py").write_text(
        "import pathlib\n"
        "def solve(problem, budget, seed):\n"
        "    while True:\n"
        "        yield dict.fromkeys(problem.network.names, 'T')\n"
        "        pathlib.Path('started').touch()\n"
    )
    command = [
        sys.executable,
        "-m",
        "bayesat",
        "solve",
        "mpe",
        "sprinkler",
        "--solver",
        "my.py:solve",
        "--time-limit",
        "60",
    ]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "0.0396" in process.communicate(timeout=30)[0]
    assert process.returncode == 130
