"""The values of a program's constants, which may be computed, as in `"a b c".split()`."""

import ast
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from glasswork.nvm.language.evaluator import Evaluator
from glasswork.nvm.language.failures import CAUSES, Failure, Refusal, Status
from glasswork.nvm.language.inference import Inference
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.scopes import free_names
from glasswork.nvm.language.sources import beside, with_library
from glasswork.nvm.language.syntax import Definition, constant, prints
from glasswork.nvm.language.types import Clash

MAX_COMPUTED = 100
_STEPS, _CELLS, _NAME = 20_000, 100_000, "#constant"


def folded(node: ast.expr, earlier: Mapping[str, Definition], digits: int) -> Any:
    """The value of an expression, which may use all that is defined before it, as on import."""
    used = {name.id for name in free_names(node)}
    imported = {
        k: v for name in used - earlier.keys() if "." in name for k, v in beside(name).items()
    }
    with suppress(Refusal):
        return constant(node, ChainMap(earlier, imported))  # type: ignore[arg-type]
    if len(earlier) >= MAX_COMPUTED:
        raise Refusal(node.lineno, f"after {MAX_COMPUTED} definitions, a constant is a literal")
    function: Any = ast.parse("def f(): return 0").body[0]
    function.name, function.lineno = _NAME, node.lineno
    function.body = [ast.copy_location(ast.Return(node), node)]
    module = _reached(Definition(function, ""), earlier)
    if prints(module):
        raise Refusal(node.lineno, "a constant cannot print")
    module = with_library(module)
    try:
        Inference(module, [_NAME], general=True).run(function, [], writes=False)
        value = Evaluator(module, [_NAME], digits).run(_NAME, [], _STEPS, _CELLS)
        Lattice(general=True).of(value)
        return value
    except Clash as clash:
        raise Refusal(node.lineno, str(clash)) from None
    except Failure as failure:
        large = failure.status in (Status.ENDLESS, Status.MEMORY)
        cause = "it is too large" if large else CAUSES[failure.status].format(digits=digits)
        raise Refusal(node.lineno, f"this constant has no value: {cause}") from None


def _reached(start: Definition, earlier: Mapping[str, Definition]) -> dict[str, Definition]:
    """A constant's function, with the definitions that it reaches."""
    found, waiting = {_NAME: start}, [start]
    for each in waiting:
        for name in each.uses():
            if name in earlier and name not in found:
                waiting.append(found.setdefault(name, earlier[name]))
    return found
