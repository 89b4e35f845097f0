"""Codes, slips and dates are told from readings under any header, in tables of any size."""

import numpy as np
import pytest

from hfsdr_core.questions import Severity
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.study.fitting import describe_input
from hfsdr_core.tables.plan import Plan

READINGS = {
    "count": lambda random, rows: random.poisson(4, rows),
    "bell": lambda random, rows: random.normal(40, 5, rows).round(1),
    "answers": lambda random, rows: random.integers(1, 4, rows),
    "skewed": lambda random, rows: random.lognormal(1, 1.2, rows).round(1),
    "troponin": lambda random, rows: random.lognormal(3, 2, rows).round(),
    "signed": lambda random, rows: random.normal(0, 25, rows).round(),
    "mostly zero": lambda random, rows: (
        random.lognormal(4, 1.3, rows).round() * (random.random(rows) < 0.4)
    ),
    "saturation": lambda random, rows: 100 - random.poisson(3, rows),
    "stenosis": lambda random, rows: random.choice([0, 25, 50, 75, 90, 99], rows),
    "capped": lambda random, rows: random.normal(85, 25, rows).round().clip(5, 90),
    "dose": lambda random, rows: random.choice([0, 10, 20, 40, 80], rows),
    "scale": lambda random, rows: random.integers(-2, 6, rows),
    "days a week": lambda random, rows: random.choice([0, 1, 2, 3, 7], rows),
    "oxygen": lambda random, rows: np.maximum(
        random.integers(36, 101, rows) * random.integers(2, size=rows), 21
    ),
    "adherence": lambda random, rows: np.where(
        random.random(rows) < 0.4, 100, random.integers(80, size=rows)
    ),
    "pacing": lambda random, rows: np.where(
        random.random(rows) < 0.3, 99, random.integers(101, size=rows)
    ),
    "thallium": lambda random, rows: random.choice([3, 6, 7], rows),
}


@pytest.fixture
def read(audited):
    """Audit one column beside an outcome. Return its report, and its value in each row."""

    def audit(cells, name="мера", **choice):
        table = {"id": range(len(cells)), name: cells, "ill": np.arange(len(cells)) % 2}
        report = audited(table, Plan("ill").choosing(name, **choice)).columns[1]
        return report, None if report.values is None else report.values[report.column.codes]

    return audit


def readings(kind, rows):
    return READINGS[kind](np.random.default_rng(rows), rows).astype(float)


@pytest.mark.parametrize("rows", [60, 2000])
@pytest.mark.parametrize(
    ("kind", "codes", "share"),
    [
        ("count", [9999], 0),
        ("count", [777, 999], 0.03),
        ("count", [77, 88, 99], 0.1),
        ("count", [-1], 0.05),
        ("count", [-8, -9], 0.05),
        ("bell", [999.9], 0),
        ("bell", [-77], 0),
        ("bell", [222.22], 0.25),
        ("answers", [7, 9], 0.05),
        ("answers", [98, 99], 0.05),
        ("signed", [-999], 0.02),
    ],
    ids=str,
)
def test_codes_are_missing_and_nothing_else_is(read, rows, kind, codes, share):
    cells = readings(kind, rows)
    coded = max(round(share * rows), len(codes))
    cells[:coded] = np.resize(codes, coded)
    report, values = read(cells)
    assert list(np.isnan(values)) == list(np.isin(cells, codes))
    assert report.findings[0].option == "--missing"


@pytest.mark.parametrize("rows", [60, 300, 4000])
@pytest.mark.parametrize("kind", READINGS)
def test_sound_readings_are_all_kept_without_a_word(read, kind, rows):
    report, values = read(readings(kind, rows))
    assert not np.isnan(values).any()
    assert report.findings == ()


@pytest.mark.parametrize("rows", [60, 2000])
@pytest.mark.parametrize("slips", [[4000], [4], [-40, 410, 1e6]], ids=str)
def test_far_values_are_kept_until_the_analyst_calls_them_mistakes(read, rows, slips):
    cells = np.concatenate([slips, readings("bell", rows)])
    report, values = read(cells)
    assert list(values) == list(cells)
    limits = report.findings[0].answers[0].change(Plan()).choice("мера").possible
    report, values = read(cells, possible=limits)
    assert list(np.flatnonzero(np.isnan(values))) == list(range(len(slips)))


@pytest.mark.parametrize("rows", [60, 2000])
@pytest.mark.parametrize(
    ("kind", "odd"), [("bell", 0), ("bell", 1), ("bell", 150), ("troponin", 999)]
)
def test_a_heap_that_could_be_a_code_is_asked_about(read, rows, kind, odd):
    cells = np.concatenate([[odd] * (rows // 6), readings(kind, rows)])
    report, values = read(cells)
    assert list(values) == list(cells)
    (question,) = report.findings
    assert (question.severity, report.used) == (Severity.CAUTION, odd == 0)
    assert read(cells, missing=())[0].used
    report, values = read(cells, missing=question.answers[0].change(Plan()).choice("мера").missing)
    assert list(np.isnan(values)) == list(cells == odd)
    assert [each.severity for each in report.findings] == [Severity.NOTE]


def test_a_far_value_does_not_vouch_for_its_like(read):
    report, values = read(np.concatenate([[4, 4000], readings("bell", 200)]))
    low, high = describe_input(report.measurement, values).trained
    assert 20 <= low < high <= 60


def test_the_tail_of_a_wide_bell_is_not_far(read):
    cells = np.random.default_rng(0).normal(50, 11, 4000).round(1)
    assert read([0.1, *cells])[0].findings == ()


@pytest.mark.parametrize("name", ["Raucherjahre gesamt", "Años fumando", "Périmètre de marche"])
def test_noughts_of_what_one_can_have_none_of_need_no_question(read, name):
    report, values = read(np.concatenate([[0] * 90, readings("bell", 200)]), name)
    assert report.findings == () and not np.isnan(values).any()


def test_far_noughts_in_several_columns_are_one_question(audited, patients):
    cells = np.concatenate([[0] * 40, readings("bell", 260)])
    table = patients | {"first": cells, "second": cells[::-1]}
    (question,) = (each for each in audited(table).findings if each.code == "far-noughts")
    answered = audited(table, question.answers[0].change(Plan("ill")))
    assert [report.missing for report in answered.columns[-2:]] == [40, 40]


@pytest.mark.parametrize(
    ("name", "different", "kind"),
    [
        ("Prüfzentrum", 80, Kind.CATEGORY),
        ("Centre number", 70, Kind.CATEGORY),
        ("Código postal del centro", 300, Kind.IDENTIFIER),
        ("Distance to clinic", 70, Kind.NUMBER),
    ],
)
def test_numbers_that_are_names_never_get_a_curve(read, name, different, kind):
    random = np.random.default_rng(0)
    cells = random.choice(random.choice(np.arange(100, 1700), different, replace=False), 1500)
    assert read(cells, name)[0].kind is kind


def test_a_far_group_such_as_dialysis_is_kept_and_asked_about(read):
    random = np.random.default_rng(0)
    cells = np.concatenate([random.normal(9, 1.5, 12), random.normal(0.9, 0.1, 1200)]).round(2)
    report, values = read(cells)
    assert list(values) == list(cells)
    assert report.findings[0].severity is Severity.CAUTION
    assert np.isnan(read(cells, possible=(0, 3))[1]).sum() == 12
    assert read(cells, possible=(0, 30))[0].findings == ()


@pytest.mark.parametrize("negative", ["({})", "{}-"])
def test_numbers_with_strange_signs_are_named_and_no_identifiers(read, negative):
    cells = [
        negative.format(-each) if each < 0 else each
        for each in (readings("bell", 120) - 40).round(1)
    ]
    (question,) = read(cells)[0].findings
    assert (question.code, question.severity) == ("unreadable-cells", Severity.CAUTION)


def test_the_analyst_has_the_last_word_on_codes(read):
    cells = np.concatenate([[99] * 9, readings("count", 200)])
    assert list(np.isnan(read(cells, missing=(3.0,))[1])) == list(cells == 3)


def test_a_code_that_training_never_met_is_no_reading_later(read):
    measurement = read(readings("count", 200))[0].measurement
    states = [ColumnSpec(measurement).read(cell)[1] for cell in ("999", "-9", "30")]
    assert states == [State.MISSING, State.MISSING, State.FINE]


def test_an_age_coded_300_gets_no_hint_of_months(read):
    report, values = read([300] * 13 + [35 + row % 50 for row in range(227)], "age")
    assert np.isnan(values).sum() == 13
    assert "months" not in "".join(each.message for each in report.findings)


@pytest.mark.parametrize(("middle", "unit"), [(9.2, None), (13.5, "g/dL"), (120, "g/L")])
def test_a_unit_that_could_be_either_is_left_unnamed_and_said(read, middle, unit):
    report, _ = read((middle * np.random.default_rng(0).normal(1, 0.1, 80)).round(1), "Hb")
    assert report.measurement.unit == unit
    assert ("g/dL or mmol/L" in "".join(each.cause for each in report.findings)) == (unit is None)


@pytest.mark.parametrize("name", ["Chol/HDL", "FH", "Creatinine (clearance)", "LDL:HDL ratio"])
def test_a_header_is_known_only_if_all_of_it_is_understood(read, name):
    assert read(readings("bell", 80) / 30, name)[0].measurement.quantity is None


def test_a_range_among_numbers_is_its_middle_and_a_number_falls_in_its_band(read):
    assert read(["50-55", "40 - 45", *range(30, 70)], "EF")[1][:2].tolist() == [52.5, 42.5]
    bands = read(["40-49", "50-59", "60-69"] * 20, "age")[0].measurement
    assert ColumnSpec(bands).read("54") == (1, State.FINE)


@pytest.mark.parametrize(
    ("name", "usual", "extreme"),
    [
        ("LDL", 110, 8),
        ("HDL", 50, 3),
        ("triglycerides", 150, 9000),
        ("glucose", 100, 1900),
        ("creatinine", 1, 24),
        ("sodium", 140, 102),
        ("potassium", 4.3, 9.6),
        ("heart rate", 75, 22),
        ("SBP", 135, 45),
        ("LVEF", 55, 8),
        ("Hb", 14, 2.4),
    ],
)
def test_the_very_ill_and_the_heavily_treated_are_possible(read, name, usual, extreme):
    cells = [extreme, *(usual * np.random.default_rng(0).normal(1, 0.03, 100)).round(1)]
    report, values = read(cells, name)
    assert report.measurement.unit
    assert list(values) == cells


@pytest.mark.parametrize(
    "spell",
    [
        lambda day: f"{day:%Y%m}",
        lambda day: f"{day:%Y}",
        lambda day: f"{day:%Y%m%d}",
        lambda day: int(f"{day:%d%m%Y}"),
        lambda day: f"{day:%y%m%d}",
        lambda day: f"{day:%Y.%m}",
        lambda day: f"{day:%Y}{day.month // 4 + 1}",
        lambda day: day.toordinal() - 693_594 + day.day / 32,
    ],
)
@pytest.mark.parametrize("rows", [50, 900])
def test_a_date_written_as_a_number_is_no_input(read, spell, rows):
    days = np.datetime64("2018-01-01") + np.random.default_rng(0).integers(2000, size=rows)
    assert read([spell(day) for day in days.tolist()], "period")[0].kind is Kind.DATE


@pytest.mark.parametrize(
    ("well", "ill", "unknown"),
    [
        ("2", "1", ["7", "9"]),
        ("0", "1", ["-1", "88"]),
        ("no", "yes", ["ASKU", ".a", "possible"]),
        ("none", "MI", ["Lost to follow-up", "not sure"]),
    ],
)
def test_an_unknown_outcome_is_left_out_and_never_healthy(audited, patients, well, ill, unknown):
    cells = [ill if each else well for each in patients["ill"]]
    cells[:30] = np.resize(unknown, 30)
    cohort = audited(patients | {"ill": cells}, Plan("ill", (ill,))).cohort()
    assert (cohort.outcome.negative, cohort.flow.without_outcome) == ((well,), 30)
