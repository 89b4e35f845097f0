"""Opening a list of patients for a model: the right sheet, its joins, and its matching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, quoted, tr
from hfsdr_core.model.model import Model
from hfsdr_core.model.provenance import Trained
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.dates import date_text, today
from hfsdr_core.schema.derivation import raw_columns
from hfsdr_core.schema.spelling import NameIndex, find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.scoring.matching.cell_clues import CellClues
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.cohort import Flow
from hfsdr_core.tables.patients.redcap import is_redcap
from hfsdr_core.tables.patients.start_date import day_of
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reading.stream import TableStream, open_table
from hfsdr_core.tables.steps_taken import ISO_DATE, JoinRecord

if TYPE_CHECKING:
    from hfsdr_core.scoring.lists.joined_list import Companions
    from hfsdr_core.tables.reader import Table

WHICH_VISIT = Topic(
    "list-which-visit",
    Severity.STOP,
    marked("{columns:quoted} could each be the date of the visit."),
    marked("Choose the day from which the risk runs."),
)


@dataclass(frozen=True, eq=False)
class OpenList:
    """A list with its joined columns, and what matches them, going by its first rows."""

    stream: TableStream
    plan: Plan  # its joins, its date of prediction, and its groups
    finder: ColumnFinder

    def start_question(self) -> Question | None:
        """Ask which of several dates is that of the prediction, if a result could depend on it."""
        names, cells = self.stream.names, self.finder.cells
        if self.plan.start is not None or not cells or len(cells.visits) < 2:
            return None
        others = (name for at, name in enumerate(names) if at not in cells.visits)
        if not self.plan.joins and not any(says("date", n) or says("birth", n) for n in others):
            return None
        columns = [names[at] for at in cells.visits]
        answers = [plan_answer(quoted(name), ("--start", name), start=name) for name in columns]
        answers.append(plan_answer(tr("Today"), ("--start", date_text(today())), start=""))
        return WHICH_VISIT.ask(None, answers, columns=columns)


@contextmanager
def open_list(
    model: Model,
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    choose: Callable[[TableStream, Plan], Plan] = lambda _, usual: usual,
    date_order: DateOrder | None = None,
    opened: "Companions | None" = None,
    progress: Progress | None = None,
) -> Iterator[OpenList]:
    """Open a list. `choose` may change the usual plan: the joins and groups of the model's study.

    `opened` keeps the joined tables, so that opening the list again need not read them again.
    """
    wanted = [*(each.name for each in model.measurements), *sorted(_raw_names(model))]
    progress = progress or Progress()
    with open_table(
        path,
        sheet=sheet,
        encoding=encoding,
        wanted=wanted,
        joined=joined_sheets(model),
        keep_empty=True,
        progress=progress.part(0, 0.1),
    ) as stream:
        if any(step.is_merging for step in trained_flow(model).narrowings) and is_redcap(
            stream.names
        ):
            from hfsdr_core.scoring.lists.joined_list import merged_records

            stream = merged_records(stream, model.card.outcome.column, progress)
        plan = choose(
            stream, Plan(joins=usual_joins(model, stream), grouping=trained_flow(model).grouping)
        )
        start = _place_of(plan.start, stream)
        if plan.joins or (plan.start and start is None):
            from hfsdr_core.scoring.lists.joined_list import JoinedStream  # few lists need it

            records = trained_joins(model)
            stream = JoinedStream(stream, plan, start, records, date_order, opened, progress)
            start = stream.start
        cells = CellClues(stream.names, stream.column, start=start, is_whole=bool(stream.standard))
        header, units = stream.header, stream.layout.units
        yield OpenList(
            stream, plan, ColumnFinder(model, stream.names, header, units, cells, plan.grouping)
        )


def trained_joins(model: Model) -> tuple[JoinRecord, ...]:
    """Return the joins that were made for training."""
    return trained_flow(model).joins


def joined_sheets(model: Model) -> list[str]:
    """Return the sheets of its own workbook that were joined to the training table."""
    return [record.sheet for record in trained_joins(model) if record.sheet and not record.file]


def usual_joins(model: Model, table: "Table | TableStream") -> tuple[Join, ...]:
    """Return an export's own records, or else what was joined for training and is here and needed.

    A file is taken only from beside a table that is named as the training table was. Any other
    might number other patients in the same way.
    """
    if table.standard:
        own = table.sheets[1:] if table.sheet == table.sheets[0] else ()
        return tuple(Join(sheet=sheet) for sheet in own)
    needed, names = _raw_names(model), NameIndex(table.names)
    is_alike = any(each.name == table.path.name for each in model.card.sources)
    joins = []
    for record in trained_joins(model):
        lacking = [each for each in record.columns if names.find(each.name) is None]
        if not any(each.name in needed or each.subject for each in lacking):
            continue
        if record.file and is_alike and (file := table.path.with_name(record.file)).is_file():
            joins.append(Join(str(file.absolute()), record.sheet))
        elif not record.file and record.sheet in table.sheets and record.sheet != table.sheet:
            joins.append(Join(sheet=record.sheet))
    return tuple(joins)


def _place_of(start: str | None, stream: TableStream) -> int | None:
    """Return the column that is named as the date of prediction, unless that is one ISO date."""
    if not start or (place := find_name(start, stream.names)) is not None:
        return place if start else None
    if not ISO_DATE.fullmatch(start):
        cause = tr("{start:quoted} is neither a column of the list nor a date.", start=start)
        raise InputError(cause, tr("Write the year, month and day, as in 2015-01-31."))
    day_of(start)
    return None


def trained_flow(model: Model) -> Flow:
    """Return what was done to the training table, which is nothing for an equation."""
    development = model.card.development
    return development.study.flow if isinstance(development, Trained) else Flow(0)


def _raw_names(model: Model) -> set[str]:
    derivations = model.card.derivations
    return {name for each in model.measurements for name in raw_columns(each.name, derivations)}
