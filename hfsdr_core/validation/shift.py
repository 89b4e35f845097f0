"""How a model's inputs among new patients differ from those that it was trained on."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.evaluation.disclosure import rounded
from hfsdr_core.evaluation.summary import percent
from hfsdr_core.model.card import QUANTILE_RANKS, Input, ModelCard
from hfsdr_core.model.provenance import Published
from hfsdr_core.schema.columns import Kind

# A difference must be large enough to matter, and too large to be the luck of the sample.
_NOTABLE_DEVIATIONS = 0.25
_NOTABLE_SHARE = 0.1
_NOTABLE_MISSING = 0.2
_STANDARD_ERRORS = 3


class ShiftKind(StrEnum):
    ABSENT = "not measured"
    BOTH = "shifted, and often missing"
    MORE_MISSING = "often missing"
    SHIFTED = "shifted"
    SIMILAR = "similar"
    MEASURED = "measured"  # and with nothing to be compared with


@dataclass(frozen=True)
class Shift:
    """How one input differs between new patients and those of training."""

    column: str
    label: str
    change: ShiftKind
    before: str  # in training, in words
    after: str
    missing: float  # the share of the new patients


def shifts(card: ModelCard, values: Floats) -> tuple[Shift, ...]:
    """Return one for each input of (rows, inputs) values, the most changed first."""
    pairs = zip(card.inputs, values.T, strict=True)
    if isinstance(card.development, Published):
        found = [_description(needed, column) for needed, column in pairs if not needed.optional]
    else:
        described, trained_on = card.evidence.characteristics, card.study.training_rows
        missing = {each.column: each.missing / described.rows for each in described.columns}
        found = [
            _shift(needed, column, trained_on, missing.get(needed.measurement.name, 0.0))
            for needed, column in pairs
        ]
    return tuple(sorted(found, key=lambda shift: list(ShiftKind).index(shift.change)))


def _description(needed: Input, values: Floats) -> Shift:
    """Describe an equation's input. Its own patients are not known, so no shift can be."""
    shift = _shift(needed, values, trained_on=1, missing_before=0.0)
    change = ShiftKind.MORE_MISSING if shift.missing > _NOTABLE_MISSING else ShiftKind.MEASURED
    return replace(shift, change=ShiftKind.ABSENT if shift.missing == 1 else change, before="")


def _shift(needed: Input, values: Floats, trained_on: int, missing_before: float) -> Shift:
    measurement, known = needed.measurement, values[~np.isnan(values)]
    missing = 1 - len(known) / len(values)
    luck = _STANDARD_ERRORS * np.sqrt(1 / max(len(known), 1) + 1 / trained_on)
    compare = _categories if measurement.kind is Kind.CATEGORY else _numbers
    shifted, before, after = compare(needed, known, luck)
    if not len(known):
        change, after = ShiftKind.ABSENT, ""
    elif missing - missing_before > _NOTABLE_MISSING:
        change = ShiftKind.BOTH if shifted else ShiftKind.MORE_MISSING
    else:
        change = ShiftKind.SHIFTED if shifted else ShiftKind.SIMILAR
    return Shift(measurement.name, measurement.shown, change, before, after, missing)


def _numbers(needed: Input, known: Floats, luck: float) -> tuple[bool, str, str]:
    """Compare numbers by the mean gap between quantiles, which sees spread as well as centre."""
    before = np.array(needed.quantiles)
    after = np.quantile(known, QUANTILE_RANKS) if len(known) else before

    def words(quantiles: Floats) -> str:
        readings, unit = in_everyday_unit(needed.measurement, quantiles)
        low, median, high = map(rounded, np.interp([0.25, 0.5, 0.75], QUANTILE_RANKS, readings))
        return f"{median:g} ({low:g} to {high:g}) {unit}".rstrip()

    gap = np.abs(after - before).mean()
    return gap > max(_NOTABLE_DEVIATIONS, luck) * before.std(), words(before), words(after)


def _categories(needed: Input, known: Floats, luck: float) -> tuple[bool, str, str]:
    """Compare categories by the level whose share moved most."""
    before = np.array(needed.shares) / sum(needed.shares)
    after = np.bincount(known.astype(int), minlength=len(before)) / max(len(known), 1)
    moved = np.abs(after - before)
    shifted = (moved > np.maximum(_NOTABLE_SHARE, luck * np.sqrt(before * (1 - before)))).any()
    # Two levels move by as much as each other: the later is usually the "yes".
    level = 1 if len(before) == 2 else int(moved.argmax())
    name = needed.measurement.levels[level].shown
    return shifted, f"{name}: {percent(before[level])}", f"{name}: {percent(after[level])}"
