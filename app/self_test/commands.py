"""The commands, from the default study to its risks and its report."""

import csv
import json

from app.self_test.trial import Trial, command, expect, expect_near
from hfsdr_core.model.file import load_model
from hfsdr_core.tables.reader import read_table
from resources.bundled import SAMPLE, SAMPLE_TARGET

_DEFAULT_AUC, _PREVALENCE = 0.89, 139 / 303
_TABLE = SAMPLE, "--target", SAMPLE_TARGET


def check_default_study(trial: Trial) -> str:
    auc = load_model(trial.model_path).card.evidence.auc.value
    expect_near("the AUC", auc, _DEFAULT_AUC, 0.03)
    return f"AUC {auc:.3f}"


def check_scoring(trial: Trial) -> str:
    for name in ("scored.csv", "scored.xlsx"):
        command("score", trial.model_path, SAMPLE, "--out", trial.folder / name)
    rows = list(csv.DictReader((trial.folder / "scored.csv").read_text("utf-8-sig").splitlines()))
    risks = [float(row["risk"]) for row in rows]
    expect_near("the mean risk", sum(risks) / len(risks), _PREVALENCE, 0.03)
    workbook = read_table(trial.folder / "scored.xlsx")
    in_workbook = float(workbook.cell(0, workbook.names.index("risk")))
    expect_near("the workbook's first risk", in_workbook, risks[0], 1e-6)

    needed = load_model(trial.model_path).measurements
    readings = [f"{each.name}={rows[0][each.name]}" for each in needed]
    patient = json.loads(command("predict", trial.model_path, *readings, "--json"))
    expect_near("one patient's risk", patient["risk"], risks[0], 1e-6)
    shares = patient["baseline"] + sum(patient["contributions"].values())
    expect_near("the sum of the shares", shares, patient["risk"], 1e-5)
    return "a list and one patient agree"


def check_other_commands(trial: Trial) -> str:
    inspected = json.loads(command("inspect", *_TABLE, "--json"))
    expect(inspected["rows"] == len(trial.cohort.events), "inspect counts other rows")
    header, *rows = SAMPLE.read_text("utf-8").splitlines()
    own, others, model = (trial.folder / name for name in ("own.csv", "others.csv", "half.hfsdr"))
    for path, half in ((own, rows[::2]), (others, rows[1::2])):
        path.write_text("\n".join([header, *half]), "utf-8")
    command("train", own, *_TABLE[1:], "--selector", "none", "--classifiers", "lr", "--out", model)
    validated = json.loads(command("validate", model, others, "--json"))
    expect_near("the validated AUC", validated["estimate"]["auc"]["value"], _DEFAULT_AUC, 0.05)
    choice = "--selectors", "anova,lasso", "--classifiers", "lr,nb"
    for cell in json.loads(command("compare", *_TABLE, *choice, "--json"))["results"]:
        expect_near("a compared AUC", cell["auc"], _DEFAULT_AUC, 0.05)
    return "inspect, validate, compare"


def check_report(trial: Trial) -> str:
    path = trial.folder / "report.pdf"
    command("report", trial.model_path, "--out", path)
    content = path.read_bytes()
    expect(content.startswith(b"%PDF") and b"%%EOF" in content[-32:], "the PDF is not whole")
    expect(b"/FontFile" in content and b"/Image" in content, "the PDF lacks its text or plots")
    pages = content.count(b"/Type /Page\n")
    expect(pages > 1, "the PDF is too short")
    return f"{pages} pages"
