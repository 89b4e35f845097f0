"""In plain words and with counts, the cells of a column that are not taken as they stand."""

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import outside_range, why_impossible
from hfsdr_core.schema.spec import State
from hfsdr_core.schema.spelling import (
    LIMIT,
    LIMIT_SIGNS,
    category_key,
    counted,
    number_text,
    synonyms,
)
from hfsdr_core.schema.units import fitting_units, likely_unit
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise
from hfsdr_core.tables.meaning.missing_codes import is_spelled_as_code
from hfsdr_core.tables.plan import ColumnChoice
from hfsdr_core.tables.reading.cells import Cells
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.numbers import mark_in


def decimal_question(column: Column) -> Question:
    return format_findings(column, Measurement(column.name, Kind.NUMBER), ColumnChoice())[0]


def format_findings(
    column: Column, measurement: Measurement, choice: ColumnChoice
) -> list[Question]:
    name, findings = quoted(column.name), []
    if measurement.kind is Kind.CATEGORY:
        keys = {category_key(level.value) for level in measurement.levels}
        if "1" not in keys or not synonyms(keys):
            return []
        cause = f"{name} mixes codes with words, and each is taken as a category of its own."
        return [uncoded(column.name, cause, Severity.CAUTION, "Write them all in one way.")]
    if column.two_way and not column.decimal:
        cause = (
            f"{name} can be read two ways: {quoted(column.two_way)} may have a decimal mark or a "
            "thousands separator."
        )
        remedy = "Say which mark is the decimal one."
        findings.append(uncoded(column.name, cause, Severity.STOP, remedy, "--decimal"))
    elif column.two_way and (mark := mark_in(column.two_way)) + column.decimal != "..":
        role = "the decimal mark" if mark in column.decimal else "separating thousands"
        cause = (
            f"In {name}, {quoted(column.two_way)} could be read two ways. Going by the other "
            f"columns, the {'comma' if mark == ',' else 'point'} is taken as {role}."
        )
        findings.append(uncoded(column.name, cause, Severity.CAUTION, option="--decimal"))
    stated = next((unit.name for _, unit in recognise(column.name) if unit), measurement.unit)
    if stated != measurement.unit and choice.unit is None:
        cause = f"{name} is not taken to be in {stated}, as its values are impossible in that unit."
        findings.append(uncoded(column.name, cause, Severity.CAUTION, option="--unit"))
    quantity = QUANTITIES.get(measurement.quantity or "")
    if quantity and measurement.unit is None and choice.unit is None:
        units = " or ".join(unit.name for unit in fitting_units(quantity, column.sample))
        cause = (
            f"{name} could be in {units}, so no unit is named: patients' values must be given as "
            "this table has them."
        )
        findings += [uncoded(column.name, cause, option="--unit")] * (" or " in units)
    if holds_any(column.texts, LIMIT_SIGNS):
        limits = matches(column.texts, LIMIT) & ~np.isnan(column.numbers)
        if limits.any():
            cause = (
                f"{name} has {_examples(column, limits, 'result')} beyond a limit. "
                "Each is read as the limit itself."
            )
            findings.append(uncoded(column.name, cause))
    return findings


def cell_findings(column: Column, measurement: Measurement, cells: Cells) -> list[Question]:
    """Report the cells that are taken as missing: codes, stray words and impossible values."""
    name, findings = quoted(column.name), []

    def add(
        chosen: Flags, what: str, *, doubtful: bool, remedy: str = "", option: str = ""
    ) -> None:
        many = column.counts[chosen].sum() > 0.05 * len(column.codes)
        severity = Severity.CAUTION if doubtful and many else Severity.NOTE
        findings.append(uncoded(column.name, f"{name} has {what}.", severity, remedy, option))

    coded = (cells.states == State.MISSING) & ~np.isnan(column.numbers)
    if coded.any():
        codes = np.unique(column.numbers[coded])
        what = (
            f"{listed(map(number_text, codes))} in {counted(column.counts[coded].sum(), 'row')}, "
            "taken as a code for missing"
        )
        odd = ~outside_range(measurement, codes) & ~np.vectorize(is_spelled_as_code)(codes)
        add(coded, what, doubtful=bool(odd.any()), option="--missing")
    if (strays := cells.states == State.UNREADABLE).any():
        what = f"{_examples(column, strays, 'cell')} with no readable number, taken as missing"
        add(strays, what, doubtful=True)
    if (rare := cells.states == State.UNKNOWN).any():
        what = f"{_examples(column, rare, 'cell')} too rare to be a category, taken as missing"
        add(rare, what, doubtful=True)
    if (impossible := outside_range(measurement, cells.values)).any():
        why = why_impossible(measurement, cells.values[impossible][0])
        what = f"{_examples(column, impossible, 'impossible value')}, taken as missing: it {why}"
        other = likely_unit(measurement, np.repeat(cells.values, column.counts * impossible))
        many = column.counts[impossible].sum() > 0.01 * len(column.codes)
        remedy = (
            f"They look like {other}: if so, convert them to one unit." if other and many else ""
        )
        add(impossible, what, doubtful=True, remedy=remedy)
    return findings


def wild_findings(column: Column, slipped: Flags, far: Flags, values: Floats) -> list[Question]:
    """Report the slips, which are taken as missing, and ask about the other far values."""
    findings = []
    ask = "If they are mistakes or in another unit, correct them or give the possible range."
    for wild, fate, severity, remedy in (
        (slipped, "taken as missing", Severity.NOTE, ""),
        (far, "used as readings", Severity.CAUTION, ask),
    ):
        if wild.any():
            low, high = np.nanmin(values[~far]), np.nanmax(values[~far])
            cause = (
                f"{quoted(column.name)} has {_examples(column, wild, 'value')} far from its "
                f"others ({low:,.6g} to {high:,.6g}), {fate}."
            )
            findings.append(uncoded(column.name, cause, severity, remedy, "--range"))
    return findings


def _examples(column: Column, chosen: Flags, noun: str) -> str:
    places = np.flatnonzero(chosen)
    commonest = places[np.argsort(-column.counts[places], kind="stable")[:2]]
    examples = ", ".join(quoted(column.text(place)) for place in commonest)
    more = "…" if len(places) > 2 else ""
    return f"{counted(column.counts[chosen].sum(), noun)} ({examples}{more})"
