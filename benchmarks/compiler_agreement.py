"""Random programs, damaged texts and arithmetic, held to CPython. See docs/benchmarks/compiler.md.

python benchmarks/compiler_agreement.py programs 0 10000
python benchmarks/compiler_agreement.py mutants 0 10000
python benchmarks/compiler_agreement.py tight 0 10000
python benchmarks/compiler_agreement.py float 0 100000 --engine symbolic
"""

import argparse
import gc
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from oracles.random_floats import check_operation
from oracles.random_python import check_mutant, check_program, check_tight

IN_NUMPY = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["programs", "mutants", "tight", "float", "Decimal"])
    parser.add_argument("first", type=int, help="The first seed.")
    parser.add_argument("end", type=int, help="The seed after the last.")
    parser.add_argument("--engine", choices=["neural", "symbolic", "words"], default="neural")
    options, counts = parser.parse_args(), Counter[str]()
    gc.set_threshold(100_000)
    for seed in range(options.first, options.end):
        if seed == options.first + IN_NUMPY and options.engine == "neural":
            import_module("glasswork.nvm.machine.kernel")  # From here on, it takes every run.
            gc.freeze()
        try:
            if options.what == "mutants":
                counts[check_mutant(seed)] += 1
            elif options.what == "tight":
                counts["agree" if check_tight(seed) else "at a limit"] += 1
            elif options.what != "programs":
                check_operation(
                    seed,
                    options.engine,
                    options.what,
                    wide=options.engine != "neural",
                )
                counts["equal"] += 1
            else:
                counts.update(
                    getattr(each, "name", "result").lower()
                    for each in check_program(seed, options.engine)
                )
        except Exception as fault:
            counts["FAULTS"] += 1
            print(f"seed {seed}: {fault!r:.300}", flush=True)
        if (seed + 1) % max((options.end - options.first) // 20, 1) == 0 or seed + 1 == options.end:
            print(f"seeds {options.first} to {seed}: {dict(counts)}", flush=True)
    sys.exit(counts["FAULTS"] > 0)


if __name__ == "__main__":
    main()
