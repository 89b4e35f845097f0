"""Each test's latest result in the five years to the visit, in pandas. It scores nobody.

Usage: python plain_long_join.py ENGINE PATIENTS.csv RESULTS.csv JOINED.csv
It knows every header and format beforehand, and takes all units and statuses on trust.
"""

import sys

import pandas as pd

engine, patients_path, results_path, out = sys.argv[1:]
patients = pd.read_csv(patients_path, parse_dates=["visit_date"], index_col="patient_id")
results = pd.read_csv(
    results_path,
    engine=engine,
    usecols=["patient_id", "date", "test", "value"],
    **(
        {"dtype_backend": "pyarrow"}
        if engine == "pyarrow"
        else {"dtype": {"test": "category", "date": "category"}}
    ),
).astype({"patient_id": "int64", "test": "category", "value": "float64"})
if engine == "pyarrow":
    results["date"] = results.date.astype("timestamp[s][pyarrow]").astype("datetime64[s]")
else:
    results["date"] = pd.to_datetime(results.date.cat.categories).take(results.date.cat.codes)
age = (results.patient_id.map(patients.visit_date) - results.date).dt.days
results = results[age.between(0, 1826)]
keys = ["patient_id", "test"]
latest = results[results.date == results.groupby(keys).date.transform("max")]
patients.join(latest.groupby(keys).value.mean().unstack()).to_csv(out)
