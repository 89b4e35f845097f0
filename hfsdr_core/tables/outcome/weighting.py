"""From a timed outcome to each used row's event and weight at the horizon."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.censoring import Censoring, Factor, censoring_by, unfollowed_rows
from hfsdr_core.evaluation.incidence import summarise_follow_up
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Question, Severity, question_of, uncoded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.schema.spelling import counted, number_text
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.meaning.kinds import MOST_LEVELS
from hfsdr_core.tables.outcome.time_columns import names_site
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome, sound_horizon_words, too_long
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table

_SAMPLE_ROWS = 50_000


def weigh(
    table: Table,
    timed: TimedOutcome | None,
    patients: Patients,
    measurements: Sequence[Measurement],
    values: Floats,
) -> tuple[Outcomes | None, list[Question]]:
    """Return the outcomes of the rows that are kept, whose inputs are `values`, and findings."""
    if timed is None or timed.outcome is None or timed.events is None:
        return None, []
    rows, horizon, followed = patients.rows, timed.outcome.within_days, timed.followed
    if horizon is None or followed is None:
        return Outcomes(timed.events[rows] == 1, patients.numbers), []
    factors = [
        Factor(each.name, column, ordered=each.kind is Kind.NUMBER)
        for each, column in zip(measurements, values.T, strict=True)
    ]
    inputs = {factor.name for factor in factors}
    for column in table.columns:
        if (
            column.name not in inputs
            and names_site(column.name)
            and column.different <= MOST_LEVELS
        ):
            sites = np.unique(column.identities, return_inverse=True)[1][column.codes[rows]]
            factors.append(Factor(column.name, 1.0 * sites, ordered=False, is_input=False))
    if followed.entry is not None and timed.timing and timed.timing.start:
        factors.append(Factor(timed.timing.start, followed.entry[rows], True, is_input=False))
    censoring = censoring_by(followed.follow_up[rows], horizon, factors)
    outcomes = Outcomes.at_horizon(censoring, patients.numbers)
    # Without its copies, the table may be too short after all.
    refusal = too_long(censoring.follow_up, horizon, timed.column)
    stops = (question_of(refusal) if refusal else None, _shared_follow_up(timed, patients))
    return outcomes, [*filter(None, stops), _summary(timed, censoring)]


def without_unfollowed(
    reports: list[ColumnReport], timed: TimedOutcome, plan: Plan, rows: Integers
) -> list[ColumnReport]:
    """Leave out each input that marks a group of patients who are not followed to the horizon."""
    horizon = timed.outcome.within_days if timed.outcome else None
    if horizon is None or timed.followed is None:
        return reports
    rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    follow_up = timed.followed.follow_up[rows]

    def checked(report: ColumnReport) -> ColumnReport:
        if not report.used or report.values is None or report.measurement is None:
            return report
        values = report.values[report.column.codes[rows]]
        factor = Factor(report.name, values, ordered=report.kind is Kind.NUMBER)
        if (short := unfollowed_rows(follow_up, horizon, factor)) is None:
            return report
        cause = (
            f"Hardly any patient whose {quoted(report.name)} "
            f"{_group_words(report.measurement, values[short], values)} was followed for "
            f"{duration_words(horizon)}, so a model would see only those of them who fell ill."
        )
        remedy = "To use it, leave those patients out"
        if follow_up[short].longest_horizon:
            remedy += f", or choose a horizon of up to {sound_horizon_words(follow_up[short])}"
        if plan.choice(report.name).use in (Use.OFFER, Use.FORCE):
            stop = uncoded(report.name, cause, Severity.STOP, f"{remedy}.", "--within")
            return replace(report, findings=(stop, *report.findings))
        cause += " The column is left out."
        caution = uncoded(report.name, cause, Severity.CAUTION, f"{remedy}.", "--within")
        why = Exclusion.SHORT_FOLLOW_UP
        return replace(report, role=Role.LEFT_OUT, why_out=why, findings=(caution,))

    return [checked(report) for report in reports]


def _group_words(measurement: Measurement, group: Floats, everyone: Floats) -> str:
    if len(group) == np.count_nonzero(~np.isnan(everyone)):
        return "is filled in"
    if measurement.levels:
        return f"is {quoted(measurement.levels[int(group[0])].shown)}"
    return f"is from {number_text(group.min())} to {number_text(group.max())}"


def _shared_follow_up(timed: TimedOutcome, patients: Patients) -> Question | None:
    """Stop where a patient's visits all have one follow-up, which is right for only the first."""
    if patients.numbers is None or not (timed.followed and timed.timing and timed.timing.time):
        return None
    days = timed.followed.follow_up.days[patients.rows]
    people, further = patients.numbers.max() + 1, len(days) - patients.numbers.max() - 1
    lengths = len(np.unique(patients.numbers.astype(np.int64) * (days.max() + 1) + days))
    # Where everyone is followed equally long from each visit, equal times are right.
    varied = np.bincount(days).max() < 0.8 * len(days)
    if not varied or further < 0.1 * len(days) or lengths - people > 0.1 * further:
        return None
    cause = (
        f"All of a patient's rows have the same {quoted(timed.timing.time)}, so it cannot be the "
        "follow-up from each visit."
    )
    remedy = "Keep each patient's first visit, or name the column with the time of each visit."
    return uncoded(timed.timing.time, cause, Severity.STOP, remedy, "--visit first or --start")


def _summary(timed: TimedOutcome, censoring: Censoring) -> Question:
    summary = summarise_follow_up(censoring)
    parts = [
        f"{counted(summary.events, 'row')} had the event",
        *[f"{summary.competing:,} died first"] * bool(summary.competing),
        *[f"{summary.censored:,} were followed for less"] * bool(summary.censored),
        f"{summary.followed:,} were followed to the end",
    ]
    cause = f"Within {duration_words(censoring.horizon)}, {listed(parts)}."
    if summary.censored:
        cause += " Those who stayed are weighted to stand in for those who did not"
        by = listed(map(quoted, censoring.grouped_by))
        cause += f", in groups by {by}, on which follow-up depends." if by else "."
    return uncoded(timed.column, cause)
