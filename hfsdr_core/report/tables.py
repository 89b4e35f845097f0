"""The model report's tables, as rows of text."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.evaluation.characteristics import (
    Characteristic,
    Characteristics,
    LevelCount,
    in_everyday_unit,
)
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP, rounded
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.group_summary import demographic
from hfsdr_core.evaluation.subgroups import Subgroups
from hfsdr_core.evaluation.summary import percent, share_text, threshold_text
from hfsdr_core.language import listed, tr
from hfsdr_core.learning.classifiers import classifier_label
from hfsdr_core.model.card import Input, ModelCard
from hfsdr_core.model.record import LeaderboardRow, in_winning_order
from hfsdr_core.study.settings import ROUTES
from hfsdr_core.tables.cohort import Flow
from hfsdr_core.tables.meaning.exclusions import Exclusion

_OTHER_THRESHOLDS = (0.25, 0.5, 0.75, 1.25, 1.5)  # as multiples of the model's
_MOST_UNUSED = 40  # columns that the model does not need, in the table of characteristics


@dataclass(frozen=True)
class Row:
    """One row of a report's table, with its emphasis."""

    cells: tuple[str, ...]
    indented: bool = False
    strong: bool = False  # the whole row in bold
    named: bool = False  # only its first cell


def plain(cells: Iterable[tuple[str, ...]]) -> list[Row]:
    """Return rows of text as rows with no emphasis."""
    return [Row(each) for each in cells]


def groupings(card: ModelCard) -> list[Subgroups]:
    """Return the subgroups by sex, by age, and by the columns that the analyst named for it."""
    named = {name for name, why in card.study.flow.columns_left_out if why is Exclusion.GROUP}
    usual = demographic(card.evidence)
    return usual + [s for s in card.evidence.subgroups if s.column in named and s not in usual]


def inputs_beside(card: ModelCard, there: Evidence) -> list[Row]:
    """Return each input among a validation's patients, beside the same among the model's own."""
    own = {each.column: each for each in card.evidence.characteristics.columns}
    rows = []
    for each in there.characteristics.columns[: len(card.inputs)]:
        before = {row.cells[0]: row.cells[1] for row in _characteristic(own[each.column], False)}
        rows += [
            replace(row, cells=(*row.cells[:2], before.get(row.cells[0], "–"), row.cells[-1]))
            for row in _characteristic(each, False)
        ]
    return rows


def characteristic_headings(described: Characteristics) -> tuple[str, ...]:
    """Return the headings of Table 1, each with its number of rows."""
    others = described.rows - described.events
    return (
        tr("Measurement"),
        tr("All (n = {count})", count=described.rows),
        tr("Outcome (n = {count})", count=described.events),
        tr("None observed (n = {count})", count=others)
        if described.follow_up
        else tr("No outcome (n = {count})", count=others),
        tr("Missing"),
    )


def characteristic_rows(described: Characteristics, inputs: Collection[str] = ()) -> list[Row]:
    """Return Table 1, with the names of the model's `inputs` in bold."""
    return [
        row for each in described.columns for row in _characteristic(each, each.column in inputs)
    ]


def characteristic_cells(described: Characteristics) -> list[tuple[str, ...]]:
    """Return Table 1 as rows that stand alone, so that they can be sorted or pasted."""
    found, name = [], ""
    for row in characteristic_rows(described):
        first, *rest = row.cells
        name = name if row.indented else first
        found.append((f"{name} = {first}" if row.indented else first, *rest))
    return found


def characteristic_legend() -> str:
    return tr(
        "Figures are the median (interquartile range), or the number (percentage of those with a "
        "value). For privacy, a dash hides any count under {smallest}, and any figure from which "
        "such a count could be worked out.",
        smallest=SMALLEST_GROUP,
    )


def printed_characteristics(card: ModelCard) -> tuple[list[Row], int]:
    """Return Table 1 for the report, and how many columns of a wide table it leaves out."""
    needed, described = card.measurements_by_name, card.evidence.characteristics
    skipped = [each for each in described.columns if each.column not in needed][_MOST_UNUSED:]
    names = {each.column for each in skipped}
    shown = tuple(each for each in described.columns if each.column not in names)
    return characteristic_rows(replace(described, columns=shown), needed), len(skipped)


def inputs(card: ModelCard) -> list[Row]:
    shares = {
        feature.name: percent(feature.chosen_share)
        for route in card.study.routes
        if route.route == card.study.chosen.candidate.route == "measurements"
        for feature in route.ranking
    }
    return [
        Row(
            (
                each.measurement.shown,
                each.measurement.name,
                _values(each),
                *([shares[each.measurement.name]] if shares else []),
            )
        )
        for each in card.inputs
    ]


def columns_left_out(flow: Flow) -> list[tuple[str, str]]:
    """Return the columns that were left out for each reason, with that reason."""
    names: dict[Exclusion, list[str]] = {}
    for name, why in flow.columns_left_out:
        names.setdefault(why, []).append(name)
    return [(listed(own, 30), why.words) for why, own in names.items()]


def candidates(card: ModelCard) -> list[Row]:
    """Return the chosen candidate, and the best of each route and classifier."""
    study = card.study
    best: dict[tuple[str, str], LeaderboardRow] = {}
    for each in (study.chosen, *study.standings):
        best.setdefault((each.candidate.route, each.candidate.classifier), each)
    return [
        Row(
            (
                ROUTES.get(each.candidate.route, each.candidate.route),
                classifier_label(each.candidate.classifier)
                + (" (chosen)" if each is study.chosen else "" if each.complete else " *"),
                f"{len(each.measurements):,}",
                f"{each.auc:.3f}",
                *[f"{each.mean_of_five:.3f}"] * study.by_mean_of_five,
            ),
            strong=each is study.chosen,
        )
        for each in in_winning_order(best.values(), study.by_mean_of_five)
    ]


def thresholds(card: ModelCard) -> list[Row]:
    table = card.evidence.table
    places = {table.nearest(card.threshold)}
    for multiple in _OTHER_THRESHOLDS:
        places.add(table.nearest(_round_threshold(multiple * card.threshold)))
    rows = []
    for place in sorted(places):
        at = table.at(table.thresholds[place])
        counts = (f"{count:,}" for count in at.counts.whole(1000).cells)
        cells = threshold_text(at.threshold), *counts, share_text(at.precision), share_text(at.npv)
        rows.append(Row(cells, strong=at.threshold == card.threshold))
    return rows


def _round_threshold(threshold: float) -> float:
    step = 0.05 if threshold >= 0.1 else 0.01 if threshold >= 0.02 else 0.001
    return round(threshold / step) * step


def _values(needed: Input) -> str:
    if needed.trained is None:
        return ", ".join(level.shown for level in needed.measurement.levels)
    (low, high), unit = in_everyday_unit(needed.measurement, np.array(needed.trained))
    return f"{rounded(low):g} to {rounded(high):g} {unit}".rstrip()


def _characteristic(each: Characteristic, needed: bool) -> list[Row]:
    def counts(level: LevelCount) -> list[str]:
        return [
            "–"
            if count is None
            else f"{count:,} ({percent(count / total)})"
            if total
            else f"{count:,}"
            for count, total in zip(level.counts, each.measured, strict=True)
        ]

    missing = f"{each.missing:,}"
    if 0 < len(each.levels) <= 2:
        # One of two levels says it all.
        level = each.levels[-1]
        return [Row((f"{each.label} = {level.label}", *counts(level), missing), named=needed)]
    name = each.label if each.unit in each.label else f"{each.label} ({each.unit})"
    spreads = [f"{q[1]:g} ({q[0]:g} to {q[2]:g})" if q else "–" for q in each.quartiles]
    return [
        Row((name, *(spreads or [""] * 3), missing), named=needed),
        *(Row((level.label, *counts(level), ""), indented=True) for level in each.levels),
    ]
