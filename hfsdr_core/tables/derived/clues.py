"""Whether a column plainly holds dates of birth, two pressures, or lists of items."""

import numpy as np
import pyarrow as pa

from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.derived.items import are_codes, items_of
from hfsdr_core.tables.derived.reader import pressure_pairs
from hfsdr_core.tables.meaning.dates import holds_dates
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.reading.column import Column

_SAMPLE = 300
_FEW_CATEGORIES = 12
# An item is common if this many rows have it, and this share of them.
_FEWEST_ROWS, _LEAST_SHARE = 10, 0.01
_SEVERAL_ITEMS = r"[;,|\n\r]| [+/&] |[a-zA-Z]\d\d\S*[ /]+[a-zA-Z]\d\d"


def is_birth_date(column: Column) -> bool:
    """Tell whether both the header and the cells are those of a date of birth."""
    return says("birth", column.name) and holds_dates(column, numbers=True)


def are_pressures(column: Column, share: float = 0.5) -> bool:
    """Tell whether more than this share of the cells are pairs such as 138/84, and not 20/40."""
    if not holds_any(column.texts, "/\\"):
        return False
    upper, lower = pressure_pairs(_sample(column))
    likely = (upper >= 70) & (upper <= 280) & (lower >= 30) & (lower < upper)
    return bool(np.count_nonzero(likely) > share * len(upper))


def names_list(name: str) -> bool:
    """Tell whether a header is that of diagnoses, drugs or the like."""
    return says("item_list", name)


def is_item_list(column: Column) -> bool:
    """Tell whether the cells list diagnoses, drugs or the like, and are no names or addresses."""
    if column.glossary:
        return True
    if column.all_plain or says("identifier", column.name):
        return False
    texts = _sample(column)
    # Under any other header it takes cells of several items, and splitting is slow.
    if not names_list(column.name) and not matches(texts, _SEVERAL_ITEMS).any():
        return False
    items = items_of(Column(column.name, texts, np.arange(len(texts)), ""))
    mentioned, cells = items.in_cells
    if not len(mentioned):
        return False
    named = names_list(column.name)
    coded = are_codes(items.names)[mentioned].mean() > 0.7
    later = np.diff(cells, prepend=-1) == 0
    # A list's items come alone and in company, while a surname always comes first.
    roving = np.intersect1d(mentioned[later], mentioned[~later])
    if np.isin(mentioned, roving).mean() > 0.5:
        # Free text has commas too, but few of its phrases come again.
        common = np.isin(items.names.to_pylist(), common_items(column))
        return bool(named or coded or (len(roving) > 2 and common[mentioned].mean() > 0.7))
    many = len(texts) > _FEW_CATEGORIES
    shortened = len(items.names) < 0.8 * len(texts)  # doses, or the last digits of codes
    return bool(named and ((many and coded) or ((many or coded) and (later.any() or shortened))))


def item_counts(column: Column) -> dict[str, int]:
    """Return how many rows list each item that more than one does, the commonest first."""
    items = items_of(column)
    # A cell may list two codes that are one item.
    named, cells = items.in_cells
    pairs = np.unique(cells.astype(np.int64) * len(items.names) + named)
    cells, named = np.divmod(pairs, max(len(items.names), 1))
    rows = np.bincount(named, column.counts[cells], len(items.names)).astype(int)
    places = np.flatnonzero(rows > 1)
    counts = zip(items.names.take(places).to_pylist(), rows[places].tolist(), strict=True)
    return dict(sorted(counts, key=lambda each: (-each[1], each[0])))


def fewest_to_learn_from(rows: int) -> float:
    """Return how many of so many rows must have an item or a group, for it to be offered."""
    return max(_FEWEST_ROWS, _LEAST_SHARE * rows)


def common_items(column: Column) -> list[str]:
    """Return the items that enough rows list for a model to learn from, the commonest first."""
    fewest = fewest_to_learn_from(len(column.codes))
    counts = item_counts(column).items()
    return [item for item, rows in counts if rows >= fewest and may_be_stored(item, rows)]


def _sample(column: Column) -> pa.Array:
    """Return the commonest filled cells."""
    places = np.flatnonzero(~column.blank)
    if len(places) > _SAMPLE:
        places = places[np.argpartition(-column.counts[places], _SAMPLE)[:_SAMPLE]]
    return column.texts.take(places)
