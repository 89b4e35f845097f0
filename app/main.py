"""The entry point: prepares the process, then hands over to the command line."""

import io
import os
import sys
from types import FrameType

from app import cli


class SkipImportsOnSight:
    """An import finder that hides what libraries load merely because it is installed.

    pyarrow and xgboost would import pandas, and xgboost scikit-learn, which takes longer than
    most commands. HFSDR uses neither pandas nor xgboost's scikit-learn classes.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas" or (name == "sklearn" and _is_within("xgboost.compat")):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _is_within(module: str) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") != module:
        frame = frame.f_back
    return frame is not None


def main() -> None:
    sys.meta_path.insert(0, SkipImportsOnSight())
    for stream in (sys.stdout, sys.stderr):
        # A console that is not UTF-8 cannot show every header. The windowed program has none.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = cli.run(sys.argv[1:])
        print(end="", flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has left.
        os._exit(1)
    sys.exit(status)


if __name__ == "__main__":
    main()
