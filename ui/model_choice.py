"""Choosing several models: those side by side on the form, and those that clinic mode offers."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.errors import InputError
from hfsdr_core.language import quoted, shortened, speaking, tr
from hfsdr_core.model.equations.published import published_models
from hfsdr_core.model.library import Entry
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.explanation.context import scale_end
from hfsdr_core.scoring.patient.wording import lacks_outcome_words, model_words, outcome_words
from ui.jobs import Job
from ui.questions import may_take_name
from ui.widgets import dialogs
from ui.widgets.text import Label
from ui.widgets.ticks import TickList
from ui.workspace import Workspace

MOST_BESIDE = 3
Models = Mapping[Path, Model]


class ModelChecklist(dialogs.Message):
    """Ticks for some of these models. It is accepted only with a number of them in `counts`."""

    def __init__(
        self,
        parent: QWidget,
        words: tuple[str, str, str],  # the heading, the text and the button
        models: Models,
        ticked: Collection[Path | None],
        counts: range,
    ) -> None:
        super().__init__(parent, *words[:2])
        self.setMinimumWidth(620)
        self._models, self._counts = models, counts
        texts = (
            shortened(model_words(each), 110)
            + "\n"
            + tr("Risk of {outcome}", outcome=shortened(outcome_words(each), 80))
            for each in models.values()
        )
        places = [at for at, path in enumerate(models) if path in ticked]
        self.list = TickList(tr("Models"), texts, places)
        self.list.setSpacing(4)
        self.list.setMinimumHeight(min(330, parent.window().height() - 230))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._check)
        self.body.addWidget(self.list, 1)
        self._hint = Label(role="muted")
        self.buttons.insertWidget(0, self._hint, 100)
        self.add_button(tr("Cancel"), accepts=False)
        self.ok = self.add_button(words[2], accepts=True, kind="primary")
        self.list.setFocus()
        self._check()

    @property
    def chosen(self) -> dict[Path, Model]:
        listed = list(self._models.items())
        return dict(listed[at] for at in self.list.chosen)

    def _check(self) -> None:
        count, counts = len(self.chosen), self._counts
        self.ok.setEnabled(count in counts)
        wrong = (
            tr("Tick at least one.")
            if count < counts[0]
            else tr("Tick at most {count}.", count=counts[-1])
        )
        self._hint.setText(tr("Space ticks a model.") if count in counts else wrong)


def choose_beside(workspace: Workspace, parent: QWidget) -> None:
    """Ask which models to keep on the form with the one in use."""

    def ask(models: Models) -> None:
        others = {path: each for path, each in models.items() if path != workspace.model_path}
        if not others:
            raise InputError(
                tr("There is no other model to show beside this one."),
                tr("Approve another for clinic mode."),
            )
        words = (
            tr("Show other models beside the one in use"),
            tr("One form asks all of their questions, each once, and gives every model's risk."),
            tr("Show"),
        )
        dialog = ModelChecklist(parent, words, others, workspace.beside, range(MOST_BESIDE + 1))
        if dialogs.run(dialog):
            workspace.keep_beside(dialog.chosen)

    ask(workspace.approved) if workspace.in_clinic_mode else _with_every_model(workspace, ask)


def enter_clinic_mode(workspace: Workspace, parent: QWidget) -> None:
    """Ask which models are approved, and show only the pages that use them."""

    def ask(models: Models) -> None:
        words = (
            tr("Start clinic mode"),
            tr(
                "Only Patient and Batch are shown, with the models that you approve here. It "
                "stays on at every start, until somebody leaves it from the View menu."
            ),
            tr("Start clinic mode"),
        )
        ticked = {workspace.model_path, *workspace.beside}
        dialog = ModelChecklist(parent, words, models, ticked, range(1, len(models) + 1))
        if not dialogs.run(dialog):
            return
        approved = dialog.chosen
        # The words are the analyst's to give, so they are not left for the nurse to be asked.
        for path, model in approved.items():
            described = (
                describe(workspace, parent, path, model) if lacks_outcome_words(model) else model
            )
            if described is None:
                return
            approved[path] = described
        workspace.set_clinic_mode(approved)

    _with_every_model(workspace, ask)


def leave_clinic_mode(workspace: Workspace, parent: QWidget) -> None:
    if dialogs.confirm(
        parent,
        tr("Leave clinic mode?"),
        tr("Anybody at this computer could then train, change and delete models."),
        tr("Leave"),
        tr("Stay in clinic mode"),
    ):
        workspace.set_clinic_mode({})


@speaking(ENGLISH)  # It is the analyst's dialog.
def describe(workspace: Workspace, parent: QWidget, path: Path, model: Model) -> Model | None:
    """Ask what a saved model predicts and for whom, and keep the words in its file."""
    from ui.pages.results.save_dialog import SaveDialog  # its package is slow to import

    dialog = SaveDialog(parent, model, f"What does {quoted(model.name)} predict?", is_saved=True)
    if not dialogs.run(dialog):
        return None
    purpose, library = dialog.purpose(), workspace.library
    if path != workspace.model_path and not may_take_name(workspace, parent, purpose.name):
        return None
    described = model.changed(purpose=purpose)
    workspace.update_model(path, described)
    workspace.jobs.start(
        tr("Saving the words"),
        lambda _: library.describe(path, purpose),
        lambda _: workspace.library_changed.emit(),
    )
    return described


def read_every_model(workspace: Workspace, use: Callable[[list[Entry]], object], key: str) -> Job:
    """List the library, and after it the published equations as they are for the country."""
    library, country = workspace.library, workspace.preferences.text("country")

    # An equation may be in use for another region than the country's.
    used = workspace.models_on_form

    def read(_: object) -> list[Entry]:
        equations = {
            Path(each.equation.address): each
            for each in (*used, *published_models(country))
            if each.equation and each.is_published
        }
        for each in equations.values():
            scale_end(each)  # reads its coefficients here, where no window waits for them
        return [*library.entries(), *(Entry(*each) for each in equations.items())]

    return workspace.jobs.start(tr("Reading the library"), read, use, key=key)


def _with_every_model(workspace: Workspace, use: Callable[[Models], None]) -> None:
    def use_sound(entries: list[Entry]) -> None:
        use({each.path: each.model for each in entries if each.model})

    read_every_model(workspace, use_sound, "model-choice")
