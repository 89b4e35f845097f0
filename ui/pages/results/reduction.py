"""The paper's tables and plots: from every column down to the features that were kept."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from hfsdr_core.model.record import RankedFeature, RouteRecord, StudyRecord
from hfsdr_core.model.wording import STAGE_WORDS
from ui.plots.card import PlotCard
from ui.plots.pareto import draw_pareto
from ui.plots.study import MOST_BARS, bars_height, draw_matrix, draw_ranking, draw_variance
from ui.widgets.cards import Notice
from ui.widgets.layout import Abreast, column, holder
from ui.widgets.table import TableCard, ViewColumn

if TYPE_CHECKING:
    from hfsdr_core.study.run import Study
    from hfsdr_core.study.structure import Matrix

_LINE_HEIGHT = 22


def reduction_views(record: StudyRecord, study: "Study") -> dict[str, Callable[[], QWidget]]:
    """Return what builds each of the tabs, by its title."""
    routes = {each.route: each for each in record.routes}
    views: dict[str, Callable[[], QWidget]] = {}
    if "measurements" in routes:
        views["Choosing measurements"] = lambda: _route(routes["measurements"])
    if "components" in routes and (loadings := study.loadings):
        views["Choosing components"] = lambda: _route(routes["components"])
        views["Variance"] = lambda: _variance(record, study.settings.tau)
        views["Loadings"] = lambda: _matrix(
            "Loadings", "Each column's weight in each component.", loadings
        )
    views["Correlations"] = lambda: _matrix(
        "Correlations", "Between columns, in the training patients.", study.correlations
    )
    return views


def _route(route: RouteRecord) -> QWidget:
    stages = TableCard(
        "Features left after each stage",
        tr(
            "The reduction ratio (DR) is the share of features removed. The feature quality (FQ) "
            "is how much the remaining ones tell of the outcome, as their mean mutual information."
        ),
        fit_rows=4,
    )
    stages.table.set_columns(
        [
            ViewColumn("Stage", [tr(STAGE_WORDS[each.kind]) for each in route.stages]),
            ViewColumn("Features", [each.features for each in route.stages]),
            ViewColumn(tr("Measurements needed"), [each.measurements for each in route.stages]),
            ViewColumn("DR", [each.reduction for each in route.stages], "{:.1%}"),
            ViewColumn("FQ", [each.quality for each in route.stages], "{:.4f}"),
        ]
    )
    ranking, table = _ranking(route)
    plot = PlotCard(tr("Mutual information"), tr("In the table's order."), bars_height(ranking))
    plot.display(draw_ranking, ranking)
    notes = (Notice(str(note)) for note in route.notes)
    layout = column(*notes, stages, Abreast((table, 1), (plot, 1)), spacing=14)
    if route.front:
        front = PlotCard("Pareto front", "The best trade-offs between the two criteria.")
        front.display(draw_pareto, route)
        layout.addWidget(front)
    return holder(layout)


def _ranking(route: RouteRecord) -> tuple[Sequence[RankedFeature], TableCard]:
    """Return the features in the order of a figure that the table shows, and that table."""
    ranking: Sequence[RankedFeature] = route.ranking
    scores = []
    about = tr(
        "Rank is the selector's own order. MI is each feature's mutual information with the "
        "outcome, which is 0 if it tells nothing. The selector may rank by something else."
    )
    if any(each.filter_score is not None for each in ranking):
        ranking = sorted(ranking, key=lambda each: -(each.filter_score or 0))
        scores = [ViewColumn("FR", [each.filter_score for each in ranking], "{:.3f}")]
        about = tr(
            "The filter orders the features by FR, which rewards mutual information with the "
            "outcome (MI) and being unlike the others. Recursive elimination then ranks those "
            "that pass by what each adds to a model of them all, so its order can differ."
        )
    rank = tr("Elimination rank") if scores else tr("Rank")
    table = TableCard(tr("Ranking"), about, fit_rows=MOST_BARS)
    table.table.set_columns(
        [
            ViewColumn(tr("Feature"), [each.name for each in ranking]),
            *scores,
            ViewColumn("MI", [each.information for each in ranking], "{:.4f}"),
            ViewColumn(rank, [each.rank for each in ranking]),
            ViewColumn(tr("Kept"), [tr("Yes") if each.kept else "" for each in ranking]),
        ]
    )
    return ranking, table


def _variance(study: StudyRecord, tau: float) -> QWidget:
    plot = PlotCard("Explained variance", height=320)
    plot.display(draw_variance, study.variance, tau)
    table = TableCard("Variance per component", fit_rows=10)
    table.table.set_columns(
        [
            ViewColumn("Component", range(1, len(study.variance) + 1), "PC{}"),
            ViewColumn("Variance", study.variance, "{:.2%}"),
            ViewColumn("Cumulative", list(accumulate(study.variance)), "{:.2%}"),
        ]
    )
    return Abreast((plot, 3), (table, 2))


def _matrix(title: str, subtitle: str, matrix: "Matrix") -> QWidget:
    key = tr("Blue is positive and orange is negative. Small values are not printed.")
    plot = PlotCard(title, f"{subtitle} {key}", 70 + _LINE_HEIGHT * max(len(matrix.rows), 8))
    plot.display(draw_matrix, matrix)
    return plot
