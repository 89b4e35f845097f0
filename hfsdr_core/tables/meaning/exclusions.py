"""Why a column is no input. The codes are part of the model file's format."""

from enum import StrEnum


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

    @property
    def words(self) -> str:
        """Return the reason as a clause, to follow "left out:"."""
        return _WORDS[self]


_WORDS = {
    Exclusion.IDENTIFIER: "it is an identifier",
    Exclusion.DATE: "it holds dates or times",
    Exclusion.TEXT: "it is free text, or has too many different values",
    Exclusion.TWO_NUMBERS: "each cell holds two numbers",
    Exclusion.SUPERSEDED: "the columns derived from it stand in its place",
    Exclusion.KEPT_OUT: "you kept it out",
    Exclusion.TOO_LATE: "it is not known at the time of prediction",
    Exclusion.OTHER_TABLE: "it seems to belong to another table",
    Exclusion.PATIENT: "it identifies the patient",
    Exclusion.SCORE: "it is a score to compare the model with",
    Exclusion.GROUP: "it only defines subgroups",
    Exclusion.CHECK: "the model is checked by it",
    Exclusion.LEAK: "it may give the outcome away",
    Exclusion.NAMED_AS_LATER: (
        "by its name it is known only afterwards, and would give the outcome away"
    ),
    Exclusion.SHORT_FOLLOW_UP: "it marks patients who were not followed to the horizon",
    Exclusion.EMPTY: "it is empty",
    Exclusion.CONSTANT: "it has only one value",
    Exclusion.MOSTLY_MISSING: "it is missing in most rows",
}
