"""A laboratory's long export, in no order, written a million rows at a time.

Usage: python made_up_results.py FOLDER PATIENTS RESULTS
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

# Each test's unit, mean, standard deviation and decimals.
TESTS = {
    "Systolic blood pressure": ("mmHg", 135, 15, 0),
    "Total cholesterol": ("mmol/L", 5.5, 0.8, 1),
    "HDL cholesterol": ("mmol/L", 1.4, 0.2, 2),
    "Creatinine": ("umol/L", 80, 11, 0),
    "HbA1c": ("mmol/mol", 42, 4, 0),
    "Sodium": ("mmol/L", 140, 3, 0),
    "Potassium": ("mmol/L", 4.3, 0.4, 1),
    "Weight": ("kg", 80, 12, 1),
}
_PLAIN = arrow_csv.WriteOptions(quoting_style="none", quoting_header="none")


def write(folder: Path, patients: int, results: int) -> None:
    random = np.random.default_rng(0)

    def dates(first: str, days: int, count: int) -> np.ndarray:
        return np.datetime64(first) + random.integers(days, size=count)

    people = {
        "patient_id": np.arange(patients) + 1_000_000,
        "visit_date": dates("2024-01-01", 365, patients),
        "age": random.integers(40, 75, patients),
        "sex": random.choice(["F", "M"], patients),
        "smoker": random.choice(["no", "no", "yes"], patients),
        "diabetes": random.choice(["no"] * 9 + ["yes"], patients),
    }
    arrow_csv.write_csv(pa.table(people), folder / "patients.csv", _PLAIN)
    units, means, spreads, decimals = map(np.array, zip(*TESTS.values(), strict=True))
    writer = None
    for start in range(0, results, 1_000_000):
        count = min(1_000_000, results - start)
        tests = random.integers(len(TESTS), size=count)
        scales = 10.0 ** decimals[tests]
        rows = pa.table(
            {
                "patient_id": random.choice(people["patient_id"], count),
                "date": dates("2015-01-01", 4000, count),
                "test": pa.array(list(TESTS)).take(tests),
                "value": np.round(random.normal(means[tests], spreads[tests]) * scales) / scales,
                "unit": pa.array(units).take(tests),
            }
        )
        path = folder / "results.csv"
        writer = writer or arrow_csv.CSVWriter(path, rows.schema, write_options=_PLAIN)
        writer.write(rows)
    assert writer
    writer.close()


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))
