"""Settling what a table's column means, from the analyst's word, the file, its header and cells."""

from collections.abc import Iterable
from dataclasses import replace

from hfsdr_core.arrays import Integers
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.spec import ColumnSpec, Origin
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.dates import date_order
from hfsdr_core.tables.meaning.kinds import guess_kind, typed_unit, usable_kind
from hfsdr_core.tables.meaning.measurement import as_category, as_number
from hfsdr_core.tables.plan import ColumnChoice, Plan, Use
from hfsdr_core.tables.reading.column import Column


def spec_of(
    column: Column, plan: Plan, beside: Iterable[Column] = (), kind: Kind | None = None
) -> ColumnSpec:
    """Return what a column means. Give `kind` if its role decides that, as a date's does.

    Dates that do not show the order of day and month take that of the columns `beside` them.
    """
    choice = plan.choice(column.name)
    spec = settle(column, kind or kind_of(column, choice), choice)
    if spec.measurement.kind is not Kind.DATE or choice.date_order:
        return spec
    order, origin = date_order(column, plan, beside)
    found = {"date_order": origin} if order else {}
    return replace(spec, date_order=order, origins={**spec.origins, **found})


def kind_of(column: Column, choice: ColumnChoice) -> Kind:
    """Return the kind that the analyst gave a column, or else the one that it seems to have."""
    if choice.kind:
        return choice.kind
    kind = guess_kind(column)
    wanted = choice.use in (Use.OFFER, Use.FORCE, Use.SCORE, Use.GROUP)
    return usable_kind(column) if wanted and kind in (Kind.IDENTIFIER, Kind.TEXT) else kind


def in_chosen_format(column: Column, choice: ColumnChoice) -> Column:
    """Return the column with the decimal mark that the analyst gave."""
    settled = choice.decimal is None or (column.decimal == choice.decimal and not column.two_way)
    return column if settled else replace(column, decimal=choice.decimal or "", two_way=None)


def settle(
    column: Column,
    kind: Kind,
    choice: ColumnChoice,
    patients: Integers | None = None,
    uci: bool = False,
) -> ColumnSpec:
    """Return the meaning of a column of this kind. `patients` counts those who have each text."""
    column = in_chosen_format(column, choice)
    if kind is Kind.NUMBER:
        measurement = as_number(column, choice)
    elif kind is Kind.CATEGORY:
        patients = column.counts if patients is None else patients
        measurement = as_category(column, choice, patients, uci)
    else:
        measurement = Measurement(column.name, kind)
    origins = _origins(column, choice, measurement)
    return ColumnSpec(measurement, column.decimal, date_order=choice.date_order, origins=origins)


def _origins(column: Column, choice: ColumnChoice, measurement: Measurement) -> dict[str, Origin]:
    origins = {"kind": Origin.FORMULA if column.derivation else Origin.CELLS}
    if measurement.quantity:
        origins["quantity"] = Origin.FORMULA if column.derivation else Origin.HEADER
    if measurement.unit:
        if column.stated_unit and not typed_unit(column):
            origins["unit"] = Origin.FORMULA if column.derivation else Origin.FILE
        else:
            named = any(
                unit and unit.name == measurement.unit for _, unit in recognise(column.name)
            )
            origins["unit"] = Origin.HEADER if named else Origin.CELLS
    if measurement.kind is Kind.NUMBER and column.decimal and (column.numbers % 1 > 0).any():
        origins["decimal"] = Origin.TABLE if column.two_way else Origin.CELLS
    if any(code in column.numbers for code in measurement.missing_codes):
        origins["missing"] = Origin.CELLS
    if any(level.label for level in measurement.levels):
        origins["words"] = Origin.HEADER
    for part in ("kind", "unit", "decimal", "date_order", "missing", "words"):
        if getattr(choice, part) is not None:
            origins[part] = Origin.ANALYST
    # A file's labels stand in the plan as if the analyst had given them.
    if choice.words and choice.words == column.labels.words:
        origins["words"] = Origin.FILE
        if measurement.kind is Kind.CATEGORY:
            origins["kind"] = Origin.FILE
    return origins
