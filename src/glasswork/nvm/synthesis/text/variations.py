"""Made-up rows that look like the examples, on which to compare programs that fit."""

import re
from collections.abc import Sequence
from itertools import cycle, islice
from random import Random

from glasswork.nvm.language.library.date_reading import name_number
from glasswork.nvm.language.library.dates import MONTH_NAMES, WEEKDAY_NAMES
from glasswork.nvm.synthesis.text.steps import Row

_COUNT, _MAX_ROWS = 16, 8
_RUN = re.compile(r"[^\W\d_]{3,}|[0-9]+")


def variations(rows: Sequence[Row]) -> list[Row]:
    """Rows with the same punctuation, but other digits, and words of other lengths.

    A word or number that several examples all have is kept, since it may be a label.
    """
    rng, rows = Random(0), rows[:_MAX_ROWS]
    runs = [set(_RUN.findall(" ".join(row))) for row in rows]
    kept = set.intersection(*runs) if len(rows) > 1 else set()

    def changed(run: re.Match[str]) -> str:
        return run[0] if run[0] in kept else _changed(run[0], rng)

    made = (tuple(_RUN.sub(changed, text) for text in row) for row in cycle(rows))
    return [row for row in dict.fromkeys(islice(made, _COUNT)) if row not in rows]


def _changed(run: str, rng: Random) -> str:
    if run.isdecimal():  # The first digits stay, so that most dates and times stay valid.
        start = run[: len(run) // 2]
        return start + "".join(rng.choices("0123456789", k=len(run) - len(start)))
    if name_number(run, MONTH_NAMES) > 0 or name_number(run, WEEKDAY_NAMES) > 0:
        return run
    return run[0] + "".join(rng.choices(run[1:], k=len(run) + rng.choice((-2, -1, 0, 1))))
