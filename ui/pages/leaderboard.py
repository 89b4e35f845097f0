"""The leaderboard's columns, which the Train and Results pages share."""

from collections.abc import Sequence

from hfsdr_core.language import tr
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.record import LeaderboardRow
from hfsdr_core.model.wording import inputs_words
from hfsdr_core.selection.registry import SELECTORS
from ui.widgets.table import ViewColumn


def classifier_column(rows: Sequence[LeaderboardRow]) -> ViewColumn:
    return ViewColumn("Classifier", [CLASSIFIERS[each.candidate.classifier].label for each in rows])


def metric_columns(rows: Sequence[LeaderboardRow]) -> list[ViewColumn]:
    return [
        ViewColumn("AUC", [each.auc for each in rows], "{:.3f}"),
        *(
            ViewColumn(name.capitalize(), [getattr(each, name) for each in rows], "{:.1%}")
            for name in ("accuracy", "precision", "recall", "f1")
        ),
    ]


def leaderboard_columns(rows: Sequence[LeaderboardRow], by_mean_of_five: bool) -> list[ViewColumn]:
    selectors = [SELECTORS[each.candidate.selector].label for each in rows]
    compared = len({each.candidate.selector for each in rows} - {"none"}) > 1
    mean = ViewColumn(
        tr("Mean of five"),
        [each.mean_of_five for each in rows],
        "{:.3f}",
        tr("The mean of AUC, accuracy, precision, recall and F1. The highest wins."),
    )
    return [
        *[ViewColumn("Selector", selectors)] * compared,
        classifier_column(rows),
        ViewColumn(
            "Inputs",
            [inputs_words(each).capitalize() for each in rows],
            sort_by=[each.features for each in rows],
        ),
        ViewColumn(
            tr("Needs"),
            [len(each.measurements) for each in rows],
            tooltip=tr("How many measurements the model needs"),
        ),
        *[mean] * by_mean_of_five,
        *metric_columns(rows),
        ViewColumn(
            "Folds",
            ["All" if each.complete else tr("First few") for each in rows],
            tooltip=tr("On a large table, a candidate that cannot win is dropped early"),
        ),
    ]
