"""Every format, and how a file's name or content tells which one it is in."""

import re
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from bayesat.errors import InputError
from bayesat.formats.files import AnyPath, split_name
from bayesat.names import listing


class Format(NamedTuple):
    """A format is a module with `parse(text, name)` and `render(model)`, imported when it is first needed."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    #: The name of the class of model that it holds.
    holds: str
    #: A pattern for how its content begins, after any comments.
    opening: str
    home: str = "bayesat.formats"

    @property
    def module(self) -> ModuleType:
        return import_module(f"{self.home}.{self.name}")


_ALL = [
    Format("uai", "UAI", (".uai",), "Network", r"(?:BAYES|MARKOV)\s++\d"),
    Format("bif", "BIF", (".bif",), "Network", r"(?:network|variable|probability)\b[^{};]*+\{"),
    Format("hugin", "Hugin", (".net",), "Network", r"(?:net|class|(?:discrete\s++)?node)\b[^{};]*+\{"),
    Format("xdsl", "XDSL", (".xdsl",), "Network", r"<(?s:.{0,2000}?)(?<=<)smile\b"),
    Format("xmlbif", "XMLBIF", (".xmlbif", ".xml", ".bifxml", ".xml03"), "Network", r"<(?![-=])"),
    Format("sdimacs", "SDIMACS", (".sdimacs", ".ssat"), "QuantifiedFormula", r"p\s++cnf.*+\n(?:\s*+c.*+)*+\s*+[era]\s"),
    Format("dimacs", "DIMACS CNF", (".cnf", ".dimacs"), "Formula", r"p\s++cnf\b"),
    Format("wcnf", "WCNF", (".wcnf",), "WeightedClauses", r"p\s++wcnf\b|(?:h|\d++)\s++-?\d"),
    Format("mps", "MPS", (".mps",), "LinearProgram", r"(?:NAME\b.*+\s++)?(?:OBJSENSE|ROWS)\b"),
    Format("lp", "LP", (".lp",), "LinearProgram", r"(?:max|min)(?:imi[sz]e|imum)?\s++[^\s&|^]"),
]
FORMATS = {entry.name: entry for entry in _ALL}
_BY_SUFFIX = {suffix: entry for entry in _ALL for suffix in entry.suffixes}
_COMMENTS = r"(?:\s++|/\*(?s:.*?)\*/|(?://|[#%*\\]|c(?![^\s])(?![ \t]*+(?:[&|^]|->|<->|=>|<=>))).*+)*+"


def format_named(path: AnyPath) -> Format:
    """The format that a file's suffix asks for."""
    if (found := _BY_SUFFIX.get(split_name(path)[1])) is None:
        suffixes = listing(entry.suffixes[0] for entry in _ALL)
        raise InputError(f"The name {path} does not say which format to write: end it in one of {suffixes}.")
    return found


def format_of(text: str, path: AnyPath) -> Format | None:
    """The format of a file: by its suffix, or else by its content. None leaves formula text as the last guess."""
    named = _BY_SUFFIX.get(split_name(path)[1])
    # XML is saved under many suffixes, .bif among them.
    if named and not text[:200].lstrip().startswith("<"):
        return named
    comments = re.match(_COMMENTS, text)
    start = comments.end() if comments else 0
    return next((entry for entry in _ALL if re.compile(entry.opening, re.IGNORECASE).match(text, start)), named)
