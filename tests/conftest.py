import gc
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from glasswork.cli.app import main
from glasswork.core.garbage import SELDOM


def pytest_configure(config):
    """Many tests train the same small network, which JAX need compile only once."""
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(config.rootpath / ".pytest_cache" / "jax")
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.1"
    gc.disable()


def pytest_runtest_logfinish():
    """Collect garbage only between tests, when few of the young objects are still alive."""
    if gc.get_count()[0] > SELDOM:
        gc.collect(0)


def pytest_sessionfinish():
    """Pytest ends with several full collections, which take seconds."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut would show the difference, and each wait takes milliseconds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of outside data. Once it is named, a missing file fails its test."""
    if "GLASSWORK_DATA" not in os.environ:
        pytest.skip("set GLASSWORK_DATA to the folder of outside data")
    return Path(os.environ["GLASSWORK_DATA"]).resolve()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process: `cli("show", folder).out`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["glasswork", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
