"""A column that is named as a risk score is what the model must beat, and so is no input."""

from collections.abc import Iterable

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import offer_answer
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reading.column import Column

RISK_SCORE = Topic(
    "risk-score",
    Severity.NOTE,
    marked(
        "{column:quoted} is named as a risk score, so the model is compared with it and does not "
        "use it as an input."
    ),
)
FEWEST_VALUES = 6  # of a column that could pass for a score


def with_scores_set_apart(plan: Plan, numbers: Iterable[Column]) -> tuple[Plan, list[Question]]:
    """Return the plan that compares with each such column of numbers, unless told otherwise."""
    notes = []
    for column in numbers:
        name, mostly_filled = column.name, 2 * column.filled > len(column.codes)
        usable = mostly_filled and column.different >= FEWEST_VALUES
        if usable and plan.choice(name).use is None and says("risk_score", name):
            plan = plan.choosing(name, use=Use.SCORE)
            notes.append(RISK_SCORE.ask(name, [offer_answer(tr("Use it as an input"), name)]))
    return plan, notes
