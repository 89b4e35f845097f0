"""What kind of thing a file is, so that an output never replaces a file of another kind."""

import re
import zipfile
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from hfsdr_core.language import marked


class FileKind(StrEnum):
    """The kinds that HFSDR writes, in the words that messages use."""

    TABLE = marked("a text table")
    WORKBOOK = marked("a workbook")
    MODEL = marked("a model")
    STUDY = marked("a study")
    PIPELINE = marked("a Python pipeline")
    PDF = marked("a PDF document")
    PICTURE = marked("a picture")
    DRAWING = marked("a drawing")
    OTHER = marked("a file of another kind")


_STARTS = {
    rb"%PDF": FileKind.PDF,
    rb"\x89PNG": FileKind.PICTURE,
    rb"(?s)(<\?xml.*)?<svg": FileKind.DRAWING,
    rb"\x80[\x02-\x05]": FileKind.PIPELINE,
    rb'\{\s*"': FileKind.STUDY,
}
_MEMBERS = {"manifest.json": FileKind.MODEL, "xl/workbook.xml": FileKind.WORKBOOK}
_SUFFIXES = {
    ".xlsx": FileKind.WORKBOOK,
    ".hfsdr": FileKind.MODEL,
    ".hfsdr-study": FileKind.STUDY,
    ".joblib": FileKind.PIPELINE,
    ".pdf": FileKind.PDF,
    ".png": FileKind.PICTURE,
    ".svg": FileKind.DRAWING,
}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def kind_of(path: Path) -> FileKind:
    """Return the file's kind by its content or, if that is plain text or damaged, by its name."""
    with path.open("rb") as file:
        start = file.read(1000)
    if start.startswith(b"PK\x03\x04"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            kinds = (_MEMBERS[name] for name in archive.namelist() if name in _MEMBERS)
            return next(kinds, FileKind.OTHER)
    for pattern, kind in _STARTS.items():
        if re.match(pattern, start):
            return kind
    is_text = start.startswith(_UTF_16_MARKS) or not _BINARY.search(start)
    return _SUFFIXES.get(path.suffix.lower(), FileKind.TABLE if is_text else FileKind.OTHER)
