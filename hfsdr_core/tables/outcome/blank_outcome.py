"""An outcome that was filled in only for those who had it."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags
from hfsdr_core.language import quoted
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import NO, category_key, counted
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.outcome.values import MOST_OUTCOME_VALUES
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

# The value that an empty cell becomes. A model keeps it among those that mean no disease.
BLANK = "(blank)"
OPTION = "--negative blank"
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
        name, rows = quoted(column.name), counted(empty, "row")
        # In a column of causes, those who are blank are the ones who lived.
        deaths = plan.competing_values if plan.positive and plan.competing == column.name else None
        ends = map(category_key, (*(plan.positive or ()), *(deaths or ())))
        if not values or not set(values) <= set(ends):
            cause = f"The outcome {name} is blank in {rows}, and none of its values says no."
            remedy = "If a blank means no disease, say so."
            severity = Severity.STOP if len(values) == 1 else Severity.CAUTION
            doubt = not noes and not plan.negative and 2 * empty > column.filled
            return table, plan, [uncoded(column.name, cause, severity, remedy, OPTION)] * doubt
        meant = "disease or another death" if deaths else "disease"
        cause = f"Every value of {name} means {meant}, so its blanks ({rows}) are taken as no."
        findings.append(uncoded(column.name, cause, Severity.CAUTION))
    filled = column.with_cells(pc.if_else(_empty(column), BLANK, column.texts).take(column.codes))
    columns = tuple(filled if each is column else each for each in table.columns)
    positive = plan.positive and tuple(value for value in plan.positive if value != BLANK)
    negative = None
    if plan.negative or positive is None:
        negative = (*(plan.negative or noes), BLANK)
    plan = replace(plan, positive=positive, negative=negative, blank_is_no=True)
    return replace(table, columns=columns), plan, findings


def _empty(column: Column) -> Flags:
    return pc.equal(pc.utf8_trim_whitespace(column.texts), "").to_numpy(zero_copy_only=False)
