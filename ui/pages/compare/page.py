"""The Compare page: any selectors by any classifiers, on the same folds."""

from functools import partial
from typing import TYPE_CHECKING

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr, trn
from hfsdr_core.progress import Progress
from hfsdr_core.schema.outcome_words import column_words
from hfsdr_core.selection.registry import check_selector
from hfsdr_core.study.comparison_results import Cell
from hfsdr_core.study.experiments import Experiment
from hfsdr_core.tables.audit import Audit
from ui.jobs import Job
from ui.pages.compare.findings import FindingsView
from ui.pages.compare.setup import SetupCard
from ui.questions import choose_table, may_discard_draft
from ui.widgets.controls import button
from ui.widgets.layout import clear, column
from ui.widgets.page import Page
from ui.widgets.progress import ProgressPanel
from ui.workspace import Workspace

# Comparing imports scikit-learn, which is left to the worker.
if TYPE_CHECKING:
    from hfsdr_core.study.comparison import Comparison
    from hfsdr_core.study.run import Study


class ComparePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Compare")
        self.comparison: Comparison | None = None
        self.view: FindingsView | None = None
        self.start_button = button("Compare", self.start, "primary")
        self.again_button = button("Set up another", partial(self._show_setup, True))
        self.add_action(self.again_button)
        self.add_action(self.start_button)
        self.progress, self.setup, self._found = ProgressPanel(), SetupCard(), column()
        self.body.addWidget(self.progress)
        self.body.addWidget(self.setup)
        self.body.addLayout(self._found)
        self.body.addStretch(1)
        self.setup.changed.connect(self._foresee)
        workspace.data_changed.connect(self._forget)
        self._forget()
        self.refresh_on(workspace.data_changed)

    def refresh(self) -> None:
        audit = self.workspace.data
        self.start_button.setVisible(bool(audit and audit.ready) and not self.setup.isHidden())
        self.set_subtitle("")
        if audit is None:
            self.show_empty(
                "Open a table first",
                tr(
                    "Then compare ways of selecting measurements, and classifiers, on its patients."
                ),
                button("Open a table…", partial(choose_table, self.workspace, self), "primary"),
                icon="compare",
            )
        elif audit.ready is None:
            self.show_empty(
                "The table is not ready yet",
                "The Data page says what is left to settle.",
                button("Go to Data", partial(self.workspace.go_to, "data"), "primary"),
                icon="compare",
            )
        else:
            self.set_subtitle(
                f"{audit.ready.source.name}: ways to predict {column_words(audit.ready.outcome)}, "
                "all on the same patients."
            )
            self.show_content()
            self._foresee()

    def start(self) -> None:
        audit, experiment = self.workspace.data, self.setup.experiment()
        assert audit
        self._follow(
            self.workspace.jobs.start(
                "Comparing",
                partial(_compare, audit, experiment),
                partial(self._show, experiment.metric),
                stale_on=self.workspace.data_changed,
                is_study=True,
            )
        )

    def _foresee(self) -> None:
        """Say how many pairings there are, and what would be refused."""
        audit, size = self.workspace.data, ""
        if audit is None or audit.ready is None:
            return
        self.setup.problem.set("")
        try:
            experiment = self.setup.experiment()
            cells = len(experiment.selectors) * len(experiment.settings.classifiers)
            size = trn("{count} pairing", "{count} pairings", cells)
            self.workspace.jobs.start(
                "Checking the settings",
                partial(_plan, audit, experiment),
                lambda _: None,
                self._show_problem,
                key="plan-comparison",
                stale_on=self.setup.changed,
            )
            for name in experiment.selectors:
                check_selector(name, len(audit.ready.measurements))
        except InputError as error:
            self._show_problem(error)
        self.setup.outlook.setText(size)

    def _show_problem(self, error: InputError) -> None:
        self.setup.problem.set(str(error))

    def _follow(self, job: Job) -> None:
        self.job = job
        self.progress.follow(job)
        self._set_idle(False)
        self.progress.cancel_button.setFocus()
        self.scroll_area.verticalScrollBar().setValue(0)
        job.ended.connect(self._set_idle)

    def _set_idle(self, idle: bool = True) -> None:
        for widget in (self.start_button, self.setup, self.view and self.view.adopt):
            if widget:
                widget.setEnabled(idle)

    def _forget(self) -> None:
        self.comparison = self.view = None
        clear(self._found)
        self._show_setup(True)

    def _show_setup(self, shown: bool) -> None:
        """Show the form, or have it make way for the findings, which need the room."""
        self.setup.setVisible(shown)
        self.start_button.setVisible(shown)
        self.again_button.setVisible(not shown)
        self.scroll_area.verticalScrollBar().setValue(0)
        if self.view and self.isVisible():
            (self.setup.preset if shown else self.view.pairing).setFocus()

    def _show(self, metric: str, comparison: "Comparison") -> None:
        self._forget()
        self.comparison = comparison
        self.view = FindingsView(comparison.findings, metric)
        self.view.model_wanted.connect(self._make_model)
        self._found.addWidget(self.view)
        self._show_setup(False)

    def _make_model(self, cell: Cell) -> None:
        if self.comparison and may_discard_draft(self.workspace, self):
            self._follow(
                self.workspace.jobs.start(
                    "Fitting the chosen model",
                    partial(self.comparison.study, cell),
                    self._hand_over,
                    stale_on=self.workspace.data_changed,
                    is_study=True,
                )
            )

    def _hand_over(self, study: "Study") -> None:
        # A study that was queued ahead of this job may have left a new draft meanwhile.
        if may_discard_draft(self.workspace, self):
            self.workspace.set_study(study, study.recommended)
            self.workspace.go_to("results")


def _compare(audit: Audit, experiment: Experiment, progress: Progress) -> "Comparison":
    from hfsdr_core.study.comparison import compare

    return compare(audit.cohort(), experiment, progress)


def _plan(audit: Audit, experiment: Experiment, _: Progress) -> None:
    from hfsdr_core.study.comparison import plan_comparison

    plan_comparison(audit.cohort(), experiment)
