"""A CSV of cases, as spreadsheets and data frames save it: a column a variable, a row a case."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice, zip_longest

from bayesat.errors import InputError
from bayesat.formats.evidence import Observations, observe
from bayesat.formats.files import located
from bayesat.models.network import Network
from bayesat.names import first_repeat

#: What people and programs write for an unobserved cell. A state of the same name comes first.
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "*", "-"}
_LABEL_HEADINGS = {"id", "case", "caseid", "name", "label", "index", "row", "idnum", "unnamed0"}
_PAIR_HEADINGS = ({"variable", "node", "name"}, {"state", "value"})
_NUMBER = re.compile(r"[-+]?\d{1,18}(?:\.\d{1,18}|,\d{1,2})?")
#: The heading may follow this many title rows.
_TITLE_ROWS = 20


def csv_cases(text: str, network: Network) -> list[Observations]:
    delimiter, skipped = _find_heading(text, network)
    (line, heading), *rows = islice(_rows(text, delimiter), skipped, None)
    # Spreadsheets leave rows of empty cells below the data.
    while rows and not any(map(str.strip, rows[-1][1])):
        rows.pop()
    if _lists_pairs(heading, network):
        return [Observations("1", _pairs(rows, network))]
    with located(f"line {line}"):
        variables = [_column(cell, network) for cell in heading]
        if repeated := first_repeat(network.names[variable] for variable in variables if variable is not None):
            raise InputError(f"{repeated} has two columns: keep one.")
    cases: list[Observations] = []
    for line, cells in rows:
        if cells != heading or any(cell in own for cell in heading for own in network.states):
            with located(f"line {line}"):
                label, states = _case(heading, variables, cells, network)
            cases.append(Observations(label or str(len(cases) + 1), states))
    if not cases:
        raise InputError("There is a heading but no cases: add a row for each.")
    return cases


def cell_state(cell: str, variable: int, network: Network) -> str | None:
    """The state that a cell names, or None if it is unobserved. 1.0 may stand for a state named 1, not for an index."""
    states = network.states[variable]
    if not cell.strip() and cell not in states:
        return None
    if cell.strip().lower() in _MISSING and not any(cell.strip().lower() == state.lower() for state in states):
        return None
    try:
        return states[network.state_index(variable, cell)]
    except InputError:
        number = _number(cell)
        fits = [state for state in states if number is not None and _number(state) == number]
        if len(fits) != 1:
            raise
        return fits[0]


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text.strip()) else None


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that is neither blank nor a comment, with its number."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if len(cells) > 1 or (cells and (cells[0].strip() or not cells[0])):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: this is not valid CSV ({error}).") from None


def _find_heading(text: str, network: Network) -> tuple[str, int]:
    """The delimiter and the row under which most cells name variables: surer than guessing from punctuation."""
    names = {_key(name) for name in network.names}
    best, found = 0, None
    for delimiter in ",;\t| ":
        with suppress(InputError):
            for row, (_, cells) in enumerate(islice(_rows(text, delimiter), _TITLE_ROWS)):
                if _lists_pairs(cells, network):
                    return delimiter, row
                known = {_key(cell) for cell in cells if cell.strip()} & names
                if len(known) > best and (delimiter != " " or len(known) == len(cells)):
                    best, found = len(known), (delimiter, row)
                # Where variables are named like states, a row of states must not pass for the heading.
                if known and len(known) * 2 >= sum(1 for cell in cells if cell.strip()) > 1:
                    break
    if found is None:
        first = next((cell for _, cells in _rows(text, ",") for cell in cells if cell.strip()), "")
        with located("No row of headings names the network's variables"):
            network.index(first)
    return found or (",", 0)


def _key(text: str) -> str:
    return " ".join(text.split()).casefold()


def _lists_pairs(heading: list[str], network: Network) -> bool:
    """Whether this is one case, written downwards under the headings "variable" and "state"."""
    words = [_key(cell) for cell in heading if cell.strip()]
    if len(words) != 2 or not all(word in allowed for word, allowed in zip(words, _PAIR_HEADINGS, strict=True)):
        return False
    return not any(_key(name) in words for name in network.names)


def _pairs(rows: list[tuple[int, list[str]]], network: Network) -> dict[str, str]:
    pairs = []
    for line, row in rows:
        if cells := [cell for cell in row if cell.strip()]:
            with located(f"line {line}"):
                if len(cells) > 2:
                    raise InputError("A row holds a variable and its state, and nothing else.")
                if (state := cell_state("".join(cells[1:]), network.index(cells[0]), network)) is not None:
                    pairs.append((cells[0], state))
    return observe(pairs, network)


def _column(heading: str, network: Network) -> int | None:
    """A column's variable, or None for a column of labels. Any other heading may be a typing error, so is refused."""
    try:
        return network.index(heading)
    except InputError as error:
        if not heading.strip() or re.sub(r"[\W_]", "", heading.lower()) in _LABEL_HEADINGS:
            return None
        raise InputError(f"{error} Remove the column, or head it `case` if it labels the rows.") from None


def _case(
    heading: list[str], variables: list[int | None], cells: list[str], network: Network
) -> tuple[str, dict[str, str]]:
    labels, states = [], {}
    last = max(column for column, variable in enumerate(variables) if variable is not None)
    for column, (title, variable, cell) in enumerate(zip_longest(heading, variables, cells)):
        if cell is None:
            continue
        if variable is not None:
            if (state := cell_state(cell, variable, network)) is not None:
                states[network.names[variable]] = state
        elif cell.strip():
            if not (title or "").strip() and (column > 0 or column > last):
                raise InputError(f"{cell[:40]!r} is in column {column + 1}, which has no heading.")
            labels.append(cell.strip())
    return " ".join(labels), states
