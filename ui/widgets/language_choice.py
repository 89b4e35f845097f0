"""Choosing the window's language."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.catalogues import LANGUAGES
from hfsdr_core.language import tr
from ui.language import MODEL_MADE, system_language
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.text import Label
from ui.workspace import Workspace


class LanguageDialog(dialogs.Message):
    """Offers each language by its own name, and says how the translations were made."""

    def __init__(self, parent: QWidget, chosen: str) -> None:
        super().__init__(
            parent,
            tr("Language"),
            tr(
                "Patient, Batch and their printouts are translated. The pages for building and "
                "managing models, and most of the guide, are in English. Changing the language "
                "empties the patient's form and closes the list."
            ),
        )
        system = tr("As the system: {language}", language=LANGUAGES[system_language()])
        options = {system: ""} | {name: code for code, name in LANGUAGES.items()}
        self.choice = Choice(tr("Language"), options)
        self.choice.set_value(chosen if chosen in LANGUAGES else "")
        self.body.addWidget(self.choice)
        self.body.addWidget(Label(tr(MODEL_MADE), "muted"))
        self.add_button(tr("Cancel"), accepts=False)
        self.add_button(tr("OK"), accepts=True, kind="primary")
        self.choice.setFocus()


def choose_language(workspace: Workspace, parent: QWidget) -> None:
    """Ask for a language, and have the window change to it."""
    dialog = LanguageDialog(parent, workspace.preferences.text("language"))
    if dialogs.run(dialog):
        workspace.language_requested.emit(dialog.choice.value)
