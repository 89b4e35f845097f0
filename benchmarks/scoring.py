"""`hfsdr score` beside an analyst's script, as whole processes: python benchmarks/scoring.py

The patients are drawn at random from cardio_train.csv. The script runs 200 trees on all 11
measurements, so HFSDR is timed with XGBoost on all 11 as well as with its recommended model.
"""

import random
import sys
import tempfile
from pathlib import Path

from timing import BASELINES, HFSDR, Run, data_folder, side_by_side, timed

PLAIN = sys.executable, BASELINES / "plain_score.py"
MODELS = {"recommended": (), "XGBoost, 11 inputs": ("--selector", "none", "--classifiers", "xgb")}
SYSTOLIC = 5  # its column


def write_patients(path: Path, lines: list[str], rows: int, flaw: str | None = None) -> Path:
    """With a `flaw`, one patient in five has it in place of the systolic pressure."""
    generator = random.Random(0)
    with path.open("w") as file:
        file.write(lines[0] + "\n")
        for row in range(rows):
            cells = lines[generator.randrange(1, len(lines))].split(",")
            cells[0] = str(row)
            if flaw is not None and row % 5 == 0:
                cells[SYSTOLIC] = flaw
            file.write(",".join(cells) + "\n")
    return path


def report(job: str, runs: dict[str, Run]) -> None:
    for name, run in runs.items():
        ratio = f"{runs['script'].seconds / run.seconds:.1f}x" if "script" in runs else ""
        print(f"| {job} | {name} | {run.seconds:.2f} | {run.mebibytes:.0f} | {ratio} |", flush=True)


def main(folder: Path) -> None:
    lines = (data_folder() / "cardio_train.csv").read_text().replace(";", ",").splitlines()
    training, out = folder / "training.csv", folder / "scored.csv"
    training.write_text("\n".join(lines))
    timed([*PLAIN, "fit", training, "cardio", folder / "script.joblib"])
    for name, options in MODELS.items():
        model = folder / f"{name}.hfsdr"
        timed([HFSDR, "train", training, "--target", "cardio", "--out", model, *options])

    print("| Job | By | Seconds | Peak MiB | Speed against the script |\n|---|---|---|---|---|")
    for job, rows, flaw in (
        ("5,000 rows", 5_000, None),
        ("a million rows", 1_000_000, None),
        ("a million rows, a fifth with a blank", 1_000_000, ""),
        ("a million rows, a fifth impossible", 1_000_000, "1400"),
        ("a million rows, a fifth unusual", 1_000_000, "290"),
        ("ten million rows", 10_000_000, None),
    ):
        patients = write_patients(folder / "patients.csv", lines, rows, flaw)
        commands = {
            name: [HFSDR, "score", folder / f"{name}.hfsdr", patients, "--out", out]
            for name in MODELS
        }
        # The last job is compared with HFSDR's own million rows: the script holds them all.
        if rows <= 1_000_000:
            commands = {
                "script": [*PLAIN, "score", folder / "script.joblib", patients, out]
            } | commands
        report(job, side_by_side(commands, rounds=3 if rows <= 1_000_000 else 1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
