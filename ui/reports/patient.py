"""One patient on paper: a handout that they can read, and a copy for their notes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from hfsdr_core.language import formatted, language, tr
from hfsdr_core.model.wording import model_warning
from hfsdr_core.scoring.explanation import context, plain_words
from hfsdr_core.scoring.explanation.shapley import explain
from hfsdr_core.scoring.explanation.shares import baseline_words, doubted_inputs, largest_shares
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.note import what_if_lines
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.verdict import Tone, tone_of, verdict
from hfsdr_core.scoring.patient.what_if import NO_CHANGE, WhatIf
from hfsdr_core.scoring.review.reasons import Review
from ui.icons import VERDICT_ICONS, paint_icon
from ui.plots.figures import paint_cut, paint_figures, paint_spared
from ui.plots.shares import LEAST_ROW, TALLEST_ROW, paint_shares
from ui.reports.pages import HEIGHT, WIDTH, Printout, fill_template, height_of
from ui.theme import LIGHT

# A hundred figures in five rows of twenty, and the tallest that ten rows of ten are made.
_FIGURES_WIDTH, _FIVE_ROWS, _TEN_ROWS = 316, 107, range(214, 300)
# Ever closer settings of a handout, for long words or many readings: the width of the pictures
# beside its choices, the size of its text, and the most readings that get a table.
_SETTINGS = (250, 13, 20), (150, 12, 20), (150, 12, 0), (120, 10, 0)
_MOST_BARS = 10
_SHARPNESS = 3  # an image's pixels for each of the page's
# A banner's fill, the colours of its headline and its text, and its frame, which tells in grey too.
_BANNERS = {
    Tone.URGENT: ("#8c1d18", "#ffffff", "#ffffff", 0),
    Tone.VERY_HIGH: (LIGHT.danger_soft, "#8c1d18", LIGHT.text, 7),
    Tone.HIGH: (LIGHT.warning_soft, "#5c3a00", LIGHT.text, 4),
    Tone.OPEN: (LIGHT.surface, LIGHT.text, LIGHT.text, 1),
    Tone.LOW: (LIGHT.good_soft, LIGHT.good, LIGHT.text, 0),
}


@dataclass(frozen=True)
class Consultation:
    """All that is on the form when a page is asked for. Any thread may make a page of it."""

    results: Sequence[Result]  # of each model that has an answer
    patient: str = ""
    what_if: WhatIf = NO_CHANGE

    @property
    def gravest(self) -> Result:
        """Return the result that leads, as a second model must never hide the first's warning."""
        pressing = [each for each in self.results if each.review <= Review.HIGH]
        if pressing:
            return min(pressing, key=lambda each: list(Tone).index(tone_of(each)))
        return next((each for each in self.results if each.is_scored), self.results[0])


def handout(consultation: Consultation) -> Printout:
    """Return the page to take home, in the language that is being spoken."""
    result, what_if = consultation.gravest, consultation.what_if
    hundreds, choices = plain_words.hundreds(result, what_if), plain_words.choices(result, what_if)
    page = partial(
        _page,
        "handout.html",
        consultation,
        headline=plain_words.headline(result),
        chance=plain_words.chance_of(result.model),
        meaning=plain_words.meaning(result),
        hundreds=hundreds,
        choices=choices,
        readings=plain_words.readings(result),
    )
    # The words come first. The figures, and then the lines for the plan, take what is left.
    figures, lines = QSize(_FIGURES_WIDTH, _FIVE_ROWS), 2
    for width, size, tabulated in _SETTINGS:
        spared = QSize(width, 30)
        page = partial(page, spared=spared, size=size, tabulated=tabulated)
        if (room := int(HEIGHT - height_of(page(figures=figures, lines=lines))) - 4) >= 0:
            break
    if hundreds and _FIVE_ROWS + room >= _TEN_ROWS[0]:
        figures.setHeight(min(_FIVE_ROWS + room, _TEN_ROWS[-1]))
    lines += min(max(room - figures.height() + _FIVE_ROWS, 0) // 34, 4)
    images = _banner_image(result)
    for place, each in enumerate(hundreds):
        paint = partial(
            paint_figures, ink=LIGHT, least=each.least, most=each.most, spared=each.spared
        )
        images[f"hundred{place}"] = _image(figures, paint)
    for place, choice in enumerate(choices):
        paint = partial(paint_spared, ink=LIGHT, count=choice.spared, most=choices[-1].spared)
        paint = paint if choice.spared else partial(paint_cut, ink=LIGHT, share=choice.cut)
        images[f"spared{place}"] = _image(spared, paint)
        images[f"choice{place}"] = _icon(choice.icon, LIGHT.text)
    html = page(figures=figures, lines=lines)
    return Printout(tr("Your risk"), wording.model_name(result.model), html, images, language())


def notes_copy(consultation: Consultation) -> Printout:
    """Return the page for the patient's notes, with the statistics and the citations."""
    result, model = consultation.gravest, consultation.gravest.model
    is_explained = result.is_settled and not result.is_overruled
    explanation = explain(model, result.values) if is_explained else None
    page = partial(
        _page,
        "patient_notes.html",
        consultation,
        verdict=verdict(result),
        comparisons=context.comparisons(result),
        offer=result.screening.offer(0, addressed=False) if result.screening else "",
        what_if=what_if_lines(result, consultation.what_if),
        others=[_in_brief(each) for each in consultation.results if each is not result],
        readings=result.stated,
        caption=baseline_words(result) if explanation else "",
        model=wording.model_words(model),
        about=context.about(model) + ([model.equation.citation] if model.equation else []),
        disclaimer=tr(wording.DISCLAIMER),
    )
    images, bars = _banner_image(result), QSize(WIDTH, LEAST_ROW)
    room = int(HEIGHT - height_of(page(bars=bars))) + LEAST_ROW - 4
    most, shares = min(room // LEAST_ROW, _MOST_BARS), []
    if explanation and most > 1:  # No page has a bar which says that smoking protects.
        shares = largest_shares(result, explanation, most, doubted_inputs(result, explanation))
    bars.setHeight(min(room, TALLEST_ROW * len(shares)) if shares else 0)
    if shares:
        images["shares"] = _image(bars, partial(paint_shares, ink=LIGHT, shares=shares))
    title = tr("Copy for the notes")
    return Printout(title, wording.model_words(model), page(bars=bars), images, language())


def _page(template: str, consultation: Consultation, **values: object) -> str:
    result = consultation.gravest
    return fill_template(
        template,
        patient=consultation.patient,
        when=formatted(date.today(), "long"),
        outcome=wording.outcome_words(result.model),
        warning=model_warning(result.model.card),
        look=_BANNERS[tone_of(result)],
        **values,
    )


def _banner_image(result: Result) -> dict[str, QImage]:
    tone = tone_of(result)
    return {"tone": _icon(VERDICT_ICONS[tone], _BANNERS[tone][1])}


def _icon(name: str, colour: str) -> QImage:
    return _image(
        QSize(56, 56), lambda painter, size: paint_icon(painter, QRect(0, 0, 56, 56), name, colour)
    )


def _image(size: QSize, paint: Callable[[QPainter, QSize], None]) -> QImage:
    image = QImage(size * _SHARPNESS, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(_SHARPNESS, _SHARPNESS)
        paint(painter, size)
    return image


def _in_brief(result: Result) -> dict[str, object]:
    model, said = result.model, verdict(result)
    return {
        "outcome": wording.outcome_words(model),
        "model": wording.model_words(model),
        "verdict": said,
        "cautions": list(filter(None, [model_warning(model.card), *said.cautions])),
    }
