"""A table of other patients, with its joins made and its patients chosen, as a study's are."""

from dataclasses import replace

from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.lists.open_list import trained_flow, trained_joins, usual_joins
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.prepare import Prepared, prepare
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.table_notes import rows_chosen
from hfsdr_core.validation.outcome import as_in_training


def choose_patients(
    model: Model, table: Table, plan: Plan, progress: Progress | None = None
) -> Prepared:
    """Prepare the table by the plan. Its joins make the columns that the model's own made."""
    card = model.card
    flow = trained_flow(model)
    joins = plan.joins or usual_joins(model, table)
    plan = replace(plan, joins=joins, grouping=flow.grouping | plan.grouping)
    own = card.outcome.column if find_name(card.outcome.column, table.names) is not None else None
    plan = replace(plan, target=plan.target or flow.outcome_group or own)
    # Rows that each have a start and a stop are merged by these columns.
    trained = as_in_training(card.outcome, table, plan)
    plan, start = replace(plan, time=trained.time, last_seen=trained.last_seen), trained.start
    if start is None:
        dated = (join.start for join in trained_joins(model) if join.start)
        start = next((name for name in dated if find_name(name, table.names) is not None), None)
    prepared = prepare(table, replace(plan, start=start), progress, trained_joins(model))
    prepared.check()
    return prepared


def preparation_notes(prepared: Prepared) -> list[Question]:
    """Return who was left at each step, and what each join found."""
    steps = map(rows_chosen, prepared.narrowings.values())
    return [*steps, *(finding for each in prepared.joins.values() for finding in each.findings)]
