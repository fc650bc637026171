"""Everyday jobs of an analyst on made-up tables. Plain Python gives each row's right cell.

A job names the columns of its table, and has a rule for the column to fill. The rule sees one row
`r`, whose `r.all` are all the rows and `r.above` those before it.
"""

from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal
from random import Random
from types import SimpleNamespace
from typing import Any, NamedTuple

ROWS, TYPED = 60, 5
ITEMS = ["Widget", "Bolt M8", "Gasket", "Cable 2m", "Valve", "Filter", "Pump", "Hose", "Clamp"]
WORDS = ["lighthouse", "marigold", "porcupine", "windmills", "saxophone", "blueprint", "juxtapose"]
ANIMALS = ["red fox", "grey heron", "barn owl", "pine marten", "sea otter", "roe deer", "wild cat"]
RATES = {
    "EUR": Decimal("1.08"),
    "GBP": Decimal("1.27"),
    "JPY": Decimal("0.0067"),
    "CHF": Decimal("1.13"),
}
PRODUCTS = {
    f"P-{100 + 7 * k}": (name, Decimal(395 + 731 * k) / 100) for k, name in enumerate(ITEMS)
}
LOOKUPS = {
    "sku": [["sku", "name", "list price"], *([k, n, f"{p:.2f}"] for k, (n, p) in PRODUCTS.items())],
    "currency": [["code", "per dollar"], *([code, str(rate)] for code, rate in RATES.items())],
}
LOOKUPS["line"] = LOOKUPS["sku"]


def cents(rng: Random, least: int, most: int) -> Decimal:
    return Decimal(rng.randint(100 * least, 100 * most)).scaleb(-2)


def day(rng: Random, year: int, days: int) -> date:
    return date(year, 1, 1) + timedelta(rng.randrange(days))


def clock(rng: Random, first: int, last: int) -> str:
    return f"{rng.randint(first, last):02}:{rng.randrange(0, 60, 5):02}"


COLUMNS: dict[str, Callable[[Random], Any]] = {
    "order": lambda rng: f"A{rng.randrange(10_000, 99_999)}",
    "item": lambda rng: rng.choice(ITEMS),
    "animal": lambda rng: rng.choice(ANIMALS),
    "region": lambda rng: rng.choice(["North", "South", "East", "West"]),
    "qty": lambda rng: rng.randint(1, 24),
    "price": lambda rng: cents(rng, 2, 900),
    "cost": lambda rng: cents(rng, 2, 400),
    "amount": lambda rng: cents(rng, 5, 3000),
    "budget": lambda rng: rng.randrange(500, 2500, 50),
    "discount": lambda rng: rng.choice([0, 5, 10, 15, 20, 25]),
    "postage": lambda rng: cents(rng, 3, 20),
    "celsius": lambda rng: Decimal(rng.randint(-150, 400)).scaleb(-1),
    "miles": lambda rng: Decimal(rng.randint(10, 5000)).scaleb(-1),
    "kg": lambda rng: rng.randint(48, 110),
    "metres": lambda rng: Decimal(rng.randint(150, 199)).scaleb(-2),
    "hours": lambda rng: rng.randint(30, 55),
    "exam": lambda rng: rng.randint(20, 100),
    "essay": lambda rng: rng.randint(20, 100),
    "oral": lambda rng: rng.randint(20, 100),
    "betrag": lambda rng: str(cents(rng, 5, 900)).replace(".", ","),
    "ordered": lambda rng: day(rng, 2023, 200),
    "shipped": lambda rng: day(rng, 2023, 200) + timedelta(200),
    "due": lambda rng: day(rng, 2023, 200) + timedelta(200),
    "born": lambda rng: day(rng, 1950, 18_000),
    "invoiced": lambda rng: f"{day(rng, 2024, 366):%d/%m/%Y}",
    "terms": lambda rng: rng.choice([7, 14, 30, 45, 60, 90]),
    "start": lambda rng: clock(rng, 6, 10),
    "end": lambda rng: clock(rng, 13, 19),
    "minutes": lambda rng: rng.randint(15, 400),
    "sku": lambda rng: rng.choice([*PRODUCTS]),
    "line": lambda rng: f"{rng.choice([*PRODUCTS])}/{rng.randint(1, 99)}",
    "currency": lambda rng: rng.choice([*RATES]),
    "word": lambda rng: rng.choice(WORDS),
    "first": lambda rng: rng.randint(1, 4),
    "length": lambda rng: rng.randint(2, 5),
}


def to(value: Any, places: int = 2, way: str = ROUND_HALF_UP) -> Decimal:
    return Decimal(value).quantize(Decimal(10) ** -places, way) + 0


def at(text: str) -> datetime:
    return datetime.strptime(text, "%H:%M")


def minutes(r: Any) -> int:
    return (at(r.end) - at(r.start)).seconds // 60


def age(born: date, on: date) -> int:
    return on.year - born.year - ((on.month, on.day) < (born.month, born.day))


def due(r: Any) -> str:
    return f"{datetime.strptime(r.invoiced, '%d/%m/%Y') + timedelta(r.terms):%d/%m/%Y}"


def alike(r: Any, rows: list[Any]) -> list[Decimal]:
    return [other.amount for other in rows if other.region == r.region]


D = Decimal
RULES: dict[str, dict[str, tuple[str, Callable[[Any], Any]]]] = {
    "arithmetic": {
        "line total": ("order item qty price", lambda r: r.qty * r.price),
        "total with tax": ("item qty price", lambda r: to(r.qty * r.price * D("1.0825"))),
        "discounted": (
            "item qty price discount",
            lambda r: to(r.qty * r.price * (100 - r.discount) / 100),
        ),
        "with postage": ("order qty price postage", lambda r: r.qty * r.price + r.postage),
        "net of tax": ("order amount", lambda r: to(r.amount / D("1.19"))),
        "margin": ("item price cost", lambda r: f"{to(100 * (r.price - r.cost) / r.price, 1)}%"),
        "unit price": ("item amount qty", lambda r: to(r.amount / r.qty)),
        "fahrenheit": ("region celsius", lambda r: to(r.celsius * D("1.8") + 32, 1)),
        "kilometres": ("order miles", lambda r: to(r.miles * D("1.609344"), 1)),
        "body mass": ("order kg metres", lambda r: to(r.kg / r.metres**2, 1)),
        "weighted mark": ("order exam essay", lambda r: D("0.7") * r.exam + D("0.3") * r.essay),
        "mean mark": ("order exam essay oral", lambda r: to(D(r.exam + r.essay + r.oral) / 3, 1)),
        "boxes": ("item budget qty", lambda r: to(D(r.budget) / r.qty, 0, ROUND_CEILING)),
        "decimal commas": (
            "item qty betrag",
            lambda r: str(r.qty * D(r.betrag.replace(",", "."))).replace(".", ","),
        ),
    },
    "comparisons": {
        "over budget": ("region amount budget", lambda r: "over" if r.amount > r.budget else "ok"),
        "pass mark": ("animal exam", lambda r: "pass" if r.exam >= 50 else "fail"),
        "overtime": ("animal hours", lambda r: max(r.hours - 40, 0)),
        "better mark": ("animal exam essay", lambda r: max(r.exam, r.essay)),
        "late": ("order due shipped", lambda r: "late" if r.shipped > r.due else "on time"),
    },
    "dates": {
        "days to ship": ("order ordered shipped", lambda r: (r.shipped - r.ordered).days),
        "due date": ("order invoiced terms", due),
        "age": ("animal born ordered", lambda r: age(r.born, r.ordered)),
        "shift": ("animal start end", lambda r: f"{minutes(r) // 60}:{minutes(r) % 60:02}"),
        "hours worked": ("animal start end", lambda r: to(D(minutes(r)) / 60)),
        "finish": (
            "order start minutes",
            lambda r: f"{at(r.start) + timedelta(minutes=r.minutes):%H:%M}",
        ),
    },
    "lookups": {
        "product name": ("order sku qty", lambda r: PRODUCTS[r.sku][0]),
        "priced line": ("order sku qty", lambda r: to(r.qty * PRODUCTS[r.sku][1])),
        "in dollars": ("order currency amount", lambda r: to(r.amount * RATES[r.currency])),
        "part of a key": ("order line", lambda r: PRODUCTS[r.line[:5]][0].upper()),
    },
    "other rows": {
        "running total": ("order amount", lambda r: r.amount + sum(o.amount for o in r.above)),
        "change": ("order amount", lambda r: r.amount - r.above[-1].amount if r.above else ""),
        "invoice number": ("item amount", lambda r: f"INV-{len(r.above) + 1:04}"),
        "rank": ("animal amount", lambda r: 1 + sum(o.amount > r.amount for o in r.all)),
        "region total": ("order region amount", lambda r: sum(alike(r, r.all))),
        "region count": ("order region amount", lambda r: len(alike(r, r.all))),
        "share": (
            "order amount",
            lambda r: f"{to(100 * r.amount / sum(o.amount for o in r.all))}%",
        ),
    },
    "mixtures": {
        "middle": ("word first length", lambda r: r.word[r.first - 1 :][: r.length]),
        "receipt": ("item qty price", lambda r: f"{r.qty} x {r.item} = ${r.qty * r.price:,}"),
        "waited": (
            "order ordered shipped",
            lambda r: f"{r.order}: {(r.shipped - r.ordered).days // 7} weeks",
        ),
        "labelled": ("sku region qty", lambda r: f"{PRODUCTS[r.sku][0]} ({r.region[0]})"),
    },
}


class Job(NamedTuple):
    """A table, each row's right cell, the rows that are typed, and a table to look up."""

    name: str
    kind: str
    header: list[str]
    rows: list[list[str]]
    wanted: list[str]
    typed: list[int]
    lookup: list[list[str]] | None = None


def job(name: str, kind: str, columns: str, rule: Callable, rng: Random, size: int = ROWS) -> Job:
    """The typed rows are the first five. A column of labels has each label twice among them."""
    header = columns.split()
    rows = [SimpleNamespace(**{c: COLUMNS[c](rng) for c in header}) for _ in range(size)]
    wanted = []
    for k, row in enumerate(rows):
        row.all, row.above = rows, rows[:k] if kind == "other rows" else ()
        wanted.append(str(rule(row)))
    known = [k for k, text in enumerate(wanted) if text]
    if len(labels := set(wanted)) == 2:
        known = [
            k for label in sorted(labels) for k in [n for n in known if wanted[n] == label][:2]
        ] + known
    cells = [[str(getattr(row, c)) for c in header] for row in rows]
    lookup = next((LOOKUPS[c] for c in header if c in LOOKUPS), None)
    return Job(name, kind, header, cells, wanted, sorted([*dict.fromkeys(known)][:TYPED]), lookup)


def own_jobs(seed: int = 0) -> Iterator[Job]:
    for kind, rules in RULES.items():
        for name, (columns, rule) in rules.items():
            yield job(name, kind, columns, rule, Random(f"{name} {seed}"))
