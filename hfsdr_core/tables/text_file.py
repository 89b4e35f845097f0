"""A text file as blocks of whole lines, whatever its encoding and line ends."""

import codecs
import io
import locale
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from hfsdr_core.errors import InputError
from hfsdr_core.tables import limits

_CODE_PAGES = ("cp1252", "cp1251", "cp1250", "cp1253")
_GARBLED = 0.5  # Cyrillic read as Western European is messier than this; French is not
_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


class TextFile:
    def __init__(self, path: Path, raw: io.BufferedReader, encoding: str) -> None:
        self.path, self.encoding = path, codecs.lookup(encoding).name
        self._raw, self._size = raw, max(path.stat().st_size, 1)
        self._text = io.TextIOWrapper(raw, self.encoding, newline="")

    @property
    def fraction(self) -> float:
        return self._raw.tell() / self._size

    def read(self, size: int = 0) -> str:
        """At least `size` characters, up to the end of a line. Empty only at the end."""
        try:
            block = self._text.read(size)
            rest = self._text.readline(limits.LONGEST_LINE)
        except UnicodeError as error:
            raise InputError(
                f"Part of {self.path.name} is not text in its encoding ({self.encoding}).",
                "Save it again as CSV UTF-8.",
            ) from error
        # Fixed-width exports pad cells, and sometimes the file, with NULs.
        text = (block + rest).replace("\0", "").replace("\ufeff", "").replace("\x1a", "")
        if len(_CONTROLS.findall(text[:4000])) > 20 or (len(rest) > 4000 and not text):
            raise InputError(
                f"{self.path.name} is not a table: it holds binary data, or is damaged.",
                "Open a CSV, text, Excel, OpenDocument or ARFF file.",
            )
        if len(rest) == limits.LONGEST_LINE:
            remedy = "Check that it is a table with one patient a line."
            raise limits.too_large(self.path, limits.LONGEST_LINE, "characters in a line", remedy)
        return text or ("\n" if block or rest else "")


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextFile]:
    with path.open("rb") as raw:
        try:
            text = TextFile(path, raw, encoding or _encoding_of(raw))
        except LookupError as error:
            raise InputError(
                f"There is no encoding called {encoding}.", "Name one such as utf-8 or cp1250."
            ) from error
        yield text


def lines_of(block: str) -> list[str]:
    # str.splitlines would also break at form feeds and Unicode's separators.
    return io.StringIO(block, newline="").readlines()


def _encoding_of(raw: io.BufferedReader) -> str:
    """Judged on the first lines that are not plain ASCII, as a table's digits tell nothing."""
    while (block := raw.read(1 << 18) + raw.readline(1 << 18)) and block.isascii():
        pass
    raw.seek(0)
    if not block or block.startswith(codecs.BOM_UTF8):
        return "utf-8-sig" if block else "utf-8"
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    sample = b"\n".join([line for line in block.splitlines() if not line.isascii()][:100])
    # A few accents fit several code pages equally. Then this computer's own is the likeliest.
    order = ["utf_8", locale.getencoding().lower(), *_CODE_PAGES]
    ranked = [
        (name != "utf_8", match.chaos > _GARBLED, order.index(name))
        for match in from_bytes(sample, cp_isolation=order, threshold=100)
        for name in match.could_be_from_charset
        if name in order
    ]
    return order[min(ranked)[-1]] if ranked else "latin-1"
