"""The earlier home of these functions, until their callers have moved."""

from hfsdr_core.tables.outcome.clues import time_of
from hfsdr_core.tables.patients.start_date import likely_start

__all__ = ["likely_start", "time_of"]
