"""The joint posterior over an agent's desires and initial belief (Baker et al., 2017)."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations_with_replacement, pairwise, product
from typing import Any, NamedTuple

import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.progress import Progress, silent
from glasswork.core.settings import check_choice, check_type
from glasswork.lmdp.beliefs import knowledge
from glasswork.lmdp.beliefs.knowledge import TAKE, Graph, Node
from glasswork.lmdp.beliefs.result import Beliefs
from glasswork.lmdp.beliefs.scenes import BLOCKED, Scene
from glasswork.lmdp.numerics.arrays import Floats, Ints, check_count, rows_of
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths

MAX_HYPOTHESES, MAX_VALUES, MAX_WORK = 2_000_000, 50_000_000, 5_000_000_000


class _Trace(NamedTuple):
    """One path as the agent would have met it in one possible world."""

    world: int
    nodes: list[Node]
    takes: bool


def infer_beliefs(
    scene: Scene,
    paths: Observed,
    *,
    actual: str | Sequence[str | None] | None = None,
    finished: bool | Sequence[bool] | None = None,
    rationality: float = 2.5,
    resolution: int = 3,
    doubt: float = 0.075,
    true_belief: bool = False,
    progress: Progress = silent,
) -> Beliefs:
    """What an agent wants, and what it believed at first, after each step of each path.

    A hypothesis is a reward for each thing and a probability for each possible world. Under it the
    agent plans optimally, knowing that it will see more on the way, and picks action a with
    probability ∝ exp(rationality·Q(a)). The prior is even over a grid of hypotheses, and

        P(desires, belief | path) ∝ Π P(a_t | x_t, what was seen by then; desires, belief).

    Args:
        scene: The layout and its possible worlds.
        paths: One path for each agent. A repeated state is a pause.
        actual: The possible world in which the paths took place, or one for each path. Without it,
            the observer is unsure too, and infers it.
        finished: Whether the agent took the thing at the end of its path, or that for each path. By
            default it did if there is one.
        rationality: The inverse temperature of the agent's choices.
        resolution: Initial beliefs are multiples of 1/resolution.
        doubt: The share of each initial belief that is spread evenly, so that none is certain.
        true_belief: Assume that the agent knows the actual world, as a model to compare with.
        progress: Called now and then with the share of the work that is done.

    Returns:
        Posterior means at each step.

    Examples:
        An agent who walks away from the water, finds B empty and comes back, was hoping for tea.

        >>> worlds = {"tea": {"A": "water", "B": "tea"}, "none": {"A": "water"}}
        >>> scene = lmdp.Scene(lmdp.maze("ASv.B"), worlds, {"B": "v"})
        >>> found = lmdp.infer_beliefs(scene, [["S", "v", "S", "A"]], actual="none")
        >>> water, tea = found.desires[0][-1]
        >>> bool(tea > water and found.initial_beliefs[0][-1, 0] > 0.5)
        True
    """
    check_type(scene, Scene, "lmdp.read_scene")
    if not (0 < rationality < 1e6 and 0 < doubt <= 1):
        raise InputError("the rationality must be from 0 to 1e6, and the doubt from 0 to 1; not 0")
    seen = as_paths(scene.layout, paths)
    desires, beliefs = _hypotheses(scene, resolution, doubt, true_belief)
    given = zip(_each("actual", actual, seen), _each("finished", finished, seen), strict=True)
    traces = [_traces(scene, seen, k, *known, true_belief) for k, known in enumerate(given)]
    every = [trace for path in traces for trace in path]
    graph = knowledge.belief_graph(scene, (trace.nodes[0] for trace in every))
    made = np.unique(np.concatenate([_actions(graph, trace) for trace in every]))
    hypotheses, actions = len(beliefs) * desires.shape[1], len(graph.actions.cost)
    check_limit("the number of actions times hypotheses", actions * hypotheses, MAX_WORK)
    values = max(len(made) * hypotheses, actions * desires.shape[1])
    check_limit("the number of distinct steps times hypotheses", values, MAX_VALUES)

    log_chances = np.empty((len(made), len(beliefs), desires.shape[1]))
    for b, belief in enumerate(beliefs):
        progress(b / len(beliefs), "planning")
        q = knowledge.action_values(graph, belief, desires, scene.discount)
        log_chances[:, b] = _log_softmax(graph, made, rationality * q)
    found = [_filter(graph, path, made, log_chances, desires, beliefs) for path in traces]
    *means, scores = (np.concatenate(part) for part in zip(*found, strict=True))
    if true_belief:
        means[1] = means[2] = means[3]
    settings = {"rationality": rationality, "resolution": resolution, "doubt": doubt}
    settings["true_belief"] = true_belief
    return Beliefs(
        seen, scene.things, scene.worlds, tuple(means), scores, settings, scene._places()
    )


def _hypotheses(scene: Scene, resolution: int, doubt: float, sure: bool) -> tuple[Floats, Floats]:
    """The (things, hypotheses) desires, and the (hypotheses, worlds) initial beliefs."""
    check_count("the resolution", resolution)
    worlds = len(scene.worlds)
    count = 1 if sure else math.comb(resolution + worlds - 1, resolution)
    if (count := count * len(scene.rewards) ** len(scene.things)) > MAX_HYPOTHESES:
        raise InputError(
            f"there are {count:,} hypotheses, which is past the limit of {MAX_HYPOTHESES:,}; list "
            "fewer rewards in the scene, or lower the resolution"
        )
    desires = np.array([*product(scene.rewards, repeat=len(scene.things))]).T.copy()
    if sure:
        return desires, np.full((1, worlds), 1 / worlds)
    cuts = combinations_with_replacement(range(resolution + 1), worlds - 1)
    grid = np.array([np.diff([0, *cut, resolution]) for cut in cuts]) / resolution
    return desires, (1 - doubt) * grid + doubt / worlds


def _each(what: str, given: Any, paths: Paths) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Collection):
        return [given] * len(paths)
    if isinstance(given, Mapping) or len(given) != len(paths):
        raise InputError(f"give one value of {what}, or a list with one for each path")
    return list(given)


def _traces(
    scene: Scene, paths: Paths, k: int, actual: str | None, finished: bool | None, sure: bool
) -> list[_Trace]:
    """Path k in each possible world that allows it."""
    states = paths.visited[paths.bounds[k] : paths.bounds[k + 1]].tolist()
    if actual is not None:
        check_choice("possible world", actual, scene.worlds)
    candidates = [w for w, name in enumerate(scene.worlds) if actual in (None, name)]
    if finished is None:
        finished = any(states[-1] in scene._contents[w] for w in candidates)
    found, name = [], scene.layout.states.name
    for w in candidates:
        contents, known, nodes = scene._contents[w], 1 << w if sure else -1, []
        for state in states:
            nodes.append((state, known := known & scene._alike[state][w]))
        if blocked := [state for state in states if contents.get(state) == BLOCKED]:
            cause = f"it enters {quote(name(blocked[0]))}, which is blocked"
        elif finished and states[-1] not in contents:
            cause = f"it is finished, but there is nothing to take at {quote(name(states[-1]))}"
        else:
            found.append(_Trace(w, nodes, bool(finished)))
    if not found:
        where = "every possible world" if actual is None else f"the world {quote(actual)}"
        raise InputError(f"episode {quote(paths.episodes[k])} is impossible in {where}: {cause}")
    return found


def _actions(graph: Graph, trace: _Trace) -> Ints:
    targets = [state for state, _ in trace.nodes[1:]] + [TAKE] * trace.takes
    steps = zip(trace.nodes, targets, strict=False)
    return np.array([graph.choices[graph.nodes[node], target] for node, target in steps], int)


def _log_softmax(graph: Graph, made: Ints, logits: Floats) -> Floats:
    """The log probability of each action that was `made`, among those of its node."""
    bounds = graph.actions.bounds
    nodes, back = np.unique(rows_of(bounds)[made], return_inverse=True)
    slots = bounds[nodes, None] + np.arange(np.diff(bounds).max())
    options = logits.take(slots, axis=0, mode="clip")
    options[slots >= bounds[nodes + 1, None]] = -np.inf
    peak = options.max(axis=1)
    return logits[made] - (peak + np.log(np.exp(options - peak[:, None]).sum(axis=1)))[back]


def _filter(
    graph: Graph,
    traces: list[_Trace],
    made: Ints,
    log_chances: Floats,
    desires: Floats,
    beliefs: Floats,
) -> list[Floats]:
    """One path's means of the desires, initial and current belief and world; and its likelihood."""
    actions = made.searchsorted([_actions(graph, trace) for trace in traces])
    logs, rows = np.zeros((len(traces), *log_chances.shape[1:])), []
    ends = [0, *range(len(traces[0].nodes) - 1), actions.shape[1]]  # Taking joins the last step.
    for step, (first, last) in enumerate(pairwise(ends)):
        logs += log_chances[actions[:, first:last]].sum(axis=1)
        posterior = np.exp(logs - (peak := logs.max()))
        posterior /= (total := posterior.sum())
        by_belief, actual = posterior.sum(axis=2), np.zeros(beliefs.shape[1])
        actual[[trace.world for trace in traces]] = by_belief.sum(axis=1)
        now = graph.possible[[graph.nodes[a.nodes[step]] for a in traces], None] * beliefs
        current = np.einsum("ab,abw->w", by_belief / now.sum(axis=2), now)
        wanted = desires @ posterior.sum(axis=(0, 1))
        rows.append((wanted, by_belief.sum(axis=0) @ beliefs, current, actual))
    score = peak + np.log(total / logs.size)
    return [*map(np.array, zip(*rows, strict=True)), np.array([score])]
