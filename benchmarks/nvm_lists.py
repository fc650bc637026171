"""Learning programs over lists and numbers, with default settings. It lists the failures.

    python benchmarks/nvm_lists.py [shared] [own] [errors] [long] [distil] [start]

With no name it runs them all. `shared` and `errors` need GLASSWORK_DATA.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import list_tasks
from nvm_tasks import Task, is_right, uniform

from glasswork import nvm

Problem = tuple[str, list[tuple], list[tuple]]
NUMBERS, LETTERS = uniform(range(100)), uniform("abcd")
LONG = {
    "sum": Task(NUMBERS, lambda x: [sum(x)]),
    "sort 0 to 99": Task(NUMBERS, sorted),
    "descending sort": Task(NUMBERS, lambda x: sorted(x, reverse=True)),
    "third largest": Task(NUMBERS, lambda x: sorted(x, reverse=True)[2:3]),
    "three-way partition, by the first item": Task(
        uniform(range(10)), lambda x: sorted(x, key=lambda v: (v > x[0]) - (v < x[0]))
    ),
    "three-way partition, by fixed bounds": Task(
        uniform(range(10)), lambda x: sorted(x, key=lambda v: (v > 2) + (v > 6))
    ),
    "run-length coding": Task(
        LETTERS, lambda x: [each for v, run in groupby(x) for each in (v, len(list(run)))]
    ),
    "counting each symbol, as pairs": Task(
        LETTERS, lambda x: [each for v in sorted(set(x)) for each in (v, x.count(v))]
    ),
    "counting each symbol, as a histogram": Task(LETTERS, lambda x: [x.count(v) for v in "abcd"]),
}
BLACK_BOXES = {
    "the three smallest": lambda x: sorted(x)[:3],
    "the range": lambda x: max(x) - min(x),
    "is it sorted": lambda x: x == sorted(x),
    "differences": lambda x: [b - a for a, b in pairwise(x)],
    "squares of the odd": lambda x: [v * v for v in x if v % 2],
    "records": lambda x: sorted(set(accumulate(x, max))),
    "the longest run's length": lambda x: max(len(list(run)) for _, run in groupby(x)),
    "zeros to the end": lambda x: [v for v in x if v] + [0] * x.count(0),
    "sorted if it is short": lambda x: sorted(x) if len(x) < 5 else x[::-1],
    "the first twelve": lambda x: x[:12],
}


class Outcome(NamedTuple):
    name: str
    fits: bool
    right: bool
    trust: str
    seconds: float


def shared_problems() -> Iterator[Problem]:
    lines = Path(os.environ["GLASSWORK_DATA"], "list-functions/odd.jsonl").read_text().splitlines()
    for function in map(json.loads, lines):
        train, test = ([(e["input"], e["output"]) for e in function[k]] for k in ("train", "test"))
        yield str(function["id"]), train, test


def own_problems(seed: int = 0) -> Iterator[Problem]:
    """16 examples of each task, and 30 others to score it on."""
    for name, task in list_tasks.TASKS.items():
        rng = Random(f"{name} {seed}")
        pairs = [(x, task.function(list(x))) for x in (task.draw(rng) for _ in range(46))]
        yield name, pairs[:16], pairs[16:]


def corrupted(problems: Iterator[Problem]) -> Iterator[Problem]:
    """One output gets a number changed, added or dropped."""
    for name, train, test in problems:
        rng = Random(name)
        row, numbers = rng.randrange(len(train)), [n for x, y in train for n in (*x, *y)]
        given, wanted = train[row]
        while train[row][1] == wanted:
            at, new = rng.randint(0, len(wanted)), rng.choices(numbers, k=rng.randint(0, 1))
            train[row] = given, wanted[:at] + new + wanted[at + rng.randint(0, 1) :]
        yield name, train, test


def scored(problems: Iterator[Problem], errors: int = 0) -> list[Outcome]:
    """10 s for each, and then every test example on the neural engine."""
    outcomes = []
    for name, train, test in problems:
        start = time.monotonic()
        model = nvm.learn(train, time_limit=10, errors=errors)
        seconds = time.monotonic() - start
        right = model.fits and is_right(model, test, "neural")
        outcomes.append(Outcome(name, model.fits, right, model.trust, seconds))
    print("| Outcome | Count | Tasks |\n|---|---|---|")
    print(f"| Right | {sum(each.right for each in outcomes)} of {len(outcomes)} | |")
    for label, names in {
        "Fits, but wrong": [f"{o.name} ({o.trust})" for o in outcomes if o.fits and not o.right],
        "No fit": [o.name for o in outcomes if not o.fits],
    }.items():
        print(f"| {label} | {len(names)} | {', '.join(names)} |")
    times = [each.seconds for each in outcomes]
    print(f"\nMedian {statistics.median(times):.2f} s, longest {max(times):.1f} s. ", end="")
    print(trust(outcomes))
    return outcomes


def trust(outcomes: list[Outcome]) -> str:
    high = [each.right for each in outcomes if each.trust == "high"]
    right, both = sum(each.right for each in outcomes), sum(high)
    return (
        f"Of {len(high)} rated high, {both} are right ({both / max(len(high), 1):.1%}). "
        f"Of {right} that are right, {both / max(right, 1):.1%} are rated high."
    )


def long() -> None:
    """40 examples of lengths 1 to 8; then 100 of lengths 41 to 500, and the longest on neurons."""
    print("| Task | Exact | Longest s | Failed seeds |\n|---|---|---|---|")
    for name, task in LONG.items():
        times, failed = [], []
        for seed in range(5):
            rng, start = Random(seed), time.monotonic()
            model = nvm.learn(task.examples(rng, 40, 1, 8), seed=seed)
            times.append(time.monotonic() - start)
            tests = sorted(task.examples(rng, 100, 41, 500), key=lambda pair: len(pair[0]))
            tests = [(x, [*map(str, y)]) for x, y in tests]
            words = [([*map(str, x)], y) for x, y in tests]
            if not all(
                model.output(x, engine) == y
                for engine, some in (("symbolic", words), ("neural", words[-1:]))
                for x, y in some
            ):
                failed.append(seed)
        print(
            f"| {name} | {5 - len(failed)} of 5 | {max(times):.1f} | {failed or ''} |", flush=True
        )


def distil() -> None:
    """Each result is checked again, on 100 inputs of lengths 1 to 100 and on neurons."""
    print("| Black box | Recovered | s | Program |\n|---|---|---|---|")
    boxes = {name: (box, box, range(10)) for name, box in BLACK_BOXES.items()}
    for task, meaning, alphabet in (
        ("reverse", lambda x: x[::-1], range(1, 4)),
        ("filter-repeats", lambda x: [v for v in x if v > 4], range(1, 10)),
    ):
        trial = nvm.train(task, learner="tuned").best
        assert trial.solved
        boxes[f"a controller trained on {task}"] = trial.model, meaning, alphabet
    for name, (box, meaning, alphabet) in boxes.items():
        rng, start = Random(1), time.monotonic()
        model = nvm.distil(box, alphabet)
        seconds = time.monotonic() - start
        tests = Task(uniform(alphabet), meaning).examples(rng, 100, 1, 100)
        right = is_right(model, tests) and is_right(model, tests[:5], "neural")
        last = str(model.program).split("\n\n")[0].split("\n")[-1].strip()
        print(f"| {name} | {'yes' if right else 'NO'} | {seconds:.1f} | `{last}` |", flush=True)


def start() -> None:
    """Whole processes. The first has empty caches for Numba and Matplotlib."""
    with tempfile.TemporaryDirectory() as folder:
        caches = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")
        environment = os.environ | {name: f"{folder}/{name}" for name in caches}
        file = Path(__file__).parents[1] / "examples/reverse.csv"
        command = [sys.executable, "-m", "glasswork", "nvm", "learn", str(file), "--out"]
        times = []
        for k in range(6):
            begun = time.perf_counter()
            subprocess.run(
                [*command, f"{folder}/{k}"], env=environment, check=True, capture_output=True
            )
            times.append(time.perf_counter() - begun)
    print(f"Learning reverse: {times[0]:.2f} s at first, then at most {max(times[1:]):.2f} s.")


if __name__ == "__main__":
    rated: list[Outcome] = []
    benchmarks = {
        "shared": lambda: rated.extend(scored(shared_problems())),
        "own": lambda: rated.extend(scored(own_problems())),
        "errors": lambda: scored(corrupted(shared_problems()), errors=1),
        **{function.__name__: function for function in (long, distil, start)},
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    names = parser.parse_args().names or benchmarks
    for name in names:
        print(f"\n## {name}\n", flush=True)
        benchmarks[name]()
    if {"shared", "own"} <= set(names):
        print(f"\n## trust, over shared and own\n\n{trust(rated)}")
