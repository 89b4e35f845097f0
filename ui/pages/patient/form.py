"""The form. It holds one patient's answers, whichever models ask for them."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QBoxLayout, QPushButton, QScrollArea, QWidget

from hfsdr_core.language import listed, marked, tr
from hfsdr_core.schema.spec import both_pressures
from hfsdr_core.schema.units import units_of
from hfsdr_core.scoring.patient.form import FormItem, Questionnaire
from hfsdr_core.scoring.patient.result import Answer, Reading, Result
from ui.pages.patient.fields import ANSWER_WIDTH, TICK_WIDTH, Field, NumberField, field_for
from ui.pages.patient.name import NameField
from ui.preferences import Preferences
from ui.responsiveness import in_turn
from ui.widgets.cards import Card
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, clear, column, holder, row
from ui.widgets.text import Label

_KEYS = marked("Enter moves to the next measurement. Ctrl+N starts a new patient.")
# A longer form is shown a part at a time, so that it takes no longer to build than a short one.
_LONGEST_WHOLE, _PART = 30, 12
_FIELDS_IN_A_TURN = 4  # the window answers between turns


class PatientForm(Card):
    changed = Signal()
    patient_replaced = Signal()
    laid_out = Signal()  # its fields are new

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.setAccessibleName(tr("Measurements"))
        self.answers: dict[str, Answer] = {}
        self._fields: dict[str, Field] = {}
        self._switches: dict[str, QPushButton] = {}  # between a value and what it is made from
        self.questionnaire = Questionnaire([])
        self._preferences = preferences
        self._readings: dict[str, Reading] = {}
        self._unbuilt: deque[FormItem] = deque()
        self._blocks: dict[str, QWidget] = {}  # each question's field, with those of its parts
        self._arranged: tuple[list[str], list[str]] = [], []

        self.name = NameField()
        self.name.changed.connect(self._name_changed)
        self.name.entered.connect(self.focus_measurements)
        self.name.replaced.connect(self._start_named)
        self.part = Choice(tr("Part of the form"))
        self.part.currentIndexChanged.connect(self._lay_out)
        ticks = Label(tr("Not\nmeasured"), "small", wrap=False)
        ticks.setAlignment(Qt.AlignmentFlag.AlignCenter)
        ticks.setMinimumWidth(TICK_WIDTH)
        heading = row((Label(tr("Measurements"), "heading"), 1), self.part, ticks)
        self._lines, self._rows, self._if_known = column(), column(), Label()
        self._sheet = holder(self._lines)
        self._sheet.setObjectName("sheet")
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._sheet)
        bar = self._scroll.verticalScrollBar()
        bar.rangeChanged.connect(
            lambda _, most: heading.setContentsMargins(0, 0, bar.sizeHint().width() * bool(most), 0)
        )
        # A message that appears above the focus must not push it out of sight.
        bar.rangeChanged.connect(lambda: self._reveal(None, self.focusWidget()))
        self.setMinimumSize(ANSWER_WIDTH + TICK_WIDTH + 170, 180)  # no unit is ever out of sight
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._reveal)
        self.body.setSpacing(6)
        self.body.addWidget(self.name)
        self.body.addLayout(heading)
        self.body.addWidget(self._scroll, 1)

    @property
    def fields(self) -> dict[str, Field]:
        """Return every field of this part of the form, by its question's key."""
        self._build(len(self._unbuilt))
        return self._fields

    @property
    def switches(self) -> dict[str, QPushButton]:
        self._build(len(self._unbuilt))
        return self._switches

    def ask(self, questionnaire: Questionnaire) -> None:
        """Show these questions, with every answer that has been given to one of them."""
        self.questionnaire = questionnaire
        count = len(questionnaire.questions)
        needed = sum(not each.optional for each in questionnaire.questions.values())
        size = _PART if needed > _LONGEST_WHOLE else count
        parts = (range(first, min(first + size, count)) for first in range(0, count, size))
        self.part.set_options(
            {
                tr(
                    "{first} to {last} of {count}",
                    first=each[0] + 1,
                    last=each[-1] + 1,
                    count=count,
                ): each
                for each in parts
            }
        )
        self.part.setVisible(size < count)
        self._lay_out()
        self._part_pressures()

    def set_patient(self, name: str = "", answers: Mapping[str, Answer] | None = None) -> None:
        """Replace every answer. Units stay as chosen: they are the clinic's, not the patient's."""
        blocked = self.blockSignals(True)
        self.answers, self._readings = dict(answers or {}), {}
        self.name.release()
        self.name.line.setText(name)
        self._sheet.setEnabled(True)
        self._note_owner()
        self.blockSignals(blocked)
        self.part.setCurrentIndex(0)
        self._show_answers(self._fields.values())
        self._arrange()
        self.changed.emit()
        self.patient_replaced.emit()

    def mistaken_parts(self, keys: Iterable[str]) -> list[Reading]:
        """Return the wrong heights and weights that must not pass for a blank index."""
        questions = (self.questionnaire.questions[key] for key in keys)
        return [
            reading
            for question in questions
            if question.parts and not self._answer(question).text.strip()
            for reading in self._part_readings(question).values()
            if reading.blocks
        ]

    def show_results(self, results: Sequence[Result]) -> None:
        """Show at each field how the first model that asks for it understood the answer."""
        self._readings = {}
        for question in self.questionnaire.questions.values():
            self._readings |= self._part_readings(question) if question.parts else {}
        for result in reversed(results):
            keys = self.questionnaire.keys[result.model]
            self._readings.update(zip(keys, (*result.readings, *result.beside), strict=True))
        self._show_readings()

    def tab_order(self) -> list[QWidget]:
        fields = self._fields.values()
        return [
            *(self.name.line, self.name.new_button, self.name.same_button),
            *(field.editor for field in fields),
            *(self.part, *self._switches.values()),
            *(extra for field in fields for extra in field.extras),
        ]

    def focus_name(self) -> None:
        self.name.line.setFocus()
        self._scroll.verticalScrollBar().setValue(0)

    def focus_measurements(self) -> None:
        self._focus_after(None)

    def _lay_out(self) -> None:
        # Forgotten first, as a field that loses the focus here still reports what was typed.
        self._fields, self._switches, self._blocks = {}, {}, {}
        clear(self._lines)
        self._if_known = Label(tr("If known"), "strong")
        every = list(self.questionnaire.questions.values())
        shown = [every[at] for at in self.part.value]
        # Thirteen measurements fit a small screen; more of them scroll beside the result.
        self._rows = column(spacing=min(12, max(3, 430 // len(shown) - 32)))
        self._rows.addWidget(self._if_known)
        self._lines.addStretch(1)
        if len(shown) < 9:
            self._lines.addWidget(Label(tr(_KEYS), "small"))
        self._lines.insertLayout(0, self._rows)
        if not self._unbuilt:
            in_turn(self, self._take_turn)
        self._unbuilt = deque(shown)
        self._arrange(anew=True)

    def _take_turn(self) -> None:
        self._build(_FIELDS_IN_A_TURN)
        if self._unbuilt:
            in_turn(self, self._take_turn)

    def _build(self, count: int) -> None:
        """Add the fields of the next few questions."""
        built = set(self._fields)
        for _ in range(min(count, len(self._unbuilt))):
            question = self._unbuilt.popleft()
            lines = column(self._add_field(question), spacing=self._rows.spacing())
            if parts := self.questionnaire.own_parts(question):
                self._add_parts(lines, question, parts)
            self._blocks[question.key] = holder(lines)
            self._rows.addWidget(self._blocks[question.key])
        if added := [field for key, field in self._fields.items() if key not in built]:
            self._show_answers(added)
            self._show_readings()
            self._arrange(anew=True)

    def _arrange(self, anew: bool = False) -> None:
        """Put what must be answered first, and what a yes makes necessary under that yes."""
        arranged = self.questionnaire.arranged(self.answers)
        if arranged == self._arranged and not anew:
            return
        self._arranged = arranged
        needed, optional = (
            [self._blocks[k] for k in keys if k in self._blocks] for keys in arranged
        )
        ordered = [*needed, self._if_known, *optional]
        for place, widget in enumerate(ordered):
            if self._rows.indexOf(widget) != place:
                self._rows.removeWidget(widget)
                self._rows.insertWidget(place, widget)
        for block in self._blocks.values():
            block.setVisible(block in ordered)  # at once, so that it can take the focus
        self._if_known.setVisible(bool(optional))
        places: dict[object, int] = {block: place for place, block in enumerate(ordered)}
        self._fields = dict(
            sorted(self._fields.items(), key=lambda pair: places.get(pair[1].parent(), len(places)))
        )
        self.laid_out.emit()

    def _add_field(self, question: FormItem) -> Field:
        field = self._fields[question.key] = field_for(question)
        field.answered.connect(self._answered)
        field.entered.connect(self._move_on)
        if isinstance(field, NumberField):
            field.unit_chosen.connect(self._remember_unit)
            if question.key == "systolic":
                field.line.editingFinished.connect(self._part_pressures)
        return field

    def _add_parts(self, lines: QBoxLayout, question: FormItem, parts: Sequence[FormItem]) -> None:
        switch = self._switches[question.key] = button("", partial(self._switch, question), "quiet")
        line = row(STRETCH, switch)
        line.addSpacing(TICK_WIDTH)
        lines.addLayout(line)
        for part in parts:
            if part.key not in self._fields:
                field = self._add_field(part)
                lines.addWidget(field)
                field.label.setIndent(16)
                field.not_measured.hide()

    def _show_answers(self, fields: Iterable[Field]) -> None:
        for field in fields:
            field.show_answer(self._answer(field.question))
        for key, switch in self._switches.items():
            question = self.questionnaire.questions[key]
            parts, from_parts = self.questionnaire.own_parts(question), self._from_parts(question)
            offer = tr("Work it out from: {names}", names=listed(part.label for part in parts))
            switch.setText(tr("Type it instead") if from_parts else offer)
            self._fields[key].editor.setEnabled(not from_parts)
            for part in parts:
                self._fields[part.key].setVisible(from_parts)

    def _show_readings(self) -> None:
        for key, field in self._fields.items():
            if key in self._readings:
                field.show_reading(self._readings[key])

    def _answer(self, question: FormItem) -> Answer:
        """Return its answer or, if there is none, a blank in the clinic's unit."""
        if (answer := self.answers.get(question.key)) and answer.text.strip():
            return answer
        units = units_of(question.needed.measurement)
        chosen = self._preferences.text(_unit_setting(question))
        return Answer("", chosen if chosen in units else next(iter(units), None))

    def _part_readings(self, question: FormItem) -> dict[str, Reading]:
        return self.questionnaire.part_readings(question, self.answers)

    def _from_parts(self, question: FormItem) -> bool:
        """Return whether its parts are on show: as the clinic chose, unless one side is filled."""
        if self._answer(question).text:
            return False
        given = any(self._answer(part).text for part in self.questionnaire.own_parts(question))
        return given or bool(self._preferences.text(f"parts/{question.key}"))

    def _switch(self, question: FormItem) -> None:
        parts, from_parts = self.questionnaire.own_parts(question), not self._from_parts(question)
        self._preferences.remember(f"parts/{question.key}", "yes" if from_parts else None)
        for each in (question, *parts):
            self.answers.pop(each.key, None)
        self._show_answers(self._fields.values())
        self._fields[(parts[0] if from_parts else question).key].editor.setFocus()
        self.changed.emit()

    def _answered(self, key: str, answer: Answer) -> None:
        before, self.answers[key] = self.answers.get(key, Answer()), answer
        pair = both_pressures(answer.text)
        # The 90 of 140/90 goes to its place, and is kept for a model that asks for it.
        if key == "systolic" and (pair or both_pressures(before.text)):
            self._set_pressure("diastolic", pair[1] if pair else "")
        self._note_owner()
        self._arrange()
        self.changed.emit()

    def _part_pressures(self) -> None:
        """Leave only the 140 of 140/90 in its field, so that the two fields never disagree."""
        pair = both_pressures(self.answers.get("systolic", Answer()).text)
        if pair and "diastolic" in self.questionnaire.questions:
            self._set_pressure("systolic", pair[0])
            self.changed.emit()

    def _set_pressure(self, key: str, text: str) -> None:
        self.answers[key] = Answer(text, "mmHg")
        if key in self._fields:
            self._show_answers([self._fields[key]])

    def _note_owner(self) -> None:
        if any(answer.text.strip() for answer in self.answers.values()):
            self.name.claim()
        else:
            self.name.release()

    def _name_changed(self) -> None:
        self._sheet.setEnabled(not self.name.in_doubt)
        self.changed.emit()

    def _start_named(self) -> None:
        self.name.line.setFocus()
        self.set_patient(self.name.text)
        self.focus_measurements()

    def _remember_unit(self, question: FormItem, unit: str) -> None:
        self._preferences.remember(_unit_setting(question), unit)

    def _move_on(self, field: Field) -> None:
        if self._focus_after(field):
            return
        if self.part.currentIndex() + 1 < self.part.count():
            self.part.setFocus()
            self.part.setCurrentIndex(self.part.currentIndex() + 1)
            self.focus_measurements()
            return
        # From the end of the form, back to what must be mended. It may be far out of sight.
        wrong = (key for key, each in self._readings.items() if each.blocks and key in self._fields)
        if key := next(wrong, None):
            self._fields[key].editor.setFocus(Qt.FocusReason.TabFocusReason)

    def _focus_after(self, field: Field | None) -> bool:
        """Move to the next field that is to be filled in, and return whether there was one."""
        pair = (
            both_pressures(field.answer.text)
            if field and field.question.key == "systolic"
            else None
        )
        while True:
            fields = list(self._fields.values())
            for each in fields[fields.index(field) + 1 if field else 0 :]:
                is_given = pair and pair[1] and each.question.key == "diastolic"
                if each.editor.isEnabled() and each.isVisibleTo(self) and not is_given:
                    each.editor.setFocus(Qt.FocusReason.TabFocusReason)
                    return True
            if not self._unbuilt:
                return False
            self._build(1)

    def _reveal(self, _old: QWidget | None, focused: QWidget | None) -> None:
        """Scroll to a field with room for its message, where Qt would show just the cursor."""
        if focused and self._sheet.isAncestorOf(focused):
            middle = focused.mapTo(self._sheet, focused.rect().center()).y()
            self._scroll.ensureVisible(0, middle, 0, 56)


def _unit_setting(question: FormItem) -> str:
    return f"unit/{question.needed.measurement.quantity}"
