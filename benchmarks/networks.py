"""Damage to a network's weights, in PyTorch. See docs/benchmarks/compiler.md.

python benchmarks/networks.py noise --plot docs/images/noise.png   # How much it takes.
python benchmarks/networks.py repair                               # Training it back.
"""

import argparse
import copy
import random
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from glasswork import nvm

PROGRAMS = Path(__file__).parents[1] / "examples" / "programs"
LEVELS = (0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2)
FATES = ("right", "failure reported", "silently wrong")
INPUTS_PER_DRAW = 5


def text(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


# For each program: an alphabet, the longest input, and how to draw an input.
CASES: dict[str, tuple[Any, int, Callable[[random.Random], Any]]] = {
    "merge_sort": (range(100), 4, lambda r: r.choices(range(100), k=4)),
    "reverse": ("abcde", 12, lambda r: r.choices("abcde", k=12)),
    "brackets": ("([a])", 4, lambda r: text(r, "([a])", 4)),
    "caesar": ("axZ ", 3, lambda r: text(r, "axZ ", 3)),
    "edit_distance": ("abc", 4, lambda r: (text(r, "abc", 2), text(r, "abc", 2))),
    "primes": (range(12), 1, lambda r: r.randrange(5, 12)),
    "roman": (range(100), 1, lambda r: r.randrange(1, 100)),
    "rpn": ("123456789+-x", 3, lambda r: [*text(r, "123456789", 2), r.choice("+-x")]),
    "run_length": ("ab", 4, lambda r: text(r, "ab", 4)),
    "word_counts": (["to", "be"], 2, lambda r: r.choices(["to", "be"], k=2)),
}


def damaged(net: Any, noise: float, seed: int) -> Any:
    """A copy with every weight and bias times 1 + noise × a standard normal."""
    net, generator = copy.deepcopy(net), torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weights in net.parameters():
            weights *= 1 + noise * torch.randn(weights.shape, generator=generator)
    return net


def fates(net: Any, inputs: list[Any], wanted: list[Any]) -> Counter[str]:
    with torch.no_grad():
        outputs = net(inputs).outputs
    return Counter(
        FATES[1 if isinstance(found, Exception) else 0 if found == right else 2]
        for found, right in zip(outputs, wanted, strict=True)
    )


def noise(draws: int, plot: Path | None) -> None:
    """The first level gets three times as many draws of the noise as the others."""
    rng, counts = random.Random(0), {level: Counter[str]() for level in LEVELS}
    for name, (alphabet, length, draw) in CASES.items():
        source = (PROGRAMS / f"{name}.py").read_text(encoding="utf-8")
        exec(source, namespace := {})
        net = nvm.compile(source).torch(alphabet=alphabet, max_length=length, max_ticks=5000)
        for level in LEVELS:
            for _ in range(draws * (3 if level == LEVELS[0] else 1)):
                inputs = [draw(rng) for _ in range(INPUTS_PER_DRAW)]
                rows = [each if isinstance(each, tuple) else (each,) for each in inputs]
                wanted = [namespace["program"](*row) for row in rows]
                counts[level] += fates(damaged(net, level, rng.getrandbits(32)), inputs, wanted)
        print(f"After {name}: {[[c[f] for f in FATES] for c in counts.values()]}", file=sys.stderr)
    print("| Noise | Runs | Right | Failure reported | Silently wrong |\n|---|---|---|---|---|")
    for level, count in counts.items():
        print(f"| {level:.0%} | {count.total()} | {' | '.join(str(count[f]) for f in FATES)} |")
    if plot:
        from matplotlib.figure import Figure

        axes = (figure := Figure(figsize=(6, 3.2), layout="constrained")).subplots()
        for fate, marker in zip(FATES, "osx", strict=True):
            shares = [100 * count[fate] / count.total() for count in counts.values()]
            axes.plot([100 * level for level in LEVELS], shares, marker=marker, label=fate)
        axes.set(xlabel="noise on every weight (%)", ylabel="share of runs (%)", xlim=(0, 21))
        axes.set_xticks(range(0, 21, 2))
        axes.legend(frameon=False)
        figure.savefig(plot, dpi=130)


def imitate(net: Any, intact: Any, inputs: list[Any]) -> torch.Tensor:
    """The error of each tick, when every tick starts from the intact network's activity."""
    with torch.no_grad():
        runs = intact(inputs, record=True)
    errors = []

    def teach(module: Any, wanted: torch.Tensor) -> Any:
        def hook(_: object, __: object, activity: torch.Tensor) -> torch.Tensor:
            errors.append((activity - wanted[:, net.tick]).square().sum())
            return wanted[:, net.tick]

        return module.register_forward_hook(hook)

    with (
        teach(net.controller, runs.units),
        teach(net.gates, runs.gates),
        teach(net.layers, runs.layers[:, 1:]),
    ):
        net(inputs, temperature=4, ticks=max(runs.ticks))
    return torch.stack(errors).sum()


def repair(seeds: int, steps: int, level: float) -> None:
    """Reverse, with noise on every weight. The test inputs are never trained on."""
    source = (PROGRAMS / "reverse.py").read_text(encoding="utf-8")
    intact = nvm.compile(source).torch(alphabet="abcde", max_length=12, max_ticks=200)
    print("| Seed | Right when damaged | Right after training |\n|---|---|---|")
    for seed in range(seeds):
        rng, net = random.Random(seed), damaged(intact, level, seed)
        tests = [rng.choices("abcde", k=rng.randint(3, 12)) for _ in range(200)]
        wanted = [each[::-1] for each in tests]
        before = fates(net, tests, wanted)["right"]
        rates = [{"params": p, "lr": 0.03 * p.detach().abs().mean()} for p in net.parameters()]
        optimiser = torch.optim.Adam(rates)
        for _ in range(steps):
            inputs = [rng.choices("abcde", k=rng.randint(0, 12)) for _ in range(12)]
            optimiser.zero_grad()
            imitate(net, intact, [each for each in inputs if each not in tests]).backward()
            optimiser.step()
        print(f"| {seed} | {before} of 200 | {fates(net, tests, wanted)['right']} of 200 |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["noise", "repair"])
    parser.add_argument("--draws", type=int, default=3, help="Draws of the noise.")
    parser.add_argument("--steps", type=int, default=30, help="Steps of Adam in a repair.")
    parser.add_argument("--level", type=float, default=0.2, help="The noise before a repair.")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.what == "noise":
        noise(options.draws, options.plot)
    else:
        repair(options.draws, options.steps, options.level)


if __name__ == "__main__":
    main()
