"""One model's answer: what should happen next, the patient's risk, and what to beware of."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from hfsdr_core.language import in_this_language, shortened, tr, trn
from hfsdr_core.model.equations.eligibility import Obstacle
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import model_warning
from hfsdr_core.scoring.estimates import most_blanks
from hfsdr_core.scoring.explanation import context
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.result import Reading, Result
from hfsdr_core.scoring.patient.verdict import Verdict, refusals, verdict
from hfsdr_core.scoring.review.decide import TOO_BLANK
from hfsdr_core.scoring.review.reasons import Review
from ui.pages.patient.banner import Banner
from ui.pages.patient.fields import PAUSE_MILLISECONDS
from ui.pages.patient.gauge import RiskScale
from ui.responsiveness import in_turn
from ui.widgets.cards import Card, LongBadge, Notice, OptionalLabel
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.text import Label, breakable, restyle


class ResultCard(Card):
    alternative_wanted = Signal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self._brief, self._is_turning = model, False, False
        heading = tr("Risk of {outcome}", outcome=wording.outcome_words(model))
        self.setAccessibleName(heading)
        self.patient = OptionalLabel(role="patient")
        self.banner = Banner()
        self.figure = Label(role="hero", wrap=False)
        self.frequency = Label(role="strong")
        self.side = LongBadge()
        self.scale = RiskScale()
        self.useless = Notice(model_warning(model.card), "danger")
        self.cautions = Notice(level="warning")
        self.offer = OptionalLabel()
        self.alternative = button(tr("Show that equation too"), self.alternative_wanted.emit)
        self.comparison = OptionalLabel()
        self.remarks = OptionalLabel(role="small")
        self.about = Label(breakable(" ".join(context.about(model))), "small")
        self._waiting: Callable[[], None] | None = None  # what is shown once the typing pauses
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(in_this_language(self._show_waiting))

        words = column(STRETCH, self.frequency, row(self.side, STRETCH), STRETCH, spacing=4)
        self._risk = holder(row(self.figure, (words, 1), spacing=14))
        self._veil = Label(tr("Scroll down: a warning goes with this risk."), "caution")
        self._veil.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._front = QStackedLayout()
        name = Label(breakable(shortened(wording.model_name(model), 80)), "muted")
        self.body.setSpacing(7)
        self.body.addWidget(self.patient)
        self.body.addWidget(self.banner)
        self.body.addLayout(column(Label(breakable(heading), "strong"), name, spacing=2))
        self.body.addLayout(self._front)
        self._front.addWidget(self._risk)
        self._front.addWidget(self._veil)
        for widget in (self.useless, self.cautions, self.offer):
            self.body.addWidget(widget)
        self.body.addWidget(self.alternative, 0, Qt.AlignmentFlag.AlignLeft)
        self.body.addWidget(self.scale)
        for label in (self.comparison, self.remarks, self.about):
            self.body.addWidget(label)
        self.alternative.hide()

    def set_brief(self, brief: bool) -> None:
        """Make the card brief, without its gauge, to share the page with other models'."""
        self._brief = brief

    def show_result(self, result: Result, patient: str, offers_alternative: bool) -> None:
        """Show a result that has a risk."""
        said, is_plain = verdict(result), result.has_verdict and not result.is_overruled
        self._show(patient, said.figure, said.frequency, said.side)
        self.banner.set(said.tone, said.headline, said.reasons)
        restyle(self.figure, role="hero" if is_plain and not self._brief else "figure")
        self.figure.setEnabled(True)
        self.cautions.set(breakable(" ".join(said.cautions)))
        self.remarks.setText(" ".join(said.remarks))
        self.comparison.setText(
            "\n".join(filter(None, [said.interval, *context.comparisons(result)]))
        )
        # A dot at the calm end of the scale would contradict the banner.
        self.scale.setHidden(self._brief or result.is_overruled)
        self.scale.show_result(result)
        self._offer(result, offers_alternative)
        self.setAccessibleDescription(f"{self.banner.text()} {said.figure}. {said.frequency}.")

    def show_refusal(
        self, result: Result, parts: Sequence[Reading], patient: str, offers_alternative: bool
    ) -> None:
        """Say what stands between the form and a risk. `parts` are wrong, though no inputs."""
        said = verdict(result)
        # What is on show already stays while it is mended, so that the card does not jump.
        was_said = self.banner.tone or (not self.figure.isEnabled() and self.cautions.text())
        at_once = was_said and not self.figure.isEnabled()
        self.show_nothing(_advice(result, parts), patient)
        self._waiting = partial(self._show_reasons, result, said, parts, offers_alternative)
        if at_once or result.review in (Review.URGENT, Review.KNOWN_DISEASE):
            self._show_waiting()
        else:
            self._pause.start()

    def show_nothing(self, advice: str, patient: str = "") -> None:
        self._show(patient, "–%", advice, "")
        self.banner.set(None)
        restyle(self.figure, role="figure" if self._brief else "hero")
        self.figure.setEnabled(False)
        self.cautions.set("")
        self.remarks.setText("")
        self.comparison.setText("")
        self.scale.setHidden(self._brief)
        self.scale.show_result(None)
        self.setAccessibleDescription(advice)

    def keep_warnings_in_sight(self, view: QWidget) -> None:
        """Veil the risk while any of its warnings, which lie under it, is below the `view`."""
        shown = [each for each in (self.useless, self.cautions) if each.text()]
        cut_off = False
        if shown and self.figure.isEnabled():
            top = self._risk.mapTo(view, QPoint()).y()
            bottom = shown[-1].label.mapTo(view, shown[-1].label.rect().bottomLeft()).y()
            # Warnings that are taller than the view fill it once the risk is at its top.
            cut_off = bottom > view.height() and top > 0
        wanted = self._veil if cut_off else self._risk
        # Showing either may lay the card out, and so come here again before it is done.
        if wanted is not self._front.currentWidget() and not self._is_turning:
            self._is_turning = True
            self._front.setCurrentWidget(wanted)
            self._is_turning = False
            in_turn(self, partial(self.keep_warnings_in_sight, view))

    def _show_waiting(self) -> None:
        if self._waiting:
            self._waiting()

    def _show_reasons(
        self, result: Result, said: Verdict, parts: Sequence[Reading], offers_alternative: bool
    ) -> None:
        """Say why there is no risk, leaving out that the form is not yet filled in."""
        unfinished = [each.sentence for each in _blanks_that_stop(result)] + [TOO_BLANK.short]
        wrong = [each.remark() for each in parts]
        if result.review < Review.CHECK:
            reasons = [each for each in said.reasons if each not in unfinished]
            self.banner.set(said.tone, said.headline, reasons)
            self.setAccessibleDescription(self.banner.text())
            restyle(self.figure, role="figure")
            self.scale.hide()
        else:
            wrong += [each for each in refusals(result) if each not in unfinished]
        self.cautions.set(breakable(" ".join(wrong)))
        self._offer(result, offers_alternative and result.excluded)

    def _offer(self, result: Result, is_offered: bool) -> None:
        screening = result.screening
        is_named = screening and (is_offered or result.excluded)
        self.offer.setText(screening.offer(0, addressed=False) if screening and is_named else "")
        self.alternative.setVisible(is_offered)

    def _show(self, patient: str, figure: str, frequency: str, side: str) -> None:
        self._pause.stop()
        self.alternative.hide()
        self.offer.setText("")
        self.patient.setText(breakable(patient))
        self.figure.setText(figure)
        self.frequency.setText(breakable(frequency))
        self.side.set(side)


def _blanks_that_stop(result: Result) -> list[Obstacle]:
    blank = {each.needed.measurement.name for each in result.having(Fault.BLANK)}
    obstacles = result.screening.obstacles_of(0) if result.screening else ()
    return [each for each in obstacles if each.input in blank]


def _advice(result: Result, parts: Sequence[Reading]) -> str:
    """Return what to do next for a risk, if one can be had."""
    if result.excluded or result.review in (Review.OUT_OF_SCOPE, Review.KNOWN_DISEASE):
        return tr("No risk is given for this patient")
    if mistaken := [*(each for each in result.readings if each.blocks), *parts]:
        return tr("Check {names}", names=wording.names_of(mistaken))
    if all(each.is_blank for each in result.readings):
        return tr("Enter the patient's measurements")
    stopping = {each.input for each in _blanks_that_stop(result)}
    if blank := [each for each in result.readings if each.needed.measurement.name in stopping]:
        return tr("Enter {names}", names=wording.names_of(blank))
    more = len(result.having(Fault.BLANK)) - most_blanks(result.model)
    return trn(
        "Enter at least {count} more measurement", "Enter at least {count} more measurements", more
    )
