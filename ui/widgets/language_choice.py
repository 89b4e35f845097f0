"""Choosing the window's language."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import speaking, tr
from ui.language import MODEL_MADE, language_for, system_language
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.text import Label
from ui.workspace import Workspace


class LanguageDialog(dialogs.Message):
    """Offers each language by its own name, and says what to know of it in that language too."""

    def __init__(self, parent: QWidget, chosen: str) -> None:
        super().__init__(
            parent,
            tr("Language"),
            tr(
                "Patient, Batch and their printouts are translated. The pages for building and "
                "managing models, and the guide, are in English. Changing the language empties "
                "the patient's form and closes the list."
            ),
        )
        system = tr("As the system: {language}", language=LANGUAGES[system_language()])
        options = {system: ""} | {name: code for code, name in LANGUAGES.items()}
        self.choice = Choice(tr("Language"), options)
        self.choice.set_value(chosen if chosen in LANGUAGES else "")
        self.caution = Label(role="muted")
        self._caution_here = tr(MODEL_MADE)
        self.body.addWidget(self.choice)
        self.body.addWidget(self.caution)
        self.add_button(tr("Cancel"), accepts=False)
        self.add_button(tr("OK"), accepts=True, kind="primary")
        self.choice.currentIndexChanged.connect(self._caution)
        self._caution()
        self.choice.setFocus()

    def _caution(self) -> None:
        code = language_for(self.choice.value)
        with speaking(code):
            there = [tr(MODEL_MADE)] * (code != ENGLISH)
        self.caution.setText("\n\n".join(dict.fromkeys([self._caution_here, *there])))
        self.resize(self.sizeHint())


def choose_language(workspace: Workspace, parent: QWidget) -> None:
    """Ask for a language, and have the window change to it."""
    dialog = LanguageDialog(parent, workspace.preferences.text("language"))
    if dialogs.run(dialog):
        workspace.language_requested.emit(dialog.choice.value)
