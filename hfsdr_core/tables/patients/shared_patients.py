"""Recognising the patients of one table in another: by sketches, or with both tables at hand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.overlap import Hashes, Overlap, Sketch, overlap_with, sketch_of
from hfsdr_core.formats.text_arrays import lowered, text_bytes
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

_TELLING, _USABLE = 0.03, 0.3  # chances that two patients have one record
_MOST_COLUMNS = 24
_MOST_YEARS_LATER = 5
_CLEAR_LIKENESS = 0.3  # of the way from two strangers' likeness to sameness


def sketch_patients(
    table: Table, rows: Integers, key: str | None, inputs: Iterable[str], others: Iterable[str]
) -> tuple[Sketch, ...]:
    """Sketch these rows by the fewest columns that tell patients apart, and by their numbers.

    Numbers find a patient whose readings have changed. Where they lie as close as a count of rows
    does, or there are none, it takes what lasts as well: the sex, and the date of birth or the age.
    """
    needed, offered = (
        [name for name in dict.fromkeys(names) if name in table.names][:_MOST_COLUMNS]
        for names in (inputs, [*inputs, *others])
    )
    sketches = []
    chance = _chance_of_same_number(table.column(key)) if key else 1.0
    if key and chance <= _USABLE:
        sketches.append(sketch_of((key,), _different(table, rows, [key])[0], chance))
    if chance > _TELLING:
        sketches += _sketch_of_traits(table, rows, key, chance)
    for names in (needed, offered, [key, *needed] if key else []):
        if names and tuple(names) not in (each.columns for each in sketches):
            hashes, counts = _different(table, rows, names)
            if (chance := _chance_of_a_twin(counts)) <= _USABLE:
                sketches.append(sketch_of(tuple(names), hashes, chance))
            if chance <= _TELLING:
                break
    return tuple(replace(each, key=key) if key in each.columns else each for each in sketches)


def overlaps(
    sketches: Iterable[Sketch], table: Table, renamed: Mapping[str, str], key: str | None = None
) -> list[Overlap]:
    """Hold the table against each sketch whose columns it has, under their names or new ones.

    `key` is its own column of patient numbers.
    """
    found = []
    for sketch in sketches:
        own = dict(renamed)
        if key and sketch.key and find_name(sketch.key, table.names) is None:
            own[sketch.key] = key
        names = [own.get(name, name) for name in sketch.columns]
        if all(find_name(name, table.names) is not None for name in names):
            age = own.get(sketch.age, sketch.age) if sketch.age else None
            for years in range(_MOST_YEARS_LATER + 1 if age else 1):
                hashes = _record_hashes(table, names, {age: years} if age else {})
                overlap = overlap_with(sketch, np.unique(hashes))
                # Ages may have moved on by any of these years, so no one of them rules out.
                found.append(replace(overlap, is_ruled_out=False) if age else overlap)
    return found


def rows_also_in(
    table: Table,
    earlier: Table,
    key: str | None,
    changing: Iterable[str],
    earlier_key: str | None = None,
) -> Flags:
    """Flag the rows of patients whom the earlier table has, by their number or their record.

    `changing` are columns such as the outcome, in which the same patient may differ by now.
    `earlier_key` numbers the earlier table's patients, if it has no column named as `key` is.
    """
    skipped = {find_name(name, table.names) for name in [*changing, key or ""]}
    shared = [
        name
        for place, name in enumerate(table.names)
        if place not in skipped and find_name(name, earlier.names) is not None
    ]
    if key and find_name(key, earlier.names) is not None:
        earlier_key = key
    if key and earlier_key:
        index = PatientIndex(earlier.column(earlier_key))
        found = index.find(table.column(key))
        partners = np.unique(index.people, return_index=True)[1][found]
        rows = np.flatnonzero(found >= 0)
        is_counter = _chance_of_same_number(earlier.column(earlier_key)) > _USABLE
        if len(rows) and (not is_counter or _are_alike(table, earlier, shared, rows, partners)):
            return found >= 0
    if not shared:
        raise InputError(
            f"{earlier.path.name} and {table.path.name} have no column in common, so their "
            "patients cannot be told apart.",
            "Choose the table that the model was trained on.",
        )
    # A row's own number, or the date of the export, would make every record new.
    lasting = [name for name in shared if _recurs(table.column(name), earlier.column(name))]
    ours, theirs = (_record_hashes(each, lasting or shared) for each in (table, earlier))
    return np.isin(ours, theirs) | _born_alike(table, earlier, shared)


def _born_alike(table: Table, earlier: Table, names: Sequence[str]) -> Flags:
    """Flag the rows whose birth and sex the earlier table has, if chance explains too few."""
    if births := [name for name in names if says("birth", name)]:
        traits = [births[0], *_naming("sex", names)]
        ours, theirs = (_record_hashes(each, traits) for each in (table, earlier))
        chance = _chance_of_a_twin(np.unique(theirs, return_counts=True)[1])
        known = np.isin(ours, theirs)
        if chance <= _USABLE and known.mean() > chance + max(0.1, 2 / np.sqrt(table.rows)):
            return known
    return np.zeros(table.rows, bool)


def _sketch_of_traits(
    table: Table, rows: Integers, key: str | None, same_number: float
) -> list[Sketch]:
    """Sketch the rows by what a patient keeps from one export to the next, if that tells."""
    own = [column.name for column in table.columns if not column.derivation]
    births = [name for name in own if says("birth", name)][:1]
    ages = [] if births else _naming("age", own)
    if not (births or (key and ages)):
        return []
    traits = [*births, *ages, *_naming("sex", own)]
    names = [key, *traits] if key else traits
    hashes, counts = _different(table, rows, names)
    chance = _chance_of_a_twin(counts)
    if key:
        # In a table that was sorted before it was numbered, neighbours are alike.
        firsts = np.sort(np.unique(table.column(key).codes[rows], return_index=True)[1])
        records = _record_hashes(table, traits)[rows[firsts]]
        shares = np.unique(records, return_counts=True)[1] / len(records)
        as_neighbour = np.mean(records == np.roll(records, 1))
        chance = same_number * max(float(shares @ shares), float(as_neighbour))
    sketch = replace(sketch_of(tuple(names), hashes, chance), age=next(iter(ages), None))
    return [sketch] if chance <= _USABLE else []


def _naming(quantity: str, names: Iterable[str]) -> list[str]:
    """Return the first header that names a quantity, if any does."""
    return [name for name in names if is_headed_as(name, quantity)][:1]


def _chance_of_a_twin(counts: Integers) -> float:
    """Estimate, after Good and Turing, that a newcomer is a twin as often as those here are."""
    return float(counts[counts > 1].sum() / counts.sum())


def _recurs(column: Column, earlier: Column) -> bool:
    return bool(np.isin(_cell_hashes(column), _cell_hashes(earlier)).any())


def _are_alike(
    table: Table, earlier: Table, names: Sequence[str], rows: Integers, partners: Integers
) -> bool:
    """Return whether rows with the same number agree in some column far more than strangers do."""
    strangers = np.random.default_rng(0).integers(earlier.rows, size=len(rows))
    noise = 4 / np.sqrt(len(rows))
    for name in names:
        ours, theirs = _cell_hashes(table.column(name))[rows], _cell_hashes(earlier.column(name))
        paired, unpaired = (np.mean(ours == theirs[each]) for each in (partners[rows], strangers))
        if paired - unpaired > max(_CLEAR_LIKENESS * (1 - unpaired), noise * 0.7):
            return True
    return False


def _chance_of_same_number(key: Column) -> float:
    """Return the share of the numbers that follow the one before by the commonest step."""
    digits = pc.replace_substring_regex(key.texts[:50_000].filter(~key.blank[:50_000]), r"\D", "")
    numbers = np.unique([int(text[-15:] or 0) for text in digits.to_pylist()])
    steps = np.unique(np.diff(numbers), return_counts=True)[1]
    return float(steps.max() / steps.sum()) if len(steps) else 1.0


def _different(table: Table, rows: Integers, names: Sequence[str]) -> tuple[Hashes, Integers]:
    return np.unique(_record_hashes(table, names)[rows], return_counts=True)


def _record_hashes(
    table: Table, names: Sequence[str], less: Mapping[str, int] | None = None
) -> Hashes:
    """Return a hash of each row's cells, some with `less` taken off. Sketches depend on how."""
    hashes = np.zeros(table.rows, np.uint64)
    for name in names:
        hashes = _mixed(hashes + _cell_hashes(table.column(name), (less or {}).get(name, 0)))
    return hashes


def _cell_hashes(column: Column, less: int = 0) -> Hashes:
    """Return a hash of each row's number, or else of its words in any case; 0 for a blank."""
    hashes = _mixed(((column.numbers - less).round(6) + 0.0).view(np.uint64))
    is_text = ~(np.abs(column.numbers) < 1e15) & ~column.blank
    if is_text.any():
        words = lowered(column.texts.filter(is_text))
        lengths = pc.binary_length(words).to_numpy()
        starts = np.cumsum(lengths) - lengths
        places = np.arange(lengths.sum()) - np.repeat(starts, lengths)
        letters = np.frombuffer(text_bytes(words), np.uint8) + 256 * places
        hashes[is_text] = np.add.reduceat(_mixed(letters.astype(np.uint64)), starts)
    hashes[column.blank] = 0
    return hashes[column.codes]


def _mixed(numbers: Hashes) -> Hashes:
    """Scramble 64-bit numbers by SplitMix64, which no release of a library can change."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(numbers ^ numbers >> 31, np.uint64)
