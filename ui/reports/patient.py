"""One patient's result, on one page."""

from datetime import datetime

from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.scoring import wording
from hfsdr_core.scoring.explanation import explain
from hfsdr_core.scoring.patient import Result
from ui.plots.export import render_image
from ui.plots.patient import draw_shares
from ui.reports.pages import WIDTH, Printout, fill_template

_MOST_BARS = 15
_TABULATED = 20  # more measurements than this are run together, to stay on the page


def patient_printout(result: Result, patient: str) -> Printout:
    model, images = result.model, {}
    tabulated = len(result.readings) <= _TABULATED
    caption, height = "", 0
    if result.prediction is not None:
        explanation = explain(model, result.values)
        shares = wording.largest_shares(result, explanation, _MOST_BARS if tabulated else 6)
        caption, height = wording.baseline_words(explanation), 56 + 18 * len(shares)
        images["shares"] = render_image(draw_shares, shares, size=(WIDTH, height))
    html = fill_template(
        "patient.html",
        patient=patient,
        when=f"{datetime.now():%Y-%m-%d %H:%M}",
        outcome=wording.outcome_words(model),
        warning=chance_warning(model.card.evidence),
        verdict=wording.verdict(result),
        readings=result.readings,
        tabulated=tabulated,
        caption=caption,
        height=height,
        association=wording.ASSOCIATION,
        model=wording.model_words(model),
        population=wording.population_words(model),
        disclaimer=wording.DISCLAIMER,
    )
    return Printout("Risk estimate", wording.model_words(model), html, images)
