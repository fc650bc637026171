"""What the states of a world are called."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from glasswork.core.errors import InputError, quote

if TYPE_CHECKING:
    from jaxtyping import Bool, Int

Name = str | int
State = str | int | np.integer | tuple[int, int]
"""A state as users give it: a name, a position in state order, or (x, y) on a grid."""

_HINTS_UP_TO = 20_000  # Looking for a near miss among more names would delay the error.


class States:
    """The states of a world, in order. Unless a subclass names them, they are numbered from 0.

    `World.states` is one. Iterate over it for the names.

    Args:
        count: How many states there are.

    Examples:
        >>> lmdp.hanoi(2).states
        <9 states: 11, 21, 31, 12, 22, …>
    """

    def __init__(self, count: int) -> None:
        self._count = count

    def __repr__(self) -> str:
        first = ", ".join(str(self.name(k)) for k in range(min(len(self), 5)))
        return f"<{len(self):,} states: {first}{', …' * (len(self) > 5)}>"

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Name]:
        return map(self.name, range(len(self)))

    @property
    def _observable(self) -> States:
        """The states that paths list: all but those that stand for actions, which come last."""
        return self

    def name(self, index: int) -> Name:
        """The name of the state at a position.

        Args:
            index: The position, from 0.

        Returns:
            The name.

        Examples:
            >>> states = lmdp.maze("A.B").states
            >>> states.name(2)
            '2,0'
        """
        return int(index)

    def index(self, state: State) -> int:
        """The position of a state in every array and matrix of its world.

        Args:
            state: A name or a position.

        Returns:
            The position, from 0.

        Examples:
            >>> states = lmdp.maze("A.B").states
            >>> states.index("B")
            2
        """
        found = self.find(state)
        if found is None:
            raise InputError(f"there is no state {quote(state)}; {self._hint(state)}")
        return found

    def find(self, state: State) -> int | None:
        """Like `index`, but None for an unknown state.

        Args:
            state: A name or a position.

        Returns:
            The position, or None.

        Examples:
            >>> states = lmdp.maze("A.B").states
            >>> states.find("C") is None
            True
        """
        if isinstance(state, str) and state.isdecimal() and len(state) < 19:
            state = int(state)
        return self._position(state)

    def _matching(self, phrase: str) -> Bool[np.ndarray, " states"]:
        """The states that one phrase of a query describes."""
        mask = np.zeros(len(self), bool)
        mask[self.index(phrase)] = True
        return mask

    def _length(self, path: Int[np.ndarray, " visited"]) -> float:
        """How long a path is: its number of moves, unless states have places."""
        return len(path) - 1

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """JSON and arrays from which `storage` rebuilds this."""
        return {"kind": "numbered", "count": len(self)}, {}

    def _label(self, index: int) -> str:
        """What tables and plots call a state."""
        return str(self.name(index))

    def _position(self, state: object) -> int | None:
        if isinstance(state, bool) or not isinstance(state, int | np.integer):
            return None
        return int(state) if 0 <= state < len(self) else None

    def _hint(self, state: State) -> str:
        return f"states are numbered from 0 to {len(self) - 1}"


class Named(States):
    """States with names of the user's choosing. 7 and "7" are the same name; "007" is another."""

    def __init__(self, names: Sequence[Name]) -> None:
        super().__init__(len(names))
        self._names = [int(n) if isinstance(n, int | np.integer) else str(n) for n in names]
        self._index: dict[str, int] = {}
        for index, name in enumerate(self._names):
            if self._index.setdefault(normalize("NFC", str(name)), index) != index:
                raise InputError(f"two states are named {quote(name)}")
        self._numeric = any(name.isdecimal() for name in self._index)

    def name(self, index: int) -> Name:
        return self._names[index]

    def find(self, state: State) -> int | None:
        # Where any name is a number, a number is never a position: 116 means the state "116".
        position = None if self._numeric else self._position(state)
        name = normalize("NFC", str(state))
        whole = name.removesuffix(".0") if self._numeric else name
        return self._index.get(name, self._index.get(whole, position))

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"kind": "named", "names": self._names}, {}

    def _hint(self, state: State) -> str:
        names = list(self._index)[:_HINTS_UP_TO]
        close = [name for name in names if name.casefold() == str(state).casefold()]
        if close := close or get_close_matches(str(state)[:60], names, n=1):
            return f"did you mean {quote(close[0])}?"
        return "the first states are " + ", ".join(map(quote, names[:5]))
