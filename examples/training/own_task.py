"""Define a task and a reward, train on it, and read what was learned."""

from itertools import accumulate, product

from glasswork import nvm
from glasswork.nvm.training import Episode


def reward(episode: Episode) -> list[float]:
    """Pay each tick whose output is right, so that a perfect episode earns 1."""
    pairs = zip(episode.ticks, episode.target, strict=True)
    return [(said == wanted) / len(episode.target) for said, wanted in pairs]


inputs = [digits for length in range(1, 5) for digits in product(range(4), repeat=length)]
task = nvm.Task(
    [(digits, list(accumulate(digits, min))) for digits in inputs],
    name="running minimum",
    machine=nvm.paper_task("max").machine,
    clock=nvm.Clock(),  # One tick for each input symbol, and all of them scored.
    reward=reward,
)

if __name__ == "__main__":  # `glasswork nvm train own_task.py` takes just the task.
    training = nvm.train(task, learner="tuned")
    print(training.program)
    print(training.best.model.extraction.verdict)
    print(training.run([3, 3, 2, 3, 1, 2, 0, 3]))
