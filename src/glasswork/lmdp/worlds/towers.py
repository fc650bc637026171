"""The Tower of Hanoi."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError, quote
from glasswork.lmdp.numerics.arrays import Ints, Mask, check_count
from glasswork.lmdp.worlds.states import State, States
from glasswork.lmdp.worlds.world import World

MAX_DISCS = 14
_FILLERS = {"the", "one", "is", "are", "size", "sized"} | {
    noun + ending for noun in ("disc", "disk", "block") for ending in ("", "s")
}
_PEGS = {"1": 0, "2": 1, "3": 2, "left": 0, "middle": 1, "right": 2}


class Towers(States):
    """Positions of the discs. A name lists each disc's peg, from 1 to 3, smallest disc first."""

    def __init__(self, discs: int) -> None:
        super().__init__(3**discs)
        self.discs = discs

    def name(self, index: int) -> str:
        return "".join("123"[int(index) // 3**disc % 3] for disc in range(self.discs))

    def find(self, state: State) -> int | None:
        if re.fullmatch(f"[123]{{{self.discs}}}", text := str(state)) and isinstance(state, str):
            return sum((int(peg) - 1) * 3**disc for disc, peg in enumerate(text))
        return self._position(state)

    def pegs(self, disc: int) -> Ints:
        """The peg of one disc in every state, both counted from 0."""
        return np.tile(
            np.repeat(np.arange(3, dtype=np.int8), 3**disc), 3 ** (self.discs - disc - 1)
        )

    def _matching(self, phrase: str) -> Mask:
        words = " ".join(w for w in re.split(r"[\s-]+", phrase.lower()) if w not in _FILLERS)
        if found := re.fullmatch(r"(\w+) on (?:peg (\w+)|(\w+) peg)", words):
            if (peg := _PEGS.get(found[2] or found[3])) is None:
                raise InputError(f"{quote(phrase)}: the pegs are 1, 2 and 3")
            discs = range(self.discs) if found[1] == "all" else [self._disc(found[1], phrase)]
            return np.all([self.pegs(disc) == peg for disc in discs], axis=0)
        if found := re.fullmatch(r"(\w+) (directly on|on|above) (\w+)", words):
            top, bottom = self._disc(found[1], phrase), self._disc(found[3], phrase)
            mask = (self.pegs(top) == self.pegs(bottom)) & (top < bottom)
            for between in range(top + 1, bottom) if found[2] != "above" else ():
                mask &= self.pegs(between) != self.pegs(top)
            return mask
        return super()._matching(phrase)

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"kind": "towers", "discs": self.discs}, {}

    def _disc(self, word: str, phrase: str) -> int:
        known = {str(disc + 1): disc for disc in range(self.discs)}
        known |= dict.fromkeys(("small", "smallest"), 0)
        known |= dict.fromkeys(("large", "largest"), self.discs - 1)
        if self.discs == 3:
            known["medium"] = 1
        if word not in known:
            raise InputError(f"{quote(phrase)}: the discs are {', '.join(known)}")
        return known[word]

    def _hint(self, state: State) -> str:
        return (
            f"give each disc's peg, smallest first, as in {'3' * self.discs!r}, or a condition "
            "such as 'all on peg 3', 'disc 1 on peg 2' or 'small disc directly on the large one'"
        )


def hanoi(discs: int, *, step_cost: float = 1.0) -> World:
    """The Tower of Hanoi with three pegs, where passive dynamics pick any legal move.

    Args:
        discs: From 1 to 14. The world has 3^discs states.
        step_cost: The cost of a move.

    Returns:
        A world whose states are named by each disc's peg, smallest disc first.

    Examples:
        >>> towers = lmdp.hanoi(3)
        >>> list(towers.where("small disc directly on the large one and medium disc on peg 2"))
        ['121', '323']
    """
    check_count("the number of discs", discs, most=MAX_DISCS)
    towers = Towers(discs)
    top = np.full((3, len(towers)), discs, np.int8)  # The smallest disc on each peg.
    everywhere = np.arange(len(towers), dtype=np.int32)
    for disc in reversed(range(discs)):
        top[towers.pegs(disc), everywhere] = disc
    sources, targets = [], []
    for origin, destination in np.argwhere(~np.eye(3, dtype=bool)).tolist():
        legal = everywhere[top[origin] < top[destination]]
        sources.append(legal)
        targets.append(legal + (destination - origin) * 3 ** top[origin, legal].astype(np.int32))
    source, target = np.concatenate(sources), np.concatenate(targets)
    chance = 1 / np.bincount(source)[source]
    passive = sparse.coo_array((chance, (source, target)), shape=(len(towers), len(towers)))
    return World(passive, step_cost, names=towers)
