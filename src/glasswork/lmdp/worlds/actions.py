"""Ordinary MDPs as worlds. Each action is a chance state, which the agent chooses to enter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from glasswork.core.errors import check_limit
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.worlds.states import Name, State, States
from glasswork.lmdp.worlds.world import MAX_STATES, World


class WithActions(States):
    """An MDP's states, followed by one for each of their actions, named as in "3,4:left"."""

    def __init__(self, base: States, owner: Ints, action: Ints, labels: Sequence[str]) -> None:
        super().__init__(len(base) + len(owner))
        self._base, self.owner, self.action, self.labels = base, owner, action, list(labels)

    @property
    def _observable(self) -> States:
        return self._base

    def name(self, index: int) -> Name:
        if (row := index - len(self._base)) < 0:
            return self._base.name(index)
        return f"{self._base.name(self.owner[row])}:{self.labels[self.action[row]]}"

    def find(self, state: State) -> int | None:
        if (found := self._base.find(state)) is not None:
            return found
        name, _, label = str(state).rpartition(":")
        if label not in self.labels or (owner := self._base.find(name)) is None:
            return None
        rows = np.flatnonzero((self.owner == owner) & (self.action == self.labels.index(label)))
        return len(self._base) + int(rows[0]) if len(rows) else None

    def _matching(self, phrase: str) -> Mask:
        return np.pad(self._base._matching(phrase), (0, len(self.owner)))

    def _length(self, path: Ints) -> float:
        return self._base._length(path)

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        about, arrays = self._base._stored()
        arrays |= {"action_owner": self.owner, "action_label": self.action}
        return {"kind": "actions", "base": about, "labels": self.labels}, arrays

    def _hint(self, state: State) -> str:
        return self._base._hint(state)


def action_world(
    states: WithActions, outcomes: sparse.sparray, cost: Floats, discount: float
) -> World:
    """A world in which the passive agent picks any of a state's actions.

    Args:
        states: The states, and the state and label of each action.
        outcomes: An (actions, states) matrix of p(y|x, a).
        cost: What each action costs.
        discount: The discount for each step.
    """
    check_limit("the number of states and actions", len(states), MAX_STATES)
    size, owner, results = len(states._observable), states.owner, sparse.coo_array(outcomes)
    shape, chosen = (len(states), len(states)), (owner, size + np.arange(len(owner)))
    where = (np.append(chosen[0], size + results.row), np.append(chosen[1], results.col))
    passive = np.append(1 / np.bincount(owner)[owner], results.data)
    return World(
        sparse.coo_array((passive, where), shape),
        sparse.coo_array((cost, chosen), shape),
        names=states,
        chance=np.arange(len(states)) >= size,
        discount=discount,
    )
