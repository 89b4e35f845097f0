"""Next year's export is recognised, and a new table from the same clinic never is."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from hfsdr_core.formats.batches import Dialect
from hfsdr_core.tables.patients.shared_patients import overlaps, rows_also_in, sketch_patients
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

NUMBERINGS = {
    "counter": lambda count, generator: np.arange(1, count + 1),
    "stride": lambda count, generator: np.char.add("P-", (700 + 7 * np.arange(count)).astype(str)),
    "hospital": lambda count, generator: generator.choice(10**7, count, replace=False),
}
# From inputs that most patients share with another, to ones that tell everyone apart.
INPUTS = [
    ("age", "sex"),
    ("age", "sex", "sbp"),
    ("age", "sbp", "chol"),
    ("age", "sbp", "chol", "bmi"),
]


def patients(count, seed, numbering="hospital"):
    generator = np.random.default_rng(seed)
    return {
        "id": NUMBERINGS[numbering](count, generator),
        "age": generator.integers(40, 80, count),
        "sex": generator.choice(["F", "M"], count),
        "sbp": 10 * generator.normal(13.5, 1.8, count).round().astype(int),
        "chol": generator.normal(5.5, 1, count).round(1),
        "bmi": generator.lognormal(3.3, 0.15, count).round(1),
    }


def table(*parts):
    columns = []
    for name in parts[0]:
        cells = pc.dictionary_encode(pa.array(np.concatenate([p[name] for p in parts])))
        texts = pa.array(list(map(str, cells.dictionary.to_pylist())))
        columns.append(Column(name, texts, cells.indices.to_numpy(), "."))
    return Table(Path("clinic.csv"), tuple(columns), Dialect(), "")


def sketched(training, inputs):
    return sketch_patients(training, np.arange(training.rows), "id", inputs, training.names[1:])


def some(columns, rows):
    return {name: values[rows] for name, values in columns.items()}


def test_a_number_is_the_same_patient_however_the_earlier_table_spells_it():
    everyone = patients(300, 1)
    old = some(everyone, slice(200)) | {"id": np.char.add("AB-", everyone["id"][:200].astype(str))}
    new = patients(300, 2) | {"id": np.char.add("ab ", everyone["id"].astype(str))}
    assert list(rows_also_in(table(new), table(old), "id", ())) == [True] * 200 + [False] * 100


def test_a_new_table_from_the_same_clinic_is_never_taken_for_an_overlap():
    generator = np.random.default_rng(0)
    for seed in range(200):
        sizes, numbering = generator.choice([60, 300, 1500, 6000], 2), list(NUMBERINGS)[seed % 3]
        old, new = (table(patients(n, 2 * seed + at, numbering)) for at, n in enumerate(sizes))
        found = overlaps(sketched(old, INPUTS[seed % 4]), new, {})
        assert found
        assert not any(each.is_substantial for each in found), seed


@pytest.mark.parametrize("numbering", NUMBERINGS)
@pytest.mark.parametrize("inputs", INPUTS)
@pytest.mark.parametrize(
    ("trained", "shared", "added"), [(150, 150, 100), (3000, 600, 1400), (20_000, 1500, 500)]
)
def test_shared_patients_are_found_and_counted(numbering, inputs, trained, shared, added):
    everyone = patients(trained + added, 1, numbering)
    old, new = (
        table(some(everyone, slice(trained))),
        table(some(everyone, slice(trained - shared, None))),
    )
    found = [each for each in overlaps(sketched(old, inputs), new, {}) if each.is_substantial]
    assert max(each.share for each in found) == pytest.approx(shared / new.rows, abs=0.2)
    assert rows_also_in(new, old, "id", ()).tolist() == [True] * shared + [False] * added


def test_a_patient_whose_readings_have_changed_is_known_by_their_number():
    old, later = patients(400, 1), patients(400, 2)
    new = table(later | {"id": old["id"], "sex": old["sex"]}, patients(300, 3))
    assert any(each.is_substantial for each in overlaps(sketched(table(old), INPUTS[3]), new, {}))
    assert rows_also_in(new, table(old), "id", ()).sum() == 400


def a_year_on(old, seed):
    """Return the same patients, older and with new readings, and some newcomers."""
    later = patients(len(old["age"]) + 300, seed, "counter")
    for name in {"id", "age", "sex", "born"} & old.keys():
        later.setdefault(name, births(len(later["age"]), seed))
        later[name][:-300] = old[name] + 1 if name == "age" else old[name]
    return later


def births(count, seed):
    return np.datetime64("1940-01-01") + np.random.default_rng(seed).integers(15_000, size=count)


@pytest.mark.parametrize("header", ["id", "number"])
def test_counted_patients_are_known_a_year_on_whatever_their_numbers_are_called(header):
    old = patients(500, 1, "counter")
    new = table({header if name == "id" else name: v for name, v in a_year_on(old, 2).items()})
    found = overlaps(sketched(table(old), INPUTS[3]), new, {}, header)
    assert max(each.share for each in found if each.is_substantial) == pytest.approx(0.62, abs=0.2)
    assert rows_also_in(new, table(old), header, (), "id").sum() == 500


def test_patients_without_numbers_are_known_by_their_birth():
    old = patients(500, 1, "counter") | {"born": births(500, 5)}
    new, other = a_year_on(old, 2), patients(800, 3) | {"born": births(800, 6)}
    old, new, other = (table({n: v for n, v in t.items() if n != "id"}) for t in (old, new, other))
    sketches = sketch_patients(old, np.arange(500), None, INPUTS[3], ())
    assert any(each.is_substantial for each in overlaps(sketches, new, {}))
    assert not any(each.is_substantial for each in overlaps(sketches, other, {}))
    assert rows_also_in(new, old, None, ())[:500].all()
    assert not rows_also_in(other, old, None, ()).any()


def test_tables_that_were_sorted_and_then_numbered_are_no_overlap():
    old, new = (patients(2000, seed, "counter") for seed in (1, 2))
    old, new = (some(t, np.lexsort((t["sex"], t["age"]))) | {"id": t["id"]} for t in (old, new))
    found = overlaps(sketched(table(old), INPUTS[3]), table(new), {})
    assert not any(each.is_substantial for each in found)


def test_numbers_that_start_again_from_one_are_not_the_same_patients():
    old, new = patients(400, 1, "counter"), patients(500, 2, "counter")
    for name in list(old)[1:]:
        new[name][-50:] = old[name][:50]
    assert np.flatnonzero(rows_also_in(table(new), table(old), "id", ())).tolist() == [
        *range(450, 500)
    ]


def test_one_patient_decides_at_most_one_bit():
    everyone = patients(100_000, 1)
    with_them, without = (
        int(sketched(table(some(everyone, slice(start, None))), INPUTS[3])[0].bits, 16)
        for start in (0, 1)
    )
    assert (with_them ^ without).bit_count() <= 1
