"""The catalogues of translations: one gettext `.po` file for each language.

They are read as they are written, so there is no compiled copy to go stale. Babel's reader takes
longer to import and run than the window takes to appear, so the few rules needed are here.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from gettext import c2py
from pathlib import Path

from resources.bundled import CATALOGUES

ENGLISH = "en"  # of the source, which needs no catalogue


class Catalogue:
    """One language's sentences, by their English. One that it lacks stays in English."""

    def __init__(self, text: str = "") -> None:
        self._forms = dict(_entries(text))
        rule = re.search(r"plural=([^;\n]+)", self._forms.pop("", [""])[0])
        self._form_for = c2py(rule[1] if rule else "n != 1")

    def gettext(self, sentence: str) -> str:
        return self._forms[sentence][0] if sentence in self._forms else sentence

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        if forms := self._forms.get(f"{singular}\0{plural}"):
            return forms[self._form_for(count)]
        return singular if count == 1 else plural


@cache
def catalogue(code: str) -> Catalogue:
    path = CATALOGUES / f"{code}.po"
    return Catalogue("" if code == ENGLISH else path.read_text(encoding="utf-8"))


def _entries(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each finished entry's English, with a plural after a NUL, and its translations."""
    for entry in re.sub(r'"\n"', "", text).split("\n\n"):
        fields = re.findall(r'(?m)^msg(id|str)\S* (".*")', entry)
        english, forms = (
            [json.loads(value) if "\\" in value else value[1:-1] for k, value in fields if k == key]
            for key in ("id", "str")
        )
        if forms and all(forms) and not re.search(r"(?m)^#,.*\bfuzzy\b", entry):
            yield "\0".join(english), forms


def _own_name(path: Path) -> str:
    with path.open(encoding="utf-8") as lines:
        team = next(line for line in lines if line.startswith('"Language-Team:'))
    return re.split(r"[:<\\]", team)[1].strip()


# Each by its own name, which is how its speakers look for it.
LANGUAGES = {ENGLISH: "English"} | {
    path.stem: _own_name(path) for path in sorted(CATALOGUES.glob("*.po"))
}
