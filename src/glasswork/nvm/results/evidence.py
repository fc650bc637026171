"""What is known about a learned program besides its text."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import attrs

from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.examples.values import from_literal, shown, spaced


@attrs.frozen
class Verdict:
    """How far to trust a program.

    Attributes:
        trust: "high" or "low".
        reasons: Why, in a user's words.
        bits: The size of the program, with any examples that it misses.
        listing_bits: The size of a mere list of the outputs.
    """

    trust: str
    reasons: Sequence[str]
    bits: float | None = None
    listing_bits: float | None = None

    @property
    def memorises(self) -> bool:
        """Whether the program is no shorter than a list of the outputs, and so shows no rule."""
        if self.bits is None or self.listing_bits is None:
            return False
        return self.trust == "low" and self.bits >= self.listing_bits

    def __str__(self) -> str:
        return f"{self.trust}: {'; '.join(self.reasons)}" if self.reasons else self.trust


@attrs.frozen
class Case:
    """The base of records about one input, whose values are as a user would give them.

    Symbols and columns of text are tuples of `str`. If the examples were `plain` values, so are
    these, and an input is a dict where the arguments have names.
    """

    VALUES: ClassVar[tuple[str, ...]]
    plain: bool = attrs.field(default=False, kw_only=True)

    def shown(self, name: str, longest: int = 24) -> str:
        """One of the values, for people to read."""
        value = getattr(self, name)
        if value is None and name != "wanted":
            return "no result"
        if not self.plain:
            return spaced(value, longest)
        if name == "input" and isinstance(value, dict):
            return ", ".join(f"{key}={shown(item, 4 * longest)}" for key, item in value.items())
        return shown(value, 4 * longest)

    def fields(self) -> dict[str, Any]:
        """The record as plain data."""
        names = [field.name for field in attrs.fields(type(self)) if field.name != "plain"]
        return {name: getattr(self, name) for name in names}

    def to_table(self) -> dict[str, Any]:
        """The record in JSON's types. Plain values are literals, as JSON has no tuples."""
        literals = {name: repr(getattr(self, name)) for name in self.VALUES if self.plain}
        return self.fields() | literals | {"plain": self.plain}

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """The inverse of `to_table`."""
        restore = from_literal if table.get("plain") else tuple
        values = {name: restore(table[name]) for name in cls.VALUES if table[name] is not None}
        return cls(**{**table, **values})


@attrs.frozen
class Question(Case):
    """An input whose output the examples leave open, with the model's answer and a rival's.

    Attributes:
        input: The input. With its true output it is one more example for `learn`.
        output: What the model's program gives, or None if it has no result.
        rival_output: What another program that fits the examples gives.
        rival: That program.
    """

    VALUES = ("input", "output", "rival_output")
    input: Any
    output: Any
    rival_output: Any = None
    rival: str | None = None

    @classmethod
    def of(
        cls,
        style: Style,
        given: Side,
        output: Side | None,
        rival_output: Side | None = None,
        rival: str | None = None,
    ) -> Self:
        """The question about an input and outputs that are in the form of the examples' own."""
        own, other = style.result(output), style.result(rival_output)
        return cls(style.given(given), own, other, rival, plain=style.plain)

    def shown(self, name: str, longest: int = 24) -> str:
        """One of the values. Beside a rival, None is a result rather than the lack of one."""
        is_none = self.rival is not None and getattr(self, name) is None
        return "None" if is_none else super().shown(name, longest)

    def __str__(self) -> str:
        answers = f"This program gives {self.shown('output')}"
        if self.rival or self.rival_output is not None:
            answers += f", and another that fits gives {self.shown('rival_output')}"
        return f"What should {self.shown('input', 200)} give? {answers}."


@attrs.frozen
class Suggestion:
    """A shorter program, which is right if the examples at `places` are mistakes."""

    program: str
    places: Sequence[str]

    def __str__(self) -> str:
        return (
            f"A smaller program misses only {', '.join(self.places)}. If those are mistakes, "
            f"mend them, or pass --errors {len(self.places)}.\n{self.program}"
        )
