"""The Data page: open a table, say what to predict, and review what the audit decided."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from hfsdr_core.counts import columns_words, rows_words
from hfsdr_core.language import shortened, tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Answer, stops
from hfsdr_core.study.saved import SUFFIX
from hfsdr_core.study.saved.file import save_study
from hfsdr_core.tables.export import export_cohort
from hfsdr_core.tables.plan import Join
from ui.pages.data.columns import ColumnsPanel
from ui.pages.data.files import FilesPanel
from ui.pages.data.findings import FindingsPanel
from ui.pages.data.outcome import OutcomePanel
from ui.pages.data.patients import PatientsPanel
from ui.pages.data.preview import Preview
from ui.pages.data.questions import Questions, step_of
from ui.pages.data.session import Request, Session
from ui.pages.data.steps import Steps
from ui.pages.data.study_question import waits_for_a_date
from ui.pages.data.summaries import first_step, summaries
from ui.questions import choose_folder, choose_table
from ui.widgets import dialogs
from ui.widgets.controls import button, menu_button
from ui.widgets.layout import column, holder
from ui.widgets.outcome import OutcomeCard
from ui.widgets.page import Page
from ui.widgets.progress import ProgressPanel
from ui.workspace import Workspace

_PURPOSE = "The table that a model will learn from"


class DataPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Data", _PURPOSE)
        self.session = Session(workspace, self)
        self.session.settled.connect(self.refresh)
        self.session.opened.connect(self._start_path)

        self.open_button = button("Open another…", partial(choose_table, workspace, self))
        self.continue_button = button("Continue to Train", self._continue, "primary")
        entries = {
            "Save the study…": self.save_study,
            "Run it on a new export…": self.run_on_new_export,
            "Export the cohort…": self.export_cohort,
            "Start afresh": self.start_afresh,
        }
        self.study_button = menu_button("Study", entries)
        for action in (self.open_button, self.study_button, self.continue_button):
            self.add_action(action)
        self._first_steps = (
            button("Open a table…", partial(choose_table, workspace, self), "primary"),
            button(tr("Open a folder…"), partial(choose_folder, workspace, self)),
            button("Try the sample", workspace.open_sample),
            button("Practise on a made-up export", workspace.open_made_up_export),
        )

        self.progress = ProgressPanel()
        self.session.slow_job_started.connect(self.progress.follow)
        self.questions = Questions()
        self.steps = Steps()
        self.steps.add("files", "1  Files", lambda: self.files, 5)
        self.steps.add("patients", "2  Patients", lambda: self.patients, 5)
        self.steps.add("outcome", "3  Outcome", lambda: self._outcome, 6)
        self.steps.add("columns", "4  Columns", lambda: self.columns, 4)
        self.steps.add("findings", "Findings", lambda: self.findings, 3)
        self.steps.add("preview", "Preview", lambda: self.preview, 3)
        self.steps.opened.connect(self._fill_step)
        self.questions.open.changed.connect(self._change_plan)
        self.questions.open.answered.connect(self._answer)
        self.questions.open.review.connect(self._review)
        self._content = holder(column(self.questions, (self.steps, 1), spacing=12))
        self.body.addWidget(self.progress)
        self.body.addWidget(self._content, 1)
        self.body.addStretch()
        self.refresh_on(workspace.data_changed, workspace.study_changed)

    @cached_property
    def files(self) -> FilesPanel:
        panel = FilesPanel()
        panel.changed.connect(self._change_plan)
        panel.reading.chosen.connect(self._read_again)
        return panel

    @cached_property
    def patients(self) -> PatientsPanel:
        panel = PatientsPanel()
        panel.changed.connect(self._change_plan)
        return panel

    @cached_property
    def _outcome(self) -> OutcomePanel:
        panel = OutcomePanel()
        panel.changed.connect(self._change_plan)
        return panel

    @property
    def outcome(self) -> OutcomeCard:
        return self._outcome.card

    @cached_property
    def columns(self) -> ColumnsPanel:
        panel = ColumnsPanel()
        panel.derive.changed.connect(self._change_plan)
        panel.groups.changed.connect(self._change_plan)
        panel.editor.changed.connect(self._change_columns)
        return panel

    @cached_property
    def findings(self) -> FindingsPanel:
        panel = FindingsPanel()
        panel.questions.answered.connect(self._answer)
        panel.questions.review.connect(self._review)
        panel.changed.connect(self._change_plan)
        return panel

    @cached_property
    def preview(self) -> Preview:
        return Preview(self.workspace.jobs)

    def open_table(
        self,
        path: Path,
        target: str | None = None,
        then: Callable[[], object] | None = None,
        joins: tuple[Join, ...] = (),
    ) -> None:
        """Open a study, or a table with whatever choices were kept for it."""
        self.session.open(Request(path, target, then=then, joins=joins))

    def save_study(self) -> None:
        audit, build = self.workspace.data, self.workspace.keeper.snapshot()
        assert audit and build
        name = audit.table.path.stem + SUFFIX
        if path := dialogs.save_file(self, "Save the study", name, dialogs.STUDIES):
            self._save("Saving the study", path, lambda _: save_study(build(), path))

    def run_on_new_export(self) -> None:
        if path := dialogs.open_file(self, "Run the study on a new export", dialogs.TABLES):
            self.session.open(Request(path, study=self.workspace.keeper.snapshot()))

    def export_cohort(self) -> None:
        audit = self.workspace.data
        assert audit
        audit.cohort()  # Says what is yet to be settled.
        name, kinds = f"{audit.table.path.stem} cohort.csv", dialogs.CSV + dialogs.XLSX
        if path := dialogs.save_file(self, "Export the cohort", name, kinds):
            self._save("Exporting the cohort", path, partial(export_cohort, audit, path))

    def start_afresh(self) -> None:
        assert self.workspace.data
        table, detail = (
            self.workspace.data.table,
            "A study that you saved as a file is not touched.",
        )
        if dialogs.confirm(self, "Forget every choice for this table?", detail, "Start afresh"):
            self.session.open(Request(table.path, sheet=table.sheet, afresh=True))

    def refresh(self) -> None:
        audit, opening = self.workspace.data, self.session.opening
        if self.session.job and not opening:
            return  # The controls already show the change that is being audited.
        for widget in (self._content, self.open_button, self.study_button, self.continue_button):
            widget.setVisible(audit is not None and not opening)
        if audit is None and not opening:
            self.show_empty(
                "Open a table of past patients",
                "The clinic's export will do as it comes: measurements, and what became of each "
                "patient. Drop one table here, several together, a folder or zip of FHIR, OMOP or "
                "Synthea, or a saved study.",
                *self._first_steps,
            )
        else:
            self.show_content()
        if audit is None or opening:
            self.set_subtitle(_PURPOSE)
            return
        table = audit.table.as_read
        size = f"{rows_words(table.rows)}, {columns_words(len(table.columns))}"
        restored = ", with your earlier choices" if self.session.restored else ""
        self.set_subtitle(f"{shortened(table.path.name)}: {size}{restored}")
        repeats = self.workspace.keeper.to_repeat is not None
        self.continue_button.setText("Train and show Results" if repeats else "Continue to Train")
        self.continue_button.setEnabled(audit.ready is not None)
        asking = {step_of(finding, audit) for finding in stops(audit.findings)}
        for step, text in summaries(audit).items():
            self.steps.buttons[step].sum_up(*text, open_question=step in asking)
        self.steps.open(self.steps.current or first_step(audit))

    def _fill_step(self) -> None:
        """Draw the step that is looked at, and only that one."""
        if audit := self.workspace.data:
            self.steps.panel(self.steps.current).show_audit(audit)
            self.questions.show_audit(audit, self.steps.current)

    def _review(self, step: str, name: str | None) -> None:
        self.steps.open(step)
        if step == "columns" and name:
            self.columns.select(name)
            self.columns.editor.use.setFocus()

    def _start_path(self) -> None:
        assert self.workspace.data
        self.steps.open(first_step(self.workspace.data))
        if waits_for_a_date(self.workspace.data):
            self.files.question.start.setFocus()

    def _read_again(self, sheet: str | None, encoding: str | None) -> None:
        """Read the file again. A new sheet is a new table; a new encoding keeps the choices."""
        if audit := self.workspace.data:
            study = self.workspace.keeper.snapshot() if encoding else None
            self.session.open(
                Request(audit.table.path, sheet=sheet, encoding=encoding, study=study)
            )

    def _continue(self) -> None:
        repeats = self.workspace.keeper.to_repeat is not None
        self.workspace.go_to("train", (lambda page: page.start()) if repeats else None)

    def _save(self, title: str, path: Path, work: Callable[[Progress], object]) -> None:
        self.job = self.workspace.write_file(title, path, work)
        self.progress.follow(self.job)

    def _answer(self, answer: Answer) -> None:
        self.session.change(answer.change(self.session.plan))

    def _change_plan(self, changes: dict[str, Any]) -> None:
        self.session.change(replace(self.session.plan, **changes))

    def _change_columns(self, names: Sequence[str], changes: dict[str, Any]) -> None:
        plan = self.session.plan
        choices = {name: replace(plan.choice(name), **changes) for name in names}
        self.session.change(replace(plan, choices={**plan.choices, **choices}))
