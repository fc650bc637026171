"""Changing several files of a folder at once, safely against kills and other processes.

New files are written to a hidden draft folder. Renaming that folder commits the change, and its
files are then moved into place one by one. All of this happens under a lock that readers take too,
and whoever takes the lock next completes a committed change whose writer was killed. The folder
itself stays where it is, so files that are no part of the change are never touched.
"""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from glasswork.core.errors import InputError
from glasswork.core.files import AnyPath

DRAFT, _COMMITTED, _PLAN = ".glasswork-draft", ".glasswork-committed", ".plan.json"
Replaced = Mapping[str, str | None]
"""The files that a change may delete, each with the checksum that it must still have. A file with
the checksum None is of unknown origin, and is renamed instead."""
_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


@contextmanager
def locked(folder: AnyPath) -> Iterator[bool]:
    """Keep other readers and writers out of a folder, and yield whether there is one.

    The lock is re-entrant.
    """
    path = Path(folder).resolve()
    with ExitStack() as stack:
        try:
            if path not in _held.get() and path.is_dir():
                stack.enter_context(exclusive(path))
                stack.callback(_held.reset, _held.set(_held.get() | {path}))
                _complete(path)
        except OSError as error:
            raise InputError(f"{folder}: cannot open the folder: {error.strerror}") from error
        yield path in _held.get()


def create(path: Path, files: Mapping[str, bytes]) -> bool:
    """Make a folder appear with all its files. The answer is False if it exists already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with exclusive(path.parent):
        if path.exists():
            return False
        _publish(path.with_name(f".{path.name[:50]}{DRAFT}"), path, files)
    return True


def change(path: Path, files: Mapping[str, bytes], replaced: Replaced) -> None:
    """Put `files` in a locked folder in their order, and take the `replaced` ones out."""
    plan = {_PLAN: json.dumps([[*files], replaced]).encode()}
    try:
        _publish(path / DRAFT, path / _COMMITTED, {**files, **plan})
        _complete(path)
    except KeyboardInterrupt:
        _complete(path)
        raise


def write_synced(path: Path, content: bytes) -> None:
    """Write a file, and wait until it is on the disk."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def checksum(path: Path) -> str | None:
    """The SHA-256 of an ordinary file, or None if it is anything else."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def other_names(path: Path, word: str) -> Iterator[Path]:
    """For a.csv and the word "old": a.old.csv, a.old2.csv, …"""
    return (path.with_stem(f"{path.stem}.{word}{k if k > 1 else ''}") for k in count(1))


def set_aside(path: Path) -> Path:
    """Rename a.csv to a.old.csv, or to the next name that is free."""
    return path.rename(next(name for name in other_names(path, "old") if not os.path.lexists(name)))


def _publish(draft: Path, target: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(draft, ignore_errors=True)  # A killed writer's.
    try:
        draft.mkdir()
        for name, content in files.items():
            write_synced(draft / name, content)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _complete(path: Path) -> None:
    """Finish a committed change. Stopping at any point and starting again does no harm."""
    committed = path / _COMMITTED
    if (committed / _PLAN).exists():
        new, replaced = json.loads((committed / _PLAN).read_bytes())
        for name in [
            *replaced.keys() - new,
            *(name for name in new if (committed / name).exists()),
        ]:
            file, expected = path / Path(name).name, replaced.get(name)
            unchanged = expected is not None and checksum(file) == expected
            if not unchanged and os.path.lexists(file) and (name in new or expected is None):
                set_aside(file)
            if name in new:
                (committed / file.name).replace(file)
            elif unchanged:
                file.unlink()
        (committed / _PLAN).unlink()
    if committed.exists():
        committed.rmdir()


@contextmanager
def exclusive(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Lock a file or a folder until the block ends, or this process dies.

    Without `wait`, a lock that is taken raises BlockingIOError or, on Windows, TimeoutError.
    """
    if sys.platform == "win32":  # It cannot lock a folder.
        from filelock import FileLock

        name = hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()
        with FileLock(Path(tempfile.gettempdir(), f"glasswork-{name}.lock"), blocking=wait):
            yield
        return
    import fcntl

    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)  # As NFS needs.
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise
        except OSError:  # Some network file systems have no locks.
            pass
        yield
    finally:
        os.close(descriptor)
