"""The unit of a reading that names none: the country's own, unless the number cannot be in it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.countries import find_country
from hfsdr_core.model.model import Model
from hfsdr_core.schema.units import to_model_unit, units_of
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.review.facts import asked_for


def with_local_units(
    model: Model, matches: Sequence[Match], middle_of: Callable[[int], float], country: str = ""
) -> list[Match]:
    """Give a unit to each of `asked_for` that has none, going by its column's `middle_of`.

    A trained model's own inputs keep the units that it was trained in.
    """
    code = model.country or country
    found = find_country(code) if code and model.equation else None
    settled = list(matches)
    for place, (needed, match) in enumerate(zip(asked_for(model), matches, strict=False)):
        if match.column is None or match.unit or match.confirmed or match.derivation:
            continue
        local = found.units.get(needed.measurement.quantity or "") if found else None
        if not local and place < len(model.measurements):
            continue
        middle = middle_of(match.column)
        unit = _likelier(needed, middle, local, is_local=True) if local else None
        if place >= len(model.measurements):  # Nobody is asked about what only the review takes.
            for other in units_of(needed.measurement)[1:2]:
                unit = unit or _likelier(needed, middle, other, is_local=False)
        settled[place] = replace(match, unit=unit)
    return settled


def _likelier(needed: Input, number: float, other: str, *, is_local: bool) -> str | None:
    """Return `other` if the number is in that unit, and None if it is in the input's own."""
    low, high = needed.trained or (-math.inf, math.inf)
    converted = to_model_unit(needed.measurement, number, other)
    if is_local and (low <= converted <= high or not number > 0):
        return other
    if low <= number <= high or not min(number, converted) > 0:
        return None
    own, others = (abs(math.log(each / needed.usual)) for each in (number, converted))
    return other if others < own else None
