"""CPU time to compile the example programs. See docs/benchmarks/compiler.md.

It also runs on release f38fa00, with that release's `src` as PYTHONPATH.
"""

import time
from pathlib import Path

from glasswork import nvm
from glasswork.nvm.compiler.compiling import build

PROGRAMS = Path(__file__).parents[1] / "examples" / "programs"


def main() -> None:
    front = back = 0.0
    for file in sorted(PROGRAMS.glob("*.py")):
        start = time.process_time()
        program = nvm.compile(file.read_text(encoding="utf-8")).python()
        typed = time.process_time()
        build(program, "0123456789", 12)
        front, back = front + typed - start, back + time.process_time() - typed
    print(f"From text to typed code {front:.2f} s, and from there to weights {back:.2f} s")


if __name__ == "__main__":
    main()
