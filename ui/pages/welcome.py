"""The first page of someone who has no model yet."""

from functools import partial

from PySide6.QtWidgets import QPushButton

from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import language, tr
from resources.bundled import SAMPLE_AUTHORS
from ui.first_risk import choose_country, get_a_risk
from ui.language import MODEL_MADE
from ui.questions import choose_model, choose_table
from ui.widgets.cards import Card, Symbol
from ui.widgets.controls import button
from ui.widgets.language_choice import choose_language
from ui.widgets.layout import STRETCH, clear, column, row
from ui.widgets.page import Page
from ui.widgets.text import Label, set_tooltip, without_shortcut
from ui.workspace import Workspace, is_model_file

_RECENT_SHOWN = 4


class WelcomePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            tr("Welcome to HFSDR"),
            tr(
                "Cardiovascular risk from a published equation, or from your clinic's own table. "
                "Nothing leaves this computer."
            ),
        )
        self.risk_button = button(
            tr("Get a patient's risk"), partial(get_a_risk, workspace, self), "primary"
        )
        self.country_button = button(
            tr("Change country…"), partial(choose_country, workspace, self), "quiet"
        )
        self.language_button = button(
            LANGUAGES[language()], partial(choose_language, workspace, self), "quiet", "language"
        )
        set_tooltip(self.language_button, tr("Language"))
        self.add_action(self.language_button)
        self.table_button = button(tr("Open a table"), partial(choose_table, workspace, self))
        self.model_button = button(tr("Open a model"), partial(choose_model, workspace, self))
        self.sample_button = button(tr("Try the sample"), workspace.open_sample)
        ways_in = (
            _way_in(
                "data",
                tr("Build a model"),
                tr(
                    "Start from a CSV or Excel file with a row for each patient and a column that "
                    "says who had the disease."
                ),
                self.table_button,
            ),
            _way_in(
                "models",
                tr("Use a model"),
                tr(
                    "Open a model that a colleague saved, then type in one patient or drop in "
                    "today's list."
                ),
                self.model_button,
            ),
            _way_in(
                "pulse",
                tr("See how it works"),
                tr(
                    "Train a model on a public table of 303 heart patients. It takes a few seconds."
                ),
                self.sample_button,
            ),
        )
        self._recent = Card(tr("Recent files"))
        self.body.addWidget(_first_way(self.country_button, self.risk_button))
        self.body.addLayout(row(*((card, 1) for card in ways_in), spacing=14))
        self.body.addWidget(Label(tr("You can also drop a file anywhere on this window."), "muted"))
        self.body.addWidget(self._recent)
        self.body.addStretch(1)
        if language() != ENGLISH:
            self.body.addWidget(Label(tr(MODEL_MADE), "small"))
        footer = tr(
            "Press F1 for the guide. The sample is the Cleveland table of the UCI Heart Disease "
            "data, by {authors} (CC BY 4.0).",
            authors=SAMPLE_AUTHORS,
        )
        self.body.addWidget(Label(footer, "small"))
        self.refresh_on(workspace.data_changed, workspace.model_changed)

    def refresh(self) -> None:
        paths = self.workspace.preferences.recent_files()[:_RECENT_SHOWN]
        clear(self._recent.body)
        self._recent.body.setSpacing(2)
        for path in paths:
            opener = partial(self.workspace.open_path, path)
            icon = "models" if is_model_file(path) else "data"
            link = button(without_shortcut(path.name), opener, "quiet", icon)
            set_tooltip(link, str(path))
            self._recent.body.addLayout(row(link, STRETCH))
        self._recent.setVisible(bool(paths))
        self.country_button.setVisible(bool(self.workspace.preferences.text("equation")))


def _first_way(*actions: QPushButton) -> Card:
    card = Card()
    text = tr("PREVENT, SCORE2, WHO and other published equations are built in, and need no table.")
    words = column(Label(tr("Start with a patient"), "heading"), Label(text, "muted"), spacing=6)
    card.body.setContentsMargins(4, 6, 4, 6)
    card.body.addLayout(row(Symbol("patient", 48, framed=True), (words, 1), *actions, spacing=16))
    return card


def _way_in(icon: str, title: str, text: str, action: QPushButton) -> Card:
    card = Card()
    words = column(Label(title, "heading"), Label(text, "muted"), STRETCH, spacing=6)
    card.body.setContentsMargins(4, 6, 4, 6)
    card.body.addLayout(
        column(Symbol(icon, 48, framed=True), (words, 1), row(action, STRETCH), spacing=16)
    )
    return card
