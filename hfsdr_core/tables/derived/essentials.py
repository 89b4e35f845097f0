"""The finding for a study that lacks age or sex, though its table seems to hold them."""

from collections.abc import Sequence

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.tables.answers import offer_answer
from hfsdr_core.tables.derived.clues import is_birth_date
from hfsdr_core.tables.derived.recipes import names_quantity
from hfsdr_core.tables.meaning.column_audit import ColumnReport
from hfsdr_core.tables.meaning.exclusions import Exclusion

_CHOSEN = (Exclusion.KEPT_OUT, Exclusion.TOO_LATE)
NO_DATE_FOR_AGES = Topic(
    "no-date-for-ages",
    Severity.CAUTION,
    marked("The study has no age: {column:quoted} holds births, but no date of a visit is chosen."),
    marked("To work out ages, choose the date of the visit."),
    "--start",
    Step.OUTCOME,
)
LACKING = Topic(
    "no-age-or-sex",
    Severity.CAUTION,
    marked("A risk depends much on age and sex, but {column:quoted} is left out: {reason}."),
)


def lacking_essentials(reports: Sequence[ColumnReport]) -> list[Question]:
    """Return a caution for each of age and sex that only columns which are left out hold."""
    findings = []
    for holds in (_holds_age, _holds_sex):
        holders = [report for report in reports if holds(report)]
        # A study of women alone lacks nothing.
        if all(each.why_out not in (None, Exclusion.CONSTANT) for each in holders):
            findings += [_lacks(each) for each in holders if each.column.filled][-1:]
    return findings


def _lacks(report: ColumnReport) -> Question:
    name = report.name
    if is_birth_date(report.column) and report.why_out not in _CHOSEN:
        return NO_DATE_FOR_AGES.ask(name)
    assert report.why_out
    usable = report.measurement and report.why_out is not Exclusion.EMPTY
    answers = [offer_answer(tr("Offer it to the study"), name)] if usable else []
    return LACKING.ask(name, answers, reason=report.why_out.words)


def _holds_age(report: ColumnReport) -> bool:
    named = header_words(report.name).split()[:1] == ["age"] and " at " not in report.name.lower()
    return named or names_quantity(report.name, "age") or is_birth_date(report.column)


def _holds_sex(report: ColumnReport) -> bool:
    levels = level_meanings(report.measurement) if report.measurement else ()
    return names_quantity(report.name, "sex") or {"male", "female"} <= set(levels)
