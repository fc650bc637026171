"""Lay out the constants and the alphabet's texts, which memory holds before a run."""

from collections.abc import Callable, Iterable
from typing import Any

from glasswork.nvm.compiler.graph import Range
from glasswork.nvm.compiler.linking import Linked
from glasswork.nvm.language.instructions import Constant
from glasswork.nvm.language.syntax import leaves

HEADER = 3
"""The cells before a list's items: its length, their address, and the room for them."""

_PROPERTIES: dict[str, Callable[[str], Any]] = {
    "code": ord,
    "decimal": lambda c: int(c) if c.isdecimal() else -1,
    "digit": lambda c: int(c, 36) if c.isdecimal() or (c.isascii() and c.isalpha()) else -1,
    "isblank": lambda c: c.isspace() and c not in "\x1c\x1d\x1e\x1f",
    "isbreak": lambda c: c.splitlines() == [""],
    "iscased": lambda c: c.isupper() or c.islower() or c.istitle(),
    # Python passes over such a character when it decides whether a sigma ends a word.
    "isignorable": lambda c: f"aΣ{c}a".lower()[1] == "σ" != f"aΣ{c}".lower()[1],
    "issigma": lambda c: c == "Σ",
    "final": lambda c: "ς" if c == "Σ" else c,
}


class Constants:
    """The first `cells` of memory, and the address of each of the `texts` in them.

    A character is a text of length 1 whose item is itself, followed by those of its `properties`
    that the program asks about. Characters lie in order of their codes. `none` is None's word.
    """

    def __init__(self, linked: Linked, alphabet: Iterable[str], none: int) -> None:
        self._none = none
        asked = (name for _, name in linked.uses("_property") if isinstance(name, Constant))
        self.properties = sorted({name.value for name in asked})
        self.cells: list[int] = []
        self.texts: dict[str, int] = {}
        self._wholes: dict[int, int] = {}
        values = [*linked.constants(), *alphabet]
        makes_characters = any(True for _ in linked.uses("_known_characters"))
        characters = self._characters(values, range(256 * makes_characters))
        for character in characters:
            self.texts[character] = address = len(self.cells)
            self.cells += [1, address + HEADER, 1, address, *[0] * len(self.properties)]
        for character in characters:
            for place, value in enumerate(self._describe(character), start=HEADER + 1):
                self.cells[self.texts[character] + place] = self.word(value)
        self._addresses = [self.texts[character] for character in characters]
        self._kept = characters * makes_characters
        self.known_characters = self.word(self._kept)
        for value in values:
            self.word(value)

    def property(self, name: str) -> tuple[int, Range]:
        """How far from a character's address one of its properties lies, and the words there."""
        place = HEADER + 1 + self.properties.index(name)
        words = [self.cells[address + place] for address in self._addresses] or [0]
        return place, Range(min(words), max(words))

    def word(self, value: Any) -> int:
        """A number as itself, and anything else as its address."""
        if isinstance(value, int | None):
            return self._none if value is None else int(value)
        places: Any = self.texts if isinstance(value, str) else self._wholes
        key = value if isinstance(value, str) else id(value)
        if key not in places:
            if isinstance(value, dict):
                words = [self._sequence(value), self._sequence(value.values())]
                places[key] = len(self.cells)
                self.cells += words
            else:
                ordered = sorted(value, key=repr) if isinstance(value, set) else value
                places[key] = self._sequence(ordered)
        return places[key]

    def _sequence(self, items: Iterable[Any]) -> int:
        words, address = [*map(self.word, items)], len(self.cells)
        self.cells += [len(words), address + HEADER, len(words), *words]
        return address

    def _describe(self, character: str) -> list[Any]:
        return [(_PROPERTIES.get(p) or getattr(str, p))(character) for p in self.properties]

    def _characters(self, values: list[Any], codes: range) -> list[str]:
        """Those of all the texts, and whatever a change of case turns them into."""
        found = {*map(chr, codes)}.union(*(t for t in leaves(values) if isinstance(t, str)))
        waiting = list(found)
        while waiting:
            cases = (value for value in self._describe(waiting.pop()) if isinstance(value, str))
            waiting += (more := set("".join(cases)) - found)
            found |= more
        return sorted(found)
