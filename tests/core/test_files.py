import errno
import os

import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write, check_destination


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="disk is full"), atomic_write(path) as temporary:
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "old")]


def test_what_a_killed_process_left_is_removed_once_nobody_can_be_writing_it(tmp_path):
    old, fresh = tmp_path / ".hfsdr-0000000a.part", tmp_path / ".hfsdr-0000000b.part"
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    with atomic_write(tmp_path / "out.csv"):
        assert (old.exists(), fresh.exists()) == (False, True)


def test_an_input_is_recognised_through_a_link(tmp_path):
    table, link = tmp_path / "table.csv", tmp_path / "link.csv"
    table.write_text("a")
    link.hardlink_to(table)
    with pytest.raises(InputError, match="never overwritten"):
        check_destination(link, [table])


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
