"""Independent jobs, spread over the cores."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  It has a BLAS of its own, which can be limited only once loaded.
from threadpoolctl import ThreadpoolController

from hfsdr_core.progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.15

Job = Callable[[], object]
T = TypeVar("T")


class Once:
    """Results that several jobs need. The first works each out, and the others wait for it."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._results: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, work_out: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                self._results[key] = work_out()
        return self._results[key]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, so that no sum depends on the number of cores."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


def run_jobs(
    stage: str,
    jobs: Sequence[Job],
    progress: Progress,
    results: Callable[[], object] = lambda: None,
) -> None:
    """Run the jobs on threads. The first error, or a cancel, stops those not yet begun.

    `results` gives what there is to show so far.
    """
    progress.report(stage, 0.0)
    reported = time.monotonic()
    with one_blas_thread():
        pool = ThreadPoolExecutor(joblib.cpu_count(), thread_name_prefix="study")
        try:
            for done, future in enumerate(as_completed([pool.submit(job) for job in jobs]), 1):
                future.result()
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    progress.report(stage, done / len(jobs), results())
                    reported = time.monotonic()
        finally:
            pool.shutdown(cancel_futures=True)
    progress.check()
