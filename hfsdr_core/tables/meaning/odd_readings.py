"""Questions about readings that look odd among their column's others. None is changed unasked."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.questions import Answer, Question, Severity, Topic
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.spelling import number_text
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.meaning.cell_findings import examples
from hfsdr_core.tables.meaning.missing_codes import (
    far_values,
    has_far_noughts,
    heaps,
)
from hfsdr_core.tables.plan import ColumnChoice, Plan
from hfsdr_core.tables.reading.cells import Cells
from hfsdr_core.tables.reading.column import Column

_READINGS = marked("They are readings")
FAR_NOUGHTS = Topic(
    "far-noughts",
    Severity.CAUTION,
    marked("In {columns:quoted}, 0 lies far below every other reading. It is used as a reading."),
    marked("If 0 stands for “not measured”, say so."),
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


def heap_answers(column: Column, measurement: Measurement, choice: ColumnChoice) -> list[Answer]:
    """Return the two ways to read an odd value that many rows share, if the column has one."""
    codes, values, rows = _readings(column, measurement)
    if choice.missing is not None or not (heaped := heaps(values, rows)):
        return []
    words = tr("{codes} means not measured", codes=list(map(number_text, heaped)))
    return [_coded(words, column.name, codes + heaped), _coded(tr(_READINGS), column.name, codes)]


def odd_readings(
    column: Column, measurement: Measurement, cells: Cells, choice: ColumnChoice
) -> Iterator[Question]:
    """Ask about far noughts and other far values, which are kept."""
    name, (codes, values, rows) = column.name, _readings(column, measurement)
    if choice.missing is None and has_far_noughts(values, rows) and not says("may_be_nought", name):
        answer = _coded(tr("It means not measured"), name, [*codes, 0.0])
        yield FAR_NOUGHTS.ask(name, [answer], columns=[name])
    far = far_values(values, rows) & ~np.isin(values, heaps(values, rows))
    if (chosen := np.isin(cells.values, values[far])).any():
        low, high = values[~far][[0, -1]]
        answer = _mistakes(name, values[far], low, high)
        yield FAR_VALUES.ask(name, [answer], low=low, high=high, **examples(column, chosen))


def with_noughts_together(findings: Sequence[Question]) -> list[Question]:
    """Return the findings with one question for all the columns that have far noughts."""
    noughts = [each for each in findings if each.topic is FAR_NOUGHTS]
    if len(noughts) < 2:
        return list(findings)
    answers = [each.answers[0] for each in noughts]

    def change(plan: Plan) -> Plan:
        return reduce(lambda changed, answer: answer.change(changed), answers, plan)

    answer = Answer(answers[0].words, " ".join(each.option for each in answers), change)
    together = FAR_NOUGHTS.ask(None, [answer], columns=[each.column for each in noughts])
    return [together, *(each for each in findings if each not in noughts)]


def _readings(column: Column, measurement: Measurement) -> tuple[list[float], Floats, Integers]:
    """Return a column's codes, and the other numbers with their rows if no range judges them."""
    values, rows = column.frequencies
    coded = np.isin(values, measurement.missing_codes)
    judged = ~coded & (not measurement.levels and not measurement.possible)
    return values[coded].tolist(), values[judged], rows[judged]


def _coded(words: str, name: str, codes: Sequence[float]) -> Answer:
    missing = tuple(sorted(codes))
    option = ["--missing", f"{name}={','.join(map(number_text, missing))}"]
    return column_answer(words, option, name, missing=missing)


def _mistakes(name: str, far: Floats, low: float, high: float) -> Answer:
    """Return the answer that draws the limits halfway to the far values, as rounded figures."""
    reach = 10 * max(abs(low), abs(high))  # on a side that has none, no patient must be shut out
    below = max(far[far < low], default=low - reach)
    above = min(far[far > high], default=high + reach)
    limits = float(f"{(low + below) / 2:.3g}"), float(f"{(high + above) / 2:.3g}")
    option = ["--range", f"{name}={':'.join(map(number_text, limits))}"]
    return column_answer(tr("They are mistakes"), option, name, possible=limits)
