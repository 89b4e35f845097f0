"""The entry point: prepares the process, then hands over to the command line."""

import gc
import io
import os
import signal
import sys

from app import cli


def main() -> None:
    if sys.argv[1:] == ["--read-statistics-file"]:  # A frozen program has no other Python to run.
        from hfsdr_core.formats import readstat

        return readstat.serve()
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
