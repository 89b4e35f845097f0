"""Subgroups as rows of a table, and in words where the model serves one of them worse."""

from collections import Counter
from statistics import fmean

from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import Measure, bonferroni_stretch
from hfsdr_core.evaluation.subgroups import FEWEST_TO_JUDGE, Group, Subgroups
from hfsdr_core.evaluation.summary import measure_text, percent, share_text, threshold_text
from hfsdr_core.language import tr
from hfsdr_core.schema.vocabulary import DEMOGRAPHIC

HEADINGS = (
    "Group",
    "Patients",
    "Events",
    "AUC",
    "Observed",
    "Predicted",
    "Sensitivity",
    "Specificity",
)
_NOTABLE_AUC = 0.05
_NOTABLE_RECALL = 0.1
_NOTABLE_RISK_RATIO = 1.2


def demographic(evidence: Evidence) -> list[Subgroups]:
    """Return the groupings by sex and then by age, where the table had them."""
    return [s for key in DEMOGRAPHIC for s in evidence.subgroups if s.quantity == key]


def groupings(evidence: Evidence) -> dict[str, Subgroups]:
    """Return every grouping under a name of its own, with sex and age first."""
    uses = Counter(subgroups.label for subgroups in evidence.subgroups)
    return {
        s.label if uses[s.label] == 1 else f"{s.label} ({s.column})": s
        for s in (*demographic(evidence), *evidence.subgroups)
    }


def group_cells(group: Group) -> tuple[str, ...]:
    """Return the text under each of `HEADINGS`."""
    counts = ["–" if count is None else f"{count:,}" for count in (group.patients, group.cases)]
    if (figures := group.figures) is None:
        why = "Withheld" if group.cases is None else "Too small to judge"
        return (group.label, *counts, why, "", "", "", "")
    return (
        group.label,
        *counts,
        measure_text(figures.auc),
        share_text(figures.observed),
        percent(figures.predicted),
        share_text(figures.recall),
        share_text(figures.specificity),
    )


def legend(evidence: Evidence) -> str:
    return tr(
        "Brackets hold 95% intervals. Sensitivity and specificity are at a threshold of "
        "{threshold}. A group needs {fewest} patients with the outcome and {fewest} without it to "
        "be judged. For privacy, a dash hides any count under {smallest}, and any from which such "
        "a count could be worked out.",
        threshold=threshold_text(evidence.threshold),
        fewest=FEWEST_TO_JUDGE,
        smallest=SMALLEST_GROUP,
    )


def concerns(evidence: Evidence, subgroups: Subgroups) -> list[str]:
    """Return a sentence for each group that is clearly ranked worse, missed more or misjudged."""
    judged = [(group, group.figures) for group in subgroups.groups if group.figures]
    # Every group is looked at three times, so a plain 95% interval would often cry wolf.
    stretch = bonferroni_stretch(3 * len(judged))
    recall = evidence.at(evidence.threshold).recall.value
    found = []
    for group, figures in judged:
        faults = []
        # Against its fellows, not the whole: patients of one age are always harder to tell apart.
        if fellows := [
            (each.auc.value, other.patients or 0) for other, each in judged if other != group
        ]:
            usual = fmean(*zip(*fellows, strict=True))
            if _excludes(figures.auc, usual, stretch) and usual - figures.auc.value > _NOTABLE_AUC:
                faults.append(
                    f"it ranks patients less well (AUC {figures.auc.value:.2f}, against "
                    f"{usual:.2f} in the other groups)"
                )
        here = figures.recall
        if _excludes(here, recall, stretch) and recall - here.value > _NOTABLE_RECALL:
            faults.append(
                f"a threshold of {threshold_text(evidence.threshold)} finds only "
                f"{percent(here.value)} of those with the outcome ({percent(recall)} among all)"
            )
        observed, predicted = figures.observed, figures.predicted
        ratio = max(observed.value / predicted, predicted / observed.value)
        if _excludes(observed, predicted, stretch) and ratio > _NOTABLE_RISK_RATIO:
            faults.append(
                f"risks are too {'low' if predicted < observed.value else 'high'} "
                f"({percent(predicted)} predicted, {percent(observed.value)} observed)"
            )
        if faults:
            found.append(f"Where {subgroups.label} is “{group.label}”, {', and '.join(faults)}.")
    return found


def _excludes(measure: Measure, value: float, stretch: float) -> bool:
    reach = measure.high - measure.value if value > measure.value else measure.value - measure.low
    return abs(value - measure.value) > stretch * reach
