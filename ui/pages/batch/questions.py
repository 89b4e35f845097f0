"""What the nurse is asked about a list's values: unknown words, blanks, the order of dates."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from hfsdr_core.language import quoted
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.levels import level_words
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.matching.likely_level import likely_level
from hfsdr_core.scoring.matching.losses import Loss
from hfsdr_core.scoring.matching.ticked_columns import TickedColumn
from hfsdr_core.tables.derived.reader import UNUSABLE
from ui.widgets.cards import Notice
from ui.widgets.controls import Choice, button
from ui.widgets.matching import MatchingCard
from ui.widgets.text import Label

_ORDERS = {"Day first": DateOrder.DAY_FIRST, "Month first": DateOrder.MONTH_FIRST}


def is_asked(loss: Loss) -> bool:
    """Tell whether a loss gets a question. A stray word among numbers is only counted."""
    return loss.stops or bool(loss.words and loss.measurement.levels and not loss.accepted)


class BlankQuestion(Notice):
    """Asks whether a blank is a no. Until it is answered, a blank is not known."""

    def __init__(self, ticked: TickedColumn, matching: MatchingCard) -> None:
        super().__init__(str(ticked), "warning")
        self._measurement, self._matching = ticked.measurement, matching
        for text, meaning in (("A blank means no", ticked.no), ("It is not known", "")):
            self.add_action(button(text, partial(self._take, meaning)))

    def _take(self, meaning: str) -> None:
        match = self._matching.match_of(self._measurement)
        self._matching.set_match(self._measurement, match.with_words([("", meaning)]))


class LossQuestion(Notice):
    """Asks what would let an input be read. No proposal counts until the user takes it."""

    def __init__(self, loss: Loss, matching: MatchingCard) -> None:
        super().__init__(str(loss), "warning")
        self.loss, self._matching = loss, matching
        self.words: dict[str, Choice] = {}
        measurement = loss.measurement
        if loss.two_way:
            for text, order in _ORDERS.items():
                self.add_action(
                    button(text, partial(matching.change, loss.two_way[0], order=order))
                )
        elif loss.words:
            self._offer_words()
            self.add_action(button("Use these meanings", self._take_words, "primary"))
        else:
            accept = partial(matching.change, measurement, loss_accepted=True)
            self.add_action(button("Leave those rows unscored", accept))

    def _offer_words(self) -> None:
        measurement = self.loss.measurement
        levels = zip(level_words(measurement), measurement.levels, strict=True)
        options: dict[str, str | None] = {words: level.value for words, level in levels}
        options |= {"(not measured)": "", "(leave these rows unscored)": None}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(2, 1)
        for at, (word, rows) in enumerate((*self.loss.words, *self.loss.codes)):
            choice = self.words[word] = Choice(f"Meaning of {word}", options)
            likely = None if self.loss.looks_shifted else likely_level(word, measurement)
            choice.set_value(likely.value if likely else None)
            grid.addWidget(
                Label(f"{quoted(word)} ({counted(rows, 'row')}) means", wrap=False), at, 0
            )
            grid.addWidget(choice, at, 1)
        self.add_detail(grid)

    def _take_words(self) -> None:
        measurement = self.loss.measurement
        meant = [(word, each.value) for word, each in self.words.items() if each.value is not None]
        # A code that the model knows must be barred, or it would keep its meaning.
        meant += [(code, UNUSABLE) for code, _ in self.loss.codes if self.words[code].value is None]
        words = self._matching.match_of(measurement).with_words(meant).words
        self._matching.change(
            measurement,
            words=words,
            loss_accepted=any(each.value is None for each in self.words.values()),
        )
