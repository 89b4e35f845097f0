"""The self-test, run as a process of its own so that it cannot touch the user's work."""

from collections.abc import Sequence

from PySide6.QtCore import QProcess
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.dialogs import Message


class SelfTestDialog(Message):
    def __init__(self, parent: QWidget, command: Sequence[str]) -> None:
        super().__init__(
            parent,
            "Check this installation",
            "HFSDR reads, trains, scores and prints on its own sample, and compares the results "
            "with the expected ones. A second window opens for a moment.",
        )
        self.resize(680, 520)
        self.verdict = Notice("Checking. This can take a minute.")
        self.output = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.output.setAccessibleName("Results")
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.output, 1)
        self.buttons.addWidget(button("Copy results", self._copy))
        self.add_button("Close", accepts=True, kind="primary")

        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.readyRead.connect(self._read)
        self._process.finished.connect(self._conclude)
        self._process.errorOccurred.connect(self._fail)
        self._process.start(command[0], list(command[1:]))

    def done(self, result: int) -> None:
        self._process.kill()
        self._process.waitForFinished()
        super().done(result)

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data()).decode(errors="replace")
            self.output.appendPlainText(line.rstrip())

    def _conclude(self, status: int, ending: QProcess.ExitStatus) -> None:
        if status == 0 and ending == QProcess.ExitStatus.NormalExit:
            self.verdict.set("Every check passed. This installation works as it should.", "good")
        else:
            self._fail()

    def _fail(self) -> None:
        text = "The check failed. Do not rely on this installation: install HFSDR again."
        self.verdict.set(text, "danger")

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.output.toPlainText())
