"""What the analyst can choose to derive, and the columns that each source could be."""

from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.derivation import TAKES, Formula
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.derived.clues import names_list
from hfsdr_core.tables.derived.recipes import names_quantity
from hfsdr_core.tables.meaning.column_audit import Role
from hfsdr_core.tables.meaning.kinds import holds_two_pressures
from hfsdr_core.tables.patients.start_date import likely_start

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
