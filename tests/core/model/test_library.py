from concurrent.futures import ThreadPoolExecutor

import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.folders import data_folder
from hfsdr_core.model.library import Library
from tests.clinic import clinic_file, clinic_model


def test_importing_a_file_twice_keeps_one_copy_in_the_data_folder():
    library = Library()
    assert library.entries() == []
    path = library.import_file(clinic_file())
    assert library.import_file(clinic_file()) == library.import_file(path) == path
    assert data_folder() in path.parents and library.paths() == [path]


def test_a_new_name_travels_with_the_file_and_changes_no_risk(tmp_path):
    library, other = Library(), Library(tmp_path / "elsewhere")
    path = library.add(clinic_model())
    library.entries()
    library.rename(path, "  Ward 3 / ../évening ")
    library.export(path, tmp_path / "shared.hfsdr")
    other.import_file(tmp_path / "shared.hfsdr")
    for (entry,) in (library.entries(), other.entries()):
        assert entry.model.name == "Ward 3 / ../évening"
        assert entry.model.version == clinic_model().version
    with pytest.raises(InputError, match="needs a name"):
        library.rename(path, " ")


def test_a_damaged_file_is_listed_with_its_problem_and_never_passed_on(tmp_path):
    library = Library()
    sound, damaged = library.add(clinic_model()), library.add(clinic_model())
    damaged.write_bytes(damaged.read_bytes()[:-200])
    first, second = library.entries()
    assert (first.path, second.model) == (sound, None) and "damaged" in second.problem
    with pytest.raises(InputError, match="damaged"):
        library.export(damaged, tmp_path / "copy.hfsdr")
    with pytest.raises(InputError, match="damaged"):
        Library(tmp_path / "other").import_file(damaged)
    assert list(tmp_path.iterdir()) == []


def test_a_model_of_patients_rows_is_added_only_with_consent():
    with pytest.raises(InputError, match="consent"):
        Library().add(clinic_model("knn"))
    assert Library().paths() == []


def test_libraries_on_one_folder_lose_nothing_and_never_see_half_a_file():
    model = clinic_model()
    shared = Library().add(model)

    def work(number):
        library = Library()
        library.add(model)
        library.rename(shared, f"Name {number}")
        return [entry.problem for entry in library.entries()]

    with ThreadPoolExecutor(3) as pool:
        assert not any(any(problems) for problems in pool.map(work, range(9)))
    assert len(Library().entries()) == 10
