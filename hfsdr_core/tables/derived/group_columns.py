"""The groups that a study is offered, in place of the items that are their members."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.language import marked, marked_plural
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.coding.built_in import with_wholes
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.diagnoses import quantity_of_group
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.derived.clues import fewest_to_learn_from
from hfsdr_core.tables.derived.groups import (
    Listing,
    as_listing,
    group_derivation,
    rows_by_term,
    sources_of,
    storable,
)
from hfsdr_core.tables.derived.items import items_of
from hfsdr_core.tables.derived.reader import UNUSABLE, Given, derive, recoded
from hfsdr_core.tables.derived.recipes import LEFT_OUT
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.plan_names import named_columns
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import (
    Says,
    membership,
    verdict,
)

# It is an outcome, and as an input it would only repeat its two parts.
_NOT_OFFERED = ("mi_or_stroke",)
_MANY = 0.05  # of the rows

GROUPS_MADE = Topic(
    "groups",
    Severity.NOTE,
    marked(
        "Made the groups {groups:quoted} from {sources:quoted}. The built-in lists of codes and "
        "words are model-labelled, and a clinician should review them."
    ),
)
IN_DOUBT = Topic(
    "group-in-doubt",
    Severity.NOTE,
    marked_plural(
        "For {count} row, it is not known whether the patient is in {groups:quoted}, because "
        "{column:quoted} has {terms:quoted}.",
        "For {count} rows, it is not known whether the patient is in {groups:quoted}, because "
        "{column:quoted} has {terms:quoted}.",
    ),
    marked("Say which groups each of those is in."),
    '--regroup "TERM=GROUP,.."',
)
UNKNOWN_CODES = Topic(
    "group-unknown-codes",
    Severity.CAUTION,
    marked(
        "Most codes of {column:quoted}, such as {terms:quoted}, are in no system that is known, so "
        "the built-in groups are not made from it."
    ),
    marked("Export each code's words beside it, or make groups of your own."),
    "--group",
)
EMPTY_GROUP = Topic(
    "group-empty",
    Severity.STOP,
    marked("No diagnosis, drug or test of these patients is in the group {group:quoted}."),
    marked("Check its codes and words against those in the files."),
    "--group",
    accept=marked("Go on without it"),
)


def add_groups(
    columns: dict[str, Column],
    lists: Sequence[Column],
    plan: Plan,
    at_risk: Flags,
    progress: Progress,
) -> list[Question]:
    """Add a column for each group that the `lists` give, and set the items of its members aside."""
    grouping, findings = plan.grouping, list[Question]()
    listings = list(filter(None, map(as_listing, lists)))
    if not (plan.offers_groups or grouping.own):
        return []
    # A list that is left out must not take with it the groups that the others give.
    kept = [each for each in listings if not _is_left_out(each.column.name, plan)]
    unknown = {each: unknown_codes(each, grouping) for each in listings if each.subject}
    findings += filter(None, unknown.values()) if plan.offers_groups else ()
    made: dict[str, list[Listing]] = {}
    readable = [each for each in listings if not unknown.get(each)]
    for name in _wanted(readable, plan, at_risk, _barred(columns, plan)):
        progress.check()
        known = [each for each in listings if name in grouping.own or not unknown.get(each)]
        sources = sources_of(name, [each for each in known if each in kept], grouping)
        sources = sources or sources_of(name, known, grouping)
        if sources and (makes := _name_for(name, sources[0], columns, plan)):
            columns[makes], made[name] = _column(name, makes, sources, grouping), sources
    for name in grouping.own:
        if name not in made and find_name(name, list(columns)) is None:
            findings.append(EMPTY_GROUP.ask(name, group=name))
    used = list(dict.fromkeys(each for sources in made.values() for each in sources))
    if made:
        names = [each.column.name for each in used]
        findings.append(GROUPS_MADE.ask(groups=list(map(grouping.shown, made)), sources=names))
    for each in used:
        names = [name for name, sources in made.items() if each in sources]
        findings += filter(None, [doubts(each, names, grouping)])
    _set_members_aside(columns, listings, [*made, plan.target or ""], grouping)
    return findings


def _wanted(listings: Sequence[Listing], plan: Plan, at_risk: Flags, barred: set[str]) -> list[str]:
    """Return the analyst's own groups, those that the plan names, and the common built-in ones."""
    grouping = plan.grouping
    named = {name.casefold() for name in named_columns(plan)}
    common = set(_common(listings, grouping, at_risk)) - barred if plan.offers_groups else set()
    return [name for name in grouping.names if name in (*grouping.own, *named, *common)]


def _barred(columns: Mapping[str, Column], plan: Plan) -> set[str]:
    """Return the groups that would bring back an item which is left out, or is the outcome."""
    barred: set[str] = set()
    for name, column in columns.items():
        made = column.derivation
        out = name in plan.outcome_columns or plan.choice(name).use in LEFT_OUT
        if out and made and made.formula is Formula.ITEM:
            items = items_of(columns[made.sources[0].name])
            terms = compress(items.mentions.terms, items.terms_with(made.item))
            barred.update(*(membership(term, plan.grouping).groups for term in terms))
    return barred


def _common(listings: Sequence[Listing], grouping: Grouping, among: Flags) -> Iterator[str]:
    members = {}
    for name in grouping.names:
        if name not in _NOT_OFFERED and (sources := sources_of(name, listings, grouping)):
            said = np.max([each.says(name, grouping) for each in sources], axis=0)
            members[name] = np.count_nonzero(said[among] == Says.YES)
    for name, count in members.items():
        # A group that adds nobody to one of its parts would only repeat it.
        parts = (part for part in members if part != name and name in with_wholes({part}))
        if count >= fewest_to_learn_from(int(among.sum())) and all(
            members[part] < count for part in parts
        ):
            yield name


def _name_for(name: str, source: Listing, columns: Mapping[str, Column], plan: Plan) -> str | None:
    """Return the header for a group, or None if the table has a column that says the same."""
    own = [each.name for each in columns.values() if not each.derivation]
    if find_name(name, own) is not None:
        is_stated = name in plan.grouping.own and name != plan.target
        return f"{name} ({source.column.name})" if is_stated else None
    quantity = quantity_of_group(name) if name not in (*plan.grouping.own, "known_cvd") else None
    inputs = (each for each in own if each not in plan.outcome_columns)
    return None if quantity and any(is_headed_as(each, quantity) for each in inputs) else name


def _column(name: str, makes: str, sources: Sequence[Listing], grouping: Grouping) -> Column:
    derivation = group_derivation(name, makes, sources, grouping)
    made = derive(derivation, [Given(each.column) for each in sources]).column
    stored = replace(derivation, grouping=storable(grouping, (each.column for each in sources)))
    return replace(recoded(made, [(UNUSABLE, "")]), derivation=stored)


def _is_left_out(name: str, plan: Plan) -> bool:
    return plan.choice(name).use in LEFT_OUT or says("later", name)


def _set_members_aside(
    columns: dict[str, Column],
    listings: Sequence[Listing],
    groups: Sequence[str],
    grouping: Grouping,
) -> None:
    for listing in listings:
        items = items_of(listing.column)
        found = (membership(term, grouping).groups for term in items.mentions.terms)
        members = np.array([not each.isdisjoint(groups) for each in found], bool)
        for name, column in columns.items():
            made = column.derivation
            if (
                made
                and made.formula is Formula.ITEM
                and made.sources[0].name == listing.column.name
            ):
                is_member = bool(members[items.terms_with(made.item)].all())
                columns[name] = replace(column, superseded=is_member)


def unknown_codes(listing: Listing, grouping: Grouping) -> Question | None:
    """Ask about a list most of whose rows have a code that is not understood."""
    if not listing.has_unknown_codes(grouping):
        return None
    terms = _commonest(listing, [listing.telltale], grouping, Says.UNREADABLE)
    return UNKNOWN_CODES.ask(listing.column.name, terms=terms[:3])


def doubts(listing: Listing, names: Sequence[str], grouping: Grouping) -> Question | None:
    """Name the terms of a list that leave some patients' groups unknown."""
    said = {
        name: np.isin(listing.says(name, grouping), (Says.PERHAPS, Says.UNREADABLE))
        for name in names
    }
    terms = _commonest(listing, names, grouping, Says.PERHAPS, Says.UNREADABLE)
    rows = np.any(list(said.values()), axis=0)
    if not terms or not rows.any():
        return None
    groups = [grouping.shown(name) for name in names if said[name].any()]
    severity = Severity.CAUTION if rows.mean() > _MANY else Severity.NOTE
    facts = {"count": int(rows.sum()), "groups": groups, "terms": terms}
    return IN_DOUBT.ask(listing.column.name, (), severity, **facts)


def _commonest(
    listing: Listing, names: Sequence[str], grouping: Grouping, *said: Says
) -> list[str]:
    return [
        term.shown
        for term in rows_by_term(listing.column)
        if any(verdict(term, name, grouping, listing.subject) in said for name in names)
    ]
