"""The real window in German: no English where a nurse works, and no German for the analyst."""

import csv
import re
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QLocale
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QTableView,
    QWidget,
)

from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import set_language
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.scoring.lists.work_lists import WorkList
from resources.bundled import CATALOGUES
from tests.ui.keyboard import on_show, press
from tools import catalogues
from ui import language
from ui.preferences import Preferences
from ui.reports.batch import list_printout
from ui.reports.patient import Consultation, handout, notes_copy
from ui.responsiveness import has_waiting_work

SCORE2 = "eq:score2:moderate"
# Units, keys, months, and the names of guidelines' authors, of people and of languages.
_ANYWHERE = "mmhg mmol µmol mol min ctrl shift janosi steinbrunn pfisterer detrano erika"
_ANYWHERE += " januar februar märz april mai juni juli august september oktober november dezember"


def words_in(text):
    return set(re.findall(r"[^\W\d_]{3,}", re.sub("[&\N{SOFT HYPHEN}]", "", text).lower()))


@pytest.fixture(scope="module")
def vocabulary():
    """The words of the German catalogue's English, and of its German."""
    entries = [each for each in catalogues.read(CATALOGUES / "de.po") if each.id]
    sides = ([each.id for each in entries], [each.string for each in entries])
    forms = ([[m] if isinstance(m, str) else m for m in side] for side in sides)
    return [words_in(re.sub(r"\{.*?\}", " ", " ".join(map(" ".join, each)))) for each in forms]


@pytest.fixture
def foreign(vocabulary):
    """Return the words that the German catalogue cannot have given."""
    known = vocabulary[1] | words_in(" ".join([_ANYWHERE, *LANGUAGES.values()]))
    return lambda text, *own: words_in(text) - known - words_in(" ".join(own))


def plain(html):
    document = QTextDocument()
    document.setHtml(html)
    return document.toPlainText()


def all_text(root):
    """Return all that can be read or heard in a widget, shown at the moment or not."""
    texts = [each.text() for each in root.findChildren(QAction)]
    for widget in (root, *root.findChildren(QWidget)):
        if isinstance(widget.parent(), QTabBar):  # Qt names these arrows itself.
            continue
        texts += [plain(widget.toolTip()), widget.accessibleName(), widget.accessibleDescription()]
        if isinstance(widget, QLabel | QAbstractButton):
            texts.append(widget.text())
        elif isinstance(widget, QLineEdit):
            texts.append(widget.placeholderText())
        elif isinstance(widget, QComboBox):
            texts += map(widget.itemText, range(widget.count()))
        elif isinstance(widget, QTabBar):
            texts += map(widget.tabText, range(widget.count()))
        elif isinstance(widget, QTableView) and hasattr(widget, "rows"):
            for column in widget.rows.columns:
                cells = map(column.text, range(len(column.values)))
                texts += [column.title, column.tooltip, *cells]
    return " ".join(texts)


@pytest.fixture
def choose(window, answers, settle):
    """Choose a language from the View menu."""

    def change_to(code):
        answers.run = lambda dialog: dialog.choice.set_value(code) or True
        entries = window.menuBar().findChildren(QAction)
        next(each for each in entries if "Language" in each.text()).trigger()
        settle()
        answers.run = None
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    yield change_to
    Preferences().remember("language", ENGLISH)
    set_language(language.adopt_language(Preferences()))


def use_score2(window):
    window.workspace.use_model(published_model(SCORE2), Path(SCORE2))


@pytest.mark.parametrize(
    ("system", "code"), [("de_AT", "de"), ("pt_PT", "pt"), ("en_US", "en"), ("ja_JP", "en")]
)
def test_the_window_follows_the_system_until_another_is_chosen(monkeypatch, system, code):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale(system))
    assert [language.language_for(each) for each in ("", "xx", "fr")] == [code, code, "fr"]


def test_the_first_launch_and_clinic_mode_are_in_german(
    window, choose, answers, settle, foreign, next_run
):
    choose("de")
    assert foreign(all_text(window)) == set()
    assert "Sprachmodell" in on_show(window.open_page("welcome"))
    assert "Abbrechen" in all_text(QDialogButtonBox(QDialogButtonBox.Cancel, parent=window))

    def choose_austria(dialog):
        dialog.country.setEditText("Österreich")
        names = map(dialog.country.itemText, range(dialog.country.count()))
        assert foreign(all_text(dialog), *names) == set()
        return True

    answers.run = choose_austria
    window.open_page("welcome").risk_button.click()
    settle()
    assert window.current == "patient" and Preferences().text("country") == "AUT"
    seen = []
    answers.run = lambda dialog: seen.append(foreign(all_text(dialog))) or True
    entries = window.menuBar().findChildren(QAction)
    next(each for each in entries if "Praxismodus" in each.text()).trigger()
    settle()
    assert seen == [set()] and next_run().windowTitle() == "HFSDR (Praxismodus)"


def test_the_language_can_be_changed_in_clinic_mode_and_back(window, choose, settle, qtbot):
    window.workspace.set_clinic_mode({Path(SCORE2): published_model(SCORE2)})
    settle()
    for code, label in ("es", "Colesterol total"), ("en", "Total cholesterol"):
        choose(code)
        qtbot.waitUntil(lambda label=label: label in on_show(window))
        assert window.current == "patient" and not window.rail.buttons["data"].isVisible()


def test_a_patient_is_typed_and_printed_in_german(window, choose, qtbot, settle, foreign):
    choose("de")
    use_score2(window)
    page = window.open_page("patient")
    qtbot.waitUntil(page.form.name.line.hasFocus)
    press(qtbot, "Erika", "n", "4. Mai 1968", "m", "152/94", "6,2", "1,1", "j", "n")
    for tick in page.why.what_if.ticks.values():
        tick.setChecked(True)
    settle()
    assert {6.2, 1.1} <= set(page.result.values)
    consultation = Consultation(page.results, "Erika", page.why.what_if.chosen)
    paper = " ".join(plain(make(consultation).html) for make in (handout, notes_copy))
    assert "6,2 mmol/L" in paper and "4. Mai 1968" in on_show(page)
    assert foreign(all_text(window) + paper, page.result.model.equation.citation) == set()


def test_a_list_is_worked_in_german_and_its_file_keeps_its_headers_and_codes(
    window, choose, settle, foreign, answers, hfsdr, tmp_path
):
    header = "Name;Alter;Geschlecht;Blutdruck;Gesamtcholesterin;HDL;Rauchen;Diagnosen"
    lines = [
        "Erika;58;w;152/94;6,2;1,1;ja;Asthma",
        "Erika;66;m;190/99;5,5;1,3;nein;Diabetes",
        "Erika;61;m;130/80;;;nein;Asthma",
        "Erika;70;w;125/75;5,1;1,6;nein;Herzinfarkt",
        "Erika;25;w;115/70;4,4;1,7;nein;Asthma",
        "Erika;45;w;1150/70;4,4;1,7;nein;Asthma",
    ]
    path, answers.save_file = tmp_path / "Liste.csv", tmp_path / "window.csv"
    path.write_text("\n".join([header, *lines]), encoding="utf-8")
    choose("de")
    use_score2(window)
    page = window.open_page("batch")
    texts = [all_text(page)]
    page.accept_file(path)
    settle()
    texts.append(all_text(page))
    page.score_button.click()
    settle()
    for which in WorkList:
        page.results.show_list(which)
        printout = list_printout(page.file.stream, page.overview, which, page.naming)
        texts += [all_text(page), plain(printout.html), printout.title, printout.footer]
    assert foreign(" ".join(texts), header) == set()
    page.save_button.click()
    settle()
    assert hfsdr("score", SCORE2, path, "--out", tmp_path / "command.csv").code == 0
    ours, english = (
        list(csv.DictReader(each.read_text(encoding="utf-8-sig").splitlines(), delimiter=";"))
        for each in (answers.save_file, tmp_path / "command.csv")
    )
    assert foreign(" ".join(row["notes"] for row in ours)) == set() and ours[0]["notes"]
    assert [row | {"notes": ""} for row in ours] == [row | {"notes": ""} for row in english]


def test_the_analysts_pages_stay_in_english_whichever_page_is_shown_meanwhile(
    window, choose, settle, vocabulary, qtbot
):
    choose("de")
    use_score2(window)
    window.workspace.open_made_up_export()
    window.open_page("patient")  # while the table is still being read
    settle()
    qtbot.waitUntil(lambda: not has_waiting_work())
    english, german = vocabulary
    for name in ("data", "train", "models"):
        page = window.open_page(name)
        settle()
        assert words_in(all_text(page)) & german - english == set(), name
    assert "Gesamtcholesterin" in on_show(window.open_page("patient"))
