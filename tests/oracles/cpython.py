"""CPython as the oracle of the language. The tests execute only texts that they wrote."""

import copy
import warnings

from glasswork import nvm
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.gates import RunError

STATUSES = {
    IndexError: Status.INDEX,
    KeyError: Status.LOOKUP,
    ZeroDivisionError: Status.ZERO,
    NameError: Status.UNASSIGNED,
}


def cpython(model, given):
    """The `repr` of the result, which tells True from 1, or else the status of the failure."""
    namespace = {}
    with warnings.catch_warnings(action="ignore"):
        exec(str(model.program), namespace)
    arguments = given if isinstance(given, tuple) else (given,)
    try:
        result = namespace[model.program.function.name](*copy.deepcopy(arguments))
    except Exception as error:
        if isinstance(error, TypeError | AttributeError) and "None" in str(error):
            return Status.UNASSIGNED
        return next((s for kind, s in STATUSES.items() if isinstance(error, kind)), Status.VALUE)
    return repr(result)


def outcome(model, given, engine):
    try:
        return repr(model.run(given, engine))
    except RunError as error:
        return error.status


def assert_agree(source, *inputs, digits=12):
    """Both engines give what CPython does. Returns that, for each input."""
    model, outcomes = nvm.compile(source, digits=digits), []
    for given in inputs:
        outcomes.append(wanted := cpython(model, given))
        for engine in ("symbolic", "neural"):
            found = outcome(model, given, engine)
            assert found == wanted, f"{engine} on {given!r}: {found!r}, not {wanted!r}\n{source}"
    return outcomes
