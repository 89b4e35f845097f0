"""The step that chooses patients and visits, with the count of who is left beside each choice."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QWidget

from hfsdr_core.counts import rows_words
from hfsdr_core.language import listed, shortened, tr
from hfsdr_core.schema.columns import Kind
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.offers import free_of_disease
from hfsdr_core.tables.plan import Condition, Operator, Repeats, Visit
from hfsdr_core.tables.steps_taken import who_is_left
from ui.pages.data.condition import COUNT_WIDTH, NAME_WIDTH, ConditionRow
from ui.widgets.cards import Card
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, clear, column, holder, row
from ui.widgets.text import Label, restyle, set_tooltip

_VISITS = {Visit.ALL: "Every visit", Visit.FIRST: "The first", Visit.LAST: "The last"}
_REPEATS = {
    "Remove obvious copies": Repeats.AUTO,
    "Keep them all": Repeats.KEEP,
    "Remove every repeat": Repeats.REMOVE,
}


class PatientsPanel(QWidget):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self.rows: list[ConditionRow] = []
        self._conditions = column(spacing=6)
        self.add = Choice("Add a condition")
        self.add.setPlaceholderText("Add a condition on…")
        self.add.setFixedWidth(240)
        self.add.activated.connect(self._add_condition)
        self._proposed: tuple[Condition, ...] = ()
        self.proposal = button("Leave out those already ill", self._accept_proposal)
        self._proposal_columns = Label(role="small")

        self.visits = {visit: QRadioButton(words) for visit, words in _VISITS.items()}
        self._group = QButtonGroup(self)
        for choice in self.visits.values():
            self._group.addButton(choice)
        self._group.buttonClicked.connect(self._choose_visit)
        self.repeats = Choice("Repeated rows", _REPEATS)
        self.repeats.activated.connect(self._choose_repeats)
        self.counts = {
            name: Label(role="muted") for name in ("read", "at risk", "visit", "copies", "outcome")
        }
        self.counts["used"] = Label(role="strong")
        self._read = Label()

        card = Card("Who is the model for?")
        card.body.addLayout(self._line("In the table", "read", (self._read, 1)))
        self._earlier = Label()
        self._at_risk = holder(self._line(tr("Not already ill"), "at risk", (self._earlier, 1)))
        card.body.addWidget(self._at_risk)
        card.body.addLayout(self._conditions)
        card.body.addLayout(row(self.add, self.proposal, (self._proposal_columns, 1)))
        card.body.addLayout(self._line(tr("Visits to use"), "visit", *self.visits.values()))
        card.body.addLayout(self._line(tr("Unknown outcome"), "outcome"))
        card.body.addLayout(self._line("Repeated rows", "copies", self.repeats))
        card.body.addLayout(self._line("In the study", "used"))
        self.setLayout(column(card, STRETCH))

    def show_audit(self, audit: Audit) -> None:
        earlier, self._audit = self._audit, audit
        prepared, plan = audit.prepared, audit.prepared.asked
        if earlier is None or earlier.table.names != audit.table.names:
            self.add.set_options({shortened(name): name for name in audit.table.names})
            self.add.setCurrentIndex(-1)
        other_table = earlier is None or earlier.table.as_read is not audit.table.as_read
        # Rows that the analyst is still filling in are left alone.
        if other_table or plan.conditions != self._stated():
            clear(self._conditions)
            self.rows = []
            for condition in plan.conditions:
                self._add_row(condition)
        self._proposed = free_of_disease(prepared.whole, plan)
        self.proposal.setVisible(bool(self._proposed))
        names = listed(shortened(each.column, 30) for each in self._proposed)
        self._proposal_columns.setText(names and tr("This goes by {names}.", names=names))
        self.visits[plan.visit].setChecked(True)
        self.repeats.set_value(plan.repeats)
        self._show_counts(audit)

    def _show_counts(self, audit: Audit) -> None:
        prepared, flow = audit.prepared, audit.flow
        merged = prepared.narrowings.get(None)
        self._read.setText(f"REDCap's {flow.rows_read:,} rows, as one a record" if merged else "")
        self.counts["read"].setText(merged.left if merged else rows_words(flow.rows_read))
        at_risk = prepared.narrowings.get(flow.outcome_group) if flow.outcome_group else None
        self._at_risk.setVisible(at_risk is not None)
        self._earlier.setText(at_risk.words if at_risk else "")
        self.counts["at risk"].setText(at_risk.left if at_risk else "")
        steps = [(each.left, each.condition) for each in self.rows]
        for label, step in (*steps, (self.counts["visit"], prepared.asked.visit)):
            refusal = prepared.refusals.get(step) if step else None
            done = prepared.narrowings.get(step) if step else None
            label.setText("Not applied" if refusal else done.left if done else "")
            set_tooltip(label, refusal.message if refusal else "")
            restyle(label, role="danger" if refusal else "muted")
        for name, rows in (("outcome", flow.without_outcome), ("copies", flow.duplicates_removed)):
            self.counts[name].setText(f"{rows_words(rows)} left out" if rows else "None left out")
        self.counts["used"].setText(who_is_left(flow.rows_used, audit.patients))

    def _line(self, title: str, count: str, *controls: QWidget | tuple[QWidget, int]) -> QLayout:
        heading = Label(title, "strong")
        heading.setFixedWidth(NAME_WIDTH)
        self.counts[count].setFixedWidth(COUNT_WIDTH)
        return row(heading, *controls, STRETCH, self.counts[count])

    def _stated(self) -> tuple[Condition, ...]:
        return tuple(condition for each in self.rows if (condition := each.condition))

    def _kind(self, name: str) -> Kind:
        assert self._audit
        return next((each.kind for each in self._audit.columns if each.name == name), Kind.TEXT)

    def _add_row(self, condition: Condition) -> ConditionRow:
        assert self._audit
        whole, name = self._audit.prepared.whole, condition.column
        cells = whole.column(name) if name in whole.names else None
        added = ConditionRow(condition, cells, self._kind(name))
        added.edited.connect(self._state_conditions)
        added.removed.connect(self._remove_row)
        self._conditions.addWidget(added)
        self.rows.append(added)
        previous: QWidget = self.add
        for control in (added.operator, added.typed, added.listed, added.remove):
            self.setTabOrder(previous, control)
            previous = control
        return added

    def _add_condition(self) -> None:
        name = self.add.value
        self.add.setCurrentIndex(-1)
        operator = (
            Operator.AT_LEAST if self._kind(name) in (Kind.NUMBER, Kind.DATE) else Operator.IS
        )
        self._add_row(Condition(name, operator, ())).setFocus()

    def _accept_proposal(self) -> None:
        for condition in self._proposed:
            self._add_row(condition)
        self._proposed = ()
        self._state_conditions()

    def _remove_row(self, removed: ConditionRow) -> None:
        self.rows.remove(removed)
        self.add.setFocus()
        removed.hide()
        removed.deleteLater()
        self._state_conditions()

    def _state_conditions(self) -> None:
        self.changed.emit({"conditions": self._stated()})

    def _choose_visit(self) -> None:
        visit = next(visit for visit, choice in self.visits.items() if choice.isChecked())
        self.changed.emit({"visit": visit})

    def _choose_repeats(self) -> None:
        self.changed.emit({"repeats": self.repeats.value})
