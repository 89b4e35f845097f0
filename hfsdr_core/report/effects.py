"""A model's odds ratios, in words and as rows of figures."""

import numpy as np

from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.language import tr
from hfsdr_core.model.appraisal import Effect
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.model import Model
from hfsdr_core.schema.levels import level_words
from hfsdr_core.scoring.typical import takes_treatment

HEADINGS = ("Input", "Contrast", "Odds ratio", "95% interval")


def curve_words(model: Model) -> str:
    """Say what the curves show, and their bands if they have any."""
    shown = tr(
        "The mean risk of made-up patients, spread as in training, as one input moves over its "
        "usual range. A curve shows an association, and not what a treatment would change."
    )
    if takes_treatment(model):
        shown += " " + tr(
            "Treatments are not drawn: their odds ratios tell who needed them, not what they do."
        )
    if model.predictor.uncertainty is None:
        return shown
    return " ".join([shown, tr("The shading, and the line on each bar, are 95% intervals.")])


def ratio_words(card: ModelCard) -> str:
    """Say what the odds ratios and their intervals are."""
    if card.appraisal.interacting:
        ratios = tr(
            "Each is the model's own for a patient whose other inputs are typical, and is shrunk. "
            "For other patients it may be larger or smaller."
        )
    else:
        ratios = tr("Each is the model's own, with its other inputs held still, and is shrunk.")
    intervals = tr(
        "The interval comes from a fit without shrinkage, and is widened because the inputs were "
        "selected."
    )
    return f"{ratios} {intervals}"


def interaction_words(card: ModelCard) -> str:
    """Say which inputs' effects depend on each other, if any do."""
    if not (names := card.appraisal.interacting):
        return ""
    return tr(
        "The effects of {inputs} depend on each other: one can weaken or strengthen another, but "
        "never reverse it. So the model has no points chart.",
        inputs=[card.measurements_by_name[name].shown for name in names],
    )


def contrast_words(card: ModelCard, effect: Effect) -> str:
    """Return words such as "150 against 120 mmHg"."""
    measurement = card.measurements_by_name[effect.column]
    values = np.array([effect.compared, effect.reference])
    if measurement.levels:
        return " against ".join(level_words(measurement)[int(at)] for at in values)
    (compared, reference), unit = in_everyday_unit(measurement, values)
    return f"{compared:.4g} against {reference:.4g} {unit}".rstrip()


def effect_rows(card: ModelCard) -> list[tuple[str, ...]]:
    """Return the text under `HEADINGS` for each contrast."""
    return [_cells(card, each) for each in card.appraisal.effects]


def _cells(card: ModelCard, effect: Effect) -> tuple[str, ...]:
    ratio = effect.odds_ratio
    value, low, high = map(_ratio_text, (ratio.value, ratio.low, ratio.high))
    return (
        card.measurements_by_name[effect.column].shown,
        contrast_words(card, effect),
        value,
        f"{low} to {high}",
    )


def _ratio_text(ratio: float) -> str:
    if ratio >= 10:
        return f"{ratio:.0f}" if ratio < 1000 else "over 1,000"
    return f"{ratio:.2f}" if ratio >= 0.005 else "under 0.01"
