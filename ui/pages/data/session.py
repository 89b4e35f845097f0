"""The Data page's work: opening a table or a study, and auditing again after each change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.progress import Progress
from hfsdr_core.study.saved import is_study_file
from hfsdr_core.study.saved.contents import SavedStudy
from hfsdr_core.study.saved.file import beside_table, has_moved, load_study, moved_words
from hfsdr_core.study.saved.kept import kept_study
from hfsdr_core.study.saved.reopening import Reopened, read_for, reopen
from hfsdr_core.tables.audit import Audit, audit_table
from hfsdr_core.tables.outcome.values import likely_target
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table, read_table
from hfsdr_core.tables.records.joins import already_read
from ui.jobs import Job
from ui.pages.data.changes import ChangesDialog
from ui.questions import may_discard_draft
from ui.widgets import dialogs
from ui.workspace import Workspace

_QUICK_CELLS = 2_000_000  # a smaller table is audited again before a progress bar could be read


@dataclass(frozen=True)
class Request:
    """A file to open, and how."""

    path: Path
    target: str | None = None  # with one, the table is opened without its kept study
    sheet: str | None = None
    encoding: str | None = None
    study: Callable[[], SavedStudy] | None = None  # to run on it, in place of the kept one
    afresh: bool = False
    joins: tuple[Join, ...] = ()  # of the files that came with it
    then: Callable[[], object] | None = None


class Session(QObject):
    """Opens the Data page's table, and audits it again after each change."""

    slow_job_started = Signal(object)
    opened = Signal()
    settled = Signal()

    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        super().__init__(page)
        self._workspace, self._page = workspace, page
        self.job: Job | None = None
        self.opening = False
        self.restored = False  # whether the table on show came with a study
        self._pending: Plan | None = None  # the latest changes, while they are being audited

    @property
    def plan(self) -> Plan:
        audit = self._workspace.data
        return self._pending or (audit.prepared.asked if audit else Plan())

    def open(self, request: Request) -> None:
        self._open_with(partial(_open, request), request)

    def change(self, plan: Plan) -> None:
        """Audit the table by a changed plan."""
        audit = self._workspace.data
        if audit is None or plan == self.plan or self.opening:
            return
        if not may_discard_draft(self._workspace, self._page):
            self.settled.emit()
            return
        table, self._pending = audit.table.as_read, plan
        others = (already_read(table, join) for join in plan.joins)
        tables = (table, *(each.head if each and each.is_whole else None for each in others))
        cells = sum(each.rows * len(each.columns) if each else inf for each in tables)
        work = partial(audit_table, table, plan, strict=False)
        job = self._start("Checking the table", work, self._changed)
        if cells > _QUICK_CELLS or self._workspace.jobs.running:
            self.slow_job_started.emit(job)

    def _changed(self, audit: Audit) -> None:
        if self._adopt(audit):
            self._workspace.keeper.note_change()

    def _open_with(self, work: Callable[[Progress], object], request: Request) -> None:
        self.opening = True
        done = partial(self._opened, request)
        self.slow_job_started.emit(self._start(f"Opening {request.path.name}", work, done))
        self.settled.emit()

    def _opened(self, request: Request, result: Audit | Reopened | SavedStudy) -> None:
        if isinstance(result, SavedStudy):
            self._find_table(request, result)
        elif isinstance(result, Reopened) and result.changes:
            self._ask_about_changes(request, result)
        else:
            reopened = result if isinstance(result, Reopened) else None
            if not self._adopt(result.audit if isinstance(result, Reopened) else result):
                return
            self.restored = reopened is not None
            self._workspace.keeper.begin(reopened)
            if reopened or request.afresh:
                self._workspace.keeper.keep()
            for note in reopened.notes if reopened else ():
                self._workspace.announce(note)
            self.opened.emit()
            if request.then:
                request.then()

    def _find_table(self, request: Request, study: SavedStudy) -> None:
        message = dialogs.Message(self._page, moved_words(study), "No choice is lost.", "warning")
        message.add_button("Cancel", accepts=False)
        message.add_button("Find the table…", accepts=True, kind="primary")
        title = "Find the study's table"
        if dialogs.run(message) and (path := dialogs.open_file(self._page, title, dialogs.TABLES)):
            self.open(replace(request, path=path, study=lambda: study))

    def _ask_about_changes(self, request: Request, reopened: Reopened) -> None:
        table = reopened.audit.table.as_read
        dialog = ChangesDialog(self._page, reopened)
        if dialogs.run(dialog):
            study = reopened.settled(dialog.study)
            self._open_with(partial(reopen, study, table), request)
        elif dialog.afresh:
            self._open_with(partial(_audit_afresh, table, None), request)

    def _adopt(self, audit: Audit) -> bool:
        """Put the table in the workspace, unless the user would rather keep an unsaved model."""
        if agreed := may_discard_draft(self._workspace, self._page):
            for path in audit.prepared.paths:
                dialogs.protect(path)
            self._workspace.set_data(audit)
        return agreed

    def _start(
        self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object]
    ) -> Job:
        self.job = self._workspace.jobs.start(title, work, done, key="data")
        # Queued, so that the job's result is in the workspace by then.
        self.job.ended.connect(self._settle, Qt.ConnectionType.QueuedConnection)
        return self.job

    def _settle(self) -> None:
        """However the last job ended, have the page show what the workspace now holds."""
        if self.job and not self.job.active:
            self.job, self.opening, self._pending = None, False, None
            self.settled.emit()


def _open(request: Request, progress: Progress) -> Audit | Reopened | SavedStudy:
    """Return a table's audit, or its study reopened, or a study whose table has moved."""
    path, study = request.path, request.study() if request.study else None
    if is_study_file(path):
        study = load_study(path)
        if has_moved(study):
            return study
        path = Path(study.table.path)
    elif not (study or request.target or request.afresh):
        study = kept_study(path, request.sheet)
    how: dict[str, Any] = {"sheet": request.sheet, "encoding": request.encoding}
    reading, rest = progress.part(0, 0.6), progress.part(0.6, 1)
    if study is None:
        table = read_table(path, progress=reading, **how)
        return _audit_afresh(table, request.target, rest, request.joins)
    study = beside_table(study, path)
    known = {Path(join.path).name for join in study.plan.joins}
    more = (join for join in request.joins if join.name not in known)
    study = replace(study, plan=replace(study.plan, joins=(*study.plan.joins, *more)))
    return reopen(study, read_for(study, path, progress=reading, **how), rest)


def _audit_afresh(
    table: Table, target: str | None, progress: Progress, joins: tuple[Join, ...] = ()
) -> Audit:
    # Beside records, a date of death is seldom what the analyst means to predict.
    target = target or (None if joins or table.standard else likely_target(table.columns))
    return audit_table(table, Plan(target, joins=joins), progress)
