"""What the study found, and the steps that follow: choose, save, report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.model.record import Candidate
from hfsdr_core.model.wording import candidate_words
from hfsdr_core.progress import Progress
from ui.evidence.calibration import CalibrationPanel
from ui.evidence.panel import EvidencePanel
from ui.evidence.patients import PatientsPanel
from ui.evidence.performance import PerformancePanel
from ui.evidence.threshold import ThresholdPanel
from ui.pages.results.candidates import CandidatesPanel
from ui.pages.results.confirm_inputs import inputs_confirmed
from ui.pages.results.costs import CostsPanel
from ui.pages.results.earlier import earlier_card
from ui.pages.results.effects import EffectsPanel
from ui.pages.results.groups import groups_panel
from ui.pages.results.reduction import reduction_views
from ui.pages.results.rivals import rivals_panel
from ui.pages.results.save_dialog import SaveDialog
from ui.pages.results.summary import cohort_counts, summary_panel
from ui.questions import may_take_name, offer_model
from ui.reports.saving import save_points_chart, save_report
from ui.widgets import dialogs
from ui.widgets.cards import Notice, Tabs
from ui.widgets.controls import button
from ui.widgets.layout import column, holder
from ui.widgets.page import Page
from ui.widgets.progress import ProgressPanel
from ui.workspace import Workspace


class ResultsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Results")
        self._shown: Model | None = None
        self._saved_path: Path | None = None
        self.report_button = button("Report…", self._report)
        self.save_button = button("Save model…", self.save, "primary")
        self.add_action(self.report_button)
        self.add_action(self.save_button)
        self._to_train = button("Go to Train", partial(workspace.go_to, "train"), "primary")

        self.progress = ProgressPanel()
        self.warning, self.saved = Notice(level="danger"), Notice(level="good")
        self.saved.add_action(button("Save a copy as a file…", self.save_copy))
        self.patient_button = button("Enter a patient", partial(workspace.go_to, "patient"))
        self.saved.add_action(self.patient_button)
        self.tabs = Tabs()
        views: dict[str, Callable[[], QWidget]] = {
            "Summary": self._summary,
            tr("Patients"): self._patients,
            "Performance": self._performance,
            "Threshold": partial(self._evidence, ThresholdPanel),
            "Other scores": lambda: rivals_panel(self.draft.card, partial(workspace.go_to, "data")),
            "Sites and groups": lambda: groups_panel(self.draft),
            "What it says": lambda: EffectsPanel(self.draft, workspace.jobs, self._points_chart),
            tr("Tests and method"): self._method,
        }
        for title, build in views.items():
            self.tabs.add(title, build)
        for part in (self.progress, self.warning, self.saved, self.tabs):
            self.body.addWidget(part)
        self.body.addStretch(1)
        self.tabs.hide()
        workspace.study_changed.connect(lambda: self.tabs.setCurrentIndex(0))
        self.refresh_on(workspace.draft_changed, workspace.model_changed, workspace.library_changed)

    @property
    def draft(self) -> Model:
        assert self.workspace.draft
        return self.workspace.draft

    def refresh(self) -> None:
        draft, had_focus = self.workspace.draft, self.isAncestorOf(self.window().focusWidget())
        for control in (self.report_button, self.save_button):
            control.setVisible(draft is not None)
        if draft is not self._shown:
            self._shown = draft
            self.tabs.hide()
            self.tabs.rebuild()
        if draft is None:
            self.set_subtitle("")
            text = tr("Train a model to see how well it does.")
            self.show_empty("No results yet", text, self._to_train, icon="results")
            return
        card = draft.card
        how = "chosen by you" if card.study.chosen_by_hand else "recommended"
        self.set_subtitle(f"{card.sources[0].name}: {candidate_words(card.study.chosen)}, {how}.")
        self.warning.set(chance_warning(card.evidence))
        self._show_saved()
        self.show_content()
        self.tabs.show()
        # What had the focus is gone or disabled, and Qt would pass it to the rail.
        if had_focus and not self.isAncestorOf(self.window().focusWidget()):
            self.tabs.setFocus()

    def choose(self, candidate: Candidate, threshold: float | None = None) -> None:
        """Make another candidate the model. What the analyst typed and chose carries over."""
        study, before = self.workspace.study, self.draft.card
        assert study

        def build(progress: Progress) -> Model:
            model = study.model(candidate, progress, threshold or before.threshold)
            return model.changed(purpose=before.purpose)

        self.job = self.workspace.jobs.start(
            "Fitting the chosen model",
            build,
            self.workspace.set_draft,
            key="choose-model",
            stale_on=self.workspace.draft_changed,
            is_study=True,
        )
        self.job.ended.connect(self._show_saved)
        self.progress.follow(self.job)
        self._show_saved()

    def save(self) -> None:
        if not inputs_confirmed(self.workspace, self):
            return
        draft, library = self.draft, self.workspace.library
        dialog = SaveDialog(self, draft)
        if not dialogs.run(dialog):
            return
        named, allow_rows = draft.changed(purpose=dialog.purpose()), dialog.consent.isChecked()
        if self.workspace.draft is draft:
            self.workspace.set_draft(named)  # so that a failed save loses nothing that was typed
        if not may_take_name(self.workspace, self, named.name):
            self.save()
            return

        def saved(path: Path) -> None:
            self.workspace.library_changed.emit()
            if self.workspace.draft is named:
                self._saved_path = path
                self.workspace.mark_draft_saved()
            offer_model(self.workspace, self, named, path)

        self.workspace.jobs.start(
            "Saving the model", lambda _: library.add(named, allow_rows=allow_rows), saved
        )

    def save_copy(self) -> None:
        source, library = self._saved_path, self.workspace.library
        path = dialogs.save_file(self, "Save a copy", f"{self.draft.name}.hfsdr", dialogs.MODELS)
        if source and path:
            self.workspace.write_file("Saving a copy", path, lambda _: library.export(source, path))

    def _show_saved(self) -> None:
        """Show whether the model is saved, as the library may since have lost or replaced it."""
        workspace, path = self.workspace, self._saved_path
        saved = bool(workspace.draft_saved and path and path.exists())
        used = workspace.model if workspace.model_path == path else None
        state = "This model is saved in your library, but is not in use."
        if used:
            state = f"“{used.name}” is saved in your library and in use."
        self.saved.set(state if saved else "", "good" if used else "info")
        self.patient_button.setVisible(used is not None)
        # While another is being fitted, the model on show is not the one that was asked for.
        settled = not (self.job and self.job.active)
        self.save_button.setEnabled(settled and not saved)
        self.report_button.setEnabled(settled)

    def _beside_earlier(self) -> list[QWidget]:
        earlier = self.workspace.keeper.earlier
        return [earlier_card(earlier, self.draft)] if earlier else []

    def _report(self) -> None:
        if inputs_confirmed(self.workspace, self):
            save_report(self.workspace, self.draft, self)

    def _points_chart(self) -> None:
        if inputs_confirmed(self.workspace, self):
            save_points_chart(self.workspace, self.draft, self)

    def _summary(self) -> QWidget:
        return summary_panel(self.draft.card, self._recalibrate_instead, *self._beside_earlier())

    def _recalibrate_instead(self, address: str) -> None:
        self.workspace.go_to("models", lambda page: page.validate_on_open_table(address))

    def _patients(self) -> QWidget:
        parts = self._evidence(PatientsPanel), cohort_counts(self.draft.card)
        return holder(column(*parts, spacing=14))

    def _performance(self) -> QWidget:
        panels = map(self._evidence, (CalibrationPanel, PerformancePanel))
        return holder(column(*panels, spacing=14))

    def _evidence(self, kind: type[EvidencePanel]) -> QWidget:
        panel = kind()
        if isinstance(panel, ThresholdPanel):
            panel.threshold_chosen.connect(self._set_threshold)
        panel.set_model(self.draft)
        return panel

    def _costs(self) -> QWidget:
        assert self.workspace.study
        labels = {each.name: each.shown for each in self.workspace.study.measurements}
        given = self.workspace.study.given
        return CostsPanel(self.draft.card.study, labels, given, self.choose, self._set_costs)

    def _method(self) -> QWidget:
        assert self.workspace.study
        record, tabs = self.draft.card.study, Tabs()
        tabs.add(tr("Tests and cost"), self._costs)
        tabs.add("Candidates", lambda: CandidatesPanel(record, self.choose))
        for title, build in reduction_views(record, self.workspace.study).items():
            tabs.add(title, build)
        return tabs

    def _set_threshold(self, threshold: float) -> None:
        """Assess the model again, as its subgroups' figures depend on the threshold."""
        self.choose(self.draft.card.study.chosen.candidate, threshold)

    def _set_costs(self, costs: tuple[tuple[str, float], ...]) -> None:
        self.workspace.keeper.use_costs(costs)
        self.workspace.go_to("train")
        self.workspace.announce(tr("Train again to choose the tests by these costs."))
