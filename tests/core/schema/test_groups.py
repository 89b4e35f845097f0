import random

import pytest

from hfsdr_core.schema.coding.built_in import built_in_groups, data_file
from hfsdr_core.schema.coding.coded_results import quantity_of_test, smoking_of_code, unit_of_code
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.coding.phrases import split_list
from hfsdr_core.schema.coding.systems import System, code_and_words, system_named, systems_of
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit


def classify(item, *column, header="", grouping=Grouping()):  # noqa: B008
    systems = systems_of((code_and_words(each)[0] for each in (item, *column)), header)
    return grouping.classify(Term.of(item, systems))


def cases(**by_group):
    return [(group, each.strip()) for group, text in by_group.items() for each in text.split(";")]


@pytest.mark.parametrize(
    ("group", "item"),
    cases(
        mi="""MI 2014; NSTEMI; Non-ST elevation myocardial infarction; 2019 heart attack; I21.A1
        ; Acute myocardial infarction of anterolateral wall; Infarto agudo de miocardio; I219; i21
        ; Infarctus du myocarde antérieur; Enfarte agudo do miocárdio; Z.n. Myokardinfarkt; 41071
        ; MI with no complications; 410.9; 22298006; I25.2; Infarct (I21.4); G30..""",
        stroke="""CVA; Ictus isquémico; AVC ischémique; Schlaganfall 03/2019; 434.91; K90
        ; Stroke, no residual weakness; Left MCA stroke""",
        known_cvd="CABG x3; Coronary stent; KHK; AOMI; TIA; I70.21; V4581; Angina; Heart failure",
        diabetes="""T2DM; NIDDM; Type II diabetes mellitus (disorder); Diabète de type 2; T90; 25000
        ; E11.90G; E11.9 G; Type 2 diabetes mellitus without complication; C10F.; 44054006
        ; Non-insulin-dependent diabetes mellitus; Neuropathy due to type 2 diabetes mellitus
        ; Diabète non insulinodépendant; Diabetes mellitus no insulinodependiente""",
        type_1_diabetes="Diabetes mellitus, type 1; Typ-1-Diabetes; DM tipo I; 250.13; E10.9; T1DM",
        kidney_disease="CKD 3a; CKD stage G3aA2; N18.3; Insuffisance rénale chronique stade 4",
        familial_hypercholesterolaemia="Familiäre Hypercholesterinämie; E78.01",
        hypertension="HTA; Arterielle Hypertonie; I10.-; I10X; K86; 4019; Hipertensão arterial",
        atrial_fibrillation="Paroxysmal AF; Vorhofflimmern; 42731",
        statin="""Atorvastatin 20mg tablets; Simvistatin 10 MG; ROSUVASTATINE EG 5 mg cp; C10AA05
        ; Sinvastatina; Ezetimibe/simvastatin; Inegy 10mg/40mg; atorvastatin40mg; Caduet""",
        bp_treated="""Ramipril 2,5 mg; Co-tenidone; Exforge; Losartana potássica; C09AA05
        ; Amlodipino; Hidroclorotiazida; Caduet; C10BX03; Bisoprolol 5mg od""",
    ),
)
def test_members(group, item):
    assert group in classify(item).groups


@pytest.mark.parametrize(
    ("group", "item"),
    cases(
        none="""Father had MI; No history of diabetes; Pre-diabetes; Heat stroke; Asthma
    ; ?Angina - ruled out
    ; Nystatin 100,000units/ml oral suspension; Imipenem/cilastatin; Timolol 0.25% eye drops
    ; Diabetes insipidus; Gestational diabetes; Diabetes, gestational; At risk of diabetes mellitus
    ; Family history of stroke; MI (father); Diabetes: no; Pulmonary hypertension; Heartburn; I73.0
    ; Antecedentes familiares de infarto; Pas de diabète; Kein Diabetes; Ausschluss KHK; Mãe com AVC
    ; Atorvastatin (stopped); Statin intolerance; Reviewed April 2020; Angina tonsillaris; E11.90A
    ; E11.90V; C10BA10; C02KX01; E78.0; 195967001; No stroke or MI; Kidney stones; Prädiabetes
    ; Hypercholesterolaemia; Non-diabetic; Rückenschmerzen; Vitamin B12 deficiency; COVID-19
    ; FH: IHD; I21.9 Myocardial infarction ruled out; Non-diabetic hyperglycaemia"""
    ),
)
def test_what_only_looks_like_a_member_is_in_no_group(group, item):
    found = classify(item)
    assert not found.groups and not found.doubtful


@pytest.mark.parametrize(
    ("group", "item"),
    cases(
        known_cvd="""?Angina; Suspected MI; V.a. KHK; Heart trouble; Stroke not ruled out; Инфаркт
        ; No diabetes, MI 2010; Clopidogrel 75mg; Stroke - lives with mother; 999999005; XaIwY""",
        diabetes="Diabetes education; Metformin 500mg; Diabetes in remission; A10BA02",
        familial_hypercholesterolaemia="FH",
        kidney_disease="Renal impairment",
    ),
)
def test_what_is_not_understood_is_unknown_and_never_no(group, item):
    found = classify(item)
    assert group in found.doubtful and group not in found.groups


def test_the_whole_column_settles_the_system():
    assert "mi" in classify("K75", "T90", "L03").groups
    assert not classify("K75", "E11.9", "I10").groups
    assert not classify("K75", header="ICD-10 code").groups
    assert not classify("E112.", "C10F.", "G20..").groups
    assert "diabetes" in classify("E112", "I10", "J459").groups
    assert "diabetes" in classify("E119", "4280", "V4581").groups  # a move from ICD-9 to ICD-10
    assert "mi" in classify("K75", "N18").doubtful  # each would count in one of the two
    assert "known_cvd" not in classify("41127", "1049221", "316672").groups  # these are drugs
    assert system_named("http://hl7.org/fhir/sid/icd-10-cm") is System.ICD10
    assert system_named("http://example.org/our-codes") is System.OTHER
    assert system_named("Readings") is None


def test_an_unlisted_snomed_code_goes_by_its_words():
    term = Term("703164000", "Acute anterior ST segment elevation myocardial infarction")
    assert "mi" in Grouping().classify(Term(term.code, term.words, System.SNOMED)).groups
    sprain = Grouping().classify(Term("44465007", "Sprain of ankle", System.SNOMED))
    assert not sprain.groups and not sprain.doubtful


def test_a_history_is_no_new_event():
    assert all(classify(each).past for each in ("I25.2", "Old MI", "399211009", "I63.9Z"))
    assert not any(classify(each).past for each in ("I21.4", "NSTEMI", "T2DM"))


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("I10; E11.9|M54.5", ["I10", "E11.9", "M54.5"]),
        ("I10 E11.9/J45", ["I10", "E11.9", "J45"]),
        ("4280,25000, 4019", ["4280", "25000", "4019"]),
        ("Ramipril 2,5 mg, aspirin", ["Ramipril 2,5 mg", "aspirin"]),
        ("Asthma, Diabetes, type 1, Gout", ["Asthma", "Diabetes, type 1", "Gout"]),
        ("Gout, no stroke, angina or MI", ["Gout", "no stroke, angina or MI"]),
        (" ;\n", []),
    ],
)
def test_a_list_is_split_where_its_words_do_not_go_on(cell, items):
    assert split_list(cell) == items


def test_own_groups_take_codes_ranges_words_and_groups():
    own = {"any": ["event", "gout"], "event": ["I20-I22", "G45", "stroke"], "mi": ["I21"]}
    grouping = Grouping(own)
    for item in ("I21.4", "G459", "Ictus", "Acute gout of toe"):
        assert "any" in classify(item, grouping=grouping).groups
    for item in ("I25.1", "No gout", "Heat stroke", "I21.9A"):
        assert "any" not in classify(item, grouping=grouping).groups
    assert "mi" not in classify("I22.0", grouping=grouping).groups
    assert "mi" in classify("41071", grouping=grouping).doubtful  # I21 says nothing of ICD-9
    mixed = Grouping({"event": ["I21", "stroke"]})
    assert "event" in classify("401314000", grouping=mixed).doubtful  # an infarct, in SNOMED CT
    assert not classify("195967001", grouping=mixed).doubtful  # asthma
    wider = Grouping({"diabetes": ["diabetes", "sugar sickness"]})
    assert all(
        "diabetes" in classify(each, grouping=wider).groups for each in ("E11", "Sugar sickness")
    )


def test_a_correction_outranks_the_lists():
    key = Term.of("Heart  Trouble!").key
    grouping = Grouping(corrections={key: ["mi"], Term.of("Stroke").key: []})
    assert {"mi", "known_cvd"} <= classify("heart trouble", grouping=grouping).groups
    assert not classify("STROKE", grouping=grouping).groups


def test_a_definition_lists_the_codes_of_every_part():
    assert {"I21", "I22", "I63", "I64"} <= set(Grouping().definition("mi_or_stroke")["ICD-10"])


def test_every_listed_code_is_found_in_its_group():
    for name in built_in_groups():
        for system in System:
            for code in data_file("groups")[name].get(system, "").split():
                found = Grouping().classify(Term(code.lstrip("-~*").replace("?", "0"), "", system))
                assert (name in found.groups) == (code[0] not in "-*"), (name, code)


def test_a_denial_or_a_relative_never_makes_a_member():
    draw = random.Random(0)
    lists = data_file("diagnoses")
    for name in built_in_groups().keys() & lists.keys():
        for words in draw.sample(lists[name]["words"].split(","), 4):
            assert name in classify(words.upper()).groups
            for cue in ("No {}", "Mother had {}", "{} ruled out", "Sin {}", "{}?", "Kein {}"):
                assert not classify(cue.format(words.strip())).groups, (cue, words)


def test_any_text_gets_an_answer():
    draw = random.Random(1)
    parts = ["no", "MI", ",", ";", "(", ")", "?", "I21", ".", "-", "é", "心", "\0", " ", "9", "*"]
    grouping = Grouping({"own": ["I2", "x y", "A00-B99"]})
    for _ in range(500):
        for item in split_list("".join(draw.choices(parts, k=draw.randint(1, 12)))):
            found = classify(item, grouping=grouping)
            assert not found.groups & found.doubtful


def test_tests_are_known_by_their_codes():
    assert quantity_of_test("14647-2") == quantity_of_test("3027114") == "cholesterol"
    assert quantity_of_test("5792-7") == "" and quantity_of_test("0000-0") is None
    assert (smoking_of_code("449868002"), smoking_of_code("266927001")) == ("yes", None)
    for quantity, code in [
        ("systolic", "mm[Hg]"),
        ("egfr", "mL/min/{1.73_m2}"),
        ("uacr", "9075"),
        ("weight", "[lb_av]"),
        ("creatinine", "8749"),
        ("bmi", "9531"),
    ]:
        assert find_unit(QUANTITIES[quantity], unit_of_code(code))
