"""An outcome that was filled in only for those who had it."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import NO, category_key
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.outcome.values import MOST_OUTCOME_VALUES
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

BLANK_MAY_BE_NO = Topic(
    "blank-may-be-no",
    Severity.CAUTION,
    marked(
        "No value of {column:quoted} means “no disease”, and many of its rows are blank: {count}."
    ),
    marked("They are left out, unless a blank means no disease."),
    step=Step.OUTCOME,
)
BLANK_TAKEN_AS_NO = Topic(
    "blank-taken-as-no",
    Severity.CAUTION,
    marked(
        "No value of {column:quoted} means “no disease”, so its blank rows are taken to "
        "mean that: {count}."
    ),
    step=Step.OUTCOME,
)
# The value that an empty cell becomes. A model keeps it among those that mean no disease.
BLANK = "(blank)"
_WAYS_TO_SAY_BLANK = ("", "blank", BLANK)


def empty_outcomes(table: Table, plan: Plan) -> int:
    """Count the rows whose outcome is an empty cell, which could be said to mean no."""
    if plan.target not in table.names:
        return 0
    column = table.column(plan.target)
    if column.different > MOST_OUTCOME_VALUES or guess_kind(column) is Kind.DATE:
        return 0
    return int(column.counts[_empty(column)].sum())


def with_blank_as_no(table: Table, plan: Plan) -> tuple[Table, Plan, list[Question]]:
    """Return the table with its outcome's empty cells as a value, if they are said to mean no.

    To call every value disease says so too. Cells such as "NA" or "?" stay unknown.
    """
    stated = [
        each for each in plan.negative or () if each.strip().lower() not in _WAYS_TO_SAY_BLANK
    ]
    said = plan.blank_is_no or len(stated) < len(plan.negative or ())
    if said:
        plan = replace(plan, negative=tuple(stated) or None, blank_is_no=True)
    if not (empty := empty_outcomes(table, plan)):
        return table, plan, []
    column = table.column(plan.target or "")
    values = {column.key(at): column.text(at) for at in np.flatnonzero(~column.blank).tolist()}
    noes = tuple(text for key, text in values.items() if key in (*NO, "0"))
    findings = []
    if not said:
        # In a column of causes, those who are blank are the ones who lived.
        deaths = plan.competing_values if plan.positive and plan.competing == column.name else None
        ends = map(category_key, (*(plan.positive or ()), *(deaths or ())))
        if not values or not set(values) <= set(ends):
            words, option = tr("A blank means no disease"), ("--negative", "blank")
            answer = plan_answer(words, option, positive=None, negative=("blank",))
            severity = Severity.STOP if len(values) == 1 else None
            question = BLANK_MAY_BE_NO.ask(column.name, [answer], severity, count=empty)
            doubt = not noes and not plan.negative and 2 * empty > column.filled
            return table, plan, [question] * doubt
        findings.append(BLANK_TAKEN_AS_NO.ask(column.name, count=empty))
    filled = column.with_texts(pc.if_else(_empty(column), BLANK, column.texts))
    columns = tuple(filled if each is column else each for each in table.columns)
    positive = plan.positive and tuple(value for value in plan.positive if value != BLANK)
    negative = None
    if plan.negative or positive is None:
        negative = (*(plan.negative or noes), BLANK)
    plan = replace(plan, positive=positive, negative=negative, blank_is_no=True)
    return replace(table, columns=columns), plan, findings


def _empty(column: Column) -> Flags:
    return pc.equal(pc.utf8_trim_whitespace(column.texts), "").to_numpy(zero_copy_only=False)
