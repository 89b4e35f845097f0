"""One patient, from typed text to a result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.language import formatted, tr, translated
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.eligibility import Screening
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.inputs import INPUTS
from hfsdr_core.model.equations.published import nominal_input
from hfsdr_core.model.equations.rules import Bands, Grade
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import level_words, plain_name
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spec import PRESSURES, ColumnSpec, State, both_pressures
from hfsdr_core.schema.spelling import in_two_units, split_number, tidy
from hfsdr_core.schema.units import from_model_unit, match_unit
from hfsdr_core.scoring.faults import Fault, better_unit, blocking, fault_sentence
from hfsdr_core.scoring.patient.typed import Restated, restate
from hfsdr_core.scoring.review.decide import worth_judging
from hfsdr_core.scoring.review.facts import Facts, asked_for, pressure_of
from hfsdr_core.scoring.review.reasons import Reason, Review, Reviews, unreadable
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
    text: str  # as it was typed, or the one number that it came to
    fault: Fault
    restated: Restated | None = None  # if it was typed as a date of birth, or as 140/90

    @property
    def label(self) -> str:
        """Return the name that goes with `shown`: a column male is "Sex", shown as "female"."""
        return translated(plain_name(self.needed.measurement))

    @property
    def shown(self) -> str:
        """Return the answer in the user's language, such as "5.2 mmol/L"."""
        if math.isnan(self.value):
            return tr("not measured") if self.fault is Fault.BLANK else self.text
        if self.needed.measurement.levels:
            return translated(level_words(self.needed.measurement)[int(self.value)])
        if in_two_units(tidy(self.text)) or not split_number(self.text):
            return self.text
        number = from_model_unit(self.needed.measurement, self.value, self.unit)
        return f"{formatted(number, '.10g')} {translated(self.unit or '')}".rstrip()

    @property
    def is_blank(self) -> bool:
        """Tell whether nothing was given, be the input needed or optional."""
        return math.isnan(self.value) and self.fault <= Fault.BLANK

    @cached_property
    def blocks(self) -> bool:
        return bool(blocking(np.array(self.fault)))

    @property
    def likelier_unit(self) -> str | None:
        """Return a unit that suits the number better: 160 kg is possible, but 160 lb is usual."""
        if not self.needed.quantiles or math.isnan(self.value):
            return None
        number = from_model_unit(self.needed.measurement, self.value, self.unit)
        return better_unit(self.needed, number, self.unit)

    def remark(self, name: str = "") -> str:
        """Return a sentence on the fault, and a question if another unit suits the number."""
        name = name or self.label
        if self.restated and self.restated.problem:
            return tr(self.restated.problem, name=name, dates=self.restated.dates)
        sentence, other = (
            fault_sentence(self.needed, self.fault, name, self.unit),
            self.likelier_unit,
        )
        if other and not sentence:
            sentence = tr("Rare in {unit}.", unit=translated(self.unit or ""))
        return f"{sentence} {tr('Is it in {unit}?', unit=translated(other))}" if other else sentence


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
    unfounded: bool  # without a verdict, as a value is far outside the model's patients
    screening: Screening | None  # of this one patient, by a published equation
    reviews: Reviews  # of this one patient
    beside: tuple[Reading, ...]  # what the review takes, and the model does not
    country: str  # the code of the clinic's, where it is known

    @property
    def review(self) -> Review:
        return Review(self.reviews.levels[0])

    @property
    def is_scored(self) -> bool:
        return self.status is not Status.NOT_SCORED

    @property
    def is_answer(self) -> bool:
        """Tell whether it has a risk, or says something of the patient that needs none."""
        return self.is_scored or self.review < Review.CHECK

    @property
    def is_overruled(self) -> bool:
        """Tell whether something else is pressing while the risk itself would reassure."""
        if self.threshold is None and self.model.equation:
            return self.review <= Review.HIGH and not self.low >= worth_judging(self.model.equation)
        return self.review <= Review.HIGH and int(self.reviews.score_grades[0]) < Grade.RAISED.rank

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """Return the 95% interval of a trained model's risk, where it has one."""
        if not self.is_scored:
            return None
        low, high = (float(end[0]) for end in self.model.interval(self.values[None]))
        return None if math.isnan(low) else (low, high)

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
        return self.is_scored and not (self.is_range or self.having(Fault.FAR_OUTSIDE))

    @property
    def has_verdict(self) -> bool:
        """Tell whether its one risk may be acted on, with nothing left to check first."""
        return self.is_settled and self.review is not Review.CHECK

    @property
    def is_range(self) -> bool:
        """Tell whether blanks leave so much open that no one figure should be shown."""
        return self.to_measure is not None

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
        every = [*self.readings, *self.beside]
        upper, lower = map(self.of_quantity, PRESSURES)
        if upper and lower:
            every = [each for each in every if each is not lower]
            every.insert(every.index(upper) + 1, lower)
        return [each for each in every if each.fault or not math.isnan(each.value)]

    def of_quantity(self, key: str) -> Reading | None:
        """Return the first reading of a quantity, whether or not the model takes it."""
        every = (*self.readings, *self.beside)
        return next((each for each in every if each.needed.measurement.quantity == key), None)

    def having(self, fault: Fault) -> list[Reading]:
        return [reading for reading in self.readings if reading.fault is fault]


def score_patient(
    model: Model, answers: Sequence[Answer], reasons: Sequence[Reason] = (), country: str = ""
) -> Result:
    """Score an answer for each of `asked_for`. Those that only the review takes may be left off.

    `reasons` are any that hold for the patient besides, such as a doubt in their record.
    """
    asked, own = asked_for(model), len(model.card.inputs)
    padded = [*answers, *[Answer()] * (len(asked) - max(len(answers), own))]
    pairs = list(zip(asked, _with_both_pressures(asked, padded), strict=True))
    values, states = zip(*(_read(*pair) for pair in pairs[:own]), strict=True)
    beside = tuple(_read_beside(*pair) for pair in pairs[own:])
    wrong = (unreadable(plain_name(each.needed.measurement)) for each in beside if each.blocks)
    # A pressure that the model takes in bands may have been typed as the reading itself.
    exact = [
        _read_beside(nominal_input(INPUTS[name], True), answer)
        for needed, answer in pairs[:own]
        if needed.measurement.levels and (name := pressure_of(needed.measurement))
    ]
    facts = Facts(
        {
            each.needed.measurement.name: np.array([each.value])
            for each in (*beside, *exact)
            if not (each.blocks or each.is_blank)
        },
        {each: np.ones(1, bool) for each in (*reasons, *wrong)},
    )
    scores = score_values(model, np.array([values]), np.array([states]), facts=facts)
    prediction, to_measure = int(scores.predictions[0]), int(scores.to_measure[0])
    return Result(
        model,
        tuple(
            _reading(*pair, value, Fault(fault))
            for pair, value, fault in zip(pairs, values, scores.faults[0], strict=False)
        ),
        Status(scores.statuses[0]),
        float(scores.risks[0]),
        float(scores.low[0]),
        float(scores.high[0]),
        None if prediction == NO_VERDICT else prediction,
        None if to_measure < 0 else model.measurements[to_measure],
        unfounded=bool(scores.unfounded[0]),
        screening=scores.screening,
        reviews=scores.reviews,
        beside=beside,
        country=model.country or country,
    )


def _with_both_pressures(asked: Sequence[Input], answers: list[Answer]) -> list[Answer]:
    """Let 140/90 under either pressure answer for the other, if that is blank."""
    places = [at for at, each in enumerate(asked) if each.measurement.quantity in PRESSURES]
    if len(places) == len({asked[at].measurement.quantity for at in places}) == len(PRESSURES):
        for given, other in (places, places[::-1]):
            pair = both_pressures(answers[given].text)
            is_whole = pair and pair[1] and int(pair[1]) < int(pair[0])
            if is_whole and not answers[other].text.strip():
                answers[other] = answers[given]
    return answers


def _read_beside(needed: Input, answer: Answer) -> Reading:
    reading = read_alone(needed, answer)
    return replace(reading, fault=Fault.NONE) if reading.fault is Fault.BLANK else reading


def read_alone(needed: Input, answer: Answer) -> Reading:
    """Read a measurement that is no input of the model, such as the height behind a BMI."""
    value, state = _read(needed, answer)
    impossible = outside_range(needed.measurement, np.array(value))
    return _reading(needed, answer, value, Fault.IMPOSSIBLE if impossible else Fault(state))


def _read(needed: Input, answer: Answer) -> tuple[float, State]:
    """Read an answer, which may be a date of birth or a pair of pressures."""
    if restated := restate(needed.measurement, answer.text):
        if restated.problem:
            return math.nan, State.UNREADABLE
        answer = Answer(restated.text, restated.unit)
    spec = ColumnSpec(needed.measurement, unit=answer.unit, trained=needed.trained)
    return spec.read(answer.text)


def _reading(needed: Input, answer: Answer, value: float, fault: Fault) -> Reading:
    measurement = needed.measurement
    if (restated := restate(measurement, answer.text)) and not restated.problem:
        plain = _reading(needed, Answer(restated.text, restated.unit), value, fault)
        return replace(plain, restated=restated)
    unit, is_number = answer.unit or measurement.unit, not (math.isnan(value) or measurement.levels)
    if is_number and (found := split_number(answer.text)) and found[1]:
        unit = match_unit(measurement, found[1])
    return Reading(needed, value, unit, answer.text.strip(), fault, restated)
