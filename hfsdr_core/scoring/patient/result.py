"""One patient, from typed text to a result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.eligibility import Screening
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.rules import Bands
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import level_words, plain_name
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.reading import State, read_cell
from hfsdr_core.schema.spelling import EITHER_MARK, in_two_units, split_number, tidy
from hfsdr_core.schema.units import from_model_unit, match_unit
from hfsdr_core.scoring.faults import Fault, better_unit, blocking, fault_words
from hfsdr_core.scoring.patient.typed import Restated, restate
from hfsdr_core.scoring.scores import NO_VERDICT, Status, score_values


@dataclass(frozen=True)
class Answer:
    """What was typed for one input."""

    text: str = ""
    unit: str | None = None  # None for the model's own


@dataclass(frozen=True)
class Reading:
    """How an answer was understood."""

    needed: Input
    value: float  # as the model takes it; NaN if there is none
    unit: str | None  # that it was given in
    shown: str  # such as "5.2 mmol/L"
    fault: Fault
    restated: Restated | None = None  # if it was typed as a date of birth, or as 140/90

    @property
    def label(self) -> str:
        """Return the name that goes with `shown`: a column male is "Sex", shown as "female"."""
        return plain_name(self.needed.measurement)

    @property
    def is_blank(self) -> bool:
        """Tell whether nothing was given, be the input needed or optional."""
        return math.isnan(self.value) and self.fault <= Fault.BLANK

    @property
    def blocks(self) -> bool:
        return bool(blocking(np.array(self.fault)))

    @property
    def likelier_unit(self) -> str | None:
        """Return a unit that suits the number better: 160 kg is possible, but 160 lb is usual."""
        if not self.needed.quantiles or math.isnan(self.value):
            return None
        number = from_model_unit(self.needed.measurement, self.value, self.unit)
        return better_unit(self.needed, number, self.unit)

    @property
    def problem(self) -> str:
        """Return a clause on the fault, to follow the measurement's name."""
        if self.restated and self.restated.problem:
            return self.restated.problem
        return fault_words(self.needed, self.fault, self.unit)

    @property
    def remark(self) -> str:
        """Return `problem` with its full stop, and a question if another unit suits the number."""
        other = self.likelier_unit
        return f"{self.problem}. Is it in {other}?" if other else f"{self.problem}."


@dataclass(frozen=True, eq=False)
class Result:
    """What a model makes of one patient."""

    model: Model
    readings: tuple[Reading, ...]
    status: Status
    risk: float  # NaN if not scored
    low: float
    high: float
    prediction: int | None
    to_measure: Measurement | None  # the blank that would best settle an open verdict
    unfounded: bool = False  # without a verdict, as a value is far outside the model's patients
    screening: Screening | None = None  # of this one patient, by a published equation

    @property
    def values(self) -> Floats:
        return np.array([reading.value for reading in self.readings])

    @property
    def threshold(self) -> float | None:
        """Return the risk from which this patient is flagged, unless no guideline has one."""
        if self.model.is_published:
            return self.bands.threshold if self.bands else None
        return self.model.card.threshold

    @property
    def limits(self) -> tuple[float, ...]:
        """Return the risks at which this patient's verdict changes."""
        if self.model.is_published:
            return self.bands.limits if self.bands else ()
        return (self.model.card.threshold,)

    @property
    def is_settled(self) -> bool:
        """Tell whether it has one risk to go by: no blank or far-out value leaves it open."""
        if self.having(Fault.FAR_OUTSIDE):
            return False
        if self.threshold is None:
            return self.status is not Status.NOT_SCORED
        return self.prediction is not None

    @property
    def bands(self) -> Bands | None:
        """Return the guideline's bands for this patient, which are for published risks alone."""
        return self.screening.own_bands(0) if self.screening and self.model.is_published else None

    @property
    def excluded(self) -> bool:
        """Tell whether the equation is not for this patient, whatever else is filled in."""
        return bool(self.screening and self.screening.excluded[0])

    @property
    def alternative(self) -> Equation | None:
        """Return an equation that is for this patient, if this one is not."""
        return self.screening.alternative(0) if self.screening else None

    @property
    def stated(self) -> list[Reading]:
        """Return the readings, without the optional ones that were rightly left blank."""
        return [each for each in self.readings if each.fault or not math.isnan(each.value)]

    def having(self, fault: Fault) -> list[Reading]:
        return [reading for reading in self.readings if reading.fault is fault]


def score_patient(model: Model, answers: Sequence[Answer]) -> Result:
    """Score an answer for each of the model's inputs."""
    pairs = list(zip(model.card.inputs, answers, strict=True))
    values, states = zip(*(_read(*pair) for pair in pairs), strict=True)
    scores = score_values(model, np.array([values]), np.array([states]))
    prediction, to_measure = int(scores.predictions[0]), int(scores.to_measure[0])
    return Result(
        model,
        tuple(
            _reading(*pair, value, Fault(fault))
            for pair, value, fault in zip(pairs, values, scores.faults[0], strict=True)
        ),
        Status(scores.statuses[0]),
        float(scores.risks[0]),
        float(scores.low[0]),
        float(scores.high[0]),
        None if prediction == NO_VERDICT else prediction,
        None if to_measure < 0 else model.measurements[to_measure],
        unfounded=bool(scores.unfounded[0]),
        screening=scores.screening,
    )


def read_alone(needed: Input, answer: Answer) -> Reading:
    """Read a measurement that is no input of the model, such as the height behind a BMI."""
    value, state = _read(needed, answer)
    impossible = outside_range(needed.measurement, np.array(value))
    return _reading(needed, answer, value, Fault.IMPOSSIBLE if impossible else Fault(state))


def _read(needed: Input, answer: Answer) -> tuple[float, State]:
    """Read an answer. Either mark is a decimal one, unless it may mark thousands: 250,000."""
    if restated := restate(needed.measurement, answer.text):
        if restated.problem:
            return math.nan, State.UNREADABLE
        answer = Answer(restated.text, restated.unit)
    decimal = EITHER_MARK
    if needed.trained:
        ways = [
            read_cell(answer.text, needed.measurement, mark, answer.unit)[0] for mark in decimal
        ]
        if ways[0] != ways[1] and max(map(abs, ways)) <= 2 * max(map(abs, needed.trained)):
            decimal = ""
    return read_cell(answer.text, needed.measurement, decimal, answer.unit)


def _reading(needed: Input, answer: Answer, value: float, fault: Fault) -> Reading:
    measurement = needed.measurement
    if (restated := restate(measurement, answer.text)) and not restated.problem:
        plain = _reading(needed, Answer(restated.text, restated.unit), value, fault)
        return replace(plain, restated=restated)
    unit, shown = answer.unit or measurement.unit, answer.text.strip()
    if math.isnan(value):
        shown = "not measured" if fault is Fault.BLANK else shown
    elif measurement.levels:
        shown = level_words(measurement)[int(value)]
    elif found := split_number(answer.text):
        unit = match_unit(measurement, found[1]) if found[1] else unit
        if not in_two_units(tidy(shown)):
            shown = f"{found[0]:.10g} {unit or ''}".rstrip()
    return Reading(needed, value, unit, shown, fault, restated)
