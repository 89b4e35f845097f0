"""A study on a new export: what has changed in the columns, and what each answer does."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from enum import Enum, auto
from pathlib import Path
from typing import Any

from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import category_key, find_name
from hfsdr_core.study.saved.contents import ColumnRecord, SavedStudy, column_records
from hfsdr_core.study.saved.sealing import unsealed
from hfsdr_core.tables.audit import Audit, audit_table
from hfsdr_core.tables.plan import ColumnChoice, Plan, Use
from hfsdr_core.tables.plan_names import named_columns, renamed
from hfsdr_core.tables.reader import Table, read_table

_OTHER_SCALE = 1.5  # no two units of a measurement are closer than this


class Resolution(Enum):
    """An answer other than the new name of a column."""

    GO_ON = auto()  # without the column, or with the choices as they were
    OFFER = auto()
    CHOOSE_AGAIN = auto()


@dataclass(frozen=True, eq=False)
class Change:
    """One difference between the export that a study knows and a new one."""

    before: ColumnRecord | None  # None for a new column
    now: ColumnRecord | None  # None for one that has gone
    cause: str
    answers: Mapping[str, Resolution | str] = field(default_factory=dict)  # by their words
    must_answer: bool = False  # otherwise GO_ON is harmless
    option: str = ""  # how it is answered on the command line

    @property
    def column(self) -> str:
        record = self.before or self.now
        assert record
        return record.name


@dataclass(frozen=True, eq=False)
class Reopened:
    """A saved study on an export, with the differences that have yet to be answered."""

    study: SavedStudy
    audit: Audit
    changes: tuple[Change, ...]
    notes: tuple[str, ...]  # on joined files that were not exported again
    is_new: bool  # whether any file differs from those that the study knows


def read_for(
    study: SavedStudy,
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Table:
    """Read a table as the study's own was read, unless told otherwise."""
    known = study.table
    try:
        table = read_table(path, sheet=sheet or known.sheet, encoding=encoding, progress=progress)
    except InputError:
        if sheet or not known.sheet:
            raise
        # An export's sheet is often named after its day.
        return read_table(path, encoding=encoding, progress=progress)
    # Another export may be in another encoding.
    if not encoding and table.sha256 == known.sha256 and table.encoding != known.encoding:
        return read_table(path, encoding=known.encoding, progress=progress)
    return table


def reopen(study: SavedStudy, table: Table, progress: Progress | None = None) -> Reopened:
    """Audit a table by a study's plan, and list what has changed since the study was saved."""
    study = replace(study, plan=unsealed(study.plan, [table.path, Path(study.table.path)]))
    audit = audit_table(table, study.plan, progress, strict=False)
    same = {study.table.sha256, *(each.sha256 for each in study.joined)}
    others = [each.other for join, each in audit.prepared.joins.items() if join.path]
    if same.issuperset(each.sha256 for each in (table, *others)):
        return Reopened(study, audit, (), (), is_new=False)
    notes = [
        f"{each.path.name} is the same file as before, though the table is new."
        for each in others
        if each.sha256 in same and table.sha256 not in same
    ]
    return Reopened(study, audit, tuple(_changes(study, audit)), tuple(notes), is_new=True)


def answered(study: SavedStudy, answers: Mapping[Change, Resolution | str]) -> SavedStudy:
    """Return the study as it stands with these changes settled."""
    new_names = [answer for answer in answers.values() if isinstance(answer, str)]
    if twice := [name for name in new_names if new_names.count(name) > 1]:
        raise InputError(f"{quoted(twice[0])} is given for two columns.", "Choose it for only one.")
    plan, columns = study.plan, {each.name: each for each in study.columns}
    for change, answer in answers.items():
        name = change.column
        if change.before is None and name in new_names:
            continue
        columns.pop(name, None)
        if change.before and isinstance(answer, str):
            plan = _with_new_name(plan, name, answer, columns)
            columns[answer] = replace(change.before, name=answer)
            if role := change.before.role:  # The audit may not know it by its new name.
                plan = replace(plan, **dict[str, Any]({role: answer}))
        elif change.now is None:
            plan = _with_new_name(plan, name, None, columns)
        else:
            columns[change.now.name] = change.now
            if change.before is None and change.answers and answer is Resolution.GO_ON:
                plan = plan.choosing(name, use=Use.OUT)
            elif answer is Resolution.CHOOSE_AGAIN:
                plan = _without_choices_on(plan, change.now.name)
    model = study.model
    if model:
        names = {change.column: new for change, new in answers.items() if isinstance(new, str)}
        inputs = {names.get(name, name): shown for name, shown in model.inputs.items()}
        model = replace(model, inputs=inputs)
    return replace(study, plan=plan, model=model, columns=tuple(columns.values()))


def _changes(study: SavedStudy, audit: Audit) -> Iterator[Change]:
    now = {each.name: each for each in column_records(audit)}
    names, pairs = list(now), {}
    for before in study.columns:
        place = None if before.name in now else find_name(before.name, names)
        pairs[before] = now.pop(before.name if place is None else names[place], None)
    # While a join is refused its columns are absent, but not gone; nor may the rows be final.
    refused = bool(audit.prepared.refusals)
    named = named_columns(replace(study.plan, choices=_wanted(study.plan)))
    gone = [
        _gone(before, now.values(), before.name in named or bool(before.role))
        for before, after in pairs.items()
        if after is None and not (before.joined and refused)
    ]
    yield from gone
    # Until a missing column is accounted for, others may only seem to have changed.
    if not any(change.must_answer for change in gone):
        altered = (_altered(old, new, audit.prepared.asked) for old, new in pairs.items() if new)
        yield from filter(None, altered)
    for new in now.values():
        cause = f"{quoted(new.name)} is a new column."
        decided = new.role or new.name in named or study.plan.choice(new.name).use
        if new.used and not decided:
            answers = {"Leave it out": Resolution.GO_ON, "Offer it to the study": Resolution.OFFER}
            yield Change(None, new, cause, answers, option="--allow")
        else:
            yield Change(None, new, cause)


def _gone(before: ColumnRecord, new: Iterable[ColumnRecord], named: bool) -> Change:
    cause = f"{quoted(before.name)} is no longer there."
    new = sorted(new, key=lambda each: -SequenceMatcher(None, before.name, each.name).ratio())
    if not (before.used or named):
        return Change(before, None, f"{cause} It was not used.")
    answers: dict[str, Resolution | str] = {f"It is now {quoted(e.name)}": e.name for e in new}
    answers["Go on without it"] = Resolution.GO_ON
    may_be_renamed = any(each.kind is before.kind for each in new)
    option = f'--column "{before.name}=NEW NAME", or "{before.name}=" to go on without it'
    return Change(before, None, cause, answers, named or may_be_renamed, option)


def _altered(before: ColumnRecord, now: ColumnRecord, plan: Plan) -> Change | None:
    name, choice = quoted(now.name), plan.choice(now.name)
    conditioned = any(each.column == now.name for each in plan.conditions)
    if not (before.used or now.used or conditioned):
        return None
    ratio = now.median / before.median if now.median and before.median else 1
    known = set(map(category_key, before.values))
    fresh = [quoted(value) for value in now.values if known and category_key(value) not in known]
    if ratio > 0 and not 1 / _OTHER_SCALE < ratio < _OTHER_SCALE:
        cause = (
            f"{name} is typically {now.median:,g} now, and was {before.median:,g}: its unit may "
            "have changed."
        )
        stated, option = bool(choice.unit or conditioned), "--unit"
    elif before.unit and now.unit and before.unit != now.unit:
        cause = f"{name} is in {now.unit} now, and was in {before.unit}."
        stated, option = conditioned, "--unit"
    elif fresh:
        cause = f"{name} has new values: {listed(fresh)}."
        stated = now.name == plan.target and (plan.positive or plan.negative) is not None
        option = "--positive or --negative"
    elif (before.kind is Kind.NUMBER) != (now.kind is Kind.NUMBER):
        return Change(before, now, f"{name} is read as a {now.kind} column now, not {before.kind}.")
    elif before.used and not now.used and choice.use is None:
        return Change(before, now, f"{name} was used, and is left out now: see the findings.")
    else:
        return None
    if not stated:
        return Change(before, now, cause)
    answers = {"Keep my choices for it": Resolution.GO_ON, "Forget them": Resolution.CHOOSE_AGAIN}
    option += f', or --column "{before.name}={now.name}" to keep the choices for it'
    return Change(before, now, cause, answers, must_answer=True, option=option)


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
