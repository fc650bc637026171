"""What an install brings, and what is said of an extra that it lacks."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
WITHOUT_JAX = """
import sys
sys.modules.update(jax=None, optax=None, gymnasium=None, jaxtyping=None)
from glasswork.cli.app import main
for command in sys.argv[1:]:
    sys.argv = ["glasswork", *command.split()]
    try:
        main()
    except SystemExit as stop:
        print("status", stop.code or 0)
"""


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("darwin", "x86_64", False),
        ("win32", "ARM64", False),
    ],
)
def test_the_extra_installs_jax_only_where_it_has_a_wheel(system, machine, has_wheel):
    listed = PROJECT["optional-dependencies"]["jax"]
    where = {"sys_platform": system, "platform_machine": machine}
    needed = {r.name for r in map(Requirement, listed) if not r.marker or r.marker.evaluate(where)}
    assert ("jax" in needed) == ("optax" in needed) == has_wheel


def test_only_gradient_training_needs_jax(tmp_path):
    commands = {
        f"nvm learn examples/reverse.csv --out {tmp_path / 'reverse'}": 0,
        "nvm run tests/saved/nvm.program 1 2": 0,
        "nvm run tests/saved/nvm.training 1 2": 0,
        "lmdp solve hanoi:1 --goal 3": 0,
        "depth simulate examples/depth/long.csv --steps 5": 0,
        "lmdp solve gym:FrozenLake-v1": 2,
        "nvm train swap --epochs 1": 2,
        f"reproduce tanh-table --out {tmp_path / 'study'}": 2,
    }
    code = [sys.executable, "-c", WITHOUT_JAX, *commands]
    done = subprocess.run(code, cwd=ROOT, capture_output=True, text=True, check=True)
    statuses = [int(line[7:]) for line in done.stdout.splitlines() if line.startswith("status ")]
    assert statuses == [*commands.values()]
    assert (done.stderr.count('".[jax]"'), done.stderr.count('".[gym]"')) == (2, 1)


def test_the_source_imports_every_required_library():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    imported = set(re.findall(r"(?m)^ *(?:import|from) (\w+)", source))
    required = {Requirement(line).name.replace("pillow", "PIL") for line in PROJECT["dependencies"]}
    assert required - imported == set()
