"""The outcome in a table of other patients: as it was in training, unless the analyst says."""

from dataclasses import replace

from hfsdr_core.language import marked
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Severity, Step, Topic
from hfsdr_core.schema.durations import duration_text, duration_words, time_unit_in
from hfsdr_core.schema.outcome import Outcome, Timing
from hfsdr_core.schema.outcome_words import when_words
from hfsdr_core.schema.spelling import NO, category_key, find_name
from hfsdr_core.schema.uci import UCI_NAMES
from hfsdr_core.tables.labels import with_labels
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome, read_outcome
from hfsdr_core.tables.outcome.values import OutcomeMap, as_disease, map_outcome
from hfsdr_core.tables.plan import EVER, Plan
from hfsdr_core.tables.plan_names import spelled_as
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

OTHER_HORIZON = Topic(
    "validation-other-horizon",
    Severity.CAUTION,
    marked("The model gives the risk {own}, but is judged here on events {here}."),
    marked("Its risks cannot be expected to be the right size."),
    "--within",
    Step.OUTCOME,
)
WHICH_VALUE = Topic(
    "validation-which-value",
    Severity.STOP,
    marked(
        "In training, disease was {trained:quoted}, so it is not clear which of {here:quoted} "
        "means it in {column:quoted}."
    ),
    step=Step.OUTCOME,
)
NO_FOLLOW_UP = Topic(
    "validation-no-follow-up",
    Severity.CAUTION,
    marked(
        "The table gives no follow-up, so {column:quoted} is taken to say who had the outcome "
        "within {horizon}."
    ),
    marked("If not, name the follow-up."),
    "--time",
    Step.OUTCOME,
)


def propose_outcome(model: Model, table: Table, plan: Plan) -> TimedOutcome:
    """Read the outcome by the plan, and by the model's own outcome where the plan is silent."""
    trained = model.card.outcome
    asked, target = plan, table.column(plan.target or trained.column).name
    table, plan = with_labels(table, replace(plan, target=target))
    column, plan = table.column(target), as_in_training(trained, table, plan)
    values = _values_as_trained(trained, table, column, plan)
    timed = read_outcome(table, plan, values)
    own_column = trained.timing and find_name(trained.column, [column.name]) is not None
    said_fixed = asked.within == EVER or asked.time == ""
    if trained.within_days and not timed.timing and (said_fixed or not own_column):
        return _at_a_fixed_time(read_outcome(table, replace(plan, within=None), values), trained)
    if timed.outcome and trained.within_days not in (None, timed.outcome.within_days):
        asked_of = OTHER_HORIZON.ask(own=when_words(trained), here=when_words(timed.outcome))
        return replace(timed, findings=(*timed.findings, asked_of))
    return timed


def as_in_training(trained: Outcome, table: Table, plan: Plan) -> Plan:
    """Return the plan with the model's horizon, and those of its columns that the table has."""
    plan, timing = spelled_as(plan, table.names), trained.timing or Timing()

    def here(name: str | None) -> str | None:
        place = find_name(name, table.names) if name else None
        return name and (None if place is None else table.names[place])

    if plan.within is None and (trained.within_days or trained.timing):
        within = duration_text(trained.within_days) if trained.within_days else EVER
        plan = replace(plan, within=within)
    if plan.start is None:
        plan = replace(plan, start=here(timing.start))
    # Another outcome has a follow-up of its own, and deaths that may be its events.
    if plan.target != here(trained.column):
        return plan
    if plan.time is None and plan.last_seen is None:
        plan = replace(plan, time=here(timing.time), last_seen=here(timing.last_seen))
    same_time = plan.time and plan.time == here(timing.time)
    if plan.time and same_time and not (plan.choice(plan.time).unit or time_unit_in(plan.time)):
        plan = plan.choosing(plan.time, unit=timing.unit)
    if plan.competing is None and (competing := here(timing.competing)) is not None:
        cells = table.column(competing) if competing else None
        keys = {cells.key(at) for at in range(min(len(cells.texts), 100))} if cells else set()
        values = tuple(v for v in timing.competing_values if category_key(v) in keys)
        if values or not timing.competing_values:
            plan = replace(plan, competing=competing, competing_values=values or None)
    return plan


def _values_as_trained(
    trained: Outcome, table: Table, column: Column, plan: Plan
) -> OutcomeMap | None:
    """Map the values as in training if they are the same. None leaves them to the usual rule."""
    plain = map_outcome(column, plan)
    if plan.positive is not None or plan.negative is not None or not plain.values:
        return None
    if table.uci and column.name == UCI_NAMES[-1] and "0" in plain.values:
        return map_outcome(column, Plan(negative=("0",)))
    if not trained.positive:
        return None
    # Each side is stated alone, so that a value new to the model lands on both, and shows.
    by_positive = map_outcome(column, Plan(positive=trained.positive))
    by_negative = map_outcome(column, Plan(negative=trained.negative))
    one, other = by_positive.outcome, by_negative.outcome
    if one and other and one.positive == other.positive:
        return by_negative
    if plain.outcome and {"0", *NO} & set(map(category_key, trained.positive)):
        answers = (as_disease(*each) for each in plain.values.items())
        stop = WHICH_VALUE.ask(column.name, answers, trained=trained.positive, here=[*plain.values])
        return OutcomeMap(plain.values, None, None, (stop,))
    return None


def _at_a_fixed_time(timed: TimedOutcome, trained: Outcome) -> TimedOutcome:
    """Take an outcome that comes with no follow-up to be the state at the model's horizon."""
    if timed.outcome is None:
        return timed
    caution = NO_FOLLOW_UP.ask(timed.column, horizon=duration_words(trained.within_days or 0))
    outcome = replace(timed.outcome, within_days=trained.within_days)
    return replace(timed, outcome=outcome, findings=(*timed.findings, caution))
