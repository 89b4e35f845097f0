"""The four calls of a notebook. Their keywords are the options of the commands so named."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from app.commands import score as score_command
from app.commands import train as train_command
from app.commands.model_options import warn_if_useless
from hfsdr.frames import ROW_NUMBERS, ROW_PREFIX, FrameFile
from hfsdr.keywords import options_from
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.lists.batch import ScoredBatch
from hfsdr_core.scoring.lists.worded_columns import EQUATION_COLUMNS
from hfsdr_core.scoring.scores import Status

Where = str | PathLike[str]


def train(
    table: Where | pd.DataFrame,
    target: str | None = None,
    *,
    progress: Progress | None = None,
    **options: object,
) -> Model:
    """Run a study on a file, a saved study or a data frame, and return the recommended model."""
    args = options_from(train_command.configure, {"target": target, **options})
    args.table, args.out = _source(table), None
    model, *_ = train_command.train(args, progress or Progress())
    train_command.print_warnings(model.card)
    return model


def save(model: Model, path: Where, *, allow_patient_rows: bool = False) -> None:
    """Write a model's file, whole or not at all."""
    save_model(model, Path(path), allow_rows=allow_patient_rows)


def load(path: Where) -> Model:
    """Open a model's file, or a published equation such as `eq:score2:Germany`."""
    return load_model(Path(path))


def score(
    model: Model,
    table: Where | pd.DataFrame,
    *,
    progress: Progress | None = None,
    **options: object,
) -> pd.DataFrame:
    """Return each row's risk, prediction, status, notes and review, under a frame's own index."""
    args = options_from(score_command.configure, options)
    args.table = (
        FrameFile.of(table, numbered=True) if isinstance(table, pd.DataFrame) else Path(table)
    )
    progress = progress or Progress()
    with score_command.open_scorer(model, args, [], progress.quiet()) as scorer:
        frames, numbers = [], []
        for scored in scorer.batches(progress):
            frames.append(_as_frame(scored))
            if isinstance(table, pd.DataFrame):  # by name, as joined columns come after it
                numbers += scored.batch.columns[scorer.stream.names.index(ROW_NUMBERS)].to_pylist()
    warn_if_useless(model.card.own_evidence)
    results = pd.concat(frames, ignore_index=True)
    if isinstance(table, pd.DataFrame):
        results.index = table.index[[int(each.removeprefix(ROW_PREFIX)) for each in numbers]]
    return results


def _source(table: Where | pd.DataFrame) -> Path:
    return FrameFile.of(table) if isinstance(table, pd.DataFrame) else Path(table)


def _as_frame(scored: ScoredBatch) -> pd.DataFrame:
    scores = scored.scores
    texts = zip(("notes", *EQUATION_COLUMNS), (scored.notes, *scored.of_equation), strict=False)
    columns = {
        "risk": scores.risks,
        "prediction": pd.arrays.BooleanArray(scores.predictions == 1, scores.predictions < 0),
        "status": np.array([status.word for status in Status])[scores.statuses],
        **{name: cells.to_pylist() for name, cells in texts},
        "review": scored.reviews.to_pylist(),
    }
    return pd.DataFrame(columns)
