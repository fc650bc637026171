"""A program as a short file for CPython, and the way back.

The file has the `stand_ins` in place of the library's own functions. The language cannot run those,
so reading the file takes out any that are unchanged.
"""

import ast
import re
from functools import cache
from pathlib import Path
from symtable import symtable

from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.language.sources import library

_IMPORTS = {
    "re.sub(": "import re",
    "suppress(": "from contextlib import suppress",
    "datetime": "from datetime import datetime, timedelta",
}
_DOCSTRING = re.compile(r'(?s)(?<=:\n) *""".*?"""\n')


@cache
def _stand_ins() -> dict[str, str]:
    text = Path(__file__).with_name("stand_ins.py").read_text(encoding="utf-8")
    functions = (node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef))
    return {node.name: str(ast.get_source_segment(text, node)) for node in functions}


def with_stand_ins(program: PythonProgram) -> str:
    """The program, and then the functions that it needs, without their docstrings."""
    texts, imports = {"": program.source.strip("\n")}, []
    waiting = [name for name in _names(program.source) if name not in program.own]
    for name in waiting:
        if name in library() and name not in texts and name not in program.own:
            if name in _stand_ins():
                texts[name] = _stand_ins()[name]
                imports += [line for sign, line in _IMPORTS.items() if sign in texts[name]]
            else:
                texts[name] = _DOCSTRING.sub("", library()[name].text, count=1)
                imports += library()[name].imports
            waiting += _names(texts[name])
    heading = [line for line in sorted(set(imports)) if line not in texts[""].splitlines()]
    return "\n\n\n".join(filter(None, [texts.pop(""), "\n".join(heading), *texts.values()]))


def without_stand_ins(text: str) -> str:
    """The inverse, as far as the language needs it. The program's own lines keep their numbers."""
    if _IMPORTS["datetime"] not in text:
        return text
    rest = text
    for stand_in in _stand_ins().values():
        rest = rest.replace(stand_in, "")
    for line in _IMPORTS.values() if rest != text else ():
        rest = re.sub(rf"(?m)^{line}$", "", rest)
    return rest


def _names(text: str) -> list[str]:
    """The global names that a text uses."""
    scopes = [symtable(text, "program", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    symbols = (symbol for scope in scopes for symbol in scope.get_symbols())
    return [each.get_name() for each in symbols if each.is_global() and each.is_referenced()]
