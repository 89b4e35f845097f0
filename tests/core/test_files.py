import errno
import io
import os
import pickle
import stat
import subprocess
import sys
import zipfile
from contextlib import nullcontext
from itertools import product

import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.file_kinds import FileKind
from hfsdr_core.files import atomic_write, check_destination


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="disk is full"), atomic_write(path) as temporary:
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "old")]


def test_what_a_killed_process_left_is_removed_but_not_what_a_live_one_is_writing(tmp_path):
    code = """
import sys, pathlib
from hfsdr_core.formats.writer import write_table
with write_table(pathlib.Path(sys.argv[1]), ["name"]) as write:
    write([["A patient"] * 5000])
    print(flush=True)
    input()
"""
    command = [sys.executable, "-c", code, tmp_path / "risks.xlsx"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        check_destination(tmp_path / "other.csv")
        assert any(b"A patient" in each.read_bytes() for each in tmp_path.glob(".*/*"))
        writer.kill()
        writer.wait()
    check_destination(tmp_path / "other.csv")
    assert not list(tmp_path.iterdir())


def test_leftovers_without_a_lock_go_once_they_are_old(tmp_path):
    file, folder, fresh = (tmp_path / f".hfsdr-{x}" for x in ("0000000a.part", "k_3x9zqw", "0" * 8))
    file.touch()
    fresh.mkdir()
    folder.mkdir()
    (folder / "rows").touch()
    for old in (file, folder):
        os.utime(old, (0, 0))
    check_destination(tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [fresh]


def zipped(member):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(member, "")
    return content.getvalue()


OURS = {
    "a.csv": b"age,sbp\n50,120\n",
    "a.xlsx": zipped("xl/workbook.xml"),
    "a.hfsdr": zipped("manifest.json"),
    "a.hfsdr-study": b'{\n "plan": {}}',
    "a.joblib": pickle.dumps([]),
    "a.pdf": b"%PDF-1.4\n",
    "a.png": b"\x89PNG\r\n",
    "a.svg": b'<?xml version="1.0"?>\n<svg/>',
}
FOREIGN = {"a.docx": zipped("word/document.xml"), "a.sav": b"$FL2\0\0\0\2"}


@pytest.mark.parametrize("suffix_kept", [True, False])
def test_a_file_is_replaced_only_by_its_own_kind(tmp_path, suffix_kept):
    for (name, old), new in product((OURS | FOREIGN).items(), OURS.values()):
        path = tmp_path / (name if suffix_kept else "result")
        path.write_bytes(old)
        refusal = nullcontext() if old == new else pytest.raises(InputError, match="not replaced")
        with refusal, atomic_write(path) as temporary:
            temporary.write_bytes(new + b" ")
        assert path.read_bytes() == old + b" " * (old == new)


def test_a_damaged_model_and_an_empty_file_can_be_replaced(tmp_path):
    for name, old in (("model.hfsdr", OURS["a.hfsdr"][:20]), ("made-by-mktemp", b"")):
        (tmp_path / name).write_bytes(old)
        check_destination(tmp_path / name, kind=FileKind.MODEL)


def test_an_input_is_recognised_through_a_link(tmp_path):
    table, link = tmp_path / "table.csv", tmp_path / "link.csv"
    table.write_text("a")
    link.hardlink_to(table)
    with pytest.raises(InputError, match="never overwritten"):
        check_destination(link, [table])


@pytest.mark.skipif(sys.platform != "win32", reason="access lists and attributes are Windows' own")
def test_on_windows_the_access_list_is_kept_and_the_scratch_folder_is_hidden(tmp_path):
    def icacls(*options):
        return subprocess.check_output(["icacls", path, *options])

    (path := tmp_path / "out.csv").write_text("old")
    icacls("/inheritance:r", "/grant", f"{os.environ['USERNAME']}:F")
    before = icacls()
    with atomic_write(path) as temporary:
        assert temporary.parent.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
        temporary.write_text("new")
    assert (path.read_text(), icacls()) == ("new", before)
    assert not path.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    before = path.stat().st_mode
    with atomic_write(path) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode) == ("new", before)


@pytest.mark.parametrize(("name", "cause"), [("", "is a folder"), ("no/x", "does not exist")])
def test_a_bad_destination_is_explained(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_destination(tmp_path / name)
