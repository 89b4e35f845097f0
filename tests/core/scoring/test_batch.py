import threading

import numpy as np
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.formats import delimited
from hfsdr_core.progress import Cancelled, Progress
from hfsdr_core.questions import Unanswered
from hfsdr_core.scoring.lists.batch import save_template
from hfsdr_core.scoring.lists.overview import survey
from hfsdr_core.scoring.lists.patient_file import look_at
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.tables.reading import stream
from hfsdr_core.tables.reading.stream import open_table
from tests.clinic import PATIENT, clinic_model, patients, read_rows, write_rows


@pytest.fixture
def small_batches(monkeypatch):
    for module in (delimited, stream):
        monkeypatch.setattr(module, "BLOCK", 2000)


def save(path, out, progress=None):
    file = look_at(clinic_model(), path)
    with file.scorer(file.matches) as scorer:
        return scorer.save(out, progress or Progress())


def test_the_size_of_the_batches_changes_nothing(tmp_path, request):
    rows = patients(600)
    for row in rows[::7]:
        row["systolic"] = ""
    path = write_rows(tmp_path / "in.csv", rows)
    save(path, tmp_path / "whole.csv")
    request.getfixturevalue("small_batches")
    updates = []
    save(path, tmp_path / "pieces.csv", Progress(updates.append))
    assert len(updates) > 10
    assert (tmp_path / "pieces.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_file_sorted_by_weight_is_not_taken_for_pounds(tmp_path, small_batches):
    rows = patients(900)
    for row in rows[:200]:
        row["weight"] = "150"
    assert save(write_rows(tmp_path / "in.csv", rows), tmp_path / "out.csv").not_scored == 0


def test_a_wrong_unit_is_caught_in_a_column_that_starts_blank(tmp_path, small_batches):
    rows = patients(900)
    for at, row in enumerate(rows):
        row["weight"] = "" if at < 700 else f"{float(row['weight']) * 2.2:.0f}"
    with pytest.raises(Unanswered, match="weight=lb"):
        save(write_rows(tmp_path / "in.csv", rows), tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_cancelling_leaves_no_file_and_no_thread(tmp_path, small_batches, name):
    path, threads = write_rows(tmp_path / "in.csv", patients(900)), threading.active_count()
    progress = Progress(lambda update: update.fraction > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        save(path, tmp_path / name, progress)
    assert list(tmp_path.iterdir()) == [path]
    assert threading.active_count() <= threads


def test_a_long_file_is_counted_whole_and_listed_by_the_most_pressing_of_each_list(
    tmp_path, small_batches
):
    rows = patients(900)
    rows[450]["systolic"] = "9"
    path = write_rows(tmp_path / "in.csv", rows)
    tally = save(path, tmp_path / "out.csv")
    written = read_rows(tmp_path / "out.csv")
    file = look_at(clinic_model(), path)
    with file.scorer(file.matches) as scorer:
        overview = survey(scorer, Progress(), most_rows=50)
    with file.scorer(file.matches) as scorer:
        whole = survey(scorer, Progress())
    assert len(overview.listing.numbers) <= 50 and np.array_equal(overview.counts, whole.counts)
    assert overview.counts[WorkList.ALL] == tally.rows == 900
    assert overview.counts[WorkList.UNTREATED] == sum(row["review"] == "high" for row in written)
    for which in (WorkList.UNTREATED, WorkList.CHECK, WorkList.NONE):
        kept, every = (each.listing.numbers[each.rows_of(which)] for each in (overview, whole))
        assert len(kept) and kept.tolist() == every[: len(kept)].tolist()


def test_a_filled_template_scores_in_the_units_that_it_asks_for(tmp_path):
    save_template(clinic_model(), path := tmp_path / "template.csv")
    assert "age [years]" in path.read_text() and "smoker [no / yes]" in path.read_text()
    with path.open("a") as file:
        file.write(",".join(["A1", *(PATIENT | {"age": str(20000 / 365.25)}).values()]))
    save(path, tmp_path / "filled.csv")
    save(write_rows(tmp_path / "plain.csv", [PATIENT]), tmp_path / "out.csv")
    filled, plain = (read_rows(tmp_path / name)[0] for name in ("filled.csv", "out.csv"))
    assert (filled["risk"], filled["status"]) == (plain["risk"], "ok")


def test_a_file_that_changed_after_it_was_checked_is_not_scored(tmp_path):
    file = look_at(clinic_model(), write_rows(tmp_path / "in.csv", patients(5)))
    write_rows(file.path, patients(6))
    with pytest.raises(InputError, match="has changed"), file.scorer(file.matches):
        pass


def test_a_checkbox_of_a_form_that_was_never_filled_in_is_not_known(tmp_path):
    rows = [
        {"id": at, "age": 60, "risiko___1": tick, "risiko___2": other, "anamnese_complete": status}
        for at, (tick, other, status) in enumerate(
            [(0, 0, 0), (0, 1, 0), *[(0, 0, 2), (1, 0, 2)] * 2]
        )
    ]
    with open_table(write_rows(tmp_path / "redcap.csv", rows)) as stream:
        column = stream.column(2)
        assert [column.text(code) for code in column.codes] == ["", "0", "0", "1", "0", "1"]
        assert stream.first.columns[2][0].as_py() == "0"  # as it is written out again
