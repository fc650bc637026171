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
from glasswork.nvm.language.names import BuiltIn, Function
from glasswork.nvm.language.scopes import defaults, names_in, walk
from glasswork.nvm.language.sources import beside, with_library
from glasswork.nvm.language.syntax import Definition, constant, leaves
from glasswork.nvm.language.types import Clash

MAX_COMPUTED = 100
_STEPS, _CELLS, _NAME = 20_000, 100_000, "#constant"


def folded(node: ast.expr, earlier: Mapping[str, Definition], digits: int) -> Any:
    """The value of an expression, which may use all that is defined before it, as on import."""
    used = {name.id for name, hidden in names_in(node) if name.id not in hidden}
    imported = {
        k: v for name in used - earlier.keys() if "." in name for k, v in beside(name).items()
    }
    with suppress(Refusal):
        return constant(node, ChainMap(earlier, imported))  # type: ignore[arg-type]
    if len(earlier) >= MAX_COMPUTED:
        raise Refusal(node.lineno, f"after {MAX_COMPUTED} definitions, a constant is a literal")
    module = _needed(node, earlier)
    nodes = (part for each in (node, *(d.node for d in module.values())) for part in walk(each))
    if any(isinstance(part, BuiltIn) and part.id == "print" for part in nodes):
        raise Refusal(node.lineno, "a constant cannot print")
    function: Any = ast.parse("def f(): return 0").body[0]
    function.name, function.lineno = _NAME, node.lineno
    function.body = [ast.copy_location(ast.Return(node), node)]
    module = with_library(module | {_NAME: Definition(function, "")})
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


def _needed(node: ast.AST, earlier: Mapping[str, Definition]) -> dict[str, Definition]:
    """The definitions that an expression reaches."""
    found: dict[str, Definition] = {}
    waiting = [Definition(node, "")]  # type: ignore[arg-type]
    for each in waiting:
        values = [each.value, *(defaults(each.function).values() if each.function else ())]
        names = [leaf.name for leaf in leaves(values) if isinstance(leaf, Function)]
        names += (name.id for name, hidden in names_in(each.node) if name.id not in hidden)
        for name in names:
            if name in earlier and name not in found:
                waiting.append(found.setdefault(name, earlier[name]))
    return found
