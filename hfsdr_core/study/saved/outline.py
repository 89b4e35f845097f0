"""The outline of a study's model, by which a later one is set beside it."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.summary import measure_text, percent, threshold_text
from hfsdr_core.language import listed, tr
from hfsdr_core.learning.classifiers import classifier_label
from hfsdr_core.model.model import Model
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress

if TYPE_CHECKING:
    from hfsdr_core.study.run import Study


@dataclass(frozen=True, kw_only=True)
class ModelOutline:
    version: str  # the hash of its arrays and threshold
    created: str  # ISO date
    table: str
    sha256: str  # of that table
    candidate: Candidate
    chosen_by_hand: bool = False
    threshold: float
    threshold_by_hand: bool = False
    inputs: dict[str, str]  # each one's column, and its name on the form
    costs: dict[str, float] = field(default_factory=dict)
    patients: int
    prevalence: float
    measures: dict[str, tuple[float, float, float]]  # the value and its 95% interval


_MEASURES = {
    "auc": ("AUC", 3),
    "brier": ("Brier score", 3),
    "calibration_slope": ("Calibration slope", 2),
}


def outline_of(model: Model, *, threshold_by_hand: bool = False) -> ModelOutline:
    """Return the outline of a trained model."""
    card, study = model.card, model.card.study
    measures = {name: getattr(card.evidence, name) for name in _MEASURES}
    return ModelOutline(
        version=model.version,
        created=card.created,
        table=card.sources[-1].name,
        sha256=card.sources[-1].sha256,
        candidate=study.chosen.candidate,
        chosen_by_hand=study.chosen_by_hand,
        threshold=card.threshold,
        threshold_by_hand=threshold_by_hand,
        inputs={each.name: each.shown for each in model.measurements},
        costs=study.costs,
        patients=study.patients.used,
        prevalence=study.prevalence,
        measures={
            name: (each.value, each.low, each.high)
            for name, each in measures.items()
            if math.isfinite(each.value + each.low + each.high)
        },
    )


def as_chosen(study: "Study", earlier: ModelOutline | None, progress: Progress) -> Model:
    """Return a study's model, with the candidate, threshold and costs that were set by hand."""
    model = study.recommended
    if earlier is None:
        return model
    record = model.card.study
    if earlier.chosen_by_hand or earlier.threshold_by_hand:
        tried = {row.candidate for row in record.leaderboard}
        again = earlier.chosen_by_hand and earlier.candidate in tried
        candidate = earlier.candidate if again else record.chosen.candidate
        model = study.model(candidate, progress, earlier.threshold)
    costs = {name: cost for name, cost in earlier.costs.items() if name in record.measurements}
    return model.with_study(costs=record.costs | costs)


def side_by_side(earlier: ModelOutline, new: ModelOutline) -> list[tuple[str, str, str]]:
    """Return rows of a caption, the earlier model's figure and the new one's."""
    before, now = _figures(earlier), _figures(new)
    return [(caption, before[caption], now[caption]) for caption in before]


def difference_words(earlier: ModelOutline, new: ModelOutline) -> str:
    """Say how the new model differs from the earlier one in what it asks and how well it ranks."""
    gained = [shown for name, shown in new.inputs.items() if name not in earlier.inputs]
    lost = [shown for name, shown in earlier.inputs.items() if name not in new.inputs]
    clauses = [f"also asks for {listed(gained)}"] * bool(gained)
    clauses += [f"no longer asks for {listed(lost)}"] * bool(lost)
    words = f"The new model {', and '.join(clauses) or 'asks for the same measurements'}."
    if "auc" in earlier.measures and "auc" in new.measures:
        (_, low, high), (_, new_low, new_high) = earlier.measures["auc"], new.measures["auc"]
        verdict = "higher" if new_low > high else "lower" if new_high < low else ""
        words += f" Its AUC is clearly {verdict}." if verdict else " The AUCs' intervals overlap."
    return " ".join([words, tr("Each model was tested on its own export.")])


def _figures(model: ModelOutline) -> dict[str, str]:
    return {
        "Table": model.table,
        "Trained on": model.created,
        "Patients": f"{model.patients:,}",
        "With the outcome": percent(model.prevalence),
        "Classifier": classifier_label(model.candidate.classifier),
        "Inputs": f"{len(model.inputs):,}",
        "Threshold": threshold_text(model.threshold),
    } | {
        caption: measure_text(Measure(*model.measures[name]), digits)
        if name in model.measures
        else "–"
        for name, (caption, digits) in _MEASURES.items()
    }
