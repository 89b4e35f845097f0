"""Why a column is no input. The codes are part of the model file's format."""

from enum import StrEnum

from hfsdr_core.language import marked, tr


class Exclusion(StrEnum):
    IDENTIFIER = "identifier"
    DATE = "date"
    TEXT = "text"
    TWO_NUMBERS = "two-numbers"
    SUPERSEDED = "superseded"
    KEPT_OUT = "kept-out"
    TOO_LATE = "too-late"
    OTHER_TABLE = "other-table"
    PATIENT = "patient"
    SCORE = "score"
    GROUP = "group"
    CHECK = "check"
    LEAK = "leak"
    NAMED_AS_LATER = "named-as-later"
    SHORT_FOLLOW_UP = "short-follow-up"
    EMPTY = "empty"
    CONSTANT = "constant"
    MOSTLY_MISSING = "mostly-missing"
    HEAPED = "heaped"

    @property
    def words(self) -> str:
        """Return the reason as a clause, to follow "left out:"."""
        return tr(_WORDS[self])


_WORDS = {
    Exclusion.IDENTIFIER: marked("it is an identifier"),
    Exclusion.DATE: marked("it holds dates or times"),
    Exclusion.TEXT: marked("it is free text, or has too many different values"),
    Exclusion.TWO_NUMBERS: marked("each cell holds two numbers"),
    Exclusion.SUPERSEDED: marked("other columns are derived from it"),
    Exclusion.KEPT_OUT: marked("you kept it out"),
    Exclusion.TOO_LATE: marked("it is not known at the time of prediction"),
    Exclusion.OTHER_TABLE: marked("it seems to belong to another table"),
    Exclusion.PATIENT: marked("it identifies the patient"),
    Exclusion.SCORE: marked("it is a score to compare the model with"),
    Exclusion.GROUP: marked("it only defines subgroups"),
    Exclusion.CHECK: marked("the model is checked by it"),
    Exclusion.LEAK: marked("it may give the outcome away"),
    Exclusion.NAMED_AS_LATER: marked(
        "by its name it is known only afterwards, and would give the outcome away"
    ),
    Exclusion.SHORT_FOLLOW_UP: marked("it marks patients who were not followed to the horizon"),
    Exclusion.EMPTY: marked("it is empty"),
    Exclusion.CONSTANT: marked("it has only one value"),
    Exclusion.MOSTLY_MISSING: marked("it is missing in most rows"),
    Exclusion.HEAPED: marked("many rows share an odd value, which may stand for “not measured”"),
}
