"""CPython as the oracle of the language. The tests execute only texts that they wrote."""

import copy
import io
import warnings
from contextlib import redirect_stdout
from functools import lru_cache

from glasswork import nvm
from glasswork.nvm.language.failures import Status
from glasswork.nvm.language.sources import with_copies
from glasswork.nvm.machine.gates import RunError
from oracles import words

STATUSES = {
    IndexError: Status.INDEX,
    KeyError: Status.LOOKUP,
    ZeroDivisionError: Status.ZERO,
    NameError: Status.UNASSIGNED,
}


class Shown:
    def __init__(self, value):
        self.text = shown(value)

    def __repr__(self):
        return self.text


def shown(value):
    """Like `repr`, which tells True from 1 and 0.0 from -0.0, but with each set in one order."""
    if isinstance(value, set):
        return f"{{{', '.join(sorted(map(shown, value)))}}}"
    if type(value) in (list, tuple):
        return repr(type(value)(map(Shown, value)))
    return repr(value)


@lru_cache(maxsize=4)
def compiled(program):
    """The text as it was given, with all that the program leaves out, and the library's part."""
    text = with_copies(program.source, program.own, program.module)
    with warnings.catch_warnings(action="ignore"):
        return compile(text, "<export>", "exec")


def cpython(model, given):
    """What is printed and the result, or else the status of the failure."""
    namespace = {"__name__": "exported"}
    with redirect_stdout(io.StringIO()):
        exec(compiled(model.program), namespace)
    arguments = given if isinstance(given, tuple) else (given,)
    try:
        with redirect_stdout(io.StringIO()) as printed:
            result = namespace[model.program.function.name](*copy.deepcopy(arguments))
    except Exception as error:
        if isinstance(error, TypeError | AttributeError) and "None" in str(error):
            return Status.UNASSIGNED
        return next((s for kind, s in STATUSES.items() if isinstance(error, kind)), Status.VALUE)
    return printed.getvalue() + shown(result)


def outcome(model, given, engine):
    """A program of symbols or columns is run as one, and any other is called.

    The engine "words" is the oracle of that name.
    """
    arguments = given if isinstance(given, tuple) else (given,)
    try:
        with redirect_stdout(io.StringIO()) as printed:
            if engine == "words":
                typed = model._executor.typed_for(arguments).python
                result = words.run(typed, arguments)
            elif model.program.takes_literals:
                result = model.function(engine)(*arguments)
            else:
                result = model.run(given, engine)
    except RunError as error:
        return error.status
    return printed.getvalue() + shown(result)


def assert_agree(source, *inputs, digits=12, engines=("symbolic", "neural")):
    """Both engines give what CPython does. Returns that, for each input."""
    model, outcomes = nvm.compile(source, digits=digits), []
    for given in inputs:
        outcomes.append(wanted := cpython(model, given))
        for engine in engines:
            found = outcome(model, given, engine)
            assert found == wanted, f"{engine} on {given!r}: {found!r}, not {wanted!r}\n{source}"
    return outcomes
