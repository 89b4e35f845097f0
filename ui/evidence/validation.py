"""Validating a model on other patients: choose a table, check it, read the result, recalibrate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Answer, Question, Step, Unanswered, still_open
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.validation.independence import read_earlier
from hfsdr_core.validation.table import preparation_notes
from hfsdr_core.validation.validate import Validation, recalibrate, validate, validate_except
from ui.evidence.validation_result import ValidationResult
from ui.evidence.validation_setup import OpenedTable, ValidationSetup, open_for, prepare_for
from ui.jobs import Job
from ui.reports.saving import save_report
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.page import Page
from ui.widgets.progress import ProgressPanel
from ui.workspace import Workspace


class ValidationDialog(QDialog):
    recalibrated = Signal(object)  # the new Model; the old one stays as it was
    validated = Signal(object)  # the Model with this validation on its card, to be kept

    def __init__(self, workspace: Workspace, model: Model, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._model = workspace, model
        self._job: Job | None = None
        self.setup: ValidationSetup | None = None
        self.report: ValidationResult | None = None
        self.setWindowTitle("Validate on other patients")
        self.resize(parent.window().size() * 0.92)

        self.page = Page(workspace, self.windowTitle(), model.name)
        self.progress = ProgressPanel()
        self.choose_button = button("Another table…", self.choose_table)
        self.back_button = button("Back", self._drop_result)
        self.validate_button = button("Validate", self._validate, "primary")
        self.recalibrate_button = button("Recalibrate to these patients…", self._ask, "primary")
        self.report_button = button("Report…", self._save_report)
        self.keep_button = button("Save with the model", self._keep)
        first = button("Choose a table…", self.choose_table, "primary")
        close = button("Close", self.reject)
        actions = (
            self.report_button,
            self.keep_button,
            self.validate_button,
            self.recalibrate_button,
        )
        for each in (self.choose_button, self.back_button, close, *actions[:2]):
            each.setAutoDefault(False)
        footer = column(
            self.progress, row(self.choose_button, self.back_button, STRETCH, close, *actions)
        )
        footer.setContentsMargins(28, 10, 28, 16)
        self.setLayout(column((self.page, 1), footer, spacing=0))
        ways = [first]
        if workspace.data:
            self.open_one_button = button("Use the patients on the Data page", self.use_open_table)
            ways.append(self.open_one_button)
        whom = "your own patients" if model.is_published else "patients whom it was not trained on"
        self.page.show_empty(
            "Does the equation hold at your clinic?"
            if model.is_published
            else "Does the model hold at another clinic?",
            f"Choose a table of {whom}, with their outcomes. Columns may be missing, or in other "
            "units. To pick patients or join other sheets, prepare it on the Data page first.",
            *ways,
        )
        self.finished.connect(self._cancel)
        self._show_step()
        first.setFocus()

    def choose_table(self) -> None:
        if path := dialogs.open_file(self, "Choose a table with outcomes", dialogs.TABLES):
            self.open_table(path)

    def open_table(self, path: Path, sheet: str | None = None, encoding: str | None = None) -> None:
        dialogs.protect(path)
        work = partial(open_for, self._model, path, sheet, encoding)
        self._start("Reading the table", work, self._opened)

    def use_open_table(self) -> None:
        """Take the Data page's table, with its joins, its patients and its outcome."""
        assert self._workspace.data
        prepared = self._workspace.data.prepared
        self._prepare(prepared.table, prepared.asked)

    def _prepare(self, table: Table, plan: Plan) -> None:
        work = partial(prepare_for, self._model, table, plan)
        self._start("Choosing the patients", work, self._opened)

    def _replan(self, plan: Plan) -> None:
        assert self.setup
        self._prepare(self.setup.table, plan)

    def _opened(self, opened: OpenedTable) -> None:
        self._drop_result()
        table = opened.prepared.table
        if self.setup:
            if self.setup.table.as_read is table.as_read and self.setup.table.names == table.names:
                opened = replace(opened, matches=self.setup.matches)  # some may be made by hand
            self.setup.hide()
            self.setup.deleteLater()
        self.setup = ValidationSetup(opened)
        self.setup.changed.connect(self._edited)
        self.setup.replanned.connect(self._replan)
        self.setup.questions.training_wanted.connect(self._leave_out_training)
        self.setup.matching.reading.chosen.connect(partial(self.open_table, table.path))
        self.page.body.addWidget(self.setup)
        self.page.set_subtitle(f"{self._model.name}, on {table.path.name}")
        self.page.show_content()
        self._show_step()
        (self.validate_button if self.setup.ready else self.setup.outcome_card.target).setFocus()

    def _edited(self) -> None:
        self._cancel()  # Its result would be of the old choices.
        self._show_step()

    def _validate(self) -> None:
        setup = self.setup
        assert setup and setup.outcome
        work = partial(
            validate, self._model, setup.table, setup.outcome, setup.matches, plan=setup.plan
        )
        self._start("Validating", work, self._validated)

    def _answer(self, answer: Answer, question: Question) -> None:
        """Validate again, with this answer given."""
        assert self.setup
        self._drop_result()
        if question.topic.step is Step.MATCHING:
            self.setup.matching.answer(answer)
            self._validate()
        else:
            work = partial(
                prepare_for, self._model, self.setup.table, answer.change(self.setup.plan)
            )
            self._start(tr("Choosing the patients"), work, self._reopened)

    def _reopened(self, opened: OpenedTable) -> None:
        self._opened(opened)
        if self.setup and self.setup.ready:
            self._validate()

    def _leave_out_training(self) -> None:
        setup, model = self.setup, self._model
        assert setup
        if path := dialogs.open_file(self, "Choose the table that it learnt from", dialogs.TABLES):
            dialogs.protect(path)
            table, plan, matches = setup.table, setup.plan, setup.matches

            def work(progress: Progress) -> Validation:
                earlier = read_earlier(path, table)
                return validate_except(model, table, plan, matches, [earlier], progress)

            self._start("Validating without them", work, self._validated)

    def _save_report(self) -> None:
        assert self.report
        save_report(self._workspace, self.report.validation.validated_model, self)

    def _keep(self) -> None:
        assert self.report
        self._model = self.report.validation.validated_model
        self.validated.emit(self._model)
        self.keep_button.setEnabled(False)

    def _validated(self, validation: Validation) -> None:
        assert self.setup
        findings = (*validation.findings, *preparation_notes(self.setup.prepared))
        findings = tuple(still_open(findings, self.setup.plan.accepted))
        self.report = ValidationResult(replace(validation, findings=findings))
        self.report.answered.connect(self._answer)
        self.page.body.addWidget(self.report)
        self.keep_button.setEnabled(True)
        self._show_step()
        self.report.tabs.setFocus()

    def _drop_result(self) -> None:
        self._cancel()
        if self.report:
            self.report.hide()
            self.report.deleteLater()
        self.report = None
        self._show_step()

    def _ask(self) -> None:
        assert self.report
        validation = self.report.validation
        if obstacle := validation.obstacle:
            raise obstacle
        name = dialogs.ask_text(
            self,
            "Recalibrate to these patients",
            tr(
                "This makes a new model, whose risks are adjusted to these patients. It ranks "
                "patients in the same order, and the original is kept. Name the new model:"
            ),
            validation.new_name,
        )
        if name is not None:
            self._start("Recalibrating", partial(recalibrate, validation, name), self._finish)

    def _finish(self, model: Model) -> None:
        self.recalibrated.emit(model)
        self.accept()

    def _start(
        self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], None]
    ) -> None:
        self._job = self._workspace.jobs.start(title, work, done, self._failed, key="validation")
        self.progress.follow(self._job)

    def _failed(self, error: InputError) -> None:
        if isinstance(error, Unanswered) and self.setup:
            self.setup.ask(error.questions)
        else:
            dialogs.show_error(self, error)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _show_step(self) -> None:
        checking = self.setup is not None and self.report is None
        if self.setup:
            self.setup.setVisible(checking)
            self.validate_button.setEnabled(self.setup.ready)
        self.choose_button.setVisible(self.setup is not None)
        self.validate_button.setVisible(checking)
        self.validate_button.setDefault(checking)
        for each in (self.back_button, self.report_button, self.recalibrate_button):
            each.setVisible(self.report is not None)
        self.keep_button.setVisible(self.report is not None and not self._model.is_published)
