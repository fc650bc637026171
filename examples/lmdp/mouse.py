"""What did mouse D9a want? Infer its goals from the nodes that it visited, and nothing else.

    python examples/lmdp/mouse.py rosenberg_nodes.csv

The data is from Rosenberg, Zhang, Perona and Meister (2021): a table with the columns animal, bout
and node. The labyrinth is a binary tree of nodes 0 to 126, and node 127 is outside.
"""

import math
import sys

from glasswork import lmdp

WATER = "116"
CORRIDORS = [(node, (node - 1) // 2) for node in range(1, 127)] + [(0, 127)]
CANDIDATES = [*range(63, 127), 127]  # The 64 dead ends, and the way out.


def fit(file, step_cost, which):
    world = lmdp.graph(CORRIDORS, undirected=True, step_cost=step_cost)
    bouts = lmdp.read_paths(file, world, episode="bout", state="node", only={"animal": "D9a"})
    basis = lmdp.solve_basis(world, CANDIDATES, shared=False)
    return lmdp.fit_goals(basis, bouts[which], model="changing"), bouts


def main(file):
    scores = {}
    for step_cost in (0.1, 0.3, 1.0, 3.0):
        model, bouts = fit(file, step_cost, slice(0, None, 2))
        unseen = bouts[1::2]
        steps = len(unseen.moves)
        scores[step_cost] = model.score(unseen) / steps
        rank = model.ranking().index(WATER) + 1
        print(f"step cost {step_cost}: held out {scores[step_cost]:.4f} a step, 116 ranks {rank}")
    chance = sum(map(math.log, unseen.world.passive.data[unseen.moves])) / steps
    print(f"random walk: held out {chance:.4f} a step")

    model, bouts = fit(file, max(scores, key=scores.get), slice(None))
    weights = dict(zip(model.basis.names, model.weights, strict=True))
    print(
        f"all {len(bouts)} bouts:",
        ", ".join(f"{n} ({weights[n]:.3f})" for n in model.ranking()[:5]),
    )
    print(f"node {WATER} ranks {model.ranking().index(WATER) + 1} of {len(CANDIDATES)}")


if __name__ == "__main__":
    main(sys.argv[1])
