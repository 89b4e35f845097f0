"""A model as a scikit-learn pipeline in a joblib file, for use from Python.

HFSDR itself never loads such a file, because loading a pickle can run any code.
"""

from collections.abc import Iterable
from pathlib import Path

from hfsdr_core.files import atomic_write
from hfsdr_core.model.model import Model


def export_pipeline(model: Model, path: Path, inputs: Iterable[Path] = ()) -> None:
    import joblib

    from hfsdr_core.model.pipeline import as_pipeline

    with atomic_write(path, inputs) as temporary:
        joblib.dump(as_pipeline(model), temporary)
