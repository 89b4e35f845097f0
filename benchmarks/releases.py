"""Each command beside an earlier release's, as whole processes that take turns.

Usage: python benchmarks/releases.py RELEASE_FOLDER WORK_FOLDER [JOB ...]
RELEASE_FOLDER holds that release's source, which runs on this environment's libraries. Tables and
models are kept in WORK_FOLDER. The jobs of `RARER` run only if they are named.
"""

import json
import multiprocessing
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from made_up import write_equation_patients, write_table
from timing import Command, Run, data_folder, side_by_side, timed

_HERE = Path(__file__).parent.parent


def numbers(path: Path, rows: int, columns: int, prevalence: float) -> None:
    """Write correlated readings with a few blanks, of which eight bear on the outcome."""
    import numpy as np
    import pandas as pd

    generator = np.random.default_rng(rows + columns)
    values = generator.normal(size=(rows, columns)) + 0.5 * generator.normal(size=(rows, 1))
    strain = values[:, :8] @ np.linspace(0.6, 0.1, 8) + 0.4 * np.maximum(values[:, 0], 0)
    strain += generator.logistic(size=rows)
    values[:, 1::5][generator.random(values[:, 1::5].shape) < 0.03] = np.nan
    frame = pd.DataFrame((50 + 10 * values).round(1)).add_prefix("x")
    frame.assign(event=1 * (strain > np.quantile(strain, 1 - prevalence))).to_csv(path, index=False)


def categories(path: Path, rows: int = 10_000, columns: int = 10, levels: int = 90) -> None:
    """Write categories, of which three bear on the outcome."""
    import numpy as np
    import pandas as pd

    generator = np.random.default_rng(levels)
    codes = generator.integers(levels, size=(rows, columns))
    strain = sum(generator.normal(0, 0.7, levels)[codes[:, at]] for at in range(3))
    frame = pd.DataFrame(codes).add_prefix("x").map("kind {}".format)
    frame.assign(event=1 * (strain + generator.logistic(size=rows) > 1)).to_csv(path, index=False)


TABLES: dict[str, Callable[[Path], object]] = {
    "3000.csv": partial(write_table, rows=3_000),
    "sites.csv": partial(write_table, rows=3_000, sites=30),
    "20000.csv": partial(write_table, rows=20_000),
    "million.csv": partial(write_table, rows=1_000_000),
    "equations.csv": partial(write_equation_patients, rows=1_000_000),
    "20000x300.csv": partial(numbers, rows=20_000, columns=300, prevalence=0.3),
    "2000x1000.csv": partial(numbers, rows=2_000, columns=1_000, prevalence=0.3),
    "categories.csv": categories,
    "rare.csv": partial(numbers, rows=1_000_000, columns=20, prevalence=0.0009),
}
_PATIENT = "age=60 sex=male sbp=150 total_cholesterol=5.5 hdl=1.2 smoker=no diabetes=no"
# Each job's rounds and its command. MODEL is the release's own default model of 3000.csv.
JOBS = {
    "cleveland": (3, "train public/processed.cleveland.data --target num --negative 0"),
    "framingham": (3, "train public/framingham.csv --target TenYearCHD"),
    "cardio": (1, "train public/cardio_train.csv --target cardio"),
    "sites": (1, "train sites.csv --target event --check-by site"),
    "compare": (1, "compare 20000x300.csv --target event"),
    "predict": (5, f"predict eq:framingham {_PATIENT} bp_treated=no"),
    "score": (3, "score MODEL million.csv"),
    "score-equation": (3, "score eq:score2:moderate equations.csv"),
    "validate": (3, "validate MODEL 20000.csv"),
}
RARER = {
    "million": (1, "train million.csv --target event"),
    "wide": (1, "train 2000x1000.csv --target event"),
    "categories": (1, "train categories.csv --target event"),
    "rare": (1, "train rare.csv --target event"),
}


def command(release: Path, work: Path, typed: str) -> Command:
    """Return the whole command by which a release runs a job, and make the files that it needs."""
    name, *words = typed.split()
    out = {"train": "trained.hfsdr", "score": "scored.csv"}.get(name)
    arguments: list[object] = [name]
    for word in words:
        if word.startswith("public/"):
            arguments.append(data_folder() / word.removeprefix("public/"))
        elif word in TABLES:
            arguments.append(made(work / word))
        elif word == "MODEL":
            arguments.append(model := work / f"{release.name}.hfsdr")
            if not model.exists():
                timed(command(release, work, "train 3000.csv --target event"))
                (work / "trained.hfsdr").rename(model)
        else:
            arguments.append(word)
    python = "env", f"--chdir={release}", sys.executable, "-m", "app.main"
    return [
        *python,
        *arguments,
        *(["--out", work / out] if out else []),
        *["--json"] * (name != "score"),
    ]


def made(path: Path) -> Path:
    """Make a table in another process, as a child's peak memory starts at its parent's size."""
    if not path.exists():
        (maker := multiprocessing.Process(target=TABLES[path.name], args=(path,))).start()
        maker.join()
    return path


def cells(run: Run) -> str:
    estimate = run.output.startswith("{") and json.loads(run.output).get("estimate")
    auc = f"{estimate['auc']['value']:.4f}" if estimate else ""
    return f"{run.seconds:.2f} | {run.processor_seconds:.2f} | {run.mebibytes:.0f} | {auc}"


def main(release: Path, work: Path, names: list[str]) -> None:
    work.mkdir(exist_ok=True)
    os.environ["HFSDR_HOME"] = str(work)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program is compiled already.
    figures = "Seconds | Processor seconds | Peak MiB | AUC"
    print(f"| Job | {figures} | The release's: {figures} | Speed | By processor |")
    print("|---" * 11 + "|")
    for name in names:
        rounds, typed = (JOBS | RARER)[name]
        commands = {"ours": command(_HERE, work, typed), "theirs": command(release, work, typed)}
        ours, theirs = side_by_side(commands, rounds).values()
        print(
            f"| {name} | {cells(ours)} | {cells(theirs)} | {theirs.seconds / ours.seconds:.2f}x "
            f"| {theirs.processor_seconds / ours.processor_seconds:.2f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:] or list(JOBS))
