"""What belongs to each reading of a table with a column for each test: its date and specimen."""

from collections.abc import Mapping, Sequence

import numpy as np

from hfsdr_core.schema.terms import meaning, means, says
from hfsdr_core.tables.meaning.reading_dates import date_subject, dates_beside, dates_named
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.lab_tests import quantity_of
from hfsdr_core.tables.records.records import Entry


def own_dates(other: Table, readings: Sequence[Column], dates: Sequence[Column]) -> dict[str, str]:
    """Return the header of each reading's own date, where a table has several dates."""
    if len(dates) < 2:
        return {}
    names = other.names
    places, quantities = [names.index(date.name) for date in dates], {}
    for column in readings:
        quantity = quantity_of(Entry(words=column.name))
        # Many diseases are one quantity, but each has its own date.
        is_one = quantity and (quantity.units or quantity.key == "smoking")
        quantities[names.index(column.name)] = quantity.key if quantity and is_one else ""
    beside = dates_beside(names, quantities, places)
    # One pair may be chance: a date stands next to something, and "Order date" names "Order".
    found = (beside if len(beside) > 1 else {}) | dates_named(names, quantities, places)
    if len(found) < 2 and not any(quantities[at] for at in found):
        return {}
    return {names[at]: names[date] for at, date in found.items()}


def dates_for_the_rest(
    dates: Sequence[Column], own: Mapping[str, str], columns: Sequence[Column]
) -> list[Column]:
    """Return the dates that may be that of the columns with none of their `own`."""
    if own and all(column.name in own for column in columns):
        return [date for date in dates if date.name in own.values()][:1]
    free = [d for d in dates if d.name not in own.values() and (not own or _dates_a_row(d.name))]
    return [date for date in free if says("record_date", date.name)] or free or list(dates)


def _dates_a_row(header: str) -> bool:
    """Tell whether a date is headed as that of a whole row, and not of one thing in it."""
    return not date_subject(header) or says("visit", header) or says("record_date", header)


def holds_specimens(column: Column) -> bool:
    return column.different < 99 and (
        means("record_specimen", column.name) or specimens_in(column) >= {"blood", "other_specimen"}
    )


def specimens_in(column: Column) -> set[str]:
    """Return which of blood and other specimens a column's cells name."""
    texts = (column.text(at) for at in np.flatnonzero(~column.blank).tolist())
    headed = means("record_specimen", column.name)
    terms = ("blood", "other_specimen")
    if headed:
        return {term for text in texts for term in terms if says(term, text)}
    return {term for text in texts if len(text) > 1 and (term := meaning(text, terms))}


def is_of_blood(column: Column, specimen: Column) -> bool:
    """Tell whether a column is a test of blood, so that a result in urine is not one of it."""
    if says("other_specimen", column.name):
        return False
    if quantity := quantity_of(Entry(words=column.name)):
        in_urine = quantity_of(Entry(words=column.name, specimen="urine"))
        return quantity.taken == "test" and in_urine is None
    blood = np.array([says("blood", text) for text in specimen.texts.to_pylist()])
    return bool((blood[specimen.codes] & column.is_filled).any())
