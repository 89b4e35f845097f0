"""Every measure with its interval; the ROC and precision-recall curves; the confusion matrix."""

from hfsdr_core.evaluation import summary
from hfsdr_core.language import tr
from ui.evidence.panel import EvidencePanel, figure_columns
from ui.plots.card import PlotCard
from ui.plots.evidence import draw_confusion, draw_precision_recall, draw_roc
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.table import TableCard


class PerformancePanel(EvidencePanel):
    def __init__(self) -> None:
        super().__init__()
        self.roc = PlotCard("ROC curve")
        self.confusion = PlotCard("Confusion matrix")
        self.precision_recall = PlotCard("Precision and recall")
        self.measures = TableCard("Measures", fit_rows=11)
        plots = row((self.roc, 1), (self.confusion, 1), spacing=14)
        self.setLayout(column(plots, self.measures, self.precision_recall, STRETCH, spacing=14))

    def refresh(self) -> None:
        evidence, threshold = self.evidence, self.threshold
        self.roc.subtitle.setText(f"AUC {summary.measure_text(evidence.auc)}")
        self.roc.display(draw_roc, evidence, threshold)
        self.confusion.subtitle.setText(summary.matrix_words(evidence, threshold))
        self.confusion.display(draw_confusion, evidence, threshold)
        at = tr("Percentages are at a threshold of {risk}.", risk=summary.threshold_text(threshold))
        self.measures.subtitle.setText(f"{summary.source_words(evidence)} {at}")
        self.measures.table.set_columns(figure_columns(summary.figures(evidence, threshold)))
        self.precision_recall.subtitle.setText(
            tr(
                "Finding more of the cases (recall) makes more of the flags wrong (precision). "
                "The average precision is {figure}.",
                figure=summary.measure_text(evidence.average_precision),
            )
        )
        self.precision_recall.display(draw_precision_recall, evidence, threshold)
