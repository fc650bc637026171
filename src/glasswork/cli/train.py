"""`glasswork nvm train`, and the commands that examine what it learned."""

import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from glasswork.cli.options import Folder, Json, Out, Overwrite, Seed, option
from glasswork.cli.output import check_out, deliver, progress_bar, say, say_json, tell
from glasswork.core.errors import InputError, quote

_TASKS = "swap, echo, max, filter, filter-repeats, key-value or reverse"


def train(
    task: Annotated[str, typer.Argument(help=f"{_TASKS}.")],
    learner: Annotated[str, option("NAME", "reinforce, ppo, tuned or search.")] = "reinforce",
    preset: Annotated[str, option("NAME", "paper (its text) or authors (their code).")] = "paper",
    trials: Annotated[int, option("N", "Independent trials.", min=1)] = 1,
    epochs: Annotated[int | None, option("N", "Updates in a trial.", min=1)] = None,
    reward: Annotated[str, option("NAME", "exact (all or nothing) or dense.")] = "exact",
    duration: Annotated[int | None, option("TICKS", "For echo: its ticks, by default 6.")] = None,
    codes: Annotated[str, option("KIND", "hadamard (orthogonal) or random.")] = "hadamard",
    changes: Annotated[
        list[str] | None,
        option("KEY=VALUE", "Change a setting, as in rate=0.05 or train_codes=true.", "--set"),
    ] = None,
    time_limit: Annotated[float | None, option("SECONDS", "For each trial.")] = None,
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train controllers by reward on one of the paper's tasks. With --out, a killed run resumes."""
    import attrs

    from glasswork.core.settings import check_choice
    from glasswork.nvm import training
    from glasswork.nvm.reinforce import tasks

    check_out(out, overwrite)
    check_choice("kind of codes", codes, ("hadamard", "random"))
    settings = dict(map(_setting, changes or ())) | ({"epochs": epochs} if epochs else {})
    chosen = tasks.paper_task(task, preset=preset, duration=duration)
    if (reward, codes) != (chosen.reward, chosen.machine.codes):
        chosen = attrs.evolve(
            chosen, reward=reward, machine=attrs.evolve(chosen.machine, codes=codes)
        )
    checkpoints = out and out.with_name(out.name + ".checkpoints")
    if checkpoints and checkpoints.exists():
        tell(f"Resuming from {checkpoints}")
    with progress_bar(task) as progress:
        result = training.train(
            chosen,
            learner=learner,
            trials=trials,
            seed=seed,
            time_limit=time_limit,
            checkpoints=checkpoints,
            progress=progress,
            **settings,
        )
    deliver(result, as_json=as_json, out=out, overwrite=overwrite)
    if checkpoints and checkpoints.is_dir():
        for number in range(1, trials + 1):
            shutil.rmtree(checkpoints / f"trial-{number}", ignore_errors=True)
        if not any(checkpoints.iterdir()):
            checkpoints.rmdir()


def extract(
    folder: Folder,
    trial: Annotated[int | None, option("N", "Which trial; by default the best.", min=1)] = None,
    search: Annotated[
        float | None, option("SECONDS", "Match its outputs by search, not its gates.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a program that acts like a trained controller, and how often the two agree."""
    from glasswork import nvm

    loaded = nvm.load(folder)
    if isinstance(loaded, nvm.Training) and (trial or 1) <= len(loaded.trials):
        model = (loaded.trials[trial - 1] if trial else loaded.best).model
    elif isinstance(loaded, nvm.TrainedModel) and trial in (None, 1):
        model = loaded
    else:
        raise InputError(
            f"{folder} holds no trained controller" + (f" for trial {trial}" if trial else "")
        )
    found = model.extract(search=search)
    if as_json:
        say_json(
            {"program": str(found.program), "agreement": found.agreement, "inputs": found.inputs}
        )
    else:
        say(str(found))


def lengths(
    folder: Folder,
    task: Annotated[
        str | None, option("NAME", "A task to draw from; by default the model's.")
    ] = None,
    file: Annotated[
        Path | None, option("FILE", "Examples to run, in place of a task.", "--file")
    ] = None,
    longest: Annotated[int, option("N", "The longest input to draw.", min=1)] = 20,
    samples: Annotated[int, option("N", "Inputs to draw at each length.", min=1)] = 50,
    engine: Annotated[str, option("NAME", "neural or symbolic.")] = "neural",
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Measure a model's all-or-nothing reward against the length of its input."""
    from glasswork import nvm
    from glasswork.nvm.examples.files import examples_like, read_tests
    from glasswork.nvm.results.model import Model

    check_out(out, overwrite)
    model = nvm.load(folder)
    if not isinstance(model, Model):
        raise InputError(f"{folder} holds no model")
    own = model.settings if isinstance(model, nvm.Training) else {}
    name = task or (own.get("task") if own.get("preset") else None)
    source: Any
    if file and not task:
        source = examples_like(read_tests(file, model.style), None, model.style).pairs
    elif name and not file:
        source = nvm.paper_task(name, preset=own.get("preset") or "paper")
    else:
        raise InputError(f"give either --file with examples, or --task with one of {_TASKS}")
    with progress_bar("lengths") as progress:
        span = range(1, longest + 1)
        test = nvm.length_test(
            model,
            source,
            lengths=span,
            samples=samples,
            engine=engine,
            seed=seed,
            progress=progress,
        )
    deliver(test, as_json=as_json, out=out, overwrite=overwrite)


def _setting(change: str) -> tuple[str, Any]:
    """A key, and its value as a number, true, false or a word."""
    import json

    import attrs

    from glasswork.core.settings import check_choice
    from glasswork.nvm.reinforce.gradient.settings import Settings

    key, equals, text = change.partition("=")
    if not equals:
        raise InputError(f"--set needs KEY=VALUE, not {quote(change)}")
    key = key.strip().replace("-", "_")
    check_choice(
        "setting", key, (name for name in attrs.fields_dict(Settings) if name != "learner")
    )
    try:
        return key, json.loads(text.lower())
    except ValueError:
        return key, text.strip()
