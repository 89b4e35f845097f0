"""Weka's ARFF: declarations of the columns, then the rows."""

import re
from itertools import chain

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import Contents, Layout
from hfsdr_core.formats.delimited import read_rows
from hfsdr_core.formats.records import Syntax
from hfsdr_core.formats.text_file import TextFile, lines_of
from hfsdr_core.language import tr

_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:(['"])(.*?)(?<!\\)\1|([^\s{]+))""", re.IGNORECASE)


def is_arff(head: str) -> bool:
    """Return whether a file that starts with this text is ARFF."""
    lines = (line.strip() for line in lines_of(head[:200_000]))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def read_arff(file: TextFile, head: str) -> Contents:
    """Open the ARFF file whose first block, `head`, has already been read."""
    lines = iter(lines_of(head))
    names: list[str] = []
    for line in chain(lines, iter(file.read, "")):
        if line.strip().lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            names.append(found[3] or re.sub(r"\\(.)", r"\1", found[2]))
            limits.check_columns(file.path, len(names))
    data = "".join(lines)
    if not names or re.match(r"(\s*%.*\n)*\s*\{", data):
        raise InputError(
            tr("{file} is a sparse ARFF file, or declares no attributes.", file=file.path.name),
            tr("Save it from Weka as an ordinary ARFF or CSV file."),
        )
    quote = '"' if re.search(r'(^|,)\s*"', data, re.MULTILINE) else "'"
    # Weka parts values by commas or by blanks, and passes over any at the end of a row.
    layout = Layout(tuple(names), 0, (len(names), limits.MOST_COLUMNS))
    unquoted = re.sub(f"{quote}.*?{quote}|%.*", "", data[:20_000])
    separator = next((each for each in ",\t" if each in unquoted), " ")
    syntax = Syntax(separator, padded=True, quote=quote, escape="\\", comment="%")
    return Contents(layout, read_rows(file, data, syntax, layout), encoding=file.encoding)
