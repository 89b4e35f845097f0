"""Whether a validation's patients are others than those whom the model learnt from."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.design import Independence
from hfsdr_core.evaluation.overlap import Sketch
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.cohort import Source
from hfsdr_core.tables.patients.patient_key import guess_patient_key
from hfsdr_core.tables.patients.shared_patients import overlaps, rows_also_in, sketch_patients
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table, read_table


class SharedPatients(InputError):
    """The table holds many patients whom the model learnt from."""


def read_earlier(path: Path, table: Table) -> Table:
    """Read the table whose patients are to be left out: of a workbook, the sheet named as ours."""
    first = read_table(path)
    return read_table(path, sheet=table.sheet) if table.sheet in first.sheets[1:] else first


def without_patients_of(table: Table, earlier: Table, outcome_columns: Iterable[str]) -> Table:
    """Leave out every row of a patient whom the earlier table has."""
    shared = rows_also_in(table, earlier, _key(table), outcome_columns, _key(earlier))
    if shared.all():
        raise InputError(
            f"Every patient of {table.path.name} is also in {earlier.path.name}.",
            "Use a table with other patients.",
        )
    return table.take(np.flatnonzero(~shared))


def independence_of(
    model: Model, table: Table, matches: Sequence[Match], left_out: Sequence[Source]
) -> Independence | SharedPatients:
    """Return what is known of the table's independence, or the refusal if it clearly lacks it."""
    sources = model.card.sources
    if sources and all(any(map(each.is_same, left_out)) for each in sources):
        return Independence.UNKNOWN if model.equation else Independence.LEFT_OUT
    found = overlaps(model.card.sketches, table, _headers(model, table, matches), _key(table))
    if shares := [each.share for each in found if each.is_substantial]:
        return SharedPatients(
            f"About {round(max(*shares, 0.1), 1):.0%} of the patients in {table.path.name} were "
            "among those whom the model learnt from, so its figures would be flattered.",
            f"Leave out the patients of {' and '.join(each.name for each in sources)}.",
        )
    # An equation was developed on patients of whom no sketch is known.
    if model.equation or not any(each.is_ruled_out for each in found):
        return Independence.UNKNOWN
    return Independence.NONE_RECOGNISED


def sketches_of(model: Model, table: Table, matches: Sequence[Match]) -> tuple[Sketch, ...]:
    """Sketch the patients of a table that the model is about to learn from."""
    inputs = _headers(model, table, matches).values()
    return sketch_patients(table, np.arange(table.rows), _key(table), inputs, ())


def _headers(model: Model, table: Table, matches: Sequence[Match]) -> dict[str, str]:
    """Return the table's header for each input that it has a column for."""
    pairs = zip(model.measurements, matches, strict=True)
    return {each.name: table.names[at.column] for each, at in pairs if at.column is not None}


def _key(table: Table) -> str | None:
    key = guess_patient_key(table.columns, Plan(), Progress())
    return key.name if key else None
