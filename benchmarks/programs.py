"""Functions from HumanEval and MBPP, compiled as they are. See docs/benchmarks/compiler.md.

python benchmarks/programs.py --engine neural
"""

import argparse
import ast
import json
import os
import time
from collections import Counter
from pathlib import Path
from typing import Any

from glasswork import GlassworkError, nvm
from glasswork.nvm.machine.gates import RunError

CALLS = 3


def same(found: Any, wanted: Any) -> bool:
    """Equal, and of the same classes throughout. Floats have the same bits."""
    if isinstance(wanted, dict):  # A Counter is recorded as a dict.
        return isinstance(found, dict) and same(
            sorted(found.items(), key=repr), sorted(wanted.items(), key=repr)
        )
    if type(found) is not type(wanted):
        return False
    if isinstance(wanted, set):
        return same(sorted(found, key=repr), sorted(wanted, key=repr))
    if isinstance(wanted, list | tuple):
        return len(found) == len(wanted) and all(map(same, found, wanted))
    return repr(found) == repr(wanted)


def outcome(task: dict[str, Any], engine: str) -> tuple[str, str]:
    """ "right", "refused", "failed" or "WRONG", and the reason."""
    try:
        function = nvm.compile(task["source"], name=task["function"]).function(engine)
        for call in task["calls"][:CALLS]:
            found = function(*ast.literal_eval(call["arguments"]))
            if not same(found, ast.literal_eval(call["result"])):
                return "WRONG", f"{found!r}, not {call['result']}"
    except GlassworkError as error:
        return "failed" if isinstance(error, RunError) else "refused", str(error)
    return "right", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only these, such as HumanEval/0.")
    parser.add_argument("--engine", choices=["neural", "symbolic"], default="neural")
    options, counts = parser.parse_args(), Counter[str]()
    file = Path(os.environ["GLASSWORK_DATA"], "functions", "programs.jsonl")
    for task in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        if not options.names or task["name"] in options.names:
            fate, reason = outcome(task, options.engine)
            counts[fate] += 1
            if reason:
                print(f"{task['name']}: {fate}: {reason:.160}", flush=True)
    print(f"{dict(counts)} of {counts.total()}, in {time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
