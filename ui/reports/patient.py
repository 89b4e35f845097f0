"""One patient's result, as one page to take home."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QPainter

from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.scoring.explanation import context
from hfsdr_core.scoring.explanation.shapley import explain
from hfsdr_core.scoring.explanation.shares import baseline_words, doubted_inputs, largest_shares
from hfsdr_core.scoring.patient import plain_words, wording
from hfsdr_core.scoring.patient.result import Result
from ui.plots.figures import paint_figures
from ui.plots.shares import LEAST_ROW, TALLEST_ROW, paint_shares
from ui.reports.pages import HEIGHT, WIDTH, Printout, fill_template, height_of
from ui.theme import LIGHT

# A hundred figures in five rows of twenty, and the tallest that ten rows of ten are made.
_FIGURES_WIDTH, _FIVE_ROWS, _TEN_ROWS = 316, 107, range(214, 340)
_TABULATED = 20  # more measurements than this are run together, to stay on the page
_FEWEST_BARS, _MOST_BARS = 4, 10
_SHARPNESS = 3  # an image's pixels for each of the page's


def patient_printout(result: Result, patient: str, others: Sequence[Result] = ()) -> Printout:
    """Return the page for a result, with other models' risks in brief. Any thread may make it."""
    model, now = result.model, datetime.now()
    readings = result.stated
    hundreds = plain_words.hundreds(result)
    explanation = explain(model, result.values) if result.is_settled else None
    page = partial(
        fill_template,
        "patient.html",
        patient=patient,
        when=f"{now.day} {now:%B %Y, %H:%M}",
        outcome=wording.outcome_words(model),
        warning=chance_warning(model.card.own_evidence),
        verdict=wording.verdict(result),
        settled=result.is_settled,
        hundreds=hundreds,
        horizons=context.horizon_words(result),
        meaning=plain_words.meaning(result),
        others=list(map(_in_brief, others)),
        readings=readings,
        tabulated=len(readings) <= _TABULATED,
        caption=baseline_words(explanation) if explanation else "",
        model=wording.model_words(model),
        about=context.about(model) + ([model.equation.citation] if model.equation else []),
    )
    # The words come first, and the pictures take what is left of the page.
    figures, bars = QSize(_FIGURES_WIDTH, _FIVE_ROWS), QSize(WIDTH, LEAST_ROW * bool(explanation))
    room = int(HEIGHT - height_of(page(figures=figures, bars=bars))) + bars.height() - 4
    most = min(max(room // LEAST_ROW, _FEWEST_BARS), _MOST_BARS)
    shares = []
    if explanation:  # No patient takes home a bar which says that smoking protects them.
        shares = largest_shares(result, explanation, most, doubted_inputs(result, explanation))
    taller = _FIVE_ROWS + room - (LEAST_ROW + 3) * len(shares)
    if taller >= _TEN_ROWS[0]:
        figures.setHeight(min(taller, _TEN_ROWS[-1]))
    room -= figures.height() - _FIVE_ROWS
    bars.setHeight(min(max(room, LEAST_ROW * len(shares)), TALLEST_ROW * len(shares)))
    if bars.height() > room:
        bars.setHeight(0)  # a second page would hold nothing else
    images = {
        f"hundred{place}": _image(paint_figures, figures, each.least, each.most)
        for place, each in enumerate(hundreds)
    }
    if bars.height():
        images["shares"] = _image(paint_shares, bars, shares)
    html = page(figures=figures, bars=bars)
    return Printout("Your risk", wording.model_words(model), html, images)


def _image(paint: Callable[..., None], size: QSize, *data: object) -> QImage:
    image = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.surface))
    with QPainter(image) as painter:
        painter.scale(_SHARPNESS, _SHARPNESS)
        paint(painter, size, LIGHT, *data)
    return image


def _in_brief(result: Result) -> dict[str, object]:
    model, said = result.model, wording.verdict(result)
    return {
        "outcome": wording.outcome_words(model),
        "model": wording.model_words(model),
        "verdict": said,
        "cautions": list(filter(None, [chance_warning(model.card.own_evidence), *said.cautions])),
    }
