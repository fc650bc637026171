"""Long inputs, black boxes, a first run and large jobs, with default settings.

    python benchmarks/nvm_lists.py [long] [distil] [start] [growth]

With no name it runs them all.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, cycle, groupby, pairwise
from multiprocessing import get_context
from pathlib import Path
from random import Random

from nvm_tasks import Task, is_right, uniform

from glasswork import nvm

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
    """A task of three operations, as a whole process. The first run has empty caches."""
    rng = Random(0)
    inputs = [{"x": NUMBERS(rng, rng.randint(3, 9)), "k": rng.randint(1, 3)} for _ in range(12)]
    lines = (json.dumps({"input": e, "output": sum(sorted(e["x"])[: e["k"]])}) for e in inputs)
    with tempfile.TemporaryDirectory() as folder:
        caches = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")
        environment = os.environ | {name: f"{folder}/{name}" for name in caches}
        (file := Path(folder, "examples.jsonl")).write_text("\n".join(lines))
        command = [sys.executable, "-m", "glasswork", "nvm", "learn", str(file), "--out"]
        times = []
        for k in range(4):
            begun = time.perf_counter()
            done = subprocess.run(
                [*command, f"{folder}/{k}"], env=environment, check=True, capture_output=True
            )
            times.append(time.perf_counter() - begun)
            assert b"sum(sorted(x)[:k])" in done.stdout
    print(f"{times[0]:.2f} s at first, then at most {max(times[1:]):.2f} s.")


def _measured(count: int, length: int) -> tuple[float, float]:
    rng = Random(0)
    inputs = [NUMBERS(rng, rng.randint(length // 2, length)) for _ in range(count)]
    pairs = [({"x": x, "k": k}, sorted(x)[k:]) for x, k in zip(inputs, cycle(range(5)))]
    start = time.monotonic()
    model = nvm.learn(pairs)
    assert "sorted(x)[k:]" in str(model.program)
    return time.monotonic() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growth() -> None:
    """Each size in a process of its own, for its peak memory."""
    print("| Examples | Longest list | s | MB |\n|---|---|---|---|")
    for size in ((100, 10), (1_000, 10), (10_000, 10), (100, 100), (100, 1_000), (1_000, 100)):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, memory = pool.submit(_measured, *size).result()
        print(f"| {size[0]:,} | {size[1]:,} | {seconds:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    benchmarks = {function.__name__: function for function in (long, distil, start, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    for name in parser.parse_args().names or benchmarks:
        print(f"\n## {name}\n", flush=True)
        benchmarks[name]()
