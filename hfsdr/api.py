"""The four calls of a notebook. Their keywords are the options of the commands that they run."""

from argparse import Namespace
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from app.cli import Parser
from app.commands import score as score_command
from app.commands import train as train_command
from app.commands.model_options import warn_if_useless
from hfsdr.frames import FrameFile
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.lists.batch import ScoredBatch
from hfsdr_core.scoring.lists.worded_columns import EQUATION_COLUMNS, review_cells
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
    args = _arguments(train_command, ["TABLE"], {"target": target, **options})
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
    args = _arguments(score_command, ["MODEL", "TABLE"], options)
    args.table = (
        FrameFile.of(table, numbered=True) if isinstance(table, pd.DataFrame) else Path(table)
    )
    with score_command.open_scorer(model, args, []) as scorer:
        scored = pd.concat(map(_as_frame, scorer.batches(progress or Progress())))
    warn_if_useless(model.card.own_evidence)
    if isinstance(table, pd.DataFrame):
        return scored.set_axis(table.index[scored.index.astype(int)])
    return scored.reset_index(drop=True)


def _source(table: Where | pd.DataFrame) -> Path:
    return FrameFile.of(table) if isinstance(table, pd.DataFrame) else Path(table)


def _arguments(command: ModuleType, places: list[str], options: Mapping[str, object]) -> Namespace:
    """Parse keywords as the command's options: a list or a mapping gives several values."""
    parser = Parser(prog=f"hfsdr {command.__name__.rpartition('.')[2]}", allow_abbrev=False)
    command.configure(parser)
    words = [*places, "--out", "OUT"]
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        values = list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
        if value is True and parser.get_default(name) is False:
            words.append(option)
        elif value is not None and value is not False:
            is_repeated = parser.get_default(name) == []
            words += [
                f"{option}={each}" for each in (values if is_repeated else [",".join(values)])
            ]
    return parser.parse_args(words)


def _as_frame(scored: ScoredBatch) -> pd.DataFrame:
    """Return a batch's results, indexed by its last column, where a frame's rows are numbered."""
    scores = scored.scores
    texts = zip(("notes", *EQUATION_COLUMNS), (scored.notes, *scored.of_equation), strict=False)
    columns = {
        "risk": scores.risks,
        "prediction": pd.arrays.BooleanArray(scores.predictions == 1, scores.predictions < 0),
        "status": np.array([status.word for status in Status])[scores.statuses],
        **{name: cells.to_pylist() for name, cells in texts},
        "review": review_cells(scores).to_pylist(),
    }
    return pd.DataFrame(columns, index=scored.batch.columns[-1].to_pylist())
