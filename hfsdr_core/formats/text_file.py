"""A text file as blocks of whole lines, whatever its encoding and line ends."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.encodings import guess_encoding
from hfsdr_core.language import marked, tr

_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


class TextFile:
    """An open text file that refuses binary data and overlong lines as it is read."""

    def __init__(self, path: Path, raw: io.BufferedReader, encoding: str) -> None:
        self.path, self.encoding = path, codecs.lookup(encoding).name
        self._raw, self._size = raw, max(path.stat().st_size, 1)
        self._text = io.TextIOWrapper(raw, self.encoding, newline="")

    @property
    def fraction(self) -> float:
        """Return the share of the file that has been read."""
        return self._raw.tell() / self._size

    def read(self, size: int = 0) -> str:
        """Return `size` characters and the rest of their last line; nothing only at the end."""
        try:
            block = self._text.read(size)
            rest = self._text.readline(limits.LONGEST_LINE)
        except UnicodeError as error:
            raise InputError(
                tr(
                    "{file} cannot be read as a table: part of it is damaged, or is not text in "
                    "the encoding {encoding}.",
                    file=self.path.name,
                    encoding=self.encoding,
                ),
                tr(
                    "Save it again as CSV UTF-8, with one patient a line and the same columns "
                    "in each."
                ),
            ) from error
        # Fixed-width exports pad cells, and sometimes the file, with NULs.
        text = block + rest
        for padding in filter(text.__contains__, "\0\ufeff\x1a"):  # far quicker than replacing
            text = text.replace(padding, "")
        if len(_CONTROLS.findall(text[:4000])) > 20 or (len(rest) > 4000 and not text):
            raise _not_text(self.path)
        if len(rest) == limits.LONGEST_LINE:
            remedy = tr("Check that it is a table with one patient a line.")
            raise limits.past_limit(
                self.path,
                limits.LONGEST_LINE,
                marked("{file} is past the limit of {limit} characters in a line."),
                remedy,
            )
        return text or ("\n" if block or rest else "")


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextFile]:
    """Open the file in the named encoding, or else in the likeliest."""
    with path.open("rb") as raw:
        encoding = encoding or guess_encoding(raw)
        if encoding is None:
            raise _not_text(path)
        raw.seek(0)
        try:
            text = TextFile(path, raw, encoding)
        except LookupError as error:
            raise InputError(
                tr("There is no encoding called {encoding}.", encoding=encoding),
                tr("Name one such as utf-8 or cp1250."),
            ) from error
        yield text


def lines_of(block: str) -> list[str]:
    """Return the lines of the text, each with its line end."""
    # str.splitlines would also break at form feeds and Unicode's separators.
    return io.StringIO(block, newline="").readlines()


def _not_text(path: Path) -> InputError:
    return InputError(
        tr(
            "{file} is not a table: it holds binary data, is damaged, or is in a rare encoding.",
            file=path.name,
        ),
        tr("Open it in a spreadsheet and save it as xlsx or CSV UTF-8."),
    )
