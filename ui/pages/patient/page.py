"""The Patient page: one patient's measurements in, each model's risk out."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMargins
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import speaking, tr
from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.countries import find_country
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.blanks import prepare_ranges
from hfsdr_core.scoring.patient.form import Questionnaire
from hfsdr_core.scoring.patient.note import as_note
from hfsdr_core.scoring.patient.result import Answer, Result
from hfsdr_core.scoring.typical import takes_treatment
from ui.model_choice import MOST_BESIDE, choose_beside
from ui.pages.no_model import model_is_ready
from ui.pages.patient.form import PatientForm
from ui.pages.patient.paper import PaperChoice
from ui.pages.patient.result import ResultCard
from ui.pages.patient.results import ResultColumn
from ui.responsiveness import import_for_later
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.page import Page
from ui.widgets.text import set_tooltip
from ui.workspace import Workspace, is_model_file

if TYPE_CHECKING:
    from ui.reports.pages import Printout


class PatientPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Patient"))
        self.results: list[
            Result
        ] = []  # of each model that has an answer for the form as it stands
        self._models: list[Model] = []
        self._alternative: Path | None = None  # an equation for a patient whom these exclude
        self.beside_button = button(tr("Side by side…"), partial(choose_beside, workspace, self))
        self.copy_button = button(tr("Copy as text"), self.copy)
        self.print_button = button(tr("Print…"), self.print)
        self.pdf_button = button(tr("Save PDF…"), self.save_pdf)
        self.new_button = button(tr("New patient"), self.new_patient, "primary")
        self._outputs = self.copy_button, self.print_button, self.pdf_button
        self._actions = (self.beside_button, *self._outputs, self.new_button)
        shortcuts = "Ctrl+M", "Ctrl+Shift+C", "Ctrl+P", "Ctrl+Shift+S", "Ctrl+N"
        for action, keys in zip(self._actions, shortcuts, strict=True):
            # A button's own shortcut would act late, after the next patient's first digit.
            QShortcut(QKeySequence(keys), action).activated.connect(action.click)
            set_tooltip(action, keys)
            self.add_action(action)
        self.form, self.column = PatientForm(workspace.preferences), ResultColumn()
        self.why, self.paper = self.column.why, PaperChoice()
        self.column.alternative_wanted.connect(self._show_alternative)
        self.form.changed.connect(self._score)
        self.form.laid_out.connect(self._set_tab_order)
        self.form.patient_replaced.connect(self.why.what_if.reset)
        self.form.patient_replaced.connect(self.paper.reset)
        answers = column((self.column, 1), self.paper, spacing=8)
        self.body.addLayout(row((self.form, 1), (answers, 1), spacing=14), 1)
        self.body.setContentsMargins(self.body.contentsMargins() - QMargins(0, 0, 0, 10))
        self.refresh_on(workspace.model_changed, workspace.beside_changed, workspace.draft_changed)
        workspace.jobs.start(tr("Starting"), _import_readers)

    @property
    def result(self) -> Result | None:
        """Return the result of the model in use, if it has an answer for the form as it stands."""
        return next((each for each in self.results if each.model is self._models[0]), None)

    @property
    def card(self) -> ResultCard:
        return self.column.cards[0]

    def refresh(self) -> None:
        models = self.workspace.models_on_form
        ready = model_is_ready(
            self,
            tr("A model turns a patient's measurements into a risk."),
            "patient",
            self.workspace.beside,
        )
        for action in self._actions:
            action.setVisible(ready)
        if not ready:
            self.results, self._models = [], []
        elif models != self._models:
            self._models, self.results = [], []  # nothing is scored while the form changes
            with self.column.changing():
                self.column.set_models(models)
                self.form.ask(Questionnaire(models))
                self._models = models
                self.show_content()
                self._score()
            self.form.focus_name()
            self.workspace.jobs.start(tr("Starting"), partial(_prepare, models))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._models and not event.spontaneous() and not self.results:
            self.form.focus_name()

    def accept_file(self, path: Path) -> bool:
        """Take a list of patients that is dropped here as meant for scoring."""
        if self.workspace.model is None or is_model_file(path):
            return False
        self.workspace.go_to("batch", lambda page: page.open_path(path))
        return True

    def new_patient(self) -> None:
        self.form.set_patient()
        self._start_at_the_top()

    def open_patient(self, name: str, answers: Sequence[Answer]) -> None:
        """Fill the form with an answer for each input of the model in use, as a list has them."""
        if self._models:
            self.form.set_patient(
                name, self.form.questionnaire.answers_from(self._models[0], answers)
            )
            self._start_at_the_top()

    def copy(self) -> None:
        if self.results:
            now, patient = datetime.now(), self.form.name.text
            notes = (
                as_note(result, now, patient, self.why.what_if.chosen) for result in self.results
            )
            QGuiApplication.clipboard().setText("\n\n\n".join(notes))
            self.workspace.announce(tr("Copied, to paste into the patient's notes"))

    # The machinery for pages is imported when needed, to bring the first risk sooner.

    def print(self) -> None:
        from ui.reports.printing import print_out

        if self.results:
            self._set_page(partial(print_out, self.workspace, parent=self))

    def save_pdf(self) -> None:
        from ui.reports.pages import save_pdf

        words = [tr("Risk"), self.form.name.text, f"{datetime.now():%Y-%m-%d}.pdf"]
        name = " ".join(filter(None, words))
        if self.results and (
            path := dialogs.save_file(self, tr("Save the result"), name, dialogs.PDF)
        ):
            self._set_page(
                lambda printout: self.workspace.jobs.start(
                    tr("Saving the PDF"),
                    partial(save_pdf, printout, path, ()),
                    lambda _: self.workspace.announce(tr("Saved {file}", file=path.name)),
                )
            )

    def _set_page(self, use: Callable[["Printout"], object]) -> None:
        """Make the printout of the results as they stand, off the GUI thread, and `use` it."""
        from ui.reports.patient import Consultation, handout, notes_copy

        consultation = Consultation(
            tuple(self.results), self.form.name.text, self.why.what_if.chosen
        )
        make = speaking(self.paper.spoken)(handout if self.paper.is_handout else notes_copy)
        self.workspace.jobs.start(tr("Setting the page"), lambda _: make(consultation), use)

    def _alternative_to(self, result: Result) -> Path | None:
        """Return the equation that is for this patient instead, if it can be added to the form."""
        workspace, equation = self.workspace, result.alternative
        if equation is None or len(workspace.beside) >= MOST_BESIDE:
            return None
        country = find_country(workspace.preferences.text("country"))
        path = Path((country.localised(equation) if country else equation).address)
        is_allowed = path in workspace.approved or not workspace.in_clinic_mode
        return (
            path if is_allowed and path not in (workspace.model_path, *workspace.beside) else None
        )

    def _show_alternative(self) -> None:
        """Show the other equation beside the clinic's model, which the next patient will need."""
        if path := self._alternative:
            self.workspace.keep_beside(self.workspace.beside | {path: published_model(str(path))})

    def _start_at_the_top(self) -> None:
        self.form.focus_name()
        self.column.verticalScrollBar().setValue(0)

    def _set_tab_order(self) -> None:
        offers = (card.alternative for card in self.column.cards)
        explanation = self.why.tabs, self.why.measurement, *self.why.what_if.tab_order()
        paper = self.paper.page, self.paper.language
        rest = *offers, self.column, *explanation, *paper, *self._actions
        for first, second in pairwise([*self.form.tab_order(), *rest]):
            QWidget.setTabOrder(first, second)

    def _score(self) -> None:
        """Score the form, within each keystroke, so that no result outlives its inputs."""
        if not self._models:
            return
        form, questionnaire, self.results = self.form, self.form.questionnaire, []
        country = self.workspace.preferences.text("country")
        every = [questionnaire.result_of(model, form.answers, country) for model in self._models]
        form.show_results(every)
        with self.column.changing():
            self._show_cards(every)
            scored = (each for each in self.results if each.is_scored)
            self.why.show_result(next(scored, None), is_named=len(self._models) > 1)
        self.column.keep_warnings_in_sight()
        for action in self._outputs:
            action.setEnabled(bool(self.results))

    def _show_cards(self, every: Sequence[Result]) -> None:
        form, questionnaire, self._alternative = self.form, self.form.questionnaire, None
        for card, result in zip(self.column.cards, every, strict=True):
            patient = form.name.text if card is self.card else ""
            parts = form.mistaken_parts(questionnaire.keys[result.model])
            other = self._alternative_to(result)
            self._alternative = self._alternative or other
            if form.name.in_doubt:
                card.show_nothing(tr("Say whether this is a new patient"))
                continue
            if result.is_scored and not parts:
                card.show_result(result, patient, other is not None)
            else:
                card.show_refusal(result, parts, patient, other is not None)
            if result.is_answer and not parts:
                self.results.append(result)


def _prepare(models: Sequence[Model], _: Progress) -> None:
    """Work out now what each model's first risk would make the window wait for."""
    for model in models:
        prepare_ranges(model)
        takes_treatment(model)


def _import_readers(_: Progress) -> None:
    """Load now what a first date, equation or printout would make the window wait for."""
    for module in (
        "hfsdr_core.scoring.matching.working_out",
        "ui.reports.patient",
        "ui.plots.patient",
    ):
        import_for_later(module)
    for equation in equations().values():
        read_rows(equation.table)
