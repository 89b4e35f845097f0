"""The result in plain words, and the data that it came from."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from hfsdr_core.evaluation.summary import percent, threshold_text, within_words
from hfsdr_core.language import tr
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.wording import (
    cautions,
    given_for,
    needs_words,
    questions_and_tests,
    too_good_warning,
)
from hfsdr_core.report import brief, rivals
from ui.widgets.cards import Card, Notice, Stat
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, holder, later, row
from ui.widgets.table import TableCard, ViewColumn
from ui.widgets.text import Label


def summary_panel(
    card: ModelCard, recalibrate: Callable[[str], object], *after_figures: QWidget
) -> QWidget:
    """Return the summary. `recalibrate` takes the address of an equation to use instead."""
    evidence, given = card.evidence, given_for(card)
    at, auc = evidence.at(card.threshold), evidence.auc
    stats = [
        Stat(
            tr("Cases found"),
            f"{round(100 * at.recall.value)} of 100",
            "with the outcome (sensitivity)",
        ),
        Stat(
            "False alarms",
            f"{100 - round(100 * at.specificity.value)} of 100",
            tr("without it, at a threshold of {risk}", risk=threshold_text(card.threshold)),
        ),
        Stat(
            "Tells patients apart",
            f"{auc.value:.2f}",
            f"AUC, 95% interval {auc.low:.2f} to {auc.high:.2f}",
        ),
        Stat(tr("Needed for each patient"), f"{len(given)}", questions_and_tests(given)),
    ]
    doubt = too_good_warning(card)
    unbeaten = Notice(rivals.doubt_words(card), "warning")
    if equation := rivals.to_recalibrate(card):
        unbeaten.add_action(button("Recalibrate it…", partial(recalibrate, equation.name)))
    return holder(
        column(
            unbeaten,
            row(*((each, 1) for each in stats), spacing=14),
            *([Notice(doubt, "warning")] if doubt else []),
            *after_figures,
            later(partial(_in_plain_words, card)),
            *(Notice(caution, "warning") for caution in cautions(card) if caution != doubt),
            STRETCH,
            spacing=14,
        )
    )


def cohort_counts(card: ModelCard) -> QWidget:
    """Return the counts of patients and of what was cleaned, side by side."""
    cards = (later(partial(each, card)) for each in (_data_set, _cleaning))
    return holder(row(*((each, 1) for each in cards), spacing=14))


def _in_plain_words(card: ModelCard) -> Card:
    words = Card("In plain words")
    # The page already shows the first sentence, as a warning, for a useless model.
    sentences = brief.findings(card)[card.evidence.no_better_than_chance :]
    for sentence in (needs_words(card), *sentences):
        words.body.addWidget(Label(sentence))
    return words


def _data_set(card: ModelCard) -> TableCard:
    study = card.study
    patients = study.patients
    visits = {"Rows": study.flow.rows_used} if study.flow.rows_used > patients.used else {}
    follow_up, endings = card.evidence.characteristics.follow_up, {}
    if follow_up and not visits:
        endings = {
            "Died first of another cause": follow_up.competing,
            tr("Censored: followed for less time"): follow_up.censored,
        }
    without = patients.used - patients.with_outcome - sum(endings.values())
    outcome = f"With the outcome{within_words(card.evidence)}"
    return _counts(
        "Data set",
        {
            **visits,
            "Patients": patients.used,
            f"{outcome} ({percent(study.prevalence)})": patients.with_outcome,
            **endings,
            tr("Without the outcome"): without,
            "Measurements that are numbers": len(study.measurements) - study.categories,
            "Measurements that are categories": study.categories,
            "Patients for training": patients.training,
            "Patients held out for testing": patients.held_out,
        },
    )


def _cleaning(card: ModelCard) -> TableCard:
    flow = card.study.flow
    return _counts(
        "Cleaning",
        {
            "Rows read": flow.rows_read,
            **({"Rows chosen": flow.rows_chosen} if flow.narrowings else {}),
            "Rows without an outcome, left out": flow.without_outcome,
            "Duplicate rows, removed": flow.duplicates_removed,
            "Outlying training rows, removed": card.study.outliers_removed,
            tr("Missing values"): flow.missing_cells,
            "Impossible values, treated as missing": flow.impossible_cells,
            "Columns left out": len(flow.columns_left_out),
        },
    )


def _counts(title: str, counts: dict[str, int]) -> TableCard:
    card = TableCard(title, fit_rows=len(counts))
    card.table.set_columns(
        [ViewColumn("What", list(counts)), ViewColumn("Count", list(counts.values()), "{:,}")]
    )
    return card
