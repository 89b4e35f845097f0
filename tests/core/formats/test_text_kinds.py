"""Text files that are not plain CSV: Weka's loose punctuation, and columns of fixed width."""

import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.tables.reader import read_table

ROWS = [["61", "ex smoker", "1"], ["48", "never", "0"], ["55", "?", "0"]] * 10


@pytest.mark.parametrize(("separator", "end"), [(",", ","), (", ", ",,"), ("\t", "\t"), (" ", " ")])
def test_arff_is_read_however_weka_would_read_it(tmp_path, cells, separator, end):
    quoted = [[f"'{cell}'" if " " in cell else cell for cell in row] for row in ROWS]
    lines = ["@relation r", *(f"@attribute {name} string" for name in "abc"), "@data", "% a, b"]
    lines += [separator.join(row) + end for row in quoted]
    (path := tmp_path / "t.arff").write_text("\n".join(lines))
    assert cells(path)[1:] == ROWS


@pytest.mark.parametrize(
    "line",
    [
        lambda n: (
            f"{n:<8}{n % 3}{n % 4 or ' '}{n % 5 or ' '}{n % 2 or ' '}{n % 90:>3}   {n * 7 % 130:>3}"
        ),
        lambda n: f"{n:>6}  {n % 3 or '':>4}  {n % 2 or '':>4}".rstrip(),
        lambda n: f"{n:09}{n % 2}{n * 7 % 130:04}{n % 90:03}{n % 11:05}",
    ],
)
def test_columns_of_fixed_width_are_refused_as_such(tmp_path, line):
    (path := tmp_path / "t.dat").write_text("\n".join(map(line, range(1000, 1100))))
    with pytest.raises(InputError, match="fixed width"):
        read_table(path)
