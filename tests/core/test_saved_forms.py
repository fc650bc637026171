"""Random tables in the forms that people save. Each reads as the clean table, or is refused."""

import csv
import io
import random
from collections import Counter
from typing import NamedTuple

import numpy as np
import openpyxl
import pytest

from glasswork import InputError, depth, lmdp, nvm
from oracles import lmdp as oracle

WORDS = ["owl", "Café", "鳥", "sea cow", "a, b", 'say "hi"', "x;y", "कौआ", "elm", "cod", "O'Hara"]
TITLES = [
    ["Birds of the wood"],
    ["Results", " first draft", " 2024"],
    ["Table 3", " by A. N."],
    ["Exported", "2024-03-01"],
    ["Author", "the lab", "second floor", "room 12", "left"],
    ["2024"],
    [],
]
UNITS = ["", " (cm)", " [s]", " (kg/m²)"]


class Saved(NamedTuple):
    """A file, and the options that say how it was written."""

    path: object
    options: dict
    plain: bool  # Nothing about it is ambiguous, so it must not be refused.


def numbers(rng, count):
    """A column of whole numbers, thousands, or decimals of one to three places."""
    kind = rng.choice(["flags", "counts", "thousands", "decimals", "decimals"])
    if kind == "decimals":
        places = rng.randint(1, 3)
        return [round(rng.uniform(0.1, 99), places) for _ in range(count)]
    low, high = {"flags": (0, 1), "counts": (1, 30), "thousands": (900, 40_000)}[kind]
    return [rng.randint(low, high) for _ in range(count)]


def save(rng, folder, header, rows, *, extras=True):
    """Write a table in a random form."""
    separator, workbook = rng.choice(",;\t"), rng.random() < 0.1
    decimal = rng.choice(".,")
    grouped = rng.random() < 0.3 and (separator, decimal) != (",", ",")
    header, rows = [*header], [[*row] for row in rows]
    index = rng.choice([None, None, "", "id", "Unnamed: 0", "No."]) if extras else None
    if index is not None:
        first = rng.randint(0, 1)
        header, rows = [index, *header], [[k, *row] for k, row in enumerate(rows, first)]
    untitled = extras and rng.random() < 0.15
    if untitled or (extras and rng.random() < 0.15):
        header += ["" if untitled else "remark"]
        rows = [[*row, f"seen {k}x"] for k, row in enumerate(rows)]
    header = [*map(rng.choice([str, str.upper, str.title]), header)]
    headed = index is not None or untitled or rng.random() > 0.1
    titles = rng.sample(TITLES, rng.choice([0, 0, 1, 2])) if headed else []
    lines = [*titles, *[header] * headed, *rows]
    options = {"header": len(titles) + 1 if headed else "none", "decimal": decimal}
    plain = headed and not untitled and all(len(title) < 2 for title in titles)
    if workbook:
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        book.save(folder / "table.xlsx")
        return Saved(folder / "table.xlsx", options, plain)

    def spelled(cell):
        if isinstance(cell, str):
            return cell
        text = f"{cell:,}" if grouped else str(cell)
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text

    text, width = io.StringIO(), len(header) * (rng.random() < 0.5)
    quoting, ending = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows([*map(spelled, line), *[""] * (width - len(line))] for line in lines)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    (folder / "table.csv").write_bytes(text.getvalue().encode(encoding))
    thousandths = any(c != round(c, 2) for row in rows for c in row if isinstance(c, float))
    plain = plain and not grouped and not thousandths
    return Saved(folder / "table.csv", options | {"separator": separator}, plain)


def items(rng, folder):
    names, width = rng.sample(WORDS, rng.randint(3, 8)), rng.randint(1, 4)
    values = np.array([numbers(rng, len(names)) for _ in range(width)], object).T.tolist()
    header = [rng.choice(["item", "name", "animal"])]
    header += [name + rng.choice(UNITS) for name in ["size", "mass", "legs", "age"][:width]]
    saved = save(rng, folder, header, [[a, *b] for a, b in zip(names, values, strict=True)])

    def read(**options):
        data = depth.read_data(saved.path, **options)
        return data.input_names, data.y.tolist()

    return saved, read, (names, values)


def long_items(rng, folder):
    names, features = rng.sample(WORDS, 3), ["size", "mass"]
    values = [numbers(rng, 2) for _ in names]
    rows = [[names[i], features[j], values[i][j]] for i in range(3) for j in range(2)]
    header = rng.choice([["item", "feature", "value"], ["animal", "trait", "score (%)"]])
    saved = save(rng, folder, header, rows, extras=False)

    def read(**options):
        data = depth.read_data(saved.path, **options)
        return data.input_names, data.target_names, data.y.tolist()

    return saved, read, (names, features, values)


def samples(rng, folder):
    values = np.array([numbers(rng, 7) for _ in range(3)], object).T.tolist()
    saved = save(rng, folder, [name + rng.choice(UNITS) for name in ("w", "h", "mass")], values)

    def read(**options):
        target = "3" if options.get("header") == "none" else "mass"
        data = depth.read_data(saved.path, targets=target, **options)
        return np.c_[data.x, data.y].tolist()

    return saved, read, values


def edges(rng, folder):
    states = rng.sample(WORDS, 5)
    rows = [*zip(states, states[1:], numbers(rng, 4), strict=False)]
    saved = save(rng, folder, ["from", "to", "cost" + rng.choice(UNITS)], rows)

    def read(**options):
        columns = {"cost": 3} if options.get("header") == "none" else {}
        world = lmdp.read_world(saved.path, columns=columns, **options)
        name = world.states.name
        return [(name(x), name(y), cost) for x, y, _, cost in oracle.moves(world) if x != y]

    return saved, read, rows


def tasks(rng, folder):
    rewards = dict(zip(rng.sample(WORDS, 4), numbers(rng, 4), strict=True))
    rows = [["eat", *pair] for pair in rewards.items()]
    saved = save(rng, folder, ["task", "state", "reward" + rng.choice(UNITS)], rows)

    def read(**options):
        columns = {"reward": 3} if options.get("header") == "none" else {}
        return lmdp.read_tasks(saved.path, columns=columns, **options)

    return saved, read, {"eat": rewards}


def paths(rng, folder):
    world = lmdp.graph([(a, b) for a in WORDS for b in WORDS])
    walks = [rng.choices(WORDS, k=rng.randint(2, 5)) for _ in range(3)]
    rows = [[episode, state] for episode, walk in enumerate(walks) for state in walk]
    saved = save(rng, folder, ["episode", "state"], rows)
    return saved, lambda **options: [*lmdp.read_paths(saved.path, world, **options)], walks


def examples(rng, folder):
    words = [tuple(rng.choices(["a", "007", "NA", "鳥", "-1"], k=k + 2)) for k in range(4)]
    join = rng.choice([" ".join, ", ".join, str, lambda word: str([*word])])
    saved = save(rng, folder, ["input", "output"], [[join(w), join(w[::-1])] for w in words])
    clean = [(word, word[::-1]) for word in words]
    return saved, lambda **options: nvm.read_examples(saved.path, **options).pairs, clean


def trial(kind, seed, folder):
    """Whether one random file is read or refused. Its options must always settle it."""
    for earlier in folder.iterdir():  # On ext4, writing over a file waits for the disk.
        earlier.unlink()
    saved, read, clean = kind(random.Random(seed), folder)
    assert read(**saved.options) == clean, seed
    try:
        found = read()
    except InputError as error:
        assert not saved.plain and " --" in str(error), (seed, str(error))
        return "refused"
    assert found == clean, seed
    return "read"


KINDS = [items, long_items, samples, edges, tasks, paths, examples]


@pytest.mark.parametrize("kind", KINDS)
def test_no_saved_form_is_misread(tmp_path, kind):
    outcomes = Counter(trial(kind, seed, tmp_path) for seed in range(300))
    assert outcomes["read"] > outcomes["refused"] > 0
