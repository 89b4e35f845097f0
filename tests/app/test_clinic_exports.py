"""Exports as clinics lay them out, on which a plausible reading gives a wrong model."""

import numpy as np
import pandas as pd
import pytest

from tests.followed import followed_patients, with_dates, with_time

PATIENTS = followed_patients(900, losses=0.05)
ILL = PATIENTS.status == 1
NUMBERS = 500_000 + np.random.default_rng(0).choice(400_000, 900, replace=False)


@pytest.fixture
def train(hfsdr, tmp_path):
    def run(table, *options):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "own.csv", index=False)
            table = tmp_path / "own.csv"
        quick = "--classifiers", "additive", "--set", "folds=3", "--json"
        return hfsdr("train", table, *options, *quick, "--out", tmp_path / "m.hfsdr")

    return run


@pytest.fixture
def used(hfsdr, tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "own.csv", index=False)
        columns = hfsdr("inspect", tmp_path / "own.csv", *options, "--json").json["columns"]
        return {each["name"] for each in columns if each["used"]}

    return run


@pytest.mark.parametrize("kind", ["blank", "zero", "date"])
def test_follow_up_that_runs_on_after_the_event_ends_at_it(train, kind):
    plain, dated = with_time(PATIENTS), with_dates(PATIENTS)
    when = {
        "blank": {"days_to_event": PATIENTS.follow_up_days.where(ILL)},
        "zero": {"time to event (days)": PATIENTS.follow_up_days * ILL},
        "date": dated[["Visit date", "Event date"]],
    }[kind]
    longer = plain.assign(follow_up_days=plain.follow_up_days.mask(ILL, 2922), **when)
    right, found = (train(t, "--target", "event", "--within", "5y").json for t in (plain, longer))
    assert found["follow_up"]["events"] == right["follow_up"]["events"]
    assert found["follow_up"]["observed_risk"] == pytest.approx(
        right["follow_up"]["observed_risk"], abs=0.005
    )


def test_a_stay_after_the_event_is_not_the_time_to_it(train):
    plain = with_time(PATIENTS)
    stays = plain.assign(**{"ICU days": (1 + PATIENTS.age % 9).where(ILL)})
    right, found = (train(t, "--target", "event", "--within", "5y").json for t in (plain, stays))
    assert found["follow_up"] == right["follow_up"]


def test_follow_up_under_an_unknown_header_is_no_input_but_a_protective_reading_is(used):
    random = np.random.default_rng(0)
    entered = random.uniform(3, 12, 900)
    onset = random.exponential(25, 900)
    ill = onset < entered
    table = PATIENTS[["age", "sbp"]].assign(
        tapahtuma=1 * ill,
        seuranta=np.minimum(onset, entered).round(1),
        imusolut=random.lognormal(0.5 - 0.6 * ill, 0.7).round(2),
    )
    assert used(table, "--target", "tapahtuma") == {"age", "sbp", "imusolut"}


def test_an_age_at_the_end_of_follow_up_is_no_input_but_one_at_diagnosis_is(used):
    sooner = np.random.default_rng(0).integers(0, 12, 900) + 4 * ILL
    table = with_time(PATIENTS).assign(
        ika_lopussa=(PATIENTS.age + PATIENTS.follow_up_days / 365.25).astype(int),
        onset=PATIENTS.age - sooner,
    )
    found = used(table, "--target", "event", "--within", "5y")
    assert found == {"age", "sbp", "site", "onset"}


def test_an_answer_that_rules_out_the_event_is_no_input(used):
    table = with_time(followed_patients(1500, deaths=0.015, losses=0.05))
    table = table.assign(tila=table.pop("died").map({1: "K", 0: "E"}))
    assert used(table, "--target", "event", "--within", "ever") == {"age", "sbp", "site"}


def test_an_earlier_visit_and_an_exercise_time_are_no_follow_up(train):
    visit = np.datetime64("2020-01-01") + np.arange(900)
    minutes = (np.random.default_rng(0).normal(8, 2, 900) - ILL).round(1)
    table = PATIENTS[["age", "sbp"]].assign(
        event=1 * ILL, visit_date=visit, last_visit=visit - 200, exercise_time=minutes
    )
    table.loc[0, "exercise_time"] = 1
    assert "exercise_time" in train(table, "--target", "event").json["model"]["inputs"]


def test_every_layout_of_the_living_gives_the_same_risk(train):
    patients = followed_patients(900, deaths=0.04)
    dated = with_dates(patients)
    right = train(dated, "--target", "Event date", "--within", "5y").json["follow_up"]
    never = dated.replace("", "2099-12-31")
    assert train(never, "--target", "Event date", "--within", "5y").json["follow_up"] == right
    causes = patients[["age", "sbp", "follow_up_days"]].assign(
        cause=patients.status.map({0: "", 1: "I21", 2: "C34"})
    )
    options = "--target", "cause", "--positive", "I21", "--competing", "cause=C34"
    found = train(causes, *options, "--within", "5y").json["follow_up"]
    assert found == pytest.approx(right, abs=0.005)


def test_patient_numbers_stay_out_when_only_one_visit_of_each_is_left(used):
    once = with_time(PATIENTS).drop(columns="follow_up_days").assign(IPP=NUMBERS)
    visits = pd.concat(once.assign(visit=k, sbp=once.sbp + 3 * k) for k in range(3))
    visits = visits.sample(frac=1, random_state=0)
    for choice in (("--visit", "first"), ("--where", "visit=1")):
        assert "IPP" not in used(visits, "--target", "event", *choice)


def test_numbers_that_never_repeat_in_a_narrow_range_are_no_readings(used):
    numbers = 20_000 + np.random.default_rng(0).choice(9000, 900, replace=False)
    table = PATIENTS[["age", "sbp"]].assign(IPP=numbers, event=1 * ILL)
    assert used(table, "--target", "event") == {"age", "sbp"}


def test_a_joined_sheet_may_come_first_and_name_its_key_otherwise(train, hfsdr, tmp_path):
    path, study = tmp_path / "export.xlsx", tmp_path / "s.hfsdr-study"
    with pd.ExcelWriter(path) as book:
        tests = pd.DataFrame({"Fall": NUMBERS, "sbp": PATIENTS.sbp})
        tests.to_excel(book, sheet_name="Tests", index=False)
        people = pd.DataFrame({"Patient ID": NUMBERS, "age": PATIENTS.age, "event": 1 * ILL})
        people.to_excel(book, sheet_name="People", index=False)
    found = train(
        path, "--target", "event", "--join", "Tests", "--on", "Fall", "--save-study", study
    )
    assert found.json["model"]["inputs"] == ["age", "sbp"]
    assert train(study).json["model"] == found.json["model"]
    assert "same table" in hfsdr("validate", tmp_path / "m.hfsdr", path).err
    hfsdr("score", tmp_path / "m.hfsdr", path, "--out", tmp_path / "scored.csv")
    assert pd.read_csv(tmp_path / "scored.csv").risk.count() == 900


def test_validation_joins_by_the_date_that_training_did(train, hfsdr, tmp_path):
    people = pd.DataFrame({"MRN": NUMBERS, "event": 1 * ILL})
    people["Seen"] = np.datetime64("2020-03-15") + np.arange(900)
    people.assign(sbp=PATIENTS.sbp, Taken=people.Seen)[["MRN", "Taken", "sbp"]].to_csv(
        tmp_path / "tests.csv", index=False
    )
    people, join = people.assign(age=PATIENTS.age), ("--join", tmp_path / "tests.csv")
    assert train(people[:500], "--target", "event", "--start", "Seen", *join).code == 0
    people[500:].to_csv(tmp_path / "later.csv", index=False)
    later = hfsdr("validate", tmp_path / "m.hfsdr", tmp_path / "later.csv", *join, "--json")
    assert later.json["rows"] == 400


def test_files_may_be_joined_in_another_order_than_in_training(train, hfsdr, tmp_path):
    people = pd.DataFrame({"MRN": NUMBERS, "age": PATIENTS.age, "event": 1 * ILL})
    tests, codes = tmp_path / "tests.csv", tmp_path / "codes.csv"
    people[["MRN"]].assign(test="SBP", value=PATIENTS.sbp, unit="mmHg").to_csv(tests, index=False)
    diagnosed = people[["MRN"]][PATIENTS.site == "south"]
    items = [
        diagnosed.assign(ICD="E11"),
        diagnosed[::3].assign(ICD="J45"),
        diagnosed[::4].assign(ICD="M54"),
    ]
    pd.concat(items).to_csv(codes, index=False)
    trained = train(people[::2], "--target", "event", "--join", tests, "--join", codes)
    assert {"SBP", "diabetes"} <= set(trained.json["model"]["inputs"])
    assert "Caution" not in trained.err
    people[1::2].to_csv(tmp_path / "others.csv", index=False)
    found, given = [], (tmp_path / "m.hfsdr", tmp_path / "others.csv")
    for first, second in ((tests, codes), (codes, tests)):
        joins = "--join", first, "--join", second
        hfsdr("score", *given, *joins, "--out", tmp_path / "scored.csv")
        auc = hfsdr("validate", *given, *joins, "--json").json["estimate"]["auc"]
        found.append((auc, pd.read_csv(tmp_path / "scored.csv").risk.tolist()))
    assert found[0] == found[1]


def test_both_tables_of_a_recalibrated_model_can_be_left_out(train, hfsdr, tmp_path):
    people = PATIENTS[["age", "sbp"]].assign(MRN=NUMBERS, event=1 * ILL)
    own, second, everyone = (tmp_path / f"{name}.csv" for name in ("own", "second", "everyone"))
    people[300:600].to_csv(second, index=False)
    people.to_csv(everyone, index=False)
    train(people[:300], "--target", "event")
    hfsdr("validate", tmp_path / "m.hfsdr", second, "--recalibrate", tmp_path / "new.hfsdr")
    validate = "validate", tmp_path / "new.hfsdr", everyone, "--json", "--except", own
    assert hfsdr(*validate).code == 2
    found = hfsdr(*validate, "--except", second).json
    assert (found["rows"], found["independence"]) == (300, "left-out")


def test_the_latest_patients_are_judged_though_the_last_fifth_never_reach_the_horizon(train):
    entered = np.random.default_rng(0).integers(0, 3000, 900)
    left = 3300 - entered
    table = with_time(PATIENTS).assign(
        enrolled=np.datetime64("2012-01-01") + entered,
        event=1 * (ILL & (PATIENTS.follow_up_days <= left)),
        follow_up_days=np.minimum(PATIENTS.follow_up_days, left),
    )
    options = "--target", "event", "--within", "3y", "--check-by", "enrolled"
    (latest,) = train(table, *options).json["checked_by"]
    assert 180 < latest["rows"] < 500
    assert latest["auc"]["low"] > 0.5


def test_risks_that_count_from_last_visits_get_a_caution(hfsdr, tmp_path):
    once = with_dates(PATIENTS).drop(columns="Date of death").assign(MRN=NUMBERS)
    pd.concat([once.assign(**{"Visit date": "2007-01-01"}), once]).to_csv(
        tmp_path / "own.csv", index=False
    )
    for visit in ("first", "last"):
        options = "--target", "Event date", "--within", "5y", "--visit", visit, "--json"
        findings = hfsdr("inspect", tmp_path / "own.csv", *options).json["findings"]
        assert any("last visits" in each["message"] for each in findings) == (visit == "last")
