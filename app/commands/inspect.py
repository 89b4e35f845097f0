"""`hfsdr inspect`: what the audit makes of a table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.commands.table_options import add_table_options, audit_from
from app.console import aligned, print_json, question_text
from hfsdr_core.counts import columns_words, rows_words
from hfsdr_core.language import shortened
from hfsdr_core.questions import Question, stop_at_first
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.export import export_cohort
from hfsdr_core.tables.meaning.column_audit import ColumnReport, share_in_words


def configure(parser: ArgumentParser) -> None:
    add_table_options(parser, needs_target=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--export", type=Path, metavar="FILE", help="write the prepared cohort as .csv or .xlsx"
    )


def run(args: Namespace) -> None:
    audit = audit_from(args)
    if args.export:
        stop_at_first(audit.findings)
        export_cohort(audit, args.export, inputs=[args.table])
    if args.json:
        print_json(_as_json(audit))
    else:
        print(_as_text(audit))


def _as_json(audit: Audit) -> dict[str, object]:
    return {
        "rows": audit.flow.rows_read,
        "rows_used": audit.flow.rows_used,
        "duplicates_removed": audit.flow.duplicates_removed,
        "columns": [_column_json(report, audit.table.rows) for report in audit.columns],
        "findings": [_finding_json(finding) for finding in audit.findings],
    }


def _finding_json(finding: Question) -> dict[str, object]:
    return {
        "code": finding.code,
        "column": finding.column,
        "message": finding.message,
        "weight": finding.severity,
        "answers": [{"words": each.words, "option": each.option} for each in finding.answers],
    }


def _column_json(report: ColumnReport, rows: int) -> dict[str, object]:
    measurement = report.measurement
    return {
        "name": report.name,
        "kind": report.kind,
        "derived_from": report.derived_from,
        "missing": report.missing,
        "missing_share": report.missing / rows,
        "used": report.used,
        "role": report.role,
        "treatment": report.treatment,
        "label": measurement.label if measurement else "",
        "unit": measurement.unit if measurement else None,
        "range": report.span,
        "categories": [level.value for level in measurement.levels] if measurement else [],
        "histogram": report.histogram,
    }


def _as_text(audit: Audit) -> str:
    rows = audit.table.rows
    lines = [("Column", "Kind", "Unit", "Missing", "Spread", "Treatment")]
    for report in audit.columns:
        unit = report.measurement.unit if report.measurement else None
        missing = share_in_words(report.missing / rows)
        bars = _bars(report.histogram)
        lines.append(
            (shortened(report.name), report.kind, unit or "", missing, bars, report.treatment)
        )
    table = aligned(lines)
    read = f" chosen of {audit.flow.rows_read:,}" if rows != audit.flow.rows_read else ""
    size = f"{rows_words(rows)}{read}, {columns_words(len(audit.columns))}"
    findings = [question_text(finding) for finding in audit.findings]
    return "\n".join([f"{audit.table.path.name}: {size}", "", *table, "", *findings]).rstrip()


def _bars(counts: tuple[int, ...]) -> str:
    """Draw counts as bars in ASCII, as a Windows console may have no block characters."""
    return "".join("_.:=#"[-(-4 * count // max(counts))] for count in counts[:14])
