"""Which inputs a page traces, and each one's run."""

from collections.abc import Sequence
from random import Random
from typing import Any

from glasswork.core.errors import GlassworkError, InputError, check_limit, quote
from glasswork.nvm import Model, TrainedModel, Training
from glasswork.nvm.compiler.source_trace import SourceTrace
from glasswork.nvm.examples.style import Side
from glasswork.nvm.examples.typed_cells import typed_line
from glasswork.nvm.examples.values import parts
from glasswork.nvm.language import types
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.reinforce.finite import network
from glasswork.nvm.reinforce.finite.model import FiniteModel
from glasswork.nvm.reinforce.trials.extraction import alongside, telling_inputs
from glasswork.nvm.results.calling import signature_style
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.rules.program import Program
from glasswork.nvm.rules.trace import shown_value
from glasswork.report.stepper import source, states
from glasswork.report.stepper.diagram import lay_out, rules_of

_MAX_TRACED = 200
_USUAL_LENGTH = 5
_MADE_UP = "This program has no examples, so the input is made up. --input traces one of yours."
_NO_INPUT = "This program has no examples to trace. --input traces an input of yours."


def stepper(model: Model, inputs: Sequence[str]) -> dict[str, Any]:
    """The program, as a `source` or as a `diagram` of its states, with its `traces`."""
    program = model.program  # type: ignore[attr-defined]
    if isinstance(model, FiniteModel):
        return {"diagram": lay_out(network.rules(model.policy)), **traces(model, inputs)}
    if isinstance(program, PythonProgram):
        return {**source.listing(program), **traces(model, inputs)}
    return {"diagram": lay_out(rules_of(program)), **traces(model, inputs)}


def traces(model: Model, inputs: Sequence[str]) -> dict[str, Any]:
    """The `runs` on the inputs as they were typed, or else on a typical one and on the hard ones.

    An example that cannot be traced, as when a program never halts on it, is named in the `notes`.
    """
    model = model.best.model if isinstance(model, Training) else model
    made_up = not inputs and isinstance(model, ProgramModel) and model.examples is None
    runs, notes = [], [_MADE_UP] * made_up
    for text in inputs:
        try:
            runs.append(_run(model, _typed(model, text)))
        except GlassworkError as error:
            raise InputError(f"--input {quote(text)}: {error}") from error
    for given in () if inputs else _chosen(model):
        try:
            runs.append(_run(model, given))
        except GlassworkError as error:
            notes.append(f"There is no trace of {model.style.describe(given)}: {error}.")
    if made_up and not runs and isinstance(getattr(model, "program", None), PythonProgram):
        notes = [_NO_INPUT]  # The input's types were a guess, so the fault may well be ours.
    return {"runs": runs, "notes": notes}


def _typed(model: Model, text: str) -> Side:
    """An input as `nvm run` takes it. Several arguments have commas between them."""
    style = (literals := signature_style(model)) or model.style
    count = 1 if style.symbols else len(model.python().parameters)
    given = typed_line(text, style, count)
    if not style.symbols and len(given) != count:
        raise InputError(f"give {count} columns with commas between them, as in a row of CSV")
    return tuple(map(repr, given)) if literals else given


def _chosen(model: Model) -> list[Side]:
    """A typical input, the shortest missed example and test example, and the open question."""
    style = model.style

    def unusual(given: Side) -> tuple[int, int]:
        items = [*map(repr, parts(given))] if style.plain else given
        return abs(len(items) - _USUAL_LENGTH - 2 * style.plain), -len(set(items))

    if isinstance(model, TrainedModel):
        return [*telling_inputs(model)]
    assert isinstance(model, ProgramModel)
    if model.examples is None:
        return [_made_up(model)]
    missed, examples = {miss.place for miss in model.misses}, model.examples
    right = [p for p, at in zip(examples.pairs, examples.places, strict=True) if at not in missed]
    right.sort(key=lambda pair: (not pair[1], pair[0] == pair[1], unusual(pair[0])))
    chosen = [given for given, _ in right[:1]]
    for check in filter(None, (model.checked, model.test)):
        inputs = (style.input_of(miss.input) for miss in check.misses)
        chosen += sorted(inputs, key=lambda given: sum(1 for _ in parts(given)))[:1]
    chosen += [style.input_of(model.question.input)] if model.question else []
    return [*{repr(given): given for given in chosen}.values()]


def _made_up(model: ProgramModel) -> Side:
    program = model.program
    if isinstance(program, PythonProgram) and program.takes_literals:
        return tuple(repr(_value_of(kind, Random(0))) for kind in program.parameters)
    if isinstance(program, PythonProgram) and not program.item:
        return tuple("Ada Lovelace" if kind is types.TEXT else "4" for kind in program.parameters)
    return "3", "1", "4", "2"


def _value_of(kind: types.Type, rng: Random) -> Any:
    """A small value of a type. Where there is no annotation, it is a number."""
    match types.present(kind):
        case types.TupleType(items=items):
            return tuple(_value_of(item, rng) for item in items)
        case types.DictType(keys=keys, values=values):
            return dict(zip(_value_of(keys, rng), _value_of(values, rng), strict=True))
        case types.ListType() | types.RowType() | types.SetType() as container:
            made = {types.RowType: tuple, types.SetType: set}.get(type(container), list)
            return made(_value_of(types.parts(container)[0], rng) for _ in range(3))
        case types.TEXT:
            return rng.choice(["ada", "to be", "glass"])
    return rng.random() < 0.5 if kind is types.TRUTH else rng.randint(1, 5)


def _run(model: Model, given: Side) -> dict[str, Any]:
    style = model.style
    check_limit("the length of a page's trace", sum(1 for _ in parts(given)) - 1, _MAX_TRACED)
    program = model.program if isinstance(model, ProgramModel) else None
    in_rules = isinstance(program, Program) and program.machine.codes != "random"
    engine = "symbolic" if in_rules else "neural"  # The network of rules follows their translation.
    try:
        trace = model.trace(style.given(given), engine)
    except InputError:
        model.output(given, "symbolic")  # If the trace is too long as it has no end, this says so.
        raise
    if isinstance(trace, SourceTrace):
        run = source.run(trace, as_one=style.plain)
    else:
        trace = alongside(model.program, trace) if isinstance(model, TrainedModel) else trace
        run = states.run(trace, outputs=len(model.output(given, engine)))
    shown = [style.describe(given)] if style.plain else [*map(shown_value, given)]
    title = style.describe(tuple(shown) if style.symbols else given)
    return {"title": title, "input": shown, **_remark(model, style.given(given)), **run}


def _remark(model: Model, given: Any) -> dict[str, Any]:
    """A `remark` on what sets an input apart, and the output that was `wanted` if it is missed."""
    if isinstance(model, ProgramModel):
        for remark, check in (("missed", model.checked), ("missed in the test", model.test)):
            for miss in check.misses if check else ():
                if miss.input == given:
                    wanted = [miss.shown("wanted", _MAX_TRACED)] if miss.plain else miss.wanted
                    return {"remark": remark, "wanted": wanted}
        if model.question and model.question.input == given:
            return {"remark": "left open by the examples", "wanted": None}
    if isinstance(model, TrainedModel):
        spec = model.task_spec
        wanted = dict(zip(map(tuple, spec.probes), spec.answers, strict=False)).get(given)
        if wanted is not None and [*wanted] != model.output(given, "neural"):
            return {"remark": "missed", "wanted": wanted}
    return {"remark": "", "wanted": None}
