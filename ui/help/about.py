"""About: the version, and what HFSDR is built from, with each part's licence."""

import platform
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QTextBrowser, QWidget

from hfsdr_core import __version__
from hfsdr_core.folders import data_folder
from resources.bundled import FOLDER, SAMPLE_CREDIT
from ui.help.reader import Reader
from ui.widgets.cards import Symbol
from ui.widgets.layout import column, row
from ui.widgets.text import Label

_LICENCES = FOLDER / "licences"
_LICENCE_FILE = re.compile("LICEN[CS]E|COPYING|COPYRIGHT|NOTICE", re.IGNORECASE)
# Covered by the entry for Qt, or no third party.
_NOT_LISTED = re.compile("pyside6|shiboken6|hfsdr", re.IGNORECASE)
# The licence texts that a package's own files lack.
_NOT_IN_WHEEL = {
    "moocore": ("LGPL-2.1",),
    "python-calamine": ("calamine-crates", "Apache-2.0"),
    "xgboost": ("XGBoost", "Apache-2.0", "GPL-3.0"),
}


@dataclass(frozen=True)
class Component:
    title: str
    licence: str
    files: Callable[[], list[Path]]  # found only when read, as a package lists thousands

    def text(self) -> str:
        texts = (file.read_text(encoding="utf-8", errors="replace") for file in self.files())
        return "\n\n".join([f"{self.title}\n{self.licence}", *texts])


def components() -> list[Component]:
    """Return Qt and the other parts without metadata, then every package installed with HFSDR."""
    qt_texts = _kept("Qt", "LGPL-3.0", "GPL-3.0", "Qt-third-party", "Apache-2.0")
    python_texts = _kept("Python", "Python-libraries")
    packages = [each for each in metadata.distributions() if not _NOT_LISTED.match(each.name)]
    return [
        Component(f"Qt and PySide6 {qVersion()}", "LGPL-3.0", qt_texts),
        Component(f"Python {platform.python_version()}", "PSF-2.0", python_texts),
        Component("Inter typeface", "OFL-1.1", _kept("Inter-OFL-1.1")),
        Component("Sample table", SAMPLE_CREDIT, _kept()),
        Component("LOINC", "Codes for tests", _kept("LOINC")),
        *sorted(map(_component, packages), key=lambda each: each.title.lower()),
    ]


class About(Reader):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About HFSDR", QTextBrowser())
        self._parts = components()
        words = column(
            Label(f"HFSDR {__version__}", "title"),
            Label(
                "Cardiovascular risk models from a clinic's own table. It works offline, and "
                "supports a clinician's judgement: it gives no diagnosis and is no certified "
                "medical device."
            ),
            Label(f"Models, settings and the log are in {data_folder()}", "muted"),
            spacing=3,
        )
        self.body.insertLayout(0, row(Symbol("hfsdr", 64), (words, 1), spacing=16))
        self.body.insertWidget(1, Label("Built with", "heading"))
        self.contents.addItems([part.title for part in self._parts])
        self.contents.currentRowChanged.connect(self._show)
        self.contents.setCurrentRow(0)

    def _show(self, index: int) -> None:
        self.browser.setPlainText(self._parts[index].text())


def _kept(*names: str) -> Callable[[], list[Path]]:
    return lambda: [_LICENCES / f"{name}.txt" for name in names]


def _component(package: metadata.Distribution) -> Component:
    about = package.metadata.json
    licence = str(about.get("license_expression") or about.get("license", ""))

    name = package.name.replace("_", "-").removesuffix("-cpu")

    def files() -> list[Path]:
        named = [each for each in package.files or () if _LICENCE_FILE.match(each.name)]
        found = [Path(each.locate()) for each in named if not each.suffix.startswith(".py")]
        missing_from_wheel = _kept(*_NOT_IN_WHEEL.get(name, ()))()
        return [each for each in found if each.is_file()] + missing_from_wheel

    return Component(f"{package.name} {package.version}", licence, files)
