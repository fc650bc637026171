"""A folder of code in the language. A program needs little of it, so each part is parsed on use."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import attrs

from glasswork.nvm.language.imports import MODULES
from glasswork.nvm.language.scopes import bound_names
from glasswork.nvm.language.syntax import Definition, constant, definitions

_DEFINITION = re.compile(
    r"\n(?P<text>(?P<decorators>(?:@.*\n)*)(?:def )?(?P<name>\w+)(?:\(| = |: .* = )"
    r".*(?:\n+[ )\]}].*)*)"
)
_IMPORT = re.compile(rf"\n((?:import|from) (?:{'|'.join(MODULES)}|typing)(?: .*)?)(?=\n)")


class _Written(NamedTuple):
    text: str
    decorators: str
    imports: list[str]  # Those of its file that are from the standard library.


class Folder(Mapping[str, Definition]):
    """The functions and constants in the files of a folder, by name."""

    def __init__(self, name: str) -> None:
        self._written, self._parsed = dict[str, _Written](), dict[str, Definition]()
        for path in sorted(Path(__file__).with_name(name).glob("[a-z]*.py")):
            text = path.read_text(encoding="utf-8")
            imports = _IMPORT.findall(text) if name == "library" else []
            for found in _DEFINITION.finditer(text):
                self._written[found["name"]] = _Written(found["text"], found["decorators"], imports)

    def operations(self) -> dict[str, list[str]]:
        """For each operation that a decorator names, the functions that have it."""
        found: dict[str, list[str]] = {}
        for name, written in self._written.items():
            for operation in written.decorators.split('"')[1::2]:
                found.setdefault(operation, []).append(name)
        return found

    def __getitem__(self, name: str) -> Definition:
        if name not in self._parsed:
            text, _, imports = self._written[name]
            made = definitions(ast.parse(text), text, lambda node, _: constant(node, self))[name]
            used = {*re.findall(r"\w+", text)} if imports else set()
            needed = [line for line in imports if bound_names(ast.parse(line).body[0]) & used]
            self._parsed[name] = attrs.evolve(made, imports=needed)
        return self._parsed[name]

    def __contains__(self, name: object) -> bool:
        return name in self._written

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __len__(self) -> int:
        return len(self._written)
