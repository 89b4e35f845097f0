"""The built-in equations, by name or by an address such as `eq:score2:low`."""

import tomllib
from functools import cache
from os import PathLike
from typing import Any

import msgspec

from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.equations.countries import find_country
from hfsdr_core.model.equations.equation import PREFIX, Equation
from hfsdr_core.schema.spelling import find_name
from resources.bundled import EQUATIONS

# The more recent come first, which is the order in which another equation is proposed.
_TABLES = ("prevent", "score2", "who", "pce", "framingham")


@cache
def equations() -> dict[str, Equation]:
    """Return every equation by its name."""
    found = {}
    for table in _TABLES:
        shared = tomllib.loads((EQUATIONS / f"{table}.toml").read_text(encoding="utf-8"))
        described: dict[str, dict[str, Any]] = {}
        for name, own in shared.pop("equations").items():
            described[name] = _overlaid(
                described[own.pop("like")] if "like" in own else shared, own
            )
            found[name] = msgspec.convert(
                described[name] | {"name": name, "table": table}, Equation
            )
    return found


def is_address(path: str | PathLike[str]) -> bool:
    """Return whether this names a published equation, where a model's file might be named."""
    return str(path).lower().startswith(PREFIX)


@cache
def find_equation(address: str) -> Equation:
    """Return the equation at `eq:NAME`, or at `eq:NAME:PLACE` for one region or country."""
    name, _, place = address[len(PREFIX) :].partition(":")
    equation = equations().get(name.lower())
    if equation is None:
        raise InputError(
            f"There is no published equation {quoted(name)}.",
            f"The equations are {listed((PREFIX + each for each in equations()), 30)}.",
        )
    return equation.in_region(_region(equation, place)) if place else equation


def over_each_horizon(equation: Equation) -> list[Equation]:
    """Return the equations of this one's outcome that take the same inputs, itself among them."""
    return [
        each.in_region(equation.region)
        for each in equations().values()
        if (each.family, each.events, each.required)
        == (equation.family, equation.events, equation.required)
    ]


def _overlaid(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Return `base` with `own` laid over it. A table of its own adds to the one beneath."""
    return base | {
        key: base.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in own.items()
    }


def _region(equation: Equation, place: str) -> str:
    regions = list(equation.regions)
    if not regions:
        raise InputError(f"{equation.title} has no regions.", f"Name it as {equation.address}.")
    if (at := find_name(place, regions)) is not None:
        return regions[at]
    if (country := find_country(place)) and (region := country.region_for(equation)):
        return region
    raise InputError(
        f"{equation.title} has no region for {quoted(place)}.",
        f"Give a country that it covers, or one of its regions: {listed(regions, 30)}.",
    )
