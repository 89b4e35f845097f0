"""Columns from the future are left out and asked about together; strong risk factors are not."""

from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.model.wording import cautions
from hfsdr_core.questions import Severity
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
    ("name", "among_ill", "among_well", "suspected"),
    [
        ("x", 0.7, 0.04, True),
        ("had PCI", 0.55, 0.07, True),
        ("x", 0.6, 0.2, False),
        ("prior PCI", 0.55, 0.07, False),
        ("typical chest pain", 0.75, 0.1, False),
        ("diabetes", 0.6, 0.06, False),
    ],
)
def test_a_tie_far_tighter_than_a_risk_factors(
    audited, rows, name, among_ill, among_well, suspected
):
    table = visits(rows, 1)[0]
    table[name] = tied(table, among_ill, among_well)
    assert suspects(audited(table)) == [name] * suspected
    assert report(audited(table, Plan("ill").choosing(name, use=Use.OFFER)), name).used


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
        ("days in hospital in the past year", False),
    ],
)
def test_lengths_of_time_that_end_later(audited, patients, name, late):
    audit = audited(patients | {name: [1 + 7 * row % 40 for row in range(300)]}, EVER)
    assert report(audit, name).used != late


def test_a_follow_up_under_an_unknown_header_shows_by_its_values(audited):
    table, random = visits(400, 1)[0], np.random.default_rng(3)
    table["süre"] = np.where(
        table["ill"], random.exponential(500, 400), random.uniform(0, 3000, 400)
    )
    assert suspects(audited(table | {"süre": table["süre"].round()}, EVER)) == ["süre"]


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
    assert [finding.option for finding in test.findings] == ["--measured"] * said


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
