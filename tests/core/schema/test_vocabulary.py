"""The vocabulary's files are sound, and know the same things in each language."""

import re
from pathlib import Path

import pytest

import hfsdr_core
from hfsdr_core.schema.quantities import KNOWN
from hfsdr_core.schema.terms import means, pattern_of, read_tables, says, without, words
from hfsdr_core.schema.vocabulary import label_for, recognise

TERMS = read_tables("roles", "answers")


def test_every_phrase_stands_alone():
    lists = [text for term, table in TERMS.items() if term != "blank" for text in table.values()]
    for phrase in ",".join([*lists, *(quantity.names for quantity in KNOWN)]).split(","):
        assert phrase.strip()
        re.compile(pattern_of(re.sub(r"{\w+}", "x", phrase)))
        while (outer := re.sub(r"\([^()]*\)", "", phrase)) != phrase:
            phrase = outer
        assert "|" not in phrase


def test_every_term_that_is_looked_up_is_there():
    sources = "".join(p.read_text("utf-8") for p in Path(hfsdr_core.__file__).parent.rglob("*.py"))
    used = {*re.findall(r'(?<![\w.])(?:says|means|words)\("(\w+)"', sources)}
    used |= {*re.findall(r"{([a-z_]+)}", str(TERMS) + str(KNOWN))}
    assert len(used) > 50
    assert used <= TERMS.keys()


def test_a_plain_phrase_is_found_as_it_is_written():
    for term in ("death", "alive", "voided", "lost", "yes", "no", "birth", "relative"):
        plain = [phrase for phrase in words(term) if phrase.replace(" ", "").isalpha()]
        assert [phrase for phrase in plain if not means(term, phrase.upper())] == []


@pytest.mark.parametrize(
    ("term", "headers", "others"),
    [
        (
            "death",
            ["Death", "Tod", "Muerte", "Décès", "Óbito", "Decesso"],
            ["totChol", "Father died", "Dead space", "Mortality risk"],
        ),
        (
            "patient",
            ["PatID", "Nº de paciente", "Numéro du patient", "Utente", "Patientennummer"],
            ["PT", "Patient age"],
        ),
        (
            "birth",
            ["DOB", "F. nacimiento", "Date de naissance", "Data de nascimento", "Geburtsdatum"],
            ["Place of birth", "Geburtsgewicht"],
        ),
    ],
)
def test_a_role_is_known_in_each_language(term, headers, others):
    assert [each for each in headers + others if says(term, each)] == headers


@pytest.mark.parametrize(
    "header",
    ["Old MI", "Hx of MI", "H/O stroke", "CHD at baseline", "Infarto previo", "ATCD d'AVC"],
)
def test_earlier_disease_is_the_same_in_training_and_for_an_equation(header):
    assert means("earlier_disease", header)
    quantity = recognise(header)[-1][0]
    assert quantity.key == "known_cvd"
    assert header in label_for(quantity, header)


@pytest.mark.parametrize(
    ("header", "key", "unit"),
    [
        ("Peso en kg", "weight", "kg"),
        ("Pression artérielle systolique (mmHg)", "systolic", "mmHg"),
        ("Glicemia de jejum", "glucose", None),
        ("Gesamtcholesterin mmol/l", "cholesterol", "mmol/L"),
        ("Alter in Jahren", "age", "years"),
        ("Körpergröße", "height", None),
    ],
)
def test_a_quantity_is_known_in_each_language(header, key, unit):
    assert [(q.key, stated and stated.name) for q, stated in recognise(header)] == [(key, unit)]


def test_words_are_taken_out_whole():
    assert without("Date of the LDL update", "bare_date", "filler") == "ldl update"
