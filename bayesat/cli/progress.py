"""A live line on the terminal while long work goes on."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bayesat.cli.output import console

_QUIET_SECONDS = 0.7


@contextmanager
def progress(describe: Callable[[], str]) -> Iterator[None]:
    """Show `describe()` beside a spinner, once the work has lasted long enough to notice. Silent in a pipe."""
    if not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()

    def show() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots", Text(describe()))
        with Live(spinner, console=console(stderr=True), transient=True, redirect_stdout=False):
            while not finished.wait(0.2):
                spinner.update(text=Text(describe()))

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
