"""A save loses no file of the user's, whatever else is going on in the folder."""

import json
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from glasswork import GlassworkError, InputError, depth, lmdp, nvm
from glasswork.core import folders
from glasswork.core.runs import ARRAYS, MANIFEST, Run, check_writable, load_run, save_run
from glasswork.core.saving import SEAL, write_file

SAVED = Path(__file__).parents[1] / "saved"
SOLVE = ("lmdp", "solve", "hanoi:1", "--goal=3", "--start=1")


def version(number):
    """A result whose every file says which one it is. Its exports differ from the next one's."""
    exports = dict.fromkeys(["a.csv", "program.txt", f"{number % 3}.csv"], str(number).encode())
    return Run("test", seed=number, arrays={"a": np.full(99, number)}, attachments=exports)


def read_whole(folder):
    """The number of the result in a folder, all of whose files must agree."""
    with folders.locked(folder):
        run = load_run(folder)
        exports = {file.name: file.read_bytes() for file in folder.glob("*.[ct]??")}
    assert exports == version(run.seed).attachments and run.arrays["a"][-1] == run.seed
    return run.seed


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    save_run(tmp_path / "run", version(0))
    return tmp_path / "run"


@pytest.mark.parametrize("name", ["a.csv", "1.csv"], ids=["edited", "added"])
def test_a_users_file_stays_where_an_export_would_go(folder, name):
    (folder / name).write_text("mine")
    for number in (1, 4):
        [note] = save_run(folder, version(number), overwrite=True)
        assert (folder / name).read_text() == "mine" and name in note
        assert (folder / name).with_suffix(".new.csv").read_text() == str(number)


def test_an_edited_export_or_page_outlives_its_result(folder):
    write_file(folder / "report.html", SEAL.encode())
    for name in ("0.csv", "report.html"):
        with (folder / name).open("a") as file:
            file.write("mine")
    save_run(folder, version(1), overwrite=True)
    assert all((folder / name).read_text().endswith("mine") for name in ("0.csv", "report.html"))


def test_an_edited_program_stops_the_save_before_the_work(folder):
    (folder / "program.txt").write_text("mine")
    before = contents(folder)
    with pytest.raises(InputError, match=r"program\.txt was edited"):
        check_writable(folder, overwrite=True)
    with pytest.raises(InputError, match=r"program\.txt was edited"):
        save_run(folder, version(1), overwrite=True)
    assert contents(folder) == before


def test_a_command_keeps_its_input_even_if_that_is_an_export(cli, tmp_path):
    cli(*SOLVE, "--out", tmp_path)
    before = (tmp_path / "policy.csv").read_bytes()
    again = ("lmdp", "solve", tmp_path / "policy.csv", "--goal=2")
    outcome = cli(*again, "--out", tmp_path, "--overwrite")
    assert outcome.status == 0 and "Kept your policy.csv" in outcome.err
    assert (tmp_path / "policy.csv").read_bytes() == before


@pytest.mark.parametrize("name", [MANIFEST, ARRAYS])
def test_another_programs_folder_is_not_replaced(folder, name):
    (folder / name).write_text('{"format": 1, "attachments": ["a.csv"]}')
    before = contents(folder)
    with pytest.raises(InputError, match="not a run folder"):
        save_run(folder, version(1), overwrite=True)
    assert contents(folder) == before


def test_an_open_log_keeps_its_later_lines(folder):
    with (folder / "log").open("w") as log:
        log.write("before ")
        save_run(folder, version(1), overwrite=True)
        log.write("after")
    assert (folder / "log").read_text() == "before after"


def test_an_interrupted_result_replaces_only_another(folder, tmp_path):
    interrupted = Run("test", finished=False)
    with pytest.raises(GlassworkError, match="keeps its finished result"):
        save_run(folder, interrupted, overwrite=True)
    assert read_whole(folder) == 0
    for run in (interrupted, interrupted, version(1)):
        save_run(tmp_path / "other", run, overwrite=True)
    assert read_whole(tmp_path / "other") == 1


@pytest.mark.parametrize("kind", ["nvm.program", "nvm.controller"])
def test_ctrl_c_in_any_learner_keeps_the_finished_result(cli, folder, monkeypatch, kind):
    def interrupted(*arguments, **options):
        raise nvm.Interrupted(nvm.load(SAVED / kind))

    monkeypatch.setattr(nvm, "learn", interrupted)
    examples = SAVED.parents[1] / "examples" / "reverse.csv"
    outcome = cli("nvm", "learn", examples, "--out", folder, "--overwrite")
    assert outcome.status == 1 and "keeps its finished result" in outcome.err
    assert read_whole(folder) == 0


def test_a_write_protected_folder_is_left_alone(folder):
    folder.chmod(0o555)
    with pytest.raises(InputError, match="write-protected"):
        save_run(folder, version(1), overwrite=True)
    assert read_whole(folder) == 0 and [*folder.parent.iterdir()] == [folder]
    folder.chmod(0o755)
    save_run(folder, version(1), overwrite=True)
    assert read_whole(folder) == 1


def test_a_folder_that_cannot_be_entered(cli, folder, monkeypatch):
    def deny(path, *arguments):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr("os.open", deny)  # Permissions do not bind root.
    for command in (("show", folder), ("report", folder), (*SOLVE, "--out", folder)):
        outcome = cli(*command)
        assert outcome.status == 2 and "Permission denied" in outcome.err


def test_exports_that_have_no_checksums_are_set_aside(tmp_path):
    folder = shutil.copytree(SAVED / "lmdp.plan", tmp_path / "run")
    assert "policy.csv" in json.loads((folder / MANIFEST).read_text())["attachments"]
    (folder / "policy.csv").write_text("perhaps edited")
    with pytest.warns(UserWarning, match=r"policy\.csv"):
        lmdp.solve(lmdp.hanoi(1), "3").save(folder, overwrite=True)
    assert (folder / "policy.old.csv").read_text() == "perhaps edited"
    assert len(lmdp.read_world(folder / "policy.csv")) == 3


@pytest.mark.parametrize("name", [MANIFEST, ARRAYS, "path.csv", "../mine.html"])
def test_a_page_replaces_nothing_but_a_page(cli, tmp_path, name):
    folder = tmp_path / "run"
    lmdp.solve(lmdp.hanoi(1), "3", start="1").save(folder)
    (tmp_path / "mine.html").write_text("mine")
    before = (folder / name).read_bytes()
    assert cli("report", folder, "--out", folder / name, "--overwrite").status == 2
    assert (folder / name).read_bytes() == before


def test_weights_replace_only_weights_that_glasswork_wrote(tmp_path):
    file = tmp_path / "w.safetensors"
    for size in (1, 2):
        depth.save_weights(file, [np.eye(size)], overwrite=True)
    file.write_bytes(edited := file.read_bytes()[:-1] + b"\0")
    with pytest.raises(InputError, match="was edited"):
        depth.save_weights(file, [np.eye(3)], overwrite=True)
    assert file.read_bytes() == edited


def test_a_file_with_no_seal_is_set_aside(tmp_path):
    for content in (b"first", b"second", b"second"):
        write_file(tmp_path / "a.csv", content, overwrite=True)
    assert contents(tmp_path) == {"a.old.csv": b"first", "a.csv": b"second"}


def test_a_result_is_saved_if_its_plots_fail(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.draw", lambda *a, **k: 1 / 0)
    table = SAVED.parents[1] / "examples" / "depth" / "long.csv"
    outcome = cli("depth", "predict", table, "--steps=5", "--out", tmp_path)
    assert outcome.status == 0 and "plots could not be drawn" in outcome.err
    assert len(depth.load(tmp_path).loss) == 6
    assert cli("report", tmp_path).status == 0
    assert "plots could not be drawn" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_plots_ignore_a_notebooks_backend_and_latex(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    env = os.environ | {"MPLBACKEND": "inline-absent", "MATPLOTLIBRC": str(tmp_path), "PATH": ""}
    table = SAVED.parents[1] / "examples" / "depth" / "long.csv"
    command = ["depth", "predict", table, "--steps=5", "--out", tmp_path / "run"]
    subprocess.run([sys.executable, "-m", "glasswork", *command], env=env, check=True)
    assert [*(tmp_path / "run").glob("*.png")]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on file size")
def test_compiled_code_runs_if_its_cache_cannot_be_written(tmp_path):
    (tmp_path / "add.py").write_text(
        "import resource\n"
        "from glasswork.core.jit import jit\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))\n"
        "@jit()\ndef add(a): return a + 1\n"
        "print(add(1))\n"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "add.py"], text=True) == "2\n"


class Killed(BaseException):
    pass


@pytest.mark.parametrize("step", range(7))
def test_a_kill_at_each_step_leaves_one_whole_result(folder, monkeypatch, step):
    steps = iter(range(99))

    def unless_killed(operation):
        def run(*arguments, **options):
            if next(steps) >= step:
                raise Killed
            return operation(*arguments, **options)

        return run

    with monkeypatch.context() as patch, pytest.raises(Killed):
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, unless_killed(getattr(os, name)))
        save_run(folder, version(1), overwrite=True)
    assert read_whole(folder) == min(step, 1)
    save_run(folder, version(2), overwrite=True)
    assert contents(folder).keys() == {MANIFEST, ARRAYS, *version(2).attachments}


def write_on(folder, first):
    for number in range(first, 10**9, 2):
        save_run(folder, version(number), overwrite=True)
        time.sleep(0.002)  # The lock is not fair, and the reader would seldom get it.


@pytest.fixture
def in_memory():
    """A folder in memory, if the system has one. On ext4, replacing a file waits for the disk."""
    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot fork")
def test_two_writers_and_a_reader_with_kills(in_memory):
    """In a fresh process, as forking this one is unsafe once JAX has started its threads."""
    race = f"runpy.run_path({__file__!r})['race']({str(in_memory / 'run')!r}, 1000)"
    code = f"import runpy; print(*{race})"
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    kills, mid_save, seen = map(
        int, subprocess.check_output([sys.executable, "-c", code], env=env).split()
    )
    assert kills > 150 and mid_save > 0 and seen == 1001


def race(folder, rounds):
    """In each round the user adds a file, a writer may be killed, and a new result is read."""
    folder, rng, fork = Path(folder), random.Random(0), multiprocessing.get_context("fork")
    os.fsync = lambda descriptor: None  # A kill loses nothing that was written, synced or not.
    save_run(folder, version(0))

    def start(first):
        writer = fork.Process(target=write_on, args=(folder, first), daemon=True)
        writer.start()
        return writer

    writers, seen, kills, mid_save = [start(1), start(2)], {0}, 0, 0
    with (folder / "log").open("w", buffering=1) as log:
        for k in range(rounds):
            (folder / f"note {k % 50}").write_text(str(k))
            log.write(f"{k}\n")
            if rng.random() < 0.2:
                time.sleep(rng.random() / 200)
                victim = writers[which := rng.randrange(2)]
                victim.kill()
                victim.join()
                assert victim.exitcode == -signal.SIGKILL
                kills, mid_save = kills + 1, mid_save + (folder / ".glasswork-committed").exists()
                writers[which] = start(10**5 * (k + 1) + which)
            while (number := read_whole(folder)) in seen:
                assert all(writer.is_alive() for writer in writers)
                time.sleep(0.001)
            seen.add(number)
            assert all(
                (folder / f"note {j % 50}").read_text() == str(j)
                for j in range(max(k - 49, 0), k + 1)
            )
    assert (folder / "log").read_text().split() == [*map(str, range(rounds))]
    return kills, mid_save, len(seen)
