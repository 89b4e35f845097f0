"""Every answer does the same as a button and as an option, and settles its question."""

import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest

from app.cli import Parser
from app.commands import inspect, score
from app.commands.table_options import audit_from, plan_from
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Severity
from hfsdr_core.scoring.lists.list_check import check_list
from hfsdr_core.scoring.lists.patient_file import look_at
from hfsdr_core.study.saved.contents import study_of
from hfsdr_core.study.saved.file import load_study, save_study
from hfsdr_core.study.saved.reopening import reopen
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table

ROWS = 160


@cache
def clinic():
    random = np.random.default_rng(4)
    age, pressure = random.integers(35, 80, ROWS), random.normal(135, 18, ROWS).round()
    smoker = 1 * (random.random(ROWS) < 0.4)
    odds = (age - 58) / 6 + (pressure - 135) / 12 + 2 * smoker - 1
    table = {"Patient no": [f"P{at:04}" for at in range(ROWS)], "age": age, "sbp": pressure}
    return pd.DataFrame(table | {"smoker": smoker, "cvd": 1 * (random.logistic(odds) > 0)})


def dates(first, step=7, written="%Y-%m-%d"):
    return pd.date_range(first, periods=ROWS, freq=f"{step}D").strftime(written)


def every(step, value, others):
    return np.where(np.arange(ROWS) % step, np.asarray(others, object), value)


def followed(table):
    return table.assign(follow_up_days=np.where(table.cvd, 100 + 9 * table.age, 1500 + table.sbp))


def visits(table):
    later = followed(table).assign(sbp=table.sbp + 4, **{"Visit date": dates("2013-01-01")})
    first = later.assign(sbp=table.sbp, follow_up_days=later.follow_up_days + 366)
    return pd.concat([first.assign(**{"Visit date": dates("2012-01-01")}), later])


TWO_WAY = [f"{1 + at % 12:02}/{1 + at // 14:02}/1960" for at in range(ROWS)]
TABLES = {
    "inverted": (lambda t: t.assign(cvd=1 - t.cvd), ""),
    "coded outcome": (lambda t: t.assign(cvd=t.cvd + 1), ""),
    "ticked outcome": (lambda t: t.assign(cvd=np.where(t.cvd, "x", "")), ""),
    "few outcomes": (lambda t: t.assign(cvd=every(5, "", t.cvd)), ""),
    "late column": (lambda t: t.assign(**{"Length of stay": t.sbp % 17, "Died": t.cvd}), ""),
    "thousands": (
        lambda t: t.assign(marker=[f"{1 + at % 9},{100 + at}" for at in range(ROWS)]),
        "",
    ),
    "noughts": (lambda t: t.assign(marker=every(4, 0, t.sbp * 3 + t.age)), ""),
    "far reading": (lambda t: t.assign(marker=every(80, 51234, t.sbp + t.age)), ""),
    "day or month": (lambda t: t.drop(columns="age").assign(DOB=TWO_WAY, Visit=dates("2015")), ""),
    "two visits": (
        lambda t: t.assign(
            **{"Visit date": dates("2010"), "Date of enrolment": dates("2008", 9)},
            **{"Last seen": dates("2019", 1)},
            cvd=np.where(t.cvd, dates("2013", 8), ""),
        ),
        "--within 5y",
    ),
    "no horizon": (followed, ""),
    "deaths": (
        lambda t: followed(t).assign(**{"Vital status": every(9, 2, [1] * ROWS)}),
        "--within 3y",
    ),
    "last visits": (visits, "--within 3y --visit last"),
    "two numbers": (lambda t: t.assign(MRN=[f"M{at // 2:05}" for at in range(ROWS)]), ""),
    "copies": (lambda t: pd.concat([t, t[:60]]).drop(columns="Patient no"), ""),
}


def arguments(command, words):
    parser = Parser()
    command.configure(parser)
    return parser.parse_args(words)


def asked(questions):
    return [each for each in questions if each.severity is not Severity.NOTE]


def is_among(question, others):
    same = (question.code, question.column, question.cause)
    return any((each.code, each.column, each.cause) == same for each in others)


@pytest.mark.parametrize("name", TABLES)
def test_an_option_gives_the_plan_of_its_button_and_settles_the_question(name, tmp_path):
    rewrite, options = TABLES[name]
    rewrite(clinic()).to_csv(path := tmp_path / "table.csv", index=False)
    table, given = read_table(path), [str(path), "--target", "cvd", *options.split()]
    plan = plan_from(arguments(inspect, given), Plan(), table)
    answers = [(each, own) for each in audit_table(table, plan).findings for own in each.answers]
    assert answers
    for question, answer in answers:
        typed = plan_from(arguments(inspect, given + shlex.split(answer.option)), Plan(), table)
        assert typed == answer.change(plan), answer.option
        assert not is_among(question, asked(audit_table(table, typed).findings)), answer.option


def todays_list():
    table = clinic()[:30].drop(columns="cvd")
    return table.assign(sex=["F", "M"] * 15, diabetes="no", bp_treated="no", bmi=20 + table.age / 9)


LISTS = {
    "no column": lambda t: t.drop(columns=["smoker", "diabetes"]),
    "two columns": lambda t: t.rename(columns={"sbp": "Systolic"}).assign(SysBP=t.sbp + 5),
    "likely words": lambda t: t.assign(bp_treated=np.where(t.smoker, "Present", "Absent")),
    "unknown word": lambda t: t.assign(diabetes=["no"] * 29 + ["ask Dr. A: soon"]),
    "other codes": lambda t: t.assign(smoker=t.smoker + 1),
    "no number": lambda t: t.assign(sbp=[*t.sbp[:20], *["refused"] * 10]),
    "only yes": lambda t: t.assign(smoker=np.where(t.smoker, "yes", "")),
    "no unit": lambda t: t.drop(columns="bmi").assign(height=170, weight=t.sbp - 10),
    "other unit": lambda t: t.assign(age=t.age * 365),
    "day or month": lambda t: t.drop(columns="age").assign(DOB=TWO_WAY[:30], Visit="2015-06-15"),
}


@pytest.mark.parametrize("name", LISTS)
def test_an_option_gives_the_matches_of_its_button_and_settles_the_question(
    name, tmp_path, monkeypatch
):
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path))
    LISTS[name](todays_list()).to_csv(path := tmp_path / "list.csv", index=False)
    file = look_at(published_model("eq:framingham-bmi"), path)
    (question,) = check_list(file, file.matches, Progress()).questions
    assert question.answers
    for answer in question.answers:
        words = ["MODEL", str(path), "--out", "OUT", *shlex.split(answer.option)]
        with score.open_scorer(file.model, arguments(score, words), []) as scorer:
            typed = list(scorer.matches)
        assert typed == list(answer.change(file.matches)), answer.option
        left = check_list(file, typed, Progress()).questions
        assert not is_among(question, left), answer.option


def test_an_accepted_question_is_kept_in_the_study(hfsdr, tmp_path):
    path, study = tmp_path / "table.csv", tmp_path / "s.hfsdr-study"
    TABLES["inverted"][0](clinic()).to_csv(path, index=False)
    train = "train", path, "--target", "cvd", "--selector", "none", "--classifiers", "lr"
    train += "--out", tmp_path / "m.hfsdr", "--save-study", study
    stopped = hfsdr(*train)
    assert stopped.code == 2 and "“cvd”" in stopped.err
    assert hfsdr(*train, *shlex.split(stopped.err.rpartition(":  ")[2])).code == 0
    codes = [
        {each["code"] for each in hfsdr("inspect", *source, "--json").json["findings"]}
        for source in ((path, "--target", "cvd"), (study,))
    ]
    assert codes[0] - codes[1] == {"outcome-inverted"}


def test_an_option_gives_the_study_of_its_button_on_a_new_export(tmp_path):
    old, new, saved = (tmp_path / name for name in ("old.csv", "new.csv", "s.hfsdr-study"))
    table = clinic().assign(glucose=clinic().sbp - 40)
    table.to_csv(old, index=False)
    audit = audit_table(read_table(old), Plan("cvd").choosing("glucose", unit="mg/dL"))
    save_study(study_of(audit), saved)
    exports = {
        "export-gone": table.rename(columns={"sbp": "upper"}),
        "export-other-scale": table.assign(glucose=(table.glucose / 18).round(2)),
        "export-new-input": table.assign(pulse=table.age + table.sbp // 9),
    }
    for code, export in exports.items():
        export.to_csv(new, index=False)
        reopened = reopen(load_study(saved), read_table(new))
        assert reopened.changes[0].code == code
        for answer in reopened.changes[0].answers:
            words = [str(saved), "--table", str(new), *shlex.split(answer.option)]
            clicked = reopen(reopened.settled(answer.change(reopened.study)), read_table(new))
            assert audit_from(arguments(inspect, words)).plan == clicked.audit.plan, answer.option
            assert code not in {each.code for each in clicked.changes}
