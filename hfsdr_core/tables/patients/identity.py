"""The one test of whether two patient numbers are the same, for folds, visits and joins alike.

`0012`, `12` and `12.0` are one patient, and so are `AB-12`, `ab 12` and `AB12`. Capitals count only
where the numbering itself uses them to tell patients apart, as with `Pab` beside `PAb`.
"""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Integers
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Severity, Step, Topic, Unanswered
from hfsdr_core.schema.columns import Kind
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.reading.column import Column

ROUNDED_NUMBERS = Topic(
    "rounded-patient-numbers",
    Severity.STOP,
    marked(
        "The patient numbers in {column:quoted} have lost their last digits, as in "
        "{example:quoted}, so different patients now share a number. A spreadsheet does this to "
        "long numbers when it saves them."
    ),
    marked("Export the file again, and do not save it from a spreadsheet."),
    step=Step.PATIENTS,
)
_GAP = r"[\s\pZ\p{Pd}_./]+"
_SCIENTIFIC = r"^\d([.,]\d+)?[eE]\+\d\d?$"
_MIXED_CASE = r"\p{Ll}\d*\p{Lu}|\p{Lu}\d*\p{Lu}\d*\p{Ll}"  # as nobody types by accident


class PatientIndex:
    """The different patients of a column, numbered from 0. Rounded numbers are refused."""

    def __init__(self, key: Column) -> None:
        self.key, self._spelled = key, _spelled_alike(key)
        self._cased = _has_case_twins(self._spelled) and (
            pc.count_distinct(self._spelled).as_py() == key.filled or _mixes_case(self._spelled)
        )
        encoded = pc.dictionary_encode(_in_case(self._spelled, self._cased))
        self._numbers = encoded.dictionary
        self._of_texts: Integers = encoded.indices.fill_null(-1).to_numpy()
        self.of_rows: Integers = self._of_texts[key.codes]  # -1 if blank

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def people(self) -> Integers:
        """Return each row's patient, where a row without a number is a patient of its own."""
        return np.where(self.of_rows < 0, len(self) + np.arange(len(self.of_rows)), self.of_rows)

    def find(self, key: Column) -> Integers:
        """Return the patient of each row of another column, or -1 if it is none of these."""
        theirs = _spelled_alike(key)
        cased = self._cased or (_has_case_twins(theirs) and _mixes_case(theirs))
        places = pc.index_in(
            _in_case(theirs, cased), _in_case(self._spelled, cased), skip_nulls=True
        )
        return np.append(self._of_texts, -1)[places.fill_null(-1).to_numpy()][key.codes]


def numbered(keys: Integers) -> Integers:
    """Number patients from 0 in the order in which they first appear, whatever their keys."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def _spelled_alike(key: Column) -> pa.StringArray:
    """Return each different cell in one spelling, but for its case; null for a blank."""
    texts = pc.utf8_trim_whitespace(key.texts)
    if not pc.all(pc.and_(pc.ascii_is_decimal(texts), pc.greater_equal(texts, "1"))).as_py():
        if holds_any(texts, "+"):
            texts = _written_out(key.name, texts)
        if not pc.all(pc.utf8_is_alnum(texts)).as_py():
            texts = _without_gaps(pc.replace_substring_regex(texts, r"^'|^(\d+)\.0$", r"\1"))
        if pc.any(pc.starts_with(texts, "0")).as_py():
            unpadded = pc.ascii_lpad(pc.ascii_ltrim(texts, "0"), 1, "0")
            texts = pc.if_else(pc.ascii_is_decimal(texts), unpadded, texts)
    return pc.if_else(key.blank, None, texts)


def _without_gaps(texts: pa.StringArray) -> pa.StringArray:
    """Drop spaces and dashes, but for those that keep patient 1-12 apart from patient 11-2."""
    texts = pc.replace_substring_regex(texts, _GAP, "-")
    texts = pc.replace_substring_regex(texts, r"(\pL)-|-(\pL)", r"\1\2")
    # A national number has a fixed length, and is written both with and without its gaps.
    national = matches(texts, r"^(\d-?){9,}$")
    return pc.if_else(national, pc.replace_substring(texts, "-", ""), texts)


def _written_out(name: str, texts: pa.StringArray) -> pa.StringArray:
    """Write out numbers such as 1e+05, unless digits have been rounded away."""
    scientific = matches(texts, _SCIENTIFIC)
    cells = texts.filter(scientific).to_pylist()
    numbers = [Decimal(cell.replace(",", ".")) for cell in cells]
    # R writes a round number so; then it stands among others that are written in full.
    alone = 2 * len(cells) > len(texts)
    for cell, number in zip(cells, numbers, strict=True):
        _, digits, lost = number.as_tuple()
        if int(lost) > 0 and (alone or len(digits) > 2):
            words, option = tr("Do without these numbers"), ("--kind", f"{name}={Kind.TEXT}")
            answer = column_answer(words, option, name, kind=Kind.TEXT)
            raise Unanswered(ROUNDED_NUMBERS.ask(name, [answer], example=cell))
    in_full = pa.array([f"{number:f}" for number in numbers], pa.string())
    return pc.replace_with_mask(texts, scientific, in_full)


def _in_case(texts: pa.StringArray, cased: bool) -> pa.StringArray:
    return texts if cased else pc.utf8_upper(texts)


def _has_case_twins(texts: pa.StringArray) -> bool:
    upper = pc.utf8_upper(texts)
    return not upper.equals(texts) and len(pc.unique(upper)) < len(pc.unique(texts))


def _mixes_case(texts: pa.StringArray) -> bool:
    return bool(matches(texts.drop_null(), _MIXED_CASE).any())
