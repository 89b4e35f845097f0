"""The public tables of the papers' experiments, as cohorts."""

import tempfile
from pathlib import Path

from timing import data_folder

from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.cohort import Cohort
from hfsdr_core.tables.plan import Plan, Repeats, Use
from hfsdr_core.tables.reader import read_table

_TABLES = {
    "Cardio": ("cardio_train.csv", Plan("cardio")),
    "Cleveland": ("processed.cleveland.data", Plan("num", negative=("0",))),
    "Hungarian": ("processed.hungarian.data", Plan("num", negative=("0",))),
    "Statlog": ("heart.dat", Plan("num", positive=("2",))),
    "Z-Alizadeh Sani": ("Z-Alizadeh_sani_dataset.xlsx", Plan("Cath", positive=("Cad",))),
    "Arrhythmia": ("arrhythmia.data", Plan("column_280", negative=("1",))),
    "Framingham": ("framingham.csv", Plan("TenYearCHD")),
    # The paper takes target = 1 for disease. Those patients are in fact the healthy ones.
    "1,025 rows": ("heart_1025.csv", Plan("target", positive=("1",), repeats=Repeats.REMOVE)),
}

_RAW_RECORDS, _RAW_WIDTH = 282, 76  # the file is corrupt after these records
_RAW_OUTCOME = 58
_ANGIOGRAM = (59, 60, 61, 63, 65, 67, 68)  # the other vessels' attributes are empty
_RAW_BOOKKEEPING = (1, 2, 20, 21, 22, 55, 56, 57, *range(69, 77))  # numbers, dates, "not used"


def cohort(name: str, repeats: Repeats | None = None) -> Cohort:
    file, plan = _TABLES[name]
    if repeats:
        plan = Plan(plan.target, plan.positive, plan.negative, repeats)
    return audit_table(read_table(data_folder() / file), plan).cohort()


def raw_cleveland(angiogram: bool) -> Cohort:
    """UCI's unprocessed form, in which a record spans several lines."""
    cells = (data_folder() / "cleveland.data").read_text("latin-1").split()
    lines = [[f"attribute_{number}" for number in range(1, _RAW_WIDTH + 1)]]
    lines += [cells[at * _RAW_WIDTH :][:_RAW_WIDTH] for at in range(_RAW_RECORDS)]
    plan = Plan(f"attribute_{_RAW_OUTCOME}", negative=("0",))
    for number in (*_RAW_BOOKKEEPING, *_ANGIOGRAM):
        # The audit would keep the angiogram out as a leak.
        use = Use.OFFER if angiogram and number in _ANGIOGRAM else Use.OUT
        plan = plan.choosing(f"attribute_{number}", use=use)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cleveland.csv"
        path.write_text("\n".join(map(",".join, lines)))
        return audit_table(read_table(path), plan).cohort()
