"""The encodings that text tables come in, and the guess at a file's."""

import re
from typing import BinaryIO

from hfsdr_core.language import marked

# By Python's own name for each. Beside Unicode, they are those in which Excel saves CSV.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-8-sig": marked("Unicode (UTF-8 with BOM)"),
    "utf-16": "Unicode (UTF-16)",
    "cp1252": marked("Western European"),
    "cp1250": marked("Central European"),
    "cp1257": marked("Baltic"),
    "cp1251": marked("Cyrillic"),
    "cp1253": marked("Greek"),
    "cp1254": marked("Turkish"),
    "cp1255": marked("Hebrew"),
    "cp1256": marked("Arabic"),
    "cp874": marked("Thai"),
    "gb18030": marked("Chinese, simplified"),
    "big5hkscs": marked("Chinese, traditional"),
    "cp932": marked("Japanese"),
    "cp949": marked("Korean"),
}
_BLOCK = 1 << 18


def guess_encoding(file: BinaryIO) -> str | None:
    """Return the likeliest of `ENCODINGS` for the file, or None if it is not text."""
    blocks = iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
    block = next((block for block in blocks if not block.isascii()), None)
    if block is None:
        return "utf-8"
    import chardet

    # It knows languages by their letters, which a table's numbers and repeated words would drown.
    cells = dict.fromkeys(re.split(rb"[\0\t\n\r,;]", block))
    words = b" ".join(cell for cell in cells if not cell.isascii())
    return chardet.detect(words, include_encodings=ENCODINGS, compat_names=False)["encoding"]
