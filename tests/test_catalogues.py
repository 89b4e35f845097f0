"""The catalogues against the source, and the language of numbers, dates and commands."""

import gettext
import io
import os
import re
import subprocess
import sys
from datetime import date

import pytest
from babel.messages.mofile import write_mo

from hfsdr_core.catalogues import ENGLISH, LANGUAGES, Catalogue, catalogue
from hfsdr_core.language import formatted, speaking, tr, trn
from hfsdr_core.local_forms import set_territory
from hfsdr_core.model.equations.countries import countries
from resources.bundled import CATALOGUES
from tools import catalogues
from tools.messages import messages, messages_in

OTHERS = [code for code in LANGUAGES if code != ENGLISH]
PATIENT = "eq:score2:low age=58 sex=male sbp=152/94 total_cholesterol=6,2 hdl=1,1 smoker=yes"
PATIENT += " diabetes=no known_cvd=no"
ROWS = ("{count} row of {file}", "{count} rows of {file}")


@pytest.fixture(scope="module")
def wanted():
    return messages()


@pytest.mark.parametrize("code", OTHERS)
def test_no_message_is_missing_stale_or_mismatched(code, wanted):
    faults = list(catalogues.faults(catalogues.read(CATALOGUES / f"{code}.po"), wanted))
    assert not faults, f"Run `python -m tools.catalogues`, and mend {code}.po."


@pytest.mark.parametrize("code", OTHERS)
def test_a_translation_keeps_the_figures_of_its_english(code):
    def figures(text):
        digits = re.sub(r"\{.*?\}|(?<=\d)[., ](?=\d)", "", text)
        return sorted(re.findall(r"\d+", digits))

    for entry in catalogues.read(CATALOGUES / f"{code}.po"):
        if entry.id and not entry.pluralizable:
            assert figures(entry.string) == figures(entry.id), entry.id


@pytest.mark.parametrize("code", OTHERS)
def test_a_catalogue_is_read_as_gettext_reads_it_once_compiled(code):
    compiled, catalog = io.BytesIO(), catalogues.read(CATALOGUES / f"{code}.po")
    write_mo(compiled, catalog)
    theirs, ours = gettext.GNUTranslations(io.BytesIO(compiled.getvalue())), catalogue(code)
    for message in (each.id for each in catalog if each.id):
        if isinstance(message, str):
            assert ours.gettext(message) == theirs.gettext(message)
        else:
            for count in (0, 1, 2, 1_000_000):
                assert ours.ngettext(*message, count) == theirs.ngettext(*message, count)


@pytest.mark.parametrize(
    ("message", "translation", "fault"),
    [
        ("Saved {file}", "", "missing"),
        ("Saved {file}", "Zapisano {plik}", "blanks"),
        ("Saved {file}", "Zapisano", "blanks"),
        ("Saved {file}", "Zapisano {file", "blanks"),
        ("Risk {risk:.1%}", "Ryzyko {risk}", "blanks"),
        ("&File", "Plik", "shortcut"),
        (ROWS, ("{count} wiersz {file}", "{count} wiersze {file}"), "plural"),
        (ROWS, ("wiersz {file}", "{count} wiersze {file}", "{count} wierszy"), "blanks"),
        ("Gone", "Nie ma", "stale"),
    ],
)
def test_a_faulty_entry_is_found(tmp_path, message, translation, fault):
    catalog = catalogues.read(tmp_path / "pl.po")
    catalog.add(message, translation)
    (found,) = catalogues.faults(catalog, {} if fault == "stale" else {message: []})
    assert fault in found.partition(":")[0]


def test_a_new_catalogue_has_its_languages_plurals_and_unfinished_entries_stay_english(tmp_path):
    path, wanted = tmp_path / "pl.po", {ROWS: [], 'A "b"\nc': [], "Unsure": [], "Blank": []}
    catalog = catalogues.read(path)
    catalog.add(ROWS, ("wiersz", "wiersze", "wierszy"))
    catalog.add('A "b"\nc', 'Ą "b"\nć')
    catalog.add("Unsure", "Niepewny", flags=["fuzzy"])
    catalogues.write(path, catalog, wanted)
    polish = Catalogue(path.read_text(encoding="utf-8"))
    assert [polish.ngettext(*ROWS, n) for n in (1, 22, 25)] == ["wiersz", "wiersze", "wierszy"]
    assert list(map(polish.gettext, list(wanted)[1:])) == ['Ą "b"\nć', "Unsure", "Blank"]
    assert "Language-Team: Polski" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'tr("One" " part", x=trn("a", "b", 2)); tr(unknown); print("Not this")'),
        ("a.html", '<p>Not this</p>{{ tr("One part", x=trn("a", "b", 2)) }}'),
    ],
)
def test_messages_are_found_inside_other_calls(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(messages_in(tmp_path / name)) == ["One part", ("a", "b")]


def test_the_words_of_data_files_are_wanted_and_the_analysts_are_not(wanted):
    assert {"Total cholesterol", "years", "Western Europe", "Has diabetes."} <= wanted.keys()
    assert not {"mmol/L", "western_europe", "After selection"} & wanted.keys()


@pytest.mark.parametrize(
    ("code", "territory", "written"),
    [
        ("en", "DE", "12,345 5.2 12.5% 4 March 2027"),
        ("de", "", "12.345 5,2 12,5\xa0% 4. März 2027"),
        ("es", "ES", "12.345 5,2 12,5\xa0% 4 de marzo de 2027"),
        ("es", "MX", "12,345 5.2 12.5% 4 de marzo de 2027"),
        ("fr", "US", "12\u202f345 5,2 12,5\xa0% 4 mars 2027"),
        ("pt", "BR", "12.345 5,2 12,5% 4 de março de 2027"),
    ],
)
def test_numbers_and_dates_are_local(code, territory, written):
    set_territory(territory)
    with speaking(code):
        found = tr("{a} {b:g} {c:.1%} {d:long}", a=12345, b=5.2, c=0.125, d=date(2027, 3, 4))
        name = formatted("list.2,5.csv")
    set_territory("")
    assert found == written and name == "list.2,5.csv"


def test_nought_is_singular_in_french():
    with speaking("fr"):
        assert [trn("{count} day", "{count} days", n) for n in (0, 2)] == ["0 jour", "2 jours"]


@pytest.mark.parametrize("code", OTHERS)
def test_every_country_has_a_name_of_its_own(code):
    with speaking(code):
        names = {each.code: each.shown for each in countries()}
    assert len(set(names.values())) == len(names) and names["DEU"] != "Germany"


def test_a_command_ignores_the_systems_language_and_needs_no_babel(hfsdr):
    arguments = ["predict", *PATIENT.split(), "--json"]
    program = (
        "import sys; from app.cli import run; run(sys.argv[1:]); print('babel' in sys.modules)"
    )
    german = dict.fromkeys(("LANGUAGE", "LANG", "LC_ALL"), "de_DE.UTF-8")
    there = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        env=os.environ | german,
        capture_output=True,
        text=True,
    )
    english, asked = hfsdr(*arguments), hfsdr(*arguments, "--language", "de").json
    assert there.stdout == english.out + "False\n"
    assert asked.keys() == english.json.keys() and "Blutdruck" in " ".join(asked["reasons"])
    assert [asked[key] for key in ("risk", "review")] == [
        english.json[key] for key in ("risk", "review")
    ]
