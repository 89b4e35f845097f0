"""Notices a whole column that is in another unit, or another coding, than the model's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.reading import State
from hfsdr_core.schema.spelling import find_name, parse_number
from hfsdr_core.schema.units import (
    fitting_units,
    from_model_unit,
    likely_unit,
    unit_named,
    units_of,
)
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.scoring.faults import better_unit, far_outside, rounded_text
from hfsdr_core.scoring.matching.match import Match, all_parts

if TYPE_CHECKING:  # It brings in Arrow, which one typed patient does without.
    from hfsdr_core.tables.reading.column import Column

SAME = "same"  # stated in place of a unit: the values are on the scale of the training table

_SAMPLE_CELLS = 20_000
_COMMON = 0.15  # a code's share of the patients
_ENOUGH_ROWS = 10  # to judge a column by its numbers alone, without clinical knowledge


@dataclass(frozen=True)
class Misfit:
    """A column whose values do not suit the model's unit or codes."""

    needed: Input
    middle: float = np.nan  # of the values as they stand
    read_as: str | None = None
    unit: str | None = None  # the one that they fit, if any is known
    header: str = ""  # of the file's column, where that is known

    def __str__(self) -> str:
        measurement = self.needed.measurement
        name = quoted(self.header or measurement.name)
        if measurement.levels:
            return (
                f"{name} seems to be coded differently: many of its codes are "
                f"none of the model's ({listed(level.value for level in measurement.levels)}), so "
                "those that are may mean something else."
            )
        if measurement.kind is Kind.TEXT:
            return (
                f"{name} is empty in every row, which would mean that nobody has any of its items."
            )
        if not self.needed.quantiles:
            return (
                f"{name} does not say whether it is in {self.read_as} or in "
                f"{self.unit}, and its values of about {rounded_text(self.middle)} may be either."
            )
        usual = self.needed.usual
        expected = f"{rounded_text(usual)} {measurement.unit or ''}".rstrip()
        known = f"was about {expected} in the model's patients"
        if self.needed.nominal:
            known = f"is usually about {expected}"
        return (
            f"{name} seems to be in {self.unit or 'another unit'}: it is about "
            f"{rounded_text(self.middle)} here, and {known}."
        )


class WrongUnit(InputError):
    def __init__(self, misfits: Sequence[Misfit]) -> None:
        super().__init__(" ".join(map(str, misfits)), " ".join(map(_remedy, misfits)))
        self.misfits = tuple(misfits)


class _Codes:
    """Watches a category's codes for a shift, such as 0/1 in a file for a model of 1/2."""

    def __init__(self, needed: Input) -> None:
        self._needed = needed
        ends = 0, len(needed.shares) - 1
        self._unseen = {end for end in ends if needed.shares[end] >= _COMMON}
        self._known = self._unknown = 0

    def add(self, values: Floats, states: Integers) -> None:
        if self._unseen:
            self._unseen = {end for end in self._unseen if not (values == end).any()}
            self._known += int((states == State.FINE.value).sum())
            self._unknown += int((states == State.UNKNOWN.value).sum())

    def misfit(self) -> Misfit | None:
        """Return a misfit if a common code at one end is absent, and unknown ones replace it."""
        filled = self._known + self._unknown
        shifted = self._unseen and self._known and self._unknown >= _COMMON * filled
        return Misfit(self._needed) if shifted and filled >= 2 * _ENOUGH_ROWS else None


class UnitGuard:
    """Keeps an evenly spaced sample of a stream of rows, so that a sorted file misleads nobody.

    It passes over a column whose unit the user has confirmed, and an input that is worked out.
    """

    def __init__(self, model: Model, matches: Sequence[Match], names: Sequence[str]) -> None:
        self._inputs, self._matches, self._names = model.card.inputs, matches, names
        trusted = [bool(match.confirmed or match.derivation) for match in matches]
        self._watched = [
            place
            for place, needed in enumerate(self._inputs)
            if needed.trained and not trusted[place]
        ]
        self._most = max(_SAMPLE_CELLS // len(self._inputs), 500)
        # A column has its own sample, as it may be blank in nearly every row.
        self._samples: dict[int, Floats] = {place: np.empty(0) for place in self._watched}
        self._strides = dict.fromkeys(self._watched, 1)
        self._seen = dict.fromkeys(self._watched, 0)
        self._codes = {
            place: _Codes(needed)
            for place, needed in enumerate(self._inputs)
            if _is_coded(needed.measurement) and not trusted[place]
        }

    def add(self, values: Floats, states: Integers | None = None) -> None:
        """Take in some rows. Given their states, or faults, it watches categories' codes too."""
        if states is not None:
            for place, codes in self._codes.items():
                codes.add(values[:, place], states[:, place])
        for place in self._watched:
            column, stride = values[:, place], self._strides[place]
            column = column[~np.isnan(column)]
            sample = np.append(self._samples[place], column[-self._seen[place] % stride :: stride])
            while len(sample) > self._most:
                sample, stride = sample[::2], 2 * stride
            self._samples[place], self._strides[place] = sample, stride
            self._seen[place] += len(column)

    def misfits(self) -> list[Misfit]:
        found = [
            (place, _misfit(self._inputs[place], sample, self._matches[place].unit))
            for place, sample in self._samples.items()
        ]
        found += [(place, codes.misfit()) for place, codes in self._codes.items()]
        return [
            replace(misfit, header=self._names[self._matches[place].column or 0])
            for place, misfit in found
            if misfit
        ]

    def check(self) -> None:
        if misfits := self.misfits():
            raise WrongUnit(misfits)


def unstated_units(
    model: Model, matches: Sequence[Match], names: Sequence[str], numbers: Callable[[int], Floats]
) -> list[Misfit]:
    """Return the columns under another header, and the sources, whose unit could be another.

    The model's own patients cannot tell these: a source has none, and some units overlap.
    """
    found, inputs = [], {needed.measurement: needed for needed in model.card.inputs}
    for part, match in all_parts(model, matches).items():
        if match.column is None or match.derivation or match.unit or match.confirmed:
            continue
        needed, header = inputs.get(part), names[match.column]
        # Training settled the unit under its own header; an equation has only its exact names.
        settled = needed and find_name(part.name, [header]) == 0
        if len(units_of(part)) < 2 or (settled and (header == part.name or not model.equation)):
            continue
        values = numbers(match.column)
        fitting = [unit.name for unit in fitting_units(QUANTITIES[part.quantity or ""], values)]
        others = [unit for unit in fitting if unit != part.unit]
        if not others:
            continue
        middle, usual = float(np.nanmedian(values)), needed.quantiles if needed else ()
        # `UnitGuard` speaks up only for an input whose values are unusual.
        if part.unit in fitting or not usual or usual[0] <= middle <= usual[-1]:
            found.append(Misfit(Input(part), middle, part.unit, others[0], header))
    return found


def empty_lists(
    model: Model, matches: Sequence[Match], column_at: Callable[[int], "Column"]
) -> list[Misfit]:
    """Return the lists of diagnoses or drugs that a whole file lacks, as after a failed export."""
    lists = {
        match.derivation.sources[0]: column_at(match.column)
        for match in matches
        if match.column is not None and match.derivation and match.derivation.item
        if not match.sources[0].confirmed
    }
    return [
        Misfit(Input(source), header=column.name)
        for source, column in lists.items()
        if not column.filled and len(column.codes) >= 2 * _ENOUGH_ROWS
    ]


def confirm_unit(measurement: Measurement, match: Match, text: str) -> Match:
    """Return the match with the unit that the user typed, which may be SAME."""
    unit = None if text.strip().casefold() == SAME else unit_named(measurement, text)
    return replace(match, unit=unit, confirmed=True)


def _is_coded(measurement: Measurement) -> bool:
    codes = [parse_number(level.value) for level in measurement.levels]
    return bool(codes) and not np.isnan(codes).any()


def _misfit(needed: Input, values: Floats, read_as: str | None) -> Misfit | None:
    if not len(values):
        return None
    middle = float(np.sort(values)[len(values) // 2])
    if needed.quantiles[0] <= middle <= needed.quantiles[-1]:
        return None
    measurement = needed.measurement
    typed = from_model_unit(measurement, middle, read_as)
    unit = likely_unit(measurement, values) if read_as in (None, measurement.unit) else None
    if unit is None and len(values) >= _ENOUGH_ROWS:
        unit = better_unit(needed, typed, read_as)
    # Impossible values need no guard: none of them is scored.
    strange = far_outside(needed, values) & ~outside_range(measurement, values)
    if unit or (len(values) >= _ENOUGH_ROWS and strange.mean() > 0.5):
        return Misfit(needed, typed, read_as or measurement.unit, unit)
    return None


def _remedy(misfit: Misfit) -> str:
    measurement = misfit.needed.measurement

    def option(unit: str) -> str:
        pair = f"{measurement.name}={unit}"
        return f"--unit {pair}" if measurement.name.isidentifier() else f'--unit "{pair}"'

    convert = f"Add {option(misfit.unit)} to convert it" if misfit.unit else "Mend it first"
    return f"{convert}, or give {option(misfit.read_as or SAME)} if it is right as it stands."
