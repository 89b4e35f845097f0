"""How good the default study's models are on patients that it never saw, beside its peers.

All get the same cleaned rows and folds, which are cut once and kept in WORK_FOLDER. So are the
others' risks: a peer is shown wherever the folder has them, whether or not it is run again.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import quality_tables
from quality_tables import TARGET
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit
from timing import BASELINES, Command, data_folder, timed
from xgboost import XGBClassifier

from hfsdr_core.logistic import fit_logistic, logit, sigmoid
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import PRESETS
from hfsdr_core.study.splits import split_rows
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Plan, Repeats
from hfsdr_core.tables.reader import read_table
from hfsdr_core.validation.applicable_equations import equation_risks

_OURS = "HFSDR"
_SLOW_PEERS = ("ebm", "autogluon")
_SLOW_FOLDS = 3  # they get each table's first folds only
_CONTENDERS = (_OURS, "release", "ridge", *_SLOW_PEERS)
# Of the built-in equations that framingham.csv has the inputs for, the one that was not made on it.
_EQUATION = "eq:who-lab:United States"


def _folds(repeats: int) -> RepeatedStratifiedKFold:
    return RepeatedStratifiedKFold(n_splits=3, n_repeats=repeats, random_state=1)


def _samples(count: int) -> StratifiedShuffleSplit:
    return StratifiedShuffleSplit(count, train_size=300, random_state=1)


_PARTS = {
    "cohorts": (quality_tables.prognosis_tables, _folds(3)),
    "diagnosis": (quality_tables.diagnosis_tables, _folds(1)),
    "prevention": (quality_tables.prevention_tables, _samples(12)),
    "unrelated": (quality_tables.unrelated_tables, _samples(6)),
}

Tests = Mapping[str, list[Path]]


def write_folds(part: str, work: Path) -> Tests:
    """Write each fold's training and test rows, and return each table's test files."""
    tables, splitter = _PARTS[part]
    folder, tests = work / part, {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables(work):
        tests[name] = [folder / f"{name}-{at}-test.csv" for at in range(splitter.get_n_splits())]
        folds = splitter.split(frame, frame[TARGET])
        for path, (train, test) in zip(tests[name], folds, strict=True):
            if not path.exists():
                frame.iloc[train].to_csv(_training_file(path), index=False)
                frame.iloc[test].to_csv(path, index=False)
    return tests


def contend(name: str, command: Command, tests: Tests) -> None:
    """Run a contender on the folds that it has not had."""
    if due := [path for path in _every(tests) if not _results_file(path, name).exists()]:
        files = (each for path in due for each in (_training_file(path), path))
        seconds = timed([*command, name, TARGET, *files]).processor_seconds
        print(f"\n{name} took {seconds:.0f} processor seconds for {len(due)} folds.", flush=True)


def print_figures(part: str, tests: Tests, names: Iterable[str]) -> None:
    """Print each table's mean figures, for those contenders that have had all of these folds."""
    found = {
        name: _mean_figures(name, tests)
        for name in names
        if all(_results_file(path, name).exists() for path in _every(tests))
    }
    by_figure = pd.concat(found, axis=1).swaplevel(axis=1) if found else pd.DataFrame()
    count = len(next(iter(tests.values())))
    for figure in by_figure.columns.unique(level=0):
        print_table(by_figure[figure].rename_axis(f"{part}: {figure}, {count} folds"))


def _mean_figures(name: str, tests: Tests) -> pd.DataFrame:
    folds = []
    for table, paths in tests.items():
        for path in paths:
            found = json.loads(_results_file(path, name).read_text())
            judged = _judged(pd.read_csv(path)[TARGET], found.pop("risks"))
            folds.append({"table": table} | judged | found)
    means = pd.DataFrame(folds).groupby("table", sort=False).mean()
    means.loc["Mean"] = means.mean()
    return means


def _judged(events: Iterable[int], risks: Iterable[float]) -> dict[str, float]:
    return {"AUC": roc_auc_score(events, risks), "Brier": brier_score_loss(events, risks)}


def beside_recalibration(paths: list[Path]) -> None:
    """Compare with the equation, recalibrated on the same sample, in the patients it is for."""

    def scored(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        log_odds = logit(equation_risks(published_model(_EQUATION), read_table(path)))
        known = ~np.isnan(log_odds)
        return known, log_odds[known], pd.read_csv(path)[TARGET].to_numpy()[known]

    folds = []
    for path in paths:
        _, log_odds, events = scored(_training_file(path))
        line = fit_logistic(log_odds[:, None], events, penalty=0)
        level = fit_logistic(np.empty((len(events), 0)), events, offset=log_odds)
        known, log_odds, events = scored(path)
        risks = {
            _OURS: np.array(json.loads(_results_file(path, _OURS).read_text())["risks"])[known],
            "New level": sigmoid(level.intercept + log_odds),
            "New level and slope": sigmoid(line.intercept + line.weights * log_odds),
        }
        folds += [{"by": name} | _judged(events, each) for name, each in risks.items()]
    print_table(pd.DataFrame(folds).groupby("by").mean().rename_axis(f"Beside {_EQUATION}"))


def large_table() -> None:
    path = data_folder() / "cardio_train.csv"
    cohort = audit_table(read_table(path), Plan("cardio")).cohort()
    published = audit_table(read_table(path), Plan("cardio", repeats=Repeats.REMOVE)).cohort()
    seeds = []
    for seed in range(5):
        settings = replace(PRESETS["default"].settings, seed=seed)
        card, split = run_study(cohort, settings).recommended.card, split_rows(cohort, settings)
        yardstick = XGBClassifier(n_estimators=200, max_depth=4, learning_rate=0.06, n_jobs=1)
        yardstick.fit(cohort.values[split.training], cohort.events[split.training])
        risks = yardstick.predict_proba(cohort.values[split.held_out])[:, 1]
        theirs = roc_auc_score(cohort.events[split.held_out], risks)
        paper = run_study(published, replace(PRESETS["paper"].settings, seed=seed)).recommended.card
        seeds.append(
            {
                "Inputs": len(card.inputs),
                "Held-out AUC": card.evidence.auc.value,
                "XGBoost on all": theirs,
                "Gap": theirs - card.evidence.auc.value,
                "Paper preset's accuracy": paper.evidence.at(paper.threshold).accuracy.value,
            }
        )
    table = pd.DataFrame(seeds).rename_axis("Seed")
    table.loc["Mean"] = table.mean()
    print_table(table)


def print_table(table: pd.DataFrame) -> None:
    print(f"\n| {' | '.join([str(table.index.name), *table.columns])} |")
    print("|---" * (table.shape[1] + 1) + "|")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(f'{cell:g}' for cell in np.round(row, 4))} |", flush=True)


def _every(tests: Tests) -> list[Path]:
    return [path for paths in tests.values() for path in paths]


def _training_file(test: Path) -> Path:
    return test.with_name(test.name.replace("-test", "-train"))


def _results_file(test: Path, contender: str) -> Path:
    return test.with_suffix(f".{contender}.json")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK_FOLDER")
    parser.add_argument("--parts", nargs="+", choices=[*_PARTS, "large"])
    parser.add_argument("--release", metavar="FOLDER", help="a checkout of an earlier release")
    for peer in _SLOW_PEERS:
        parser.add_argument(f"--{peer}", metavar="PYTHON", help="a Python that has this peer")
    parser.add_argument("--others", action="store_true", help="do not run HFSDR itself again")
    return parser.parse_args()


def main() -> None:
    given = _arguments()
    study, peers = BASELINES / "default_study.py", BASELINES / "peers.py"
    commands: dict[str, Command] = {"ridge": [sys.executable, peers]}
    if not given.others:
        commands[_OURS] = [sys.executable, study]
    if given.release:
        commands["release"] = ["env", f"PYTHONPATH={given.release}", sys.executable, study]
    slow = {name: [python, peers] for name in _SLOW_PEERS if (python := getattr(given, name))}
    for part in given.parts or [*_PARTS, "large"]:
        if part == "large":
            large_table()
            continue
        tests = write_folds(part, given.work)
        first = {table: paths[:_SLOW_FOLDS] for table, paths in tests.items()}
        for path in [] if given.others else _every(tests):
            _results_file(path, _OURS).unlink(missing_ok=True)
        for name, command in (commands | slow).items():
            contend(name, command, first if name in slow else tests)
        print_figures(part, tests, _CONTENDERS)
        had = (_results_file(_every(first)[-1], name).exists() for name in _SLOW_PEERS)
        if first != tests and any(had):
            print_figures(part, first, _CONTENDERS)
        if part == "prevention" and _results_file(tests["Framingham"][0], _OURS).exists():
            beside_recalibration(tests["Framingham"])


if __name__ == "__main__":
    main()
