"""Files in and out: `load` reads any model, and `save` writes one."""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from bayesat.errors import InputError
from bayesat.formats.catalogue import FORMATS, Format, format_named, format_of
from bayesat.formats.files import AnyPath, located, read_text, shown, split_name, write_text
from bayesat.names import match

#: A lone word is more likely a mistyped name than a formula, unless it is as short as x1.
_LONE_VARIABLE = r"[A-Za-z]_?\d*|[01]|(?i:true|false)"
_FORMULA_SIGN = r"[&|^~!()¬∧∨⊕→↔⇒⇔]|->|=>|/\\|\\/|(?i:\b(?:and|or|not|xor|implies|iff)\s)"  # noqa: RUF001
_FILE_LIKE = r"^~?/(?!\\)|\.[A-Za-z]\w*$"


class Source(NamedTuple):
    """A model, and where it came from."""

    model: Any
    path: AnyPath | None = None
    format: Format | None = None


def load(source: AnyPath) -> Any:
    """The model in a file of any format, on standard input ("-"), with a known name, or written as a formula.

    >>> load("sprinkler")
    <Network sprinkler: 4 variables, 18 table entries>
    """
    return open_source(source).model


def save(
    model: Any,
    path: AnyPath,
    *,
    format: str | None = None,
    digits: int | None = None,
    inputs: Iterable[AnyPath] = (),
) -> None:
    """Write a model in the format that the suffix names, atomically and never over one of the `inputs`.

    A network's fractions are written exactly where their decimals terminate, and otherwise to `digits` digits.
    """
    chosen = format_named(path) if format is None else FORMATS[match(format, list(FORMATS), "format")]
    held = {entry.holds for entry in FORMATS.values()}
    kind = next((base.__name__ for base in type(model).__mro__ if base.__name__ in held), None)
    if kind is None and chosen.holds == "Network":
        from bayesat.models.foreign_networks import to_network

        model = to_network(model)
    elif kind != chosen.holds:
        fitting = " or ".join(entry.suffixes[0] for entry in FORMATS.values() if entry.holds == kind)
        hint = f": write it as {fitting}" if fitting else ""
        raise InputError(f"{chosen.title} holds a {chosen.holds}, but this is a {type(model).__name__}{hint}.")
    text = chosen.module.render(model, digits) if chosen.holds == "Network" else chosen.module.render(model)
    write_text(path, text, inputs=inputs)


def open_source(source: AnyPath) -> Source:
    """What `load` reads. An existing file wins over a known name."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path, a known name or formula text, but got {type(source).__name__}.")
    if source == "-" or not isinstance(source, str) or (os.path.exists(source) and not os.path.isdir(source)):
        return _open_file(source)
    from bayesat.formats.known import KNOWN_NAMES, known_network

    if (name := source.strip().lower()) in KNOWN_NAMES:
        return Source(known_network(name))
    if os.path.isdir(source) and not re.fullmatch(_LONE_VARIABLE, source):
        raise InputError(f"{source} is a folder: name a file in it.")
    if re.search(_FILE_LIKE, source):
        stem = split_name(name)[0]
        raise InputError(
            f"There is no file {source}." + (f" For the known network, write {stem}." * (stem in KNOWN_NAMES))
        )
    if re.search(_FORMULA_SIGN, source) or re.fullmatch(_LONE_VARIABLE, source.strip()):
        from bayesat.models.formula_text import parse_formula

        return Source(parse_formula(source))
    with located(f"There is no file {source}"):
        return Source(known_network(match(source, KNOWN_NAMES, "network")))


def _open_file(path: AnyPath) -> Source:
    text, name = read_text(path), shown(path)
    if not text or text.isspace():
        raise InputError(f"{name} is empty.")
    if found := format_of(text, path):
        return Source(found.module.parse(text, name), None if path == "-" else path, found)
    from bayesat.models.formula_text import parse_formula

    titles = ", ".join(entry.title for entry in FORMATS.values())
    with located(f"{name} is in none of the known formats ({titles}), nor is it a formula"):
        return Source(parse_formula(text), None if path == "-" else path)
