"""What a form asks for one model or several, and each model's answers from what was typed.

An answer is kept under a key that is the same for every model which asks the same thing, so it is
given once. Where two inputs might differ in meaning their keys differ, and both are asked.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from hfsdr_core.language import marked, translated
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.derivation import Derivation, Formula, derivation_of
from hfsdr_core.schema.levels import level_meanings, plain_name
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.schema.spelling import FEMALE, MALE, YES, code_of, number_text
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.scoring.patient.result import Answer, Reading, Result, read_alone, score_patient
from hfsdr_core.scoring.review.facts import asked_for
from hfsdr_core.scoring.review.reasons import Reason, Review

Answers = Mapping[str, Answer]  # by each question's key

_SEXES = (FEMALE[0], MALE[0])
_KNOWN_DISEASE = "known_cvd"
_ASKED_FIRST = (_KNOWN_DISEASE, "age", "sex")
# An equation's questions that only a patient with diabetes is asked.
_OF_DIABETES = ("age_at_diabetes", "type_1_diabetes", "microvascular_disease")
_UNANSWERED = Reason(
    Review.CHECK,
    marked("Say first whether there is known cardiovascular disease."),
    marked("After a heart attack, a stroke, angina or the like, the score does not apply."),
)
# A date of birth and 140/90 are typed in the input's own field. These need fields of their own.
_FROM_PARTS = (Formula.BMI, Formula.EGFR, Formula.ITEM, Formula.GROUP)


@dataclass(frozen=True)
class FormItem:
    """One line of the form, which may answer for the inputs of several models."""

    key: str
    needed: Input
    optional: bool = False
    parts: tuple["FormItem", ...] = ()  # what it is worked out from, where it is left blank
    derivation: Derivation | None = None  # how
    is_list: bool = False  # of diagnoses or drugs, which answers the questions on its items
    has_namesake: bool = False  # another question on the form has its label
    after_yes: str = ""  # the key of a question whose yes makes this one necessary
    only_then: bool = False  # whether it is asked of nobody else

    @property
    def label(self) -> str:
        measurement = self.needed.measurement
        return translated(plain_name(measurement)) + f" ({measurement.name})" * self.has_namesake


class Questionnaire:
    """The questions of these models, each asked once."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.keys = {model: _keys_of(model) for model in models}
        # Each question's last parts and what they gave, as most keystrokes change none of them.
        self._worked_out: dict[str, tuple[list[Answer], Answer]] = {}
        self._results: dict[Model, tuple[object, Result]] = {}  # the last, after what it came from
        asked: dict[str, FormItem] = {}
        for model, keys in self.keys.items():
            for key, needed in zip(keys, asked_for(model), strict=True):
                first = asked.get(key) or _question(key, needed, model)
                asked |= {part.key: part for part in first.parts if part.is_list}
                is_first = model.equation and needed.measurement.name == _KNOWN_DISEASE
                optional = first.optional and needed.optional and not is_first
                asked[key] = replace(first, optional=optional)
        for model, keys in self.keys.items():
            asked |= _follow_ups(model, keys, asked)
        ordered = sorted(asked.values(), key=_turn)
        if "systolic" in asked and "diastolic" in asked:
            lower = replace(asked["diastolic"], optional=asked["systolic"].optional)
            ordered.remove(asked["diastolic"])
            ordered.insert(ordered.index(asked["systolic"]) + 1, lower)
        labels = Counter(each.label for each in ordered)
        self.questions = {
            each.key: replace(each, has_namesake=labels[each.label] > 1 and each.key != "sex")
            for each in ordered
        }

    def arranged(self, answers: Answers) -> tuple[list[str], list[str]]:
        """Return the keys of the questions to be answered, and of those to answer if known.

        What a yes makes necessary follows it. A question with an answer is never put away.
        """
        needed, optional, moved = [], [], defaultdict(list)
        for key, each in self.questions.items():
            if each.after_yes and answers.get(each.after_yes, Answer()).text == YES[0]:
                moved[each.after_yes].append(key)
            elif not each.optional:
                needed.append(key)
            elif not each.only_then or answers.get(key, Answer()).text.strip():
                optional.append(key)
        first, last = (
            [each for key in keys for each in (key, *moved[key])] for keys in (needed, optional)
        )
        return first, last

    def result_of(self, model: Model, answers: Answers, country: str = "") -> Result:
        """Score the form by one model. Unlike a list, it never assumes there is no disease."""
        given = self.answers_for(model, answers)
        case = given, country, date.today()
        if model in self._results and self._results[model][0] == case:
            return self._results[model][1]  # the key was for the name, or for another model
        names = [each.name for each in model.measurements]
        is_open = model.equation and not given[names.index(_KNOWN_DISEASE)].text.strip()
        result = score_patient(model, given, [_UNANSWERED] if is_open else [], country)
        if result.screening:
            result.screening.assumed[0] &= ~1  # the bit of known disease, which comes first
        self._results[model] = case, result
        return result

    def own_parts(self, question: FormItem) -> list[FormItem]:
        """Return those of its parts that are not asked in their own right."""
        return [part for part in question.parts if part.key not in self.questions]

    def answers_for(self, model: Model, answers: Answers) -> list[Answer]:
        """Return an answer for each thing that the model asks, as `score_patient` takes them."""
        return [
            _spelled_for(needed.measurement, self.answer_to(self.questions[key], answers))
            for key, needed in zip(self.keys[model], asked_for(model), strict=True)
        ]

    def answers_from(self, model: Model, given: Sequence[Answer]) -> dict[str, Answer]:
        """Return the form's answers for one for each of the model's inputs, as a list has them."""
        answers = {}
        for key, needed, answer in zip(self.keys[model], asked_for(model), given, strict=False):
            measurement = needed.measurement
            level = ColumnSpec(measurement).read(answer.text)[0] if measurement.levels else math.nan
            text = answer.text if math.isnan(level) else level_meanings(measurement)[int(level)]
            answers[key] = Answer(text, answer.unit or measurement.unit)
        return answers

    def answer_to(self, question: FormItem, answers: Answers) -> Answer:
        """Return what was typed or, for a blank, what its parts work out to."""
        own = answers.get(question.key, Answer())
        if own.text.strip() or question.derivation is None:
            return own
        readings, given = self.part_readings(question, answers), []
        for part in question.parts:
            reading, measurement = readings.get(part.key), part.needed.measurement
            answer = answers.get(part.key, Answer())
            if not answer.text.strip() or (reading and reading.fault):
                return Answer()
            if reading and not measurement.levels:
                answer = Answer(number_text(reading.value))  # an age may have been typed as a date
            given.append(_spelled_for(measurement, answer))
        before, worked_out = self._worked_out.get(question.key, ([], Answer()))
        if given != before:
            # It brings in Arrow, which a form without parts never needs.
            from hfsdr_core.scoring.patient.worked_out import work_out

            worked_out = work_out(question.derivation, given) or Answer()
            self._worked_out[question.key] = given, worked_out
        return worked_out

    def part_readings(self, question: FormItem, answers: Answers) -> dict[str, Reading]:
        """Return how each measurement that it is worked out from was understood."""
        return {
            part.key: read_alone(
                part.needed, _spelled_for(part.needed.measurement, answers.get(part.key, Answer()))
            )
            for part in question.parts
            if not part.is_list
        }


def _turn(question: FormItem) -> tuple[bool, int]:
    name = question.key.partition("|")[0]
    return question.optional, (*_ASKED_FIRST, name).index(name)


def _follow_ups(
    model: Model, keys: Sequence[str], asked: Mapping[str, FormItem]
) -> dict[str, FormItem]:
    """Return an equation's optional questions that a yes calls for."""
    if model.equation is None:
        return {}
    named = {
        needed.measurement.name: key for needed, key in zip(asked_for(model), keys, strict=True)
    }
    after = dict.fromkeys(_OF_DIABETES, "diabetes")
    for formula in model.equation.formulas:
        after |= {name: cause for name in formula.needs for cause in formula.when}
    return {
        key: replace(asked[key], after_yes=named[after[name]], only_then=name in _OF_DIABETES)
        for name, key in named.items()
        if name in after and asked[key].optional
    }


def _keys_of(model: Model) -> list[str]:
    measurements = [each.measurement for each in asked_for(model)]
    keys = [_key(each, model) for each in measurements]
    repeated = {key for key, count in Counter(keys).items() if count > 1}
    return [
        f"{key}|{measurement.name}" if key in repeated else key
        for key, measurement in zip(keys, measurements, strict=True)
    ]


def _key(measurement: Measurement, model: Model) -> str:
    quantity = QUANTITIES.get(measurement.quantity or "")
    # A standing pressure is not any pressure.
    remarks = re.findall(
        r"\(.*\)", measurement.label.removeprefix(quantity.label if quantity else "")
    )
    known = "".join([quantity.key, *remarks]) if quantity else ""
    if not measurement.levels:
        if quantity and measurement.unit in [unit.name for unit in quantity.units]:
            return known
        return f"{measurement.name.casefold()}|{measurement.unit or ''}"
    meanings = tuple(sorted(level_meanings(measurement)))
    if meanings == _SEXES and plain_name(measurement) == QUANTITIES["sex"].label:
        return "sex"
    # A 1 may be a man in one table and a woman in the next.
    coded = not all(math.isnan(code_of(meaning)) for meaning in meanings)
    table = [source.name for source in model.card.sources[-1:] if coded]
    return "|".join([known or measurement.name.casefold(), *meanings, *table])


def _question(key: str, needed: Input, model: Model) -> FormItem:
    derivation = derivation_of(needed.measurement, model.card.derivations, model.measurements)
    if derivation is None or derivation.formula not in _FROM_PARTS:
        return FormItem(key, needed, optional=True)
    is_list = bool(derivation.item)
    if is_list:  # Any other list could only add a doubt, and left blank must not mean no.
        derivation = replace(derivation, sources=derivation.sources[:1])
    parts = (
        FormItem(_key(each, model), Input(each), is_list=is_list) for each in derivation.sources
    )
    return FormItem(key, needed, optional=True, parts=tuple(parts), derivation=derivation)


def _spelled_for(measurement: Measurement, answer: Answer) -> Answer:
    """Respell an answer for one model, as a category is kept as its meaning."""
    meanings = level_meanings(measurement) if measurement.levels else ()
    if answer.text in meanings:
        return Answer(measurement.levels[meanings.index(answer.text)].value)
    return answer
