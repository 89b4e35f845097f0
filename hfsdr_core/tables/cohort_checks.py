"""The audit's questions about a cohort as a whole, which no one column or step can ask."""

from collections.abc import Iterator, Sequence

from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.meaning.column_audit import ColumnReport
from hfsdr_core.tables.outcome.leaks import backward_factors
from hfsdr_core.tables.outcome.values import OutcomeMap
from hfsdr_core.tables.plan import Visit

CROSSED_PRESSURES = Topic(
    "crossed-pressures",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} is above {upper:quoted} in {count} row, which is impossible.",
        "{column:quoted} is above {upper:quoted} in {count} rows, which is impossible.",
    ),
    marked("Both pressures are taken as missing there."),
)
TOO_FEW = Topic(
    "too-few-patients",
    Severity.STOP,
    marked(
        "Too few patients: {ill} with the outcome and {well} without. A model needs at least "
        "{fewest} of each."
    ),
    marked("Collect more patients, or choose another outcome or horizon."),
    step=Step.OUTCOME,
)
NO_INPUT = Topic(
    "no-input",
    Severity.STOP,
    marked("No column is left to predict the outcome from."),
    marked("Include at least one measurement."),
    "--allow",
)
LAST_VISITS = Topic(
    "counted-from-last-visits",
    Severity.CAUTION,
    marked(
        "A visit is often a patient's last because the event came soon after it. So risks "
        "that are counted from last visits can be far too high."
    ),
    step=Step.PATIENTS,
    accept=marked("Keep the last visits"),
)
INVERTED = Topic(
    "outcome-inverted",
    Severity.STOP,
    marked(
        "The outcome {column:quoted} looks inverted: with {positive:quoted} as disease, known risk "
        "factors run backwards ({factors}), so {negative:quoted} may be what means disease."
    ),
    marked("Check the table's source."),
    step=Step.OUTCOME,
    accept=marked("No, disease is {positive:quoted}"),
)


def too_little(
    mapped: OutcomeMap, outcomes: Outcomes | None, reports: Sequence[ColumnReport], fewest: int
) -> Iterator[Question]:
    """Stop a study that has too few patients of either kind, or no input."""
    if mapped.outcome is None or outcomes is None:
        return
    ill, well = outcomes.class_sizes
    if min(ill, well) < fewest:
        yield TOO_FEW.ask(mapped.outcome.column, ill=ill, well=well, fewest=fewest)
    if not any(report.used for report in reports):
        yield NO_INPUT.ask()


def last_visits() -> Question:
    """Return the question for a follow-up that is counted from each patient's last visit."""
    ways = {Visit.FIRST: tr("Use the first visit"), Visit.ALL: tr("Use every visit")}
    return LAST_VISITS.ask(
        None, (plan_answer(words, ["--visit", way], visit=way) for way, words in ways.items())
    )


def inversion(mapped: OutcomeMap, reports: Sequence[ColumnReport]) -> list[Question]:
    """Ask about an outcome against which known risk factors run backwards."""
    outcome = mapped.outcome
    factors = backward_factors((r.measurement, r.seen) for r in reports if r.measurement and r.seen)
    if outcome is None or not factors:
        return []
    positive, negative = outcome.positive, outcome.negative
    turned = plan_answer(
        tr("Yes, disease is {values:quoted}", values=negative),
        ["--positive", ",".join(negative)],
        positive=negative,
        negative=None,
    )
    return [
        INVERTED.ask(
            outcome.column,
            [turned] if negative else [],
            Severity.STOP if mapped.proposed else Severity.CAUTION,
            positive=positive,
            negative=negative,
            factors=factors,
        )
    ]
