"""Which page is printed or saved for this patient, and in which language."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.catalogues import LANGUAGES
from hfsdr_core.language import language, tr
from ui.widgets.cards import OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.layout import column, row
from ui.widgets.text import Label


class PaperChoice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        pages = {tr("Handout for the patient"): True, tr("Copy for the notes"): False}
        self.page = Choice(tr("Page to print or save"), pages)
        self.language = Choice(tr("Language of the handout"), {v: k for k, v in LANGUAGES.items()})
        self.page.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.caution = OptionalLabel(role="small")
        line = row(Label(tr("On paper"), "muted", wrap=False), (self.page, 1), self.language)
        self.setLayout(column(line, self.caution, spacing=3))
        self.page.currentIndexChanged.connect(self._show)
        self.language.currentIndexChanged.connect(self._show)
        self.reset()

    @property
    def is_handout(self) -> bool:
        return bool(self.page.value)

    @property
    def spoken(self) -> str:
        """Return the page's language. The notes are in that of the clinic."""
        return str(self.language.value) if self.is_handout else language()

    def reset(self) -> None:
        """Go back to the clinic's own language, for the next patient."""
        self.language.setCurrentIndex(
            list(LANGUAGES).index(language()) if language() in LANGUAGES else 0
        )
        self._show()

    def _show(self) -> None:
        self.language.setEnabled(self.is_handout)
        caution = tr(
            "The translation is model-made. Have a clinician who speaks the language review it."
        )
        self.caution.setText(caution * (self.is_handout and self.language.value != "en"))
