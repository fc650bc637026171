"""Time and memory of reading, learning and saving, at ten times the examples and the lengths.

    python benchmarks/example_sizes.py

Each row is a whole process. The first of each format has 1,000 examples of 20 numbers. Linux only.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

COUNT, LENGTH = 1_000, 20
SIZES = {"–": (COUNT, LENGTH), "examples": (10 * COUNT, LENGTH), "lengths": (COUNT, 10 * LENGTH)}
LINES = {
    ".csv": ("k,scores,output", '{},"{}",{}'.format),
    ".jsonl": ("", lambda k, x, y: json.dumps({"input": {"k": k, "scores": x}, "output": y})),
    ".py": ("", "assert f({}, {}) == {}".format),
}


def measure(folder: Path, suffix: str, count: int, length: int) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of `nvm learn`."""
    rng, (header, line) = Random(0), LINES[suffix]
    inputs = [(rng.randint(1, 5), rng.choices(range(100), k=length)) for _ in range(count)]
    file = folder / f"examples{suffix}"
    file.write_text("\n".join([header, *(line(k, x, sum(x[:k])) for k, x in inputs)]))
    options = ["--out", folder / "run", "--overwrite", "--time-limit", "600"]
    command = [sys.executable, "-m", "glasswork", "nvm", "learn", file, *options]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(
            f"nothing was learned from {count} examples of length {length} in {suffix}"
        )
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    print("| File | Ten times the | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for suffix in LINES:
            for size, (count, length) in SIZES.items():
                seconds, megabytes = measure(Path(name), suffix, count, length)
                print(f"| {suffix} | {size} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
