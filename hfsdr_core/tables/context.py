"""What a table says of a cohort's rows beside their inputs: scores, groups, sites and dates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import marked, marked_plural
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.spelling import tidy
from hfsdr_core.schema.vocabulary import DEMOGRAPHIC
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

MOST_SITES = 40
_SHARE_LATEST, _LEAST_SHARE_LEFT = 0.2, 0.3
_FEWEST_FOLLOWED = 10

UNUSABLE = Topic(
    "context-unusable",
    Severity.STOP,
    marked("{column:quoted} holds neither numbers nor a few categories."),
    marked("Change its kind or its use."),
    "--kind",
)
TWO_CHECKS = Topic(
    "check-by-several",
    Severity.STOP,
    marked("The model is to be checked by {names:quoted}."),
    marked("Choose one."),
    "--check-by",
)
ONE_DATE = Topic(
    "check-by-one-date",
    Severity.STOP,
    marked("{column:quoted} has too few different dates to set the latest patients apart."),
    marked("Check by another column."),
    "--check-by",
)
SITE_COUNT = Topic(
    "check-by-site-count",
    Severity.STOP,
    marked_plural(
        "{column:quoted} has {count} value that {least} or more rows share, and a check by site "
        "takes 2 to {most}.",
        "{column:quoted} has {count} values that {least} or more rows share, and a check by site "
        "takes 2 to {most}.",
    ),
    marked("Name a column of sites or of dates, or merge small sites."),
    "--check-by",
)


@dataclass(frozen=True, eq=False)
class Sites:
    """The parts of a table that a check leaves out in turn."""

    column: str
    by_date: bool
    names: tuple[str, ...]
    places: Integers  # each of the table's rows' place in `names`, or -1 if it is never left out


@dataclass(frozen=True, eq=False)
class Context:
    """The table behind a cohort, with the columns that serve to appraise its model."""

    table: Table
    rows: Integers  # the table's row for each of the cohort's
    key: str | None  # the column of patient numbers
    scores: tuple[ColumnReport, ...]  # that the analyst named, to compare the model with
    equations: tuple[str, ...]  # likewise
    groupings: tuple[ColumnReport, ...]  # that define subgroups without being inputs
    sites: Sites | None
    country: str = ""  # which gives the region of the equations that have one

    def take(self, rows: Integers) -> "Context":
        """Return the context of these rows of the cohort."""
        return replace(self, rows=self.rows[rows])

    def read(self, reports: Sequence[ColumnReport]) -> tuple[tuple[Measurement, ...], Floats]:
        """Return the measurements of these columns, and their (rows, measurements) values."""
        values = np.empty((len(self.rows), len(reports)))
        for place, report in enumerate(reports):
            assert report.values is not None
            values[:, place] = report.values[report.column.codes[self.rows]]
        return tuple(each.measurement for each in reports if each.measurement), values


def context_of(
    table: Table,
    plan: Plan,
    reports: Sequence[ColumnReport],
    rows: Integers,
    key: Column | None,
    outcomes: Outcomes | None,
) -> tuple[Context, list[Question]]:
    """Gather the columns that the plan sets beside the inputs, with a stop for an unusable one."""
    scores, groupings, checks = (
        [report for report in reports if plan.choice(report.name).use is use]
        for use in (Use.SCORE, Use.GROUP, Use.CHECK)
    )
    findings = [
        UNUSABLE.ask(each.name) for each in (*scores, *groupings) if each.measurement is None
    ]
    sites = None
    if len(checks) > 1:
        findings.append(TWO_CHECKS.ask(checks[0].name, names=[each.name for each in checks]))
    elif checks:
        found = _latest(checks[0], plan, table, rows, outcomes) or _each_site(checks[0], rows)
        sites = found if isinstance(found, Sites) else None
        findings += [found] if isinstance(found, Question) else []
    # Results by sex and age are owed even where the analyst keeps them out of the model.
    groupings += [
        each
        for each in reports
        if each.role is Role.LEFT_OUT
        and plan.choice(each.name).use is Use.OUT
        and each.measurement
        and each.measurement.quantity in DEMOGRAPHIC
    ]
    context = Context(
        table=table,
        rows=rows,
        key=key.name if key else None,
        scores=tuple(scores),
        equations=plan.against,
        groupings=tuple(groupings),
        sites=sites,
    )
    return context, findings


def _latest(
    report: ColumnReport, plan: Plan, table: Table, rows: Integers, outcomes: Outcomes | None
) -> Sites | Question | None:
    """Return the fifth of the patients who came last, or None if the column holds no dates."""
    if report.kind is not Kind.DATE:
        return None
    dates = column_dates(report.column, plan, table.columns)
    if dates.question:
        return dates.question
    entered = dates.days.copy()
    if outcomes:
        # By visits, the earlier part would keep only those who did not live to come again.
        first = np.full(outcomes.patient_numbers.max(initial=0) + 1, np.nan)
        np.fmin.at(first, outcomes.patient_numbers, entered[rows])
        entered[rows] = first[outcomes.patient_numbers]
    days = entered[rows][~np.isnan(entered[rows])]
    cut = np.quantile(days, 1 - _SHARE_LATEST, method="higher") if len(days) else np.nan
    if outcomes and (censoring := outcomes.censoring) and len(days):
        followed = entered[rows][censoring.follow_up.days >= censoring.horizon]
        followed = followed[~np.isnan(followed)]
        if np.count_nonzero(followed >= cut) < _FEWEST_FOLLOWED < len(followed):
            # The latest came too late to reach the horizon, so some who did must join them.
            earlier = np.quantile(followed, 1 - _SHARE_LATEST, method="higher")
            cut = min(cut, max(earlier, np.quantile(days, _LEAST_SHARE_LEFT)))
    if not (days < cut).any():
        return ONE_DATE.ask(report.name)
    month = str(np.datetime64(int(cut), "D").astype("datetime64[M]"))
    return Sites(report.name, True, (month,), np.where(entered >= cut, 0, -1))


def _each_site(report: ColumnReport, rows: Integers) -> Sites | Question:
    column = report.column
    identities = column.identities[column.codes]
    counts = np.bincount(identities[rows], minlength=identities.max() + 1)
    named = np.flatnonzero(counts[1:] >= SMALLEST_GROUP) + 1
    if not 2 <= len(named) <= MOST_SITES:
        return SITE_COUNT.ask(report.name, count=len(named), least=SMALLEST_GROUP, most=MOST_SITES)
    spellings = column.spellings()
    names = {identity: tidy(column.text(spellings[identity])) for identity in named.tolist()}
    ordered = sorted(
        names, key=lambda identity: (len(names[identity]) * column.all_plain, names[identity])
    )
    places = np.full(len(counts), -1)
    places[ordered] = np.arange(len(ordered))
    return Sites(report.name, False, tuple(names[each] for each in ordered), places[identities])
