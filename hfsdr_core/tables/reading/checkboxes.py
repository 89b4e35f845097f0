"""REDCap's checkboxes, which it exports as unticked even where nobody filled in their form."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.formats.text_arrays import lowered
from hfsdr_core.schema.terms import header_words
from hfsdr_core.tables.reading.column import Column

# These are REDCap's own words, in an export of labels. One of raw names has "redcap" before each.
REDCAP_HEADERS = ("event name", "repeat instrument", "repeat instance")
FORM_STATUS = re.compile(r"_complete$|^Complete\?")
_CHECKBOX = re.compile(r"___\w+$|\(choice=.*\)$")
_BEGUN, _UNTOUCHED = ("1", "2", "unverified", "complete"), ("0", "incomplete", "unchecked")


@dataclass(frozen=True)
class Form:
    """The places of a form's checkboxes and status, and of the fields that show it was begun."""

    boxes: tuple[int, ...]
    status: int
    fields: tuple[int, ...]

    def unfilled(self, column_at: Callable[[int], Column]) -> Flags:
        """Flag the rows in which the form is incomplete and has nothing else in it."""
        boxes = list(map(column_at, self.boxes))
        signs = [
            _is_any_of(column_at(self.status), _BEGUN),
            *(column_at(at).is_filled for at in self.fields),
            *(box.is_filled & ~_is_any_of(box, _UNTOUCHED) for box in boxes),
        ]
        return ~np.any(signs, axis=0) & boxes[0].is_filled


def forms_with_boxes(names: Sequence[str], column_at: Callable[[int], Column]) -> list[Form]:
    """Return the forms that have checkboxes. A form's fields stand before its status."""
    forms, first = [], 1  # after the record's number
    for end, name in enumerate(names):
        if not (FORM_STATUS.search(name) and is_form_status(status := column_at(end))):
            continue
        places, first = range(first, end), end + 1
        boxes = tuple(at for at in places if _CHECKBOX.search(names[at]))
        fields = tuple(at for at in places if at not in boxes and not _is_own(names[at]))
        begun = np.count_nonzero(_is_any_of(status, _BEGUN))
        if boxes and (begun or fields):
            # An earlier form may have come without its status, so one that is kept decides alone.
            forms.append(Form(boxes, end, () if begun > status.filled / 2 else fields))
    return forms


def is_form_status(column: Column) -> bool:
    """Tell whether a column only says that a form was finished."""
    words = {text.lower() for text in column.texts[:9].to_pylist()}
    return bool(FORM_STATUS.search(column.name)) and words <= {"", *_BEGUN, *_UNTOUCHED}


def blanked(column: Column, rows: Flags) -> Column:
    """Return the column with these rows empty."""
    return column.take(np.where(rows, -1, np.arange(len(rows))))


def _is_own(name: str) -> bool:
    return header_words(name).removeprefix("redcap ") in REDCAP_HEADERS


def _is_any_of(column: Column, words: Sequence[str]) -> Flags:
    return np.isin(lowered(column.texts).to_pylist(), words)[column.codes]
