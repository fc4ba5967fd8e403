"""Finds what a user meant by a name."""

import unicodedata
from collections.abc import Iterable, Sequence

from bayesat.errors import InputError


def position(name: object, choices: Sequence[str], what: str) -> int:
    """The position of `name` among `choices`. Case and stray spaces are forgiven where only one choice fits.

    >>> position(" low", ["LOW", "HIGH"], "state of BP")
    0
    """
    text = str(name)
    if text in choices:
        return choices.index(text)
    for normalise in (str.strip, fold):
        fits = [index for index, choice in enumerate(choices) if normalise(choice) == normalise(text)]
        if len(fits) == 1:
            return fits[0]
    if fits:
        raise InputError(f"{text!r} could be {listing(choices[i] for i in fits)}: write the {what} exactly.")
    raise InputError(f"Unknown {what}: {text[:80]!r}. {_suggestion(text, choices)}")


def match(name: object, choices: Sequence[str], what: str) -> str:
    """The choice that `name` stands for."""
    return choices[position(name, choices, what)]


def listing(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short where there are many."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def first_repeat(names: Iterable[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def fold(text: str) -> str:
    """Text without its case, stray spaces or choice of Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def _suggestion(text: str, choices: Sequence[str]) -> str:
    from difflib import get_close_matches

    if len(choices) > 6:
        original = {fold(choice): choice for choice in choices}
        if near := get_close_matches(fold(text)[:200], original, n=3, cutoff=0.5):
            return f"Did you mean {' or '.join(original[name] for name in near)}?"
    return f"Choose from {listing(choices)}." if choices else "There are none."
