"""What each word or code of a list's column means to the model, to be seen and changed."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import quoted, tr, translated
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import level_words, plain_name
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import category_key
from hfsdr_core.scoring.matching.likely_level import likely_level
from hfsdr_core.scoring.matching.match import Match
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.layout import form, scrolling, sheet
from ui.widgets.text import Label


class MeaningsDialog(dialogs.Message):
    def __init__(self, parent: QWidget, part: Measurement, match: Match, words: list[str]) -> None:
        heading = tr("What the list says of {name:quoted}", name=translated(plain_name(part)))
        super().__init__(parent, heading, tr("Choose what each word or code means."))
        values = [level.value for level in part.levels]
        names = map(translated, level_words(part))
        options = {**dict(zip(names, values, strict=True)), tr("Not known"): ""}
        stated = {category_key(theirs): ours for theirs, ours in match.words}
        self.choices: dict[str, Choice] = {}
        lines = form()
        for word in words:
            shown = quoted(word) if word else tr("A blank")
            choice = self.choices[word] = Choice(shown, options)
            choice.setPlaceholderText(tr("Not understood"))
            level, state = ColumnSpec(part).read(stated.get(category_key(word), word))
            if state is State.UNKNOWN:
                choice.set_value(likely.value if (likely := likely_level(word, part)) else None)
            else:
                choice.set_value(values[int(level)] if state is State.FINE else "")
            lines.addRow(Label(shown), choice)
        content = sheet(lines)
        area = scrolling(content)
        area.setMinimumHeight(min(content.sizeHint().height() + 4, 420))
        self.body.addWidget(area, 1)
        self.add_button(tr("Cancel"), accepts=False)
        self.add_button(tr("Use these meanings"), accepts=True, kind="primary")

    @property
    def meanings(self) -> list[tuple[str, str]]:
        return [(word, each.value) for word, each in self.choices.items() if each.value is not None]
