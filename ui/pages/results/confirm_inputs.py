"""The analyst's word that each input is known on the day, before a model leaves the window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import listed, shortened, tr, trn
from hfsdr_core.tables.audit import Audit, audit_table
from hfsdr_core.tables.confirmation import unconfirmed, with_confirmed
from hfsdr_core.tables.meaning.column_audit import ColumnReport
from hfsdr_core.tables.plan import Use
from ui.widgets import dialogs
from ui.widgets.known_columns import KnownColumnsDialog
from ui.workspace import Workspace


class ConfirmInputsDialog(KnownColumnsDialog):
    """Nothing is ticked beforehand, and the button says what will happen to the rest."""

    def __init__(self, parent: QWidget, inputs: Sequence[ColumnReport], are_all: bool) -> None:
        heading = tr("Is each of the model's inputs known on the day of the prediction?")
        super().__init__(parent, heading, {each.name: _description(each) for each in inputs})
        self._are_all = are_all
        for box in self.boxes.values():
            box.toggled.connect(self._show_next_step)
        self._show_next_step()
        next(iter(self.boxes.values())).setFocus()

    def _show_next_step(self) -> None:
        # Enter on an untouched list of all the inputs must not throw the model away.
        is_untouched = self._are_all and not self.known
        self.ok.setEnabled(not is_untouched)
        again = trn(
            "Leave out {count} input and train again",
            "Leave out {count} inputs and train again",
            len(self.late),
        )
        self.ok.setText(again if self.late and not is_untouched else tr("Confirm"))


def inputs_confirmed(workspace: Workspace, parent: QWidget) -> bool:
    """Ask about the draft's unconfirmed inputs. If any comes later, train again without it."""
    audit, draft = workspace.data, workspace.draft
    assert audit and draft
    names = unconfirmed((each.name for each in draft.measurements), audit)
    if not names:
        return True
    inputs = [report for report in audit.columns if report.name in names]
    dialog = ConfirmInputsDialog(parent, inputs, len(names) == len(draft.measurements))
    if not dialogs.run(dialog) or workspace.data is not audit:
        return False
    asked = with_confirmed(audit.prepared.asked, audit, dialog.known).using(
        Use.TOO_LATE, dialog.late
    )
    if dialog.late:
        workspace.jobs.start(
            tr("Checking the table"),
            partial(audit_table, audit.table.as_read, asked, strict=False),
            partial(_train_again, workspace),
            stale_on=workspace.data_changed,
        )
        return False
    # The cohort is the same, so the study and its model stay.
    plan = with_confirmed(audit.plan, audit, dialog.known)
    prepared = replace(audit.prepared, asked=asked, plan=plan)
    workspace.data = replace(audit, plan=plan, prepared=prepared)
    workspace.keeper.keep()
    return True


def _train_again(workspace: Workspace, audit: Audit) -> None:
    workspace.set_data(audit)
    workspace.keeper.note_change()
    if audit.ready:
        workspace.go_to("train", lambda page: page.start())
    else:
        workspace.go_to("data")


def _description(report: ColumnReport) -> str:
    """Return an input's label and values, as a bare header such as DPLACE says little."""
    measurement = report.measurement
    assert measurement
    values = listed((shortened(level.shown, 24) for level in measurement.levels), 5)
    if report.span:
        low, high = report.span
        values = tr("{low:g} to {high:g}", low=low, high=high) + f" {measurement.unit or ''}"
    has_label = measurement.shown.casefold() != report.name.casefold()
    return f"{measurement.shown}: {values}" if has_label else values
