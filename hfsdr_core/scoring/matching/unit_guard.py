"""Asks about a whole column that may be in another unit than the one that it is read in."""

from collections.abc import Callable, Sequence

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.language import marked, tr, translated
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.model.plausibility import far_outside
from hfsdr_core.questions import Question
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.units import (
    fitting_units,
    from_model_unit,
    likely_unit,
    middle_of,
    to_model_unit,
    units_of,
)
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit
from hfsdr_core.scoring.faults import better_unit, rounded_text
from hfsdr_core.scoring.matching.answers import SAME, unit_answer
from hfsdr_core.scoring.matching.match import Match, all_parts, matching_topic

_SAMPLE_CELLS = 20_000
_ENOUGH_ROWS = 10  # to judge a column by its numbers alone, without clinical knowledge

OTHER_UNIT = matching_topic(
    "list-other-unit",
    marked(
        "{column:quoted} seems to be in {unit}: it is about {middle} here, and usually about "
        "{usual} {read_as}."
    ),
)
OTHER_SCALE = matching_topic(
    "list-other-scale",
    marked(
        "{column:quoted} seems to be in another unit: it is about {middle} here, and the model "
        "expects about {usual}."
    ),
    marked("If so, convert it in the file first."),
)
UNSTATED_UNIT = matching_topic(
    "list-unstated-unit",
    marked(
        "{column:quoted} does not say whether it is in {read_as} or in {unit}, and its values of "
        "about {middle} may be either."
    ),
)
CHANGED_UNIT = matching_topic(
    "list-changed-unit",
    marked(
        "{column:quoted} was in {read_as} last time, but today's values of about {middle} may be "
        "in {unit}."
    ),
)


class UnitGuard:
    """Keeps an evenly spaced sample of a stream of rows, so that a sorted file misleads nobody.

    It passes over a column whose unit the user has stated, and an input that is worked out.
    """

    def __init__(self, model: Model, matches: Sequence[Match], names: Sequence[str]) -> None:
        self._model, self._matches, self._names = model, matches, names
        watched = [
            place
            for place, (needed, match) in enumerate(zip(model.card.inputs, matches, strict=True))
            if needed.trained and not (match.confirmed or match.recalled or match.derivation)
        ]
        self._most = max(_SAMPLE_CELLS // len(matches), 500)
        # A column has its own sample, as it may be blank in nearly every row.
        self._samples: dict[int, Floats] = {place: np.empty(0) for place in watched}
        self._strides = dict.fromkeys(watched, 1)
        self._seen = dict.fromkeys(watched, 0)

    def add(self, values: Floats) -> None:
        """Take in some (rows, inputs) values."""
        for place, stride in self._strides.items():
            column = values[:, place]
            column = column[~np.isnan(column)]
            sample = np.append(self._samples[place], column[-self._seen[place] % stride :: stride])
            while len(sample) > self._most:
                sample, stride = sample[::2], 2 * stride
            self._samples[place], self._strides[place] = sample, stride
            self._seen[place] += len(column)

    def questions(self) -> dict[int, Question]:
        """Return a question about each input that does not suit its unit, by the input's place."""
        asked = {place: self._question(place, sample) for place, sample in self._samples.items()}
        return {place: question for place, question in asked.items() if question}

    def _question(self, place: int, values: Floats) -> Question | None:
        model, match = self._model, self._matches[place]
        needed = model.card.inputs[place]
        if not len(values) or needed.quantiles[0] <= middle_of(values) <= needed.quantiles[-1]:
            return None
        part, read_as = needed.measurement, match.unit or needed.measurement.unit
        middle = from_model_unit(part, middle_of(values), match.unit)
        unit = likely_unit(part, values) if read_as == part.unit else None
        if unit is None and len(values) >= _ENOUGH_ROWS:
            unit = better_unit(needed, middle, match.unit)
        # Impossible values need no guard: none of them is scored.
        strange = far_outside(needed, values) & ~outside_range(part, values)
        if not unit and (len(values) < _ENOUGH_ROWS or strange.mean() <= 0.5):
            return None
        answers = [unit_answer(model, part, tr("It is right as it stands"), read_as or SAME)]
        if unit and read_as:
            answers = [
                unit_answer(model, part, tr("Convert from {unit}", unit=translated(unit)), unit),
                unit_answer(
                    model, part, tr("No, it is in {unit}", unit=translated(read_as)), read_as
                ),
            ]
        return (OTHER_UNIT if unit else OTHER_SCALE).ask(
            self._names[match.column or 0],
            answers,
            unit=unit and translated(unit),
            read_as=read_as and translated(read_as),
            middle=rounded_text(middle),
            usual=rounded_text(from_model_unit(part, needed.usual, match.unit)),
        )


def units_in_doubt(
    model: Model, matches: Sequence[Match], names: Sequence[str], numbers: Callable[[int], Floats]
) -> list[Question]:
    """Ask about the columns whose unit nobody has stated today, and could be another.

    `UnitGuard` cannot tell these: a source has no usual values, and some units overlap.
    """
    found, inputs = [], {needed.measurement: needed for needed in model.card.inputs}
    for part, match in all_parts(model, matches).items():
        if match.column is None or match.derivation or match.confirmed or not units_of(part)[1:]:
            continue
        needed, header = inputs.get(part, Input(part)), names[match.column]
        # Training settled the unit under its own header; an equation has only its exact names.
        named = header == part.name if model.equation else find_name(part.name, [header]) == 0
        if not match.recalled and (match.unit or (named and part in inputs)):
            continue
        values = numbers(match.column)
        if not len(values := values[values > 0]):
            continue
        read_as = match.unit or part.unit or ""
        other = _rival(needed, values, read_as) if match.recalled else _overlapping(needed, values)
        if other:
            answers = (
                unit_answer(model, part, tr("It is in {unit}", unit=translated(unit)), unit)
                for unit in (read_as, other)
            )
            topic = CHANGED_UNIT if match.recalled else UNSTATED_UNIT
            middle = rounded_text(middle_of(values))
            found.append(topic.ask(header, answers, unit=other, read_as=read_as, middle=middle))
    return found


def _overlapping(needed: Input, values: Floats) -> str | None:
    """Return another unit that the values fit, unless `UnitGuard` will find them unusual."""
    part, usual = needed.measurement, needed.quantiles
    fitting = [unit.name for unit in fitting_units(QUANTITIES[part.quantity or ""], values)]
    if part.unit in fitting or not usual or usual[0] <= middle_of(values) <= usual[-1]:
        return next((unit for unit in fitting if unit != part.unit), None)
    return None


def _rival(needed: Input, values: Floats, recalled: str) -> str | None:
    """Return a unit in which the values are usual, or less unusual than in the recalled one."""
    part, ends = needed.measurement, needed.quantiles
    own = find_unit(QUANTITIES[part.quantity or ""], part.unit or "")
    usual = needed.usual if ends else float(np.mean(own.usual)) if own else 0
    if usual <= 0:
        return None
    readings = {unit: to_model_unit(part, middle_of(values), unit) for unit in units_of(part)}
    distance = {unit: abs(np.log(max(each, 1e-9) / usual)) for unit, each in readings.items()}
    other = min((unit for unit in readings if unit != recalled), key=distance.__getitem__)
    is_usual = bool(ends) and ends[0] <= readings[other] <= ends[-1]
    return other if is_usual or distance[other] < distance[recalled] else None
