"""One line of the patient form: a label, a way to answer, and room for what is wrong."""

import re

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from hfsdr_core.language import in_this_language, marked, quoted, tr, translated
from hfsdr_core.schema.levels import level_meanings, level_words
from hfsdr_core.schema.spelling import parse_number, split_number
from hfsdr_core.schema.units import match_unit, units_of
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.patient.form import FormItem
from hfsdr_core.scoring.patient.result import Answer, Reading
from ui.widgets.cards import OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.text import Label, restyle

ANSWER_WIDTH, TICK_WIDTH, GAP = 222, 58, 8
# The 1 and 12 on the way to 120 are no mistakes, so a fault waits for a pause in the typing.
PAUSE_MILLISECONDS = 700
_UNIT_WIDTH = 106
_HINTS = {"age": marked("or birth date"), "systolic": marked("or 140/90")}


class Field(QWidget):
    """Shows one of the form's answers, and says when the user changes that."""

    answered = Signal(str, object)  # the question's key, and an Answer
    entered = Signal(object)  # this field, in which Enter was pressed

    def __init__(self, question: FormItem, editor: QWidget, *beside: QWidget) -> None:
        super().__init__()
        self.question, self.editor = question, editor
        self.answer = Answer()
        # One long word would push the answer out of sight.
        self.label = Label(re.sub(r"\w{18}(?=\w{3})", "\\g<0>\N{SOFT HYPHEN}", question.label))
        self.not_measured = QCheckBox()
        self.not_measured.setAccessibleName(tr("{name}: not measured", name=question.label))
        self.not_measured.clicked.connect(self._set_not_measured)
        self.message = OptionalLabel(role="small")
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.message.setContentsMargins(0, 0, TICK_WIDTH + GAP, 2)
        editor.setAccessibleName(question.label)
        editor.installEventFilter(self)

        answer = holder(row((editor, 1), *beside, spacing=6))
        answer.setFixedWidth(ANSWER_WIDTH)
        tick = holder(row(STRETCH, self.not_measured, STRETCH, spacing=0))
        tick.setFixedWidth(TICK_WIDTH)
        line = row((self.label, 1), answer, tick, spacing=GAP)
        self.setLayout(column(line, self.message, spacing=2))

    @property
    def extras(self) -> list[QWidget]:
        """Return the controls that few patients need. Tab reaches them after the last input."""
        return [self.not_measured]

    def show_answer(self, answer: Answer) -> None:
        self.answer = answer
        self.not_measured.setChecked(False)

    def show_reading(self, reading: Reading) -> None:
        remark = self._remark(reading)
        mistaken = bool(remark) and reading.blocks and reading.fault is not Fault.INELIGIBLE
        doubted = reading.likelier_unit or reading.fault > Fault.BLANK
        self.message.setText(remark)
        self.editor.setAccessibleDescription(remark)
        restyle(self.message, role="danger" if mistaken else "caution" if doubted else "small")
        restyle(self.editor, invalid=mistaken)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_enter(event):
            self.entered.emit(self)
        return is_enter(event)

    def _remark(self, reading: Reading) -> str:
        if reading.is_blank:
            return tr("Read as not measured.") if self.answer.text.strip() else ""
        remark = reading.remark(
            quoted(reading.shown) if reading.fault is Fault.UNKNOWN else tr("This")
        )
        if reading.fault is Fault.INELIGIBLE:
            remark = tr("No risk is given with this: the result says why.")
        if not (self.answer.text.strip() or reading.needed.measurement.levels):
            worked_out = tr("Works out at {value}.", value=reading.shown)
        elif reading.restated and reading.restated.births and not reading.restated.problem:
            worked_out = tr("{age}: born {date}.", age=reading.shown, date=reading.restated.dates)
        else:
            return remark
        return f"{worked_out} {remark}" if reading.fault else worked_out

    def _give(self, answer: Answer) -> None:
        self.answer = answer
        self.answered.emit(self.question.key, answer)

    def _show_blank(self, words: str) -> None:
        raise NotImplementedError

    def _set_not_measured(self, chosen: bool) -> None:
        self.show_answer(Answer("", self.answer.unit))
        self.not_measured.setChecked(chosen)
        self._show_blank(tr("Not measured") if chosen else "")
        self._give(self.answer)


def is_enter(event: QEvent) -> bool:
    pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
    return pressed and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)  # type: ignore[attr-defined]


class SpelledChoice(Choice):
    """Follows a word however slowly it is typed. Qt would take the m of female for male."""

    _spelled = ""
    codes: tuple[str, ...] = ()  # each option as its table wrote it, which may be typed too

    def blank(self) -> None:
        self._spelled = ""
        self.setCurrentIndex(-1)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._spelled = ""
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        letter, before = event.text(), self._spelled
        if event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self.blank()
        elif (before + letter).strip() and letter and letter.isprintable():
            # One category's initial after another's is a change of mind. All else is a slip, or
            # the letters of a word that is not listed would each choose in turn.
            initials = len(before) == 1 and min(map(self._starting, (before, letter))) >= 0
            anew = initials and self._starting(before + letter) < 0
            self._spelled = letter if anew else before + letter
            self.setCurrentIndex(self._starting(self._spelled))
        else:
            self._spelled = "" if event.key() != Qt.Key.Key_Shift else before
            super().keyPressEvent(event)

    def _starting(self, text: str) -> int:
        for match in (Qt.MatchFlag.MatchFixedString, Qt.MatchFlag.MatchStartsWith):
            if (found := self.findText(text, match)) >= 0:
                return found
        return self.codes.index(text) if text in self.codes else -1


class CategoryField(Field):
    def __init__(self, question: FormItem) -> None:
        measurement = question.needed.measurement
        options = zip(
            map(translated, level_words(measurement)), level_meanings(measurement), strict=True
        )
        self.choice = SpelledChoice("", dict(options))
        self.choice.codes = tuple(level.value for level in measurement.levels)
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        super().__init__(question, self.choice)
        self.choice.currentIndexChanged.connect(self._chosen)

    def show_answer(self, answer: Answer) -> None:
        super().show_answer(answer)
        self._show_blank("")
        blocked = self.choice.blockSignals(True)
        self.choice.blank()
        self.choice.set_value(answer.text)
        self.choice.blockSignals(blocked)

    def show_reading(self, reading: Reading) -> None:
        """Show a reading. An answer that a list gave stands in the field until one is chosen."""
        from_list = not (self.answer.text or reading.is_blank or reading.fault)
        if not self.not_measured.isChecked():
            self._show_blank(tr("{answer}, by the list", answer=reading.shown) * from_list)
        super().show_reading(reading)

    def _show_blank(self, words: str) -> None:
        self.choice.setPlaceholderText(words or tr("Choose…"))
        self.choice.update()

    def _chosen(self) -> None:
        self.not_measured.setChecked(False)
        self._show_blank("")
        self._give(Answer(self.choice.value or ""))


class NumberField(Field):
    unit_chosen = Signal(object, str)  # the question, and the unit picked from its list

    def __init__(self, question: FormItem) -> None:
        self.line = QLineEdit(maxLength=40)
        self._units = units_of(question.needed.measurement)
        self.unit = Choice(
            tr("Unit of {name}", name=question.label),
            {translated(unit): unit for unit in self._units},
        )
        fixed = Label(
            translated("".join(self._units[:1])).replace("/1.73", "/\n1.73"), "muted", wrap=False
        )
        fixed.setIndent(9)
        beside = self.unit if self._units[1:] else fixed
        beside.setFixedWidth(_UNIT_WIDTH)
        super().__init__(question, self.line, beside)
        self._waiting: Reading | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(in_this_language(self._show_waiting))
        self.line.textEdited.connect(self._typed)
        self.line.editingFinished.connect(self._take_typed_unit)
        self.line.editingFinished.connect(self._show_waiting)
        self.unit.currentIndexChanged.connect(self._unit_picked)

    @property
    def extras(self) -> list[QWidget]:
        return [self.unit, *super().extras] if self._units[1:] else super().extras

    def show_answer(self, answer: Answer) -> None:
        super().show_answer(answer)
        self._pause.stop()
        self.line.setText(answer.text)  # unlike clear(), this leaves nothing for Undo to bring back
        self._show_blank("")
        blocked = self.unit.blockSignals(True)
        self.unit.set_value(answer.unit)
        self.unit.blockSignals(blocked)
        if answer.unit:
            name, unit = self.question.label, translated(answer.unit)
            self.line.setAccessibleName(tr("{name} in {unit}", name=name, unit=unit))

    def show_reading(self, reading: Reading) -> None:
        self._waiting = reading
        # What is on show already stays while it is mended, so that the form does not jump.
        if not self._pause.isActive() or self.message.text():
            super().show_reading(reading)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        handled = super().eventFilter(watched, event)
        if handled and self.line.hasFocus():  # it is the last, so the focus has not left it
            self.line.editingFinished.emit()
        return handled

    def _show_blank(self, words: str) -> None:
        self.line.setPlaceholderText(words or translated(_HINTS.get(self.question.key, "")))

    def _typed(self) -> None:
        self.not_measured.setChecked(False)
        self._show_blank("")
        self._pause.start()
        self._give(Answer(self.line.text(), self.unit.value))

    def _show_waiting(self) -> None:
        self._pause.stop()
        if self._waiting:
            self.show_reading(self._waiting)

    def _take_typed_unit(self) -> None:
        """Move a unit typed after the number to its place, so that the two never disagree."""
        text = self.line.text().strip()
        number, typed = split_number(text) or (0, "")
        unit = match_unit(self.question.needed.measurement, typed) if typed else None
        if unit:
            bare = text.removesuffix(typed).strip()
            self.show_answer(Answer(bare if parse_number(bare) == number else text, unit))
            self._give(self.answer)

    def _unit_picked(self) -> None:
        self.show_answer(Answer(self.line.text(), self.unit.value))
        self.unit_chosen.emit(self.question, self.unit.value)
        self._give(self.answer)


class ListField(Field):
    """Diagnoses or drugs as the patient's record lists them."""

    def __init__(self, question: FormItem) -> None:
        self.line = QLineEdit(maxLength=2000, placeholderText=tr("Paste a list, or answer below"))
        super().__init__(question, self.line)
        self.not_measured.hide()
        self.line.textEdited.connect(lambda text: self._give(Answer(text)))

    def show_answer(self, answer: Answer) -> None:
        super().show_answer(answer)
        self.line.setText(answer.text)


def field_for(question: FormItem) -> Field:
    if question.is_list:
        return ListField(question)
    return CategoryField(question) if question.needed.measurement.levels else NumberField(question)
