"""Columns that may not be known at the time of prediction, and the one question about them all.

Leaving such a column out is harmless, so that is done until the analyst says otherwise.
"""

from collections.abc import Sequence
from dataclasses import replace

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.headers import names_the_future
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.outcome.event_times import timed_events
from hfsdr_core.tables.outcome.leaks import (
    cut_short,
    done_with_outcome,
    is_later_age,
    leak,
    tight_tie,
)
from hfsdr_core.tables.plan import Plan, Use

SUSPECTS_OPTION = "--allow"
_MOST_NAMED, _MOST_ROWS = 40, 20_000
_OPEN_TO_SUSPICION = (None, Exclusion.CONSTANT, Exclusion.MOSTLY_MISSING)
_ANSWERED = (Exclusion.TOO_LATE, Exclusion.KEPT_OUT)


def with_suspects(
    reports: Sequence[ColumnReport],
    plan: Plan,
    rows: Integers,
    ill: Flags | None,
    progress: Progress,
) -> tuple[list[ColumnReport], list[Question]]:
    """Leave out the suspects that the analyst has not vouched for, and ask about them together.

    `ill` says which of the `rows` have the outcome, once that is known.
    """
    timed = timed_events(reports, progress)
    if ill is not None:
        timed |= _later_ages(reports, rows, ill)
    reports = [_judged(report, plan, timed.get(report.name)) for report in reports]
    suspects = [report for report in reports if report.too_late]
    if not suspects:
        return reports, []
    if len(suspects) == 1:
        (only,) = suspects
        remedy = "Include it only if it is known at the time of prediction."
        question = uncoded(
            only.name, only.findings[0].cause, Severity.CAUTION, remedy, SUSPECTS_OPTION
        )
        return [replace(r, findings=()) if r is only else r for r in reports], [question]
    cause = (
        f"{len(suspects):,} columns are left out, as they may be known only with the outcome or "
        f"after it: {listed((quoted(report.name) for report in suspects), _MOST_NAMED)}."
    )
    remedy = "Include those that are known at the time of prediction."
    return reports, [uncoded(None, cause, Severity.CAUTION, remedy, SUSPECTS_OPTION)]


def _later_ages(reports: Sequence[ColumnReport], rows: Integers, ill: Flags) -> dict[str, str]:
    """Return the columns that give away the length of follow-up when an age is taken from them."""
    step = len(rows) // _MOST_ROWS + 1
    ages, like_ages = [], {}
    for each in (each for each in reports if each.kind is Kind.NUMBER and each.used):
        assert each.measurement and each.values is not None
        if each.measurement.quantity in (None, "age"):
            like_ages[each.name] = each.values[each.column.codes[rows[::step]]]
            ages += [each.name] * (each.measurement.quantity == "age")
    return {
        later: f"like an age at the end of follow-up, it is nearer to {quoted(first)} in those "
        "with the outcome"
        for first in ages
        for later in like_ages
        if is_later_age(like_ages[later], like_ages[first], ill[::step])
    }


def _judged(report: ColumnReport, plan: Plan, timed: str | None) -> ColumnReport:
    if report.measurement is None or report.why_out not in (*_OPEN_TO_SUSPICION, *_ANSWERED):
        return report
    why, reason = _suspicion(report, timed)
    if not reason:
        unasked = report.used and not plan.choice(report.name).measured
        return _with_test_finding(report) if unasked else report
    report = replace(report, suspicion=reason)
    name = quoted(report.name)
    if report.why_out in _ANSWERED:
        return report
    if _is_vouched_for(report, plan):
        cause = f"{name} is included at your word, though it may give the outcome away: {reason}."
        return replace(report, findings=(*report.findings, uncoded(report.name, cause)))
    finding = uncoded(
        report.name, f"{name} is left out, as it may give the outcome away: {reason}."
    )
    return replace(report, role=Role.LEFT_OUT, why_out=why, too_late=True, findings=(finding,))


def _is_vouched_for(report: ColumnReport, plan: Plan) -> bool:
    """Tell whether the analyst asked for this input. Whether a test was done is one only so."""
    derivation = report.column.derivation
    asked_for = derivation is not None and derivation.formula is Formula.MEASURED
    return asked_for or plan.choice(report.name).use in (Use.OFFER, Use.FORCE)


def _suspicion(report: ColumnReport, timed: str | None) -> tuple[Exclusion, str | None]:
    """Return the strongest reason to think that a column comes too late, if there is one."""
    measurement, seen = report.measurement, report.seen
    assert measurement
    if timed:
        return Exclusion.LEAK, timed
    if seen and (reason := leak(measurement, seen) or tight_tie(measurement, seen)):
        return Exclusion.LEAK, reason
    if names_the_future(report.name) and report.column.different > 1:
        return Exclusion.NAMED_AS_LATER, "by its name it is known only afterwards"
    shortened = seen and measurement.kind is Kind.NUMBER and cut_short(measurement, seen)
    return Exclusion.LEAK, shortened or None


def _with_test_finding(report: ColumnReport) -> ColumnReport:
    """Say so if whether a measurement was taken goes with the outcome."""
    shares: Floats | None = done_with_outcome(report.seen) if report.seen else None
    if shares is None:
        return report
    cause = (
        f"Whether {quoted(report.name)} was recorded goes with the outcome: it is there for "
        f"{shares[1]:.0%} of the patients with the outcome and {shares[0]:.0%} of those without. "
        "Only its readings are an input."
    )
    remedy = "If the choice to measure it is made before the prediction, that can be an input too."
    finding = uncoded(report.name, cause, Severity.NOTE, remedy, "--measured")
    return replace(report, findings=(*report.findings, finding))
