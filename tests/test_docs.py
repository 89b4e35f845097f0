import re
from pathlib import Path

import pytest

from app.cli import run
from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import speaking, tr
from hfsdr_core.study.settings import described
from tools.messages import messages
from ui.help.guide import CONTENTS, anchors, translation_of

ROOT = Path(__file__).parent.parent
ENGLISH_PAGES = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
NURSE = ROOT / "docs" / "nurse.md"
MOST_WORDS = 14_000


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = {}
    for example in re.findall(r"```python\n(.*?)```", text_of("docs/python-api.md"), re.DOTALL):
        exec(example, made)
    assert made["risks"].mean() == pytest.approx(139 / 303, abs=0.02)
    assert made["aucs"].mean() > 0.85


def links_of(page):
    """Yield the file and the heading that each of a page's links leads to."""
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        yield (page.parent / file).resolve() if file else page, heading


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for file, heading in links_of(page):
        assert file.exists()
        if heading:
            assert heading in anchors(file)


def test_every_page_and_picture_is_linked_to():
    assert sorted(CONTENTS) == sorted(page.stem for page in ENGLISH_PAGES)
    linked = {file for page in PAGES for file, _ in links_of(page)}
    files = [*ENGLISH_PAGES, *(ROOT / "docs" / "images").iterdir()]
    assert [each.name for each in files if each.resolve() not in linked] == []


def test_the_manual_stays_short():
    assert sum(len(text_of(page).split()) for page in ENGLISH_PAGES) <= MOST_WORDS


def test_every_option_in_the_manual_exists(capsys):
    for command in (
        "demo",
        "inspect",
        "train",
        "score",
        "predict",
        "validate",
        "report",
        "compare",
    ):
        assert run([command, "--help"]) == 0
    option = re.compile(r"(?<![\w-])--[a-z][\w-]*")
    known = set(option.findall(capsys.readouterr().out))
    assert {each for page in PAGES for each in option.findall(text_of(page))} - known == set()


def in_bold(page):
    return {" ".join(each.split()) for each in re.findall(r"\*\*([^*]+)\*\*", text_of(page))}


def as_shown(message):
    return " ".join(message.replace("&", "").removesuffix("…").split())


@pytest.fixture(scope="module")
def buttons():
    """The window's words for each button that the nurse's page names, in bold and with no stop."""
    named = {each for each in in_bold(NURSE) if not each.endswith(".")}
    known = [each for each in messages() if isinstance(each, str)]
    return {name: [each for each in known if as_shown(each) == name] for name in named}


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_nurses_page_names_buttons_as_the_window_does(code, buttons):
    page = translation_of(NURSE, code)
    if page == NURSE and code != ENGLISH:
        pytest.skip("A language needs only its catalogue, and then has the English page.")
    assert len(anchors(page)) == len(anchors(NURSE)) and len(buttons) > 20
    named = set(map(as_shown, in_bold(page)))
    with speaking(code):
        shown = {name: {as_shown(tr(each)) for each in words} for name, words in buttons.items()}
    assert [name for name, words in shown.items() if not words & named] == []


def test_every_setting_is_documented():
    manual = text_of("docs/command-line.md")
    assert [name for name, _ in described() if not re.search(f"(`|--){name}", manual)] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in text_of("README.md").splitlines() if "bin/pytest" in line)
    assert command in text_of(".ci/run")
