"""The column of answers: a card for each model on the form, and the first one's explanation."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.patient.wording import DISCLAIMER
from ui.pages.patient.result import ResultCard
from ui.pages.patient.why import WhyCard
from ui.responsiveness import in_turn
from ui.widgets.layout import column, holder, laid_out_once
from ui.widgets.text import Label


class ResultColumn(QScrollArea):
    alternative_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Results"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cards: list[ResultCard] = []
        self.why = WhyCard()
        self._cards = column(spacing=10)
        lines = column(self._cards, (self.why, 1), Label(tr(DISCLAIMER), "small"), spacing=10)
        self._sheet = holder(lines)
        self._sheet.setObjectName("sheet")
        self.setWidget(self._sheet)
        self.setMinimumSize(300, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.why.what_if.changed.connect(self._reveal_what_if)
        self.verticalScrollBar().valueChanged.connect(self.keep_warnings_in_sight)

    def set_models(self, models: Sequence[Model]) -> None:
        """Show a card for each. Those that are on show already are kept, which is quicker."""
        brief = len(models) > 1
        self.why.set_model(models[0])
        kept = {card.model: card for card in self.cards if card.model in models}
        for card in self.cards:
            self._cards.removeWidget(card)
            if card.model not in kept:
                card.hide()
                card.deleteLater()
        self.cards = [kept.get(model) or self._new_card(model) for model in models]
        for card in self.cards:
            card.set_brief(brief)
            self._cards.addWidget(card)
            card.show()  # at once, so that the page never lacks it

    def changing(self) -> AbstractContextManager[None]:
        """Return a context in which the cards may change at the cost of one layout."""
        return laid_out_once(*self.cards, self.why, self._sheet)

    def _reveal_what_if(self) -> None:
        """Bring the figures that a tick has changed into sight, once they are laid out."""

        def reveal() -> None:
            if self.why.what_if.chosen.changes:
                self.verticalScrollBar().setValue(self.why.y())

        in_turn(self, reveal)

    def _new_card(self, model: Model) -> ResultCard:
        card = ResultCard(model)
        card.alternative_wanted.connect(self.alternative_wanted)
        for watched in (card, card.useless, card.cautions):
            watched.installEventFilter(self)
        return card

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Resize, kinds.Move, kinds.Show, kinds.Hide):
            self.keep_warnings_in_sight()
        return super().eventFilter(watched, event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.keep_warnings_in_sight()
        return super().viewportEvent(event)

    def keep_warnings_in_sight(self) -> None:
        for card in self.cards:
            card.keep_warnings_in_sight(self.viewport())
