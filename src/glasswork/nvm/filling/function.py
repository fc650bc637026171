"""A function that fills a column: its term, what it is given, and the evidence for it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import attrs

from glasswork.core.errors import InputError, quote
from glasswork.core.headers import key
from glasswork.nvm.filling.column import Column, View
from glasswork.nvm.filling.lookups import Lookup
from glasswork.nvm.synthesis.text.steps import Fit, calls_in
from glasswork.nvm.synthesis.text.tidying import tidy
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.storing import from_plain, to_plain
from glasswork.nvm.terms.term import Constant, Term, Variable, variables
from glasswork.nvm.terms.types import INT, TEXT, list_of

MEMORISES = "the function may only memorise the typed cells"
_TYPES = {"column": list_of(TEXT), "row": INT}
_SHOWN_ENTRIES = 3


class Input(NamedTuple):
    """A parameter: the title of its column, and what it is given of that."""

    title: str
    view: View


@attrs.frozen
class Scope:
    """What the names in some terms stand for: `inputs` from the table, and `lookups`."""

    inputs: Mapping[str, Input]
    lookups: Mapping[str, Lookup] = attrs.Factory(dict)

    def of(self, *terms: Term) -> "Scope":
        """The part that some terms use."""
        names = {each.name for term in terms for each in variables(term) if not each.depth}
        inputs = {name: each for name, each in self.inputs.items() if name in names}
        return Scope(inputs, {name: each for name, each in self.lookups.items() if name in names})

    @property
    def titles(self) -> list[str]:
        """Those of the columns that are read."""
        return [*dict.fromkeys(each.title for each in self.inputs.values() if each.view != "row")]

    @property
    def cells(self) -> list[str]:
        """The names that stand for a cell of the row itself."""
        return [name for name, each in self.inputs.items() if each.view not in ("row", "column")]

    def rows(self, column: Column, rows: Sequence[int], terms: Sequence[Term] = ()) -> Rows:
        """Some rows of a table. What the `terms` take from other rows is worked out at once."""
        given: dict[Term, Sequence[Any]] = {}
        everything = range(len(column.table.rows))
        for name, (title, view) in self.inputs.items():
            if view == "row":
                given[Variable(name)] = rows
            elif view == "column":
                cells = column.cells(place_of(column, title), "stored", everything)
                given[Variable(name)] = [cells] * len(rows)
            else:
                given[Variable(name)] = column.cells(place_of(column, title), view, rows)
        given |= {Variable(n): [each.entries] * len(rows) for n, each in self.lookups.items()}
        calls = dict.fromkeys(each for whole in terms for each in calls_in(whole))
        for term in calls if rows else ():
            if term.primitive.kernel and "row" in term.primitive.names:
                first, _, *others = term.arguments
                fixed = (
                    a.value if isinstance(a, Constant) else given[a][0] for a in (first, *others)
                )
                results = term.primitive.kernel(*fixed)
                given[term] = [results[k] for k in rows]
        return Rows(given, len(rows))


def titles_of(column: Column) -> list[str]:
    """The title of each column. One that an earlier column has too is given its number."""
    titles = [*map(column.table.title, range(len(column.table.header)))]
    keys = [*map(key, titles)]
    return [t if keys.index(keys[k]) == k else f"{t} ({k + 1})" for k, t in enumerate(titles)]


def place_of(column: Column, title: str) -> int:
    """The column with a title, which a saved function may ask of any table."""
    keys = [*map(key, titles_of(column))]
    if key(title) not in keys or keys.index(key(title)) == column.place:
        raise InputError(
            f"{column.table.source}: the function reads a column named {quote(title)}, and the "
            f"header is {quote(', '.join(column.table.header), 120)}; give a column that name"
        )
    return keys.index(key(title))


@attrs.frozen
class Evidence:
    """What the typed rows say of a function, and so where it can be relied on.

    Attributes:
        rivals: Other terms that fit, with the bits by which each is less likely. 0 is a tie.
        forms: For each parameter, and under "" for the result, the few forms that typed rows have.
        unseen: The titles of the columns that were empty in every typed row.
        weakness: Why no cell can be relied on, if that is so.
        thin: The branches, counted from 0, that rest on too little.
        vouched: The kinds of row that can be relied on in spite of those two.
        effects: Those that the function has on some typed row, or None if that is not known.
    """

    rivals: Sequence[Fit] = ()
    forms: Mapping[str, Mapping[str, str]] = attrs.Factory(dict)
    unseen: Sequence[str] = ()
    weakness: str = ""
    thin: Sequence[int] = ()
    vouched: Sequence[str] = ()
    effects: Sequence[str] | None = None


@attrs.frozen(slots=False)
class Function:
    """`scope` covers the rivals too. `text` is the source of a function that its user wrote."""

    term: Term
    scope: Scope
    evidence: Evidence = Evidence()
    text: str = ""

    @cached_property
    def own(self) -> Scope:
        """What the term itself uses."""
        return self.scope.of(self.term)

    @property
    def terms(self) -> list[Term]:
        """The term, and then those of its rivals."""
        return [self.term, *(rival.term for rival in self.evidence.rivals)]

    def rows(self, column: Column, rows: Sequence[int]) -> Rows:
        """Some rows of a table, with what the term needs of them."""
        return self.own.rows(column, rows, [self.term])

    def source(self, whole: bool = True) -> str:
        """The text of the program. If it is not `whole`, its tables show only a few entries."""
        if self.text:
            return self.text
        inputs = self.own.inputs or {"row": Input("", "row")}
        types = [_TYPES.get(each.view, TEXT) for each in inputs.values()]
        head, mark, rest = source(tidy(self.term), [*inputs], types, TEXT).partition("def program(")
        tables = (_table(name, each.entries, whole) for name, each in self.own.lookups.items())
        return head + "".join(tables) + mark + rest

    def further_columns(self, rival: Term) -> list[str]:
        """The titles of the columns, of any table, that a rival reads and the function does not."""
        scope, own = self.scope.of(rival), self.own
        looked_up = [each.value for name, each in scope.lookups.items() if name not in own.lookups]
        return [title for title in scope.titles if title not in own.titles] + looked_up

    def private(self) -> Self:
        """The function with nothing of the columns that it does not read."""
        evidence = self.evidence
        kept = [each for each in evidence.rivals if not self.further_columns(each.term)]
        scope = self.scope.of(self.term, *(each.term for each in kept))
        return attrs.evolve(self, scope=scope, evidence=attrs.evolve(evidence, rivals=kept))

    def to_table(self) -> dict[str, Any]:
        """The function in JSON's types."""
        rivals = [[to_plain(term), bits] for term, bits in self.evidence.rivals]
        evidence = attrs.asdict(self.evidence, recurse=False) | {"rivals": rivals}
        return {
            "term": to_plain(self.term),
            "evidence": evidence,
            **attrs.asdict(self.scope, recurse=False),
        }

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """The inverse of `to_table`, for a function that has a term of this release."""
        inputs = {name: Input(*each) for name, each in table["inputs"].items()}
        lookups = {name: Lookup(*each) for name, each in table["lookups"].items()}
        rivals = [Fit(from_plain(term), bits) for term, bits in table["evidence"]["rivals"]]
        evidence = Evidence(**table["evidence"] | {"rivals": rivals})
        return cls(from_plain(table["term"]), Scope(inputs, lookups), evidence)


def _table(name: str, entries: Mapping[str, str], whole: bool) -> str:
    shown = [*entries.items()][: None if whole else _SHOWN_ENTRIES]
    lines = [f"    {given!r}: {found!r}," for given, found in shown]
    more = [f"    # and {len(entries) - len(shown):,} more"] * (len(shown) < len(entries))
    return "\n".join([f"{name} = {{", *lines, *more, "}\n\n\n"])
