"""The Models page: the library, and what can be done with each model in it."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, QFileSystemWatcher, Signal

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.summary import chance_warning, measure_text, threshold_text
from hfsdr_core.language import shortened, tr
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.export import export_pipeline
from hfsdr_core.model.library import Entry
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.patient.wording import outcome_words
from ui.evidence.tabs import EvidenceTabs
from ui.evidence.validation import ValidationDialog
from ui.first_risk import choose_country
from ui.model_choice import enter_clinic_mode, read_every_model
from ui.pages.models_details import ModelDetails
from ui.questions import may_take_name
from ui.reports.saving import save_report
from ui.widgets import dialogs
from ui.widgets.cards import Collapsible
from ui.widgets.controls import button, menu_button
from ui.widgets.layout import STRETCH, row
from ui.widgets.page import Page
from ui.widgets.progress import ProgressPanel
from ui.widgets.table import TableView, ViewColumn
from ui.workspace import Workspace

_JOBLIB = ("Python pipeline (*.joblib)",)


class ModelsPage(Page):
    _folder_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Models", "Your own models, and the published equations")
        self.entries: list[Entry] = []
        self._wanted: Path | None = None  # to be selected once it is listed
        self._in_use: Path | None = None  # when the list was last shown
        self.import_button = button("Import…", self.import_model)
        self.add_action(button("Country…", partial(choose_country, workspace, self)))
        self.add_action(button("Clinic mode…", partial(enter_clinic_mode, workspace, self)))
        self.add_action(self.import_button)

        self.progress, self.details = ProgressPanel(), ModelDetails()
        self.table = TableView("Models", fit_rows=7)
        self.table.row_selected.connect(self._show_selected)
        self.table.row_activated.connect(self.use)
        self.use_button = button("Use this model", self.use, "primary")
        exports = {"As a model file…": self.export, "For Python…": self.export_for_python}
        self._for_own_models = (
            button("Report…", self.report),
            menu_button("Export", exports),
            button("Rename…", self.rename),
        )
        validate = button("Validate on other patients…", self.validate)
        self._for_sound_models = (self.use_button, validate, *self._for_own_models)
        delete = self.delete_button = button("Delete", self.delete, "danger")
        self.details.add_action(delete)
        self.details.body.insertLayout(0, row(*self._for_sound_models, STRETCH, spacing=8))
        for widget in (self.progress, self.table, self.details):
            self.body.addWidget(widget)
        self.setTabOrder(self._for_sound_models[-1], delete)
        self.evidence = EvidenceTabs(with_threshold=False)
        self.evidence_fold = Collapsible(tr("Performance, subgroups and Table 1"))
        self.evidence_fold.body.addWidget(self.evidence)
        self.evidence_fold.hide()
        self.body.addWidget(self.evidence_fold)
        self.body.addStretch()

        # Another window may be working on the same library.
        self._watcher = QFileSystemWatcher(self)
        self._watcher.directoryChanged.connect(self._folder_changed)
        self.refresh_on(
            self._folder_changed,
            workspace.library_changed,
            workspace.model_changed,
            workspace.beside_changed,
        )

    @property
    def selected(self) -> Entry | None:
        at = self.table.current_row
        return None if at is None else self.entries[at]

    def refresh(self) -> None:
        library = self.workspace.library
        if library.folder.is_dir() and not self._watcher.directories():
            self._watcher.addPath(str(library.folder))
        job = read_every_model(self.workspace, self._show_entries, "library")
        if not self.entries:
            self.table.hide()
            self.details.hide()
            self.progress.follow(job)

    def use(self) -> None:
        if (entry := self.selected) and entry.model:
            self.workspace.use_model(entry.model, entry.path)
            self.workspace.go_to("patient")

    def import_model(self) -> None:
        if path := dialogs.open_file(self, "Import a model", dialogs.MODELS):
            self._add(partial(self.workspace.library.import_file, path))

    def rename(self) -> None:
        if not ((entry := self.selected) and entry.model):
            return
        name = dialogs.ask_text(self, "Rename the model", "Its new name", entry.model.name)
        in_use = entry.path == self.workspace.model_path
        if name is not None and (in_use or may_take_name(self.workspace, self, name)):
            self.workspace.jobs.start(
                "Renaming the model",
                lambda _: self.workspace.library.rename(entry.path, name),
                lambda _: self._list(entry.path),
            )

    def export(self) -> None:
        if entry := self.selected:
            self._export(
                dialogs.MODELS, "hfsdr", partial(self.workspace.library.export, entry.path)
            )

    def export_for_python(self) -> None:
        if (entry := self.selected) and entry.model:
            self._export(_JOBLIB, "joblib", partial(export_pipeline, entry.model))

    def validate(self) -> None:
        if (entry := self.selected) and entry.model:
            dialog = ValidationDialog(self.workspace, entry.model, self)
            dialog.recalibrated.connect(self._keep_recalibrated)
            dialog.validated.connect(partial(self._keep_validations, entry.path))
            dialogs.run(dialog)

    def validate_on_open_table(self, address: str) -> None:
        """Measure a published equation on the Data page's patients, ready to recalibrate it."""
        dialog = ValidationDialog(self.workspace, published_model(address), self)
        dialog.recalibrated.connect(self._keep_recalibrated)
        dialog.use_open_table()
        dialogs.run(dialog)

    def report(self) -> None:
        if (entry := self.selected) and entry.model:
            save_report(self.workspace, entry.model, self)

    def delete(self) -> None:
        entry = self.selected
        if entry is None or (entry.model and entry.model.is_published):
            return
        name = entry.model.name if entry.model else entry.path.name
        detail = tr("It goes to the bin, so you can restore it.")
        if not dialogs.confirm(self, f"Delete {name}?", detail, "Delete"):
            return
        if entry.path.exists() and not QFile(entry.path).moveToTrash():
            raise InputError(
                f"{name} could not be moved to the bin, so it was kept.",
                f"To remove it for good, delete {entry.path} yourself.",
            )
        self.workspace.update_model(entry.path, None)
        self.workspace.library_changed.emit()

    def _export(self, filters: dialogs.Filters, suffix: str, write: Callable[[Path], None]) -> None:
        model = self.selected.model if self.selected else None
        if model is None:
            return
        if model.predictor.holds_rows and not dialogs.confirm(
            self,
            "Export a model that holds patients' records?",
            "Anyone who has the file can read their measurements.",
            "Export",
        ):
            return
        if path := dialogs.save_file(self, "Export the model", f"{model.name}.{suffix}", filters):
            self.workspace.write_file("Exporting the model", path, lambda _: write(path))

    def _keep_validations(self, path: Path, validated: Model) -> None:
        def kept(model: Model) -> None:
            self.workspace.update_model(path, model)
            self.workspace.announce("The validation is saved with the model.")
            self._list(path)

        record = partial(self.workspace.library.record_validations, path, validated)
        self.workspace.jobs.start("Saving the validation", lambda _: record(), kept)

    def _keep_recalibrated(self, model: Model) -> None:
        # Any records in it are those of its origin, which the library holds already.
        self._add(partial(self.workspace.library.add, model, allow_rows=True))

    def _add(self, keep: Callable[[], Path]) -> None:
        self.workspace.jobs.start("Adding the model", lambda _: keep(), self._list)

    def _list(self, path: Path) -> None:
        self._wanted = path
        self.workspace.library_changed.emit()

    def _show_entries(self, entries: list[Entry]) -> None:
        paths, in_use = [entry.path for entry in entries], self.workspace.model_path
        # A model that has just come into use is the one that the buttons are expected to act on.
        kept = self.selected.path if self.selected and in_use == self._in_use else None
        wishes = (self._wanted, kept, in_use)
        self.entries, self._wanted, self._in_use = entries, None, in_use
        self.table.set_columns(_columns(entries, in_use, self.workspace.beside))
        self.table.set_emphasis([at for at, path in enumerate(paths) if path == in_use])
        self.table.show()
        self.details.show()
        self.table.select_row(next((paths.index(path) for path in wishes if path in paths), 0))
        for entry in entries:
            listed, used = entry.model, self.workspace.beside.get(entry.path)
            used = self.workspace.model if entry.path == in_use else used
            if listed and used and listed.version == used.version and listed.name != used.name:
                self.workspace.update_model(entry.path, listed)  # renamed, maybe in another window

    def _show_selected(self, at: int) -> None:
        entry = self.entries[at]
        self.details.show_entry(entry)
        is_built_in = bool(entry.model and entry.model.is_published)
        if entry.model and not is_built_in:
            self.evidence.set_model(entry.model)
        self.evidence_fold.setVisible(entry.model is not None and not is_built_in)
        for action in (*self._for_own_models, self.delete_button):
            action.setVisible(not is_built_in)
        for action in self._for_sound_models:
            action.setEnabled(entry.model is not None)


def _columns(
    entries: list[Entry], in_use: Path | None, beside: Collection[Path]
) -> list[ViewColumn]:
    def of_models(fact: Callable[[Model], object]) -> list[object]:
        return [fact(entry.model) if entry.model else None for entry in entries]

    def state(entry: Entry) -> str:
        if entry.model is None:
            return "Cannot be opened"
        facts = {
            "In use": entry.path == in_use,
            "Side by side": entry.path in beside,
            "No better than chance": chance_warning(entry.model.card.own_evidence),
        }
        return ", ".join(words for words, holds in facts.items() if holds)

    def auc(model: Model) -> str | None:
        return measure_text(model.card.own_evidence.auc) if model.card.own_evidence else None

    cut = partial(shortened, longest=32)
    return [
        ViewColumn(
            "Name", [each.model.name if each.model else each.path.name for each in entries], cut
        ),
        ViewColumn("Status", list(map(state, entries))),
        ViewColumn("Made", of_models(lambda model: model.card.created[:10] or "Published")),
        ViewColumn("Outcome", of_models(outcome_words), cut),
        ViewColumn(
            "Inputs", of_models(lambda model: sum(not each.optional for each in model.card.inputs))
        ),
        ViewColumn(
            "AUC (95% interval)",
            of_models(auc),
            tooltip="How well it ranks patients: 0.5 is chance, 1 is perfect",
        ),
        ViewColumn(
            "Threshold",
            of_models(lambda model: None if model.is_published else model.card.threshold),
            threshold_text,
        ),
    ]
