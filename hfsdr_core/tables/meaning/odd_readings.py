"""Questions about readings that look odd among their column's others. All are kept unless told."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.questions import Answer, Question, Severity, Topic
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.spelling import number_text
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.meaning.cell_findings import examples
from hfsdr_core.tables.meaning.missing_codes import (
    doubtful_codes,
    far_values,
)
from hfsdr_core.tables.plan import ColumnChoice, Plan
from hfsdr_core.tables.reading.cells import Cells
from hfsdr_core.tables.reading.column import Column

_READINGS = marked("They are readings")
MAY_BE_CODES = Topic(
    "may-be-codes",
    Severity.CAUTION,
    marked(
        "In {columns:quoted}, {codes} does not fit among the other values. It is used as it is."
    ),
    marked("If it stands for “not measured”, say so."),
    accept=_READINGS,
)
FAR_VALUES = Topic(
    "far-values",
    Severity.CAUTION,
    marked_plural(
        "{column:quoted} has {count} value ({cells}) far from its others ({low:,.6g} to "
        "{high:,.6g}), used as a reading.",
        "{column:quoted} has {count} values ({cells}) far from its others ({low:,.6g} to "
        "{high:,.6g}), used as readings.",
    ),
    marked("If that is a mistake or another unit, correct it or give the possible range."),
    "--range",
    accept=_READINGS,
)


def odd_readings(
    column: Column, measurement: Measurement, cells: Cells, choice: ColumnChoice
) -> Iterator[Question]:
    """Ask about the noughts, heaps and far values of numbers whose possible range is not known."""
    if measurement.levels or measurement.possible:
        return
    name, (values, rows) = column.name, column.frequencies
    coded = np.isin(values, measurement.missing_codes)
    codes, values, rows = values[coded].tolist(), values[~coded], rows[~coded]
    doubtful = doubtful_codes(values, rows, name)
    if doubtful and choice.missing is None:
        missing = tuple(sorted(codes + doubtful))
        option = ["--missing", f"{name}={','.join(map(number_text, missing))}"]
        answer = column_answer(tr("It means not measured"), option, name, missing=missing)
        yield MAY_BE_CODES.ask(name, [answer], columns=[name], codes=[*map(number_text, doubtful)])
    far = far_values(values, rows) & ~np.isin(values, doubtful)
    if (chosen := np.isin(cells.values, values[far])).any():
        low, high = values[~far][[0, -1]]
        answer = _mistakes(name, values[far], low, high)
        yield FAR_VALUES.ask(name, [answer], low=low, high=high, **examples(column, chosen))


def with_noughts_together(findings: Sequence[Question]) -> list[Question]:
    """Return the findings with one question for all the columns that have far noughts."""
    noughts = [q for q in findings if q.topic is MAY_BE_CODES and q.facts["codes"] == ["0"]]
    if len(noughts) < 2:
        return list(findings)
    answers = [each.answers[0] for each in noughts]

    def change(plan: Plan) -> Plan:
        return reduce(lambda changed, answer: answer.change(changed), answers, plan)

    answer = Answer(answers[0].words, " ".join(each.option for each in answers), change)
    together = MAY_BE_CODES.ask(None, [answer], columns=[q.column for q in noughts], codes=["0"])
    return [together, *(each for each in findings if each not in noughts)]


def _mistakes(name: str, far: Floats, low: float, high: float) -> Answer:
    """Return the answer that draws the limits halfway to the far values, as rounded figures."""
    reach = 10 * max(abs(low), abs(high))  # on a side that has none, no patient must be shut out
    below = max(far[far < low], default=low - reach)
    above = min(far[far > high], default=high + reach)
    limits = float(f"{(low + below) / 2:.3g}"), float(f"{(high + above) / 2:.3g}")
    option = ["--range", f"{name}={':'.join(map(number_text, limits))}"]
    return column_answer(tr("They are mistakes"), option, name, possible=limits)
