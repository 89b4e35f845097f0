"""Choose how to train, start, and watch the leaderboard fill."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QButtonGroup, QRadioButton

from hfsdr_core.counts import measurements_words, patients_words
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.sample_size import judge_size
from hfsdr_core.language import listed, tr
from hfsdr_core.model.card import Purpose
from hfsdr_core.model.model import Model
from hfsdr_core.model.record import in_winning_order
from hfsdr_core.progress import Progress, Update
from hfsdr_core.schema.levels import level_words
from hfsdr_core.schema.outcome_words import column_words
from hfsdr_core.study.saved.outline import ModelOutline, as_chosen
from hfsdr_core.study.settings import PRESETS, Settings
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.cohort import Cohort
from ui.pages.leaderboard import leaderboard_columns
from ui.pages.train.local_facts import LocalFacts
from ui.pages.train.settings_form import SettingsForm
from ui.questions import may_discard_draft
from ui.widgets.cards import Card, Collapsible, Notice
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.page import Page
from ui.widgets.progress import ProgressPanel
from ui.widgets.table import TableCard
from ui.widgets.text import Label
from ui.workspace import Workspace

if TYPE_CHECKING:
    from hfsdr_core.study.run import Study


class TrainPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Train")
        self.settings: Settings | InputError = workspace.keeper.settings
        self.form: SettingsForm | None = None
        self._by_mean_of_five = False  # of the study whose leaderboard is shown
        self.train_button = button("Train", self.start, "primary")
        self.add_action(self.train_button)
        self._to_data = button("Go to Data", partial(workspace.go_to, "data"), "primary")

        self.presets: dict[str, QRadioButton] = {}
        self._preset_group = QButtonGroup(self)
        cards = []
        for name, preset in PRESETS.items():
            choice = self.presets[name] = QRadioButton(preset.label)
            choice.setAccessibleDescription(preset.help)
            choice.clicked.connect(partial(self.use_preset, name))
            self._preset_group.addButton(choice)
            cards.append(card := Card())
            card.body.addLayout(column(choice, Label(preset.help, "muted"), STRETCH, spacing=6))
        self._mark_preset()
        self.size_notice, self.plan_notice = Notice(), Notice()
        self.codes_notice = Notice(level="warning")
        self.codes_notice.add_action(
            button(tr("Label the codes"), partial(workspace.go_to, "data"))
        )
        self.expert = Collapsible("Expert settings")
        self.expert.toggle.toggled.connect(self._build_form)
        self.facts = LocalFacts()
        self.facts.changed.connect(self._use_facts)
        presets = row(*((card, 1) for card in cards), spacing=14)
        notices = self.size_notice, self.codes_notice, self.plan_notice
        self._choices = holder(column(presets, *notices, self.facts, self.expert, spacing=14))

        self.progress = ProgressPanel()
        self.leaderboard = TableCard(
            "Leaderboard", "Cross-validated on the training patients, best first.", fit_rows=11
        )
        for part in (self.progress, self._choices, self.leaderboard):
            self.body.addWidget(part)
        self.body.addStretch(1)
        workspace.keeper.restored.connect(self._restore_settings)
        self.refresh_on(workspace.data_changed, workspace.study_changed)

    @property
    def running(self) -> bool:
        return bool(self.job and self.job.active)

    def refresh(self) -> None:
        audit: Audit | None = self.workspace.data
        cohort = audit and audit.ready
        self.train_button.setVisible(bool(cohort))
        if not cohort:
            self.set_subtitle("")
            self.show_empty("Nothing to train on yet", _what_is_missing(audit), self._to_data)
            return
        self.show_content()
        patients = cohort.outcomes.reported.count_patients()
        self.set_subtitle(
            f"{cohort.source.name}: predict {column_words(cohort.outcome)} from "
            f"{measurements_words(len(cohort.measurements))} of {patients_words(patients)}."
        )
        verdict = judge_size(
            patients, cohort.outcomes.prevalence, cohort.parameters, cohort.outcomes.efficiency
        )
        self.size_notice.set(verdict.sentence, "good" if verdict.enough else "warning")
        self.codes_notice.set(_bare_codes(cohort))
        study = self.workspace.study
        if study and not self.running:
            self._by_mean_of_five = study.recommended.card.study.by_mean_of_five
        self._show_leaders(study.recommended.card.study.leaderboard if study else ())
        self._show_running()
        self._check_settings()

    def use_preset(self, name: str) -> None:
        self._show_settings(PRESETS[name].settings.with_facts_of(self.workspace.keeper.settings))

    def _use_facts(self, changes: dict[str, Any]) -> None:
        self._show_settings(replace(self.workspace.keeper.settings, **changes))

    def _restore_settings(self) -> None:
        self._show_settings(self.workspace.keeper.settings)

    def _show_settings(self, settings: Settings) -> None:
        self.settings = settings
        if self.form:
            self.form.show_settings(settings)
        self._check_settings()
        self._mark_preset()

    def start(self) -> None:
        audit: Audit | None = self.workspace.data
        if isinstance(self.settings, InputError):
            raise self.settings
        if self.running or audit is None or not may_discard_draft(self.workspace, self):
            return
        keeper, country = self.workspace.keeper, self.workspace.preferences.text("country")
        self.job = self.workspace.jobs.start(
            "Training",
            partial(_train, audit, self.settings, keeper.to_repeat, keeper.purpose, country),
            self._finished,
            stale_on=self.workspace.data_changed,
            is_study=True,
        )
        self.job.updated.connect(self._show_update)
        self.job.ended.connect(self.refresh)
        self.progress.follow(self.job)
        if self.train_button.hasFocus():
            self.progress.cancel_button.setFocus()
        self._by_mean_of_five = self.settings.winner == "mean"
        self._show_leaders(())
        self._show_running()

    def _finished(self, trained: tuple["Study", Model]) -> None:
        # The last model may have been changed, or replaced from Compare, since the start.
        if may_discard_draft(self.workspace, self):
            self.workspace.set_study(*trained)
            if self.isVisible():
                self.workspace.go_to("results")
            else:
                self.workspace.announce("Training has finished. See the Results page.")

    def _show_update(self, update: Update) -> None:
        if update.partial:
            self._show_leaders(update.partial)

    def _show_leaders(self, rows: object) -> None:
        assert isinstance(rows, tuple)
        by_mean = self._by_mean_of_five
        columns = leaderboard_columns(in_winning_order(rows, by_mean), by_mean)
        self.leaderboard.table.set_columns(columns)
        self.leaderboard.setVisible(bool(rows))

    def _show_running(self) -> None:
        self._choices.setVisible(not self.running)
        self.train_button.setEnabled(not self.running)

    def _build_form(self) -> None:
        if self.form is None and isinstance(self.settings, Settings):
            self.form = SettingsForm(self.settings)
            self.form.edited.connect(self._read_form)
            self.expert.body.addWidget(self.form)

    def _read_form(self) -> None:
        assert self.form
        try:
            self.settings = self.form.settings().with_facts_of(self.workspace.keeper.settings)
        except InputError as error:
            self.settings = error
        self._mark_preset()
        self._check_settings()

    def _mark_preset(self) -> None:
        self._preset_group.setExclusive(False)
        for name, choice in self.presets.items():
            preset = PRESETS[name].settings.with_facts_of(self.workspace.keeper.settings)
            choice.setChecked(self.settings == preset)
        self._preset_group.setExclusive(True)

    def _check_settings(self) -> None:
        if isinstance(self.settings, InputError):
            self._refuse(self.settings)
            return
        self.workspace.keeper.use_settings(self.settings)
        if not self.running and (cohort := self.workspace.data and self.workspace.data.ready):
            self.facts.show_for(cohort, self.settings)
            self.workspace.jobs.start(
                "Checking the settings",
                partial(_plan, cohort, self.settings),
                self._accept,
                self._refuse,
                key="plan-study",
            )

    def _accept(self, _: object) -> None:
        if isinstance(self.settings, Settings):
            self.plan_notice.set("")

    def _refuse(self, error: InputError) -> None:
        self.plan_notice.set(str(error), "danger")


def _what_is_missing(audit: Audit | None) -> str:
    try:
        if audit:
            audit.cohort()
    except InputError as error:
        return str(error)
    return "Open a table on the Data page, and choose the outcome."


def _bare_codes(cohort: Cohort) -> str:
    """Warn of codes without words, as giving the words later means training again."""
    coded = [
        each.shown
        for each in cohort.measurements
        if each.levels and all(map(str.isdigit, level_words(each)))
    ]
    if not coded:
        return ""
    return tr(
        "The values of {columns} are codes with no labels, so the patient form would show only "
        "numbers.",
        columns=listed(coded, most=4),
    )


def _plan(cohort: Cohort, settings: Settings, _: Progress) -> None:
    from hfsdr_core.study.run import plan_study

    plan_study(cohort, settings)


def _train(
    audit: Audit,
    settings: Settings,
    earlier: ModelOutline | None,
    purpose: Purpose,
    country: str,
    progress: Progress,
) -> tuple["Study", Model]:
    from hfsdr_core.study.run import run_study

    study = run_study(audit.cohort().in_country(country), settings, progress)
    return study, as_chosen(study, earlier, progress.part(1, 1)).changed(purpose=purpose)
