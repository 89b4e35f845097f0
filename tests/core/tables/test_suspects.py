"""Columns from the future are left out and asked about together; strong risk factors are not."""

from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.model.wording import cautions
from hfsdr_core.questions import Severity, typed
from hfsdr_core.tables.confirmation import unconfirmed, with_confirmed
from hfsdr_core.tables.plan import Plan, Use
from tests.clinic import clinic_model
from tests.visits import visits

EVER = Plan("ill", within="ever")


def suspects(audit):
    return [each.name for each in audit.columns if each.too_late]


def report(audit, name):
    return next(each for each in audit.columns if each.name == name)


def tied(table, among_ill, among_well, seed=0):
    chances = np.where(table["ill"], among_ill, among_well)
    return 1 * (np.random.default_rng(seed + 7).random(len(chances)) < chances)


@pytest.mark.parametrize("rows", [250, 3000])
@pytest.mark.parametrize(
    "names",
    [
        ("ANGINA", "TIMEAP", "AF", "TIMEAF"),
        ("e1", "z1", "e2", "z2"),
        ("gout", "gout_days", "b", "c"),
    ],
    ids=lambda names: names[0],
)
def test_a_column_with_its_own_time_is_an_outcome(audited, rows, names):
    table, random = visits(rows, 1)[0], np.random.default_rng(3)
    end = random.integers(900, 4000, rows)
    for event, time in (names[:2], names[2:]):
        table[event] = tied(table, 0.3, 0.2, seed=len(table))
        table[time] = np.where(table[event], (end * random.random(rows)).astype(int), end)
    audit = audited(table, EVER)
    assert set(names) - {r.name for r in audit.columns if r.used} == set(names)
    assert {names[0], names[2]} <= set(suspects(audit))
    assert [each.column for each in audit.findings if each.severity is not Severity.NOTE] == [None]


@pytest.mark.parametrize("rows", [400, 3000])
@pytest.mark.parametrize(
    ("among_ill", "among_well", "suspected"),
    [(0.7, 0.04, False), (0.99, 0.01, True), (0.5, 0, True)],
)
def test_a_strong_link_is_no_evidence_short_of_giving_it_away(
    audited, rows, among_ill, among_well, suspected
):
    table = visits(rows, 1)[0]
    table["x"] = tied(table, among_ill, among_well)
    assert suspects(audited(table)) == ["x"] * suspected
    assert report(audited(table, Plan("ill").choosing("x", use=Use.OFFER)), "x").used


@pytest.mark.parametrize(("after", "late"), [(-30, []), (0, []), (200, ["LDL (mg/dL)"])])
def test_a_reading_that_is_dated_after_the_prediction(audited, patients, after, late):
    visit = np.datetime64("2020-01-01") + np.arange(300)
    table = patients | {"seen": visit, "LDL (mg/dL)": 90 + np.arange(300) % 70}
    table["Fecha de LDL"] = visit + after * (np.arange(300) % 2)
    assert suspects(audited(table, replace(EVER, start="seen"))) == late


def test_a_confirmation_lapses_with_its_date_of_prediction(audited, patients):
    days = np.datetime64("2020-01-01") + np.arange(300)
    table = patients | {"Visit date": days, "Referred": days - 40}
    plan = with_confirmed(EVER, audited(table, EVER), ["age", "sbp"])
    for start, left in ((None, []), ("Visit date", []), ("Referred", ["age", "sbp"])):
        audit = audited(table, replace(plan, start=start))
        assert unconfirmed(["age", "sbp"], audit) == left
    plan = with_confirmed(audit.plan, audit, ["age"])
    assert unconfirmed(["age", "sbp"], audited(table, plan)) == ["sbp"]


def test_each_answer_about_the_suspects_settles_the_question(audited, patients):
    table = patients | {"Tod": np.arange(300) % 7 // 6, "FEVI al alta": 30 + np.arange(300) % 31}
    (question,) = (each for each in audited(table, EVER).findings if each.code == "too-late")
    assert question.answers[0].option == typed(["--allow", "Tod,FEVI al alta"])
    for answer, used in zip(question.answers, (True, False), strict=True):
        audit = audited(table, answer.change(EVER))
        assert report(audit, "Tod").used == report(audit, "FEVI al alta").used == used
        assert "too-late" not in [each.code for each in audit.findings]


@pytest.mark.parametrize(
    ("name", "late"),
    [
        ("DURATION OF STAY", True),
        ("Beobachtungsdauer (Tage)", True),
        ("Verweildauer", True),
        ("ICU days", True),
        ("durée de séjour", True),
        ("diabetes duration (years)", False),
        ("QRS duration", False),
        ("Muerte", True),
        ("Decesso", True),
        ("Tiempo hasta el ictus", True),
        ("Survived to discharge", True),
        ("SBP at follow-up", True),
        ("Survived sepsis", False),
        ("Muerte súbita del padre", False),
        ("Suivi par un cardiologue", False),
        ("days in hospital in the past year", False),
    ],
)
def test_names_of_what_comes_later(audited, patients, name, late):
    audit = audited(patients | {name: [1 + 7 * row % 40 for row in range(300)]}, EVER)
    assert report(audit, name).used != late


def test_a_number_that_is_lower_in_the_ill_is_no_follow_up(audited):
    table, random = visits(400, 1)[0], np.random.default_rng(3)
    table["Exercise time (s)"] = (random.uniform(0, 900, 400) * (1 - 0.6 * table["ill"])).round()
    assert suspects(audited(table, EVER)) == []


def test_a_habit_and_its_years_are_no_event(audited):
    table = visits(500, 1)[0]
    table["smoker_years"] = np.where(table["smoker"] == "yes", 1 + np.arange(500) % 40, 0)
    assert suspects(audited(table)) == []


@pytest.mark.parametrize("rows", [200, 2000])
@pytest.mark.parametrize(("among_ill", "said"), [(0.9, True), (0.4, False)])
def test_a_test_that_is_done_in_the_ill_is_pointed_out(audited, rows, among_ill, said):
    table = visits(rows, 1)[0]
    readings = np.random.default_rng(5).normal(5, 1, rows).round(2)
    table["trop"] = np.where(tied(table, among_ill, 0.4), readings, "")
    test = report(audited(table), "trop")
    assert test.used
    assert [each.answers[0].option for each in test.findings] == ["--measured trop"] * said


def test_whether_it_was_done_is_an_input_at_the_analysts_word(audited):
    table = visits(600, 1)[0]
    table["trop"] = np.where(tied(table, 0.9, 0.15), np.arange(600) % 50 / 10 + 3, "")
    audit = audited(table, Plan("ill").choosing("trop", measured=True))
    assert report(audit, "trop: measured").used
    assert not report(audit, "trop").findings


@pytest.mark.parametrize(
    ("auc", "days", "doubted"),
    [
        (Measure(0.94, 0.93, 0.95), None, True),
        (Measure(0.97, 0.9, 0.99), None, True),
        (Measure(0.91, 0.89, 0.93), None, False),
        (Measure(0.91, 0.89, 0.93), 3652, True),
    ],
)
def test_an_auc_that_is_too_good_is_questioned(auc, days, doubted):
    card = clinic_model().card
    outcome = replace(card.outcome, within_days=days)
    card = replace(card, outcome=outcome, own_evidence=replace(card.evidence, auc=auc))
    assert any("too good to be true" in caution for caution in cautions(card)) == doubted
