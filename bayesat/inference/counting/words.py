"""Operations on the bits of a 64-bit word, for kernels."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numba.cpython.unsafe import numbers

from bayesat.jit import lean

trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)


@lean
def without_lowest(word: int) -> int:
    """Unsigned, because the compiler may assume that a signed word with only its top bit set is never decremented."""
    return np.int64(np.uint64(word) & np.uint64(word) - np.uint64(1))  # type: ignore[return-value]


@lean
def ones(word: int) -> int:
    """The compiler knows this loop, and makes it one instruction."""
    count = 0
    while word:
        word = without_lowest(word)
        count += 1
    return count
