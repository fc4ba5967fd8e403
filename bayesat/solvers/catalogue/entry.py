"""A row of the solver catalogue."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple

from bayesat import clock


class Solver(NamedTuple):
    name: str
    #: The kinds of problem that this function solves. One name may have a row for each kind.
    kinds: tuple[str, ...]
    #: "module:function" under `bayesat.solvers`, imported on first use. Its keyword arguments are the options.
    home: str
    summary: str
    #: Whether it proves its answer, given the time.
    exact: bool
    #: Whether it can list the K best answers.
    ranks: bool = False
    #: The evaluations that it gets where the caller sets no budget. None for solvers that end by themselves.
    default_evaluations: int | None = None

    @property
    def function(self) -> Callable[..., None]:
        return _load(self.home)


@cache
def _load(home: str) -> Callable[..., None]:
    module, function = home.split(":")
    with clock.stopped():
        return getattr(import_module(f"bayesat.solvers.{module}"), function)
