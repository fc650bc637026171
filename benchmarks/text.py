"""Benchmarks of the text learner. Each prints a table with its failures.

    python benchmarks/text.py [prose] [held-out] [own]

With no name it runs them all. `prose` and `held-out` need GLASSWORK_DATA. They are two thirds and
one third of the same file. The held-out tasks are only ever counted, never named or shown.
"""

import argparse
import builtins
import json
import os
import runpy
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from text_tasks import own_tasks

from glasswork import GlassworkError, nvm

MOST_ROWS, NEURAL_ROWS = 5, 3
Example = tuple[tuple[str, ...], str]


class Task(NamedTuple):
    name: str
    kind: str
    rows: list[Example]


class Outcome(NamedTuple):
    task: Task
    solved: bool
    shown: int
    confirmed: bool
    calls: list[tuple[float, str, bool]]  # The seconds, the trust, and if every row was right.


def prose_tasks(held_out: bool) -> list[Task]:
    lines = Path(os.environ["GLASSWORK_DATA"], "text/prose.jsonl").read_bytes().splitlines()
    tasks = [json.loads(line) for k, line in enumerate(lines) if (k % 3 == 2) == held_out]
    return [
        Task(t["id"], t["kind"], [(tuple(row["input"]), row["output"]) for row in t["rows"]])
        for t in tasks
    ]


def answer(model: nvm.Model, given: tuple[str, ...], engine: str = "symbolic") -> str | None:
    try:
        return model.run(given, engine)
    except GlassworkError:
        return None


def attempt(task: Task, see_inputs: bool, confirm: bool) -> Outcome:
    """Show the first row, and then each first row that is wrong: five at most, and never all."""
    shown, calls = task.rows[:1], []
    unlabelled = [given for given, _ in task.rows] if see_inputs else []
    while True:
        start = time.perf_counter()
        try:
            model = nvm.learn(shown, text=True, unlabelled=unlabelled)
        except GlassworkError:  # The task gives one input two outputs.
            return Outcome(task, False, len(shown), False, calls)
        seconds = time.perf_counter() - start
        wrong = next((row for row in task.rows if answer(model, row[0]) != row[1]), None)
        calls.append((seconds, model.trust, not wrong))
        if not wrong:
            return Outcome(task, True, len(shown), confirm and is_confirmed(model, task), calls)
        if wrong in shown or len(shown) >= min(MOST_ROWS, len(task.rows) - 1):
            return Outcome(task, False, len(shown), False, calls)
        shown = [*shown, wrong]


def import_standard(name: str, *arguments: object) -> object:
    """An export may import only from the standard library."""
    if name.partition(".")[0] not in sys.stdlib_module_names:
        raise ImportError(name)
    return builtins.__import__(name, *arguments)


def is_confirmed(model: nvm.Model, task: Task) -> bool:
    """Whether the last rows are right on neurons, and all rows in the exported file."""
    with tempfile.TemporaryDirectory() as folder:
        model.export(file := Path(folder, "exported.py"))
        guarded = vars(builtins) | {"__import__": import_standard}
        program = runpy.run_path(str(file), {"__builtins__": guarded})["program"]
    last = list(dict.fromkeys(task.rows))[-NEURAL_ROWS:]
    return all(program(*given) == wanted for given, wanted in task.rows) and all(
        answer(model, given, "neural") == wanted for given, wanted in last
    )


def report(outcomes: list[Outcome], name_failures: bool) -> None:
    print("| Kind | Solved | Mean rows needed | Confirmed |\n|---|---|---|---|")
    for kind in [*dict.fromkeys(each.task.kind for each in outcomes), "all"]:
        tried = [each for each in outcomes if kind in (each.task.kind, "all")]
        rows = [each.shown for each in tried if each.solved]
        confirmed = sum(each.confirmed for each in tried)
        mean = statistics.mean(rows or [0])
        print(f"| {kind} | {len(rows)} of {len(tried)} | {mean:.2f} | {confirmed} |")
    calls = [call for each in outcomes for call in each.calls]
    seconds = [call[0] for call in calls]
    print(f"\n{len(calls)} calls: median {statistics.median(seconds):.2f} s,", end=" ")
    print(f"longest {max(seconds):.2f} s.")
    trusted = Counter(call[1:] for call in calls)
    for trust in ("high", "low"):
        right, wrong = trusted[trust, True], trusted[trust, False]
        print(f"With {trust} trust, {right} of {right + wrong} programs were right on every row.")
    if name_failures:
        print("Not solved:", ", ".join(each.task.name for each in outcomes if not each.solved))


def main() -> None:
    sets = {
        "prose": lambda: prose_tasks(held_out=False),
        "held-out": lambda: prose_tasks(held_out=True),
        "own": lambda: [Task(*each) for each in own_tasks()],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument(
        "--see-inputs", action="store_true", help="Show the other rows' inputs, as `fill` does."
    )
    parser.add_argument("--no-confirm", action="store_true", help="Skip neurons and exports.")
    options = parser.parse_args()
    for name in options.names or sets:
        print(f"\n## {name}\n")
        outcomes = [attempt(t, options.see_inputs, not options.no_confirm) for t in sets[name]()]
        report(outcomes, name_failures=name != "held-out")


if __name__ == "__main__":
    main()
