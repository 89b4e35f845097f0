"""The one worker thread, and the jobs that queue for it."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, SignalInstance

from hfsdr_core.errors import InputError
from hfsdr_core.progress import Cancelled, Progress, Update

Result = TypeVar("Result")

_UPDATE_MILLISECONDS = 50


class Job(QObject):
    """A piece of work. It lives on the GUI thread and ends exactly once."""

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
    ) -> None:
        super().__init__()
        self.title, self.key = title, key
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
        return lambda: work(progress)

    def publish(self) -> None:
        """Emit the newest of the reports that came since the last call."""
        updates = [self._updates.popleft() for _ in range(len(self._updates))]
        if updates and not self.cancelled:
            partials = (each.partial for each in reversed(updates) if each.partial is not None)
            self.updated.emit(replace(updates[-1], partial=next(partials, None)))

    def end(self, result: object = None, error: BaseException | None = None) -> None:
        """Hand over the outcome. An error that nobody takes is raised, to reach a dialog."""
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


class JobRunner(QObject):
    """Runs jobs one after another, off the GUI thread."""

    busy_changed = Signal()
    _returned = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: Job | None = None
        self._waiting: deque[Job] = deque()
        self._calls: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="hfsdr-worker", daemon=True)
        self._thread.start()
        self._returned.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._ticker = QTimer(self, interval=_UPDATE_MILLISECONDS)
        self._ticker.timeout.connect(self._publish)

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
    ) -> Job:
        """Queue `work` for the worker; `done` or `failed` is then called on the GUI thread.

        The job replaces any earlier one of the same `key`, and `stale_on` cancels it. So does
        the deletion of the widget whose method `done` is.
        """
        if key is not None:
            for earlier in self._jobs():
                if earlier.key == key:
                    earlier.cancel()
        job = Job(title, work, done, failed, key)
        job.cancelling.connect(self._advance, Qt.ConnectionType.QueuedConnection)
        if stale_on is not None:
            stale_on.connect(job.cancel)
        if isinstance(owner := getattr(done, "__self__", None), QObject):
            owner.destroyed.connect(job.cancel)
        self._waiting.append(job)
        # From the event loop, so that the caller can connect to the job before it can end.
        QTimer.singleShot(0, self, self._advance)
        return job

    def close(self) -> None:
        """Cancel every job, and wait until the worker has cleaned up after the one it is on."""
        self._closed = True
        self._ticker.stop()
        for job in self._jobs():
            job.cancel()
        self._calls.put(None)
        self._thread.join()

    def _jobs(self) -> list[Job]:
        return [self.running, *self._waiting] if self.running else list(self._waiting)

    def _advance(self) -> None:
        if self._closed:
            return
        while dropped := next((job for job in self._waiting if job.cancelled), None):
            self._waiting.remove(dropped)
            dropped.end()
        if self._waiting and not self.running:
            self.running = self._waiting.popleft()
            self._calls.put(self.running.begin())
            self._ticker.start()
        elif not self.running:
            self._ticker.stop()
        self.busy_changed.emit()

    def _publish(self) -> None:
        if self.running:
            self.running.publish()

    def _finish(self, result: object, error: BaseException | None) -> None:
        job, self.running = self.running, None
        if job and not self._closed:
            # The next job waits for this one's outcome, which may cancel it.
            QTimer.singleShot(0, self, self._advance)
            job.end(result, error)

    def _serve(self) -> None:
        while call := self._calls.get():
            try:
                self._returned.emit(call(), None)
            except BaseException as error:  # Rust extensions panic with a BaseException.
                self._returned.emit(None, error)
            del call
