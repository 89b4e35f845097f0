"""The comparison with other scores, in words and as rows of figures."""

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.rival import Rival, Side
from hfsdr_core.evaluation.summary import measure_text, percent, threshold_text
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.equations.catalogue import find_equation
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.schema.spelling import counted

HEADINGS = ("Compared with", "Patients", "Its AUC", "The model's", "Difference", "The model is")
SIDE_HEADINGS = ("Measure", "The model", "The score")
_NOTHING = "–"


def rival_name(rival: Rival) -> str:
    """Return what a sentence calls a rival."""
    return rival.label if rival.is_equation else f"the column {quoted(rival.label)}"


def unbeaten(card: ModelCard) -> list[Rival]:
    """Return the rivals that the model is not clearly better than, the strongest first."""
    rivals = (each for each in card.appraisal.rivals if not each.is_beaten)
    return sorted(rivals, key=lambda each: each.difference.value)


def doubt_words(card: ModelCard) -> str:
    """Say, for the top of a summary, what the model does not clearly beat. Empty if nothing."""
    if not (rivals := unbeaten(card)):
        return ""
    first, *others = rivals
    sentence = f"The model is {_standing(first)} than {rival_name(first)}: {_aucs(first)}."
    if others:
        sentence += f" Nor is it clearly better than {listed(map(rival_name, others), 4)}."
    if equation := to_recalibrate(card):
        return f"{sentence} Consider recalibrating {equation.label} to these patients instead."
    return f"{sentence} Consider keeping to that score."


def lead_words(card: ModelCard) -> str:
    """Say what the model clearly beats, if it beats all that it was compared with."""
    rivals = card.appraisal.rivals
    if not rivals or unbeaten(card):
        return ""
    nearest = min(rivals, key=lambda each: each.difference.value)
    beside = f", the nearest of {len(rivals)} scores" * (len(rivals) > 1)
    return f"It ranks patients better than {rival_name(nearest)}{beside}: {_aucs(nearest)}."


def to_recalibrate(card: ModelCard) -> Rival | None:
    """Return the strongest published equation that the model does not clearly beat."""
    return next((each for each in unbeaten(card) if each.is_equation), None)


def rival_rows(card: ModelCard) -> list[tuple[str, ...]]:
    """Return the text under `HEADINGS` for each score."""
    return [_cells(each) for each in card.appraisal.rivals]


def _cells(rival: Rival) -> tuple[str, ...]:
    return (
        rival.label,
        f"{rival.patients:,}",
        f"{rival.theirs.auc.value:.3f}",
        f"{rival.ours.auc.value:.3f}",
        measure_text(rival.difference, 3),
        _standing(rival),
    )


def side_by_side(rival: Rival) -> list[tuple[str, ...]]:
    """Return the rows under `SIDE_HEADINGS`."""
    measures = (
        "AUC",
        f"Mean risk (observed: {percent(rival.observed.value)})",
        "Calibration slope (ideally 1)",
        f"Net benefit per 100, at {threshold_text(rival.threshold)}",
        "Patients whom it alone flags",
        "Of those, with the outcome",
    )
    return list(zip(measures, _side(rival.ours), _side(rival.theirs), strict=True))


def remarks(card: ModelCard, rival: Rival) -> list[str]:
    """Return what a reader must know to weigh one comparison."""
    gain = rival.benefit_difference
    per_100 = measure_text(Measure(100 * gain.value, 100 * gain.low, 100 * gain.high), 1)
    whom = "it is meant for and has every value of" if rival.is_equation else "have a score"
    sentences = [
        f"Both are judged on the same {counted(rival.patients, 'unseen patient')}: those "
        f"{'whom' if rival.is_equation else 'who'} {whom}. The model's net benefit less the "
        f"score's is {per_100} per 100 patients."
    ]
    if rival.inverted:
        sentences.append("A lower score is taken to mean a higher risk.")
    if rival.theirs.predicted is None:
        sentences.append(
            "The score is not a risk, so it has no calibration, and it flags from the cut at which "
            "it flags about as many patients as the model does."
        )
    if rival.is_equation:
        sentences.append(_mismatch(card, rival))
    return sentences


def _standing(rival: Rival) -> str:
    """Say how the model ranks patients beside a rival."""
    if rival.is_beaten:
        return "better"
    return "worse" if rival.difference.high < 0 else "not clearly better"


def _mismatch(card: ModelCard, rival: Rival) -> str:
    equation, days = find_equation(rival.name), card.outcome.within_days
    ours = quoted(card.purpose.outcome or card.outcome.column)
    gives = f"The equation predicts {equation.outcome_and_horizon}"
    if days is None:
        gives += f"; the table's outcome is {ours}, with no horizon stated"
    elif abs(days - equation.days) > 0.05 * equation.days:
        gives += f", which is not the table's horizon of {duration_words(days)} for {ours}"
    else:
        gives += f"; the table's outcome, over the same time, is {ours}"
    return (
        f"{gives}. Where outcome or horizon differ, its ranking can still be compared, but its "
        "risks and net benefit will be off until it is recalibrated."
    )


def _aucs(rival: Rival) -> str:
    return (
        f"its AUC is {rival.ours.auc.value:.3f} against {rival.theirs.auc.value:.3f}, a difference "
        f"of {measure_text(rival.difference, 3)}, on the same {rival.patients:,} unseen patients"
    )


def _side(side: Side) -> tuple[str, ...]:
    return (
        measure_text(side.auc),
        _NOTHING if side.predicted is None else percent(side.predicted),
        measure_text(side.slope) if side.slope else _NOTHING,
        f"{100 * side.net_benefit:z.1f}".replace("-", "−"),
        "Very few" if side.flagged_alone is None else f"{side.flagged_alone:,}",
        _NOTHING if side.cases_alone is None else f"{side.cases_alone:,}",
    )
