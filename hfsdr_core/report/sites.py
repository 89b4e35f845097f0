"""The check at each site, or in the latest patients, in words and as rows of figures."""

from datetime import date

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import bonferroni_stretch
from hfsdr_core.evaluation.site_check import SiteCheck, SiteResult, pooled_auc
from hfsdr_core.evaluation.summary import measure_text, percent, share_text
from hfsdr_core.language import listed, quoted
from hfsdr_core.schema.spelling import counted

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
    part = "The latest part of the patients by" if check.by_date else "Each site in"
    return (
        f"{part} {quoted(check.column)} was left out, the whole study was run again on the other "
        "patients, and its recommended model was measured on those left out."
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
        return (
            f"It could not be checked by {quoted(check.column)}: too few of those left out have a "
            "known outcome, or were followed to the horizon, or too few were left to train on."
        )
    if len(areas) == 1:
        where = "In the latest patients" if check.by_date else "At the one site large enough"
        figures = f"{where}, left out of the study, the AUC is {measure_text(areas[0])}."
    else:
        values = [each.value for each in areas]
        figures = (
            f"At {counted(len(areas), 'site')}, each left out of the study in turn, the AUC runs "
            f"from {min(values):.2f} to {max(values):.2f}; pooled, it is "
            f"{measure_text(pooled_auc(areas))}."
        )
    return " ".join(
        [figures, *(failures(check, evidence) or ["It does not clearly do worse there."])]
    )
