"""Recovering a program from a black box, by choosing the inputs to try."""

import copy
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from random import Random
from typing import Any

import attrs

from glasswork.core.errors import InputError, check_limit
from glasswork.core.progress import Progress, silent
from glasswork.nvm.examples.cells import split_alphabet
from glasswork.nvm.examples.pairs import MAX_LENGTH, Examples
from glasswork.nvm.examples.style import as_text
from glasswork.nvm.learning import learn
from glasswork.nvm.results.checking import check
from glasswork.nvm.results.model import Model
from glasswork.nvm.results.program_model import ProgramModel

_FIRST, _FRESH, _ADDED, _ROUNDS = 60, 200, 10, 8
_LONGER = 5  # Half of the fresh inputs are up to this many times as long as the first ones.
_MOST_SYMBOLS = 100_000


def distil(
    function: Callable[[list[Any]], Any] | Model,
    alphabet: Iterable[Any],
    *,
    lengths: Iterable[int] | None = None,
    seed: int = 0,
    time_limit: float = 60,
    progress: Progress = silent,
) -> ProgramModel:
    """Learn a program that does what a function does, by asking it for examples.

    It learns from random inputs, and tries the program on fresh ones, half of them longer. The
    shortest that it misses and its open question become examples, and it learns again. If only
    longer inputs were missed and no later program gets those right, the earlier one stands.

    Args:
        function: Takes a list of symbols, and gives a list, a number, a truth value or a tensor.
            It may be a model, or a `torch.nn.Module` from a (1, length) tensor of tokens to logits
            or classes. An input on which it raises an exception is left out.
        alphabet: The symbols to make inputs from.
        lengths: The lengths of the first inputs: 1 to 8, or those that a controller was trained on.
        seed: For the inputs and the search.
        time_limit: Seconds for all the rounds of learning.
        progress: Is told now and then how far a round has come.

    Returns:
        A model whose `test` says how it did on the fresh inputs, which it was not learned from.

    Examples:
        >>> model = nvm.distil(lambda x: sorted(x)[:3], alphabet=range(10))
        >>> print(model.program)
        def program(x: list) -> list:
            return sorted(x)[:3]
        >>> model.test.count, len(model.test.misses)
        (200, 0)
    """
    originals: dict[str, Any] = {}
    sizes = _usual_lengths(function) if lengths is None else list(lengths)
    rng, deadline = Random(seed), time.monotonic() + time_limit
    symbols = as_text(split_alphabet(_plain(alphabet)), originals)
    check_limit("the number of symbols", len(symbols), _MOST_SYMBOLS)
    if not originals or not sizes or min(sizes) < 0:
        raise InputError("distil needs at least one symbol, and lengths from 0 up")
    check_limit("the length of the first inputs", max(sizes), MAX_LENGTH // _LONGER)
    box = _BlackBox(_as_function(function, [*originals.values()]))

    def drawn(count: int, among: Sequence[int]) -> list[tuple[list[Any], Any]]:
        symbols = list(originals.values())
        return box.ask(rng.choices(symbols, k=rng.choice(among)) for _ in range(count))

    pairs, best, right_if_short = drawn(_FIRST, sizes), None, False
    if not pairs:
        raise InputError(f"the function failed on every input, as with: {box.failure!r}")
    for _ in range(_ROUNDS):
        seconds = max(deadline - time.monotonic(), 0.1) if best else time_limit
        model = learn(pairs, seed=seed, time_limit=seconds / 2, progress=progress)
        assert isinstance(model, ProgramModel)
        longer = range(max(sizes) + 1, _LONGER * max(sizes) + 2)
        fresh = drawn(_FRESH // 2, sizes) + drawn(_FRESH // 2, longer) or pairs
        tests = _like(fresh, model)
        test = check(model.output, tests)
        latest, places = attrs.evolve(model, test=test), {miss.place for miss in test.misses}
        missed = [pair for pair, at in zip(fresh, tests.places, strict=True) if at in places]
        if best and not model.fits:
            break
        if not (missed and right_if_short):
            best, right_if_short = latest, all(len(given) > max(sizes) for given, _ in missed)
        elif model.trust == "low":
            break
        more = sorted(missed, key=lambda pair: len(pair[0]))[:_ADDED]
        if model.question:
            asked = [*map(str, model.question.input)]
            more += box.ask([[originals[s] for s in asked]] if originals.keys() >= {*asked} else [])
        if not more or time.monotonic() > deadline:
            break
        pairs += more
    assert best
    return best


def _like(pairs: Sequence[tuple[list[Any], Any]], model: ProgramModel) -> Examples:
    """Further examples, in the reading that the model was learned in."""
    places = [f"example {k + 1}" for k in range(len(pairs))]
    return Examples.of_values(pairs, places) if model.style.plain else Examples.of(pairs)


def _usual_lengths(function: object) -> list[int]:
    controller = best.model if (best := getattr(function, "best", None)) else function
    spec = getattr(controller, "task_spec", None)
    return sorted({*map(len, spec.probes)}) if spec else list(range(1, 9))


def _plain(value: Any) -> Any:
    """Tensors and arrays as lists and numbers."""
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _as_function(box: Any, alphabet: list[Any]) -> Callable[[list[Any]], Any]:
    torch = sys.modules.get("torch")  # Whoever has a module has imported it.
    if not (torch and isinstance(box, torch.nn.Module)):
        return box.run if isinstance(box, Model) else box
    from glasswork.nvm.machine.module import NetworkModule

    if isinstance(box, NetworkModule):
        return box.run
    network = copy.deepcopy(box).eval()  # Dropout is off in the copy, and the user's is as it was.
    device = next((weights.device for weights in network.parameters()), None)
    are_tokens = all(isinstance(symbol, Integral) for symbol in alphabet)
    tokens = {symbol: symbol if are_tokens else k for k, symbol in enumerate(alphabet)}

    def ask(symbols: list[Any]) -> Any:
        batch = torch.tensor([[tokens[s] for s in symbols]], dtype=torch.int64, device=device)
        with torch.no_grad():
            [answer] = network(batch)
        if not answer.is_floating_point():
            return answer
        return answer.argmax(-1) if answer.shape[-1:] > (1,) else (answer > 0).long().sum(-1)

    return ask


class _BlackBox:
    def __init__(self, function: Callable[[list[Any]], Any]) -> None:
        self.function = function
        self.failure: Exception | None = None

    def ask(self, inputs: Iterable[list[Any]]) -> list[tuple[list[Any], Any]]:
        """The examples that the function gives. It gets copies, which it is free to change."""
        pairs = []
        for given in inputs:
            try:
                pairs.append((given, _plain(self.function(list(given)))))
            except Exception as error:
                self.failure = error
        return pairs
