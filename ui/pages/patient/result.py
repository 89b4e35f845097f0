"""One model's answer: the patient's risk, where it stands, and what to beware of."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from hfsdr_core.language import shortened
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import model_warning
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.explanation import context
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.result import Reading, Result
from hfsdr_core.scoring.scores import most_blanks
from ui.pages.patient.fields import PAUSE_MILLISECONDS
from ui.pages.patient.gauge import RiskScale
from ui.widgets.cards import Card, LongBadge, Notice, OptionalLabel
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.text import Label, breakable, restyle

_LEVELS = {0: "info", 1: "warning", None: "neutral"}
_WAITING = "No result yet"


class ResultCard(Card):
    alternative_wanted = Signal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self._brief = model, False
        heading = f"Risk of {wording.outcome_words(model)}"
        self.setAccessibleName(heading)
        self.patient = OptionalLabel(role="patient")
        self.figure = Label(role="hero", wrap=False)
        self.frequency = Label(role="strong")
        self.side = LongBadge()
        self.scale = RiskScale()
        self.useless = Notice(model_warning(model.card), "danger")
        self.cautions = Notice(level="warning")
        self.alternative = button("Show that equation too", self.alternative_wanted.emit)
        self.comparison = OptionalLabel()
        self.remarks = OptionalLabel(role="small")
        self.about = Label(breakable(" ".join(context.about(model))), "small")
        self._reasons = ""
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._show_reasons)

        words = column(STRETCH, self.frequency, row(self.side, STRETCH), STRETCH, spacing=4)
        self._risk = holder(row(self.figure, (words, 1), spacing=14))
        self._veil = Label("Scroll down: a warning goes with this risk.", "caution")
        self._veil.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._front = QStackedLayout()
        titles = self.patient, Label(breakable(heading), "heading")
        name = Label(breakable(shortened(model.name, 80)), "muted")
        self.body.setSpacing(7)
        self.body.addLayout(column(*titles, name, spacing=2))
        self.body.addLayout(self._front)
        self._front.addWidget(self._risk)
        self._front.addWidget(self._veil)
        for widget in (self.useless, self.cautions):
            self.body.addWidget(widget)
        self.body.addWidget(self.alternative, 0, Qt.AlignmentFlag.AlignLeft)
        self.body.addWidget(self.scale)
        for label in (self.comparison, self.remarks, self.about):
            self.body.addWidget(label)
        self.alternative.hide()
        self._offers_alternative = False

    def set_brief(self, brief: bool) -> None:
        """Make the card brief, without its gauge, to share the page with other models'."""
        self._brief = brief
        self.scale.setHidden(brief)

    def show_result(self, result: Result, patient: str) -> None:
        said = wording.verdict(result)
        self._show(patient, said.figure, said.frequency, said.side, _LEVELS[result.prediction])
        restyle(self.figure, role="hero" if result.is_settled and not self._brief else "figure")
        self.figure.setEnabled(True)
        self._pause.stop()
        self.cautions.set(breakable(" ".join(said.cautions)))
        self.remarks.setText(" ".join(said.remarks))
        self.comparison.setText("\n".join(context.comparisons(result)))
        self.scale.show_result(result)

    def show_refusal(
        self, result: Result, parts: Sequence[Reading], patient: str, offers_alternative: bool
    ) -> None:
        """Say what stands between the form and a risk. `parts` are wrong, though no inputs."""
        mistaken = [*(each for each in result.readings if each.blocks), *parts]
        stopping = (
            {each.input for each in result.screening.obstacles_of(0)} if result.screening else ()
        )
        blank = [r for r in result.having(Fault.BLANK) if r.needed.measurement.name in stopping]
        more = len(result.having(Fault.BLANK)) - most_blanks(result.model)
        if result.excluded:
            advice = "This equation is not for this patient"
        elif mistaken:
            advice = f"Check {wording.names_of(mistaken)}"
        elif all(each.is_blank for each in result.readings):
            advice = "Enter the patient's measurements"
        elif blank:
            advice = f"Enter {wording.names_of(blank)}"
        else:
            advice = f"Enter at least {counted(more, 'more measurement')}"
        # What is on show already stays while it is mended, so that the card does not jump.
        was_refused = not self.figure.isEnabled() and self.cautions.text()
        self.show_nothing(advice, patient, "No risk given" if result.excluded else _WAITING)
        reasons = [f"{each.label} {each.remark}" for each in parts] + wording.refusals(result)
        unfinished = (wording.TOO_BLANK, *(f"{each.label} is blank" for each in blank))
        self._reasons = " ".join(each for each in reasons if not each.startswith(unfinished))
        if result.alternative:  # its address is for the command line
            self._reasons = self._reasons.replace(f" ({result.alternative.address})", "")
        self._offers_alternative = offers_alternative
        if was_refused:
            self._show_reasons()
        else:
            self._pause.start()

    def show_nothing(self, advice: str, patient: str = "", side: str = _WAITING) -> None:
        self._show(patient, "–%", advice, side, "neutral")
        restyle(self.figure, role="figure" if self._brief else "hero")
        self.figure.setEnabled(False)
        self._pause.stop()
        self.cautions.set("")
        self.remarks.setText("")
        self.comparison.setText("")
        self.scale.show_result(None)

    def keep_warnings_in_sight(self, view: QWidget) -> None:
        """Veil the risk while any of its warnings, which lie under it, is below the `view`."""
        shown = [each for each in (self.useless, self.cautions) if each.text()]
        cut_off = False
        if shown and self.figure.isEnabled():
            top = self._risk.mapTo(view, QPoint()).y()
            bottom = shown[-1].label.mapTo(view, shown[-1].label.rect().bottomLeft()).y()
            # Warnings that are taller than the view fill it once the risk is at its top.
            cut_off = bottom > view.height() and top > 0
        self._front.setCurrentWidget(self._veil if cut_off else self._risk)

    def _show_reasons(self) -> None:
        self.cautions.set(breakable(self._reasons))
        self.alternative.setVisible(self._offers_alternative)

    def _show(self, patient: str, figure: str, frequency: str, side: str, level: str) -> None:
        self.alternative.hide()
        self.patient.setText(breakable(patient))
        self.figure.setText(figure)
        self.frequency.setText(breakable(frequency))
        self.side.set(side, level)
        self.setAccessibleDescription(f"{side}. {frequency}.")
