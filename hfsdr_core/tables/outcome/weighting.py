"""From a timed outcome to each used row's event and weight at the horizon."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.censoring import Factor, censoring_by, unfollowed_rows
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.schema.spelling import number_text
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.meaning.kinds import MOST_LEVELS
from hfsdr_core.tables.outcome.account import COUNTED, COUNTED_IN_ROWS, WITH_DISEASE, ending_lines
from hfsdr_core.tables.outcome.follow_up_columns import outcome_stop
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome, sound_horizons, too_long
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.plan import Plan, Use, Visit
from hfsdr_core.tables.reader import Table

UNFOLLOWED = Topic(
    "unfollowed-group",
    Severity.CAUTION,
    marked(
        "{column:quoted} cannot be an input. Hardly any patient with {group} in it was "
        "followed for {horizon}, so a model would see only the ones who fell ill."
    ),
    marked("To use it, leave those patients out, or choose a shorter time."),
)
SHARED_FOLLOW_UP = outcome_stop(
    "shared-follow-up",
    marked(
        "All of a patient's rows have the same {column:quoted}, so it cannot be the follow-up from "
        "each visit."
    ),
    marked("Keep each patient's first visit, or name the column with the time of each visit."),
    "--start COL",
)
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
    topic = COUNTED if patients.count == len(rows) else COUNTED_IN_ROWS
    counted = topic.ask(timed.column, count=patients.count, rows=len(rows))
    if horizon is None or followed is None:
        ill = timed.events[rows] == 1
        share = WITH_DISEASE.ask(
            timed.column, count=int(ill.sum()), share=ill.sum() / max(len(ill), 1)
        )
        return patients.of(Outcomes(ill)), [counted, share]
    factors = [
        Factor(each.name, column, ordered=each.kind is Kind.NUMBER)
        for each, column in zip(measurements, values.T, strict=True)
    ]
    inputs = {factor.name for factor in factors}
    for column in table.columns:
        if (
            column.name not in inputs
            and says("site", column.name)
            and column.different <= MOST_LEVELS
        ):
            sites = np.unique(column.identities, return_inverse=True)[1][column.codes[rows]]
            factors.append(Factor(column.name, 1.0 * sites, ordered=False, is_input=False))
    if followed.entry is not None and timed.timing and timed.timing.start:
        factors.append(Factor(timed.timing.start, followed.entry[rows], True, is_input=False))
    censoring = censoring_by(followed.follow_up[rows], horizon, factors)
    # Without its copies, the table may be too short after all.
    stops = too_long(censoring.follow_up, horizon, timed.column), _shared_follow_up(timed, patients)
    findings = [*filter(None, stops), counted, *ending_lines(timed.column, censoring)]
    return patients.of(Outcomes.at_horizon(censoring)), findings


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
        wanted = plan.choice(report.name).use in (Use.OFFER, Use.FORCE)
        question = UNFOLLOWED.ask(
            report.name,
            sound_horizons(follow_up[short])[:1],
            Severity.STOP if wanted else None,
            group=_group_words(report.measurement, values[short], values),
            horizon=duration_words(horizon),
        )
        if wanted:
            return replace(report, findings=(question, *report.findings))
        why = Exclusion.SHORT_FOLLOW_UP
        return replace(report, role=Role.LEFT_OUT, why_out=why, findings=(question,))

    return [checked(report) for report in reports]


def _group_words(measurement: Measurement, group: Floats, everyone: Floats) -> str:
    if len(group) == np.count_nonzero(~np.isnan(everyone)):
        return tr("any value")
    if measurement.levels:
        return tr("{value:quoted}", value=measurement.levels[int(group[0])].shown)
    return tr("{low} to {high}", low=number_text(group.min()), high=number_text(group.max()))


def _shared_follow_up(timed: TimedOutcome, patients: Patients) -> Question | None:
    """Stop where a patient's visits all have one follow-up, which is right for only the first."""
    timing, people, further = timed.timing, patients.count, len(patients.rows) - patients.count
    if not (further and timed.followed and timing and timing.time) or patients.numbers is None:
        return None
    days = timed.followed.follow_up.days[patients.rows]
    lengths = len(np.unique(patients.numbers.astype(np.int64) * (days.max() + 1) + days))
    # Where everyone is followed equally long from each visit, equal times are right.
    varied = np.bincount(days).max() < 0.8 * len(days)
    if not varied or further < 0.1 * len(days) or lengths - people > 0.1 * further:
        return None
    first = plan_answer(tr("Keep first visits"), ("--visit", "first"), visit=Visit.FIRST)
    return SHARED_FOLLOW_UP.ask(timing.time, [first])
