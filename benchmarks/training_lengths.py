"""Train on short inputs by reward, and run the controller itself on inputs of 60 to 600 symbols.

    python benchmarks/training_lengths.py [--tasks tape memory layouts further parity] [--seeds 5]

A seed draws 200 examples, of lengths 1 to 6 over four symbols or up to 10 over two. It is right if
the neural engine gives all of 100 long outputs. Then the recurrent controller of `nvm train` gets
the same examples. Limits and times are in processor seconds, so a busy machine changes nothing.
Each task is a row of docs/benchmarks/training.md, and is printed as it ends.
"""

import argparse
import random
import time
from itertools import accumulate, compress, groupby
from statistics import median

import numpy as np

from glasswork import GlassworkError, nvm

EXAMPLES, TESTS = 200, 100


def letters(length, rng):
    return rng.choices("abcd", k=length)


def bits(length, rng):
    return rng.choices("01", k=length)


def brackets(length, rng):
    """Half are balanced. The others have one bracket turned, one lost, or are shuffled."""
    word = rng.sample("()" * ((length + 1) // 2), k=length + length % 2)
    depths = list(accumulate(1 if symbol == "(" else -1 for symbol in word))
    cut, place = depths.index(min(depths)) + 1, rng.randrange(len(word))
    good = word[cut:] + word[:cut]
    turned = [*good[:place], "()"[good[place] == "("], *good[place + 1 :]]
    return rng.choice([good, good, good, turned, good[:place] + good[place + 1 :], word])


def entries(length, rng):
    """Keys and values in turn, from the same four symbols, and then one of the keys."""
    pairs = letters(2 * max((length - 1) // 2, 1), rng)
    return [*pairs, rng.choice(pairs[::2])]


def key_first(length, rng):
    *pairs, key = entries(length, rng)
    return [key, *pairs]


def values(pairs, key):
    return [value for other, value in zip(pairs[::2], pairs[1::2], strict=True) if other == key]


def balanced(x):
    depths = list(accumulate(1 if symbol == "(" else -1 for symbol in x))
    return [str(min(depths) >= 0 == depths[-1])]


def plus_one(x):
    """The highest bit first."""
    return list(format(int("".join(x), 2) + 1, f"0{len(x)}b"))


SETS = {
    "tape": {
        "copy": (letters, lambda x: x),
        "reverse": (letters, lambda x: x[::-1]),
        "each symbol twice": (letters, lambda x: [s for s in x for _ in range(2)]),
        "the whole twice": (letters, lambda x: x + x),
        "merge runs": (letters, lambda x: [s for s, _ in groupby(x)]),
        "rotate left": (letters, lambda x: x[1:] + x[:1]),
        "odds first": (letters, lambda x: x[::2] + x[1::2]),
        "then its reverse": (letters, lambda x: x + x[::-1]),
        "after the first a": (letters, lambda x: list("".join(x).partition("a")[2])),
        "swap neighbours": (letters, lambda x: [x[min(k ^ 1, len(x) - 1)] for k in range(len(x))]),
        "each a to the end": (letters, lambda x: sorted(x, key=lambda s: s == "a")),
    },
    "memory": {
        "parity": (bits, lambda x: [str(x.count("1") % 2)]),
        "add one, low bit first": (bits, lambda x: plus_one(x[::-1])[::-1]),
        "balanced brackets": (brackets, balanced),
        "key last, latest entry": (entries, lambda x: values(x[:-1], x[-1])[-1:]),
        "drop every repeat": (letters, lambda x: list(dict.fromkeys(x))),
    },
    "layouts": {
        "add one, high bit first": (bits, plus_one),
        "key first, first entry": (key_first, lambda x: values(x[1:], x[0])[:1]),
        "key first, latest entry": (key_first, lambda x: values(x[1:], x[0])[-1:]),
        "key last, first entry": (entries, lambda x: values(x[:-1], x[-1])[:1]),
    },
    "further": {  # No setting was chosen with these in view.
        "rotate right": (letters, lambda x: x[-1:] + x[:-1]),
        "every third": (letters, lambda x: x[2::3]),
        "before the last b": (letters, lambda x: list("".join(x).rpartition("b")[0])),
        "a becomes b c": (letters, lambda x: list("".join(x).replace("a", "bc"))),
        "swap the ends": (letters, lambda x: x[-1:] + x[1:-1] + x[: len(x) > 1]),
        "running maximum": (letters, lambda x: list(accumulate(x, max))),
        "only the repeats": (letters, lambda x: [s for k, s in enumerate(x) if s in x[:k]]),
        "ones modulo 3": (bits, lambda x: [str(x.count("1") % 3)]),
        "sort the bits": (bits, sorted),
        "second half": (letters, lambda x: x[len(x) // 2 :]),
    },
}
TASKS = {name: task for tasks in SETS.values() for name, task in tasks.items()}


def drawn(task, lengths, rng):
    draw, function = task
    return [(given, function(given)) for given in (draw(int(length), rng) for length in lengths)]


def finite(examples, seed, seconds):
    model = nvm.learn(examples, learner="tuned", seed=seed, time_limit=seconds)
    return model, model.episodes


def recurrent(examples, seed, seconds):
    task = nvm.Task(examples, test=(), reward="dense")
    trial = nvm.train(task, learner="tuned", seed=seed, time_limit=seconds).best
    return trial.model, trial.episodes


def trial(learn, task, seed, seconds, longest):
    """Whether it fits, whether it is right at length and rated high, its episodes and seconds."""
    rng, longest = random.Random(seed), longest or (10 if task[0] in (bits, brackets) else 6)
    examples = drawn(task, rng.choices(range(1, longest + 1), k=EXAMPLES), rng)
    began = time.process_time()
    model, episodes = learn(examples, seed, seconds)
    took, tests = time.process_time() - began, drawn(task, np.linspace(60, 600, TESTS), rng)
    try:
        right = all(model.output(given, "neural") == wanted for given, wanted in tests)
    except GlassworkError:
        right = False
    return model.fits, right, getattr(model, "trust", None) == "high", episodes, took


def cells(learn, task, seeds, options):
    trials = [trial(learn, task, seed, options.seconds, options.longest) for seed in range(seeds)]
    fits, rights, highs, episodes, took = zip(*trials, strict=True)
    counts = [f"{sum(each)} of {seeds}" for each in (fits, rights)]
    if learn is finite:
        counts += [
            str(sum(compress(highs, rights))),
            str(sum(highs) - sum(compress(highs, rights))),
        ]
    return [*counts, f"{median(episodes):,.0f}", f"{median(took):.1f}", f"{max(took):.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", nargs="+", choices=[*SETS, *TASKS], default=[*SETS][:3])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--recurrent-seeds", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--longest", type=int, help="The longest example, in place of 6 or 10.")
    options = parser.parse_args()
    time.monotonic = time.process_time  # Both learners read their deadlines from it.
    trial(finite, TASKS["copy"], 0, 1, None)  # So that no time below has Numba's compiling.
    titles = ["Task", "Fit", "Right", "High and right", "High and wrong"]
    titles += ["Episodes", "Seconds", "Most seconds"]
    titles += ["Recurrent: fit", "Right", "Episodes", "Seconds"] * bool(options.recurrent_seeds)
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|", flush=True)
    for name in (name for chosen in options.tasks for name in SETS.get(chosen, [chosen])):
        row = [name, *cells(finite, TASKS[name], options.seeds, options)]
        if options.recurrent_seeds:
            row += cells(recurrent, TASKS[name], options.recurrent_seeds, options)[:-1]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
