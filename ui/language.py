"""The window's language: the system's own, unless another has been chosen."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import marked
from hfsdr_core.local_forms import set_territory
from ui.preferences import Preferences

MODEL_MADE = marked(
    "The translations were made by a language model, and may be wrong. Have a clinician who "
    "speaks the language review them before you rely on them."
)


def system_language() -> str:
    """Return the first of the user's languages that has a catalogue."""
    preferred = (each.partition("-")[0] for each in QLocale.system().uiLanguages())
    return next((code for code in preferred if code in LANGUAGES), ENGLISH)


def language_for(chosen: str) -> str:
    """Return the language that a choice stands for. With none made, it is the system's."""
    return chosen if chosen in LANGUAGES else system_language()


def load_qt_words(translator: QTranslator, code: str) -> bool:
    """Load Qt's translation of its own dialogs, and tell whether it has one."""
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    return translator.load(QLocale(code), "qtbase", "_", folder)


def adopt_language(preferences: Preferences) -> str:
    """Return the window's language, having put Qt's own dialogs and menus into it."""
    code = language_for(preferences.text("language"))
    set_territory(QLocale.territoryToCode(QLocale.system().territory()))
    if application := QCoreApplication.instance():
        translator = application.findChild(QTranslator) or QTranslator(application)
        application.removeTranslator(translator)
        if code != ENGLISH and load_qt_words(translator, code):
            application.installTranslator(translator)
    return code
