"""From examples to a model: the registry of learners, and `learn`."""

import inspect
import time
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from textwrap import dedent
from typing import TYPE_CHECKING, Any

import attrs

from glasswork.core.errors import InputError, quote
from glasswork.core.garbage import SELDOM, collecting
from glasswork.core.progress import Progress, silent
from glasswork.core.settings import check_choice
from glasswork.core.tables import Frame
from glasswork.nvm.examples.files import read_examples
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.examples.style import Side
from glasswork.nvm.examples.texts import check_columns, rows_of
from glasswork.nvm.machine.codes import check_size
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.results.interrupted import Interrupted
from glasswork.nvm.results.model import Model
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.synthesis.conclusion import conclude
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.synthesis.portfolio import LearnerSpec, Portfolio

if TYPE_CHECKING:
    from glasswork.nvm.reinforce.trials.model import TrainedModel

_FOLDER = "glasswork.nvm.synthesis"
LEARNERS = {
    "enumeration": LearnerSpec(f"{_FOLDER}.enumeration.learner:learn"),
    "text": LearnerSpec(f"{_FOLDER}.text.adapter:learn"),
    "merging": LearnerSpec(
        f"{_FOLDER}.automata.learner:learn", joins=0.1, least_bits=30, examples=120
    ),
    "grammar": LearnerSpec(
        f"{_FOLDER}.grammar.learner:learn", joins=0.25, least_bits=30, examples=120
    ),
    "arithmetic": LearnerSpec(
        f"{_FOLDER}.arithmetic.learner:learn", joins=0.25, least_bits=30, examples=120
    ),
    "search": LearnerSpec(f"{_FOLDER}.annealing.learner:learn"),
}
"""The portfolio. A new learner needs only a line here."""

TRAINERS = ("reinforce", "ppo", "tuned")
"""These give a trained controller rather than a program, and run only when asked for."""
REWARDS = ("graded", "all-or-nothing")
_ON_ANY_MACHINE = "search"  # It gives states and rules, and runs only when asked for.
Using = str | Callable[..., Any] | Iterable[str | Callable[..., Any]]


@collecting(SELDOM)  # Examples are many small objects that stay.
def learn(
    examples: Examples | Iterable[Any],
    *,
    seed: int = 0,
    time_limit: float = 60,
    errors: int = 0,
    learner: str = "auto",
    reward: str = "graded",
    machine: Machine | None = None,
    text: bool = False,
    unlabelled: Iterable[Any] = (),
    using: Using = (),
    start: Model | None = None,
    progress: Progress = silent,
) -> "ProgramModel | TrainedModel":
    """Learn a program from examples. Look at `fits` and `trust` on the result.

    Args:
        examples: (input, output) pairs, a data frame, or what `read_examples` returns. Each side
            is a number, a truth value, text, or a list, tuple or dict of these. A dict as the
            input names the arguments.
        seed: The same seed gives the same program on any number of cores, unless time runs out.
        time_limit: Seconds. It leaves out the final checks, and Numba's compiling on a first run.
        errors: How many of the examples may be mistakes.
        learner: "auto" for the whole portfolio, the name of one of its learners, or "reinforce",
            "ppo" or "tuned" to train a controller.
        reward: How annealing and training score an episode: "graded" or "all-or-nothing".
        machine: Search for states and rules on this machine, and on no other.
        text: An input is a `str` or a tuple of them, and an output is a `str`. The examples may
            then be a data frame whose last column is the output, or a pair of pandas columns.
        unlabelled: Inputs that the program will be run on. They help to choose and to rate it.
        using: Your own functions, or their source text, as further operations for the search.
        start: A trained controller to go on from.
        progress: Is told now and then how far the search has come.

    Returns:
        The cheapest program that fits, or else the one that comes closest.

    Raises:
        Interrupted: On Ctrl-C. Its `model` has the best program so far.

    Examples:
        >>> model = nvm.learn([("abc", "cba"), ("de", "ed"), ("fghij", "jihgf")])
        >>> model.fits, model.run([1, 2, 3, 4])
        (True, [4, 3, 2, 1])
    """
    began = time.monotonic()
    check_choice("learner", learner, ("auto", *LEARNERS, *TRAINERS))
    check_choice("reward", reward, REWARDS)
    if not isinstance(time_limit, Real) or not 0 < time_limit < 1e9:
        raise InputError(f"the time limit must be a positive number of seconds, not {time_limit}")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}")
    if isinstance(examples, Frame) and not text:
        examples = read_examples(examples)
    examples = Examples.of(examples, text=text)
    examples.check_learnable(contradictions=errors != 0)
    if not isinstance(errors, Integral) or not 0 <= 2 * errors < len(examples.pairs):
        raise InputError(f"errors must be from 0 to under half of the examples, not {errors}")
    if learner in TRAINERS:
        readings = [each for each in (examples, *examples.alternatives) if each.style.symbols]
        if not readings:
            raise InputError("a controller takes only sequences of symbols; see --symbols")
        if using:
            raise InputError("a controller cannot call your functions; leave out --using")
        examples = attrs.evolve(readings[0], alternatives=())
    elif start is not None:
        raise InputError(f"only {', '.join(TRAINERS)} can go on from a saved controller")
    if machine and examples.style.plain:
        raise InputError("a machine of states and rules takes only sequences of symbols")

    names = (
        [name for name in LEARNERS if name != _ON_ANY_MACHINE] if learner == "auto" else [learner]
    )
    if machine:
        _check_sizes(machine, examples)
        names = [_ON_ANY_MACHINE] if learner == "auto" else names
    source, unlabelled = _source(using), [*rows_of(unlabelled)]
    first, *others = (
        Request(
            each.distinct(),
            each.style,
            int(errors),
            int(seed),
            _inputs(unlabelled, each),
            machine,
            graded=reward == "graded",
            deadline=began + time_limit,
            using=source,
        )
        for each in (examples, *examples.alternatives)
    )
    settings = {"learner": learner, "time_limit": time_limit, "errors": errors, "reward": reward}
    if learner in TRAINERS and (machine or learner != "tuned"):
        from glasswork.nvm.reinforce.trials.interface import fit

        return fit(examples, first, start, settings, progress)
    if learner == "tuned":
        from glasswork.nvm.reinforce.finite import learner as tuned

        return tuned.learn(examples, first, start, settings, progress)
    portfolio = Portfolio({name: LEARNERS[name] for name in names}, first, time_limit, others)
    try:
        portfolio.run(progress)
    except KeyboardInterrupt:
        model = conclude(portfolio, examples, settings)
        raise Interrupted(attrs.evolve(model, cut="interrupt")) from None
    progress(1, "checking the program")
    return conclude(portfolio, examples, settings)


def _inputs(given: Iterable[Any], examples: Examples) -> Sequence[Side]:
    inputs = [*map(examples.style.input_of, given)]
    for row in inputs if examples.style.text else ():
        check_columns(row, len(examples.pairs[0][0]))
    return [*inputs, *examples.unlabelled]


def _source(using: Using) -> str:
    """The text of the user's functions."""
    texts = []
    for each in [using] if isinstance(using, str) or callable(using) else using:
        if isinstance(each, str) and each.endswith(".py") and "\n" not in each:
            raise InputError(f"using: pass the text of {quote(each)}, rather than its name")
        if getattr(each, "__name__", "") == "<lambda>":
            raise InputError("using: a lambda has no name to print; define it with `def`")
        try:
            texts.append(each if isinstance(each, str) else dedent(inspect.getsource(each)))
        except (OSError, TypeError):
            raise InputError(
                f"using: the source of {quote(each)} cannot be found; pass its text instead"
            ) from None
    return "\n\n".join(texts)


def _check_sizes(machine: Machine, examples: Examples) -> None:
    """Refuse layers that are too small now, rather than after the search."""
    symbols = {"", *(symbol for pair in examples.pairs for word in pair for symbol in word)}
    positions = max(len(given) for given, _ in examples.pairs) + 1
    for layer in machine.layers:
        check_size(machine, layer, positions if layer.holds == "positions" else len(symbols))
