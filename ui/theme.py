"""The product's colours and font, in light and dark."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from hfsdr_core.language import marked
from resources.bundled import FOLDER

FONT_FAMILY = "Inter"
MODES = {"system": marked("Follow the system"), "light": marked("Light"), "dark": marked("Dark")}


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    sunken: str
    border: str
    outline: str  # of a control
    grid: str
    text: str
    muted: str
    faint: str  # what is switched off
    accent: str  # a fill under white text
    accent_hover: str
    accent_text: str
    accent_soft: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str
    series: tuple[str, ...]  # after Okabe and Ito, distinct to colour-blind eyes


LIGHT = Colours(
    window="#f4f6f8",
    surface="#ffffff",
    sunken="#f1f4f6",
    border="#e0e6ea",
    outline="#c3cdd4",
    grid="#ebeff2",
    text="#17242d",
    muted="#566672",
    faint="#8795a0",
    accent="#0b6e8a",
    accent_hover="#095c74",
    accent_text="#0b6884",
    accent_soft="#e2f1f6",
    good="#17704a",
    good_soft="#e4f4ec",
    warning="#875600",
    warning_soft="#fdf3dc",
    danger="#b3261e",
    danger_soft="#fcebe9",
    series=("#0b76a0", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#566672"),
)
DARK = Colours(
    window="#11181d",
    surface="#1a232a",
    sunken="#222d35",
    border="#2c3942",
    outline="#465661",
    grid="#26323a",
    text="#e6edf1",
    muted="#9dadb8",
    faint="#6d7e8a",
    accent="#177c99",
    accent_hover="#136b85",
    accent_text="#68c5e0",
    accent_soft="#173743",
    good="#6fd3a3",
    good_soft="#17352a",
    warning="#f0c05e",
    warning_soft="#3a3018",
    danger="#ff9c92",
    danger_soft="#41221f",
    series=("#4ab3dc", "#f58a3c", "#2fc79b", "#e39cc4", "#f0d442", "#a9d8f5", "#9dadb8"),
)


def colours() -> Colours:
    """Return the colours now in force. A widget hears of a change by a `StyleChange` event."""
    return DARK if QApplication.palette().window().color() == QColor(DARK.window) else LIGHT


def install_font() -> None:
    for path in sorted((FOLDER / "fonts").glob("*.otf")):
        # From memory, since not every platform's font loader can take every path.
        QFontDatabase.addApplicationFontFromData(path.read_bytes())
    font = QFont(FONT_FAMILY)
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    QApplication.setFont(font)


def apply_theme(application: QApplication, mode: str) -> None:
    """Dress the application in one of `MODES`."""
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if mode == "dark" or (mode == "system" and system_is_dark) else LIGHT
    if application.styleSheet() and chosen is colours():
        return
    application.setPalette(_palette(chosen))
    sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen), icons=(FOLDER / "icons").as_posix()))


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (chosen.text, inks),
        (chosen.surface, (role.Base, role.ToolTipBase)),
        (chosen.sunken, (role.AlternateBase,)),
        (chosen.faint, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Accent)),
        ("#ffffff", (role.HighlightedText,)),
        (chosen.accent_text, (role.Link, role.LinkVisited)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette
