import csv
import io
import zipfile
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from hfsdr_core.errors import InputError
from hfsdr_core.formats import delimited, limits
from hfsdr_core.formats.batches import RowDefect
from hfsdr_core.progress import Cancelled, Progress
from hfsdr_core.tables.reader import read_table
from hfsdr_core.tables.reading import stream
from hfsdr_core.tables.reading.stream import open_table

CLEAN = [["age", "sex", "bmi"], ["63", "male", "27.5"], ["48", "female", "31"], ["55", "male", ""]]
BODY = "63,male,27.5\n48,female,31\n55,male,\n"


def cells(path, **options):
    table = read_table(path, **options)
    places = range(len(table.names))
    return [list(table.names)] + [[table.cell(r, c) for c in places] for r in range(table.rows)]


def streamed(path, **options):
    rows, defects = [], {}
    with open_table(path, **options) as table:
        for batch in table:
            defects |= {len(rows) + row: defect for row, defect in batch.defects.items()}
            rows += map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
    return rows, defects


@pytest.mark.parametrize(
    "text",
    [
        "age,sex,bmi\n" + BODY,
        "Heart clinic, 2024\n\nage,sex,bmi\n" + BODY,
        "Exported:,2024-01-31\nBy:,the registry\nage,sex,bmi\n" + BODY,
        "Patient,,Tests\nage,sex,bmi\n" + BODY,
        "age,sex,bmi\nyears,,kg/m2\n" + BODY,
        "age,sex,bmi\n-,,-\n" + BODY,
        "sep=;\nage;sex;bmi\n" + BODY.replace(",", ";"),
        "age, sex, bmi\n" + BODY.replace(",", ", "),
        ",age,,sex,bmi,\n,63,,male,27.5,\n,,,,,\n,48,,female,31,\n   \n,55,,male,,\n,,,,,\n",
        "age,sex,bmi\n63,male,27.5,\n48,female,31,\n55,male,,\n",
        "age,sex,bmi\n63,male,27.5\nage,sex,bmi\n48,female,31\n55,male,\n",
        "age,sex,bmi\n" + BODY + "Total,,58.5\n",
        "age,sex,bmi\n" + BODY + "\n(3 rows affected)\n",
        "age,sex,bmi\n" + BODY.replace("male", "male\0\0") + "\0" * 50 + "\x1a",
        'age   sex  bmi\n 63  male 27.5\n 48 female 31 \n55 male ""\n',
        "% a note\n@RELATION x\n@attribute 'age' real\n@attribute sex{male,female}\n"
        "@ATTRIBUTE bmi numeric\n@data\n63,'male',27.5\n% it's a note\n48, female,31\n55,male,\n",
    ],
)
def test_a_table_reads_the_same_however_it_is_laid_out(saved, text):
    assert cells(saved(text)) == CLEAN


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Größe", "utf-8"),
        ("Größe", "utf-8-sig"),
        ("Größe", "utf-16"),
        ("créatinine [µmol/L]", "cp1252"),
        ("fièvre du patient", "cp1252"),
        ("créée", "cp1252"),
        ("давление", "cp1251"),
        ("ciśnienie", "cp1250"),
        ("ηλικία", "cp1253"),
        ("收缩压", "gbk"),
        ("收縮壓", "big5"),
        ("血圧と年齢", "cp932"),
    ],
)
@pytest.mark.parametrize("rows", [1, 400])
def test_encodings(saved, header, encoding, rows):
    text = f"age;{header}\n" + "".join(f"{40 + n % 40};{150 + n % 37}\n" for n in range(rows))
    assert cells(saved(text, encoding=encoding))[0] == ["age", header]


def test_an_accent_far_down_the_file_decides_its_encoding(saved):
    path = saved("age,name\n" + "63,plain\n" * 40_000 + "48,Françoise\n", encoding="cp1252")
    assert streamed(path)[0][-1] == ["48", "Françoise"]


def test_an_encoding_can_be_named(saved):
    path = saved("wiek;płeć\n63;1\n", encoding="cp1250")
    assert cells(path, encoding="cp1250")[0] == ["wiek", "płeć"]


_WORDS = st.text("abcdefXYZé ,;\t\"'\n|=-", max_size=12).map(lambda text: f"w{text}w")


@given(
    rows=st.lists(
        st.tuples(st.integers(0, 10**6), _WORDS, st.floats(-1e4, 1e4), _WORDS),
        min_size=1,
        max_size=25,
    ),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    mark=st.sampled_from(".,"),
    title=st.sampled_from(["", "Clinic export\n\n"]),
)
def test_random_dialects_read_back_equal(
    tmp_path_factory, rows, separator, end, quoting, encoding, mark, title
):
    written = [["id", "note", "LDL #1 [mmol/L]", "more"]]
    written += [[f"{n:07}", a, f"{x:.2f}".replace(".", mark), b] for n, a, x, b in rows]
    text = io.StringIO(newline="")
    for row in written:
        csv.writer(text, delimiter=separator, quoting=quoting).writerow(row)
        text.seek(text.tell() - 2)
        text.truncate()
        text.write(end)
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))
    assert cells(path) == written
    column = read_table(path).columns[2]
    assert list(column.numbers[column.codes]) == [float(f"{row[2]:.2f}") for row in rows]


def test_quoted_line_breaks_survive_the_ends_of_blocks(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 50)
    monkeypatch.setattr(stream, "BLOCK", 300)
    rows = [[str(n), f"line one\nline, two\n{n}"] for n in range(60)]
    text = "id,note\n" + "".join(f'{n},"{note}"\n' for n, note in rows)
    assert streamed(saved(text)) == (rows, {})


def test_headers_stay_as_written_and_repeats_are_told_apart(saved):
    path = saved("BP,BP,,LDL #1 [mmol/L]\n120,80,x,3.1\n")
    assert read_table(path).names == ("BP", "BP (2)", "column_3", "LDL #1 [mmol/L]")
    with open_table(path) as table:
        assert table.header == ("BP", "BP", "", "LDL #1 [mmol/L]")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("63,1,2.5\n48,0,3.5\n", ["column_1", "column_2", "column_3"]),
        ("63;1;2,5\n48;0;3,5\n", ["column_1", "column_2", "column_3"]),
        ("63 1 2,5\n48 0 3,5\n", ["column_1", "column_2", "column_3"]),
        ("yes,male\nno,female\nyes,female\nno,male\n", ["column_1", "column_2"]),
        ("smoker,sex\nno,female\nyes,female\n", ["smoker", "sex"]),
        ("0,1,2,3\n63,1,2.5,0\n", ["0", "1", "2", "3"]),
        ("id,2023,2024\n1,5.5,6.1\n2,4.2,4.4\n", ["id", "2023", "2024"]),
        ('"age" "bmi"\n"1" 63 27\n"2" 48 31\n', ["column_1", "age", "bmi"]),
        ("bmi\n27,5\n31,2\n", ["bmi"]),
        ("chest pain\ntypical angina\nasymptomatic\n", ["chest pain"]),
    ],
)
def test_finding_the_header(saved, text, first):
    assert cells(saved(text))[0] == first


def test_uneven_rows_keep_their_place_and_their_cells(saved):
    text = "name,age,sbp\n" + "A,50,120\n" * 20 + "Roe, B,61,140\nC,150\nD,70,160\n"
    rows, defects = streamed(saved(text))
    assert rows[20:] == [["Roe", " B", "61,140"], ["C", "150", ""], ["D", "70", "160"]]
    assert defects == {20: RowDefect.TOO_LONG, 21: RowDefect.TOO_SHORT}
    table = read_table(saved(text))
    assert table.rows == 21
    assert "row 21 under the header has more cells" in " ".join(table.notes)


def test_a_program_that_leaves_off_empty_last_cells_is_understood(saved):
    rows, defects = streamed(saved("age,sbp,note\n" + "50,120\n61,140,seen\n" * 10))
    assert (rows[0], defects) == (["50", "120", ""], {})


def test_a_row_of_sums_needs_no_label(saved):
    body = "".join(f"{40 + n},{120 + n}\n" for n in range(12))
    assert streamed(saved(f"age,sbp\n{body}546,1506\n"))[1] == {12: RowDefect.TOTAL}


def test_a_category_called_average_is_no_total(saved):
    assert streamed(saved("fitness,age\naverage,50\ngood,61\naverage,44\n"))[1] == {}


def test_scoring_can_keep_empty_rows_between_patients(saved):
    rows, _ = streamed(saved("age,sbp\n50,120\n,\n \n61,140\n,\n"), keep_empty=True)
    assert rows == [["50", "120"], ["", ""], ["61", "140"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n,,\n", "is empty"),
        (b"age,sex\n", "no rows"),
        (b"\0" * 100, "is empty"),
        (b"\0" * 5_000_000, "binary"),
        (bytes(range(256)) * 40, "binary"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"<html><table><tr><td>1</td></tr></table>", "web page"),
        (b'age,note\n50,"open\n61,x\n70,y\n', "never closed"),
        (b'age,note\n50,"open\n61,x\n70,"y"\n', "never closed"),
        (b"age,bmi\n" + b"50,27,5\n" * 30, "decimal comma"),
        (b"age,sbp\n50,120\nsbp,age\n140,61\n", "another order"),
        (b"1 0 63 1 -9 -9 -9\n-9 1 145 1 233\n1 -9 1 2 2 3 81 0\n" * 20, "several lines"),
        (b"@relation x\n@attribute a real\n@data\n{0 1}\n", "sparse"),
        (b"a,b\n1," + b"x" * 110_000 + b"\n", "characters in a cell"),
        (b"a,b\n1," + b"x" * 150_000 + b"\n", "characters in a cell"),
        (b"x" * 9_000_000, "characters in a line"),
        (b"a," * 6000 + b"\n" + b"1," * 6000, "5,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="a folder"):
        read_table(tmp_path)


def test_rows_are_limited_in_memory_but_not_in_a_stream(saved, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 10)
    path = saved("age,sbp\n" + "50,120\n" * 11)
    with pytest.raises(InputError, match="limit of 10 rows"):
        read_table(path)
    assert len(streamed(path)[0]) == 11


def test_reading_can_be_cancelled(saved):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        read_table(saved("age,sex,bmi\n" + BODY), progress=progress)


@pytest.fixture
def workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("About").write_column(0, 0, ["Heart clinic", "See the next sheet"])
        sheet = book.add_worksheet("Patients")
        sheet.write(1, 1, "Heart clinic")
        sheet.write_row(3, 1, ["id", "age", "ldl", "smoker", "seen"])
        sheet.write_row(4, 1, ["000123", 63, 1.234, True])
        sheet.write_datetime(4, 5, date(2024, 1, 31), book.add_format({"num_format": "d/m/yy"}))
        sheet.write_row(6, 1, ["000124", 48, 0.5, False])
        sheet.write_formula(6, 5, "=1/0", value="#DIV/0!")
        book.add_worksheet("Last year").write_row(0, 0, ["age", "sbp"])
        book.get_worksheet_by_name("Last year").write_row(1, 0, [70, 150])
    return path


def test_a_workbook_opens_on_its_first_table(workbook):
    assert cells(workbook) == [
        ["id", "age", "ldl", "smoker", "seen"],
        ["000123", "63", "1.234", "TRUE", "2024-01-31"],
        ["000124", "48", "0.5", "FALSE", "#DIV/0!"],
    ]
    assert read_table(workbook).sheets == ("About", "Patients", "Last year")


def test_a_sheet_can_be_chosen(workbook):
    assert cells(workbook, sheet="last year") == [["age", "sbp"], ["70", "150"]]
    with pytest.raises(InputError, match=r"no sheet “2019”.*“Patients”"):
        read_table(workbook, sheet="2019")


def test_the_format_goes_by_content_not_by_name(workbook, saved):
    assert cells(saved(workbook.read_bytes(), "book.csv"))[1][0] == "000123"
    assert cells(saved("age,sex,bmi\n" + BODY, "export.xls")) == CLEAN


def test_oversized_workbooks_are_refused_unopened(workbook, tmp_path):
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet9.xml", b" " * 51_000_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_table(workbook)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "age")
        sheet.write("CM1048576", 1)
    with pytest.raises(InputError, match="stray cell"):
        read_table(tmp_path / "far.xlsx")


def test_numbers_typed_as_text_in_a_sheet_are_not_guessed_at(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "typed.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["age", "ldl", "platelets", "white cells"])
        sheet.write_row(1, 0, [63, "2,3", "150.621", "7,400"])
    assert [c.decimal for c in read_table(tmp_path / "typed.xlsx").columns] == [".", ",", "", ""]
