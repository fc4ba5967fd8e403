"""Assigns variables in a fixed order, with what is left of the half-assigned clauses held as one integer.

A *remainder* is the part of a clause that is still unassigned. Clauses with equal remainders share a bit, and a
remainder that a unit remainder subsumes is dropped, so assignments that leave the same formula mostly give the same
state. The state before any variable is 0.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bayesat.inference.counting.instance import bits
from bayesat.inference.counting.steps import TURN, Steps
from bayesat.models.formula import Clause

#: The state after a clause is falsified.
DEAD = -1
#: The most effects that a move remembers.
_MOST_EFFECTS = 2**14
#: Units are looked for among this many first literals of a remainder, so that a long clause costs linear time.
_MOST_COMPARED = 32


class _Tail(NamedTuple):
    """What a remainder leaves when its first literal is false, as masks of the state."""

    #: 0 where it leaves the empty clause.
    bit: int
    is_unit: bool
    #: For a unit, the longer remainders that it subsumes. Otherwise the units that subsume it.
    related: int
    #: For a unit, the opposite unit.
    opposite: int


class Move:
    """Makes one literal true."""

    def __init__(self, opened: list[_Tail], carried: dict[int, _Tail], consumed: int) -> None:
        self._opened, self._carried, self._consumed = opened, carried, consumed
        self._shortened = self._watched = sum(1 << slot for slot in carried)
        for tail in (*opened, *carried.values()):
            self._watched |= 0 if tail.is_unit else tail.related
        self._effects: dict[int, tuple[int, int, int]] = {}
        self._work = 0

    def apply(self, states: Sequence[int]) -> Steps[list[int]]:
        after = []
        watched, effects = self._watched, self._effects
        for start in range(0, len(states), TURN):
            batch = states[start : start + TURN]
            for state in batch:
                kept, added, clashing = effects.get(state & watched) or self._effect(state & watched)
                state = state & kept | added
                after.append(DEAD if state & clashing else state)
            work, self._work = self._work, 0
            yield work + len(batch) * (1 + self._consumed.bit_length() // 3000)
        return after

    def _effect(self, seen: int) -> tuple[int, int, int]:
        tails = self._opened + [self._carried[slot] for slot in bits(seen & self._shortened)]
        self._work += 2 + len(tails) // 2
        dropped, added, clashing = self._consumed, 0, 0
        for bit, is_unit, related, opposite in tails:
            if not bit:
                dropped, added, clashing = 0, 1, 1
                break
            if is_unit:
                dropped, added, clashing = dropped | related, added | bit, clashing | opposite
            elif not seen & related:
                added |= bit
        if len(self._effects) >= _MOST_EFFECTS:
            self._effects.clear()
        effect = self._effects[seen] = (~dropped, added & ~dropped, clashing)
        return effect


class Frontier:
    """`order` must hold every variable of the clauses, none of which may be empty."""

    def __init__(self, order: Sequence[int]) -> None:
        self._place = {sign * variable: place for place, variable in enumerate(order) for sign in (1, -1)}
        #: Remainders by number, as a first literal and the number of the rest. Number 0 is the empty one.
        self._links: list[tuple[int, int]] = [(0, 0)]
        self._numbers: dict[tuple[int, int], int] = {}
        self._opening: dict[int, list[int]] = defaultdict(list)
        self._waiting: dict[int, list[int]] = defaultdict(list)
        self._containing: dict[int, int] = defaultdict(int)
        self._units: dict[int, int] = defaultdict(int)
        self._slots: dict[int, int] = {}
        self._free_slots: list[int] = []
        self._work = 0

    def load(self, clauses: Iterable[Clause]) -> Steps[None]:
        for clause in clauses:
            first, *others = sorted(clause, key=self._place.__getitem__)
            rest = 0
            for literal in reversed(others):
                link = (literal, rest)
                rest = self._numbers.setdefault(link, len(self._links))
                if rest == len(self._links):
                    self._links.append(link)
            self._opening[first].append(rest)
            self._work += len(clause)
            if self._work > TURN:
                yield self._pause()

    def moves(self, variable: int) -> Steps[tuple[Move, Move]]:
        """The moves that make the next variable false and true."""
        ending = {literal: self._waiting.pop(literal, []) for literal in (variable, -variable)}
        for literal, remainders in ending.items():
            for rest in (*self._opening[literal], *(self._links[remainder][1] for remainder in remainders)):
                self._admit(rest)
        consumed = sum(1 << self._slots[remainder] for remainders in ending.values() for remainder in remainders)
        if_false, if_true = (
            Move(
                [self._tail(rest) for rest in dict.fromkeys(self._opening.pop(falsified))],
                {self._slots[remainder]: self._tail(self._links[remainder][1]) for remainder in ending[falsified]},
                consumed,
            )
            for falsified in ending
        )
        for remainder in (*ending[variable], *ending[-variable]):
            self._retire(remainder)
        yield 10 + self._pause()
        return if_false, if_true

    def unit(self, literal: int) -> int:
        """The bit of a state that says that this literal must be true."""
        return self._units[literal]

    @property
    def state_bytes(self) -> int:
        """What a state costs as a key of a dictionary."""
        return 160 + (len(self._slots) + len(self._free_slots)) // 7

    def _pause(self) -> int:
        work, self._work = self._work, 0
        return work

    def _literals(self, remainder: int) -> Iterator[int]:
        for _ in range(_MOST_COMPARED):
            literal, remainder = self._links[remainder]
            self._work += 1
            yield literal
            if not remainder:
                return

    def _admit(self, remainder: int) -> None:
        if remainder and remainder not in self._slots:
            self._slots[remainder] = self._free_slots.pop() if self._free_slots else len(self._slots)
            self._waiting[self._links[remainder][0]].append(remainder)
            self._toggle(remainder)

    def _retire(self, remainder: int) -> None:
        self._toggle(remainder)
        self._free_slots.append(self._slots.pop(remainder))

    def _toggle(self, remainder: int) -> None:
        masks = self._containing if self._links[remainder][1] else self._units
        for literal in self._literals(remainder):
            masks[literal] ^= 1 << self._slots[remainder]

    def _tail(self, remainder: int) -> _Tail:
        if not remainder:
            return _Tail(0, True, 0, 0)
        (first, rest), bit = self._links[remainder], 1 << self._slots[remainder]
        if rest:
            return _Tail(bit, False, sum(map(self._units.__getitem__, self._literals(remainder))), 0)
        return _Tail(bit, True, self._containing[first], self._units[-first])
