"""Another table pasted beside this one, whose rows may be other patients'."""

import numpy as np
import pyarrow.compute as pc

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.tables.answers import offer_answer
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.outcome.values import likely_target
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

SIDE_TABLE = Topic(
    "side-table",
    Severity.CAUTION,
    marked(
        "Left out {names:quoted}. They look like another table: an empty column separates "
        "them from the outcome, and they seem to have rows, patients or an outcome of their "
        "own."
    ),
    accept=marked("Leave them out"),
)


def without_side_tables(table: Table, plan: Plan) -> tuple[Plan, list[Question]]:
    """Leave out the columns across an empty one from the outcome, if they look like a table.

    An empty column alone proves nothing, as people also use one to set off a group of tests.
    """
    own = next((block for block in table.blocks if plan.target in block), None)
    if own is None or len(table.blocks) == 1:
        return plan, []
    findings = []
    for block in (block for block in table.blocks if block is not own):
        taken = (*plan.outcome_columns, plan.start)
        names = [name for name in block if plan.choice(name).use is None and name not in taken]
        if names and _is_another_table(table, own, block):
            answer = offer_answer(tr("Each row is one patient on both sides"), *names)
            findings.append(SIDE_TABLE.ask(names[0], [answer], names=names))
            plan = plan.using(Use.OTHER_TABLE, names)
    return plan, findings


def _is_another_table(table: Table, own: tuple[str, ...], block: tuple[str, ...]) -> bool:
    sides = [[table.column(name) for name in names] for names in (own, block)]
    filled = (np.any([column.is_filled for column in side], axis=0) for side in sides)
    shorter, longer = sorted((np.trim_zeros(rows, "b") for rows in filled), key=len)
    # Where a group of tests is often not done, it may be empty in the last rows by chance.
    usual = max(shorter.sum(), 1) / max(len(shorter), 1)
    ends_elsewhere = (1 - usual) ** (len(longer) - len(shorter)) < 0.001
    twins = (name for name in own + block if f"{name} (2)" in (block if name in own else own))
    disagree = any(_disagree(table.column(name), table.column(f"{name} (2)")) for name in twins)
    return bool(ends_elsewhere or disagree or (len(block) > 2 and likely_target(sides[1])))


def _disagree(column: Column, twin: Column) -> bool:
    """Tell whether two columns differ in what a patient has one of. A test may be repeated."""
    lasting = is_headed_as(column.name, "sex") or guess_kind(column) is Kind.IDENTIFIER
    cells, others = (each.texts.take(each.codes) for each in (column, twin))
    return lasting and pc.equal(cells, others).true_count < 0.8 * len(cells)
