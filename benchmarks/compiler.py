"""Time compiled programs on the neural engine. See docs/benchmarks/compiler.md.

python benchmarks/compiler.py sizes    # Neurons and ticks of the example programs.
python benchmarks/compiler.py runs     # Each case in a new process, from text to result.
python benchmarks/compiler.py ticks    # Ticks a second, beside onnxruntime.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from glasswork import nvm
from glasswork.nvm.compiler.compiling import CompiledNetwork, build
from glasswork.nvm.machine.ticks import TICKS

PROGRAMS = Path(__file__).parents[1] / "examples" / "programs"
# The input in each example's docstring, and the neurons and ticks that release f38fa00 took on it.
EXAMPLES = {
    "brackets": (["f(a[1]){}"], 24_209, 2_757),
    "caesar": (["Veni, vidi"], 26_339, 4_082),
    "edit_distance": (["kitten", "sitting"], 20_062, 7_779),
    "long_multiplication": (["110", "101"], 44_288, 7_363),
    "merge_sort": (["5", "3", "8", "1"], 23_622, 3_166),
    "primes": (["20"], 17_604, 3_665),
    "queens": (["5"], 16_011, 67_011),
    "reformat_date": (["2024-03-09"], 41_338, 8_587),
    "reverse": (["to", "be", "2"], 12_718, 222),
    "roman": (["1994"], 22_061, 3_329),
    "rpn": (["3", "4", "+", "12", "x"], 38_748, 1_784),
    "run_length": (["aaabccdd"], 26_631, 3_460),
    "shortest_path": (["S.#", "#..", "##G"], 31_259, 7_287),
    "word_counts": (["to", "be", "or", "not", "to", "be"], 46_133, 7_260),
}
INSERTION_SORT = """
def program(x: list[int]) -> list[int]:
    for i in range(1, len(x)):
        while i > 0 and x[i - 1] > x[i]:
            x[i - 1], x[i] = x[i], x[i - 1]
            i -= 1
    return x
"""


class Case(NamedTuple):
    source: str
    given: Any
    digits: int = 12


def example(name: str) -> str:
    return (PROGRAMS / f"{name}.py").read_text(encoding="utf-8")


def cases() -> dict[str, Case]:
    rng = random.Random(0)
    numbers = [rng.randrange(1000) for _ in range(500)]
    factors = tuple(rng.getrandbits(99) | 2**99 for _ in range(2))
    symbols = [f"s{rng.randrange(100)}" for _ in range(20_000)]
    return {
        "merge sort of 500": Case(example("merge_sort"), numbers),
        "merge sort of 10,000": Case(example("merge_sort"), rng.sample(range(10**6), 10_000)),
        "sorted of 500": Case("def program(x: list[int]): return sorted(x)", numbers),
        "insertion sort of 500": Case(INSERTION_SORT, numbers),
        "100 bits by 100, bit by bit": Case(
            example("long_multiplication"), tuple(f"{factor:b}" for factor in factors)
        ),
        "100 bits by 100, as a * b": Case("def program(a: int, b: int): return a * b", factors, 61),
        "reverse of 2,000": Case(example("reverse"), symbols[:2000]),
        "reverse of 20,000": Case(example("reverse"), symbols),
    }


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.perf_counter) -> tuple:
    start = clock()
    result = work()
    return clock() - start, result


def one_run(name: str) -> None:
    """Compile, build and run, and hold the result to CPython's."""
    source, given, digits = cases()[name]
    before = time.process_time()
    seconds, result = timed(lambda: nvm.compile(source, digits=digits).run(given, "neural"))
    busy = time.process_time() - before
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    assert result == namespace["program"](*given if isinstance(given, tuple) else [given])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # As on Linux.
    print(json.dumps([seconds, busy, megabytes]))


def runs(names: list[str], repeats: int) -> None:
    print("| Case | Time | Slowest | CPU time | Peak memory |\n|---|---|---|---|---|")
    for name in names:
        command = [sys.executable, __file__, "one", "--case", name]
        found = np.array([json.loads(subprocess.check_output(command)) for _ in range(repeats)])
        seconds, busy, megabytes = found.T
        row = " | ".join(f"{s:.2f} s" for s in (np.median(seconds), max(seconds), np.median(busy)))
        print(f"| {name} | {row} | {megabytes.max():.0f} MB |", flush=True)


def rates(network: CompiledNetwork, given: list[str]) -> tuple[int, float, float]:
    """The ticks of a run, and how many a second the engine and onnxruntime take."""
    import onnxruntime

    from glasswork.nvm.compiler.onnx_export import to_onnx
    from glasswork.nvm.machine import kernel  # noqa: F401  From here on, `run` always uses it.

    engine, words = network.engine, network.spell(network.words(given))
    engine.run(state := engine.start(words), words, 10**9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(to_onnx(network).SerializeToString(), options)
    tokens = {"tokens": np.array([network.alphabet.index(symbol) for symbol in given])}
    ways = [
        lambda: engine.run(engine.start(words), words, 10**9),
        lambda: session.run(["ticks"], tokens)[0],
    ]
    rounds = [[timed(way, time.process_time) for way in ways] for _ in range(3)]
    ticks = int(state.counts[TICKS])
    assert rounds[0][1][1] == ticks
    engine_rate, onnx_rate = (ticks / min(r[k][0] for r in rounds) for k in range(2))
    return ticks, engine_rate, onnx_rate


def sizes() -> None:
    """A neuron is a layer's or the controller's. Each network is the one that `run` builds."""
    print("| Program | Neurons | Share | Gates | Ticks | Share |\n|---|---|---|---|---|---|")
    shares = []
    for name, (given, neurons_before, ticks_before) in EXAMPLES.items():
        trace = nvm.compile(example(name)).trace(given)
        assert trace.network and not trace.recording.failure
        weights, ticks = trace.network.weights, len(trace.ticks)
        neurons, gates = weights.start.size + len(weights.bias), len(weights.readout_bias)
        shares.append((neurons / neurons_before, ticks / ticks_before))
        row = f"{neurons:,} | {shares[-1][0]:.2f} | {gates:,} | {ticks:,} | {shares[-1][1]:.2f}"
        print(f"| {name} | {row} |")
    print("| Median | | {:.3f} | | | {:.3f} |".format(*np.median(shares, axis=0)))

    network = build(nvm.compile(example("reverse")).python(), "abcde", 12)
    weights, words = network.weights, network.spell(network.words([*"abcdeedcbaab"]))
    network.engine.run(state := network.engine.start(words), words, 10**6)
    parts = weights.start.size, len(weights.bias), len(weights.readout_bias), state.counts[TICKS]
    print("\nReverse of 12, from 5 symbols: {} + {} neurons, {} gates, {} ticks".format(*parts))


def ticks() -> None:
    print("| Network | Units | Ticks | Engine | onnxruntime |\n|---|---|---|---|---|")
    rng, alphabet = random.Random(0), [*map(str, range(100))]
    for name, length in (("merge_sort", 12), ("reverse", 300)):
        network = build(nvm.compile(example(name)).python(), alphabet, length)
        figures = len(network.weights.bias), *rates(network, rng.choices(alphabet, k=length))
        print(f"| {name}, {length} symbols | {' | '.join(f'{f:,.0f}' for f in figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["sizes", "runs", "ticks", "one"])
    parser.add_argument("--case", choices=list(cases()))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.what == "one":
        one_run(options.case)
    elif options.what == "runs":
        runs([options.case] if options.case else list(cases()), options.repeats)
    else:
        {"sizes": sizes, "ticks": ticks}[options.what]()


if __name__ == "__main__":
    main()
