"""The entry point: prepares the process, then hands over to the command line."""

import io
import os
import sys
from collections.abc import Collection

from app import cli

# These apply a saved model and fit no estimator.
_WITHOUT_TRAINING = {"score", "predict", "validate", "report"}


class _Hidden:
    """An import finder that makes some packages look as if they were not installed."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packages:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def main() -> None:
    argv = sys.argv[1:]
    # pyarrow and xgboost import these on sight, which takes longer than most commands.
    unused = {"pandas", "sklearn"} if _WITHOUT_TRAINING.intersection(argv[:1]) else {"pandas"}
    sys.meta_path.insert(0, _Hidden(unused))
    for stream in (sys.stdout, sys.stderr):
        # A console that is not UTF-8 cannot show every header. The windowed program has none.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = cli.run(argv)
        print(end="", flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has left.
        os._exit(1)
    sys.exit(status)


if __name__ == "__main__":
    main()
