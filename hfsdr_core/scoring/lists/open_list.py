"""Opening a list of patients for a model: the right sheet, its joins, and its matching."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hfsdr_core.model.model import Model
from hfsdr_core.model.provenance import Trained
from hfsdr_core.progress import Progress
from hfsdr_core.schema.derivation import raw_columns
from hfsdr_core.schema.spelling import NameIndex
from hfsdr_core.scoring.matching.cell_clues import CellClues
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.tables.cohort import Flow
from hfsdr_core.tables.patients.redcap import is_redcap
from hfsdr_core.tables.plan import Join
from hfsdr_core.tables.reading.stream import TableStream, open_table
from hfsdr_core.tables.steps_taken import JoinRecord

if TYPE_CHECKING:
    from hfsdr_core.tables.reader import Table

# Given the workbook's sheets and the joins that training suggests, it returns those to make.
ChooseJoins = Callable[[Sequence[str], Sequence[Join]], Sequence[Join]]


@contextmanager
def open_list(
    model: Model,
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    joins: ChooseJoins = lambda _, usual: usual,
    progress: Progress | None = None,
) -> Iterator[TableStream]:
    """Open a list, by default with the sheets of its workbook that were joined for training."""
    wanted = [*(each.name for each in model.measurements), *sorted(_raw_names(model))]
    with open_table(
        path,
        sheet=sheet,
        encoding=encoding,
        wanted=wanted,
        joined=joined_sheets(model),
        keep_empty=True,
    ) as stream:
        if any(step.is_merging for step in _flow(model).narrowings) and is_redcap(stream.names):
            from hfsdr_core.scoring.lists.joined_list import merged_records

            stream = merged_records(stream, model.card.outcome.column, progress or Progress())
        if chosen := joins(stream.sheets, usual_joins(model, stream)):
            from hfsdr_core.scoring.lists.joined_list import JoinedStream  # few lists need it

            yield JoinedStream(stream, chosen, trained_joins(model), progress or Progress())
        else:
            yield stream


def finder_for(model: Model, stream: TableStream) -> ColumnFinder:
    """Return what matches a list's columns, going by its first rows."""
    cells = CellClues(stream.names, stream.column)
    return ColumnFinder(model, stream.names, stream.header, stream.layout.units, cells)


def trained_joins(model: Model) -> tuple[JoinRecord, ...]:
    """Return the joins that were made for training."""
    return _flow(model).joins


def joined_sheets(model: Model) -> list[str]:
    """Return the sheets of its own workbook that were joined to the training table."""
    return [record.sheet for record in trained_joins(model) if record.sheet and not record.file]


def usual_joins(model: Model, table: "Table | TableStream") -> tuple[Join, ...]:
    """Return the sheets that were joined for training, if this workbook has and needs them."""
    needed, own = _raw_names(model), NameIndex(table.names)
    return tuple(
        Join(sheet=record.sheet, within_days=record.within_days)
        for record in trained_joins(model)
        if not record.file and record.sheet in table.sheets and record.sheet != table.sheet
        if any(each.name in needed and own.find(each.name) is None for each in record.columns)
    )


def _flow(model: Model) -> Flow:
    development = model.card.development
    return development.study.flow if isinstance(development, Trained) else Flow(0)


def _raw_names(model: Model) -> set[str]:
    derivations = model.card.derivations
    return {name for each in model.measurements for name in raw_columns(each.name, derivations)}
