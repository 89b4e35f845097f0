"""A million results joined to 100,000 patients, beside a script: python benchmarks/joining.py

Both are whole processes that read two CSV files, take each test's latest result up to the visit,
and derive age, pressures, BMI, eGFR and the diagnoses. HFSDR also works out what every column
is, and is timed again with its whole audit. The results are compared, and then the same job is
watched in the window.
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import BASELINES, HFSDR, side_by_side, timed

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
prepare(read_table(pathlib.Path(sys.argv[1])), Plan(joins=(Join(sys.argv[2]),))).check()
"""


def time_commands(patients: Path, results: Path) -> None:
    script = sys.executable, BASELINES / "plain_join.py", patients, results
    ours = HFSDR, "inspect", patients, "--join", results
    commands = {
        "script": script,
        "HFSDR": (sys.executable, "-c", PREPARE, patients, results),
        "HFSDR, as installed": (sys.executable, "-c", NO_PANDAS + PREPARE, patients, results),
        "HFSDR, with the audit": ours,
    }
    runs = side_by_side(commands, rounds=5)
    print("| By | Seconds | Processor seconds | Peak MiB |\n|---|---|---|---|")
    for name, run in runs.items():
        figures = f"{run.seconds:.2f} | {run.processor_seconds:.2f} | {run.mebibytes:.0f}"
        print(f"| {name} | {figures} |", flush=True)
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
        maker = Path(__file__).with_name("made_up_export.py")
        timed([sys.executable, maker, scratch, PATIENTS, RESULTS])
        files = Path(scratch, "patients.csv"), Path(scratch, "results.csv")
        time_commands(*files)
        watch_window(*files)
