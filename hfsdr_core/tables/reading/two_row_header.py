"""A header of two rows, in which a name such as "Blood pressure" stands over several columns."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from hfsdr_core.schema.spelling import parse_number


def joined_header(
    upper: Sequence[str], lower: Sequence[str], widths: Mapping[int, int], used: Sequence[int]
) -> list[str] | None:
    """Return one name a column, if the two rows name more of the `used` columns than either does.

    `widths` are those of the upper row's merged cells, by column.
    """
    width = max(len(upper), len(lower))
    upper, lower = ([c.strip() for c in row] + [""] * (width - len(row)) for row in (upper, lower))
    if not _are_names(upper):
        return None
    groups = _groups(upper, lower, widths)
    repeats = Counter(lower)
    complete = all(lower[place] for place in used if place < width)
    # Under a complete row the upper one is a caption, needed only to tell equal names apart.
    names = [
        name if name == group or (complete and repeats[name] == 1) else f"{group} {name}".strip()
        for group, name in zip(groups, lower, strict=True)
    ]
    shared = Counter(group for group, name in zip(groups, lower, strict=True) if group and name)
    is_two_rows = max(shared.values(), default=0) > 1 or all(
        group for group, name in zip(groups, lower, strict=True) if name
    )

    def named(row: list[str]) -> int:
        return len({row[place] for place in used if place < width} - {""})

    return names if is_two_rows and named(names) > max(named(upper), named(lower)) else None


def _are_names(row: list[str]) -> bool:
    """Return whether the cells could name columns, unlike a title or an export's details."""
    cells = [cell for cell in row if cell]
    details = (re.search(r":( |$)|\d[-/.]\d+[-/.]\d", cell) for cell in cells)
    return len(cells) > 1 and not any(details) and any(math.isnan(parse_number(c)) for c in cells)


def _groups(upper: list[str], lower: list[str], widths: Mapping[int, int]) -> list[str]:
    """Return the upper name over each column: as merged, or else running on to the next name."""
    groups = list(upper)
    if max(widths.values(), default=1) > 1:
        for start, width in widths.items():
            for place in range(max(start, 0) + 1, min(start + width, len(upper))):
                groups[place] = groups[place - 1] if lower[place] else ""
        return groups
    for place in range(1, len(upper)):
        if not upper[place] and lower[place] and lower[place - 1]:
            groups[place] = groups[place - 1]
    return groups
