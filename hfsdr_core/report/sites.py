"""The check at each site, or in the latest patients, in words and as rows of figures."""

from datetime import date

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import bonferroni_stretch
from hfsdr_core.evaluation.site_check import SiteCheck, SiteResult, pooled_auc
from hfsdr_core.evaluation.summary import measure_text, percent, share_text
from hfsdr_core.language import listed, quoted, tr

HEADINGS = ("Left out", "Patients", "AUC", "Observed", "Predicted", "Calibration slope")
_NOTABLE_AUC = 0.05
_NOTABLE_INTERCEPT = 0.2


def site_label(check: SiteCheck, result: SiteResult) -> str:
    """Return the name of one part that was left out."""
    if check.by_date:
        return f"Latest patients, from {date.fromisoformat(result.site + '-01'):%B %Y}"
    return result.site or "Small or unnamed sites"


def site_rows(check: SiteCheck) -> list[tuple[str, ...]]:
    """Return the text under `HEADINGS` for each part that was left out."""
    return [_cells(check, each) for each in check.results]


def _cells(check: SiteCheck, result: SiteResult) -> tuple[str, ...]:
    start = site_label(check, result), f"{result.patients:,}"
    if (figures := result.figures) is None:
        return *start, "Too few known outcomes", "", "", ""
    return (
        *start,
        measure_text(figures.auc),
        share_text(figures.observed),
        percent(figures.predicted),
        measure_text(figures.slope),
    )


def method_words(check: SiteCheck) -> str:
    """Say what was left out, and what was repeated without it."""
    if check.by_date:
        return tr(
            "The latest patients by {column:quoted} were left out. The whole study was repeated "
            "on the earlier ones, and its model was then tested on the latest.",
            column=check.column,
        )
    if check.searches and check.searches < len(check.results):
        return tr(
            "Each site in {column:quoted} was left out in turn. The inputs were selected and the "
            "model was fitted on all the other sites, and it was then tested on the one left out. "
            "The kind of model was chosen {count} times, each time without a group of sites, so "
            "that no site had any part in the model that was tested on it.",
            column=check.column,
            count=check.searches,
        )
    return tr(
        "Each site in {column:quoted} was left out in turn. The whole study was repeated on the "
        "other sites, and its model was then tested on the one left out.",
        column=check.column,
    )


def failures(check: SiteCheck, evidence: Evidence) -> list[str]:
    """Return a sentence for each part in which the model clearly did worse than overall."""
    # Every part is looked at twice, so a plain 95% interval would often cry wolf.
    stretch = bonferroni_stretch(2 * len(check.judged))
    sentences = []
    for result in check.results:
        if (own := result.figures) is None:
            continue
        faults, shortfall = [], evidence.auc.value - own.auc.value
        if shortfall > max(_NOTABLE_AUC, stretch * (own.auc.high - own.auc.value)):
            faults.append(
                f"it ranks less well (AUC {own.auc.value:.2f}, not {evidence.auc.value:.2f})"
            )
        shift = own.intercept
        if abs(shift.value) > max(_NOTABLE_INTERCEPT, stretch * (shift.high - shift.value)):
            faults.append(
                f"its risks are too {'low' if shift.value > 0 else 'high'} "
                f"({percent(own.predicted)} predicted, {percent(own.observed.value)} observed)"
            )
        if faults:
            where = (
                "In the latest patients"
                if check.by_date
                else f"At {quoted(site_label(check, result))}"
            )
            sentences.append(f"{where}, {listed(faults)}.")
    return sentences


def verdict_words(check: SiteCheck, evidence: Evidence) -> str:
    """Say whether the model holds in the parts that were left out."""
    areas = [each.auc for each in check.judged]
    if not areas:
        return tr(
            "It could not be checked by {column:quoted}. Too few patients with a known outcome "
            "were left, either to test the model or to train it.",
            column=check.column,
        )
    auc = measure_text(pooled_auc(areas) if len(areas) > 1 else areas[0])
    if len(areas) > 1:
        figures = tr(
            "With each of {count} sites left out in turn, the AUC runs from {lowest:.2f} to "
            "{highest:.2f}. The pooled AUC is {auc}, by random effects with a Hartung-Knapp "
            "interval.",
            count=len(areas),
            lowest=min(each.value for each in areas),
            highest=max(each.value for each in areas),
            auc=auc,
        )
    elif check.by_date:
        figures = tr("In the latest patients, who were left out, the AUC is {auc}.", auc=auc)
    else:
        figures = tr("Only one site was large enough to test. There the AUC is {auc}.", auc=auc)
    sound = tr("The model does not do clearly worse in the patients who were left out.")
    return " ".join([figures, *(failures(check, evidence) or [sound])])
