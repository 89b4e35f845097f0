"""The common cardiovascular measurements, as `resources/vocabulary/quantities` describes them."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from hfsdr_core.schema.terms import read_tables


@dataclass(frozen=True)
class Unit:
    """A reading in this unit, times `factor` plus `offset`, is in the quantity's first unit."""

    name: str
    # Where the median of a clinic's adults may lie. A median in two units' spans, or in none,
    # does not tell the unit.
    usual: tuple[float, float]
    factor: float = 1.0
    offset: float = 0.0
    spellings: str = ""  # other ways to write it, separated by spaces


@dataclass(frozen=True)
class Quantity:
    """Something that clinics measure or ask about, with the headers that name it."""

    key: str
    label: str
    names: str  # phrases for the whole header without its unit, in the notation of `terms`
    units: tuple[Unit, ...] = ()  # none for a category
    possible: tuple[float, float] | None = None  # in the first unit
    direction: int = 0  # 1 if more of it (or "yes") is known to raise risk, -1 if to lower it
    zero_is_missing: bool = False  # laboratories write 0 for a test that was not done
    taken: Literal["asked", "bedside", "test"] = "test"
    has_kinds: bool = False  # its codes name kinds, so 0 and 1 are no answer of no and yes
    reversed_by_illness: bool = False  # after an infarct, its effect may well run backwards
    frame: str = "{}"  # what may stand around any of its names


def _quantity(key: str, table: dict[str, Any]) -> Quantity:
    """Return a quantity from its table, in which each key that is no field is a language."""
    listed = table.pop("units", [])
    in_blood, yes_no = table.pop("in_blood", False), table.pop("yes_no", False)
    own = {each.name: table.pop(each.name) for each in fields(Quantity) if each.name in table}
    names, frame = ",".join(table.values()), "{}"
    if in_blood:
        frame, own["zero_is_missing"] = "(serum|plasma|blood|fasting)…{}(level)?", True
    if yes_no:
        frame = "(has|is|prevalent)?{}(y(es)?(per)?no?)?"
    if "possible" in own:
        own["possible"] = tuple(own["possible"])
    units = tuple(_unit(listed[0]["usual"], **each) for each in listed)
    return Quantity(key, names=names, frame=frame, units=units, **own)


def _unit(first: list[float], name: str, divisor: float | None = None, **rest: Any) -> Unit:
    """Return a unit, whose usual span is that of the `first` unit unless it has its own."""
    factor = 1 / divisor if divisor else rest.pop("factor", 1.0)
    low, high = rest.pop("usual", None) or (first[0] / factor, first[1] / factor)
    return Unit(name, (low, high), factor, **rest)


KNOWN = tuple(_quantity(key, table) for key, table in read_tables("quantities").items())
