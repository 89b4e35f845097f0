"""What the window offers the analyst, and never applies unasked: derivations and conditions."""

import numpy as np

from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.derivation import TAKES, Formula
from hfsdr_core.schema.terms import means, says
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.derived.clues import names_list
from hfsdr_core.tables.derived.recipes import names_quantity
from hfsdr_core.tables.meaning.column_audit import Role
from hfsdr_core.tables.meaning.kinds import holds_two_pressures
from hfsdr_core.tables.outcome.values import plain_yes
from hfsdr_core.tables.patients.start_date import likely_start
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

FORMULA_WORDS = {
    Formula.AGE: "Age",
    Formula.SYSTOLIC: "Systolic and diastolic pressure",
    Formula.BMI: "Body mass index",
    Formula.EGFR: "eGFR (CKD-EPI 2021)",
    Formula.ITEM: "Yes or no for the items of a list",
}
SOURCE_WORDS = {
    Formula.AGE: ("Date of birth", "On the date of"),
    Formula.SYSTOLIC: ("Pressures, as 138/84",),
    Formula.BMI: ("Height", "Weight"),
    Formula.EGFR: ("Creatinine", "Age", "Sex"),
    Formula.ITEM: ("Diagnoses or drugs",),
}


def free_of_disease(table: Table, plan: Plan) -> tuple[Condition, ...]:
    """Return the conditions that leave out those who had cardiovascular disease at the start."""
    taken = {*plan.outcome_columns, *(condition.column for condition in plan.conditions)}
    return tuple(
        Condition(column.name, Operator.IS_NOT, yes)
        for column in table.columns
        if column.name not in taken and means("earlier_disease", column.name)
        if (yes := plain_yes(column)[:1])
    )


def value_counts(column: Column) -> dict[str, int]:
    """Return each value in its commonest spelling, with its rows. A blank is the empty text."""
    rows = np.bincount(column.identities, column.counts)
    return {
        column.text(place).strip() if identity else "": int(rows[identity])
        for identity, place in column.spellings().items()
    }


def offered_sources(formula: Formula, audit: Audit) -> list[tuple[list[str], str | None]]:
    """Return, for each source, the columns that it could be and the likeliest of them, if any."""
    reports = [report for report in audit.columns if report.role is not Role.OUTCOME]

    def of_kind(*kinds: Kind) -> list[str]:
        return [report.name for report in reports if report.kind in kinds]

    if formula in TAKES:
        kinds = (Kind.CATEGORY if key == "sex" else Kind.NUMBER for key in TAKES[formula])
        return [
            (names, next((name for name in names if names_quantity(name, key)), None))
            for key, names in zip(TAKES[formula], map(of_kind, kinds), strict=True)
        ]
    if formula is Formula.AGE:
        dates = of_kind(Kind.DATE)
        start = likely_start(each.column for each in reports)
        on = audit.plan.start or (start.name if start else None)
        return [(dates, next((each for each in dates if says("birth", each)), None)), (dates, on)]
    worded = [each.column for each in reports if not (each.derived_from or each.column.all_plain)]
    fits = holds_two_pressures if formula is Formula.SYSTOLIC else lambda c: names_list(c.name)
    return [([column.name for column in worded], next((c.name for c in worded if fits(c)), None))]
