"""The finding for a study that lacks age or sex, though its table seems to hold them."""

from collections.abc import Sequence

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.derived.clues import is_birth_date
from hfsdr_core.tables.derived.recipes import names_quantity
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.plan import Use

_CHOSEN = (Exclusion.KEPT_OUT, Exclusion.TOO_LATE)
NO_DATE_FOR_AGES = Topic(
    "no-date-for-ages",
    Severity.CAUTION,
    marked("The study has no age: {column:quoted} holds births, but no date of a visit is chosen."),
    marked("To work out ages, choose the date of the visit."),
    "--start",
    Step.OUTCOME,
)
_LACKING = {
    "age": Topic(
        "no-age",
        Severity.CAUTION,
        marked("The study has no age, as {column:quoted} is left out: {reason}."),
        marked("A risk depends on it more than on almost anything else."),
    ),
    "sex": Topic(
        "no-sex",
        Severity.CAUTION,
        marked("The study has no sex, as {column:quoted} is left out: {reason}."),
    ),
}


def lacking_essentials(reports: Sequence[ColumnReport]) -> list[Question]:
    """Return a caution for each of age and sex that only columns which are left out hold."""
    findings = []
    for essential, holds in (("age", _holds_age), ("sex", _holds_sex)):
        holders = [report for report in reports if holds(report)]
        # A study of women alone lacks nothing.
        if all(
            each.role is Role.LEFT_OUT and each.why_out is not Exclusion.CONSTANT
            for each in holders
        ):
            findings += [_lacks(essential, each) for each in holders if each.column.filled][-1:]
    return findings


def _lacks(essential: str, report: ColumnReport) -> Question:
    name = report.name
    if is_birth_date(report.column) and report.why_out not in _CHOSEN:
        return NO_DATE_FOR_AGES.ask(name)
    assert report.why_out
    offer = column_answer(tr("Offer it to the study"), ["--allow", name], name, use=Use.OFFER)
    usable = report.measurement and report.why_out is not Exclusion.EMPTY
    return _LACKING[essential].ask(name, [offer] if usable else [], reason=report.why_out.words)


def _holds_age(report: ColumnReport) -> bool:
    named = header_words(report.name).split()[:1] == ["age"] and " at " not in report.name.lower()
    return named or names_quantity(report.name, "age") or is_birth_date(report.column)


def _holds_sex(report: ColumnReport) -> bool:
    levels = level_meanings(report.measurement) if report.measurement else ()
    return names_quantity(report.name, "sex") or {"male", "female"} <= set(levels)
