"""A million results joined to 100,000 patients, beside a script: python benchmarks/joining.py

Both are whole processes that read two CSV files, take each test's latest result up to the visit,
and derive age, pressures, BMI, eGFR and the diagnoses. HFSDR also works out what every column
is, and is timed again with its whole audit. The results are compared, and then the same job is
watched in the window.

With `size [RESULTS]`, twelve million results are joined and the patients scored, beside a script
that only joins. Past twenty million the script is not run, as it holds every row.
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import BASELINES, HFSDR, Run, side_by_side, timed

PATIENTS, RESULTS = 100_000, 1_000_000
OUTCOME = "--target", "Event date", "--within", "5y", "--competing", "Date of death"
# Arrow imports pandas wherever it finds it. The installers leave it out.
NO_PANDAS = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
"""
PREPARE = """
import sys, pathlib
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.prepare import prepare
from hfsdr_core.tables.reader import read_table
plan = Plan(joins=(Join(sys.argv[2], within_days=36500),))
prepare(read_table(pathlib.Path(sys.argv[1])), plan).check()
"""


def time_commands(patients: Path, results: Path) -> None:
    script = sys.executable, BASELINES / "plain_join.py", patients, results
    ours = HFSDR, "inspect", patients, "--join", results, "--join-within", "ever"
    commands = {
        "script": script,
        "HFSDR": (sys.executable, "-c", PREPARE, patients, results),
        "HFSDR, as installed": (sys.executable, "-c", NO_PANDAS + PREPARE, patients, results),
        "HFSDR, with the audit": ours,
    }
    print_runs(side_by_side(commands, rounds=5))
    theirs, cohort = patients.with_name("script.csv"), patients.with_name("cohort.csv")
    timed([*script, theirs])
    timed([*ours, *OUTCOME, "--export", cohort])
    check_agreement(theirs, cohort)


def check_agreement(theirs: Path, cohort: Path) -> None:
    import numpy as np
    import pandas as pd

    ours = pd.read_csv(cohort, index_col="Patient no")
    script = pd.read_csv(theirs, index_col="Patient no").loc[ours.index]
    for name in ("Total cholesterol", "HDL cholesterol", "Creatinine", "Sodium", "Systolic"):
        own = ours.filter(regex=f"(?i)^{name}").iloc[:, 0]
        np.testing.assert_allclose(own, script[name], err_msg=name)
    print(f"The joined results agree for all {len(ours):,} patients.")


def time_size(folder: Path, results: int) -> None:
    timed(
        [sys.executable, Path(__file__).with_name("made_up_results.py"), folder, PATIENTS, results]
    )
    files, ours, theirs = (
        (folder / "patients.csv", folder / "results.csv"),
        folder / "ours.csv",
        folder / "theirs.csv",
    )
    score = HFSDR, "score", "eq:who-lab:Kenya", files[0], "--join", files[1], "--out", ours
    commands = {"HFSDR, joining and scoring": score}
    for engine in ("c", "pyarrow") if results <= 20_000_000 else ():
        script = sys.executable, BASELINES / "plain_long_join.py", engine, *files, theirs
        commands[f"pandas with its {engine} reader, only joining"] = script
    print_runs(side_by_side(commands, rounds=1))
    if theirs.exists():
        import numpy as np
        import pandas as pd

        script, own = (pd.read_csv(each, index_col="patient_id") for each in (theirs, ours))
        tests = script.columns[5:]
        np.testing.assert_allclose(own[tests], script[tests], atol=1e-5)
        print(f"All {len(tests)} tests agree for all {len(own):,} patients.")


def print_runs(runs: dict[str, Run]) -> None:
    print("| By | Seconds | Processor seconds | Peak MiB |\n|---|---|---|---|")
    for name, run in runs.items():
        figures = f"{run.seconds:.2f} | {run.processor_seconds:.2f} | {run.mebibytes:.0f}"
        print(f"| {name} | {figures} |", flush=True)


def watch_window(patients: Path, results: Path) -> None:
    from window import Watch

    from ui.application import create_application
    from ui.responsiveness import Housekeeper
    from ui.window import MainWindow

    application = create_application()
    window = MainWindow()
    Housekeeper(application)
    window.show()
    watch = Watch(window)
    watch.run(window.load_in_background)
    page = window.open_page("data")
    actions = {
        "Open the patients": lambda: page.open_table(patients),
        "Show the files": lambda: page.steps.open("files"),
        "Join the results": lambda: page.files.join_path(results),
        "Show the patients": lambda: page.steps.open("patients"),
        "Add a condition": page.patients.proposal.click,
        "Show the columns": lambda: page.steps.open("columns"),
        "Show the preview": lambda: page.steps.open("preview"),
    }
    print("\n| In the window | Seconds | Longest stall (of which work), ms |\n|---|---|---|")
    for name, action in actions.items():
        seconds, stall = watch.run(action)
        print(f"| {name} | {seconds:.2f} | {stall} |", flush=True)
    window.workspace.jobs.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HFSDR_HOME=scratch, PYSIDE6_OPTION_LAZY="0")  # as the program does
        if sys.argv[1:2] == ["size"]:
            time_size(Path(scratch), int(sys.argv[2]) if sys.argv[2:] else 12_000_000)
            sys.exit()
        maker = Path(__file__).with_name("made_up_export.py")
        timed([sys.executable, maker, scratch, PATIENTS, RESULTS])
        files = Path(scratch, "patients.csv"), Path(scratch, "results.csv")
        time_commands(*files)
        watch_window(*files)
