"""Every candidate, and the classifiers side by side."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from hfsdr_core.model.record import LeaderboardRow, StudyRecord
from hfsdr_core.model.tradeoff import classifier_rivals
from hfsdr_core.model.wording import inputs_words
from ui.pages.leaderboard import classifier_column, leaderboard_columns, metric_columns
from ui.pages.results.picker import Choose, Picker
from ui.plots.card import PlotCard
from ui.plots.study import draw_classifiers
from ui.widgets.layout import column, later
from ui.widgets.table import TableCard, ViewColumn


class CandidatesPanel(QWidget):
    def __init__(self, study: StudyRecord, choose: Choose) -> None:
        super().__init__()
        board = study.standings
        columns = leaderboard_columns(board, study.by_mean_of_five)
        self.picker = Picker("Candidates", board, columns, study.chosen, choose)

        rivals = classifier_rivals(study)
        inputs = f"On {inputs_words(rivals[0])}."
        plot = PlotCard("The classifiers side by side", inputs)
        plot.display(draw_classifiers, rivals)
        figures = later(partial(_each_classifier, rivals, inputs))
        self.setLayout(column(self.picker, plot, figures, spacing=14))


def _each_classifier(rivals: Sequence[LeaderboardRow], inputs: str) -> TableCard:
    figures = TableCard("Each classifier", f"{inputs} Times are for one fold.", fit_rows=11)
    tuned = (each.parameters.items() for each in rivals)
    figures.table.set_columns(
        [
            classifier_column(rivals),
            *metric_columns(rivals),
            ViewColumn("Training (s)", [each.training_seconds for each in rivals], "{:.3f}"),
            ViewColumn("Testing (s)", [each.testing_seconds for each in rivals], "{:.4f}"),
            ViewColumn("Tuned to", [", ".join(f"{k} {v:.3g}" for k, v in each) for each in tuned]),
        ]
    )
    return figures
