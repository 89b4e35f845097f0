"""Independent pieces of work, spread over the cores."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

from hfsdr_core.progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.15


@dataclass(frozen=True)
class Piece:
    seconds: float  # a rough guess, which weighs it in the progress
    work: Callable[[], object]


@cache
def cores() -> int:
    return int(joblib.cpu_count())


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The pieces already fill the cores, and sums must not depend on how many there are."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


def run_pieces(
    stage: str,
    pieces: Sequence[Piece],
    progress: Progress,
    results: Callable[[], object] = lambda: None,
) -> None:
    """Run them all on threads. The first error, or a cancel, stops those not yet begun.

    `results` gives what there is to show so far.
    """
    total, done = sum(piece.seconds for piece in pieces) or 1.0, 0.0
    progress.report(stage, 0.0)
    reported = time.monotonic()
    with one_blas_thread():
        pool = ThreadPoolExecutor(cores(), thread_name_prefix="study")
        try:
            running = {pool.submit(piece.work): piece for piece in pieces}
            for future in as_completed(running):
                future.result()
                done += running[future].seconds
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    progress.report(stage, done / total, results())
                    reported = time.monotonic()
        finally:
            pool.shutdown(cancel_futures=True)
    progress.check()
