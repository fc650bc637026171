"""`glasswork nvm train`, and the commands that examine what it learned."""

import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from glasswork.cli.options import Folder, Json, Out, Overwrite, Seed, option
from glasswork.cli.output import check_out, deliver, progress_bar, say, say_json, tell
from glasswork.core.errors import InputError, quote

_TASKS = "swap, echo, max, filter, filter-repeats, key-value or reverse"
_OWN = "a file of examples, or a Python file that defines `task`"

Start = Annotated[Path | None, option("DIR", "A trained controller to go on from.", "--from")]


def train(
    task: Annotated[str, typer.Argument(help=f"{_TASKS}; or {_OWN}.")],
    learner: Annotated[str, option("NAME", "reinforce, ppo, tuned or search.")] = "reinforce",
    preset: Annotated[str, option("NAME", "paper (its text) or authors (their code).")] = "paper",
    trials: Annotated[int, option("N", "Independent trials.", min=1)] = 1,
    epochs: Annotated[int | None, option("N", "Updates in a trial.", min=1)] = None,
    reward: Annotated[
        str | None, option("NAME", "exact (all or nothing) or dense. [default: the task's]")
    ] = None,
    duration: Annotated[int | None, option("TICKS", "For echo: its ticks, by default 6.")] = None,
    codes: Annotated[
        str | None, option("KIND", "hadamard (orthogonal) or random. [default: the task's]")
    ] = None,
    changes: Annotated[
        list[str] | None,
        option("KEY=VALUE", "Change a setting, as in rate=0.05 or train_codes=true.", "--set"),
    ] = None,
    time_limit: Annotated[float | None, option("SECONDS", "For each trial.")] = None,
    start: Start = None,
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train the paper's recurrent controller by reward. With --out, a killed run resumes."""
    import attrs

    from glasswork import nvm
    from glasswork.core.settings import check_choice
    from glasswork.nvm.reinforce.tasks.files import find_task

    check_out(out, overwrite)
    check_choice("kind of codes", codes or "random", ("hadamard", "random"))
    settings = dict(map(_setting, changes or ())) | ({"epochs": epochs} if epochs else {})
    chosen, saved = find_task(task, preset, duration), nvm.load(start) if start else None
    if reward or codes:
        machine = attrs.evolve(chosen.machine, codes=codes or chosen.machine.codes)
        chosen = attrs.evolve(chosen, reward=reward or chosen.reward, machine=machine)
    checkpoints = out and out.with_name(out.name + ".checkpoints")
    if checkpoints and checkpoints.exists():
        tell(f"Resuming from {checkpoints}")
    with progress_bar(chosen.name) as progress:
        result = nvm.train(
            chosen,
            learner=learner,
            trials=trials,
            seed=seed,
            time_limit=time_limit,
            checkpoints=checkpoints,
            start=saved,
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
    to: Annotated[Path | None, option("FILE.py", "Also write the program as Python.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Print a program that acts like a trained controller, and how often the two agree."""
    from glasswork import nvm

    loaded = nvm.load(folder)
    model: nvm.TrainedModel | nvm.training.FiniteModel
    if isinstance(loaded, nvm.Training) and (trial or 1) <= len(loaded.trials):
        model = (loaded.trials[trial - 1] if trial else loaded.best).model
    elif isinstance(loaded, nvm.TrainedModel | nvm.training.FiniteModel) and trial in (None, 1):
        model = loaded
    else:
        raise InputError(
            f"{folder} holds no trained controller" + (f" for trial {trial}" if trial else "")
        )
    found = model.extract(search=search)
    if to:
        found.export(to, overwrite=overwrite)
    if as_json:
        say_json(
            {"program": str(found.program), "agreement": found.agreement, "inputs": found.inputs}
        )
    else:
        say(str(found))


def lengths(
    folder: Folder,
    task: Annotated[str | None, option("TASK", "As for train; by default the model's own.")] = None,
    file: Annotated[
        Path | None, option("FILE", "Examples to run, in place of a task.", "--file")
    ] = None,
    longest: Annotated[
        int | None, option("N", "The longest input. [default: 20, or that of the examples]", min=1)
    ] = None,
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
    if file and task:
        raise InputError("give either --file or --task, not both")
    tests = file and examples_like(read_tests(file, model.style), None, model.style)
    source = tests.pairs if tests else _own_task(model, task)
    if longest and not (isinstance(source, nvm.Task) and source.draw):
        source = _up_to(longest, source)
    with progress_bar("lengths") as progress:
        span = range(1, (longest or 20) + 1)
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


def _own_task(model: Any, name: str | None) -> Any:
    """The task that is named, or else the model's, or else the examples that it has kept."""
    from glasswork import nvm
    from glasswork.nvm.reinforce.tasks.files import find_task

    settings = model.settings if isinstance(model, nvm.Training) else {}
    if name or settings.get("preset"):
        preset = "paper" if name and Path(name).suffix else settings.get("preset") or "paper"
        return find_task(name or settings["task"], preset)
    trained = model.best.model if isinstance(model, nvm.Training) else model
    if isinstance(trained, nvm.TrainedModel) and (spec := trained.task_spec).answers:
        return zip(spec.probes, spec.answers, strict=True)
    if isinstance(model, nvm.ProgramModel) and model.examples and model.style.symbols:
        return model.examples
    raise InputError(f"it has kept no examples: give --file, or --task with one of {_TASKS}")


def _up_to(longest: int, source: Any) -> list[Any]:
    """The examples whose inputs are no longer, from a source that cannot draw new ones."""
    from glasswork import nvm

    examples = source.everything if isinstance(source, nvm.Task) else source
    pairs = [*getattr(examples, "pairs", examples)]
    if (most := max(len(given) for given, _ in pairs)) < longest:
        tell(f"The examples end at length {most}. For longer inputs, give them with --file.")
    return [pair for pair in pairs if len(pair[0]) <= longest]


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
