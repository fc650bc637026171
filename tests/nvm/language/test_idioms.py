"""Programs as Python programmers write them. In the files, each follows its name and inputs."""

import ast
import re
from pathlib import Path

import pytest

from oracles.cpython import assert_agree

FILES = (Path(__file__).with_name(name) for name in ("idioms.txt", "general.txt"))
TEXT = "".join(file.read_text(encoding="utf-8") for file in FILES)
IDIOMS = re.findall(r"(?ms)^### (.*?) \| (.*?)\n(.*?)(?=^###|\Z)", TEXT)


@pytest.mark.parametrize(("name", "inputs", "source"), IDIOMS, ids=[each[0] for each in IDIOMS])
def test_both_engines_equal_cpython(name, inputs, source):
    """The largest networks take seconds to build, so their code is run without one."""
    engines = "symbolic", "words" if name.endswith("(large)") else "neural"
    assert_agree(source, *ast.literal_eval(f"[{inputs}]"), engines=engines)
