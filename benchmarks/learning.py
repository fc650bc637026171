"""Learning functions with default settings and 10 s each. It lists the failures.

    python benchmarks/learning.py [everyday] [lambdabeam] [arc] [rule] [own] [named] [errors]

With no name it runs them all. All but `own` and `named` need GLASSWORK_DATA. A task is right if
every test is, on the symbolic engine, and the first two are on the neural engine too.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from random import Random
from typing import NamedTuple

import function_tasks
import list_tasks
from function_tasks import Problem
from nvm_tasks import is_right

from glasswork import nvm


class Outcome(NamedTuple):
    name: str
    fits: bool
    right: bool
    trust: str
    seconds: float


def shared(file: str) -> Iterator[Problem]:
    for task in map(json.loads, Path(os.environ["GLASSWORK_DATA"], file).read_text().splitlines()):
        train, test = ([(e["input"], e["output"]) for e in task[k]] for k in ("train", "test"))
        yield str(task.get("name") or task["id"]), train, test


def own() -> Iterator[Problem]:
    """16 examples of each task, and 30 others to score it on."""
    for name, task in list_tasks.TASKS.items():
        rng = Random(f"{name} 0")
        pairs = [(x, task.function(list(x))) for x in (task.draw(rng) for _ in range(46))]
        yield name, pairs[:16], pairs[16:]


def corrupted() -> Iterator[Problem]:
    """One output of each of Rule's functions gets a number changed, added or dropped."""
    for name, train, test in SUITES["rule"]():
        rng = Random(name)
        row, numbers = rng.randrange(len(train)), [n for x, y in train for n in (*x, *y)]
        given, wanted = train[row]
        while train[row][1] == wanted:
            at, new = rng.randint(0, len(wanted)), rng.choices(numbers, k=rng.randint(0, 1))
            train[row] = given, wanted[:at] + new + wanted[at + rng.randint(0, 1) :]
        yield name, train, test


SUITES: dict[str, Callable[[], Iterable[Problem]]] = {
    "everyday": partial(shared, "functions/everyday.jsonl"),
    "lambdabeam": partial(shared, "functions/lambdabeam.jsonl"),
    "arc": partial(shared, "functions/arc-1d.jsonl"),
    "rule": partial(shared, "list-functions/odd.jsonl"),
    "own": own,
    "named": function_tasks.problems,
    "errors": corrupted,
}


def attempt(errors: int, problem: Problem) -> Outcome:
    name, train, test = problem
    start = time.monotonic()
    model = nvm.learn(train, time_limit=10, errors=errors)
    seconds = time.monotonic() - start
    right = model.fits and is_right(model, test) and is_right(model, test[:2], "neural")
    print(name, "right" if right else "wrong", model.trust, f"{seconds:.2f} s", file=sys.stderr)
    return Outcome(name, model.fits, right, model.trust, seconds)


def report(outcomes: list[Outcome]) -> None:
    right = sum(each.right for each in outcomes)
    print(f"Right: {right} of {len(outcomes)}")
    wrong = (f"{o.name} ({o.trust})" for o in outcomes if o.fits and not o.right)
    print(f"Fits, but wrong: {', '.join(wrong)}")
    print(f"No fit: {', '.join(o.name for o in outcomes if not o.fits)}")
    times = [each.seconds for each in outcomes]
    print(f"Median {statistics.median(times):.2f} s, longest {max(times):.1f} s")
    high = [each.right for each in outcomes if each.trust == "high"]
    print(f"Of {len(high)} rated high, {sum(high)} are right ({sum(high) / max(len(high), 1):.1%})")
    print(f"Of {right} that are right, {sum(high) / max(right, 1):.1%} are rated high", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--jobs", type=int, default=1, help="tasks to run at once")
    options = parser.parse_args()
    with Pool(options.jobs) as pool:
        for suite in options.names or SUITES:
            print(f"\n## {suite}\n", flush=True)
            report([*pool.imap(partial(attempt, int(suite == "errors")), SUITES[suite]())])
