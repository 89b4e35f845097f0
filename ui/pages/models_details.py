"""What one model of the library is for, what it needs and how well it does."""

from PySide6.QtCore import Qt

from hfsdr_core.evaluation.summary import ranking_words, threshold_words
from hfsdr_core.language import listed
from hfsdr_core.model.equations.eligibility import exclusion_words
from hfsdr_core.model.library import Entry
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import model_warning
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.explanation import context
from hfsdr_core.scoring.patient import wording
from ui.widgets.cards import Card, Notice
from ui.widgets.layout import form
from ui.widgets.text import Label, breakable


class ModelDetails(Card):
    def __init__(self) -> None:
        super().__init__()
        self.warning = Notice(level="danger")
        self._facts = form()
        self.body.addWidget(self.warning)
        self.body.addLayout(self._facts)

    def show_entry(self, entry: Entry) -> None:
        model = entry.model
        self.title.setText(model.name if model else entry.path.name)
        self.subtitle.setText(_edition(model) if model else "")
        self.warning.set(model_warning(model.card) if model else entry.problem)
        while self._facts.rowCount():
            self._facts.removeRow(0)
        for name, text in (_facts(model) if model else {}).items():
            if text:
                heading = Label(name, "muted", wrap=False)
                heading.setAlignment(Qt.AlignmentFlag.AlignTop)
                self._facts.addRow(heading, Label(breakable(text)))


def _edition(model: Model) -> str:
    return "A published equation" if model.is_published else f"Version {model.version}"


def _facts(model: Model) -> dict[str, str | None]:
    card, equation = model.card, model.equation
    evidence, later = card.own_evidence, card.recalibration
    performance = None
    if evidence is None:
        performance = "Not known for your patients until you validate it on a table of them."
    elif not evidence.no_better_than_chance:
        performance = f"{ranking_words(evidence)} {threshold_words(evidence, card.threshold)}"
    needed, optional = (
        listed((plain_name(each.measurement) for each in card.inputs if each.optional is kind), 20)
        for kind in (False, True)
    )
    guidelines = dict.fromkeys(each.guideline for each in equation.bands) if equation else {}
    return {
        "Predicts": wording.outcome_words(model),
        "Patients": wording.population_words(model),
        "Not for": exclusion_words(equation) if equation else None,
        "Needs": " ".join(filter(None, [f"{needed}.", context.unasked_words(model)])),
        "If known": optional,
        "Performance": performance,
        "Threshold": context.threshold_origin(model),
        "Bands": listed(guidelines) if model.is_published else None,
        "Made from": f"{later.original_name}, version {later.original_version}" if later else None,
        "Source": equation.citation if equation else None,
        "Privacy": "It holds patients' records: share it only as you would share the table."
        * model.predictor.holds_rows,
    }
