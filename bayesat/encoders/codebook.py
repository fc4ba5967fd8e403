"""How to read an assignment of an encoded model as an assignment of the original."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

#: A target variable and one of its values. None always holds.
Sign = tuple[str, Any] | None


@dataclass(frozen=True)
class Codebook:
    """For each source variable, its values with the sign that stands for each. It is plain data, so it can be stored.

    >>> Codebook({"rain": {"yes": ("1", True), "no": ("1", False)}}).decode({"1": False})
    {'rain': 'no'}
    """

    signs: Mapping[str, Mapping[Any, Sign]]

    def decode(self, target: Mapping[str, Any]) -> dict[str, Any]:
        """Each variable takes the first value whose sign holds, and is left out where none does."""
        source = {}
        for variable, signs in self.signs.items():
            for value, sign in signs.items():
                if sign is None or target.get(sign[0]) == sign[1]:
                    source[variable] = value
                    break
        return source

    def then(self, following: "Codebook") -> "Codebook":
        """The codebook of this encoding followed by another."""
        chained: dict[str, dict[Any, Sign]] = {variable: {} for variable in self.signs}
        for variable, signs in self.signs.items():
            for value, sign in signs.items():
                if sign is None:
                    chained[variable][value] = None
                elif sign[1] in following.signs.get(sign[0], {}):
                    chained[variable][value] = following.signs[sign[0]][sign[1]]
        return Codebook(chained)
