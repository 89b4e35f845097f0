"""The reader's former names, until their callers have moved to `spec`."""

from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.schema.spec import State as State
from hfsdr_core.schema.spelling import EITHER_MARK


def read_cell(
    text: str, measurement: Measurement, decimal: str = EITHER_MARK, unit: str | None = None
) -> tuple[float, State]:
    return ColumnSpec(measurement, decimal, unit).read(text)
