"""The leaderboard's columns, which the Train and Results pages share."""

from collections.abc import Sequence

from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.record import Standing
from hfsdr_core.model.wording import inputs_words
from hfsdr_core.selection.registry import SELECTORS
from ui.widgets.table import Column


def classifier_column(standings: Sequence[Standing]) -> Column:
    return Column(
        "Classifier", [CLASSIFIERS[each.candidate.classifier].label for each in standings]
    )


def metric_columns(standings: Sequence[Standing]) -> list[Column]:
    return [
        Column("AUC", [each.auc for each in standings], "{:.3f}"),
        *(
            Column(name.capitalize(), [getattr(each, name) for each in standings], "{:.1%}")
            for name in ("accuracy", "precision", "recall", "f1")
        ),
    ]


def leaderboard_columns(standings: Sequence[Standing]) -> list[Column]:
    selectors = [SELECTORS[each.candidate.selector].label for each in standings]
    compared = len({each.candidate.selector for each in standings} - {"none"}) > 1
    return [
        *[Column("Selector", selectors)] * compared,
        classifier_column(standings),
        Column(
            "Inputs",
            [inputs_words(each).capitalize() for each in standings],
            sort_by=[each.features for each in standings],
        ),
        Column(
            "Tests",
            [len(each.measurements) for each in standings],
            tooltip="How many measurements a patient must give",
        ),
        *metric_columns(standings),
        Column(
            "Folds",
            ["All" if each.complete else "First two" for each in standings],
            tooltip="On a large table, only candidates that could still win run on every fold",
        ),
    ]
