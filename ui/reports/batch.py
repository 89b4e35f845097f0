"""A work list on paper: the most pressing first, each with who they are and a short reason."""

from collections.abc import Sequence
from datetime import date

from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import formatted, language, shortened, tr
from hfsdr_core.scoring.lists.overview import Overview
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.scoring.patient import wording
from hfsdr_core.tables.reading.stream import TableStream
from ui.reports.pages import Printout, fill_template

MOST_PATIENTS = 1000  # about thirty pages
_SHOW_TREATMENT = (WorkList.URGENT, WorkList.UNTREATED, WorkList.ILL, WorkList.TREATED)


def list_printout(
    file: TableStream, overview: Overview, which: WorkList, naming: Sequence[int]
) -> Printout:
    """Return one of the lists, which never has anyone who has died or left."""
    model, listing, rows = overview.model, overview.listing, overview.rows_of(which)
    rows = rows[~WorkList.GONE.has(listing.lists[rows])][:MOST_PATIENTS].tolist()
    count = overview.counts[which] - overview.counts[WorkList.GONE] * (which >= WorkList.GONE)
    patients = [
        [shortened(listing.cells[at][row].as_py(), 40) for at in naming]
        or [formatted(listing.numbers[row])]
        for row in rows
    ]
    figures = {tr("Pressure"): overview.pressure, tr("Risk"): overview.risk}
    figured = [(title, list(map(words, rows))) for title, words in figures.items()]
    reasons = [overview.reason(row, which) for row in rows]
    details = [overview.treatment(row) * (which in _SHOW_TREATMENT) for row in rows]
    if which is WorkList.TESTS:
        reasons, details = list(map(overview.needs, rows)), reasons
    title = overview.title(which)
    html = fill_template(
        "batch.html",
        file=file.path.name,
        day=formatted(date.today(), "long"),
        title=title,
        purpose=which.purpose,
        count=count,
        naming=[file.names[at] for at in naming] or [tr("Row")],
        patients=patients,
        figures=[each for each in figured if any(each[1])],
        heading=tr("Needed") if which is WorkList.TESTS else tr("Reason"),
        reasons=reasons,
        details=details,
        warning=chance_warning(model.card.own_evidence),
        outcome=wording.outcome_words(model),
        population=wording.population_words(model),
        disclaimer=tr(wording.DISCLAIMER),
    )
    return Printout(title, f"{title} · {wording.model_words(model)}", html, language=language())
