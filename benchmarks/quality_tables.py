"""The public tables on which quality is measured, cleaned and cut into folds for all contenders."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes
from timing import data_folder

from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table

TARGET = "outcome"

_HORIZON_DAYS = {
    "colon": 1826,
    "divat2": 1826,
    "follic": 1826,
    "gbsg2": 1095,
    "leuksurv": 365,
    "lung": 365,
    "melanoma": 1826,
    "ova": 730,
    "pbc3": 730,
}
_DIAGNOSED = {
    "Cleveland": ("processed.cleveland.data", Plan("num", negative=("0",))),
    "Hungarian": ("processed.hungarian.data", Plan("num", negative=("0",))),
    "VA": ("processed.va.data", Plan("num", negative=("0",))),
    "Framingham": ("framingham.csv", Plan("TenYearCHD")),
    "Z-Alizadeh Sani": ("Z-Alizadeh_sani_dataset.xlsx", Plan("Cath", positive=("Cad",))),
    "Arrhythmia": ("arrhythmia.data", Plan("column_280", negative=("1",))),
}


def prognosis_tables(work: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield ten cohorts, each with the patients whose state at its horizon is known."""
    failure = pd.read_csv(data_folder() / "heart_failure.csv")
    failure = failure.rename(columns={"Time": "follow_up_days", "Death_Event": "event"})
    cohorts = {"heart failure": (failure, 90)} | {
        name: (pd.read_csv(data_folder() / "follow_up" / f"{name}.csv"), days)
        for name, days in _HORIZON_DAYS.items()
    }
    for name, (frame, days) in cohorts.items():
        yield name, _cleaned_frame(_at_horizon(frame, days), work)


def prevention_tables(work: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield two cohorts of the kind that the published equations are for."""
    yield "Framingham", _cleaned(data_folder() / "framingham.csv", Plan("TenYearCHD"))
    yield "Stroke", _cleaned_frame(_stroke().rename(columns={"stroke": TARGET}), work)


def unrelated_tables(work: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield tables with the equations' inputs, and outcomes that the equations are not about."""
    framingham = pd.read_csv(data_folder() / "framingham.csv").drop(columns="TenYearCHD").dropna()
    stroke = _stroke().drop(columns="stroke")
    for name, frame, column, values in (
        ("Schooling", framingham, "education", (3, 4)),
        ("Fast pulse", framingham, "heartRate", range(80, 250)),
        ("Self-employed", stroke, "work_type", ("Self-employed",)),
        ("Town", stroke, "Residence_type", ("Urban",)),
    ):
        outcome = {TARGET: frame[column].isin(values).astype(int)}
        yield name, _cleaned_frame(frame.drop(columns=column).assign(**outcome), work)


def _stroke() -> pd.DataFrame:
    """Return the patients of 30 or over, as children would make any model look good."""
    return pd.read_csv(data_folder() / "stroke.csv").query("age >= 30")


def _at_horizon(frame: pd.DataFrame, days: int) -> pd.DataFrame:
    followed, event = frame.pop("follow_up_days"), frame.pop("event") == 1
    frame[TARGET] = (event & (followed <= days)).astype(int)
    return frame[event | (followed >= days)]


def diagnosis_tables(work: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield eight tables that come with a yes/no outcome."""
    for name, (file, plan) in _DIAGNOSED.items():
        yield name, _cleaned(data_folder() / file, plan)
    cancer = load_breast_cancer(as_frame=True).frame
    diabetes = load_diabetes(as_frame=True, scaled=False).frame
    diabetes["target"] = (diabetes["target"] > diabetes["target"].median()).astype(int)
    for name, frame in (("Breast cancer", cancer), ("Diabetes", diabetes)):
        yield name, _cleaned_frame(frame.rename(columns={"target": TARGET}), work)


def _cleaned_frame(frame: pd.DataFrame, work: Path) -> pd.DataFrame:
    frame.to_csv(work / "table.csv", index=False)
    return _cleaned(work / "table.csv", Plan(TARGET, positive=("1",)))


def _cleaned(path: Path, plan: Plan) -> pd.DataFrame:
    """Return the table as the audit leaves it, so that the peers gain from the audit too."""
    cohort = audit_table(read_table(path), plan).cohort()
    frame = pd.DataFrame(cohort.values, columns=[each.name for each in cohort.measurements])
    for each in cohort.measurements:
        if each.levels:
            codes = frame[each.name].fillna(-1).astype(int)
            frame[each.name] = pd.Categorical.from_codes(
                codes, [level.value for level in each.levels]
            )
    return frame.assign(**{TARGET: cohort.events.astype(int)})
