"""Finds the commands, runs one, and turns our errors into short messages."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from bayesat import __version__, clock
from bayesat.cli import commands
from bayesat.cli.output import INTERRUPTED, USAGE_ERROR, announce_compiling, print_json
from bayesat.errors import BayesatError


def _show_version(asked: bool) -> None:
    if asked:
        print(f"bayesat {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Explanation problems in Bayesian networks, compiled to MAX-SAT and ILP, with verified reductions.

    Try: bayesat compare mpe asia -e dysp=yes
    """


def build_app(wanted: str | None = None) -> typer.Typer:
    """The application with all its commands, or for a quick start only the one that is wanted."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    names = [module.name for module in iter_modules(commands.__path__)]
    for name in [wanted] if wanted in names else names:
        app.command(name)(import_module(f"{commands.__name__}.{name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # The process is ours: spare it the garbage collections during imports and at exit.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    # Nothing here uses BLAS, and starting its threads is a good part of numpy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if announce_compiling not in clock.compile_listeners:
        clock.compile_listeners.append(announce_compiling)
    try:
        build_app(arguments[0] if arguments else None)(arguments, prog_name="bayesat")
    except (BayesatError, OSError, MemoryError) as error:
        message = "Out of memory: lower --memory, or use a smaller input." if type(error) is MemoryError else str(error)
        print(f"Error: {message}", file=sys.stderr)
        if "--json" in arguments:
            print_json({"error": message})
        sys.exit(USAGE_ERROR)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
