"""A group as the outcome: its first record after the date of prediction, in those who had none."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.questions import Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.derived.clues import is_item_list
from hfsdr_core.tables.derived.groups import Listing, as_listing, rows_by_term, sources_of
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.histories import History
from hfsdr_core.tables.records.mentions import Says, Subject, membership, subject_of_group, verdict

USUAL_OUTCOME = "mi_or_stroke"
_FEWEST_DAYS = 3  # with an event; a column of fewer would be taken for one of yes and no
_NOT_KNOWN = "not known"  # no date, so follow-up leaves the patient out and counts them

NO_DATED_RECORDS = Topic(
    "outcome-without-records",
    Severity.STOP,
    marked("{group:quoted} is a group, but no joined table has dated records of it."),
    marked("Join the diagnoses, with the date of each."),
    "--join",
    Step.FILES,
)
EARLIER_RECORDS = Topic(
    "outcome-from-before",
    Severity.STOP,
    marked(
        "{column:quoted} says what was recorded before the date of prediction, so it cannot be the "
        "outcome."
    ),
    marked("Choose a group: the outcome is then its first record after that date."),
    step=Step.OUTCOME,
)
GROUP_AND_COLUMN = Topic(
    "group-named-as-column",
    Severity.STOP,
    marked("{column:quoted} is the name of both a column and a group."),
    marked("Give the group another name."),
    "--group",
    Step.OUTCOME,
)
NOBODY_AT_RISK = Topic(
    "outcome-nobody-at-risk",
    Severity.STOP,
    marked("No patient is known to have been free of {group:quoted} on the date of prediction."),
    marked("Check the date, and that the codes in the records are understood."),
    step=Step.OUTCOME,
)
UNREAD_CODES = Topic(
    "outcome-unknown-codes",
    Severity.STOP,
    marked(
        "Most codes of {column:quoted}, such as {terms:quoted}, are not understood, so it is not "
        "known who had {group:quoted}."
    ),
    marked("Export each code's words beside it, or make a group of your own as the outcome."),
    "--group",
    Step.OUTCOME,
)
HARDLY_ANY = Topic(
    "outcome-hardly-recorded",
    Severity.STOP,
    marked("Hardly anyone has a first record of {group:quoted} after the date of prediction."),
    marked("Choose an earlier date of prediction, or a wider group."),
    "--start",
    Step.OUTCOME,
)
FIRST_RECORD = Topic(
    "outcome-first-record",
    Severity.NOTE,
    marked(
        "The event is the first record, after the date of prediction, of any of {terms:quoted}."
    ),
    step=Step.OUTCOME,
)
DOUBTFUL_EVENTS = Topic(
    "outcome-doubtful-records",
    Severity.CAUTION,
    marked_plural(
        "For {count} row, a later record is doubtful, or mentions an old event without its "
        "date: {terms:quoted}. It is left out.",
        "For {count} rows, a later record is doubtful, or mentions an old event without its "
        "date: {terms:quoted}. They are left out.",
    ),
    marked("Say which groups each of those is in."),
    '--regroup "TERM=GROUP,.."',
    Step.OUTCOME,
)


@dataclass(frozen=True, eq=False)
class RecordedOutcome:
    """An outcome that was read from records."""

    column: Column  # the date of each row's event
    at_risk: Flags  # the rows that are known to have had no such record by their date
    findings: tuple[Question, ...]


def outcome_choices(grouping: Grouping) -> dict[str, str]:
    """Return the groups that could be an outcome by their labels, the usual one first."""
    names = (name for name in grouping.names if subject_of_group(name) is not Subject.DRUGS)
    return {grouping.shown(name): name for name in (USUAL_OUTCOME, *names)}


def outcome_group(plan: Plan, table: Table) -> str | None:
    """Return the group that the plan names as its outcome. A column of that name goes first."""
    names = plan.grouping.names
    place = find_name(plan.target, names) if plan.target else None
    if place is None:
        return None
    if find_name(names[place], table.names) is None:
        return names[place]
    if names[place] in plan.grouping.own:
        raise Unanswered(GROUP_AND_COLUMN.ask(names[place]))
    return None


def recorded_outcome(
    name: str, table: Table, histories: Mapping[str, History], plan: Plan
) -> RecordedOutcome:
    """Return a group's first record after each row's date. `histories` are by their columns."""
    grouping, group = plan.grouping, plan.grouping.shown(name)

    def is_event(term: Term) -> bool:
        found = membership(term, grouping)
        return name in found.groups and not found.past

    def may_be(term: Term) -> bool:
        return verdict(term, name, grouping) is not Says.NO

    dated = {column: each for column, each in histories.items() if each.dated}
    subjects = {subject_of_group(name)} - {None}
    subjects = subjects or {
        each.subject for each in dated.values() if any(map(is_event, each.terms))
    }
    dated = {column: each for column, each in dated.items() if each.subject in subjects}
    if not dated:
        raise Unanswered(NO_DATED_RECORDS.ask(group=group))
    days = np.fmin.reduce([each.first_after(is_event) for each in dated.values()])
    doubts = [h.first_after(may_be, sure=sure) for h in dated.values() for sure in (True, False)]
    # Earlier disease may also stand in a list of the table's own, though not in a later one.
    typed = filter(None, map(as_listing, filter(is_item_list, table.as_read.columns)))
    own = (each for each in sources_of(name, list(typed), grouping) if _is_early(each, plan))
    listings = [*(Listing(table.column(column), h.subject) for column, h in dated.items()), *own]
    for listing in listings if name not in grouping.own else ():
        if listing.has_unknown_codes(grouping):
            examples = [term.shown for term in rows_by_term(listing.column)][:3]
            raise Unanswered(UNREAD_CODES.ask(listing.column.name, group=group, terms=examples))
    before = np.max([each.says(name, grouping) for each in listings], axis=0)
    at_risk = before == Says.NO
    if at_risk.any() and len(np.unique(days[at_risk & ~np.isnan(days)])) < _FEWEST_DAYS:
        raise Unanswered(HARDLY_ANY.ask(group=group))
    unknown = np.isnan(days) & ~np.isnan(np.fmin.reduce(doubts)) & at_risk
    terms = [term for history in dated.values() for term in _commonest(history)]
    findings = [FIRST_RECORD.ask(name, terms=[t.shown for t in terms if is_event(t)] or [group])]
    if unknown.any():
        doubtful = [term.shown for term in terms if may_be(term) and not is_event(term)]
        findings.append(
            DOUBTFUL_EVENTS.ask(name, count=int(unknown.sum()), terms=doubtful or [group])
        )
    return RecordedOutcome(_dates(name, days, unknown), at_risk, tuple(findings))


def check_not_earlier(table: Table, plan: Plan) -> None:
    """Refuse as the outcome a list of what was recorded beforehand, or anything made from one."""
    place = find_name(plan.target, table.names) if plan.target else None
    names = [plan.target or ""] if place is not None else [(plan.target or "").rpartition(": ")[0]]
    for column in table.columns:
        if column.glossary and column.glossary.dated and find_name(column.name, names) is not None:
            words = tr("Predict {group:quoted}", group=plan.grouping.shown(USUAL_OUTCOME))
            answer = plan_answer(words, ("--target", USUAL_OUTCOME), target=USUAL_OUTCOME)
            raise Unanswered(EARLIER_RECORDS.ask(plan.target, [answer]))


def _is_early(listing: Listing, plan: Plan) -> bool:
    name = listing.column.name
    return plan.choice(name).use is not Use.TOO_LATE and not says("later", name)


def _commonest(history: History) -> list[Term]:
    counts = history.patients_by_term
    return sorted(counts, key=lambda term: -counts[term])


def _dates(name: str, days: Floats, unknown: Flags) -> Column:
    dates = pc.cast(
        pa.array(days, from_pandas=True).cast(pa.int32()).cast(pa.date32()), pa.string()
    )
    cells = pc.dictionary_encode(pc.if_else(unknown, _NOT_KNOWN, dates.fill_null("")))
    return Column(name, cells.dictionary, cells.indices.to_numpy(), "")
