"""What the audit assumed about one column or several, for the analyst to change or confirm."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QScrollArea, QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted, shortened, tr
from hfsdr_core.schema.columns import Kind, Level
from hfsdr_core.schema.ranges import typed_codes, typed_range
from hfsdr_core.schema.spelling import number_text
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.dates import DAY_OR_MONTH, ORDER_WORDS
from hfsdr_core.tables.meaning.origins import origin_lines
from hfsdr_core.tables.plan import Use
from ui.pages.data.recode import RecodeBox
from ui.widgets.cards import Card, OptionalLabel
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, column, form, holder, row
from ui.widgets.text import Label, breakable

_USES = {
    "Offer to the study": Use.OFFER,
    "Force into the model": Use.FORCE,
    "Keep out": Use.OUT,
    "Identifies the patient": Use.PATIENT,
    "A score to compare with": Use.SCORE,
    "Defines subgroups only": Use.GROUP,
    "Check by site or date": Use.CHECK,
}
_MOST_WORDED = 12


class ColumnEditor(QScrollArea):
    changed = Signal(object, object)  # the columns' names, and fields of their Choice

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFixedWidth(320)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._names: tuple[str, ...] = ()
        self._worded: tuple[str, tuple[Level, ...]] | None = None
        self.use = self._choice("Use", "use", _USES)
        self.kind = self._choice("Kind", "kind", {kind.capitalize(): kind for kind in Kind})
        self.unit = self._choice("Unit", "unit", {})
        self.decimal = self._choice("Decimal mark", "decimal", {"Point": ".", "Comma": ","})
        orders = {tr(words): order for order, words in ORDER_WORDS.items()}
        self.date_order = self._choice(tr("Order of day and month"), "date_order", orders)
        self.label = self._text("Label on the patient form", "label")
        self.own_unit = self._text("Unit", "unit")
        self.own_unit.setPlaceholderText("None")
        self.codes = self._text("Codes for missing", "missing", typed_codes)
        self.codes.setPlaceholderText("None")
        self.possible = self._text("Possible readings", "possible", _typed_range)
        self.possible.setPlaceholderText("Lowest to highest")
        self.in_time = QCheckBox("Known at the time of prediction")
        self.in_time.clicked.connect(self._choose_timing)
        self.recode = RecodeBox()
        self.recode.changed.connect(self._recode)
        self.words: dict[str, QLineEdit] = {}
        self.confirm = button("Confirm these words", self._confirm_words)
        self.origins = OptionalLabel(role="small")
        self.remarks = OptionalLabel(role="small")

        self._form, self._words_form = form(), form()
        for layout in (self._form, self._words_form):
            layout.setVerticalSpacing(6)
        self._form.addRow("Use", self.use)
        self._form.addRow(self.in_time)
        self._form.addRow("Kind", self.kind)
        self._form.addRow("Label", self.label)
        self._form.addRow("Unit", self.unit)
        self._form.addRow("Unit", self.own_unit)
        self._form.addRow("Missing", self.codes)
        self._form.addRow("Possible", self.possible)
        self._form.addRow("Decimal", self.decimal)
        self._form.addRow(tr("Dates"), self.date_order)
        self._words_hint = Label(role="small")
        self._words_box = holder(
            column(self._words_hint, self._words_form, row(STRETCH, self.confirm), spacing=6)
        )
        self._card = Card()
        self._card.body.addLayout(
            column(self._form, self.recode, self._words_box, self.remarks, self.origins, STRETCH)
        )
        self.setWidget(self._card)

    def show_columns(self, audit: Audit, reports: Sequence[ColumnReport]) -> None:
        """Show all about one column, or what can be changed for several at once."""
        inputs = [report for report in reports if report.role is not Role.OUTCOME]
        self.recode.show_columns(audit, inputs or reports)
        if len(inputs) < 2:
            self._show_column(audit, (inputs or reports)[0])
            return
        self._names = tuple(report.name for report in inputs)
        self._card.title.setText(f"{len(inputs):,} columns")
        for field in (self.use, self.in_time, self.kind):
            self._form.setRowVisible(field, True)
        for other in (
            self.label,
            self.unit,
            self.own_unit,
            self.codes,
            self.possible,
            self.decimal,
            self.date_order,
        ):
            self._form.setRowVisible(other, False)
        self._words_box.hide()
        self.origins.setText("")
        uses = {_use_of(audit, report) for report in inputs}
        kinds = {report.kind for report in inputs}
        self.use.set_value(uses.pop() if len(uses) == 1 else None)
        self.kind.set_value(kinds.pop() if len(kinds) == 1 else None)
        self.in_time.setChecked(all(_is_in_time(audit, report) for report in inputs))
        self.remarks.setText(f"A change applies to {listed(map(quoted, self._names), 12)}.")

    def _show_column(self, audit: Audit, report: ColumnReport) -> None:
        choice, measurement = audit.plan.choice(report.name), report.measurement
        moved, self._names = (report.name,) != self._names, (report.name,)
        self._card.title.setText(breakable(shortened(report.name)))
        is_input = report.role is not Role.OUTCOME
        number = report.kind is Kind.NUMBER and measurement is not None
        units = [unit.name for quantity, _ in recognise(report.name) for unit in quantity.units]
        codes = measurement.missing_codes if measurement else ()
        # The codes that are only foreseen would crowd out those that the table has.
        codes = choice.missing or tuple(code for code in codes if code in report.column.numbers)
        rows: dict[QWidget, bool] = {
            self.use: is_input,
            self.in_time: measurement is not None,
            self.kind: is_input,
            self.label: measurement is not None,
            self.unit: number and bool(units),
            self.own_unit: number and not units,
            self.codes: number or bool(codes or choice.missing is not None),
            self.possible: number,
            self.decimal: number and bool(report.column.two_way or choice.decimal),
        }
        for field, shown in rows.items():
            self._form.setRowVisible(field, shown)

        self.use.set_value(_use_of(audit, report))
        self.in_time.setChecked(_is_in_time(audit, report))
        self.kind.set_value(report.kind)
        self.decimal.set_value(report.column.decimal)
        if measurement:
            self.unit.set_options({name: name for name in units} | {"Other, or none": ""})
            self.unit.set_value(measurement.unit if measurement.unit in units else "")
            self.label.setPlaceholderText(report.name)
            for edit, text in (
                (self.label, measurement.label),
                (self.own_unit, measurement.unit),
                (self.codes, ", ".join(map(number_text, codes))),
                (self.possible, " to ".join(map(number_text, measurement.possible or ()))),
            ):
                if moved or not edit.isModified():
                    edit.setText(text or "")
        self._show_words(report)
        said = [finding.message for finding in audit.findings if finding.column == report.name]
        self.remarks.setText("\n\n".join(said))
        self._show_origins(audit, report)

    def _show_origins(self, audit: Audit, report: ColumnReport) -> None:
        spec = report.spec(audit.plan, audit.table.columns)
        self.origins.setText("\n".join(origin_lines(spec)))
        dated = "date_order" in spec.origins or any(
            each.topic is DAY_OR_MONTH and each.column == report.name for each in audit.findings
        )
        self._form.setRowVisible(self.date_order, dated)
        self.date_order.set_value(spec.date_order)

    def _show_words(self, report: ColumnReport) -> None:
        levels = report.measurement.levels if report.measurement else ()
        self._words_box.setVisible(report.used and 0 < len(levels) <= _MOST_WORDED)
        if (report.name, levels) == self._worded:
            return
        self._worded, self.words = (report.name, levels), {}
        while self._words_form.rowCount():
            self._words_form.removeRow(0)
        previous: QWidget = self.recode.merge_button
        for level in levels[:_MOST_WORDED]:
            edit = QLineEdit(level.label or report.suggested.get(level.value, ""), maxLength=80)
            edit.setPlaceholderText(level.value)
            edit.setAccessibleName(f"Words for {level.value}")
            edit.returnPressed.connect(self._confirm_words)
            self._words_form.addRow(Label(shortened(level.value, 14), wrap=False), edit)
            self.words[level.value] = edit
            self.setTabOrder(previous, edit)
            previous = edit
        self.setTabOrder(previous, self.confirm)
        if any(level.label for level in levels):
            hint = "The patient form shows these words."
        elif report.suggested:
            hint = "Suggested only: codes differ between tables. Check them against your records."
        else:
            hint = "Words for the patient form to show in place of these values."
        self._words_hint.setText(hint)

    def _choice(self, title: str, field: str, options: dict[str, Any]) -> Choice:
        choice = Choice(title, options)
        choice.setPlaceholderText("Various")
        choice.activated.connect(lambda: self._change(**{field: choice.value}))
        return choice

    def _text(self, title: str, field: str, read: Callable[[str], object] = str) -> QLineEdit:
        edit = QLineEdit(maxLength=80)
        edit.setAccessibleName(title)

        def finish() -> None:
            if edit.isModified():
                edit.setModified(False)
                try:
                    self._change(**{field: read(edit.text().strip())})
                except InputError as error:
                    self.remarks.setText(f"{error.cause} {error.remedy}")

        edit.editingFinished.connect(finish)
        return edit

    def _choose_timing(self, known: bool) -> None:
        self._change(use=Use.OFFER if known else Use.TOO_LATE)

    def _confirm_words(self) -> None:
        self._change(words={value: edit.text().strip() for value, edit in self.words.items()})

    def _recode(self, fields: dict[str, Any]) -> None:
        self._change(**fields)

    def _change(self, **fields: Any) -> None:
        self.changed.emit(self._names, fields)


def _use_of(audit: Audit, report: ColumnReport) -> Use:
    use = audit.plan.choice(report.name).use
    return use if use and use in _USES.values() else Use.OFFER if report.used else Use.OUT


def _is_in_time(audit: Audit, report: ColumnReport) -> bool:
    return audit.plan.choice(report.name).use is not Use.TOO_LATE and not report.too_late


def _typed_range(text: str) -> tuple[float, float] | None:
    return typed_range(text) if text else None
