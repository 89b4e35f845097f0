"""A data frame as a CSV file in memory, so that it is read as any file is and touches no disk."""

import io
import os
import stat
from pathlib import Path
from typing import Any

import pandas as pd

ROW_NUMBERS = "row of the data frame"
ROW_PREFIX = "frame row "  # bare numbers could pass for the patients' own in a join


class FrameFile(type(Path())):  # type: ignore[misc]
    """A path that answers from memory. The paths made from it, such as its parent, are real."""

    _content: bytes | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, *, numbered: bool = False) -> "FrameFile":
        """Return the frame's file, with a column of row numbers if `numbered`."""
        # An index may hold patient numbers, which group the visits and are the key of a join.
        if all(frame.index.names) and not frame.columns.isin(frame.index.names).any():
            frame = frame.reset_index()
        if numbered:
            frame = frame.assign(**{ROW_NUMBERS: [f"{ROW_PREFIX}{n}" for n in range(len(frame))]})
        path = cls("data frame")
        path._content = frame.to_csv(index=False).encode("utf-8-sig", "replace")
        return path

    def open(self, *arguments: Any, **options: Any) -> Any:
        if self._content is None:
            return super().open(*arguments, **options)
        return io.BufferedReader(io.BytesIO(self._content))

    def stat(self, **options: Any) -> os.stat_result:
        if self._content is None:
            return super().stat(**options)
        facts = (stat.S_IFREG, 0, 0, 1, 0, 0, len(self._content), 0, 0, 0)
        return os.stat_result(facts, {"st_mtime_ns": 0})

    def exists(self, **options: Any) -> bool:
        return self._content is not None or super().exists(**options)

    def is_file(self, **options: Any) -> bool:
        return self._content is not None or super().is_file(**options)
