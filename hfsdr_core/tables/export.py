"""The prepared cohort as a table, for a statistician to check."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats
from hfsdr_core.formats.writer import write_table
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.meaning.column_audit import Role
from hfsdr_core.tables.reading.layout import unique_names

_CELLS_PER_BATCH = 200_000


def export_cohort(
    audit: Audit, path: Path, progress: Progress | None = None, inputs: Iterable[Path] = ()
) -> None:
    """Write the rows of the study, with each input exactly as the study is given it.

    Identifiers, the date of prediction and the outcome's columns come first, as they were typed.
    Then come each row's patient as the folds group them, its event and its weight. Missing and
    impossible values are blank, since they are filled in within each fold.
    """
    cohort, progress = audit.cohort(), progress or Progress()
    dates = {audit.plan.start, *(join.start for join in audit.flow.joins)}
    typed = [
        report.column
        for report in audit.columns
        if report.role is Role.OUTCOME or report.name in (audit.patient_key, *dates)
    ]
    outcomes = cohort.outcomes
    own = {
        "hfsdr_patient": outcomes.patient_numbers + 1.0,
        "hfsdr_event": outcomes.events.astype(float),
        "hfsdr_weight": outcomes.row_weights,
    }
    names = [*(column.name for column in typed), *own, *map(_header, cohort.measurements)]
    step = max(_CELLS_PER_BATCH // len(names), 1)
    with write_table(path, unique_names(names), inputs=(*audit.prepared.paths, *inputs)) as write:
        for part in progress.slices(len(audit.rows), step):
            progress.report("Exporting the cohort", part.start / len(audit.rows))
            values = zip(cohort.measurements, cohort.values[part].T, strict=True)
            write(
                [
                    *(column.texts.take(column.codes[audit.rows[part]]) for column in typed),
                    *(_numbers(numbers[part]) for numbers in own.values()),
                    *(_cells(measurement, numbers) for measurement, numbers in values),
                ]
            )


def _header(measurement: Measurement) -> str:
    name, unit = measurement.name, measurement.unit
    return f"{name} ({unit})" if unit and unit.casefold() not in name.casefold() else name


def _cells(measurement: Measurement, values: Floats) -> pa.Array:
    if measurement.kind is Kind.NUMBER:
        return _numbers(values)
    words = pa.array([*(level.value for level in measurement.levels), ""])
    return words.take(np.nan_to_num(values, nan=len(words) - 1).astype(int))


def _numbers(values: Floats) -> pa.Array:
    return pc.cast(pa.array(values.round(6), from_pandas=True), pa.string())
