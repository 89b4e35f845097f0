"""What is said and asked about derived and recoded columns."""

from hfsdr_core.language import marked, marked_plural
from hfsdr_core.questions import Severity, Topic

DERIVED = Topic("derived", Severity.NOTE, marked("Derived {made} from {sources:quoted}."))
NO_SOURCE = Topic(
    "derive-no-source",
    Severity.STOP,
    marked("There is no column {source:quoted} to derive another from."),
    marked("Choose another, or remove the derivation."),
    "--derive",
)
FROM_THE_OUTCOME = Topic(
    "derive-from-outcome",
    Severity.STOP,
    marked("No input can be derived from {source:quoted}, which is part of the outcome."),
    marked("Remove the derivation."),
    "--derive",
)
AGE_WITHOUT_DATE = Topic(
    "derive-age-without-date",
    Severity.STOP,
    marked("An age needs a date beside {source:quoted}."),
    marked("Name the column with the date of prediction, or one date."),
    "--derive",
)
UNIT_NOT_KNOWN = Topic(
    "derive-unit-not-known",
    Severity.STOP,
    marked("{column:quoted} cannot be taken as the {quantity}."),
    marked("State its unit."),
)
SEX_NOT_KNOWN = Topic(
    "derive-sex-not-known",
    Severity.STOP,
    marked("{column:quoted} cannot be taken as the sex."),
    marked("Say which of its codes is male."),
    "--words",
)
BAD_SOURCES = Topic(
    "derived-from-bad-cells",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} is missing in {count} row, where a cell of {sources:quoted} is "
        "unreadable or impossible.",
        "{column:quoted} is missing in {count} rows, where a cell of {sources:quoted} is "
        "unreadable or impossible.",
    ),
)
TOO_MANY = Topic(
    "derive-too-many",
    Severity.STOP,
    marked("No more than {most} columns can be derived for this table."),
    marked("Remove some of the derivations."),
    "--derive",
)
LISTS_LEFT_WHOLE = Topic(
    "lists-left-whole",
    Severity.CAUTION,
    marked(
        "No more than {most} columns can be derived for this table. Some lists were left whole."
    ),
    marked("Keep other lists out."),
    "--exclude",
)
RECODED = Topic("recoded", Severity.NOTE, marked("In {column:quoted}, read {changes}."))
OLD_AND_NEW = Topic(
    "recode-old-and-new",
    Severity.STOP,
    marked("In {column:quoted}, {word:quoted} is both an old and a new name."),
    marked("Choose a new name that the column does not have."),
    "--recode",
)
