"""Inputs that a table's lists of diagnoses and drugs can answer, however they are written."""

from collections.abc import Sequence

from hfsdr_core.model.model import Model
from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.schema.diagnoses import quantity_of_group
from hfsdr_core.schema.levels import is_yes_no
from hfsdr_core.scoring.matching.match import Match

Listed = tuple[int, str, str]  # a list's place, its header, and whether of diagnoses or drugs


def group_for(model: Model, measurement: Measurement) -> Derivation | None:
    """Return the group that answers an input: as in training, or else the one of that meaning."""
    stored = [each for each in model.card.derivations if each.makes == measurement.name]
    if stored:
        return stored[0] if stored[0].formula is Formula.GROUP else None
    if not (measurement.levels and is_yes_no(measurement)):
        return None
    for name, group in built_in_groups().items():
        # What a clinic called earlier disease may have been any part of it.
        same = name != "known_cvd" and measurement.quantity == (quantity_of_group(name) or "")
        if measurement.name == name if model.equation else same:
            subject = "drugs" if group.is_drug else "diagnoses"
            return Derivation(Formula.GROUP, measurement.name, (), name, subjects=(subject,))
    return None


def from_lists(
    group: Derivation,
    lists: Sequence[Listed],
    grouping: Grouping,
    beside: Sequence[tuple[Measurement, Match]] = (),
) -> Match | None:
    """Return the match that reads a group from lists, and from columns of yes and no `beside` them.

    There is none unless some list could say that a patient is not in the group.
    """
    telling = [each for each in lists if each[2] == group.subjects[0]]
    if not telling:
        return None
    lists = [*telling, *(each for each in lists if each not in telling)]
    derivation = Derivation(
        Formula.GROUP,
        group.makes,
        (*(Measurement(name, Kind.TEXT) for _, name, _ in lists), *(part for part, _ in beside)),
        group.item,
        subjects=(*(subject for *_, subject in lists), *[""] * len(beside)),
        grouping=group.grouping | grouping,
    )
    return Match.derived(
        derivation, [*(Match(at) for at, *_ in lists), *(own for _, own in beside)]
    )
