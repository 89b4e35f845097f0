"""Cells that list diagnoses or drugs, as their items: `I10; E11.9` or `Ramipril 5 mg, aspirin`."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.formats.text_arrays import matches
from hfsdr_core.schema.spelling import BLANKS
from hfsdr_core.schema.terms import words
from hfsdr_core.tables.reading.column import Column

_ICD10 = r"[a-z]\d\d(?:\.?[\dx]{1,4}[a-z]?|\.-)?[*†+!]?"
_SEPARATOR = r"[;,|\n\r]| [+/&] "
_DOSE = r"\s+[<>]?\d[\d.,/-]*\s*(?:mg|mcg|[µμu]g|micrograms?|g|ml|iu|ie|units?|%|x)"
_AFTER_A_DRUG = "|".join((*words("how_often"), *words("drug_form")))
# Each is applied in turn to a cell in lower case, before it is split.
_CELL_RULES = (
    (r"\([^)]*\)|\[[^\]]*\]", " "),  # a remark
    (r"(\pL\s*\d+),(\d+\s*(?:mg|mcg|[µμu]g|g|ml)\b)", r"\1.\2"),  # a decimal comma in a dose
    # Codes with only spaces or strokes between them. Twice, as matches cannot overlap.
    *[(rf"\b({_ICD10})[ /]+({_ICD10})\b", r"\1;\2")] * 2,
)
# And these to each item.
_ITEM_RULES = (
    (r"^[\s\"'•*-]+|[\s\"'.]+$", ""),
    (r"\s+", " "),
    (r"^([a-z]\d\d)(?:\.?[\dx]{1,4}[a-z]?|\.-)?[*†+!]?(?:[ :].*)?$", r"\1"),  # ICD-10
    (r"^(\d{3})\.\d{1,2}(?: .*)?$", r"\1"),  # ICD-9
    (rf"{_DOSE}\b.*$|(\pL{{4}})\d[\d./]* ?(?:mg|mcg|g)\b.*$", r"\1"),
    # A bare dose, but not the 2 of "diabetes type 2".
    (r"(\pL{6}) \d[\d./-]*(?: .*)?$", r"\1"),
    (r"(\pL{3}) \d{2,}(?: .*)?$", r"\1"),
    (rf"(?: (?:{_AFTER_A_DRUG}))+$", ""),
)
_NOTHING = pa.array(sorted({*BLANKS, *words("nothing"), *words("how_often")}))


@dataclass(frozen=True, eq=False)
class Items:
    """Every mention of an item in some cells."""

    names: pa.StringArray  # the different items, in lower case
    mentioned: Integers  # (mentions,) the place in `names`
    cells: Integers  # (mentions,) the cell that mentions it
    count: int  # of the cells

    def having(self, item: str) -> Flags:
        """Return, for each cell, whether it lists the item."""
        found = np.zeros(self.count, bool)
        found[self.cells[self.mentioned == self.names.index(item).as_py()]] = True
        return found

    def hinting_at(self, item: str) -> Flags:
        """Return the cells with a longer item that holds this one's words, and so may mean it."""
        longer = matches(self.names, rf"(^|[ (/-]){re.escape(item)}($|[ )/-])")
        found = np.zeros(self.count, bool)
        found[self.cells[longer[self.mentioned]]] = True
        return found

    def silent_on(self, item: str) -> Flags:
        """Return the cells that list only words where the item is a code, or only codes."""
        alike = are_codes(self.names)[self.mentioned] == are_codes(pa.array([item]))[0]
        listing, telling = np.zeros((2, self.count), bool)
        listing[self.cells], telling[self.cells[alike]] = True, True
        return listing & ~telling


_SPLIT: WeakKeyDictionary[Column, Items] = WeakKeyDictionary()


def items_of(column: Column) -> Items:
    """Return the items of a column's different texts, which are split once for all its items."""
    if column not in _SPLIT:
        _SPLIT[column] = split_items(column.texts)
    return _SPLIT[column]


def split_items(cells: pa.Array) -> Items:
    """Return the cells' items, with ICD codes cut to three characters and doses dropped."""
    cells = _rewritten(pc.utf8_lower(cells), _CELL_RULES)
    pieces = pc.split_pattern_regex(cells, _SEPARATOR)
    # The rules for items run once for each spelling, however many patients share it.
    spellings = pc.dictionary_encode(pc.list_flatten(pieces))
    items = _rewritten(spellings.dictionary, _ITEM_RULES)
    real = pc.and_not(pc.match_substring_regex(items, r"\pL\S|^\d{3}$"), pc.is_in(items, _NOTHING))
    named = pc.dictionary_encode(pc.if_else(real, items, None))
    mentioned = named.indices.fill_null(-1).to_numpy()[spellings.indices.to_numpy()]
    kept = mentioned >= 0
    owners = pc.list_parent_indices(pieces).to_numpy()
    return Items(named.dictionary, mentioned[kept], owners[kept], len(cells))


def are_codes(items: pa.Array) -> Flags:
    """Return, for each item, whether it is an ICD code."""
    return matches(items, r"^[a-z\d]\d\d$")


def item_words(item: str) -> str:
    """Return an item as it is shown: a code in capitals, and a word as it is."""
    return item.upper() if len(item) == 3 and item[1:].isdigit() else item


def _rewritten(texts: pa.Array, rules: tuple[tuple[str, str], ...]) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts
