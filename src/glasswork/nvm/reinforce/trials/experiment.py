"""What the trials of a training share, the random numbers of each, and their evaluation."""

import copy
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.nvm.machine.codes import make_codes
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.reinforce.gradient import rewards
from glasswork.nvm.reinforce.gradient.circuit import Batch, Circuit, encode
from glasswork.nvm.reinforce.gradient.policy import Weights, from_controller, initial_weights
from glasswork.nvm.reinforce.gradient.rollout import Agent
from glasswork.nvm.reinforce.gradient.settings import Settings
from glasswork.nvm.reinforce.tasks import Task
from glasswork.nvm.reinforce.trials.model import TrainedModel
from glasswork.nvm.reinforce.trials.task_spec import TaskSpec

MAX_NUMBERS = 200_000_000
_EVALUATED = 1000  # Episodes behind a final reward, at least; and episodes played at a time.
_SPLIT, _CODES, _WEIGHTS, _NOISE, _EVALUATION = range(5)


class Score(NamedTuple):
    """The sampled policy's mean rewards, and the shares that the greedy policy gets right."""

    train_reward: float
    test_reward: float
    train_accuracy: float
    test_accuracy: float


class Experiment:
    """A task with settings. A trial's random numbers follow from `seed` and its number.

    Every trial's first attempt has the weights of `start`, if there is one.
    """

    def __init__(
        self, task: Task, settings: Settings, seed: int, start: TrainedModel | None = None
    ) -> None:
        self.task, self.settings, self.seed, self.start = task, settings, seed, start
        self.circuit = Circuit.build(task.machine, task.alphabet, task.longest)
        self.agent = Agent(self.circuit, settings)
        check_limit(
            "the number of values that an epoch records", self.values_per_epoch, MAX_NUMBERS
        )
        self.rows = encode(task, task.everything)
        self.task_spec = TaskSpec.of(task)
        self._python = rewards.PythonReward(task, task.reward) if callable(task.reward) else None

    def on(self, machine: Machine) -> "Experiment":
        """The same trials on another machine."""
        other = copy.copy(self)
        other.circuit = Circuit.build(machine, self.task.alphabet, self.task.longest)
        other.agent = Agent(other.circuit, self.settings)
        return other

    @property
    def values_per_epoch(self) -> int:
        """About how many numbers one epoch of one trial keeps."""
        settings, circuit, ticks = self.settings, self.circuit, self.task.ticks
        seen = sum(circuit.sizes if self.agent.neural else map(len, circuit.wiring.values))
        if settings.train_codes:  # Every tick's fast weights are kept for the way back.
            seen += 2 * ticks * max(circuit.sizes) * len(circuit.plastic)
        each = 2 * settings.hidden + seen + 4 * circuit.offered.size
        return settings.episodes * (1 + settings.test_curve) * ticks * each

    def split(self, trial: int) -> tuple[np.ndarray, np.ndarray]:
        """The encoded training and test examples."""
        train, test = self.task.split(self._rng(trial, _SPLIT))
        return self.rows[train], self.rows[test]

    def codes(self, trial: int) -> list[np.ndarray]:
        """The patterns Ω."""
        codes = make_codes(self.circuit.wiring, self._rng(trial, _CODES))
        for q, saved in enumerate(self.start.codes if self.start else ()):
            codes[q] = saved if saved.shape == codes[q].shape else codes[q]  # Or a new tape's.
        return codes

    def weights(self, trial: int, attempt: int = 0) -> Weights:
        """The controller that an attempt begins with."""
        rng = self._rng(trial, _WEIGHTS, attempt)
        fresh = initial_weights(self.circuit, self.codes(trial), self.settings, rng)
        if attempt or not self.start:
            return fresh
        saved = from_controller(self.circuit, self.start.controller, fresh.codes)
        value = fresh.readout[len(saved.readout) :]  # The row that only ppo has.
        return saved._replace(readout=np.vstack([saved.readout, value]))

    def key(self, trial: int) -> np.ndarray:
        """The key to the noise in training."""
        return self._rng(trial, _NOISE).integers(2**32, size=2, dtype=np.uint32)

    def rewards(self, batch: Batch, outputs: np.ndarray) -> np.ndarray:
        """The task's reward for each tick of each episode."""
        if self._python:
            return self._python(batch.example, outputs)
        return rewards.built_in(np, str(self.task.reward), batch, outputs)

    def right(self, weights: Weights, rows: np.ndarray) -> np.ndarray:
        """For each example, whether the greedy controller gives its output."""
        batches = (Batch.of(rows[i : i + _EVALUATED].T) for i in range(0, len(rows), _EVALUATED))
        return np.concatenate(
            [rewards.exact(np, b, self._outputs(weights, b, None)) for b in batches]
        )

    def score(self, trial: int, weights: Weights) -> Score:
        """Evaluate a controller on fresh episodes."""
        rng, parts = self._rng(trial, _EVALUATION), self.split(trial)
        rounds = -(-self.settings.episodes // _EVALUATED)
        sampled = (
            np.mean([self._reward(weights, rows, rng) for _ in range(rounds)]) for rows in parts
        )
        greedy = (self.right(weights, rows).mean() for rows in parts)
        return Score(*map(float, (*sampled, *greedy)))

    def _reward(self, weights: Weights, rows: np.ndarray, rng: np.random.Generator) -> float:
        batch = Batch.of(rows[rng.integers(len(rows), size=_EVALUATED)].T)
        draws = rng.random((self.task.ticks, len(self.circuit.offered), _EVALUATED), np.float32)
        return (
            self.rewards(batch, self._outputs(weights, batch, draws)).sum(dtype=float) / _EVALUATED
        )

    def _outputs(self, weights: Weights, batch: Batch, draws: np.ndarray | None) -> np.ndarray:
        with np.errstate(all="ignore"):  # Training reports non-finite values, in its own words.
            return self.agent.play(weights, batch, draws)[0].outputs

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))
