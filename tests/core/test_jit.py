"""A cached kernel is compiled again when, and only when, something that it uses changes."""

import importlib
import sys

import pytest

KERNEL = """
from glasswork.core.jit import jit
from parts import tables
from parts.near import OFFSET, near

@jit()
def kernel(x):
    return near(x) + OFFSET + tables.TABLE[0] + tables.Size.ONE.value
"""
FILES = {
    "kernel": KERNEL,
    "near": "from glasswork.core.jit import jit\nfrom parts.far import far\nOFFSET = 10\n"
    "near = jit()(lambda x: far(x) + 1)",
    "far": "from numba.extending import register_jitable\n"
    "@register_jitable\ndef far(x):\n    return 2 * x",
    "tables": "import enum, numpy\nTABLE, UNUSED = numpy.array([100]), 5\n"
    "class Size(enum.Enum):\n    ONE = 1000",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the files afresh, and give the kernel's answer and whether the cache served it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "parts").mkdir()
    for name, text in FILES.items():
        (tmp_path / "parts" / f"{name}.py").write_text(text)

    def edit_and_run(name, old, new):
        file = tmp_path / "parts" / f"{name}.py"
        file.write_text(file.read_text().replace(old, new))
        kernel = importlib.import_module("parts.kernel").kernel
        answer = kernel(1)
        for module in ["parts", *(f"parts.{name}" for name in FILES)]:
            del sys.modules[module]
        return answer, bool(kernel.stats.cache_hits)

    return edit_and_run


def test_a_class_that_the_cache_names_may_be_renamed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name in ("Old", "Newer"):
        (tmp_path / "renamed.py").write_text(
            "from collections import namedtuple\nfrom glasswork.core.jit import jit\n"
            f"{name} = namedtuple('{name}', 'x')\n"
            f"@jit()\ndef kernel(given):\n    return given.x\nanswer = kernel({name}(3))"
        )
        assert importlib.import_module("renamed").answer == 3
        del sys.modules["renamed"]


def test_edits_to_other_files_reach_a_cached_kernel(run):
    assert run("far", "", "") == (1113, False)
    assert run("tables", "]), 5", "]), 6") == (1113, True)
    assert run("far", "2 * x", "4 * x") == (1115, False)
    assert run("near", "= 10", "= 20") == (1125, False)
    assert run("tables", "[100]", "[200]") == (1225, False)
    assert run("tables", "1000", "2000") == (2225, False)
