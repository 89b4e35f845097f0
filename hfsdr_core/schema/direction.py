"""Which way a measurement is known to move cardiovascular risk."""

from collections.abc import Iterable

from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.spelling import NO, YES, category_key
from hfsdr_core.schema.vocabulary import QUANTITIES


def known_direction(measurement: Measurement) -> int:
    """1 if risk is known to rise with the value, -1 if to fall, and 0 if nothing is known.

    A category's value is its level's index, so it has a direction only if its levels are plainly
    in order: no then yes, or the grades of something that can be measured.
    """
    quantity = QUANTITIES.get(measurement.quantity or "")
    if quantity is None:
        return 0
    if measurement.kind is Kind.NUMBER:
        return quantity.direction
    keys = [category_key(level.shown) for level in measurement.levels]
    if quantity.units and all(key.isdigit() for key in keys):
        return quantity.direction
    sides = [key in (*YES, "1") for key in keys if key in (*YES, *NO, "0", "1")]
    if len(keys) == 2 and sorted(sides) == [False, True]:
        return quantity.direction if sides[1] else -quantity.direction
    return 0


def direction_cautions(effects: Iterable[tuple[Measurement, float]]) -> tuple[str, ...]:
    """A sentence for each input whose effect in a model runs against clinical knowledge.

    An effect is the change in risk from a low value to a high one, or from a category's first
    level to its last. Pass 0 for one too small to speak of.
    """
    cautions = []
    for measurement, effect in effects:
        if effect * known_direction(measurement) >= 0:
            continue
        if measurement.kind is Kind.CATEGORY:
            first, last = measurement.levels[0].shown, measurement.levels[-1].shown
            change = f"{measurement.shown} = {last}, rather than {first},"
        else:
            change = f"a higher value of {measurement.shown}"
        cautions.append(
            f"In this model {change} goes with {'higher' if effect > 0 else 'lower'} risk, which "
            "runs against clinical knowledge. It may reflect who was referred or treated, or how "
            "the column was recorded; it is no ground for advice to a patient."
        )
    return tuple(cautions)
