"""A job's stage, the time left, and Cancel."""

from PySide6.QtWidgets import QProgressBar

from hfsdr_core.language import tr, trn
from hfsdr_core.progress import Update
from ui.jobs import Job
from ui.widgets.cards import Card
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.text import Label

_STEPS = 1000


def _time_left(seconds: float) -> str:
    """Return a rough time, rounded so that it does not flicker."""
    if seconds < 5:
        return tr("a few seconds left")
    if seconds < 57.5:
        return trn("about a second left", "about {count} seconds left", 5 * round(seconds / 5))
    minutes = round(seconds / 60)
    if minutes < 120:
        return trn("about a minute left", "about {count} minutes left", minutes)
    return trn("about an hour left", "about {count} hours left", round(minutes / 60))


class ProgressPanel(Card):
    """A job's progress, shown only while that job is under way."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.stage = Label(role="strong")
        self.time_left = Label(role="muted", wrap=False)
        self.bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self.bar.setAccessibleName(tr("Progress"))
        self.cancel_button = button(tr("Cancel"), self._cancel)
        state = column(row((self.stage, 1), self.time_left), self.bar, spacing=8)
        self.body.addLayout(row((state, 1), self.cancel_button, spacing=18))
        self.hide()

    def follow(self, job: Job) -> None:
        self.job = job
        job.updated.connect(self._show_update)
        job.cancelling.connect(self._show_state)
        job.ended.connect(self._show_state)
        self.stage.setText(job.title)
        self.time_left.setText(tr("Waiting to start"))
        self.bar.setValue(0)
        self._show_state()

    def _show_update(self, update: Update) -> None:
        left = update.seconds_left
        self.stage.setText(update.stage)
        self.time_left.setText("" if left is None else _time_left(left))
        self.bar.setValue(round(update.fraction * _STEPS))

    def _show_state(self) -> None:
        if self.job:
            self.setVisible(self.job.active)
            self.cancel_button.setEnabled(not self.job.cancelled)
            if self.job.cancelled:
                self.time_left.setText(tr("Stopping…"))

    def _cancel(self) -> None:
        if self.job:
            self.job.cancel()
