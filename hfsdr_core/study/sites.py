"""Leaving out each site in turn, or the latest patients, and running the whole study without."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.site_check import SiteCheck, SiteFigures, SiteResult, site_figures
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.tables.cohort import Cohort

Train = Callable[[Cohort, Progress], Model]


def parts_left_out(cohort: Cohort) -> dict[str, Flags]:
    """Flag each part's rows, by its name. Sites too small to judge make one part without a name."""
    if cohort.context is None or (sites := cohort.context.sites) is None:
        return {}
    places, outcomes = sites.places[cohort.context.rows], cohort.outcomes
    parts = {name: places == place for place, name in enumerate(sites.names)}
    if sites.by_date:
        return parts
    parts = {
        name: rows
        for name, rows in parts.items()
        if min(outcomes[rows].class_sizes) >= SMALLEST_GROUP
    }
    rest = ~np.any([np.zeros(len(places), bool), *parts.values()], axis=0)
    return parts | ({"": rest} if outcomes.count_patients(rest) >= SMALLEST_GROUP else {})


def check_sites(cohort: Cohort, train: Train, progress: Progress) -> SiteCheck | None:
    """Train without each part and its patients' other rows, and measure the model on that part."""
    if not (parts := parts_left_out(cohort)):
        return None
    assert cohort.context and cohort.context.sites
    sites, results = cohort.context.sites, []
    for number, (name, rows) in enumerate(parts.items()):
        stage = f"Repeating the study without site {number + 1} of {len(parts)}"
        if sites.by_date:
            stage = "Repeating the study without the latest patients"
        own = progress.part(number / len(parts), (number + 1) / len(parts)).named(stage)
        figures = _left_out(cohort, rows, train, own)
        patients = cohort.outcomes.reported.count_patients(rows)
        results.append(SiteResult(name, int(rows.sum()), patients, figures))
    return SiteCheck(sites.column, sites.by_date, tuple(results))


def _left_out(cohort: Cohort, rows: Flags, train: Train, progress: Progress) -> SiteFigures | None:
    outcomes, patients = cohort.outcomes[rows], cohort.outcomes.patient_numbers
    if outcomes.censoring is not None:
        if not outcomes.censoring.is_complete:  # too few of them reach the horizon
            return None
        outcomes = Outcomes.at_horizon(outcomes.censoring, outcomes.patients)
    others = np.flatnonzero(~np.isin(patients, patients[rows]))
    try:
        model = train(replace(cohort.take(others), context=None), progress)
    except InputError:  # too few patients are left
        return None
    columns = [cohort.measurements.index(each) for each in model.measurements]
    return site_figures(Predictions(outcomes, model.risks(cohort.values[rows][:, columns])[None]))
