"""A study on a new export: what has changed in the columns, and what each answer does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Question, Severity, Topic, stops, typed
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import category_key, find_name
from hfsdr_core.study.saved.contents import ColumnRecord, SavedStudy
from hfsdr_core.tables.plan import ColumnChoice, Plan, Use
from hfsdr_core.tables.plan_names import named_columns, renamed

Columns = Mapping[str, ColumnRecord]  # those of the new export, by name

_OTHER_SCALE = 1.5  # no two units of a measurement are closer than this


def _change(code: str, cause: str, remedy: str = "", option: str = "") -> Topic:
    """Return a topic whose answers change the saved study. It stops where a choice is at stake."""
    return Topic(code, Severity.NOTE, cause, remedy, option, accept=None)


GONE = _change("export-gone", marked("{column:quoted} is no longer there."))
GONE_UNUSED = _change(
    "export-gone-unused", marked("{column:quoted} is no longer there."), marked("It was not used.")
)
NEW_COLUMN = _change("export-new-column", marked("{column:quoted} is a new column."))
NEW_INPUT = _change(
    "export-new-input", marked("{column:quoted} is a new column."), marked("It is left out.")
)
OTHER_SCALE = _change(
    "export-other-scale",
    marked(
        "{column:quoted} is typically {now:,g} now, and was {before:,g}: its unit may have changed."
    ),
    option='--unit "{column}=UNIT"',
)
OTHER_UNIT = _change(
    "export-other-unit", marked("{column:quoted} is in {now} now, and was in {before}.")
)
NEW_VALUES = _change("export-new-values", marked("{column:quoted} has new values: {now:quoted}."))
NOW_NUMBERS = _change("export-now-numbers", marked("{column:quoted} is read as numbers now."))
NO_NUMBERS = _change("export-no-numbers", marked("{column:quoted} is no longer read as numbers."))
NOW_LEFT_OUT = _change(
    "export-left-out", marked("{column:quoted} was used, and is left out now: see the findings.")
)


def changes_in(study: SavedStudy, columns: Columns, *, refused: bool) -> Iterator[Question]:
    """Yield each difference. While a step is `refused` the joined columns are absent, not gone."""
    new, pairs = dict(columns), {}
    for before in study.columns:
        pairs[before] = new.pop(_spelled(before.name, columns), None)
    named = named_columns(replace(study.plan, choices=_wanted(study.plan)))
    gone = [
        _gone(before, new, before.name in named or bool(before.role))
        for before, after in pairs.items()
        if after is None and not (before.joined and refused)
    ]
    yield from gone
    # Until a missing column is accounted for, others may only seem to have changed.
    if not stops(gone):
        altered = (_altered(old, now, study.plan) for old, now in pairs.items() if now)
        yield from filter(None, altered)
    for name, now in new.items():
        if now.used and not (now.role or name in named or study.plan.choice(name).use):
            yield NEW_INPUT.ask(name, _uses(now), Severity.CAUTION)
        else:
            yield NEW_COLUMN.ask(name)


def taken_as_it_is(study: SavedStudy, name: str, columns: Columns) -> SavedStudy:
    """Return the study with one column as it is now, or without it if it has gone."""
    now = columns.get(_spelled(name, columns))
    others = tuple(each for each in study.columns if each.name != name)
    if now:
        return replace(study, columns=(*others, now))
    plan = _with_new_name(study.plan, name, None, (each.name for each in others))
    return replace(study, plan=plan, columns=others)


def with_new_name(study: SavedStudy, old: str, new: str) -> SavedStudy:
    """Return the study with all that it says of a column said of another name."""
    plan = _with_new_name(study.plan, old, new, (e.name for e in study.columns if e.name != old))
    if model := study.model:
        inputs = {new if name == old else name: shown for name, shown in model.inputs.items()}
        model = replace(model, inputs=inputs)
    columns = tuple(replace(each, name=new) if each.name == old else each for each in study.columns)
    return replace(study, plan=plan, model=model, columns=columns)


def _spelled(name: str, columns: Columns) -> str:
    place = None if name in columns else find_name(name, list(columns))
    return name if place is None else list(columns)[place]


def _answer(
    words: str, option: Iterable[str], change: Callable[..., SavedStudy], *more: object
) -> Answer:
    return Answer(words, typed(option), lambda study: change(study, *more))


def _gone(before: ColumnRecord, new: Columns, named: bool) -> Question:
    old = before.name
    if not (before.used or named):
        return GONE_UNUSED.ask(old)
    answers = [
        _answer(
            tr("It is now {name:quoted}", name=name),
            ["--column", f"{old}={name}"],
            with_new_name,
            old,
            name,
        )
        for name in sorted(new, key=lambda name: _likeness(before, new[name]), reverse=True)
    ]
    answers.append(
        _answer(tr("Go on without it"), ["--column", f"{old}="], taken_as_it_is, old, {})
    )
    may_be_renamed = any(each.kind is before.kind for each in new.values())
    return GONE.ask(old, answers, Severity.STOP if named or may_be_renamed else Severity.CAUTION)


def _likeness(before: ColumnRecord, now: ColumnRecord) -> tuple[bool, bool, float]:
    """Return a key by which the likeliest new name of a column sorts last."""
    alike = (before.median, before.values) == (now.median, now.values)
    return before.kind is now.kind, alike, SequenceMatcher(None, before.name, now.name).ratio()


def _uses(now: ColumnRecord) -> list[Answer]:
    def using(study: SavedStudy, use: Use) -> SavedStudy:
        study = taken_as_it_is(study, now.name, {now.name: now})
        return replace(study, plan=study.plan.choosing(now.name, use=use))

    return [
        _answer(tr("Offer it to the study"), ["--allow", now.name], using, Use.OFFER),
        _answer(tr("Leave it out"), ["--exclude", now.name], using, Use.OUT),
    ]


def _altered(before: ColumnRecord, now: ColumnRecord, plan: Plan) -> Question | None:
    old, choice = before.name, plan.choice(before.name)
    conditioned = any(find_name(each.column, [old]) == 0 for each in plan.conditions)
    if not (before.used or now.used or conditioned):
        return None

    def forget(study: SavedStudy) -> SavedStudy:
        plan = _without_choices_on(study.plan, old)
        return taken_as_it_is(replace(study, plan=plan), old, {old: now})

    def ask(topic: Topic, has_choices: object, was: object, is_now: object) -> Question:
        if not has_choices:
            return topic.ask(old, (), Severity.CAUTION, before=was, now=is_now)
        keep = ["--column", f"{old}={now.name}"]
        answers = (
            _answer(tr("Forget my choices for it"), ["--forget", old], forget),
            _answer(tr("Keep my choices for it"), keep, taken_as_it_is, old, {old: now}),
        )
        return topic.ask(old, answers, Severity.STOP, before=was, now=is_now)

    ratio = now.median / before.median if now.median and before.median else 1
    known = set(map(category_key, before.values))
    if ratio > 0 and not 1 / _OTHER_SCALE < ratio < _OTHER_SCALE:
        return ask(OTHER_SCALE, choice.unit or conditioned, before.median, now.median)
    if before.unit and now.unit and before.unit != now.unit:
        return ask(OTHER_UNIT, conditioned, before.unit, now.unit)
    if fresh := [value for value in now.values if known and category_key(value) not in known]:
        return ask(NEW_VALUES, old == plan.target and (plan.positive or plan.negative), None, fresh)
    if (before.kind is Kind.NUMBER) != (now.kind is Kind.NUMBER):
        return (NOW_NUMBERS if now.kind is Kind.NUMBER else NO_NUMBERS).ask(old)
    return NOW_LEFT_OUT.ask(old) if before.used and not now.used and choice.use is None else None


def _wanted(plan: Plan) -> dict[str, ColumnChoice]:
    """Return the choices that ask something of a column, beyond leaving it out or offering it."""
    idle = (None, Use.OUT, Use.TOO_LATE, Use.OFFER)
    return {name: choice for name, choice in plan.choices.items() if choice.use not in idle}


def _with_new_name(plan: Plan, old: str, new: str | None, others: Iterable[str]) -> Plan:
    """Rename a column in the plan or, with no new name, drop what the plan says of it."""
    from_files = set(others)

    def new_name(name: str) -> str | None:
        if name == old or find_name(name, [old]) is not None:
            return new
        # A derived column is named after its source.
        derived = new and name not in from_files and name.startswith(old)
        return name.replace(old, new or "", 1) if derived else name

    return renamed(plan, new_name)


def _without_choices_on(plan: Plan, name: str) -> Plan:
    conditions = tuple(each for each in plan.conditions if each.column != name)
    plan = replace(plan.choosing(name, unit=None), conditions=conditions)
    return replace(plan, positive=None, negative=None) if name == plan.target else plan
