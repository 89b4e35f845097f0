"""Choosing a horizon on the Data page, and meeting it again wherever a risk is shown."""

import pandas as pd
import pytest
from PySide6.QtCore import QDate

from hfsdr_core.scoring.patient.wording import outcome_words
from tests.followed import followed_patients, with_dates, with_time
from ui.pages.data.outcome import OutcomePanel
from ui.reports.model_report import figure_makers, model_report
from ui.widgets.follow_up import Recorded

FRAME = followed_patients(500, deaths=0.04)


@pytest.fixture
def opened(window, settle, tmp_path):
    def open_frame(frame, target):
        frame.to_csv(tmp_path / "followed.csv", index=False)
        page = window.open_page("data")
        page.open_table(tmp_path / "followed.csv", target)
        settle()
        page.steps.open("outcome")
        return page, page.outcome.follow_up

    return open_frame


@pytest.fixture
def choose(settle):
    def pick(choice, value):
        assert choice.isVisible()
        choice.set_value(value)
        assert choice.value == value
        choice.activated.emit(choice.currentIndex())
        settle()

    return pick


def counts(panel):
    return [int(label.text().replace(",", "")) for label in panel.incidence.counts.values()]


def test_a_five_year_model_from_the_table_to_its_report(opened, choose, window, settle, answers):
    page, panel = opened(with_time(FRAME).rename(columns={"follow_up_days": "time"}), "event")
    assert not page.continue_button.isEnabled() and page.outcome.boxes["1"].isChecked()
    choose(panel.unit, "days")
    assert "horizon" in page.questions.text() and panel.horizon.usual.findText("10 years") < 0
    choose(panel.horizon.usual, "5y")
    early = FRAME.status[FRAME.follow_up_days <= 1826].value_counts()
    assert counts(panel) == [early[1], early[2], early[0], 500 - early.sum()]
    assert (
        panel.competing.value == "died"
        and "“1” in “died”" in page.findChild(OutcomePanel).account.text()
    )

    train = window.open_page("train")
    train.expert.set_open()
    train.form.fields["classifiers"].write(("lr",))
    train.start()
    settle()

    def describe(dialog):
        dialog.name.setText("Clinic")
        dialog.population.setText("adults")
        dialog.disease.setText("a stroke within 9 years")
        assert not dialog.ok.isEnabled() and not dialog.when.isEnabled()
        dialog.disease.setText("a stroke")
        return dialog.ok.isEnabled()

    answers.run = describe
    window.open_page("results").save()
    settle()
    model = window.workspace.model
    assert outcome_words(model) == "a stroke within 5 years"
    figures = {name: make() for name, make in figure_makers(model).items()}
    html = model_report(model, figures).html
    assert {"incidence", "risk-groups"} <= set(figures)
    assert "Risk of a stroke within 5 years" in html and "Aalen-Johansen" in html
    assert window.workspace.keeper.purpose.name == "Clinic"
    window.open_page("data")
    choose(panel.horizon.usual, "1y")
    assert not window.workspace.keeper.purpose.name


def test_dates_with_any_horizon(opened, choose, window, settle, qtbot):
    page, panel = opened(with_dates(FRAME), "Event date")
    assert (panel.start.value, panel.last_seen.value) == ("Visit date", "Last contact")
    qtbot.waitUntil(lambda: panel.incidence.plot is not None)
    choose(panel.horizon.usual, "another")
    panel.horizon.amount.setValue(12)
    choose(panel.horizon.unit, "years")
    assert "Too few patients were followed" in page.questions.text()
    panel.horizon.amount.setValue(4)
    settle()
    assert window.workspace.data.ready.outcome.within_days == 1461 and counts(panel)[1]
    choose(panel.competing, "")
    assert counts(panel)[1] == 0
    choose(panel.horizon.usual, "ever")
    assert window.workspace.data.ready.events.sum() == (FRAME.status == 1).sum()


def test_one_date_for_everyone_and_an_end_of_the_records(opened, choose, window, settle):
    ended = pd.Timestamp("2012-03-01") + pd.to_timedelta(FRAME.follow_up_days, "D")
    frame = FRAME[["age", "sbp"]].assign(stroke=ended.where(FRAME.status == 1))
    page, panel = opened(frame, "stroke")
    choose(panel.start, True)
    panel.start_day.setDate(QDate(2012, 3, 1))
    settle()
    panel.ends.click()
    settle()
    panel.until.setDate(QDate(2016, 3, 1))
    settle()
    choose(panel.horizon.usual, "3y")
    events = int(((FRAME.status == 1) & (FRAME.follow_up_days <= 1095)).sum())
    assert counts(panel) == [events, 0, 0, 500 - events]
    account = page.findChild(OutcomePanel).account.text()
    assert all(words in account for words in ("500 patients", "2012-03-01", "2016-03-01"))


def test_columns_that_were_not_recognised_can_be_named(opened, choose, window, settle):
    frame = FRAME.drop(columns="truth").rename(columns={"follow_up_days": "q7"})
    frame = frame.assign(
        event=1 * (frame.status == 1), status=frame.status.map({0: "a", 1: "a", 2: "b"})
    )
    page, panel = opened(frame.assign(q7=frame.q7 + frame.index % 50), "event")
    assert panel.kind.value is Recorded.NOT and not panel.horizon.isVisible()
    choose(panel.kind, Recorded.TIME)
    for choice, value in ((panel.time, "q7"), (panel.unit, "days"), (panel.horizon.usual, "3y")):
        choose(choice, value)
    choose(panel.competing, "status")
    assert not page.continue_button.isEnabled()
    panel.death_values.boxes["b"].click()
    settle()
    assert window.workspace.data.ready.outcome.timing.competing_values == ("b",)
    choose(panel.kind, Recorded.NOT)
    assert window.workspace.data.ready.outcome.timing is None
