"""What all commands print with. Users' text is never taken for markup."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

REFUTED, USAGE_ERROR, INTERRUPTED = 1, 2, 130


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    # In a pipe there is no width to fit, and a squeezed table would lose digits.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else 240)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None, text_columns: int = 1
) -> None:
    """A table whose first `text_columns` columns are set left, and the others right."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="left" if column < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    if title:
        print(title)
    console().print(table)


def print_json(data: Mapping[str, Any]) -> None:
    """One strict JSON object: infinity is "inf", and NaN is null."""
    # Model counts can be longer than Python prints by default.
    most_digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        print(json.dumps(_strict(data), allow_nan=False))
    finally:
        sys.set_int_max_str_digits(most_digits)


def note(text: str) -> None:
    """A remark for people, kept off stdout so that pipes and --json stay clean."""
    print(text, file=sys.stderr)


@cache
def announce_compiling() -> None:
    note("Compiling the solver for this machine. This happens once, and takes some seconds.")


def _strict(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: _strict(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_strict(value) for value in data]
    if isinstance(data, float) and not math.isfinite(data):
        return None if math.isnan(data) else str(float(data))
    return data.item() if hasattr(data, "item") and not isinstance(data, float) else data
