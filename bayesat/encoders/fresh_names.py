"""Names for the variables that an encoding adds."""

from collections.abc import Iterable


class FreshNames:
    """Hands out names that differ, in more than case, from the user's and from each other.

    >>> fresh = FreshNames(["v", "x"])
    >>> fresh("V"), fresh("V"), fresh("Z")
    ('V_', 'V__', 'Z')
    """

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {name.casefold() for name in taken}

    def __call__(self, wanted: str) -> str:
        while wanted.casefold() in self._taken:
            wanted += "_"
        self._taken.add(wanted.casefold())
        return wanted
