"""The model report, arranged by TRIPOD+AI and made from the model alone."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from functools import partial

from PySide6.QtGui import QImage

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation import group_summary, summary
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.sample_size import ASSUMED_NAGELKERKE
from hfsdr_core.model.model import Model
from hfsdr_core.report import (
    account,
    borrowing,
    brief,
    checklist,
    definitions,
    effects,
    equation,
    follow_up,
    rivals,
    sites,
    tables,
)
from hfsdr_core.report.formula import written_formula
from hfsdr_core.report.settings import used_settings
from hfsdr_core.schema.outcome_words import table_definition, when_words
from hfsdr_core.scoring.explanation.effects import mean_curves
from hfsdr_core.scoring.patient.wording import model_words, outcome_words
from ui.plots import evidence as plots
from ui.plots.appraisal import draw_effect, draw_rival_benefit, draw_sites
from ui.plots.export import paper_plot, render_image
from ui.plots.incidence import draw_incidence, draw_risk_groups
from ui.reports.pages import WIDTH, Printout, fill_template
from ui.reports.points_chart import chart_html

# Drawn a little larger than they are printed, which brings their type down to the page's.
_DRAWN, _PRINTED = (400, 284), (320, 227)
_TALL = 400  # with rows of numbers at risk under the curves
_SHRUNK = _PRINTED[0] / _DRAWN[0]
_CURVE_DRAWN, _CURVE_PRINTED = (270, 170), (216, 136)
_SCALE = 2.5
_MOST_CURVES = 24
_CURVE = "curve-"

Makers = dict[str, Callable[..., QImage]]  # each may be told a `blank_figure` to draw `on`
blank_figure = partial(paper_plot, _SCALE)
_make = partial(partial, render_image, size=_DRAWN, scale=_SCALE)


def figure_makers(model: Model) -> Makers:
    """Return a call for each plot. They need the GUI thread, which can take them one at a time."""
    card, makers = model.card, Makers()
    if card.own_evidence:
        makers |= _evidence_plots(card.own_evidence, card.threshold)
    if model.equation is None:
        curves, top = mean_curves(model, _MOST_CURVES)
        for at, curve in curves.items():
            shown = model.measurements[at], curve, top
            makers[f"{_CURVE}{at}"] = _make(draw_effect, *shown, size=_CURVE_DRAWN)
    for at, rival in enumerate(rivals.scores(card)):
        makers[f"rival-{at}"] = _make(draw_rival_benefit, rival)
    if check := card.appraisal.site_check:
        size = round(WIDTH / _SHRUNK), plots.forest_height(len(check.results))
        makers["sites"] = _make(draw_sites, card.evidence, check, size=size)
    for at, there in enumerate(each.evidence for each in card.validations):
        makers[f"validation-calibration-{at}"] = _make(plots.draw_calibration, there)
        makers[f"validation-decision-{at}"] = _make(
            plots.draw_decision_curve, there, there.threshold
        )
    return makers


def _evidence_plots(evidence: Evidence, threshold: float) -> Makers:
    timed = {}
    if followed := evidence.characteristics.follow_up:
        timed["incidence"] = _make(draw_incidence, followed.incidence)
    if evidence.risk_groups:
        timed["risk-groups"] = _make(draw_risk_groups, evidence, size=(_DRAWN[0], _TALL))
    return {
        **timed,
        "roc": _make(plots.draw_roc, evidence, threshold),
        "precision-recall": _make(plots.draw_precision_recall, evidence, threshold),
        "calibration": _make(plots.draw_calibration, evidence),
        "decision": _make(plots.draw_decision_curve, evidence, threshold),
        "confusion": _make(plots.draw_confusion, evidence, threshold),
        "trade-off": _make(plots.draw_trade_off, evidence, threshold),
    }


def model_report(model: Model, figures: Mapping[str, QImage]) -> Printout:
    """Return the report, with the `figures` that `figure_makers` made, in their order."""
    card = model.card
    own: dict[str, object] = {"account": equation}
    if model.equation is None:
        own = {
            "account": account,
            "study": card.study,
            "at": card.evidence.at(card.threshold),
            "curves": [int(name[len(_CURVE) :]) for name in figures if name.startswith(_CURVE)],
            "curve_size": _CURVE_PRINTED,
            "forest_height": figures["sites"].height() * _SHRUNK // _SCALE
            if "sites" in figures
            else 0,
            "borrowing": borrowing,
            "brief": brief,
            "checklist": checklist,
            "effects": effects,
            "formula": written_formula(model),
            "records": definitions,
            "rivals": rivals,
            "sites": sites,
            "used_settings": used_settings,
        }
    html = fill_template(
        "equation_report.html" if model.equation else "model_report.html",
        **own,
        model=model,
        card=card,
        evidence=card.own_evidence,
        today=date.today().isoformat(),
        plot_size=_PRINTED,
        tall_plot=round(_TALL * _SHRUNK),
        tables=tables,
        follow_up=follow_up,
        when=when_words(card.outcome),
        outcome_words=outcome_words(model),
        definition=table_definition(card.outcome),
        words=summary,
        groups=group_summary,
        assumed_r_squared=ASSUMED_NAGELKERKE,
    )
    with suppress(InputError):  # Not every model has a chart.
        html += chart_html(model)
    return Printout(f"Model report: {model.name}", model_words(model), html, figures)
