"""The entry point: prepares the process, then hands over to the command line."""

import gc
import io
import os
import signal
import sys

from app import cli


class _NoPandas:
    """Hides pandas, as the installers do. Arrow would spend a quarter of a second importing it."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The program does without pandas.", name=name)


def lighten_imports() -> None:
    """Keep Arrow and NumPy, which are yet to be imported, from starting what is never used."""
    sys.meta_path.insert(0, _NoPandas())
    # Long jobs bring their own threads, and each BLAS would start a team that only spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    if sys.argv[1:] == ["--read-statistics-file"]:  # A frozen program has no other Python to run.
        from hfsdr_core.formats import readstat

        return readstat.serve()
    lighten_imports()
    # Libraries make a great many lasting objects, and walking them slows a short command.
    gc.set_threshold(20_000)
    for stream in (sys.stdout, sys.stderr):
        # A console that is not UTF-8 cannot show every header. The windowed program has none.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A request to end is an interruption, so that no half-written file stays behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = cli.run(sys.argv[1:])
        print(end="", flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has left.
        os._exit(1)
    gc.freeze()  # Nor need they be taken apart at the end.
    sys.exit(status)


if __name__ == "__main__":
    main()
