"""Whether a validation's patients are others than those whom the model learnt from."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hfsdr_core.evaluation.characteristics import Characteristics
from hfsdr_core.evaluation.design import Independence
from hfsdr_core.evaluation.overlap import Sketch
from hfsdr_core.language import marked
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Severity, Topic, Unanswered
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.patients.patient_key import guess_patient_key
from hfsdr_core.tables.patients.shared_patients import overlaps, rows_also_in, sketch_patients
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table, read_table
from hfsdr_core.tables.source import Source

SHARED_PATIENTS = Topic(
    "shared-patients",
    Severity.STOP,
    marked(
        "About {share:.0%} of the patients in {table} were among those whom the model learnt "
        "from, so its figures would be flattered."
    ),
    marked("Leave out the patients of {sources}."),
    "--except TABLE",
)
SAME_TABLE = Topic(
    "same-table",
    Severity.STOP,
    marked(
        "{table} is the same table that the model learnt from, so this would be no validation, "
        "and its figures would be flattered."
    ),
    marked("Use a table of other patients. The model's report has its own honest figures."),
)
OWN_FILE = Topic(
    "own-file",
    Severity.STOP,
    marked(
        "The model learnt from {table}, and cannot tell whether these rows of it were among its "
        "patients."
    ),
    accept=marked("They are other patients"),
)
NOBODY_NEW = Topic(
    "nobody-new",
    Severity.STOP,
    marked("Every patient of {table} is also in {earlier}."),
    marked("Use a table with other patients."),
)


def read_earlier(path: Path, table: Table) -> Table:
    """Read the table whose patients are to be left out: of a workbook, the sheet named as ours."""
    first = read_table(path)
    return read_table(path, sheet=table.sheet) if table.sheet in first.sheets[1:] else first


def without_patients_of(
    table: Table, earlier: Table, outcome_columns: Iterable[str], plan: Plan
) -> Table:
    """Leave out every row of a patient whom the earlier table has."""
    shared = rows_also_in(table, earlier, _key(table, plan), outcome_columns, _key(earlier, plan))
    if shared.all():
        raise Unanswered(NOBODY_NEW.ask(table=table.path.name, earlier=earlier.path.name))
    return table.take(np.flatnonzero(~shared))


def independence_of(
    model: Model,
    table: Table,
    matches: Sequence[Match],
    left_out: Sequence[Source],
    here: Characteristics,
    plan: Plan,
) -> Independence:
    """Return what is known of the table's independence, and stop if it clearly has none."""
    sources = model.card.sources
    if sources and all(any(map(each.is_same, left_out)) for each in sources):
        return Independence.UNKNOWN if model.equation else Independence.LEFT_OUT
    found = overlaps(model.card.sketches, table, _headers(model, table, matches), _key(table, plan))
    shares = [each.share for each in found if each.is_substantial]
    # Other rows of the model's own file, such as later patients, are no less new for that.
    are_others = not shares and any(each.is_ruled_out for each in found)
    is_own_file = any(map(table.as_read.source.is_same, sources))
    is_whole = is_own_file and table.rows == table.as_read.rows
    if not are_others and (is_whole or _is_described_alike(model.card, here)):
        raise Unanswered(SAME_TABLE.ask(table=table.path.name))
    if is_own_file and not (are_others or shares or OWN_FILE.is_accepted(plan.accepted)):
        raise Unanswered(OWN_FILE.ask(table=table.path.name))
    if shares:
        share, names = round(max(*shares, 0.1), 1), [each.name for each in sources]
        raise Unanswered(SHARED_PATIENTS.ask(share=share, table=table.path.name, sources=names))
    # An equation was developed on patients of whom no sketch is known.
    return (
        Independence.NONE_RECOGNISED if are_others and not model.equation else Independence.UNKNOWN
    )


def _is_described_alike(card: ModelCard, here: Characteristics) -> bool:
    """Tell whether these are the training patients by their summary, whatever else has changed."""
    if card.own_evidence is None:
        return False
    before, inputs = card.evidence.characteristics, here.columns[: len(card.inputs)]
    return (here.rows, here.events) == (before.rows, before.events) and all(
        each in before.columns for each in inputs if any(each.measured)
    )


def sketches_of(
    model: Model, table: Table, matches: Sequence[Match], plan: Plan
) -> tuple[Sketch, ...]:
    """Sketch the patients of a table that the model is about to learn from."""
    inputs = _headers(model, table, matches).values()
    return sketch_patients(table, np.arange(table.rows), _key(table, plan), inputs, ())


def _headers(model: Model, table: Table, matches: Sequence[Match]) -> dict[str, str]:
    """Return the table's header for each input that it has a column for."""
    pairs = zip(model.measurements, matches, strict=True)
    return {each.name: table.names[at.column] for each, at in pairs if at.column is not None}


def _key(table: Table, plan: Plan) -> str | None:
    key = guess_patient_key(table.columns, plan, Progress())
    return key.name if key else None
