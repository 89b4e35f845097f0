"""Which of a list's columns say who each patient is, and how to reach them."""

from collections.abc import Mapping, Sequence

from hfsdr_core.language import shortened
from hfsdr_core.model.model import Model
from hfsdr_core.schema.terms import header_words, means, says
from hfsdr_core.scoring.matching.match import Match, all_parts, training_columns

MOST_NAMING = 6  # more do not fit across a printed page


def naming_columns(model: Model, names: Sequence[str], matches: Sequence[Match]) -> tuple[int, ...]:
    """Return a number, the names, the birth and a telephone, or else the first spare columns."""
    parts = all_parts(model, matches)
    used = {match.column for part, match in parts.items() if not says("birth", part.name)}
    clinical = set(training_columns(model))
    own = {at: name for at, name in enumerate(names) if not says("someone_else", name)}
    spare = {at: name for at, name in own.items() if at not in used}
    named = [at for at, name in spare.items() if _is_name(name)][:2]
    phones = [at for at, name in spare.items() if says("phone", name)][:1]
    others = {at: name for at, name in spare.items() if at not in (*named, *phones)}
    numbers = [at for at, name in others.items() if says("patient", name)]
    # Each system has its own name for it, as in "EMIS Number".
    numbers += [at for at, name in others.items() if _is_number(name) and not says("phone", name)]
    births = [at for at, name in own.items() if says("birth", name)]
    if found := {*numbers[:1], *named}:
        return tuple(sorted({*found, *births[:1], *phones}))
    return tuple(at for at, name in spare.items() if name not in clinical)[:3]


def patient_name(cells: Mapping[str, str]) -> str:
    """Return what to call a patient, given their cells in the naming columns by header."""
    filled = {header: cell.strip() for header, cell in cells.items() if cell.strip()}
    name = " ".join(cell for header, cell in filled.items() if _is_name(header))
    other = next((cell for header, cell in filled.items() if not _is_name(header)), "")
    return shortened(f"{name} ({other})" if name and other else name or other, 80)


def _is_number(header: str) -> bool:
    ends_so = means("number", header_words(header).rpartition(" ")[2])
    return (ends_so or says("identifier", header)) and not says("address", header)


def _is_name(header: str) -> bool:
    return says("name", header) or means("person", header)
