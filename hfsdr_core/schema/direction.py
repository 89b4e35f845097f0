"""Which way a measurement is known to move cardiovascular risk."""

from hfsdr_core.language import tr
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.spelling import NO, YES, category_key
from hfsdr_core.schema.vocabulary import QUANTITIES


def known_direction(measurement: Measurement) -> int:
    """Return 1 if risk is known to rise with the value, -1 if to fall, and 0 if neither.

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


def direction_caution(measurement: Measurement, raises_risk: bool) -> str:
    """Remark on an effect that is the opposite of the one seen in the general population."""
    if measurement.kind is Kind.CATEGORY:
        first, last = measurement.levels[0].shown, measurement.levels[-1].shown
        riskier, other = (last, first) if raises_risk else (first, last)
        effect = tr(
            "In this model the risk is higher where {name} is {riskier:quoted} than where it is "
            "{other:quoted}.",
            name=measurement.shown,
            riskier=riskier,
            other=other,
        )
    elif raises_risk:
        effect = tr("In this model the risk rises with {name}.", name=measurement.shown)
    else:
        effect = tr("In this model the risk falls as {name} rises.", name=measurement.shown)
    quantity = QUANTITIES.get(measurement.quantity or "")
    if quantity and quantity.reversed_by_illness:
        remark = tr(
            "That is often seen in patients who are already ill or frail, as after an infarct or "
            "in heart failure. If these patients were well, check the column."
        )
    else:
        remark = tr(
            "That runs against clinical knowledge. It may reflect who was referred or treated, or "
            "how the column was recorded."
        )
    return " ".join([effect, remark, tr("Do not base advice to a patient on it.")])
