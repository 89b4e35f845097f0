import csv

import numpy as np
import pytest

from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def patients():
    """300 made-up patients, as columns that a test may add to or spoil."""
    random = np.random.default_rng(1)
    age, pressure = random.integers(35, 80, 300), random.normal(135, 15, 300).round()
    ill = random.random(300) < 1 / (1 + np.exp(-(age - 58) / 10 - (pressure - 135) / 25))
    return {
        "age": list(age),
        "sbp": list(pressure),
        "marker": list(random.normal(20, 4, 300).round(2)),
        "sex": list(random.choice(["male", "female"], 300)),
        "ill": list(ill.astype(int)),
    }


@pytest.fixture
def audited(tmp_path):
    def audit(columns, plan=None, **options):
        path = tmp_path / "patients.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, **options).writerows([columns, *zip(*columns.values(), strict=True)])
        return audit_table(read_table(path), plan or Plan("ill"))

    return audit
