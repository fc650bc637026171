"""Run folders: the one stored form of every result.

A folder holds `manifest.json`, `arrays.safetensors` and any attachments, such as plots and CSV
exports. The manifest carries checksums of itself and of every file, so that damage is found on
opening, and a user's edits are found before a file is replaced.
"""

import json
import math
import os
import platform
import stat
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

import glasswork
from glasswork.core import folders, ownership
from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.files import AnyPath
from glasswork.core.ownership import sha256
from glasswork.core.reading import brief

FORMAT_VERSION = 1
MANIFEST, ARRAYS = "manifest.json", "arrays.safetensors"
STORED = (
    *("kind", "settings", "seed", "metrics", "data"),
    *("command", "options", "versions", "read", "finished"),
)
_LIBRARIES = ("numpy", "scipy", "numba", "jax", "optax", "safetensors")


@attrs.frozen(eq=False)
class Run:
    """What a folder stores. `kind` starts with the name of its part, as in "lmdp.plan".

    `settings` went in, `metrics` are the headline figures that came out, and `data` is whatever
    else the result needs to be rebuilt. All three are JSON. `attachments` are files for people:
    they are written but never read back. `command` repeats the run, and `options` are the values
    that it ran with, defaults included. `read` says how it read its tables. A result that was
    interrupted is not `finished`, and never replaces one that is.
    """

    kind: str
    settings: Mapping[str, Any] = attrs.Factory(dict)
    seed: int | None = None
    metrics: Mapping[str, Any] = attrs.Factory(dict)
    data: Mapping[str, Any] = attrs.Factory(dict)
    arrays: Mapping[str, np.ndarray] = attrs.Factory(dict)
    attachments: Mapping[str, bytes] = attrs.Factory(dict)
    command: str | None = None
    options: Mapping[str, Any] = attrs.Factory(dict)
    versions: Mapping[str, str] = attrs.Factory(dict)
    read: Sequence[Mapping[str, Any]] = ()
    finished: bool = True


def plain(value: Any) -> Any:
    """`value` in strict JSON's types. Arrays become lists, and NaN and infinities become None."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def check_writable(folder: AnyPath, *, overwrite: bool = False) -> None:
    """Raise now what `save_run` would raise later, so that no long computation is lost."""
    with _writing(folder) as path, folders.locked(path):
        ownership.check_unedited(path, ownership.written(path, _replaceable(folder, overwrite)))


def save_run(
    folder: AnyPath, run: Run, *, overwrite: bool = False, inputs: Collection[AnyPath] = ()
) -> list[str]:
    """Write a run folder, so that a reader sees either the earlier result or this one.

    `overwrite` replaces only the files that Glasswork wrote and that are unchanged, and none of the
    `inputs`. The notes that are returned say which other files were in the way.
    """
    with _writing(folder) as path:
        if not path.exists() and folders.create(path, _files(run)):
            return []
        with folders.locked(path):
            earlier = _replaceable(folder, overwrite)
            if earlier and earlier.get("finished", True) and not run.finished:
                raise GlassworkError(
                    f"{folder} keeps its finished result; this one was interrupted"
                )
            read = {Path(file).resolve() for file in inputs}
            own = {
                n: s for n, s in ownership.written(path, earlier).items() if path / n not in read
            }
            names = ownership.place(path, run.attachments, own)
            exports = {names[name]: content for name, content in run.attachments.items()}
            files = _files(attrs.evolve(run, attachments=exports))
            for name, content in files.items():
                if name in (MANIFEST, ARRAYS) or folders.checksum(path / name) == sha256(content):
                    own[name] = folders.checksum(path / name)
            folders.change(path, files, own)
    notes = [f"Kept your {a}, and wrote this result's as {b}." for a, b in names.items() if a != b]
    if unknown := [name for name in own if own[name] is None and name not in (MANIFEST, ARRAYS)]:
        notes.append(f"Put .old in the names of {brief(unknown)}, which may hold your edits.")
    return notes


def load_run(folder: AnyPath, kind: str = "") -> Run:
    """Open a run folder whose kind starts with `kind`.

    To read more of its files, and be sure that they belong to this result, hold `folders.locked`.
    """
    path = Path(folder)
    _recover(path)
    try:
        with folders.locked(folder) as present:
            if not (present and (path / MANIFEST).is_file()):
                cause = (
                    f"it has no {MANIFEST}" if present or path.is_file() else "it does not exist"
                )
                raise InputError(f"{folder} is not a run folder: {cause}")
            manifest, content = _manifest(folder), (path / ARRAYS).read_bytes()
    except OSError as error:
        state = "cannot be opened" if isinstance(error, PermissionError) else "is damaged"
        raise InputError(f"{folder} {state}: {error.filename}: {error.strerror}") from error
    if sha256(content) != manifest["arrays_sha256"]:
        raise InputError(f"{folder} is damaged: {ARRAYS} does not match its checksum")
    if not manifest["kind"].startswith(kind):
        raise InputError(
            f"{folder} is the wrong run folder: it holds a {manifest['kind']}, and this needs "
            f"a result of {kind.rstrip('.')}. `glasswork show` opens any"
        )
    fields = {name: manifest[name] for name in STORED if name in manifest}
    return Run(**fields, arrays=safetensors.numpy.load(content))


def _files(run: Run) -> dict[str, bytes]:
    """The content of each file, with the manifest last."""
    # safetensors writes an array's memory as it lies, which scrambles any order but C's.
    arrays = safetensors.numpy.save(
        {name: np.asarray(a, order="C") for name, a in run.arrays.items()}
    )
    manifest = plain({"format": FORMAT_VERSION} | {name: getattr(run, name) for name in STORED}) | {
        "versions": _versions(),
        "attachments": list(run.attachments),
        "attachments_sha256": {name: sha256(content) for name, content in run.attachments.items()},
        "arrays_sha256": sha256(arrays),
    }
    text = json.dumps(manifest | {"sha256": _digest(manifest)}, indent=1)
    return {**run.attachments, ARRAYS: arrays, MANIFEST: text.encode()}


def _manifest(folder: AnyPath) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(Path(folder, MANIFEST).read_bytes())
        newer, intact = (
            manifest["format"] > FORMAT_VERSION,
            manifest.pop("sha256", "") == _digest(manifest),
        )
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{folder} is damaged: {MANIFEST} is cut off or altered") from error
    if newer:
        raise InputError(
            f"{folder} has format {manifest['format']}, and this Glasswork reads up to "
            f"{FORMAT_VERSION}; upgrade Glasswork to open it"
        )
    if not intact:
        raise InputError(f"{folder} is damaged: {MANIFEST} does not match its checksum")
    return manifest


@contextmanager
def _writing(folder: AnyPath) -> Iterator[Path]:
    """The folder's full path, if one can write there."""
    try:
        path = Path(folder).resolve()
        if Path.cwd().is_relative_to(path):
            raise InputError(f"{folder} is the current folder, or holds it; choose a new folder")
        _recover(path)
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest != path and not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise InputError(f"{folder}: cannot create a folder in {nearest}")
        yield path
    except OSError as error:
        raise InputError(f"{folder}: cannot write the result: {error.strerror}") from error


def _replaceable(folder: AnyPath, overwrite: bool) -> dict[str, Any]:
    """The manifest of the result that a save would replace, which is empty if there is none."""
    path = Path(folder)
    if not path.exists():
        return {}
    for each in filter(Path.exists, (path, path / MANIFEST, path / ARRAYS)):
        if not (os.access(each, os.W_OK) and each.stat().st_mode & stat.S_IWUSR):
            raise InputError(f"{each} is write-protected; choose a new folder")
    if path.is_dir() and all(entry.name == folders.DRAFT for entry in path.iterdir()):
        return {}
    try:
        manifest = _manifest(folder)
    except (InputError, FileNotFoundError, NotADirectoryError):
        manifest = {}
    if not manifest or folders.checksum(path / ARRAYS) not in (None, manifest["arrays_sha256"]):
        raise InputError(
            f"{folder} exists and is not a run folder as this Glasswork wrote it; choose a new one"
        )
    if not overwrite:
        raise InputError(f"{folder} already holds a result; choose a new folder, or --overwrite")
    return manifest


def _recover(path: Path) -> None:
    """Put back a result that Glasswork 0.1 had moved away when it was killed."""
    with suppress(OSError, ValueError):
        if not path.exists():
            path.with_name(f".{path.name[:200]}.old").rename(path)


def _digest(manifest: Mapping[str, Any]) -> str:
    return sha256(json.dumps(manifest, sort_keys=True).encode())


def _versions() -> dict[str, str]:
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    ours = {"glasswork": glasswork.__version__, "python": platform.python_version()}
    return ours | {name: version for name, version in found.items() if version}
