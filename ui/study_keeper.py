"""Keeps the study on disk as it changes, so that reopening its table brings it back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from hfsdr_core.errors import InputError
from hfsdr_core.model.card import Purpose
from hfsdr_core.study.saved.contents import SavedStudy, study_of
from hfsdr_core.study.saved.kept import keep_study
from hfsdr_core.study.saved.outline import ModelOutline, outline_of
from hfsdr_core.study.saved.reopening import Reopened
from hfsdr_core.study.settings import Settings

if TYPE_CHECKING:
    from ui.workspace import Workspace


class StudyKeeper(QObject):
    """The parts of the study that the workspace's table and plan do not hold."""

    restored = Signal()  # the settings have changed other than on the Train page

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.settings = Settings()
        self.purpose = Purpose()
        self.to_repeat: ModelOutline | None = None  # a reopened study's model, until a change
        self.earlier: ModelOutline | None = None  # the model of an earlier export
        self._latest: ModelOutline | None = None
        self._complained = False
        workspace.draft_changed.connect(self._keep_draft)

    def begin(self, reopened: Reopened | None) -> None:
        """Take up a study that was reopened, or else a table that has none."""
        study = reopened.study if reopened else None
        self.purpose = study.purpose if study else Purpose()
        self.to_repeat = self._latest = study.model if study else None
        self.earlier = None
        if reopened and study:
            if study.model and (reopened.is_new or study.model.sha256 != study.table.sha256):
                self.earlier = study.model
            self.settings = study.settings
        else:
            # Another table's prevalence would give this one's model wrong risks.
            self.settings = self.settings.with_facts_of(Settings())
        self.restored.emit()

    def note_change(self) -> None:
        """Keep the study after a change that would give another model."""
        self.to_repeat = self._latest = None
        # What was typed about the last model may not be true of the next.
        self.purpose = replace(self.purpose, name="", outcome="", population="")
        self.keep()

    def use_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings, self.to_repeat, self._latest = settings, None, None
            self.keep()

    def use_costs(self, costs: tuple[tuple[str, float], ...]) -> None:
        """Take costs that were given on another page, for the next study."""
        self.use_settings(replace(self.settings, costs=costs))
        self.restored.emit()

    def keep(self) -> None:
        if build := self.snapshot():
            self._workspace.jobs.start(
                "Keeping the study", lambda _: keep_study(build()), failed=self._complain
            )

    def snapshot(self) -> Callable[[], SavedStudy] | None:
        """Return what makes the study as it stands now, for the worker to call."""
        if self._workspace.data is None:
            return None
        model = self._latest or self.earlier
        return partial(study_of, self._workspace.data, self.settings, self.purpose, model)

    def _keep_draft(self) -> None:
        draft, study = self._workspace.draft, self._workspace.study
        if draft is None or study is None:
            return
        # A model that was taken from a comparison is not what this study would give again.
        if draft.card.study.settings == study.recommended.card.study.settings:
            by_hand = draft.card.threshold != study.recommended.card.threshold
            self.purpose = draft.card.purpose
            self.to_repeat, self._latest = None, outline_of(draft, threshold_by_hand=by_hand)
            self.keep()

    def _complain(self, error: InputError) -> None:
        if not self._complained:
            self._complained = True
            raise InputError(
                f"Your choices could not be kept for next time. {error.cause}",
                "To keep them, choose Study, then Save the study.",
            )
