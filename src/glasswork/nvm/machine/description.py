"""A machine as data: layers, and the pathways between them. Every engine is built from this."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import attrs
from attrs.validators import deep_iterable, ge, gt, in_, instance_of, le, lt, optional

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import AnyPath, read_toml
from glasswork.core.settings import check_choice, from_table
from glasswork.nvm.machine import map_kinds
from glasswork.nvm.machine.symbols import BLANK, Value

MAX_LAYERS, MAX_UNITS = 24, 4096
KEYWORDS = frozenset(
    {"blank", "elif", "else", "emit", "goto", "halt", "hold", "if", "last", "learn", "pass"}
)
NAME = re.compile(r"[A-Za-z_][\w\[\]]*", re.ASCII)


def _name(_: object, field: "attrs.Attribute[Any]", name: object) -> None:
    if not isinstance(name, str) or not NAME.fullmatch(name) or name in KEYWORDS:
        raise InputError(f"{quote(name)} cannot be a {field.name}; use a word such as tmp")


def _frozen(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(items)


def _pairs(pairs: Mapping[Any, Any] | Iterable[Any] | None) -> tuple[tuple[str, str], ...] | None:
    items = pairs.items() if isinstance(pairs, Mapping) else pairs
    return None if items is None else tuple((str(key), str(value)) for key, value in items)


@attrs.frozen
class Layer:
    """A register of neurons, whose pattern of activity stands for one value.

    Args:
        name: The word that programs call it by.
        size: The number of neurons. By default, as many as its codes need.
        holds: "symbols", or "positions" on a tape.
        start: The symbol that it holds before the first tick. By default, the blank.
        cell: Whether it mirrors the memory in its first pathway. Programs then read and assign it
            as if it were that memory's current entry.
        load: Whether that memory starts as a copy of the input.

    Examples:
        >>> nvm.Layer("count", start=0).first_value
        '0'
    """

    name: str = attrs.field(validator=_name)
    size: int | None = attrs.field(
        default=None, validator=optional([instance_of(int), ge(1), le(MAX_UNITS)])
    )
    holds: str = attrs.field(
        default="symbols", validator=in_(("symbols", "positions")), kw_only=True
    )
    start: str = attrs.field(default=BLANK, converter=str, kw_only=True)
    cell: bool = attrs.field(default=False, validator=instance_of(bool), kw_only=True)
    load: bool = attrs.field(default=False, validator=instance_of(bool), kw_only=True)

    @property
    def first_value(self) -> Value:
        """What the layer holds before the first tick."""
        return 0 if self.holds == "positions" else self.start


@attrs.frozen(cache_hash=True)
class Pathway:
    """A weight matrix W between two layers. When its gate opens, target = tanh(W source) (Eq. 2).

    Where `map` takes a `value` or `pairs` and none is given, this stands for the whole family, and
    a program picks its members.

    Args:
        target: The layer that recalls.
        source: The layer that it recalls from.
        map: The associations that W starts with: "same", "blank", "constant", "last", "next",
            "previous", "table", "add", "multiply", "divide", "remainder", "sum", "difference" or
            "product".
        value: The constant, the distance from the last position, or the number to calculate with.
        pairs: The entries of a table, from symbol to symbol.
        operand: The second layer of a sum, difference or product, which compiles into a loop.
        name: What programs call a table or a plastic pathway.
        plastic: Whether W can learn during a run (Eq. 3 and 5).

    Examples:
        >>> nvm.Pathway("i", "i", "add").is_family
        True
        >>> nvm.Pathway("a", "i", "blank", name="tape", plastic=True).template
        'tape[i]'
    """

    target: str = attrs.field(validator=instance_of(str))
    source: str = attrs.field(validator=instance_of(str))
    map: str = attrs.field(
        default="same", validator=lambda _, __, m: check_choice("map", m, map_kinds.BY_NAME)
    )
    value: Value | None = attrs.field(
        default=None, validator=optional(instance_of((str, int))), kw_only=True
    )
    pairs: tuple[tuple[str, str], ...] | None = attrs.field(
        default=None, converter=_pairs, kw_only=True
    )
    operand: str | None = attrs.field(default=None, validator=optional(_name), kw_only=True)
    name: str | None = attrs.field(default=None, validator=optional(_name), kw_only=True)
    plastic: bool = attrs.field(default=False, validator=instance_of(bool), kw_only=True)

    @property
    def kind(self) -> map_kinds.MapKind:
        """The record for the kind of map that `map` names."""
        return map_kinds.BY_NAME[self.map]

    @property
    def template(self) -> str:
        """The right-hand side that opens this pathway in a program, with `{value}` left in."""
        return (map_kinds.TABLE if self.name else self.kind).template.format(
            source=self.source, operand=self.operand, name=self.name, value="{value}"
        )

    @property
    def reads(self) -> tuple[str, ...]:
        """The layers that the result depends on."""
        return (self.source, self.operand) if self.operand else (self.source,)

    def depends_on(self, layer: str) -> bool:
        """Whether what it recalls, or learns, depends on what the layer with this name holds."""
        if self.plastic:
            return layer in (self.source, self.target)
        return layer in self.reads and not self.kind.ignores_source

    @property
    def is_family(self) -> bool:
        """Whether a program must still supply the value or the pairs."""
        if self.kind.takes == "pairs":
            return self.pairs is None
        return self.kind.takes_value and self.value is None

    @property
    def keeps(self) -> bool:
        """Whether recall leaves the layer as it was."""
        return self.source == self.target and self.kind is map_kinds.SAME and not self.plastic


@attrs.frozen(slots=False)
class Machine:
    """Layers and pathways. A layer recalls from its first pathway unless a program says otherwise.

    Args:
        layers: The registers.
        pathways: The weight matrices between them, with at least one into each layer.
        input: The layer that the environment writes to.
        output: The layer that the environment reads.
        codes: The patterns that stand for values: "hadamard" (orthogonal), or "random" signs.
        rule: How plastic pathways learn. "paper" is Eq. 5, ΔW = (atanh(y) − W x) xᵀ / (N ρ²).
            "linear" puts y atanh(ρ) / ρ for atanh(y), and so stays finite on noisy patterns.
        rho: The size ρ of each neuron's activity in a pattern.
        hold: Whether a gate can keep the input for another tick.

    Examples:
        >>> layers = [nvm.Layer("in"), nvm.Layer("out")]
        >>> pathways = [("in", "in", "blank"), ("out", "out", "blank"), ("out", "in")]
        >>> machine = nvm.Machine(layers, [nvm.Pathway(*pathway) for pathway in pathways])
        >>> [pathway.template for pathway in machine.incoming("out")]
        ['blank', 'in']
    """

    layers: tuple[Layer, ...] = attrs.field(
        converter=_frozen, validator=deep_iterable(instance_of(Layer))
    )
    pathways: tuple[Pathway, ...] = attrs.field(
        converter=_frozen, validator=deep_iterable(instance_of(Pathway))
    )
    input: str = attrs.field(default="in", kw_only=True)
    output: str = attrs.field(default="out", kw_only=True)
    codes: str = attrs.field(
        default="hadamard", validator=in_(("hadamard", "random")), kw_only=True
    )
    rule: str = attrs.field(default="paper", validator=in_(("paper", "linear")), kw_only=True)
    rho: float = attrs.field(default=0.99, validator=[gt(0), lt(1)], kw_only=True)
    hold: bool = attrs.field(default=True, validator=instance_of(bool), kw_only=True)

    def __attrs_post_init__(self) -> None:
        check_limit("the number of layers", len(self.layers), MAX_LAYERS)
        _check_distinct("layer", (layer.name for layer in self.layers))
        _check_distinct("pathway name", (p.name for p in self.pathways if p.name))
        _check_distinct("pathway", self.pathways)
        for name in (self.input, self.output):
            check_choice("layer", name, self.index)
            if self.holds_positions(name) or self.layer(name).cell:
                raise InputError(f"the layer {name} must be a plain register of symbols")
        for pathway in self.pathways:
            self._check_pathway(pathway)
        for layer in self.layers:
            self._check_layer(layer)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each layer's place in `layers`."""
        return {layer.name: i for i, layer in enumerate(self.layers)}

    @cached_property
    def rest(self) -> dict[str, Pathway]:
        """Each layer's first pathway."""
        return {pathway.target: pathway for pathway in reversed(self.pathways)}

    @cached_property
    def cells(self) -> list[str]:
        """The layers that mirror a memory."""
        return [layer.name for layer in self.layers if layer.cell]

    @property
    def learnable(self) -> list[str]:
        """The plastic pathways that a program opens with `learn`: all but those behind cells."""
        hidden = [self.rest[cell] for cell in self.cells]
        return [str(p.name) for p in self.pathways if p.plastic and p not in hidden]

    @property
    def loads_input(self) -> bool:
        """Whether the input is copied to a tape before a program starts."""
        return any(layer.load for layer in self.layers)

    @cached_property
    def can_wait(self) -> bool:
        """Whether a tick can pass without effect, as cells and chains of tests need."""
        reads_output = any(pathway.depends_on(self.output) for pathway in self.pathways)
        rest = self.rest.get(self.output)
        rests_blank = rest is not None and rest.kind is map_kinds.CLEAR
        return self.hold and rests_blank and not reads_output

    def layer(self, name: str) -> Layer:
        """The layer with this name."""
        return self.layers[self.index[name]]

    def holds_positions(self, name: str) -> bool:
        """Whether the layer with this name is a head."""
        return self.layer(name).holds == "positions"

    def incoming(self, name: str) -> list[Pathway]:
        """The pathways into a layer."""
        return [pathway for pathway in self.pathways if pathway.target == name]

    def to_table(self) -> dict[str, Any]:
        """The description as plain data, without default values."""
        return attrs.asdict(self, filter=lambda field, value: value != field.default)

    @classmethod
    def from_table(cls, table: Mapping[str, Any], where: str = "machine") -> Self:
        """The inverse of `to_table`."""
        parts = dict(table)
        for key, kind in (("layers", Layer), ("pathways", Pathway)):
            if isinstance(rows := table.get(key), list | tuple):
                parts[key] = [
                    from_table(kind, row, f"{where}, {key[:-1]} {i}")
                    for i, row in enumerate(rows, 1)
                ]
        return from_table(cls, parts, where)

    @classmethod
    def read(cls, path: AnyPath) -> Self:
        """Read a description from a TOML file."""
        return cls.from_table(read_toml(path), str(path))

    def _check_pathway(self, pathway: Pathway) -> None:
        for name in (pathway.target, *pathway.reads):
            check_choice("layer", name, self.index)
        kind, to_positions = pathway.kind, self.holds_positions(pathway.target)
        if not kind.suits(self.holds_positions(pathway.source), to_positions):
            fault = f"the map {kind.name} does not suit what these layers hold"
        elif (pathway.plastic or kind.takes == "pairs") and not pathway.name:
            fault = "a plastic pathway or a table needs a name"
        elif pathway.is_family and (pathway.plastic or (kind.takes_value and pathway.name)):
            fault = "a named or plastic pathway needs its value or pairs"
        elif (kind.takes == "layer") != bool(pathway.operand):
            fault = "a sum, difference or product needs an operand, and nothing else has one"
        elif pathway.operand and (pathway.name or pathway.target in self.cells):
            fault = "with an operand, it can neither have a name nor go to a cell"
        elif pathway.operand and not self.can_wait:
            fault = "an operand needs a machine that can wait"
        elif pathway.pairs is not None and kind.takes != "pairs":
            fault = "only a table has pairs"
        elif pathway.value is not None and not kind.takes_value:
            fault = f"the map {kind.name} takes no value"
        elif isinstance(pathway.value, str) and (kind.takes != "symbol" or to_positions):
            fault = "its value must be a whole number"
        elif kind.divides and pathway.value == 0:
            fault = "it divides by zero"
        else:
            return
        raise InputError(f"the pathway from {pathway.source} to {pathway.target}: {fault}")

    def _check_layer(self, layer: Layer) -> None:
        rest = self.rest.get(layer.name)
        if rest is None or rest.is_family or rest.operand:
            fault = "needs a first pathway that is fully given, such as one from itself"
        elif layer.cell and not (rest.plastic and self.index[rest.source] < self.index[layer.name]):
            fault = "is a cell, so its first pathway must be plastic and come from an earlier layer"
        elif layer.cell and (rest.source == self.input or not self.can_wait):
            fault = (
                "is a cell, which needs the hold gate, an address other than the input, "
                "and an output that rests blank and is never read"
            )
        elif layer.load and not (layer.cell and self.holds_positions(rest.source)):
            fault = "loads the input, so it must be a cell that a layer of positions addresses"
        elif layer.holds == "positions" and (layer.start or layer.load):
            fault = "holds positions, so it can have neither start nor load"
        else:
            return
        raise InputError(f"the layer {layer.name} {fault}")


@cache
def general_machine() -> Machine:
    """The machine that learners use unless told otherwise."""
    return Machine.read(Path(__file__).with_name("general.toml"))


def _check_distinct(what: str, items: Iterable[object]) -> None:
    for item, count in Counter(items).items():
        if count > 1:
            raise InputError(f"the {what} {item} is given {count} times")
