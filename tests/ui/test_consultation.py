"""The consultation in the real window: the review, what if, and the pages in another language."""

import re
from pathlib import Path

import pytest
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QTabBar

from hfsdr_core import language
from hfsdr_core.catalogues import Catalogue
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.scoring.patient.what_if import Change
from tests.ui.keyboard import field, on_show, press
from tools.messages import messages
from ui.reports.pages import HEIGHT, height_of
from ui.reports.patient import Consultation, handout, notes_copy

SMOKER = ("n", "58", "m", "152/94", "6.2", "1.1", "y", "n")
_GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβςδεφγηιξκλμνοπθρστυωψχζϊ")
# Units, the names of guidelines and formulas, and the names of languages are the same everywhere.
_NO_WORD = re.compile(
    r"mm[Ho]\w+|mol|min|stone|Diabetes|English|Deutsch|Espa|Fran|ais|Portugu|January"
)


class LongGreek(Catalogue):
    """Every message that a translator is given, 40% longer and with no small Latin letter."""

    def __init__(self):
        super().__init__()
        self._wanted = messages()

    def gettext(self, sentence):
        return self._lengthened(sentence) if sentence in self._wanted else sentence

    def ngettext(self, singular, plural, count):
        return self._lengthened(plural) if (singular, plural) in self._wanted else plural

    def _lengthened(self, sentence):
        def longer(found):
            word = found[0]
            return (
                word
                if "{" in word
                else (word + word[1:][: round(0.5 * len(word))]).translate(_GREEK)
            )

        return re.sub(r"\{.*?\}|[A-Za-z]?[a-z]+", longer, sentence)


@pytest.fixture
def page(window, qtbot):
    def show(*typed, address="eq:score2:low"):
        window.workspace.use_model(published_model(address), Path(address))
        shown = window.open_page("patient")
        qtbot.waitUntil(shown.form.isVisible)
        shown.new_patient()
        qtbot.waitUntil(shown.form.name.line.hasFocus)
        press(qtbot, "", *typed)
        return shown

    return show


def test_the_form_asks_for_known_disease_first_and_does_not_assume_it(page, qtbot):
    shown = page("", "45", "f", "120/75", "5", "1.5", "n", "n")
    assert next(iter(shown.form.fields.values())) is field(shown, "known_cvd")
    assert shown.result.prediction is None and "Say first" in shown.card.banner.text()
    assert "Assumed no known" not in on_show(shown.card)
    qtbot.keyClicks(field(shown, "known_cvd").editor, "y")
    assert "Known disease" in shown.card.banner.text() and shown.print_button.isEnabled()
    assert "already have a disease" in handout(Consultation(shown.results)).html


def test_what_a_yes_makes_necessary_follows_it(page, qtbot):
    shown = page("n", "52", "f", "124/78", "5", "1.4", "n")
    assert not field(shown, "age_at_diabetes").isVisible()
    press(qtbot, "y", "50", "46", "95")
    assert shown.result.status.word == "ok" and "Moderate risk" in shown.card.banner.text()
    heading = next(
        each
        for each in shown.form.findChildren(QLabel)
        if each.text() == "If known" and each.isVisible()
    )
    qtbot.waitUntil(lambda: field(shown, "egfr").parent().y() < heading.y())


def test_both_pressures_outlast_a_change_of_model(page, window, qtbot):
    shown = page("n", "52", "f", address="eq:who-nonlab:oceania")
    assert shown.form.switches
    qtbot.keyClicks(field(shown, "sbp").line, "150/112")
    window.workspace.use_model(published_model("eq:pce"), Path("eq:pce"))
    assert field(shown, "dbp").line.text() == "112" and shown.result.review.word == "urgent"


def test_ticks_show_who_would_be_spared_and_are_one_patients_alone(page, qtbot):
    shown = page(*SMOKER)
    panel, risk = shown.why.what_if, shown.result.risk
    qtbot.waitUntil(panel.ticks[Change.SMOKING].isVisible)
    panel.ticks[Change.SMOKING].click()
    shown.paper.language.set_value("es")
    before, after = round(100 * risk), round(100 * (1 - (1 - risk) ** 0.6))
    assert [each.counts[0] for each in panel.arrays] == [before, after]
    assert panel.arrays[1].spared == before - after > 0 and shown.result.risk == risk
    assert shown.paper.spoken == "es"
    assert "LIFE-CVD2" in on_show(panel) and "model-made" in on_show(shown.paper)
    page(*SMOKER[:-2], "n", "n")
    qtbot.waitUntil(panel.ticks[Change.STATIN].isVisible)
    assert not panel.ticks[Change.SMOKING].isVisible()
    assert not panel.chosen.changes and shown.paper.spoken == "en"


def test_every_word_is_translated_and_longer_ones_still_fit(page, qtbot, monkeypatch):
    greek = LongGreek()
    monkeypatch.setattr(language, "catalogue", lambda _: greek)
    patients = SMOKER, ("n", "74", "m", "190/99", "9.5", "1", "y", "y"), ("n", "35", "f", "1200")
    for typed in patients:
        shown = page(*typed)
        for tick in shown.why.what_if.ticks.values():
            tick.setChecked(True)
        qtbot.wait(150)
        texts = [
            each.text() for kind in (QLabel, QAbstractButton) for each in shown.findChildren(kind)
        ]
        texts += [each.placeholderText() for each in shown.findChildren(QLineEdit)]
        texts += [
            box.itemText(at) for box in shown.findChildren(QComboBox) for at in range(box.count())
        ]
        texts += [
            bar.tabText(at) for bar in shown.findChildren(QTabBar) for at in range(bar.count())
        ]
        consultation = Consultation(shown.results, "0001", shown.why.what_if.chosen)
        for make in (handout, notes_copy) if shown.results else ():
            document = QTextDocument()
            document.setHtml(html := make(consultation).html)
            texts.append(document.toPlainText().replace(shown.result.model.equation.citation, ""))
            assert height_of(html) <= HEIGHT
        assert re.findall(r"\w*[a-z]{3}\w*", _NO_WORD.sub("", " ".join(texts))) == []
        assert (
            shown.window().width() == 1280 and not shown.scroll_area.horizontalScrollBar().maximum()
        )
        assert shown.column.widget().width() <= shown.column.viewport().width()
