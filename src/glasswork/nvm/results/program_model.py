"""A program with the evidence for it: what `nvm.learn` and `nvm.compile` return."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from typing import Any, Self

import attrs

from glasswork.core.errors import InputError, needing_extras
from glasswork.core.files import AnyPath
from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.core.settings import check_choice
from glasswork.nvm.compiler import tracing
from glasswork.nvm.compiler.execution import AnyProgram, Executor
from glasswork.nvm.compiler.running import ENGINES
from glasswork.nvm.compiler.source_trace import SourceTrace
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.examples.readings import reading_of
from glasswork.nvm.examples.style import Side, Style, as_text
from glasswork.nvm.language import types
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results import calling, checking, program_files, wording
from glasswork.nvm.results.checking import Check, Miss, check, misses_listing, output_of
from glasswork.nvm.results.converting import Converter
from glasswork.nvm.results.evidence import Question, Suggestion, Verdict
from glasswork.nvm.results.exporting import Bounds, network_of
from glasswork.nvm.results.model import Model
from glasswork.nvm.results.program_files import PROGRAM_FILE
from glasswork.nvm.rules.trace import Trace

KIND = "nvm.program"
_UNRATED = Verdict("low", ["it was written, edited, or saved before trust was rated"])


@attrs.frozen(eq=False, repr=False)
class ProgramModel(Model):
    """A readable program, and how it does on the examples that it was learned from.

    Attributes:
        program: Python, or states and rules. `str` gives its whole text.
        learner: What found it, or "written" or "edited".
        examples: What it was learned from, if anything.
        checked: How it does on those.
        question: An input on which the likeliest programs part.
        suggestion: A shorter program that misses a few examples.
        cut: "time limit" or "interrupt", if the search was ended early.
        seed: The seed of the search.
        settings: The other options of the search.
        max_ticks: When a run is given up, in place of the default.
        test: How it does on examples that the search never saw.
        given_up: For each learner that found no fit, why.

    Examples:
        >>> model = nvm.learn([(w, w[::-1]) for w in ("cab", "de", "hello", "window", "bread")])
        >>> print(model.program)
        def program(x: list) -> list:
            return x[::-1]
        >>> model.fits, model.trust
        (True, 'high')
    """

    program: AnyProgram
    learner: str = "written"
    examples: Examples | None = None
    checked: Check | None = None
    question: Question | None = None
    suggestion: Suggestion | None = None
    cut: str | None = None
    seed: int | None = None
    settings: Mapping[str, Any] = attrs.Factory(dict)
    max_ticks: int | None = None
    _verdict: Verdict = _UNRATED
    test: Check | None = None
    given_up: Mapping[str, str] = attrs.Factory(dict)
    _executor: Executor = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        kept = self._executor  # `attrs.evolve` hands it on, with the network that it has built.
        if not kept or (kept.program, kept.max_ticks) != (self.program, self.max_ticks):
            object.__setattr__(self, "_executor", Executor(self.program, self.max_ticks))

    def __repr__(self) -> str:
        return f"<{self.summary().title}, by {self.learner}>"

    @property
    def misses(self) -> tuple[Miss, ...]:
        """The examples that the program gets wrong."""
        return self.checked.misses if self.checked else ()

    @property
    def fits(self) -> bool:
        """Whether the program gets every example right, but for the errors that were allowed."""
        return self.checked is not None and len(self.misses) <= self.settings.get("errors", 0)

    @property
    def trust(self) -> str:
        """ "high" or "low". A program that misses a test example is low."""
        return self.verdict.trust

    @property
    def verdict(self) -> Verdict:
        """`trust`, with its reasons."""
        if self.test and self.test.misses:
            reasons = [self.test.failure("test examples")]
            return attrs.evolve(self._verdict, trust="low", reasons=reasons)
        return self._verdict

    @property
    def edited(self) -> bool:
        return self.learner == "edited"

    @property
    def style(self) -> Style:
        if self.examples:
            return self.examples.style
        program = self.program
        return Style(
            text=isinstance(program, PythonProgram)
            and not (program.item or program.takes_literals)
            and program.reads_text
        )

    @property
    def known_inputs(self) -> Sequence[Sequence[str]]:
        return [self._written(given) for given, _ in self.examples.pairs] if self.examples else []

    def python(self) -> PythonProgram:
        return self._executor.python

    def output(self, symbols: Sequence[Any], engine: str) -> list[Any]:
        return [*output_of(self._executor, self.style)(tuple(symbols), engine)]

    def run(self, symbols: Any, engine: str = "neural") -> Any:
        program, style = self.program, self.style
        has_words = isinstance(symbols, str) and " " in symbols
        if has_words and style.symbols and style.kinds and not style.splits_words:
            raise InputError("this model takes a list: text.split() for words, or else list(text)")
        if self.examples or not isinstance(program, PythonProgram):
            return super().run(symbols, engine)
        if program.takes_literals:
            return self._executor.call(self._converter.arguments(symbols), engine)
        numbers = isinstance(symbols, list | tuple) and {*map(type, symbols)} <= {int, bool, float}
        if program.item is types.SYMBOL and numbers and {*map(type, symbols)} - {int}:
            return self.function(engine)([*symbols])  # As symbols, 1.0 and True would not be 1.
        if program.item is types.SYMBOL:
            originals: dict[str, Any] = {}
            value = self._executor.value(as_text(symbols, originals), engine)
            return types.with_symbols(value, program.result, lambda s: originals.get(s, s))
        return self._executor.value(self._converter.texts(symbols), engine)

    def function(self, engine: str = "neural") -> Callable[..., Any]:
        """The program as a plain callable, with its own signature and CPython's results.

        Args:
            engine: "neural", or "symbolic" for the same results without neurons.

        Examples:
            >>> f = nvm.compile("def total(k: int, b: list[int]): return sum(b[:k])").function()
            >>> f(2, [5, 1, 4]), f(k=1, b=[5, 1, 4])
            (6, 5)
        """
        check_choice("engine", engine, ENGINES)
        call: calling.Call = partial(self._executor.call, engine=engine)
        if self.examples and self.style.symbols:
            call = calling.on_symbols(partial(self._run, engine=engine), self.style)
        elif not (self.examples or self._executor.runner):
            call = calling.changing_arguments(self._executor, engine) or call
        return calling.as_function(call, self.python(), self.style)

    def torch(self, **bounds: Any) -> Any:
        with needing_extras():
            from glasswork.nvm.compiler.torch_module import Environment, ProgramModule

        limits, originals = Bounds(**bounds).checked(self.python()), dict[str, Any]()
        if limits.alphabet is not None:
            limits = limits._replace(alphabet=as_text(limits.alphabet, originals))
        network, converter = network_of(self, limits), self._converter
        words, typed = partial(converter.words, network), partial(converter.output, originals)
        return ProgramModule(Environment(network, words, typed, limits.max_ticks))

    def trace(self, symbols: Any, engine: str = "neural") -> Trace | SourceTrace:
        check_choice("engine", engine, ENGINES)
        style = self.style
        given = tuple(map(str, symbols)) if style.symbols else style.input_of(symbols)
        given = self._written(given)
        executor = self._executor.reading(given)
        if executor.runner and executor.uses_own_machine(engine):
            return executor.runner.trace(given, engine)
        with redirect_stdout(StringIO()):  # What a program prints belongs to its run.
            if engine == "symbolic":
                return SourceTrace(executor.python, tracing.record_symbolic(executor, given))
            network = (executor := executor.wide_enough(given)).network_for(given)
            return SourceTrace(executor.python, tracing.record_neural(network, given), network)

    def summary(self) -> Summary:
        if self._found_nothing:
            nothing = f"nothing that was tried gives the outputs of the {self.examples}"
            return Summary("No program was found", notes=self._notes(), failures=[nothing])
        facts = {
            "trust": self.examples and self.verdict,
            "question": self.question,
            "learner": self.learner,
            "examples": self.checked,
        }
        code = str(self.program)
        if isinstance(self.program, PythonProgram):
            code = self.program.source.strip("\n")
            called = set(re.findall(r"\w+", code)) - self.program.own.keys()
            facts["library"] = ", ".join(name for name in self.program.module if name in called)
        learned = self.seed is not None and not self.edited
        summary = Summary(
            wording.title(self.fits, self.verdict) if learned else "A program",
            {name: value for name, value in facts.items() if value},
            code,
            [misses_listing("Examples missed", self.misses)] if self.misses else [],
            self._notes(),
            [self.checked.failure("examples")] if self.checked and not self.fits else [],
        )
        return checking.with_test(summary, self.test)

    def fields(self) -> dict[str, Any]:
        """The result as plain data."""
        verdict = self.verdict
        return {
            "fits": self.fits,
            "trust": self.trust,
            "reasons": list(verdict.reasons),
            "bits": verdict.bits,
            "listing_bits": verdict.listing_bits,
            "program": str(self.program),
            "learner": self.learner,
            "cut": self.cut,
            "given_up": dict(self.given_up),
            "symbols": reading_of(self.style),
            "checked": self.checked and self.checked.fields(),
            "question": self.question and self.question.fields(),
            "suggestion": self.suggestion and attrs.asdict(self.suggestion),
            **checking.test_fields(self.test),
        }

    def to_run(self) -> Run:
        program = self.program
        data: dict[str, Any] = self.fields() | {"verdict": attrs.asdict(self._verdict)}
        for name in ("examples", "checked", "question", "test"):
            data[name] = (part := getattr(self, name)) and part.to_table()
        metrics: dict[str, Any] = {
            "fits": self.fits,
            "trust": self.trust,
            "misses": len(self.misses),
        }
        if not self.examples:  # A written program neither fits nor fails to.
            metrics = dict.fromkeys(metrics)
        metrics |= {name: round(data[name], 1) for name in ("bits", "listing_bits") if data[name]}
        data |= program_files.to_data(program)
        metrics |= program_files.sizes(self._executor)
        if self.test:
            metrics["test_accuracy"] = data["test_accuracy"]
        text = {PROGRAM_FILE: f"{program}\n".encode()}
        run = Run(KIND, self.settings, self.seed, metrics, data, self._weights(), text)
        return attrs.evolve(run, finished=self.cut != "interrupt")

    @classmethod
    def from_folder(cls, run: Run, folder: AnyPath) -> Self:
        """Rebuild a model. If the folder's program.txt was edited, that is the program."""
        data = run.data
        examples = data["examples"] and Examples.from_table(data["examples"])
        program, edited = program_files.from_data(data), program_files.edited(data, folder)
        if edited is not None and edited != program:
            output = output_of(Executor(edited), examples.style) if examples else None
            checked = check(output, examples) if output else None
            return cls(edited, "edited", examples, checked, seed=run.seed, settings=run.settings)
        return cls(
            program,
            data["learner"],
            examples,
            data["checked"] and Check.from_table(data["checked"]),
            data["question"] and Question.from_table(data["question"]),
            data["suggestion"] and Suggestion(**data["suggestion"]),
            data["cut"],
            run.seed,
            run.settings,
            verdict=Verdict(**data["verdict"]) if "verdict" in data else _UNRATED,
            test=Check.from_table(data["test"]) if data.get("test") else None,
            given_up=data.get("given_up", {}),
        )

    @property
    def _found_nothing(self) -> bool:
        """Whether the search has no program that gets even one example right."""
        checked = self.checked
        return bool(checked and len(checked.misses) == checked.count and not self.edited)

    @property
    def _converter(self) -> Converter:
        return Converter(self.python(), self.style, bool(self.examples or self._executor.runner))

    def _written(self, given: Side) -> tuple[str, ...]:
        return self._converter.written(given) if self.style.plain else given

    def _weights(self) -> dict[str, Any]:
        return program_files.weights(self._executor, max(self.known_inputs, key=len, default=()))

    def _notes(self) -> list[str]:
        if self.edited:
            return [f"This is the edited {PROGRAM_FILE}, not the program that was learned."]
        notes = wording.ending(self.cut, {} if self.fits else self.given_up)
        advice = wording.advice(self.fits, self.verdict, self.question, self.suggestion)
        return notes + advice if self.examples else notes
