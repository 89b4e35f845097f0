import numpy as np
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.logistic import sigmoid
from hfsdr_core.model.equations.catalogue import equations, find_equation, over_each_horizon
from hfsdr_core.model.equations.countries import countries, find_country
from hfsdr_core.model.equations.eligibility import screen
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.schema.vocabulary import QUANTITIES

EXAMPLES = read_rows("examples")
MAN = {
    "age": 55, "sex": "male", "race": "white", "sbp": 140, "total_cholesterol": 5.5, "hdl": 1.2,
    "bmi": 28, "egfr": 85, "smoker": 0, "diabetes": 0, "bp_treated": 0, "statin": 0,
}  # fmt: skip


def values_of(equation, *patients):
    inputs = equation.inputs.items()
    return np.array(
        [
            [
                ColumnSpec(each.measurement).read(str(patient.get(name, "")))[0]
                for name, each in inputs
            ]
            for patient in patients
        ]
    )


def screened(address, **changes):
    equation = find_equation(address)
    return screen(equation, values_of(equation, MAN | changes))


@pytest.mark.parametrize("name", equations())
def test_the_worked_examples_are_met(name):
    equation, own = equations()[name], [row for row in EXAMPLES if row["equation"] == name]
    values = values_of(equation, *own)
    risks, tolerances = (np.array([float(row[k]) for row in own]) for k in ("risk", "tolerance"))
    assert len(own) >= 4 and screen(equation, values).eligible.all()
    assert (abs(sigmoid(equation.log_odds(values)) - risks) <= tolerances).all()


@pytest.mark.parametrize("name", equations())
def test_a_risk_does_not_depend_on_the_other_patients(name):
    equation, generator = equations()[name], np.random.default_rng(0)
    values = np.column_stack(
        [
            generator.choice([*(each.spread or range(len(each.shares))), np.nan], 60)
            for each in equation.inputs.values()
        ]
    )
    alone = [equation.log_odds(row[None])[0] for row in values]
    assert np.isfinite(alone).all()
    assert equation.log_odds(values) == pytest.approx(alone, abs=1e-12)


@pytest.mark.parametrize(
    ("address", "name", "inside", "outside"),
    [
        ("eq:prevent-cvd-10y", "age", (30, 79.9), (29.9, 80)),
        ("eq:prevent-cvd-30y", "age", (30, 59.9), (29, 60)),
        ("eq:prevent-cvd-10y", "sbp", (90, 200), (89, 201)),
        ("eq:prevent-cvd-10y", "total_cholesterol", ("130 mg/dL", 8.28), ("129 mg/dL", 8.3)),
        ("eq:prevent-cvd-10y", "hdl", ("20 mg/dL", "100 mg/dL", 2.59), (0.51, "101 mg/dL")),
        ("eq:prevent-cvd-10y", "egfr", (15, 140), (14, 141)),
        ("eq:prevent-cvd-10y", "hba1c", ("4 %", "15 %", ""), ("15.1 %",)),
        ("eq:prevent-cvd-10y", "bmi", (17, 45), ()),
        ("eq:prevent-hf-10y", "bmi", (18.5, 39.9), (18.4, 40)),
        ("eq:pce", "age", (40, 79), (39, 80)),
        ("eq:framingham-bmi", "age", (30, 74), (29, 75)),
        ("eq:who-lab:oceania", "age", (40, 80), (39, 81)),
        ("eq:score2:low", "age", (40, 89), (39,)),
        ("eq:score2:low", "egfr", (45, ""), (44,)),
        ("eq:score2:low", "statin", (0, ""), (1,)),
        ("eq:score2:low", "type_1_diabetes", (0, ""), (1,)),
        *((f"eq:{name}", "known_cvd", (0, ""), (1,)) for name in ("pce", "framingham")),
    ],
)
def test_the_edges_of_eligibility(address, name, inside, outside):
    for value in (*inside, *outside):
        screening = screened(address, **{name: value})
        assert screening.eligible[0] == (value in inside), value
        assert bool(screening.refusals(0)) == (value in outside)


@pytest.mark.parametrize(
    ("address", "changes", "instead"),
    [
        ("eq:prevent-hf-30y", {"age": 65}, "prevent-hf-10y"),
        ("eq:pce", {"age": 35}, "prevent-ascvd-10y"),
        ("eq:score2:low", {"statin": 1}, "prevent-cvd-10y"),
        ("eq:framingham", {"age": 85}, "score2"),
        ("eq:pce", {"age": 25}, None),
        ("eq:prevent-hf-10y", {"bmi": 45}, None),
        ("eq:prevent-cvd-10y", {"total_cholesterol": 3}, "score2"),
        ("eq:who-lab:oceania", {"total_cholesterol": ""}, "who-nonlab"),
        ("eq:pce", {"known_cvd": 1}, None),
        ("eq:score2:low", {"familial_hypercholesterolaemia": 1}, None),
    ],
)
def test_an_equation_that_applies_is_named(address, changes, instead):
    screening = screened(address, **changes)
    assert screening.alternative(0) is equations().get(instead)
    assert (f"eq:{instead}" if instead else "No built-in") in (
        screening.offer(0) or screening.refusals(0)[-1]
    )


def test_only_what_was_not_stated_is_assumed():
    assert "known atherosclerotic disease" in screened("eq:pce").assumption(0)
    assert screened("eq:pce", known_cvd=0).assumption(0) == ""
    assert "type 1" not in screened("eq:score2:low").assumption(0)
    assert "type 1" in screened("eq:score2:low", diabetes=1).assumption(0)


@pytest.mark.parametrize(
    ("changes", "formula", "limits"),
    [
        ({"age": 49.9}, "SCORE2", (0.025, 0.075)),
        ({"age": 50}, "SCORE2", (0.05, 0.1)),
        ({"age": 70}, "SCORE2-OP", (0.075, 0.15)),
        ({"age": 69, "diabetes": 1}, "SCORE2-Diabetes", (0.05, 0.1, 0.2)),
        ({"age": 70, "diabetes": 1}, "SCORE2-OP", None),
    ],
)
def test_score2_takes_the_formula_and_bands_that_the_patient_requires(changes, formula, limits):
    screening = screened("eq:score2:high", **changes)
    equation, bands = screening.equation, screening.bands[0]
    assert equation.formulas[screening.formulas[0]].name == formula
    assert (equation.bands[bands].limits if bands >= 0 else None) == limits


def test_every_country_has_a_complete_equation_and_known_units():
    for country in countries():
        assert "region" not in country.localised(equations()[country.equation]).inputs
        for key, unit in country.units.items():
            assert unit in [each.name for each in QUANTITIES[key].units]
    assert sum(bool(each.regions["score2"]) for each in countries()) == 56
    assert sum(bool(each.regions["who"]) for each in countries()) == 195
    assert find_country("germany").regions["score2"] == "moderate"


def test_an_address_takes_a_region_or_a_country():
    assert find_equation("eq:score2:FRA").address == "eq:score2:low"
    assert find_equation("eq:who-lab:Kenya").region == "eastern_sub_saharan_africa"
    for address in ("eq:qrisk", "eq:score2:Kenya", "eq:pce:low", "eq:"):
        with pytest.raises(InputError):
            find_equation(address)


def test_only_prevent_has_another_horizon():
    years = {name: [e.years for e in over_each_horizon(each)] for name, each in equations().items()}
    assert years == {name: [10, 30] if "prevent" in name else [10] for name in years}
