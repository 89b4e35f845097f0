"""A column's meaning in words, a line for each part with where it came from."""

from hfsdr_core.language import marked, tr
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spec import ColumnSpec, Origin, Role
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.tables.meaning.dates import ORDER_WORDS

_LINES = {
    Origin.ANALYST: marked("{part}: you chose this."),
    Origin.FILE: marked("{part}: the file says so."),
    Origin.HEADER: marked("{part}: from its name."),
    Origin.CELLS: marked("{part}: from its values."),
    Origin.TABLE: marked("{part}: from the other columns."),
    Origin.FORMULA: marked("{part}: from its formula."),
    Origin.USUAL: marked("{part}, by default."),
}
_ROLES = {
    Role.INPUT: marked("Offered to the study"),
    Role.FORCED: marked("Forced into the model"),
    Role.OUTCOME: marked("Part of the outcome"),
    Role.LEFT_OUT: marked("Left out"),
}
_KINDS = {
    Kind.NUMBER: marked("A number"),
    Kind.CATEGORY: marked("A category"),
    Kind.IDENTIFIER: marked("An identifier"),
    Kind.DATE: marked("A date"),
    Kind.TEXT: marked("Text"),
}
_MARKS = {".": marked("Decimal point"), ",": marked("Decimal comma")}


def origin_lines(spec: ColumnSpec) -> list[str]:
    """Return a line such as "In mmHg: from its values." for each part that was settled."""
    measurement = spec.measurement
    quantity = QUANTITIES.get(measurement.quantity or "")
    parts = {
        "role": tr(_ROLES[spec.role]),
        "kind": tr(_KINDS[measurement.kind]),
        "quantity": quantity and quantity.label,
        "unit": tr("In {unit}", unit=measurement.unit) if measurement.unit else tr("No unit"),
        "decimal": tr(_MARKS.get(spec.decimal, marked("Decimal point or comma"))),
        "date_order": spec.date_order and tr(ORDER_WORDS[spec.date_order]),
        "missing": tr("Codes for missing"),
        "words": tr("Words for its codes"),
    }
    return [
        tr(_LINES[spec.origins[part]], part=words)
        for part, words in parts.items()
        if words and part in spec.origins
    ]
