"""The evidence in plain words and as rows of figures, for every page, command and report."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from hfsdr_core.evaluation.design import Independence, Scheme
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.language import formatted, marked, tr, with_minus
from hfsdr_core.schema.durations import duration_words

_GRADES = (
    (0.9, marked("The model tells patients apart very well")),
    (0.8, marked("The model tells patients apart well")),
    (0.7, marked("The model tells patients apart fairly well")),
    (0.6, marked("The model tells patients apart modestly")),
    (0, marked("The model tells patients apart poorly")),
)
_UNKNOWABLE_WIDTH = 50  # of a calibration interval, when the risks are flat or separate the classes
# With many patients even a trifling miscalibration is significant. These are worth a word.
_NOTABLE_INTERCEPT = 0.1
NOTABLE_SLOPE = 0.1
_NOTABLE_BENEFIT = 0.01  # of the most that there could be
_ENOUGH_TO_JUDGE = 100  # patients of each class
_INDEPENDENCE = {
    Independence.UNKNOWN: marked(
        "It is not known whether any of them were used to develop the model."
    ),
    Independence.NONE_RECOGNISED: marked(
        "No overlap was found with the patients who were used to develop the model."
    ),
    Independence.LEFT_OUT: marked("Patients who were used to develop the model were left out."),
}
_KEPT_APART = {
    Scheme.HOLD_OUT: marked("The model was not fitted on them."),
    Scheme.CROSS_VALIDATION: marked(
        "Each patient's risk came from a model that was fitted without them. The final model was "
        "then fitted on everyone."
    ),
}
# By whether the risks are too low (1) or too high (-1), and too alike (1) or too far apart (-1).
_CALIBRATION = {
    (0, 0): marked("Its risks are about the right size."),
    (1, 0): marked("Its risks are too low."),
    (-1, 0): marked("Its risks are too high."),
    (0, 1): marked("Its risks are too close to the average."),
    (0, -1): marked("Its risks are too extreme."),
    (1, 1): marked("Its risks are too low, and too close to the average."),
    (1, -1): marked("Its risks are too low on average, and too extreme."),
    (-1, 1): marked("Its risks are too high, and too close to the average."),
    (-1, -1): marked("Its risks are too high on average, and too extreme."),
}

NET_BENEFIT = marked(
    "Net benefit is the true positives less the false positives, with each false positive weighted "
    "by the odds of the threshold. At 10%, finding one case is worth nine false alarms."
)


@dataclass(frozen=True)
class Figure:
    """One line of a table of performance."""

    name: str
    meaning: str
    value: str
    interval: str


def percent(share: float) -> str:
    """Write a share in whole percents, but with a decimal near the ends, where it matters."""
    near_an_end = 0 < share < 0.0995 or 0.9905 < share < 1
    return formatted(share, ".1%" if near_an_end else ".0%")


def threshold_text(threshold: float) -> str:
    return tr("{percent:g}%", percent=round(100 * threshold, 4))


def share_text(measure: Measure) -> str:
    if (measure.low, measure.high) == (0, 1):
        return "–"
    return f"{percent(measure.value)} ({percent(measure.low)[:-1]} to {percent(measure.high)[:-1]})"


def measure_text(measure: Measure, digits: int = 2) -> str:
    value, interval = _number(measure, digits)
    return f"{value} ({interval})"


def chance_warning(evidence: Evidence | None) -> str:
    """Return what must be said wherever a useless model is used, or "" for any other."""
    if evidence is None or not evidence.no_better_than_chance:
        return ""
    auc = evidence.auc
    return tr(
        "This model is no better than chance: its AUC is {value:.2f} (95% interval "
        "{low:.2f} to {high:.2f}), and tossing a coin gives 0.5. "
        "Do not base decisions about patients on it.",
        **asdict(auc),
    )


def imprecision_warning(evidence: Evidence) -> str:
    """Return a warning that too few patients judged the model, or "" where enough did."""
    cases, others = evidence.class_sizes
    if min(cases, others) >= _ENOUGH_TO_JUDGE:
        return ""
    few = tr("Only {count} of the patients were free of the outcome.", count=others)
    if cases <= others:
        few = tr("Only {count} of the patients had the outcome.", count=cases)
    consequence = tr(
        "At least {least} are usually needed to judge a model, so the figures are imprecise: read "
        "their intervals.",
        least=_ENOUGH_TO_JUDGE,
    )
    return f"{few} {consequence}"


def plain_summary(evidence: Evidence, threshold: float) -> tuple[str, ...]:
    """Return sentences on ranking, the threshold, calibration and the figures' source."""
    return (
        ranking_words(evidence),
        threshold_words(evidence, threshold),
        calibration_words(evidence),
        source_words(evidence),
    )


def ranking_words(evidence: Evidence) -> str:
    auc = evidence.auc
    grade = next(words for least, words in _GRADES if round(auc.value, 2) >= least)
    return chance_warning(evidence) or tr(
        "{verdict} (AUC {value:.2f}, 95% interval {low:.2f} to {high:.2f}). A patient with the "
        "outcome gets a higher risk than a patient without it {times} times in 100.",
        verdict=tr(grade),
        times=round(100 * auc.value),
        **asdict(auc),
    )


def threshold_words(evidence: Evidence, threshold: float) -> str:
    at = evidence.at(threshold)
    return tr(
        "At a threshold of {threshold}, it finds {found} of 100 patients with the outcome, and "
        "wrongly flags {alarms} of 100 patients without it.",
        threshold=threshold_text(at.threshold),
        found=round(100 * at.recall.value),
        alarms=100 - round(100 * at.specificity.value),
    )


def matrix_words(evidence: Evidence, threshold: float) -> str:
    """Say what the confusion matrix counts."""
    unit = "patients" if evidence.rows == evidence.patients else "rows"
    weighted = ", counted by their weights" * (round(evidence.table.cases) != evidence.events)
    return f"{evidence.rows:,} {unit}{weighted}, at a threshold of {threshold_text(threshold)}."


def predictive_words(evidence: Evidence, threshold: float) -> str:
    at = evidence.at(threshold)
    counts = at.counts
    flagged = (
        f"Of those flagged, {share_text(at.precision)} have the outcome."
        if counts.found + counts.false_alarms
        else "Nobody is flagged."
    )
    cleared = (
        f"Of those not flagged, {share_text(at.npv)} are free of it."
        if counts.missed + counts.cleared
        else tr("Everyone is flagged.")
    )
    return f"{flagged} {cleared}"


def calibration_words(evidence: Evidence) -> str:
    intercept, slope = evidence.calibration_intercept, evidence.calibration_slope
    faults = departure(intercept, 0, _NOTABLE_INTERCEPT), departure(slope, 1, NOTABLE_SLOPE)
    verdict = tr(_CALIBRATION[faults])
    if not any(faults) and (intercept.high - intercept.low > 1 or slope.high - slope.low > 1):
        verdict = tr("It is uncertain whether its risks are the right size.")
    return (
        f"{verdict} On average it predicted {percent(evidence.predicted)}, and "
        f"{percent(evidence.observed.value)} had the outcome{within_words(evidence)}."
    )


def within_words(evidence: Evidence) -> str:
    """Return words such as " within 5 years", or none if the outcome has no horizon."""
    follow_up = evidence.characteristics.follow_up
    return f" within {duration_words(follow_up.within_days)}" if follow_up else ""


def calibration_line(evidence: Evidence) -> str:
    return tr(
        "The calibration slope is {slope}, ideally 1, and the intercept is {intercept}, ideally 0. "
        "The band and whiskers are 95% intervals. The histogram shows the predicted risks.",
        slope=measure_text(evidence.calibration_slope),
        intercept=measure_text(evidence.calibration_intercept),
    )


def benefit_words(evidence: Evidence) -> str:
    """Describe the longest run of thresholds at which the model beats treating all or none."""
    table = evidence.table
    rival = np.maximum(table.net_benefit_of_all(table.thresholds), 0)
    gains = table.net_benefit() - rival > _NOTABLE_BENEFIT * evidence.observed.value
    better = np.concatenate([[False], gains, [False]])
    runs = np.flatnonzero(np.diff(better)).reshape(-1, 2)
    spans = [(table.thresholds[start], table.thresholds[end - 1]) for start, end in runs]
    if evidence.no_better_than_chance or not spans:
        return tr("The model shows no net benefit over treating everyone or treating nobody.")
    low, high = (percent(end) for end in max(spans, key=lambda span: span[1] - span[0]))
    if low == high:
        return tr(
            "At a threshold of {low}, the model has more net benefit than treating everyone or "
            "nobody.",
            low=low,
        )
    return tr(
        "At thresholds from {low} to {high}, the model has more net benefit than treating everyone "
        "or nobody.",
        low=low,
        high=high,
    )


def source_words(evidence: Evidence) -> str:
    """Say whom the figures come from, and how they were kept apart from the model."""
    design, follow_up = evidence.design, evidence.characteristics.follow_up
    tested = f"{evidence.patients:,} patients, {evidence.class_sizes[0]:,} with the outcome"
    if evidence.patients != evidence.rows:
        tested = f"{evidence.rows:,} rows of {tested}"
    apart = tr(_KEPT_APART.get(design.scheme, _INDEPENDENCE[design.independence]))
    if not evidence.unseen:
        apart = tr("The model was fitted on these same patients.")
    if follow_up and follow_up.censored:
        apart += " " + tr("The figures are weighted to allow for censoring.")
    return f"These figures come from {tested}{within_words(evidence)} ({design.words}). {apart}"


def figures(evidence: Evidence, threshold: float) -> tuple[Figure, ...]:
    """Return every measure, with what it means."""
    e, rate = evidence, evidence.observed.value
    return (
        Figure("AUC", tr("Discrimination: 0.5 is chance, 1 is perfect"), *_number(e.auc, 3)),
        *threshold_figures(evidence, threshold),
        Figure(
            "Average precision",
            tr("Mean positive predictive value; chance gives {rate:.2f}", rate=rate),
            *_number(e.average_precision, 3),
        ),
        Figure(
            "Brier score",
            tr("Lower is better; with no model it is {score:.3f}", score=rate * (1 - rate)),
            *_number(e.brier, 3),
        ),
        Figure(
            "Calibration slope",
            "1 is ideal; below it, risks are too extreme",
            *_number(e.calibration_slope, 2),
        ),
        Figure(
            "Calibration intercept",
            "0 is ideal; above it, risks are too low",
            *_number(e.calibration_intercept, 2),
        ),
    )


def threshold_figures(evidence: Evidence, threshold: float) -> tuple[Figure, ...]:
    """Return the measures that depend on the threshold."""
    at = evidence.at(threshold)
    return (
        Figure(
            "Sensitivity (recall)",
            tr("Of those with the outcome, the share flagged"),
            *_share(at.recall),
        ),
        Figure(
            "Specificity", tr("Of those without it, the share not flagged"), *_share(at.specificity)
        ),
        Figure(
            "Positive predictive value",
            tr("Of those flagged, the share with it (precision)"),
            *_share(at.precision),
        ),
        Figure(
            "Negative predictive value",
            tr("Of those not flagged, the share without it"),
            *_share(at.npv),
        ),
        Figure("Accuracy", tr("The share classified correctly"), *_share(at.accuracy)),
        Figure("F1", tr("Harmonic mean of precision and recall"), *_number(at.f1, 3)),
    )


def estimate_json(evidence: Evidence, threshold: float) -> dict[str, Any]:
    """Return the `estimate` that the commands print."""
    at = evidence.at(threshold)
    overall = ("auc", "brier", "average_precision", "calibration_slope", "calibration_intercept")
    classed = ("accuracy", "precision", "recall", "specificity", "f1", "npv")
    return {
        "method": evidence.design.words,
        "rows": evidence.rows,
        "patients": evidence.patients,
        "events": evidence.events,
        "threshold": at.threshold,
        **{name: asdict(getattr(evidence, name)) for name in overall},
        **{name: asdict(getattr(at, name)) for name in classed},
        "confusion": asdict(at.counts),
        "no_better_than_chance": evidence.no_better_than_chance,
    }


def departure(measure: Measure, ideal: float, notable: float) -> int:
    """Return 1 or -1 if a figure is clearly and notably above or below its ideal, and else 0."""
    if measure.low <= ideal <= measure.high or not abs(measure.value - ideal) > notable:
        return 0
    return 1 if measure.value > ideal else -1


def _share(measure: Measure) -> tuple[str, str]:
    if (measure.low, measure.high) == (0, 1):
        return "–", "no such patients"
    return f"{measure.value:.1%}", f"{measure.low:.1%} to {measure.high:.1%}"


def _number(measure: Measure, digits: int) -> tuple[str, str]:
    if measure.high - measure.low > _UNKNOWABLE_WIDTH:
        return "–", "cannot be estimated"
    value, low, high = (
        with_minus(f"{x:z.{digits}f}") for x in (measure.value, measure.low, measure.high)
    )
    return value, f"{low} to {high}"
