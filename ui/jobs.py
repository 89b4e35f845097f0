"""The two worker threads, and the jobs that queue for them."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, SignalInstance

from hfsdr_core.errors import InputError
from hfsdr_core.language import language, speaking
from hfsdr_core.progress import Cancelled, Progress, Update

Result = TypeVar("Result")

_UPDATE_MILLISECONDS = 50


class Job(QObject):
    """A piece of work. It lives on the GUI thread and ends exactly once.

    It keeps to the language of the page that started it, whichever page is shown meanwhile.
    """

    updated = Signal(object)  # an Update
    cancelling = Signal()
    ended = Signal()

    def __init__(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None,
        failed: Callable[[InputError], object] | None,
        key: str | None,
        is_study: bool,
    ) -> None:
        super().__init__()
        self.title, self.key, self.is_study = title, key, is_study
        self._language = language()
        self.active = True
        self.cancelled = False
        self._work, self._done, self._failed = work, done, failed
        self._progress: Progress | None = None
        self._updates: deque[Update] = deque()

    def cancel(self) -> None:
        """Stop the work at its next check, and drop its result."""
        if self.active and not self.cancelled:
            self.cancelled = True
            if self._progress:
                self._progress.cancel()
            self.cancelling.emit()

    def begin(self) -> Callable[[], Any]:
        """Start the clock, and give what the worker is to call."""
        work, progress = self._work, Progress(self._updates.append)
        self._progress = progress
        self._updates.append(Update(self.title, 0.0, None))
        return speaking(self._language)(lambda: work(progress))

    def publish(self) -> None:
        """Emit the newest of the reports that came since the last call."""
        updates = [self._updates.popleft() for _ in range(len(self._updates))]
        if updates and not self.cancelled:
            partials = (each.partial for each in reversed(updates) if each.partial is not None)
            with speaking(self._language):
                self.updated.emit(replace(updates[-1], partial=next(partials, None)))

    def end(self, result: object = None, error: BaseException | None = None) -> None:
        """Hand over the outcome. An error that nobody takes is raised, to reach a dialog."""
        with speaking(self._language):
            self._hand_over(result, error)

    def _hand_over(self, result: object, error: BaseException | None) -> None:
        self.publish()
        done, failed = self._done, self._failed
        # A page may keep the job; it must not thereby keep the table that the job worked on.
        del self._work, self._done, self._failed
        self.active = False
        self.ended.emit()
        if isinstance(error, Cancelled) or (self.cancelled and isinstance(error, InputError)):
            return
        if isinstance(error, InputError) and failed:
            failed(error)
        elif error:
            raise error
        elif done and not self.cancelled:
            done(result)


class _Worker:
    """A thread that runs one job at a time, and sends each outcome to `returned`."""

    def __init__(self, name: str, returned: SignalInstance) -> None:
        self.job: Job | None = None
        self._returned = returned
        self._calls: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def take(self, job: Job) -> None:
        self.job = job
        self._calls.put(job.begin())

    def stop(self) -> None:
        self._calls.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while call := self._calls.get():
            try:
                self._returned.emit(self, call(), None)
            except BaseException as error:  # Rust extensions panic with a BaseException.
                self._returned.emit(self, None, error)
            del call


class JobRunner(QObject):
    """Runs jobs in their order, off the GUI thread.

    A study may take minutes, so it runs on a thread of its own and later jobs pass it. Studies
    never overlap each other, as each sets the number of BLAS threads for the whole process.
    """

    _returned = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Job] = deque()
        self._closed = self._held = False
        self._general = _Worker("hfsdr-worker", self._returned)
        self._studies = _Worker("hfsdr-studies", self._returned)
        self._returned.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._ticker = QTimer(self, interval=_UPDATE_MILLISECONDS)
        self._ticker.timeout.connect(self._publish)

    @property
    def running(self) -> Job | None:
        """Return the job under way; of two, the one that is no study."""
        return self._general.job or self._studies.job

    @property
    def busy(self) -> bool:
        return bool(self.running or self._waiting)

    def start(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[InputError], object] | None = None,
        key: str | None = None,
        stale_on: SignalInstance | None = None,
        is_study: bool = False,
    ) -> Job:
        """Queue `work` for a worker; `done` or `failed` is then called on the GUI thread.

        The job replaces any earlier one of the same `key`, and `stale_on` cancels it. So does
        the deletion of the widget whose method `done` is.
        """
        if key is not None:
            for earlier in self._jobs():
                if earlier.key == key:
                    earlier.cancel()
        job = Job(title, work, done, failed, key, is_study)
        job.cancelling.connect(self._advance, Qt.ConnectionType.QueuedConnection)
        if stale_on is not None:
            stale_on.connect(job.cancel)
        if isinstance(owner := getattr(done, "__self__", None), QObject):
            owner.destroyed.connect(job.cancel)
        self._waiting.append(job)
        # From the event loop, so that the caller can connect to the job before it can end.
        QTimer.singleShot(0, self, self._advance)
        return job

    def hold(self) -> None:
        """Let jobs queue, and start none until `release`."""
        self._held = True

    def release(self) -> None:
        self._held = False
        QTimer.singleShot(0, self, self._advance)

    def close(self) -> None:
        """Cancel every job, and wait until the workers have cleaned up after theirs."""
        self._closed = True
        self._ticker.stop()
        for job in self._jobs():
            job.cancel()
        self._general.stop()
        self._studies.stop()

    def _under_way(self) -> list[Job]:
        return [worker.job for worker in (self._general, self._studies) if worker.job]

    def _jobs(self) -> list[Job]:
        return [*self._under_way(), *self._waiting]

    def _advance(self) -> None:
        if self._closed or self._held:
            return
        while dropped := next((job for job in self._waiting if job.cancelled), None):
            self._waiting.remove(dropped)
            dropped.end()
        for job in list(self._waiting):
            worker = self._studies if job.is_study else self._general
            # A study too waits for the jobs before it, which read its table and import its code.
            if not (worker.job or self._general.job):
                self._waiting.remove(job)
                worker.take(job)
        if not self.running:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()

    def _publish(self) -> None:
        for job in self._under_way():
            job.publish()

    def _finish(self, worker: _Worker, result: object, error: BaseException | None) -> None:
        job, worker.job = worker.job, None
        if job and not self._closed:
            # The next job waits for this one's outcome, which may cancel it.
            QTimer.singleShot(0, self, self._advance)
            job.end(result, error)
