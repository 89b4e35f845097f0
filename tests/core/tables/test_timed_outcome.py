"""Reading an outcome with its time, from tables as clinics keep them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hfsdr_core.questions import Severity
from hfsdr_core.schema.dates import DateOrder
from hfsdr_core.study.saved.contents import study_of
from hfsdr_core.study.saved.reopening import reopen
from hfsdr_core.tables.plan import Plan, Use, Visit
from tests.followed import followed_patients, with_dates, with_time

FIVE_YEARS = Plan("event", within="5y")
DATED = Plan("Event date", within="5y")
FRAME = followed_patients(deaths=0.04)
NO_DEATHS = with_time(followed_patients())
IN_FRENCH = {
    "Visit date": "Date d'inclusion",
    "Event date": "Date de l'AVC",
    "Date of death": "Date de décès",
    "Last contact": "Date des dernières nouvelles",
}


@pytest.fixture
def audit(audited):
    return lambda frame, plan: audited(frame.to_dict("list"), plan)


def stop_of(audit):
    assert audit.ready is None and audit.findings[0].severity is Severity.STOP
    stop = audit.findings[0]
    return " ".join((stop.message, stop.option, *(answer.option for answer in stop.answers)))


def said(audit):
    return " ".join(finding.message for finding in audit.findings)


def assert_as_made(cohort):
    follow_up = cohort.outcomes.censoring.follow_up
    assert list(follow_up.days) == list(FRAME.follow_up_days)
    assert list(cohort.values[:, 1]) == list(FRAME.sbp)
    assert list(follow_up.endings) == list(FRAME.status)
    assert {each.name for each in cohort.measurements} == {"age", "sbp", "site"}


def with_deaths_as(header, living, dead):
    cells = [dead if status == 2 else living for status in FRAME.status]
    return with_time(FRAME).drop(columns="died").assign(**{header: cells})


def in_intervals(start, stop, origin=None):
    """Return the patients in a row for every 700 days, with later pressures that are higher."""
    whole = with_time(FRAME).assign(patient_id=FRAME.index)
    rows = whole.loc[whole.index.repeat(-(-whole.follow_up_days // 700))]
    begins = 700 * rows.groupby("patient_id").cumcount()
    ends = np.minimum(begins + 700, rows.follow_up_days)
    last = ends == rows.follow_up_days
    rows = rows.assign(event=rows.event * last, died=rows.died * last, sbp=rows.sbp + begins / 70)
    if origin:
        begins, ends = (origin + pd.to_timedelta(days, "D") for days in (begins, ends))
    return rows.drop(columns="follow_up_days").assign(**{start: begins, stop: ends})


def as_status(*words):
    return FRAME.drop(columns="truth").assign(status=FRAME.status.map(dict(enumerate(words))))


@pytest.mark.parametrize(
    ("frame", "plan"),
    [
        (with_time(FRAME), FIVE_YEARS),
        (with_time(FRAME).rename(columns={"died": "x"}), replace(FIVE_YEARS, competing="x")),
        (as_status(0, 1, 2), Plan("status", ("1",), within="5y")),
        (
            as_status(0, 1, 9),
            Plan("status", within="5y", competing="status", competing_values=("9",)),
        ),
        (as_status("lost", "stroke", "died"), Plan("status", ("stroke",), ("lost",), within="5y")),
        (with_dates(FRAME), DATED),
        (with_dates(FRAME, "%d.%m.%Y"), DATED),
        (with_dates(FRAME).rename(columns={"Last contact": "Date of last follow-up"}), DATED),
        (with_dates(FRAME, "%m/%d/%y"), DATED),
        (with_dates(FRAME, "%d %b %Y 00:00"), DATED),
        (
            with_dates(FRAME).replace({"Event date": {"": "no"}, "Date of death": {"": "alive"}}),
            DATED,
        ),
        (with_dates(FRAME).assign(event=1 * (FRAME.status == 1)), FIVE_YEARS),
        (
            with_time(FRAME).assign(follow_up_days=FRAME.follow_up_days.astype(str) + " days"),
            FIVE_YEARS,
        ),
        (with_deaths_as("Lebt", "ja", "nein"), FIVE_YEARS),
        (with_deaths_as("Statut vital", "vivant", "décédé"), FIVE_YEARS),
        (with_deaths_as("Causa de muerte", "", "cáncer"), FIVE_YEARS),
        (with_deaths_as("Cause of death", "not applicable", "C34"), FIVE_YEARS),
        (with_deaths_as("Non-CV death (1=yes)", 0, 1), FIVE_YEARS),
        (with_dates(FRAME).assign(Deceased=1 * (FRAME.status == 2)), DATED),
        (with_dates(FRAME).assign(**{"Date of first diagnosis": "1999-01-31"}), DATED),
        (with_dates(FRAME).rename(columns=IN_FRENCH), Plan("Date de l'AVC", within="5y")),
        (in_intervals("start", "stop"), FIVE_YEARS.choosing("stop", unit="days")),
        (in_intervals("von", "bis (Tage)"), replace(FIVE_YEARS, time="bis (Tage)")),
        (in_intervals("Start date", "End date", pd.Timestamp("2011-05-17")), FIVE_YEARS),
        (
            with_time(FRAME).assign(
                follow_up_days=FRAME.follow_up_days.where(FRAME.status != 1),
                days_to_event=FRAME.follow_up_days.where(FRAME.status == 1),
            ),
            FIVE_YEARS,
        ),
        (
            with_time(FRAME)
            .drop(columns="event")
            .assign(**{"Tage bis Infarkt": FRAME.follow_up_days.where(FRAME.status == 1)}),
            Plan("Tage bis Infarkt", within="5y"),
        ),
    ],
)
def test_every_way_to_record_it_gives_the_same_follow_up(audit, frame, plan):
    assert_as_made(audit(frame, plan).cohort())


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (in_intervals("von", "bis (Tage)"), ["--time", "bis (Tage)"]),
        (
            with_time(FRAME)
            .assign(age_exit=FRAME.age + (FRAME.follow_up_days + 0.5) / 365.25)
            .drop(columns="follow_up_days"),
            [],
        ),
    ],
    ids=["start and stop", "ages"],
)
def test_a_validation_reads_follow_up_as_its_model_did(hfsdr, tmp_path, frame, options):
    own, other, model = (tmp_path / name for name in ("own.csv", "other.csv", "m.hfsdr"))
    frame[frame.index < 300].to_csv(own, index=False)
    frame[frame.index >= 300].to_csv(other, index=False)
    asked = "--target", "event", "--within", "5y", "--set", "repeats=1"
    assert hfsdr("train", own, *asked, *options, "--out", model).code == 0
    events = ((FRAME.status == 1) & (FRAME.follow_up_days <= 1826))[300:].sum()
    said = hfsdr("validate", model, other).err
    assert "300 patients are counted." in said and f"{events} had the event" in said


@pytest.mark.parametrize(
    ("header", "days"), [("FU (years)", 365.25), ("Überleben Monate", 30.4375)]
)
def test_the_unit_comes_from_the_header(audit, header, days):
    frame = with_time(FRAME).assign(**{header: FRAME.follow_up_days / days})
    assert_as_made(audit(frame.drop(columns="follow_up_days"), FIVE_YEARS).cohort())


@pytest.mark.parametrize(
    "header", ["follow_up_days", "time", "Beobachtungsdauer (Tage)", "TIMEEVENT"]
)
def test_unequal_follow_up_needs_a_horizon_or_ever(audit, header):
    frame = NO_DEATHS.rename(columns={"follow_up_days": header})
    assert "--within" in stop_of(audit(frame, Plan("event")))
    assert "--within" in stop_of(audit(frame, Plan("event").choosing(header, use=Use.OUT)))
    ever = audit(frame, Plan("event", within="ever")).cohort()
    assert ever.outcomes.weights is None and ever.events.sum() == frame.event.sum()
    assert header not in [each.name for each in ever.measurements]
    assert audit(frame, Plan("event", time="")).cohort().outcome.timing is None


@pytest.mark.parametrize(
    "header", ["EF-TTE", "T2DM duration", "years of smoking", "month", "exercise time", "QT time"]
)
def test_other_lengths_of_time_raise_no_question(audit, header):
    frame = NO_DEATHS.drop(columns="follow_up_days").assign(**{header: 1 + NO_DEATHS.index % 60})
    assert audit(frame, Plan("event")).cohort().outcome.timing is None


def test_equal_follow_up_is_its_own_horizon(audit):
    frame = with_time(followed_patients(losses=0))
    cohort = audit(frame, Plan("event")).cohort()
    assert cohort.outcome.within_days == 2922 and cohort.events.sum() == frame.event.sum()


def test_five_times_365_days_are_five_years(audit):
    frame = NO_DEATHS.assign(
        event=NO_DEATHS.event * (NO_DEATHS.follow_up_days <= 1825),
        follow_up_days=NO_DEATHS.follow_up_days.clip(upper=1825),
    )
    assert audit(frame, FIVE_YEARS).cohort().outcome.within_days == 1826


def test_a_horizon_that_too_few_reach_is_refused_with_one_that_is_sound(audit):
    frame = with_time(followed_patients(losses=0.5))
    refused = audit(frame, Plan("event", within="10y"))
    longest = stop_of(refused).rpartition(" ")[2]
    days = audit(frame, Plan("event", within=longest)).cohort().outcome.within_days
    assert "Too few" in stop_of(audit(frame, Plan("event", within=f"{days + 1}d")))


def test_what_cannot_be_told_is_asked(audit):
    unnamed = NO_DEATHS.rename(columns={"follow_up_days": "time"})
    assert "--unit" in stop_of(audit(unnamed, FIVE_YEARS))
    assert "--unit" in stop_of(audit(unnamed, FIVE_YEARS.choosing("time", unit="moons")))
    assert audit(unnamed, FIVE_YEARS.choosing("time", unit="d")).ready
    assert "--time" in stop_of(audit(NO_DEATHS.drop(columns="follow_up_days"), FIVE_YEARS))
    twice = NO_DEATHS.assign(follow_up_days=NO_DEATHS.index * 5 + 1, fu_days=NO_DEATHS.index + 9)
    assert "--time" in stop_of(audit(twice, FIVE_YEARS))
    assert "--competing" in stop_of(audit(as_status(2, 1, 3), Plan("status", ("1",), within="5y")))
    for column, option in (("Visit date", "--start"), ("Last contact", "--last-seen")):
        assert option in stop_of(audit(with_dates(FRAME).drop(columns=column), DATED))
    only_for_events = NO_DEATHS.follow_up_days.astype(str).where(NO_DEATHS.event == 1, "")
    plan = replace(FIVE_YEARS, time="follow_up_days")
    assert "100% of those without" in stop_of(
        audit(NO_DEATHS.assign(follow_up_days=only_for_events), plan)
    )


def test_days_and_months_that_could_be_swapped_are_asked_about(audit):
    frame = with_dates(FRAME, "0%w/%m/%Y").replace("^00", "07", regex=True)
    assert "--date-order" in stop_of(audit(frame, DATED))
    assert audit(frame, DATED.choosing("Visit date", date_order=DateOrder.DAY_FIRST)).ready


def test_recorded_deaths_are_taken_and_said(audit):
    guessed = audit(with_time(FRAME), FIVE_YEARS)
    assert "Death from another cause is “1” in “died”" in said(guessed)
    assert all(finding.severity is Severity.NOTE for finding in guessed.findings)
    ignored = audit(with_time(FRAME), replace(FIVE_YEARS, competing="")).cohort()
    assert ignored.outcomes.prevalence > 1.05 * guessed.cohort().outcomes.prevalence
    assert "died" not in [each.name for each in ignored.measurements]


def test_each_of_two_dates_of_prediction_is_offered_with_the_risk_that_it_gives(audit):
    frame = with_dates(FRAME)
    frame["Fecha de inclusión"] = pd.to_datetime(frame["Visit date"]) - pd.Timedelta(days=900)
    answers = audit(frame, DATED).findings[0].answers
    risks = [audit(frame, each.change(DATED)).cohort().outcomes.prevalence for each in answers]
    assert risks[0] > 1.5 * risks[1]
    assert all(f"{risk:.1%}" in each.words for each, risk in zip(answers, risks, strict=True))


def test_a_saved_study_keeps_its_roles_beside_new_candidates(audit):
    frame = with_dates(FRAME).assign(MRN=FRAME.index)
    study = study_of(audit(frame, DATED))
    rivals = {"Baseline date": "2001-01-31", "End of follow-up": "2030-01-31"}
    newer = audit(frame.assign(**rivals, pid=FRAME.index // 2, Alive="no"), DATED)
    assert newer.ready is None
    reopened = reopen(study, newer.table.as_read).audit
    assert_as_made(reopened.cohort())
    assert reopened.patient_key == "MRN"


@pytest.mark.parametrize(
    "header",
    ["Muerte súbita de un familiar", "Stillbirth or infant death", "Survived cardiac arrest"],
)
def test_another_death_is_not_the_patients(audit, header):
    found = audit(NO_DEATHS.assign(**{header: NO_DEATHS.index % 2}), FIVE_YEARS)
    assert not found.cohort().outcome.timing.competing


@pytest.mark.parametrize(
    "frame",
    [
        with_deaths_as("Vital status", 1, 2),
        with_deaths_as("Death on the waiting list", 0, 1),
        with_time(FRAME).assign(Alive=FRAME.index % 2),
    ],
)
def test_deaths_that_are_not_plain_are_asked_about(audit, frame):
    answers = audit(frame, FIVE_YEARS).findings[0].answers
    cohorts = [audit(frame, each.change(FIVE_YEARS)).cohort() for each in answers]
    endings = [list(each.outcomes.censoring.follow_up.endings) for each in cohorts]
    assert endings.count(list(FRAME.status)) == 1


@pytest.mark.parametrize("header", ["CNSR", "Zensiert"])
def test_a_flag_of_censoring_is_not_taken_for_the_event(audit, header):
    frame = NO_DEATHS.drop(columns="event").assign(**{header: 1 - NO_DEATHS.event})
    assert "--positive 0" in stop_of(audit(frame, Plan(header, within="5y")))


@pytest.mark.parametrize("cell", ["Ungültige Eingabe", "1987-06-05"])
def test_one_cell_in_most_rows_of_dates_is_asked_about(audit, cell):
    frame = with_dates(FRAME).replace({"Event date": {"": cell}})
    (answer,) = audit(frame, DATED).findings[0].answers
    assert_as_made(audit(frame, answer.change(DATED)).cohort())


def test_follow_up_on_the_scale_of_age_keeps_the_age(audit):
    frame = NO_DEATHS.drop(columns="follow_up_days").rename(columns={"age": "Edad"})
    frame["NHC"] = frame.index
    frame["Edad al final"] = NO_DEATHS.age + NO_DEATHS.follow_up_days / 365.25
    cohort = audit(frame, FIVE_YEARS).cohort()
    assert abs(cohort.outcomes.censoring.follow_up.days - NO_DEATHS.follow_up_days).max() <= 1
    assert {each.name for each in cohort.measurements} == {"Edad", "sbp", "site"}


def test_a_practice_is_followed_from_one_day_until_its_records_end(audit):
    ended = pd.Timestamp("2012-03-01") + pd.to_timedelta(FRAME.follow_up_days, "D")
    left = (FRAME.status == 0) & (FRAME.follow_up_days < 2922)
    frame = FRAME[["age", "sbp"]].assign(
        registration_date=np.where(FRAME.index < 20, "2013-01-31", "2001-01-31"),
        deregistration_date=ended.where(left),
        death_date=ended.where(FRAME.status == 2),
        stroke=ended.where(FRAME.status == 1),
    )
    plan = Plan("stroke", within="5y", start="2012-03-01")
    assert "--until" in stop_of(audit(frame, plan))
    follow_up = (
        audit(frame, replace(plan, until="2018-03-01")).cohort().outcomes.censoring.follow_up
    )
    days, status = FRAME.follow_up_days[20:], FRAME.status[20:]
    assert list(follow_up.days) == list(days.clip(upper=2191))
    assert list(follow_up.endings) == list(status.where(days <= 2191, 0))


def test_a_form_that_was_never_filled_in_is_no_answer(audit):
    done = NO_DEATHS.index % 4 > 0
    frame = NO_DEATHS[["age", "sbp"]].assign(
        **{
            "Events (choice=Stroke)": np.where(NO_DEATHS.event * done, "Checked", "Unchecked"),
            "Complete?": np.where(done, "Complete", "Incomplete"),
        }
    )
    assert audit(frame, Plan("Events (choice=Stroke)", ("Checked",))).patients == done.sum()


def test_deaths_are_no_input_without_a_horizon_either(audit):
    frame = with_time(FRAME).rename(columns={"died": "x"})
    found = audit(frame, Plan("event", within="ever", competing="x"))
    assert [report.role for report in found.columns if report.name == "x"] == ["outcome"]


def test_rows_with_an_impossible_time_never_count_as_healthy(audit):
    frame = with_dates(FRAME)
    well = frame.index[FRAME.status == 0]
    frame.loc[well[:3], "Event date"] = "2001-05-05"
    frame.loc[well[3:5], "Last contact"] = "2001-05-05"
    frame.loc[well[5], "Event date"] = "yes"
    frame.loc[well[6], "Last contact"] = ""
    found = audit(frame, DATED)
    assert found.flow.without_outcome == 7
    counts = {each.code: each.facts.get("count") for each in found.findings}
    assert (counts["earlier-event"], counts["ended-earlier"]) == (3, 2)
    timed = NO_DEATHS.copy()
    timed.loc[:3, "follow_up_days"] = -20, -1, 99_999, 99_999
    assert audit(timed, FIVE_YEARS).flow.without_outcome == 4
    assert audit(timed, Plan("event", within="ever")).flow.without_outcome == 2


def test_dated_events_after_the_visit_show_that_patients_were_followed(audit):
    frame = with_dates(FRAME).drop(columns=["Last contact", "Date of death"])
    frame["event"] = 1 * (FRAME.status == 1)
    assert "--last-seen" in stop_of(audit(frame, Plan("event")))
    frame["Event date"] = frame["Visit date"].where(frame.event == 1, "")
    assert audit(frame, Plan("event")).cohort().outcome.timing is None


def test_events_long_after_the_last_contact_are_questioned(audit):
    frame = with_dates(FRAME)
    assert "long after" not in said(audit(frame, DATED))
    frame["Last contact"] = frame["Last contact"].where(FRAME.status != 1, frame["Visit date"])
    assert "long after" in said(audit(frame, DATED))


def test_later_visits_are_followed_from_their_own_time(audit):
    first = NO_DEATHS.assign(patient_id=NO_DEATHS.index, visit_day=0)
    later = first.assign(visit_day=300 + first.index % 90, age=first.age + 1)
    later = later[later.visit_day < later.follow_up_days]
    frame = pd.concat([first, later])
    days = audit(frame, FIVE_YEARS).cohort().outcomes.censoring.follow_up.days
    assert list(days) == list(frame.follow_up_days - frame.visit_day)
    beside = frame.assign(other=frame.follow_up_days * (frame.patient_id % 50 > 0))
    assert len(audit(beside, replace(FIVE_YEARS, time="follow_up_days")).rows) == len(frame)
    unclocked = frame.drop(columns="visit_day")
    assert "--visit first" in stop_of(audit(unclocked, FIVE_YEARS))
    assert audit(unclocked, replace(FIVE_YEARS, visit=Visit.FIRST)).ready


def test_a_site_that_opened_too_late_is_no_input(audit):
    frame = with_time(followed_patients(site_losses=15))
    found = audit(frame, FIVE_YEARS)
    assert "site" not in [each.name for each in found.cohort().measurements]
    assert "with “south” in it" in said(found)
    assert "Hardly any" in stop_of(audit(frame, FIVE_YEARS.choosing("site", use=Use.FORCE)))


def test_a_remark_on_one_death_is_not_stored(audit):
    frame = as_status("alive", "stroke", "died")
    frame.loc[np.argmax(FRAME.status == 2), "status"] = "died at Ashgrove"
    cohort = audit(frame, Plan("status", ("stroke",), within="5y")).cohort()
    assert_as_made(cohort)
    assert "Ashgrove" not in repr(cohort.outcome)
