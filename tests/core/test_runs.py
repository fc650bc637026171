"""Run folders: they round-trip, never replace a result unasked, and name their damage."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from glasswork import InputError
from glasswork.core.runs import ARRAYS, MANIFEST, Run, load_run, plain, save_run
from glasswork.core.saving import SEAL, write_file


@pytest.fixture
def folder(tmp_path):
    run = Run(
        "test.first", {"rate": 0.1}, 3, arrays={"a": np.eye(2)}, attachments={"old.csv": b"1"}
    )
    save_run(tmp_path / "run", run)
    return tmp_path / "run"


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32, np.uint8, bool])
def test_arrays_come_back_whatever_their_layout(tmp_path, dtype):
    block = np.random.default_rng(0).integers(0, 4, (3, 4, 5)).astype(dtype)
    arrays = {
        "plain": block,
        "transposed": block.T,
        "strided": block[::-1, ::2],
        "empty": block[:0],
        "scalar": block[0, 0, 0],
    }
    save_run(tmp_path, Run("test", arrays=arrays))
    loaded = load_run(tmp_path).arrays
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


def test_the_manifest_is_strict_json(tmp_path):
    metrics = {"loss": np.float32(0.5), "gaps": np.array([np.inf, np.nan]), "名": (1, Path("a"))}
    save_run(tmp_path, Run("test", metrics=metrics, command="glasswork x", options={"seed": 1}))
    json.loads((tmp_path / MANIFEST).read_text(), parse_constant=pytest.fail)
    run = load_run(tmp_path)
    assert run.metrics == plain(metrics) == {"loss": 0.5, "gaps": [None, None], "名": [1, "a"]}
    assert (run.command, run.options) == ("glasswork x", {"seed": 1})
    assert run.versions["numpy"] == np.__version__


def test_a_result_is_replaced_only_when_asked(folder):
    with pytest.raises(InputError, match="already holds a result"):
        save_run(folder, Run("test.second"))
    assert load_run(folder).kind == "test.first"
    (folder / "notes.txt").write_text("mine")
    write_file(folder / "report.html", f"of the first result {SEAL}".encode())
    save_run(folder, Run("test.second"), overwrite=True)
    assert load_run(folder).kind == "test.second"
    assert {path.name for path in folder.iterdir()} == {MANIFEST, ARRAYS, "notes.txt"}
    assert list(folder.parent.iterdir()) == [folder]


def test_other_folders_and_files_are_never_replaced(tmp_path, monkeypatch):
    (tmp_path / "thesis.tex").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InputError, match="is not a run folder"):
            save_run(target, Run("test"), overwrite=True)
    with pytest.raises(InputError, match="cannot create a folder"):
        save_run(tmp_path / "thesis.tex" / "run", Run("test"))
    monkeypatch.chdir(tmp_path)
    for target in (".", tmp_path.anchor):
        with pytest.raises(InputError, match="is the current folder"):
            save_run(target, Run("test"), overwrite=True)
    assert (tmp_path / "thesis.tex").read_text() == "mine"


def test_a_failed_write_keeps_the_earlier_result(folder, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_run(folder, Run("test.second"), overwrite=True)
    assert load_run(folder).kind == "test.first"
    assert list(folder.parent.iterdir()) == [folder]


def test_a_kill_between_the_two_renames_loses_nothing(folder):
    folder.rename(folder.with_name(".run.old"))
    assert load_run(folder).kind == "test.first"


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "it does not exist"),
        (lambda run: (run / MANIFEST).unlink(), "it has no manifest.json"),
        (lambda run: (run / ARRAYS).unlink(), "is damaged: .*arrays.safetensors"),
        (lambda run: (run / ARRAYS).write_bytes(b""), "arrays.safetensors does not match"),
        (lambda run: (run / MANIFEST).write_text('{"format": 1, "ki'), "cut off or altered"),
        (lambda run: (run / MANIFEST).write_text("[]"), "cut off or altered"),
        (lambda run: edit(run / MANIFEST, b'"seed": 3', b'"seed": 4'), "manifest.json does not"),
        (lambda run: edit(run / MANIFEST, b'"format": 1', b'"format": 2'), "upgrade Glasswork"),
    ],
)
def test_damage_is_named(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        load_run(folder)


def test_line_endings_are_not_damage(folder):
    edit(folder / MANIFEST, b"\n", b"\r\n")
    assert load_run(folder).seed == 3


def test_another_kind_is_refused(folder):
    with pytest.raises(InputError, match=r"holds a test\.first, and this needs a result of lmdp"):
        load_run(folder, "lmdp")
