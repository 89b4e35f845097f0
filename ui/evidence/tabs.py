"""The evidence panels as tabs, each built when it is first shown."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from ui.evidence.calibration import CalibrationPanel
from ui.evidence.panel import EvidencePanel
from ui.evidence.patients import PatientsPanel
from ui.evidence.performance import PerformancePanel
from ui.evidence.subgroups import SubgroupsPanel
from ui.evidence.threshold import ThresholdPanel
from ui.widgets.cards import Tabs


class EvidenceTabs(Tabs):
    """Give it a model, or evidence, before it is shown."""

    threshold_chosen = Signal(float)

    def __init__(
        self, first: Mapping[str, Callable[[], QWidget]] | None = None, with_threshold: bool = True
    ) -> None:
        """Make the tabs, with the caller's own, `first`, before the others."""
        super().__init__()
        for title, build in (first or {}).items():
            self.add(title, build)
        self._panels: list[EvidencePanel] = []
        self.add("Performance", partial(self._build, PerformancePanel))
        self.add("Calibration and benefit", partial(self._build, CalibrationPanel))
        if with_threshold:
            self.add("Threshold", partial(self._build, ThresholdPanel))
        self.add("Subgroups", partial(self._build, SubgroupsPanel))
        self.add(tr("Patients"), partial(self._build, PatientsPanel))

    def set_model(self, model: Model) -> None:
        self.set_evidence(model.card.evidence, model.card.threshold)

    def set_evidence(self, evidence: Evidence, threshold: float) -> None:
        self._shown = evidence, threshold
        for panel in self._panels:
            panel.set_evidence(*self._shown)

    def _build(self, kind: type[EvidencePanel]) -> EvidencePanel:
        panel = kind()
        if isinstance(panel, ThresholdPanel):
            panel.threshold_chosen.connect(self.threshold_chosen)
        panel.set_evidence(*self._shown)
        self._panels.append(panel)
        return panel
