import re
from pathlib import Path

import pytest

from hfsdr_core.study.settings import described

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = {}
    for example in re.findall(r"```python\n(.*?)```", text_of("docs/python-api.md"), re.DOTALL):
        exec(example, made)
    assert made["risks"].mean() == pytest.approx(139 / 303, abs=0.02)
    assert made["aucs"].mean() > 0.85


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_setting_is_documented():
    manual = text_of("docs/command-line.md")
    assert [name for name, _ in described() if not re.search(f"(`|--){name}", manual)] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in text_of("README.md").splitlines() if "bin/pytest" in line)
    assert command in text_of(".ci/run")
