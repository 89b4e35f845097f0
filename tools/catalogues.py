"""Brings the catalogues in resources/locale up to date with the source, and says what they lack.

python -m tools.catalogues        # every language
python -m tools.catalogues it     # start, or update, Italian
"""

import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Formatter

from babel import Locale
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from resources.bundled import CATALOGUES
from tools.messages import Message, messages

Wanted = Mapping[Message, list[str]]

# The other headers that Babel writes are dates and placeholders, which would only go stale.
_HEADERS = "Language", "Language-Team", "Plural-Forms", "MIME-Version", "Content-"


class _Catalog(Catalog):
    @property  # type: ignore[misc]
    def mime_headers(self) -> list[tuple[str, str]]:
        return [each for each in super().mime_headers if each[0].startswith(_HEADERS)]


def read(path: Path) -> Catalog:
    """Return the catalogue in this file, or an empty one for the language that it is named for."""
    if path.exists():
        with path.open("rb") as file:
            return read_po(file, abort_invalid=True)
    name = str(Locale.parse(path.stem).display_name)
    comment = "# HFSDR's messages. Say here who made the translation, and who has reviewed it."
    return Catalog(path.stem, header_comment=comment, language_team=name[0].upper() + name[1:])


def write(path: Path, old: Catalog, wanted: Wanted) -> None:
    """Write the wanted messages, in the order of the source, with the translations of `old`."""
    new = _Catalog(
        old.locale, header_comment=old.header_comment, language_team=old.language_team, fuzzy=False
    )
    for message, files in wanted.items():
        added = new.add(message, locations=[(name, None) for name in files])  # type: ignore[misc]
        if (known := old.get(message)) and known.pluralizable == added.pluralizable:
            added.string, added.user_comments = known.string, known.user_comments
            added.flags |= known.flags & {"fuzzy"}
        added.flags.discard("python-format")  # Babel takes "5% to" for a blank.
    with path.open("wb") as file:
        write_po(file, new, width=0, include_lineno=False)


def faults(catalog: Catalog, wanted: Wanted) -> Iterator[str]:
    """Yield a line for each message that is missing, stale or unlike its English."""
    known = {each.id: each for each in catalog if each.id}
    yield from (f"stale: {message!r}" for message in known if message not in wanted)
    for message in wanted:
        entry = known.get(message)
        forms = _forms(entry.string or "") if entry and not entry.fuzzy else ("",)
        if not all(forms):
            yield f"missing: {message!r}"
        elif len(forms) != (1 if isinstance(message, str) else catalog.num_plurals):
            yield f"wrong number of plural forms: {message!r}"
        elif not all(_matches(form, message) for form in forms):
            yield f"blanks or shortcut differ: {message!r}"


def _matches(form: str, message: Message) -> bool:
    """Tell whether it has the blanks of the English. A plural form may spell its count out."""
    english = _forms(message)
    try:
        blanks, each_english = _blanks(form), [_blanks(each) for each in english]
    except ValueError:  # an unmatched brace
        return False
    optional = set() if isinstance(message, str) else {("count", "")}
    needed, allowed = set.intersection(*each_english), set.union(*each_english)
    shortcuts = (len(re.findall(r"&\w", each)) for each in (form, english[0]))
    return needed - optional <= blanks <= allowed | optional and len(set(shortcuts)) == 1


def _blanks(sentence: str) -> set[tuple[str, str]]:
    parts = Formatter().parse(sentence)
    return {(name, spec or "") for _, name, spec, _ in parts if name is not None}


def _forms(text: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def main(codes: list[str]) -> None:
    wanted = messages()
    for path in [CATALOGUES / f"{code}.po" for code in codes] or sorted(CATALOGUES.glob("*.po")):
        write(path, read(path), wanted)
        found = list(faults(read(path), wanted))
        print(f"{path.name}: {len(wanted)} messages, {len(found)} to mend", *found, sep="\n  ")


if __name__ == "__main__":
    main(sys.argv[1:])
