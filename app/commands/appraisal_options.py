"""The options that ask how a model compares and where it holds, and their results."""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import asdict

from app.console import aligned
from hfsdr_core.language import tr
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.equations.equation import PREFIX
from hfsdr_core.report import effects, rivals, sites


def add_appraisal_options(parser: ArgumentParser) -> None:
    """Add the options for columns and equations that are never inputs."""
    add = parser.add_argument_group("appraising the model").add_argument
    add("--against", action="append", default=[], metavar="COL|eq:NAME", help="a score to beat")
    add("--check-by", metavar="COL", help="leave out each site in turn, or the latest dates")
    add("--subgroups", action="append", default=[], metavar="COL,..", help="give results by these")


def appraisal_json(card: ModelCard) -> dict[str, object]:
    """Return the keys that a trained model's appraisal adds to the JSON."""
    appraisal, check = card.appraisal, card.appraisal.site_check
    return {
        "against": [
            {
                "name": each.name,
                "rows": each.rows,
                "auc": asdict(each.theirs.auc),
                "difference": asdict(each.difference),
                "model_auc": asdict(each.ours.auc),
                "net_benefit_difference": asdict(each.benefit_difference),
                "remarks": rivals.remarks(card, each),
            }
            for each in rivals.scores(card)
        ],
        "not_compared": rivals.omission_words(card),
        "checked_by": [
            {
                "group": sites.site_label(check, each),
                "rows": each.rows,
                "auc": each.figures and asdict(each.figures.auc),
                "observed": each.figures and asdict(each.figures.observed),
                "predicted": each.figures and each.figures.predicted,
            }
            for each in check.results
        ]
        if check
        else [],
        "effects": [
            {
                "input": each.column,
                "contrast": effects.contrast_words(card, each),
                "odds_ratio": asdict(each.odds_ratio),
            }
            for each in appraisal.effects
        ],
        "borrowed": appraisal.borrowing
        and {
            "effects": {
                each.column: PREFIX + each.equation for each in appraisal.borrowing.effects
            },
            "share": appraisal.borrowing.multiple,
        },
        "interacting": list(appraisal.interacting),
    }


def appraisal_lines(card: ModelCard) -> list[str]:
    """Return a table for each part of the appraisal that the model has."""
    check, omitted = card.appraisal.site_check, rivals.omission_words(card)
    return [
        *_table(rivals.HEADINGS, rivals.rival_rows(card)),
        *_table([tr("Not compared")], [[each] for each in omitted]),
        *_table(sites.HEADINGS, sites.site_rows(check) if check else []),
        *_table(effects.HEADINGS, effects.effect_rows(card)),
    ]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", *(f"  {line}" for line in aligned([headings, *rows]))] if rows else []
