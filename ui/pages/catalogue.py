"""Every page, known by name so that none is imported before it is needed."""

from dataclasses import dataclass

from hfsdr_core.language import marked


@dataclass(frozen=True)
class PageEntry:
    """The page `name` is the class `<Name>Page` of the module `ui.pages.<name>`."""

    title: str
    group: str  # its heading in the rail; empty to stay out of it
    summary: str
    shortcut: str


_BUILD, _USE = marked("Build a model"), marked("Use a model")

PAGES = {
    "welcome": PageEntry(marked("Welcome"), "", marked("Where to begin"), "Ctrl+0"),
    "data": PageEntry(
        marked("Data"), _BUILD, marked("Open a table and check its columns"), "Ctrl+1"
    ),
    "train": PageEntry(marked("Train"), _BUILD, marked("Train models on the table"), "Ctrl+2"),
    "results": PageEntry(
        marked("Results"), _BUILD, marked("See how good the model is, and save it"), "Ctrl+3"
    ),
    "compare": PageEntry(
        marked("Compare"), _BUILD, marked("Compare methods on the same patients"), "Ctrl+4"
    ),
    "patient": PageEntry(marked("Patient"), _USE, marked("One patient's risk"), "Ctrl+5"),
    "batch": PageEntry(marked("Batch"), _USE, marked("Risks for a list of patients"), "Ctrl+6"),
    "models": PageEntry(marked("Models"), _USE, marked("Your saved models"), "Ctrl+7"),
}
CLINIC_PAGES = ("patient", "batch")  # all that clinic mode shows
TRANSLATED_PAGES = ("welcome", *CLINIC_PAGES)  # the analyst's are in English, whole


def module_of(name: str) -> str:
    return f"ui.pages.{name}"
