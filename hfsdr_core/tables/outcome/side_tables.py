"""Another table pasted beside this one, whose rows may be other patients'."""

import numpy as np
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.tables.answers import columns_answer
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.outcome.values import likely_target
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

SIDE_TABLE = Topic(
    "side-table",
    Severity.CAUTION,
    marked(
        "Left out {names:quoted}. They look like another table, as an empty column parts them from "
        "the outcome. {sign}"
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
        sign = _sign_of_another_table(table, own, block)
        taken = (*plan.outcome_columns, plan.start)
        names = [name for name in block if plan.choice(name).use is None and name not in taken]
        if sign and names:
            answer = columns_answer(
                tr("Each row is one patient on both sides"),
                ["--allow", ",".join(names)],
                names,
                use=Use.OFFER,
            )
            findings.append(SIDE_TABLE.ask(names[0], [answer], names=names, sign=sign))
            for name in names:
                plan = plan.choosing(name, use=Use.OTHER_TABLE)
    return plan, findings


def _sign_of_another_table(table: Table, own: tuple[str, ...], block: tuple[str, ...]) -> str:
    ours, theirs = ([table.column(name) for name in names] for names in (own, block))
    filled, beside = _filled_rows(ours), _filled_rows(theirs)
    ends = [len(np.trim_zeros(rows, "b")) for rows in (filled, beside)]
    shorter = filled if ends[0] < ends[1] else beside
    # Where a group of tests is often not done, it may be empty in the last rows by chance.
    usual = max(shorter[: min(ends)].sum(), 1) / max(min(ends), 1)
    if (1 - usual) ** abs(ends[0] - ends[1]) < 0.001:
        return tr("They also end at another row.")
    outcome = likely_target(theirs)
    if outcome and len(theirs) > 2:
        return tr("They also have an outcome of their own, {name:quoted}.", name=outcome)
    for first, second in ((ours, theirs), (theirs, ours)):
        twins = {column.name: column for column in second}
        for column in first:
            twin = twins.get(f"{column.name} (2)")
            if twin and _names_a_lasting_trait(column) and _share_equal(column, twin) < 0.8:
                return tr("The two sides also disagree about {name:quoted}.", name=column.name)
    return ""


def _filled_rows(columns: list[Column]) -> Flags:
    return np.any([column.is_filled for column in columns], axis=0)


def _names_a_lasting_trait(column: Column) -> bool:
    """Return whether one patient has one value of it. A test may be repeated, but not their sex."""
    return is_headed_as(column.name, "sex") or guess_kind(column) is Kind.IDENTIFIER


def _share_equal(column: Column, twin: Column) -> float:
    cells, others = (each.texts.take(each.codes) for each in (column, twin))
    return pc.equal(cells, others).true_count / len(cells)
