"""The state that pages show, and the steps that change it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from resources.bundled import MADE_UP_EXPORT, SAMPLE, SAMPLE_TARGET
from ui.jobs import Job, JobRunner
from ui.language import adopt_language
from ui.preferences import Preferences

# The window is painted before NumPy is imported, so the core is imported where it is used.
if TYPE_CHECKING:
    from hfsdr_core.model.library import Library
    from hfsdr_core.model.model import Model
    from hfsdr_core.study.run import Study
    from hfsdr_core.tables.audit import Audit
    from hfsdr_core.tables.plan import Join
    from ui.study_keeper import StudyKeeper

PageAction = Callable[[Any], object]


class Workspace(QObject):
    """What the pages show: data, its study and a draft. Replacing one clears what came of it."""

    data_changed = Signal()
    study_changed = Signal()
    draft_changed = Signal()
    model_changed = Signal()
    beside_changed = Signal()
    clinic_changed = Signal()
    library_changed = Signal()
    namesake_opened = Signal(object, object)  # a model with the name of the one in use; its path
    page_requested = Signal(str, object)
    language_requested = Signal(str)  # a code, or "" for the system's
    announced = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.preferences = Preferences()
        self.language = adopt_language(self.preferences)  # of all but the analyst's pages
        self.data: Audit | None = None
        self.study: Study | None = None
        self.draft: Model | None = None
        self.draft_saved = False
        self.draft_given_up = False  # the user has agreed to lose it
        self.model: Model | None = None
        self.model_path: Path | None = None
        self.beside: dict[Path, Model] = {}  # kept on the form with the model in use
        self.approved: dict[Path, Model] = {}  # the only ones that clinic mode offers
        self.in_clinic_mode = bool(self.preferences.paths("approved"))

    @cached_property
    def library(self) -> "Library":
        from hfsdr_core.model.library import Library

        return Library()

    @property
    def models_on_form(self) -> list["Model"]:
        return [self.model, *self.beside.values()] if self.model else []

    @cached_property
    def keeper(self) -> "StudyKeeper":
        from ui.study_keeper import StudyKeeper

        return StudyKeeper(self)

    def set_data(self, data: "Audit") -> None:
        """Replace the table or its plan, and drop the study and the draft that came of it."""
        self.data = data
        self.set_study(None, None)
        self.data_changed.emit()

    def set_study(self, study: "Study | None", draft: "Model | None") -> None:
        self.study = study
        self.set_draft(draft)
        self.study_changed.emit()

    def set_draft(self, draft: "Model | None") -> None:
        self.draft, self.draft_saved, self.draft_given_up = draft, False, False
        self.draft_changed.emit()

    def mark_draft_saved(self) -> None:
        self.draft_saved = True
        self.draft_changed.emit()

    def use_model(self, model: "Model | None", path: Path | None) -> None:
        """Put a saved model in use, now and at the next start.

        If it stood beside the one in use, the two change places.
        """
        if path in self.beside:
            before = {self.model_path: self.model} if self.model and self.model_path else {}
            self._set_beside({at: each for at, each in self.beside.items() if at != path} | before)
        self.model, self.model_path = model, path
        self.preferences.remember("model", path)
        self.model_changed.emit()

    def keep_beside(self, models: Mapping[Path, "Model"]) -> None:
        """Keep these on the form with the model in use, now and at the next start."""
        self._set_beside({path: each for path, each in models.items() if path != self.model_path})
        self.beside_changed.emit()

    def update_model(self, path: Path, model: "Model | None") -> None:
        """Follow a model of the library that has been given new words or, as None, deleted."""
        if model and path in self.approved:
            self.approved[path] = model
        if path in self.beside:
            rest = {at: each for at, each in self.beside.items() if at != path}
            self.keep_beside(self.beside | {path: model} if model else rest)
        if path == self.model_path:
            self.use_model(model, path if model else None)

    def set_clinic_mode(self, approved: Mapping[Path, "Model"]) -> None:
        """Offer only the Patient and Batch pages, with these models. With none, offer all again."""
        self.approved, self.in_clinic_mode = dict(approved), bool(approved)
        self.preferences.remember_paths("approved", approved)
        if approved:
            self._keep_to_approved()
        self.clinic_changed.emit()

    def go_to(self, page: str, action: PageAction | None = None) -> None:
        """Show a page, and call `action` with it once it is built."""
        self.page_requested.emit(page, action)

    def announce(self, text: str) -> None:
        self.announced.emit(text)

    def write_file(self, title: str, path: Path, work: Callable[[Progress], object]) -> Job:
        """Start the job that writes a file, and announce the file once it is saved."""
        return self.jobs.start(
            title, work, lambda _: self.announce(tr("Saved {file}", file=path.name))
        )

    def open_path(self, path: Path) -> None:
        """Open a model or a table, by its suffix."""
        if is_model_file(path):
            self.open_model(path)
        elif self.in_clinic_mode:
            self.go_to("batch", lambda page: page.open_path(path))
        else:
            self.go_to("data", lambda page: page.open_table(path, then=lambda: self._opened(path)))

    def open_together(self, paths: Sequence[Path], to_score: bool = False) -> None:
        """Open a folder, or the patients among several tables with the others joined to them."""

        def sort(progress: Progress) -> tuple[Path, tuple["Join", ...]]:
            from hfsdr_core.tables.several_files import table_and_joins

            return table_and_joins(paths, progress)

        def show(found: tuple[Path, tuple["Join", ...]]) -> None:
            path, joins = found
            if self.in_clinic_mode or (to_score and self.model):
                self.go_to("batch", lambda page: page.open_path(path, joins=joins))
            else:
                then = partial(self._opened, path)
                self.go_to("data", lambda page: page.open_table(path, then=then, joins=joins))

        self.jobs.start(tr("Looking at the files"), sort, show)

    def open_sample(self) -> None:
        """Open the bundled table and train on it."""

        def train() -> None:
            self.go_to("train", lambda page: page.start())

        self.go_to("data", lambda page: page.open_table(SAMPLE, SAMPLE_TARGET, then=train))

    def open_made_up_export(self) -> None:
        """Open the bundled export, which the guide walks through."""
        self.go_to("data", lambda page: page.open_table(MADE_UP_EXPORT))

    def open_model(self, path: Path) -> None:
        """Copy a model file into the library, and put it in use."""
        if self.in_clinic_mode:
            raise InputError(
                tr("In clinic mode only the approved models can be used."),
                tr("To approve another, first choose Leave clinic mode in the View menu."),
            )

        def load(_: Progress) -> tuple["Model", Path]:
            kept = self.library.import_file(path)
            return _load_model(kept), kept

        def use(loaded: tuple["Model", Path]) -> None:
            model, used = loaded[0], self.model
            if used and used.name == model.name and used.version != model.version:
                self.namesake_opened.emit(*loaded)
            else:
                self.use_model(*loaded)
            self.library_changed.emit()
            self._opened(path)
            self.go_to("patient")

        self.jobs.start(tr("Opening the model"), load, use, key="open-model")

    def restore_models(self) -> None:
        """Open again the models of the last run: in use, beside it, and approved."""
        used = self.preferences.path("model")
        beside, approved = map(self.preferences.paths, ("beside", "approved"))

        def restore(loaded: tuple[dict[Path, "Model"], dict[Path, InputError]]) -> None:
            models, errors = loaded
            self._set_beside({path: models[path] for path in beside if path in models})
            self.approved = {path: models[path] for path in approved if path in models}
            self.use_model(*((models[used], used) if used in models else (None, None)))
            if self.in_clinic_mode:
                self._keep_to_approved()
            for path, error in errors.items():
                raise InputError(
                    tr("The model that was in use could not be opened. {cause}", cause=error.cause)
                    if path == used
                    else tr(
                        "One of the clinic's models could not be opened. {cause}", cause=error.cause
                    ),
                    tr("Leave clinic mode, and choose one on the Models page.")
                    if self.in_clinic_mode
                    else tr("Choose one on the Models page."),
                )

        paths = dict.fromkeys(filter(None, [used, *beside, *approved]))
        self.jobs.start(tr("Opening the model"), partial(_load_models, list(paths)), restore)

    def _set_beside(self, models: dict[Path, "Model"]) -> None:
        self.beside = models
        self.preferences.remember_paths("beside", models)

    def _keep_to_approved(self) -> None:
        if self.model_path not in self.approved:
            self.model = self.model_path = None
        self._set_beside({at: each for at, each in self.beside.items() if at in self.approved})
        path = self.model_path or next(iter(self.approved), None)
        self.use_model(self.approved[path] if path else None, path)

    def _opened(self, path: Path) -> None:
        self.preferences.add_recent(path)


def is_model_file(path: Path) -> bool:
    return path.suffix.lower() == ".hfsdr"


def _load_model(path: Path) -> "Model":
    from hfsdr_core.model.file import load_model

    return load_model(path)


def _load_models(
    paths: list[Path], _: Progress
) -> tuple[dict[Path, "Model"], dict[Path, InputError]]:
    """Return the models that open, and why each of the others does not."""
    models, errors = {}, {}
    for path in paths:
        try:
            models[path] = _load_model(path)
        except InputError as error:
            errors[path] = error
    return models, errors
