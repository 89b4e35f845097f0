"""Whether the risks are the right size, and whether acting on them does good."""

from hfsdr_core.evaluation import summary
from hfsdr_core.language import tr
from ui.evidence.panel import EvidencePanel
from ui.evidence.risk_groups import RiskGroupsView
from ui.plots.card import PlotCard
from ui.plots.evidence import draw_calibration, draw_decision_curve
from ui.widgets.layout import STRETCH, Abreast, column
from ui.widgets.text import Label


class CalibrationPanel(EvidencePanel):
    def __init__(self) -> None:
        super().__init__()
        self.calibration = PlotCard(tr("Calibration: are the risks the right size?"), height=300)
        self.decision = PlotCard(tr("Decision curve: is it worth acting on?"), height=300)
        self.line = Label(role="small")
        self.calibration.body.addWidget(self.line)
        self.decision.body.addWidget(Label(tr(summary.NET_BENEFIT), "small"))
        self.over_time: RiskGroupsView | None = None
        self._rest = column()
        plots = Abreast((self.calibration, 1), (self.decision, 1))
        self.setLayout(column(plots, self._rest, STRETCH, spacing=14))

    def refresh(self) -> None:
        evidence = self.evidence
        self.calibration.subtitle.setText(summary.calibration_words(evidence))
        self.calibration.display(draw_calibration, evidence)
        self.line.setText(summary.calibration_line(evidence))
        self.decision.subtitle.setText(summary.benefit_words(evidence))
        self.decision.display(draw_decision_curve, evidence, self.threshold)
        if evidence.risk_groups and self.over_time is None:
            self.over_time = RiskGroupsView()
            self._rest.addWidget(self.over_time)
        if self.over_time:
            self.over_time.show_evidence(evidence)
