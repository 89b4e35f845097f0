"""Whether a record counts, by its status and by any flag that voids it."""

from enum import IntEnum

from hfsdr_core.schema.spelling import NO, YES, category_key, is_blank
from hfsdr_core.schema.terms import meaning, means, says, without
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import holds_answers

_MOST_STATUSES = 50


class Standing(IntEnum):
    """What a status makes of a record. Of several statuses the highest holds."""

    UNSTATED = 0
    VALID = 1
    ONGOING = 2
    ENDED = 3  # a drug that has run its course, or a disease that has passed
    STOPPED = 4
    UNKNOWN = 5  # the status is not understood
    SUSPECTED = 6  # or ruled out, or a relative's, or an allergy
    VOID = 7


_TERMS = {
    "voided": Standing.VOID,
    "unconfirmed": Standing.SUSPECTED,
    "of_a_relative": Standing.SUSPECTED,
    "allergy_status": Standing.SUSPECTED,
    "stopped_status": Standing.STOPPED,
    "ended_status": Standing.ENDED,
    "ongoing_status": Standing.ONGOING,
    "valid_status": Standing.VALID,
}
# HL7's letters for a result, and Germany's for how certain a diagnosis is.
_RESULT_LETTERS = dict.fromkeys("fc", Standing.VALID) | dict.fromkeys("xdw", Standing.VOID)
_CERTAINTY_LETTERS = dict.fromkeys("gz", Standing.VALID) | dict.fromkeys("av", Standing.SUSPECTED)


def rules_records_out(column: Column, of_results: bool) -> bool:
    """Tell whether a column that has no other role voids some records, whatever its header."""
    if column.all_plain or holds_answers(column):
        return of_results and means("active_flag", column.name)
    texts = (column.text(at) for at in column.commonest_first[:_MOST_STATUSES])
    worst = max((standing_of(column.name, text) for text in texts), default=Standing.UNSTATED)
    return worst >= (Standing.VOID if of_results else Standing.SUSPECTED)


def is_active_flag(column: Column) -> bool:
    return means("active_flag", column.name) and holds_answers(column)


def holds_statuses(column: Column) -> bool:
    """Tell whether a column says of each record if it counts. A smoking status does not."""
    name = column.name
    if means("void_flag", name) or means("valid_flag", name):
        return True
    if not says("record_status", name) or recognise(name) or len(column.texts) > _MOST_STATUSES:
        return False
    standings = {standing_of(name, text) for text in column.texts.to_pylist()}
    if not without(name, "record_status", "of_a_record", "filler"):
        # A bare "Status" may also be that of a patient: alive or dead.
        return standings != {Standing.UNKNOWN} and standings != {Standing.UNKNOWN, 0}
    return Standing.VOID in standings


def standing_of(header: str, text: str, of_drugs: bool = False) -> Standing:
    """Return what one cell of a column of statuses says."""
    key = category_key(text)
    if is_blank(text):
        return Standing.UNSTATED
    if means("void_flag", header):  # a tick, or when, why or by whom it was voided
        return Standing.UNSTATED if key in ("0", *NO) else Standing.VOID
    if of_drugs and means("active_flag", header) and key in ("0", "1", *NO, *YES):
        return Standing.STOPPED if key in ("0", *NO) else Standing.ONGOING
    if meaning(header, ("valid_flag", "active_flag")) and key in ("0", "1", *NO, *YES):
        return Standing.VOID if key in ("0", *NO) else Standing.VALID
    worded = _TERMS.get(meaning(text, _TERMS) or "", Standing.UNKNOWN)
    if not (says("record_status", header) or means("valid_flag", header)):
        return worded if worded >= Standing.SUSPECTED else Standing.UNSTATED
    letters = _CERTAINTY_LETTERS if says("certainty", header) else _RESULT_LETTERS
    return letters.get(key) or worded
