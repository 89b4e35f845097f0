"""What the checks share: a scratch folder, the sample, and a model trained on it."""

import io
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path

from app import cli
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.cohort import Cohort
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table
from resources.bundled import SAMPLE, SAMPLE_TARGET


class Mismatch(Exception):
    """A result is not the expected one."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)


def expect_near(what: str, found: float, expected: float, tolerance: float) -> None:
    expect(abs(found - expected) <= tolerance, f"{what} is {found:.6g}, not about {expected:.6g}")


def read_cohort(path: Path) -> Cohort:
    return audit_table(read_table(path), Plan(SAMPLE_TARGET)).cohort()


def command(*arguments: object) -> str:
    """Run a command as a user would, and return what it printed."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as complaints:
        status = cli.run([str(each) for each in arguments])
    expect(status == 0, f"{arguments[0]} ended with: {complaints.getvalue().strip()}")
    return printed.getvalue()


class Trial:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def cohort(self) -> Cohort:
        return read_cohort(SAMPLE)

    @cached_property
    def model_path(self) -> Path:
        path = self.folder / "modèle.hfsdr"
        command("train", SAMPLE, "--target", SAMPLE_TARGET, "--out", path)
        return path
