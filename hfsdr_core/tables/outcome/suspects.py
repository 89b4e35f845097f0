"""Columns that may not be known on the day of the prediction, and the analyst's word on them.

Leaving such a column out is harmless, so that is done until the analyst says otherwise.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.language import listed, marked, marked_plural, quoted, tr, trn
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Answer, Question, Severity, Topic
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.headers import names_the_future
from hfsdr_core.tables.answers import column_answer, offer_answer
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.outcome.lateness import dated_later, later_ages, timed_events
from hfsdr_core.tables.outcome.leaks import done_with_outcome, giveaway
from hfsdr_core.tables.plan import Plan, Use

TOO_LATE = Topic(
    "too-late",
    Severity.CAUTION,
    marked_plural(
        "{reason} It is left out, as it may not be known on the day of the prediction.",
        "{count} columns are left out, as they may not be known on the day of the prediction: "
        "{columns}.",
    ),
    marked("A column that comes later makes a model look better than it is."),
    accept=marked("Leave out"),
)
NAMED_AS_LATER = Topic(
    "named-as-later", Severity.NOTE, marked("By its name, {column:quoted} is known only later.")
)
VOUCHED_FOR = Topic("vouched-for", Severity.NOTE, marked("{reason} It is included at your word."))
DONE_IN_THE_ILL = Topic(
    "done-in-the-ill",
    Severity.NOTE,
    marked(
        "Whether {column:quoted} was recorded goes with the outcome: it is there for {ill:.0%} of "
        "the patients with the outcome and {well:.0%} of those without. Only its readings are an "
        "input."
    ),
    marked("If the choice to measure it is made before the prediction, that can be an input too."),
)

_MOST_NAMED = 40
_OPEN_TO_SUSPICION = (None, Exclusion.CONSTANT, Exclusion.MOSTLY_MISSING)
_ANSWERED = (Exclusion.TOO_LATE, Exclusion.KEPT_OUT)


def with_suspects(
    reports: Sequence[ColumnReport],
    plan: Plan,
    rows: Integers,
    ill: Flags | None,
    progress: Progress,
    start: str | None = None,
) -> tuple[list[ColumnReport], list[Question]]:
    """Leave out the suspects that the analyst has not vouched for, and ask about them together.

    `ill` says which of the `rows` have the outcome, and `start` is the date of prediction.
    """
    signs: dict[str | None, Question] = {}
    for sign in chain(
        dated_later(reports, start or plan.start, plan, rows),
        timed_events(reports, progress),
        () if ill is None else later_ages(reports, rows, ill),
    ):
        signs.setdefault(sign.column, sign)
    reports = [_judged(report, plan, signs.get(report.name)) for report in reports]
    suspects = [report for report in reports if report.too_late]
    if not suspects:
        return reports, []
    names, is_alone = [report.name for report in suspects], len(suspects) == 1
    question = TOO_LATE.ask(
        names[0] if is_alone else None,
        [_allowing(names)],
        count=len(names),
        columns=listed(map(quoted, names), _MOST_NAMED),
        reason=suspects[0].suspicion,
    )
    if is_alone:  # The question gives the reason itself.
        reports = [replace(each, findings=()) if each.too_late else each for each in reports]
    return reports, [question]


def _allowing(names: Sequence[str]) -> Answer:
    words = trn("It is known on the day", "All are known on the day", len(names))
    return offer_answer(words, *names)


def _judged(report: ColumnReport, plan: Plan, sign: Question | None) -> ColumnReport:
    if report.measurement is None or report.why_out not in (*_OPEN_TO_SUSPICION, *_ANSWERED):
        return report
    why = Exclusion.LEAK
    if report.seen and not sign:
        sign = giveaway(report.measurement, report.seen)
    if not sign and names_the_future(report.name) and report.column.different > 1:
        why, sign = Exclusion.NAMED_AS_LATER, NAMED_AS_LATER.ask(report.name)
    if not sign:
        unasked = report.used and not plan.choice(report.name).measured
        return _with_test_finding(report) if unasked else report
    report = replace(report, suspicion=sign.cause)
    if report.why_out in _ANSWERED:
        return report
    if _is_vouched_for(report, plan):
        note = VOUCHED_FOR.ask(report.name, reason=sign.cause)
        return replace(report, findings=(*report.findings, note))
    sign = replace(sign, answers=(_allowing([report.name]),))
    return replace(report, role=Role.LEFT_OUT, why_out=why, too_late=True, findings=(sign,))


def _is_vouched_for(report: ColumnReport, plan: Plan) -> bool:
    """Tell whether the analyst asked for this input. Whether a test was done is one only so."""
    derivation = report.column.derivation
    asked_for = derivation is not None and derivation.formula is Formula.MEASURED
    return asked_for or plan.choice(report.name).use in (Use.OFFER, Use.FORCE)


def _with_test_finding(report: ColumnReport) -> ColumnReport:
    """Say so if whether a measurement was taken goes with the outcome."""
    shares = done_with_outcome(report.seen) if report.seen else None
    if shares is None:
        return report
    name, words = report.name, tr("Also use whether it was measured")
    answer = column_answer(words, ["--measured", name], name, measured=True)
    note = DONE_IN_THE_ILL.ask(name, [answer], well=shares[0], ill=shares[1])
    return replace(report, findings=(*report.findings, note))
