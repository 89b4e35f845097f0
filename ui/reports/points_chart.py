"""The points chart of an additive model, as a page."""

from hfsdr_core.evaluation.summary import chance_warning, threshold_text
from hfsdr_core.model.model import Model
from hfsdr_core.report.points_chart import TOTALS_A_ROW, error_words, points_chart
from hfsdr_core.scoring.patient.wording import model_words, outcome_words, population_words
from hfsdr_core.scoring.typical import takes_treatment
from ui.reports.pages import Printout, fill_template


def chart_html(model: Model) -> str:
    """Return the chart as one section, which stands alone or ends the model's report."""
    chart = points_chart(model)
    return fill_template(
        "points_chart.html",
        model=model,
        chart=chart,
        totals_a_row=TOTALS_A_ROW,
        outcome=outcome_words(model),
        population=population_words(model),
        threshold=threshold_text(model.card.threshold),
        warning=chance_warning(model.card.own_evidence),
        takes_treatment=takes_treatment(model),
        error=error_words(chart),
    )


def chart_printout(model: Model) -> Printout:
    """Return the chart by itself."""
    return Printout(f"Points chart: {model.name}", model_words(model), chart_html(model))
