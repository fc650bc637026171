"""Benchmarks of `nvm fill` with default settings: cells right and wrong, exports, and speed.

    python benchmarks/fill.py [prose] [tde] [own] [speed] [--held-out] [--exports] [--seed N]

`prose` and `tde` need GLASSWORK_DATA. Every third of their tasks is held out, and those are only
ever counted, never named. `--exports` needs LibreOffice and DuckDB.
"""

import argparse
import csv
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean

import attrs
import openpyxl
from fill_jobs import RULES, Job, job, own_jobs

from glasswork import GlassworkError
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.completing import Filling, Options, complete
from glasswork.nvm.filling.copying import filled_copy
from glasswork.nvm.terms.rows import over

TYPED, LONG = 3, 100_000
# A new process starts with its parent's peak memory, so a small one in between does the measuring.
_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)"""


def public_jobs(name: str, held_out: bool) -> Iterator[Job]:
    """The first three different rows are typed. A task needs a further row with an output."""
    lines = Path(os.environ["GLASSWORK_DATA"], f"text/{name}.jsonl").read_bytes().splitlines()
    for task in (json.loads(line) for k, line in enumerate(lines) if (k % 3 == 2) == held_out):
        pairs = [(r["input"], r["output"]) if name == "prose" else r for r in task["rows"]]
        rows = {tuple(given): wanted for given, wanted in pairs if wanted.strip()}
        if len(rows) > TYPED:
            header = [f"in{k}" for k in range(len(pairs[0][0]))]
            title = task.get("id") or task["name"]
            yield Job(title, name, header, [*map(list, rows)], [*rows.values()], [*range(TYPED)])


def write(file: Path, each: Job, numbers: bool = False) -> None:
    """The job's table. A workbook may store its `numbers` as such, and has the lookup's sheet."""
    cells = ([*row, each.wanted[k] * (k in each.typed)] for k, row in enumerate(each.rows))
    sheets = {"data": [[*each.header, "out"], *cells], "other": each.lookup or []}
    if file.suffix == ".csv":
        for name, rows in zip((file, file.with_name("other.csv")), sheets.values(), strict=True):
            with name.open("w", encoding="utf-8", newline="") as stream:
                csv.writer(stream).writerows(rows)
        return
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([as_number(cell) if numbers else cell or None for cell in row])
    book.save(file)


def as_number(cell: object) -> object:
    try:
        return round(float(cell), 9)
    except (TypeError, ValueError):
        return cell or None


def filled(file: Path, each: Job) -> Filling | None:
    lookup = [file.with_name("other.csv")] if each.lookup and file.suffix == ".csv" else []
    try:
        return complete(Column.read(file, "out"), Options(lookup=lookup))
    except GlassworkError:
        return None


def shares(each: Job, filling: Filling | None) -> tuple[float, float]:
    """Those of the other cells that are right, and that are wrong."""
    others = [k for k, text in enumerate(each.wanted) if k not in each.typed and text]
    texts = filling.texts if filling else {}
    right = sum(texts.get(k) == each.wanted[k] for k in others)
    return right / len(others), (sum(k not in each.typed for k in texts) - right) / len(others)


def exported(filling: Filling, folder: Path, each: Job) -> dict[str, str]:
    """For the query, the Python file and the neurons: "equal", "differs", or why there is none."""
    import duckdb

    model, texts, found = filling.model, filling.texts, {}
    try:
        model.export(folder / "query.sql", overwrite=True)
        database, columns = duckdb.connect(), ", ".join(f'"{c}" VARCHAR' for c in each.header)
        database.execute(f"CREATE TABLE data ({columns})")
        marks = ", ".join("?" * len(each.header))
        database.executemany(f"INSERT INTO data VALUES ({marks})", each.rows)
        results = database.execute((folder / "query.sql").read_text("utf-8")).fetchall()
        found["SQL"] = verdict({k: results[k][-1] for k in texts}, texts)
    except GlassworkError as error:
        found["SQL"] = str(error)
    except duckdb.Error as error:
        found["SQL"] = f"differs: {error}"
    model.export(folder / "function.py", overwrite=True)
    program, function = (
        runpy.run_path(str(folder / "function.py"))["program"],
        filling.learned.function,
    )
    rows = function.own.rows(filling.column, [*texts])
    arguments = [*rows.given.values()][: len(function.own.inputs)]
    found["Python"] = verdict(dict(zip(texts, over(program, *arguments), strict=True)), texts)
    return found


def verdict(got: dict[int, object], wanted: dict[int, object]) -> str:
    wrong = [k for k in wanted if got[k] != wanted[k]]
    return f"differs: {got[wrong[0]]!r} for {wanted[wrong[0]]!r}" if wrong else "equal"


def recalculated(files: list[Path]) -> None:
    """Have LibreOffice work out each workbook's formulas, into the folder "recalculated"."""
    for file in files:  # It would trust the saved values, and openpyxl drops those.
        openpyxl.load_workbook(file).save(file)
    folder = files[0].parent
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir"]
    subprocess.run([*command, folder / "recalculated", *files], check=True, capture_output=True)


def last_column(file: Path) -> list[object]:
    if file.suffix == ".csv":
        with file.open(encoding="utf-8", newline="") as stream:
            return [row[-1] for row in csv.reader(stream)][1:]
    sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)["data"]
    width = len(next(sheet.values))
    return [(*row, *[None] * width)[width - 1] for row in sheet.values][1:]


def quality(jobs: list[Job], exports: bool, named: bool, folder: Path) -> None:
    scores, checks, books = {}, {}, {}
    for n, each in enumerate(jobs):
        write(folder / "table.csv", each)
        scores[each.name] = shares(each, filling := filled(folder / "table.csv", each))
        if exports and filling and filling.texts:
            checks[each.name], own = exported(filling, folder, each), each.kind in RULES
            write(folder / "table.xlsx", each, numbers=own)
            if own:
                filling = filled(folder / "table.xlsx", each)
            else:
                filling = attrs.evolve(filling, column=Column.read(folder / "table.xlsx", "out"))
            try:
                (folder / f"{n}.xlsx").write_bytes(filled_copy(filling, formula=True))
                books[each.name] = folder / f"{n}.xlsx", filling.texts, as_number if own else str
            except GlassworkError as error:
                checks[each.name]["Formulas"] = str(error)
    if books:
        recalculated([file for file, _, _ in books.values()])
    for name, (file, texts, value) in books.items():
        cells = last_column(folder / "recalculated" / file.name)
        got, wanted = ({k: value(each[k]) for k in texts} for each in (cells, texts))
        checks[name]["Formulas"] = verdict(got, wanted)
    right, wrong = zip(*scores.values(), strict=True)
    full, spoilt = sum(share >= 0.9 for share in right), sum(map(bool, wrong))
    print(f"{len(jobs)} tasks: {mean(right):.1%} of the cells right, and {mean(wrong):.1%} wrong.")
    print(f"{full} are filled to 90%, and {spoilt} have a wrong cell.")
    for form in ("Formulas", "SQL", "Python") if exports else ():
        found = [each[form] for each in checks.values()]
        differ = sum(each.startswith("differs") for each in found)
        print(f"{form}: {found.count('equal')} equal, {differ} differ, of {len(found)} with cells.")
    for name, (r, w) in scores.items() if named else ():
        odd = [f"{form} {text}" for form, text in checks.get(name, {}).items() if text != "equal"]
        if r < 0.9 or w or odd:
            print(f"  {name}: {r:.0%} right, {w:.0%} wrong", *odd, sep="; ")


def speed(folder: Path) -> None:
    """The whole process, on the total with tax of a long table."""
    print("| File | Rows | Right | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|---|---|")
    long = job("", "arithmetic", *RULES["arithmetic"]["total with tax"], Random(0), LONG)
    for suffix in (".csv", ".xlsx"):
        table, copy = folder / f"long{suffix}", folder / f"copy{suffix}"
        write(table, long, numbers=True)
        command = [Path(sys.executable).with_name("glasswork"), "nvm", "fill", table]
        start = time.perf_counter()
        used = subprocess.check_output(
            [sys.executable, "-c", _MEASURE, *command, "--column", "out", "--to", copy]
        )
        seconds, (peak, cpu) = time.perf_counter() - start, map(float, used.split())
        pairs = zip(last_column(copy), long.wanted, strict=True)
        right = sum(as_number(got) == as_number(wanted) for got, wanted in pairs)
        print(f"| {suffix[1:]} | {LONG:,} | {right:,} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["prose", "tde", "own", "speed"])
    parser.add_argument("--held-out", action="store_true", help="Only the tasks that are held out.")
    parser.add_argument("--exports", action="store_true", help="Check formulas, SQL and Python.")
    parser.add_argument("--seed", type=int, default=0, help="For the rows of our own jobs.")
    options = parser.parse_args()
    for name in options.names:
        print(f"\n## {name}\n")
        with tempfile.TemporaryDirectory() as folder:
            if name == "speed":
                speed(Path(folder))
                continue
            jobs = own_jobs(options.seed) if name == "own" else public_jobs(name, options.held_out)
            quality([*jobs], options.exports, not options.held_out, Path(folder))


if __name__ == "__main__":
    main()
