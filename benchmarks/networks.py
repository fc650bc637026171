"""Networks in PyTorch: agreement, patches and damage. See docs/benchmarks/compiler.md.

python benchmarks/networks.py agreement                            # With the engine and ONNX.
python benchmarks/networks.py patches                              # With CPython's assignments.
python benchmarks/networks.py noise --plot docs/images/noise.png   # How much it takes.
python benchmarks/networks.py repair                               # Training it back.
"""

import argparse
import copy
import gc
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from glasswork.nvm.machine import kernel  # noqa: F401  With it loaded, the engine always uses it.
from oracles.networks import EXAMPLES, check_agreement, check_patches, example, in_cpython

LEVELS = (0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2)
FATES = ("right", "failure reported", "silently wrong")
INPUTS_PER_DRAW, NOISY_PROGRAMS, PATCHES_IN_TORCH = 5, 10, 3


def agreement(draws: int) -> None:
    """A disagreement raises."""
    rng = random.Random(0)
    for name, (_, _, draw) in EXAMPLES.items():
        ticks = check_agreement(*example(name), [draw(rng) for _ in range(draws)])
        print(f"{name}: the same outputs, and the same ticks: {ticks}", flush=True)


def patches(draws: int) -> None:
    """A patch whose result is not CPython's raises."""
    rng, total = random.Random(0), Counter[str]()
    for name, (_, _, draw) in EXAMPLES.items():
        source, net = example(name)
        for k in range(draws):
            total += check_patches(source, net, draw(rng), rng, PATCHES_IN_TORCH * (k == 0))
        print(f"After {name}: {dict(total)}", flush=True)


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
    for name, (_, _, draw) in [*EXAMPLES.items()][:NOISY_PROGRAMS]:
        source, net = example(name)
        for level in LEVELS:
            for _ in range(draws * (3 if level == LEVELS[0] else 1)):
                inputs = [draw(rng) for _ in range(INPUTS_PER_DRAW)]
                wanted = [in_cpython(source, net, given) for given in inputs]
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
    _, intact = example("reverse")
    intact.max_ticks = 200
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
    parser.add_argument("what", choices=["agreement", "patches", "noise", "repair"])
    parser.add_argument("--draws", type=int, default=3, help="Of inputs, or of the noise.")
    parser.add_argument("--steps", type=int, default=30, help="Steps of Adam in a repair.")
    parser.add_argument("--level", type=float, default=0.2, help="The noise before a repair.")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    gc.freeze()
    if options.what == "noise":
        noise(options.draws, options.plot)
    elif options.what == "repair":
        repair(options.draws, options.steps, options.level)
    else:
        {"agreement": agreement, "patches": patches}[options.what](options.draws)


if __name__ == "__main__":
    main()
