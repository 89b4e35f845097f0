"""Subgroups as rows of a table, and in words where the model serves one of them worse."""

from collections import Counter
from statistics import NormalDist

from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import Measure, Z
from hfsdr_core.evaluation.subgroups import FEWEST_TO_JUDGE, Group, Subgroups
from hfsdr_core.evaluation.summary import number_text, percent, share_text, threshold_text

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
_DEMOGRAPHIC = ("sex", "male", "age")
_NOTABLE_AUC_GAP = 0.05
_NOTABLE_RISK_RATIO = 1.2


def demographic(evidence: Evidence) -> list[Subgroups]:
    """By sex, then by age, where the table had them."""
    return [s for key in _DEMOGRAPHIC for s in evidence.subgroups if s.quantity == key]


def groupings(evidence: Evidence) -> dict[str, Subgroups]:
    """Every grouping under a name of its own, with sex and age first."""
    uses = Counter(subgroups.label for subgroups in evidence.subgroups)
    return {
        s.label if uses[s.label] == 1 else f"{s.label} ({s.column})": s
        for s in (*demographic(evidence), *evidence.subgroups)
    }


def group_cells(group: Group) -> tuple[str, ...]:
    """The text under each of `HEADINGS`."""
    counts = ["–" if count is None else f"{count:,}" for count in (group.rows, group.events)]
    if (figures := group.figures) is None:
        return (group.label, *counts, "Too small to judge", "", "", "", "")
    return (
        group.label,
        *counts,
        number_text(figures.auc),
        share_text(figures.observed),
        percent(figures.predicted),
        share_text(figures.recall),
        share_text(figures.specificity),
    )


def legend(evidence: Evidence) -> str:
    return (
        "Brackets hold 95% intervals. Sensitivity and specificity are at a threshold of "
        f"{threshold_text(evidence.threshold)}. A group is judged if {FEWEST_TO_JUDGE} or more "
        f"have the outcome and as many do not; a dash hides a count that would single out fewer "
        f"than {SMALLEST_GROUP} patients."
    )


def concerns(evidence: Evidence, subgroups: Subgroups) -> list[str]:
    """A sentence for each group that is clearly ranked worse, or given the wrong risk."""
    judged = [(group.label, group.figures) for group in subgroups.groups if group.figures]
    # Every group is looked at twice, so a plain 95% interval would often cry wolf.
    stretch = NormalDist().inv_cdf(1 - 0.025 / max(2 * len(judged), 1)) / Z
    found = []
    for label, figures in judged:
        among = f"Where {subgroups.label} is “{label}”,"
        auc, observed = figures.auc, figures.observed
        overall = evidence.auc.value
        if _excludes(auc, overall, stretch) and auc.value < overall - _NOTABLE_AUC_GAP:
            found.append(
                f"{among} patients are told apart less well: AUC {auc.value:.2f}, against "
                f"{overall:.2f} among all."
            )
        ratio = max(observed.value / figures.predicted, figures.predicted / observed.value)
        if _excludes(observed, figures.predicted, stretch) and ratio > _NOTABLE_RISK_RATIO:
            found.append(
                f"{among} risks are too {'low' if figures.predicted < observed.value else 'high'}: "
                f"{percent(figures.predicted)} predicted, {percent(observed.value)} observed."
            )
    return found


def _excludes(measure: Measure, value: float, stretch: float) -> bool:
    reach = measure.high - measure.value if value > measure.value else measure.value - measure.low
    return abs(value - measure.value) > stretch * reach
