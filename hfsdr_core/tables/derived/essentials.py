"""The finding for a study that lacks age or sex, though its table seems to hold them."""

from collections.abc import Sequence

from hfsdr_core.language import quoted
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.tables.derived.clues import is_birth_date
from hfsdr_core.tables.derived.recipes import names_quantity
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.exclusions import Exclusion

_CHOSEN = (Exclusion.KEPT_OUT, Exclusion.TOO_LATE)
_MATTERS = "A risk depends on it more than on almost anything else."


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
    name = quoted(report.name)
    if is_birth_date(report.column) and report.why_out not in _CHOSEN:
        cause = f"The study has no age, as no date says when each patient of {name} was seen."
        remedy = f"{_MATTERS} Choose the date of prediction."
        return uncoded(report.name, cause, Severity.CAUTION, remedy, "--start")
    assert report.why_out
    cause = f"The study has no {essential}, as {name} is left out: {report.why_out.words}."
    return uncoded(report.name, cause, Severity.CAUTION, _MATTERS * (essential == "age"))


def _holds_age(report: ColumnReport) -> bool:
    named = header_words(report.name).split()[:1] == ["age"] and " at " not in report.name.lower()
    return named or names_quantity(report.name, "age") or is_birth_date(report.column)


def _holds_sex(report: ColumnReport) -> bool:
    levels = level_meanings(report.measurement) if report.measurement else ()
    return names_quantity(report.name, "sex") or {"male", "female"} <= set(levels)
