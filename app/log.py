"""The rotating log. It records where things went wrong, and never a value."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from hfsdr_core.folders import data_folder

_FILE_BYTES, _OLDER_FILES = 500_000, 2


def start_log() -> None:
    """Send the `hfsdr` logger to the user's data folder. Libraries' messages stay out of it."""
    logger = logging.getLogger("hfsdr")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logger.handlers = [logging.NullHandler()]
    with suppress(OSError):  # A folder that cannot be written is no reason to refuse a patient.
        data_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            data_folder() / "hfsdr.log", "a", _FILE_BYTES, _OLDER_FILES, encoding="utf-8"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logger.handlers = [handler]
