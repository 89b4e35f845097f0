from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.schema.dates import DateOrder, date_text, read_date, read_dates, today
from hfsdr_core.schema.durations import (
    duration_text,
    duration_words,
    parse_duration,
    time_unit_in,
)


def read(texts, *arguments, **options):
    days = read_dates(pa.array(texts), *arguments, **options).days
    return [None if np.isnan(day) else date_text(day) for day in days]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT13:05:00+01:00", "%Y%m%d"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y 1:05 PM", "%d. %m. %Y"),
        *("%d %B %Y", "%d-%b-%y", "%d%b%Y:00:00:00", "%b %d, %Y", "%A, %B %d, %Y", "%Y年%m月%d日"),
    ],
)
def test_a_column_is_read_in_each_usual_spelling(spelling):
    offsets = np.random.default_rng(0).integers(0, 6000, 80)
    dates = [date(2005, 1, 1) + timedelta(int(offset)) for offset in offsets]
    assert read([each.strftime(spelling) for each in dates]) == [str(each) for each in dates]


@pytest.mark.parametrize(
    "text", ["3. März 2021", "3 de marzo de 2021", "3rd March 2021", "3 марта 2021 г.", "3 mrt 21"]
)
def test_months_are_named_in_several_languages(text):
    assert date_text(read_date(text).days[0]) == "2021-03-03"


def test_day_and_month_that_could_be_swapped_are_left_unread_until_told():
    texts = ["03/04/2020", "05/05/2020", "2020-01-02"]
    assert read_dates(pa.array(texts)).two_way == "03/04/2020"
    assert read(texts) == [None, "2020-05-05", "2020-01-02"]
    assert read(texts, DateOrder.MONTH_FIRST)[0] == "2020-03-04"
    assert read([*texts, "25/04/2020"])[0] == "2020-04-03"


def test_a_column_in_both_orders_is_in_doubt_but_one_slip_is_only_unreadable():
    assert read_dates(pa.array(["25/04/2020", "04/26/2020", "03/04/2020"])).two_way
    texts = [f"{day}/{month}/2020" for day in range(1, 29) for month in (1, 2)]
    dates = read_dates(pa.array([*texts, "04/26/2020"]))
    assert dates.order is DateOrder.DAY_FIRST
    assert list(np.flatnonzero(dates.unreadable)) == [len(texts)]


def test_two_digit_years_that_may_come_first_are_asked_about():
    texts = [f"{19 + day % 3}-03-{day:02}" for day in range(1, 29)]
    assert read_dates(pa.array(texts)).two_way
    assert read(texts, DateOrder.YEAR_FIRST)[0] == "2020-03-01"


def test_a_two_digit_year_is_never_after_the_latest_day():
    soon = date.today() + timedelta(40)
    text = soon.strftime("%d %b %y")
    assert read([text]) == [str(soon)]
    assert read([text], latest=today())[0].startswith(str(soon.year - 100))


def test_numbers_are_dates_only_in_a_column_known_to_hold_them():
    texts = ["44941", "44941.75", "202301", "1956", "1", "9999"]
    assert read(texts) == [None] * 6
    expected = ["2023-01-15", "2023-01-15", "2023-01-15", "1956-07-01", None, None]
    assert read(texts, numbers=True) == expected


def test_blanks_and_placeholders_are_told_from_what_cannot_be_read():
    blanks = ["", " NA", "0000-00-00", "9999-12-31", "01/01/1900", "1899-12-30 00:00:00"]
    wrong = ["2023-02-29", "31/04/2020", "yes", "12 Jui 2020", "138/84"]
    dates = read_dates(pa.array(blanks + wrong), numbers=True)
    assert np.isnan(dates.days).all()
    assert list(dates.unreadable) == [False] * len(blanks) + [True] * len(wrong)


@pytest.mark.parametrize(
    ("text", "days", "words"),
    [
        ("10y", 3652, "10 years"),
        ("1 year", 365, "1 year"),
        ("2,5 Jahre", 913, "30 months"),
        ("6m", 182, "6 months"),
        ("30d", 30, "30 days"),
        ("1095d", 1095, "3 years"),
        ("1825d", 1825, "1,825 days"),
    ],
)
def test_a_duration_is_typed_and_shown(text, days, words):
    assert parse_duration(text) == days == parse_duration(duration_text(days))
    assert duration_words(days) == words


@pytest.mark.parametrize("text", ["5", "y", "0d", "-1y", "5 parsecs", "1e9y", "1.2.3y", "500y"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(InputError, match="10y, 6m or 30d"):
        parse_duration(text)


def test_a_header_gives_its_unit_of_time():
    units = {
        "follow_up_days": "days",
        "Beobachtungsdauer (Tage)": "days",
        "Seguimiento (años)": "years",
        "SURVMONTHS": "months",
        "fu_y": "years",
        "5 year follow-up (days)": "days",
        "Time": None,
        "TIMECVD": None,
        "days or months": None,
    }
    assert {header: time_unit_in(header) for header in units} == units


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("2021-Aug-18", None),
        ("Wed 18 Aug 2021", None),
        ("Mittwoch, den 18. August 2021 um 14:30 Uhr", 14.5),
        ("mer. 18 août 2021 à 14h30", 14.5),
        ("quarta-feira, 18 de agosto de 2021", None),
        ("18-ago-2021 12:15 a. m.", 0.25),
        ("Wed Aug 18 06:00:00 CEST 2021", 6),
        ("Wed Aug 18 2021 06:00:00 GMT+0200 (Central European Summer Time)", 6),
        ("8/18/2021 2:30 PM", 14.5),
        ("2021-08-18T20:00:00.000+02:00", 20),
        ("44426,75", 18),
    ],
)
def test_a_date_keeps_its_time_of_day_however_it_is_spelled(text, hour):
    assert read([text], numbers=True) == ["2021-08-18"]
    time = read_dates(pa.array([text]), numbers=True).times[0]
    assert np.isnan(time) if hour is None else 24 * time == pytest.approx(hour)


def test_a_day_that_programs_write_for_no_date_is_true_only_among_its_like():
    assert read(["1970-01-01", "2015-03-02", "2099-12-31"]) == [None, "2015-03-02", None]
    for among_its_like in (
        ["1970-01-01", "1971-03-02"],
        ["2099-12-31", "2100-02-03", "2157-02-13"],
    ):
        assert read(among_its_like) == among_its_like
        heaped = np.array([80, 2, 1][: len(among_its_like)])
        assert read(among_its_like, rows=heaped)[0] is None
    assert read(["1970-01-01"], births=True) == ["1970-01-01"]
    assert read(["1970-01-01", "1971-03-02"], births=True, rows=np.array([40, 2]))[0] is None
    words = read_dates(pa.array(["Invalid date", "Fecha inválida", "__/__/____", "31.12.4712"]))
    assert not words.unreadable.any()
