"""`glasswork nvm learn`, `run` and `export`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from glasswork.cli import fill, train
from glasswork.cli.options import Json, Out, Overwrite, Seed, option
from glasswork.cli.output import (
    check_out,
    column_check,
    deliver,
    progress_bar,
    say,
    say_json,
    say_listing,
    tell,
)
from glasswork.cli.tables import reads_tables
from glasswork.core.errors import GlassworkError, InputError

if TYPE_CHECKING:
    from glasswork.nvm.examples.style import Side, Style
    from glasswork.nvm.results.model import Model

app = typer.Typer(no_args_is_help=True, help="Learn readable programs for a neural machine.")

Reading = Annotated[
    Literal["separated", "characters", "text", "values"] | None,
    typer.Option(
        "--symbols",
        help="How to read cells. [default: whichever way has the shortest program]",
    ),
]
MachineFile = Annotated[
    Path | None, typer.Option("--machine", metavar="TOML", help="In place of the general machine.")
]
ModelPath = Annotated[
    Path, typer.Argument(metavar="DIR", help="A run folder, or a file with a program's text.")
]
Digits = Annotated[
    int | None, option("N", "For a Python program, the digits of a number. [default: 12]", min=1)
]
Function = Annotated[str | None, option("NAME", "For a Python file, the function to run.")]
MaxTicks = Annotated[int | None, option("N", "When to give up on a run.", min=1)]


@app.command()
@reads_tables(shortcuts=("input", "output"))
def learn(
    file: Annotated[Path, typer.Argument(help="Examples: a table, JSON, or Python asserts.")],
    out: Out = None,
    seed: Seed = 0,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For the search.")] = 60,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Examples to score on, not to learn from.")
    ] = None,
    errors: Annotated[
        int, typer.Option(metavar="N", help="How many examples may be mistakes.")
    ] = 0,
    learner: Annotated[
        str,
        option(
            "NAME",
            "One learner, such as enumeration, or search for annealing. "
            "To train a controller by reward: tuned, reinforce or ppo.",
        ),
    ] = "auto",
    using: Annotated[
        Path | None, option("FILE.py", "Your own functions, as operations for the search.")
    ] = None,
    start: train.Start = None,
    ask: Annotated[bool, typer.Option("--ask", help="Put the open questions to you.")] = False,
    reward: Annotated[
        Literal["graded", "all-or-nothing"], typer.Option(help="How an episode is scored.")
    ] = "graded",
    machine: MachineFile = None,
    symbols: Reading = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn a program from a file with an input and an output for each example."""
    import attrs

    from glasswork import nvm
    from glasswork.cli.asking import answered
    from glasswork.core.files import read_text
    from glasswork.nvm.examples.files import examples_like, read_tests
    from glasswork.nvm.results.checking import check

    check_out(out, overwrite)
    examples = nvm.read_examples(file, symbols=symbols)
    examples.check_learnable(contradictions=errors != 0)
    if tests := test and read_tests(test, examples.style):
        examples_like(tests, symbols, examples.style)  # A bad file is refused before the search.
    own_functions = read_text(using) if using else ""
    own_machine = nvm.Machine.read(machine) if machine else None
    saved = nvm.load(start) if start else None
    model: Any
    interrupted = False
    try:
        while True:
            with progress_bar("Learning") as progress:
                model = nvm.learn(
                    examples,
                    seed=seed,
                    time_limit=time_limit,
                    errors=errors,
                    learner=learner,
                    reward=reward,
                    machine=own_machine,
                    using=own_functions,
                    start=saved,
                    progress=progress,
                )
            if not (more := ask and answered(model)):
                break
            examples = more
    except nvm.Interrupted as interrupt:
        model, interrupted = interrupt.model, True
    if tests:
        checked = check(model.output, examples_like(tests, symbols, model.style))
        model = attrs.evolve(model, test=checked)
    deliver(
        model, as_json=as_json, out=out, overwrite=overwrite, plots=False, finished=not interrupted
    )
    if interrupted or not model.fits:
        raise typer.Exit(1)


@app.command(context_settings={"ignore_unknown_options": True})  # -3 is a symbol.
@reads_tables(shortcuts=("input",))
def run(
    model_path: ModelPath,
    words: Annotated[list[str] | None, typer.Argument(metavar="[VALUE]...")] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="An example file, or a .txt file with an input on each line."),
    ] = None,
    engine: Annotated[
        Literal["neural", "symbolic"], typer.Option(help="The symbolic engine is faster.")
    ] = "neural",
    trace: Annotated[bool, typer.Option("--trace", help="Print a table of every step.")] = False,
    symbols: Reading = None,
    machine: MachineFile = None,
    max_ticks: MaxTicks = None,
    digits: Digits = None,
    function: Function = None,
    as_json: Json = False,
) -> None:
    """Run a model on one input, or on each input of a file."""
    from glasswork.nvm import SourceTrace
    from glasswork.nvm.compiler.execution import as_symbols
    from glasswork.nvm.results.calling import value_of

    model = _open(model_path, machine, max_ticks, digits, function, words or [])
    style, outputs = model.style, list[list[Any] | None]()
    traces, failures, reprs = [], [], list[str | None]()
    plain_call = value_of(model)
    inputs = _inputs(model, words or [], file, symbols)
    column_check.get()()
    for place, given in inputs:
        try:
            if trace and as_json:
                traces.append(model.trace(style.given(given), engine).listing())
            elif trace:
                run = model.trace(style.given(given), engine)
                say_listing(run.lines() if isinstance(run, SourceTrace) else run.listing())
                say("")
            with redirect_stdout(sys.stderr if as_json else sys.stdout):  # For a program's print.
                if plain_call:
                    reprs.append(repr(value := plain_call(given, engine)))
                    outputs.append(as_symbols(value))
                    output = [value]
                else:
                    outputs.append(output := model.output(given, engine))
        except GlassworkError as error:
            if not place:
                raise
            if len(inputs) == 1 and isinstance(error, InputError):
                raise InputError(f"{place}: {error}") from error
            failures.append(f"{place}: {error}")
            tell(failures[-1])
            outputs.append(None)
            reprs.append(None)
            output = []  # An empty line keeps the outputs level with their rows.
        if not as_json:
            say(_line(style, given, output, len(words or ()) < 2))
    if as_json:
        tables = {"traces": [listing.records() for listing in traces]} if trace else {}
        listed = [out and _symbols(style, out) for out in outputs]
        results = {"results": [out and out[0] for out in outputs]} if style.plain else {}
        if plain_call:
            results["reprs"] = [*reprs]
        say_json({"outputs": listed, **results, "engine": engine, "failures": failures} | tables)
    if failures:
        raise typer.Exit(1)


@app.command()
def export(
    model_path: ModelPath,
    to: Annotated[
        Path, option("FILE", "A .py program, an .onnx network, a .dot automaton or a .sql query.")
    ],
    alphabet: Annotated[
        str | None,
        option("SYMBOLS", "What a network's inputs are made of. [default: the examples']"),
    ] = None,
    max_length: Annotated[
        int | None, option("N", "A network's longest input. [default: 100]", min=1)
    ] = None,
    memory: Annotated[
        int | None, option("CELLS", "A network's memory. [default: an estimate]", min=1)
    ] = None,
    machine: MachineFile = None,
    max_ticks: MaxTicks = None,
    digits: Digits = None,
    function: Function = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier export.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a model as a file that needs no Glasswork."""
    from glasswork.nvm.examples.cells import split_cells

    model, symbols = _open(model_path, machine, None, digits, function), None
    if alphabet is not None:
        [symbols], _ = split_cells([alphabet.strip()], lambda _: "--alphabet", None, "separated")
        symbols += (" ",) * model.style.text
    model.export(
        to,
        alphabet=symbols,
        max_length=max_length,
        memory=memory,
        max_ticks=max_ticks,
        overwrite=overwrite,
    )
    if as_json:
        say_json({"file": to})
    else:
        say(str(to))


def _symbols(style: "Style", output: list[Any]) -> list[str]:
    """An output as a list of symbols. A plain value that is not a list is one symbol."""
    from glasswork.nvm.compiler.execution import as_symbols

    if not style.plain:
        return output
    return [*output[0]] if style.characters and style.text else as_symbols(output[0])


def _line(style: "Style", given: "Side", output: list[Any], one_word: bool) -> str:
    """An output as it is printed. Characters that were typed as one word come back as one."""
    fused = style.symbols and style.splits_words and one_word and {*map(len, given)} <= {1}
    return ("" if fused else " ").join(map(str, output))


def _open(
    path: Path,
    machine: Path | None,
    max_ticks: int | None,
    digits: int | None,
    name: str | None,
    words: Sequence[str] = (),
) -> "Model":
    import attrs

    from glasswork import nvm
    from glasswork.nvm.language.program import DIGITS, PythonProgram
    from glasswork.nvm.results.program_files import PROGRAM_FILE
    from glasswork.nvm.results.program_model import ProgramModel

    if machine and not path.is_file():
        raise InputError("--machine goes with a program's text file; a run folder has its own")
    model = nvm.load(
        path,
        machine=nvm.Machine.read(machine) if machine else None,
        digits=digits or DIGITS,
        name=name,
    )
    if not isinstance(model, nvm.Model):
        raise InputError(f"{path} holds no model to run")
    if not isinstance(model, ProgramModel):
        return model
    if model.learner == "edited":
        tell(f"Running the edited {path / PROGRAM_FILE}.")
    if model.checked and not model.fits:
        tell("Warning: this program does not fit its examples.")
    if digits and isinstance(model.program, PythonProgram):
        model = attrs.evolve(model, program=attrs.evolve(model.program, digits=digits))
    if isinstance(model.program, PythonProgram) and not model.examples:
        model = attrs.evolve(model, program=model.program.for_words(words))
    return attrs.evolve(model, max_ticks=max_ticks)


def _inputs(
    model: "Model", words: list[str], file: Path | None, reading: str | None
) -> list[tuple[str, "Side"]]:
    from glasswork.nvm.examples.files import read_inputs
    from glasswork.nvm.examples.typed_cells import typed_input, typed_line
    from glasswork.nvm.results.calling import signature_style

    if flag := next((word for word in words if word[:2] == "--" and word[2:3].isalpha()), None):
        raise InputError(f"there is no option {flag}; a symbol like that needs --file")
    if file and words:
        raise InputError("give either symbols or --file, not both")
    style, literals = model.style, signature_style(model)
    if style.symbols and reading in ("text", "values"):
        raise InputError(f"--symbols {reading} is for models that were learned from {reading}")
    count = len(model.python().parameters) if literals or not style.symbols else 1
    if file and literals:
        inputs = read_inputs(file, None, literals, count)
        return [(place, tuple(map(repr, given))) for place, given in inputs]
    if file:
        return read_inputs(file, reading, style, count)
    if not literals and len(words) == 1 < count - len(style.defaults) and style.plain:
        return [("", typed_line(words[0], style, count))]
    return [("", tuple(words) if literals else typed_input(words, style, count, reading))]


app.command()(fill.fill)
app.command()(reads_tables(train.train, shortcuts=("input", "output")))
app.command()(train.extract)
app.command()(reads_tables(train.lengths, shortcuts=("input", "output")))
