"""A task as the command line names it: one of the paper's, or the user's own in a file."""

import re
import runpy
import traceback
from pathlib import Path

from glasswork.core.errors import InputError
from glasswork.core.files import read_text
from glasswork.nvm.examples.files import read_examples
from glasswork.nvm.reinforce.tasks.paper import paper_task
from glasswork.nvm.reinforce.tasks.task import Task


def find_task(name: str, preset: str = "paper", duration: int | None = None) -> Task:
    """A name with a suffix is a file. A Python file that assigns `task` is run."""
    path = Path(name)
    if not path.suffix:
        return paper_task(name, preset=preset, duration=duration)
    if duration is not None or preset != "paper":
        raise InputError("a preset and a duration go only with the paper's tasks")
    if path.suffix.lower() == ".py" and re.search(r"(?m)^task\b", read_text(path)):
        return _defined_in(path)
    examples = read_examples(path)
    for reading in (examples, *examples.alternatives):
        if reading.style.symbols:
            reading.check_learnable()
            return Task(reading.pairs, name=path.stem, reward="dense", style=reading.style)
    raise InputError(f"{path}: a controller takes only sequences of symbols")


def _defined_in(path: Path) -> Task:
    try:
        task = runpy.run_path(str(path)).get("task")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path}{''.join(lines[-1:])}: {cause}") from error
    if not isinstance(task, Task):
        raise InputError(f"{path}: `task` must be an nvm.Task")
    return task
