"""The Batch page: a file of patients in, their risks out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, tr
from hfsdr_core.model.wording import model_warning
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Answer
from hfsdr_core.schema.coding.groups import Term
from hfsdr_core.scoring.lists.batch import save_template
from hfsdr_core.scoring.lists.list_check import ListCheck, check_list
from hfsdr_core.scoring.lists.overview import Overview, survey
from hfsdr_core.scoring.lists.patient_file import PatientFile, look_at
from hfsdr_core.scoring.lists.phrases import reads_a_group
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.scoring.patient import wording
from hfsdr_core.tables.plan import Join
from ui.pages.batch.check import CheckStep
from ui.pages.batch.naming import NamingDialog
from ui.pages.batch.results import BatchResults
from ui.pages.no_model import model_is_ready
from ui.reports.batch import list_printout
from ui.reports.printing import print_out
from ui.widgets import dialogs
from ui.widgets.cards import Notice
from ui.widgets.controls import button, menu_button
from ui.widgets.layout import clear, column
from ui.widgets.page import Page
from ui.widgets.phrases import PhrasesDialog
from ui.widgets.progress import ProgressPanel
from ui.widgets.text import set_tooltip
from ui.workspace import Workspace, is_model_file

_PURPOSE = marked("A model gives a risk to every patient in a file.")


class BatchPage(Page):
    """Scores a list in steps, each of which keeps the one before: a file, its matching, results."""

    _outdated = Signal()  # cancels any work on what the page showed until now

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Batch"))
        self.check: CheckStep | None = None
        self.naming: tuple[int, ...] = ()
        self._unsaved = False  # the file has been scored, and neither saved nor printed since
        self.overview: Overview | None = None
        self.results: BatchResults | None = None
        self._showing: WorkList | None = None  # kept while the same file is scored again

        self.template_button = button(tr("Blank template…"), self.save_template)
        self.open_button = button(tr("Open a list…"), self.choose_file)
        self.back_button = button(tr("Back"), self._drop_results)
        self.save_button = button(tr("Save results…"), self.save)
        self.score_button = button(tr("Score"), self.score, "primary")
        self.print_button = button(tr("Print this list…"), self.print, "primary")
        for action in (
            *(self.template_button, self.open_button, self.back_button),
            *(self.save_button, self.score_button, self.print_button),
        ):
            self.add_action(action)
        for action, keys in ((self.save_button, "Ctrl+S"), (self.print_button, "Ctrl+P")):
            QShortcut(QKeySequence(keys), action).activated.connect(action.click)
            set_tooltip(action, keys)
        self.other_model = Notice(level="warning")
        discard = button(tr("Discard them and use the new model"), self._start_again)
        self.other_model.add_action(discard)
        self.warning, self.progress = Notice(level="danger"), ProgressPanel()
        self._steps = column(spacing=0)
        self.body.addWidget(self.other_model)
        self.body.addWidget(self.warning)
        self.body.addWidget(self.progress)
        self.body.addLayout(self._steps, 1)
        workspace.model_changed.connect(self._outdated)
        self.refresh_on(workspace.model_changed)

    @property
    def file(self) -> PatientFile | None:
        return self.check.file if self.check else None

    def refresh(self) -> None:
        """Match the file afresh for another model, unless that would lose unsaved results."""
        if self.overview and self._unsaved:
            self._arrange()
        else:
            self._start_again()

    def may_close(self) -> bool:
        return super().may_close() and self._may_lose_results()

    def accept_file(self, path: Path) -> bool:
        if self.workspace.model is None or is_model_file(path):
            return False
        self.open_path(path)
        return True

    def choose_file(self) -> None:
        if path := dialogs.open_file(self, tr("Open a list of patients"), dialogs.TABLES):
            self.open_path(path)

    def open_path(
        self,
        path: Path,
        sheet: str | None = None,
        encoding: str | None = None,
        joins: Sequence[Join] = (),
        start: str | None = None,
    ) -> None:
        model = self.workspace.model
        if model is None or not self._may_lose_results():
            return
        country = self.workspace.preferences.text("country")

        def work(progress: Progress) -> tuple[PatientFile, ListCheck]:
            file = look_at(
                model, path, sheet, encoding, joins, progress.part(0, 0.7), country, start
            )
            return file, check_list(file, file.matches, progress.part(0.7, 1))

        for each in (path, *(Path(join.path) for join in joins if join.path)):
            dialogs.protect(each)
        if self.file and self.file.path == path:
            self._drop_results()  # its matching stays, in case another reading of it fails
        else:
            self._show_file(None)
        job = self.workspace.jobs.start(
            tr("Opening {file}", file=path.name), work, self._show_file, stale_on=self._outdated
        )
        job.ended.connect(self._arrange)
        self.progress.follow(job)
        self._arrange()

    def score(self) -> None:
        if not (self.file and self.check and self.check.ready):
            return
        file, matches, naming = self.file, self.check.matching.matches, self.naming

        def work(progress: Progress) -> Overview:
            with file.scorer(matches) as scorer:
                overview = survey(scorer, progress)
            file.remember(matches, naming)
            return overview

        self._drop_results()
        job = self.workspace.jobs.start(
            tr("Scoring"), work, self._scored, self._refused, stale_on=self._outdated
        )
        self.progress.follow(job)

    def save(self) -> None:
        """Stream the file through again, so that no length of it need fit in memory."""
        if not (self.file and self.check and self.overview):
            return
        file, matches = self.file, self.check.matching.matches
        in_sheet = file.stream.sheet is not None
        filters = dialogs.XLSX + dialogs.CSV if in_sheet else dialogs.CSV + dialogs.XLSX
        name = tr("{file} scored", file=file.path.stem) + (".xlsx" if in_sheet else ".csv")
        path = dialogs.save_file(self, tr("Save the results"), name, filters)
        if path is None:
            return

        def work(progress: Progress) -> None:
            with file.scorer(matches) as scorer:
                scorer.save(path, progress)

        done = partial(self._results_saved, path)
        self.job = self.workspace.jobs.start(tr("Saving the results"), work, done)
        self.progress.follow(self.job)

    def print(self) -> None:
        if self.file and self.overview and self.results:
            which = self.results.showing
            printout = list_printout(self.file.stream, self.overview, which, self.naming)
            if print_out(self.workspace, printout, self):
                self._unsaved = False

    def choose_naming(self) -> None:
        if self.file and self.check:
            dialog = NamingDialog(self, self.file.names, self.naming)
            if dialogs.run(dialog):
                self.naming = dialog.chosen
                keep = partial(self.file.remember, self.check.matching.matches, self.naming)
                self.workspace.jobs.start(tr("Keeping the columns"), lambda _: keep())
                self._show_results()

    def show_phrases(self) -> None:
        """Show what each phrase of the problems and drugs was counted as."""
        if self.check:
            count = partial(self.check.file.phrases, self.check.matching.matches)
            title, jobs = tr("Reading the list"), self.workspace.jobs
            jobs.start(title, lambda _: count(), self._correct_phrases, stale_on=self._outdated)

    def open_row(self, row: int) -> None:
        """Show one of the listed patients in the form."""
        if self.file and self.check and self.overview and self.file.model is self.workspace.model:
            matches = self.check.matching.matches
            name, answers = self.file.for_form(matches, self.overview.listing, row, self.naming)
            self.workspace.go_to("patient", lambda page: page.open_patient(name, answers))

    def save_template(self) -> None:
        model = self.workspace.model
        if model is None:
            return
        name = tr("Patients for {model}", model=model.name) + ".xlsx"
        if path := dialogs.save_file(
            self, tr("Save a blank template"), name, dialogs.XLSX + dialogs.CSV
        ):
            self.workspace.write_file(
                tr("Saving the template"), path, lambda _: save_template(model, path)
            )

    def _correct_phrases(self, rows: dict[Term, int]) -> None:
        if not (check := self.check):
            return
        dialog = PhrasesDialog(self, rows, check.file.plan.grouping)
        if dialogs.run(dialog) and dialog.corrections:
            check.file, personal = check.file.corrected(dialog.corrections, check.matching.matches)
            if personal:
                said = tr(
                    "Not remembered, as it could point to a patient: {phrases:quoted}.",
                    phrases=[term.shown for term in personal],
                )
                self.workspace.announce(said)
            self.score()

    def _results_saved(self, path: Path, _: None) -> None:
        self._unsaved = False
        self.workspace.announce(tr("Saved {file}", file=path.name))

    def _may_lose_results(self) -> bool:
        if self._unsaved and self.file:
            self._unsaved = not dialogs.confirm(
                self,
                tr("Discard the results for {file}?", file=self.file.path.name),
                tr("They have been neither saved nor printed."),
                tr("Discard"),
            )
        return not self._unsaved

    def _start_again(self) -> None:
        file, self._unsaved = self.file, False
        self._show_file(None)
        if file and file.path.exists():
            self.open_path(file.path, file.stream.sheet, file.stream.encoding, file.added)

    def _join(self, sheet: str | None) -> None:
        """Add the columns of another sheet, or of a file that is yet to be chosen."""
        path = None if sheet else dialogs.open_file(self, tr("Choose the results"), dialogs.TABLES)
        if (file := self.file) and (sheet or path):
            joins = (*file.added, Join(str(path or ""), sheet))
            self.open_path(file.path, file.stream.sheet, file.stream.encoding, joins)

    def _choose_visit(self, answer: Answer) -> None:
        if file := self.file:
            stream, start = file.stream, answer.change(file.plan).start
            self.open_path(file.path, stream.sheet, stream.encoding, file.added, start)

    def _refused(self, error: InputError) -> None:
        if not (self.check and self.check.ask_about(error)):
            dialogs.show_error(self, error)

    def _show_file(self, opened: tuple[PatientFile, ListCheck] | None) -> None:
        clear(self._steps)
        self.results = self._showing = None
        self.check = CheckStep(*opened, self.workspace.jobs) if opened else None
        if self.file and self.check:
            stream, matching, self.naming = self.file.stream, self.check.matching, self.file.naming
            matching.changed.connect(self._drop_results)
            matching.reading.chosen.connect(partial(self.open_path, stream.path))
            sheets = [each for each in stream.sheets if each != stream.sheet]
            others = {tr("Sheet: {name}", name=each): partial(self._join, each) for each in sheets}
            others[tr("Another file…")] = partial(self._join, None)
            matching.add_action(menu_button(tr("Add results from"), others, "quiet"))
            self.check.which_visit.answered.connect(self._choose_visit)
            self.check.checked.connect(self._arrange)
            self._steps.addWidget(self.check)
        self._steps.addStretch()
        self._drop_results()
        if self.check and self.check.ready:
            self.score_button.setFocus()
        elif self.check:
            self.check.matching.focus_first_question()

    def _scored(self, overview: Overview) -> None:
        self.overview, self._unsaved = overview, True
        self._show_results()

    def _show_results(self) -> None:
        self._hide_results()
        if self.file and self.check and self.overview:
            results = self.results = BatchResults(
                self.file, self.overview, self.naming, self.workspace.jobs, self._showing
            )
            results.naming_button.clicked.connect(self.choose_naming)
            results.phrases_button.clicked.connect(self.show_phrases)
            matches = (*self.check.matching.matches, *self.file.beside)
            results.phrases_button.setVisible(any(map(reads_a_group, matches)))
            results.row_opened.connect(self.open_row)
            results.list_changed.connect(self._arrange)
            self._steps.insertWidget(0, results, 1)
            results.table.setFocus()
        self._arrange()

    def _hide_results(self) -> None:
        if self.results:
            self._showing = self.results.showing
            self.results.hide()
            self.results.deleteLater()
        self.results = None

    def _drop_results(self) -> None:
        self._outdated.emit()
        self._hide_results()
        self.overview = None
        self._arrange()

    def _arrange(self) -> None:
        """Show the step that has been reached, with its actions."""
        model, file, scored = self.workspace.model, self.file, self.overview is not None
        self.open_button.setVisible(file is not None)
        for action in (self.template_button, self.score_button):
            action.setVisible(file is not None and not scored)
        for action in (self.back_button, self.print_button, self.save_button):
            action.setVisible(scored)
        if self.check:
            self.check.setVisible(not scored)
            self.score_button.setEnabled(self.check.ready)
        is_earlier = bool(file and scored and file.model is not model)
        self.other_model.set(
            tr("These unsaved results are from a model that is no longer in use.") * is_earlier
        )
        self.back_button.setEnabled(not is_earlier)
        if file and self.results:
            self.results.open_button.setVisible(not is_earlier)
            self.print_button.setEnabled(self.results.has_patients)
        model = file.model if file else model
        self.warning.set(model_warning(model.card) if model else "")
        if not model_is_ready(self, tr(_PURPOSE), "batch") or model is None:
            return
        source = f"{file.path.name} · " if file else ""
        self.set_subtitle(source + wording.model_words(model))
        if file or (self.progress.job and self.progress.job.active):
            self.show_content()
        else:
            opener = button(tr("Open a list…"), self.choose_file, "primary")
            self.show_empty(
                tr("Drop a list of patients here"),
                tr(
                    "Take a spreadsheet or CSV file with one patient a row, just as your system "
                    "exports it. You will see whom to act on first. The file is never changed."
                ),
                opener,
                button(tr("Blank template…"), self.save_template),
                icon="batch",
            )
            if self.isVisible():
                opener.setFocus()
