"""Leaving out each site in turn, or the latest patients, and making the model again without.

Nearly all of a study's time goes into the search for the kind of model. So several sites share one
search, which leaves them all out. For each of them the winner's inputs are then selected, and the
winner fitted, on all the other sites. No site has any part in the model that it judges.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.site_check import SiteCheck, SiteFigures, SiteResult, site_figures
from hfsdr_core.language import tr
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.fitting import fit_in
from hfsdr_core.study.prepared_fold import PreparedFold
from hfsdr_core.study.search import find_winner
from hfsdr_core.study.settings import Settings
from hfsdr_core.study.splits import split_rows
from hfsdr_core.study.workers import run_jobs
from hfsdr_core.tables.cohort import Cohort

_MOST_SEARCHES = 4  # each then has about three quarters of the patients, or more
_SHARE_FOR_SEARCH = 0.7  # of the progress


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


def count_searches(cohort: Cohort) -> int:
    """Count the searches that the check of the sites makes."""
    return min(len(parts_left_out(cohort)), _MOST_SEARCHES)


def check_sites(cohort: Cohort, settings: Settings, progress: Progress) -> SiteCheck | None:
    """Train without each part and its patients' other rows, and measure the model on that part."""
    if not (parts := parts_left_out(cohort)):
        return None
    assert cohort.context and cohort.context.sites
    sites, groups = cohort.context.sites, _dealt(parts)
    # A site's own patients judge it, so its risks are left at the sample's prevalence.
    settings = replace(settings, prevalence=0.0)
    figures: dict[str, SiteFigures | None] = {}
    for group, own in zip(groups, progress.parts([1] * len(groups)), strict=True):
        stage = (
            tr("Repeating the study without the latest patients")
            if sites.by_date
            else tr("Leaving out each site in turn")
        )
        with suppress(InputError):  # too few patients are left
            figures |= _judged(replace(cohort, context=None), settings, group, own.named(stage))
    patients = cohort.outcomes.reported.count_patients
    results = tuple(
        SiteResult(name, int(rows.sum()), patients(rows), figures.get(name))
        for name, rows in parts.items()
    )
    return SiteCheck(sites.column, sites.by_date, results, len(groups))


def _dealt(parts: dict[str, Flags]) -> list[dict[str, Flags]]:
    """Deal the parts into groups that share a search, as equal in rows as may be."""
    groups: list[dict[str, Flags]] = [{} for _ in range(min(len(parts), _MOST_SEARCHES))]
    for name in sorted(parts, key=lambda name: -parts[name].sum()):
        smallest = min(groups, key=lambda group: sum(rows.sum() for rows in group.values()))
        smallest[name] = parts[name]
    return groups


def _judged(
    cohort: Cohort, settings: Settings, group: dict[str, Flags], progress: Progress
) -> dict[str, SiteFigures | None]:
    """Search without any part of the group, and measure the winner on each."""
    cv = CrossValidation(_without(cohort, np.any([*group.values()], axis=0)), settings)
    winner, figures = find_winner(cv, progress.part(0, _SHARE_FOR_SEARCH)), {}

    def judge(name: str, rows: Flags) -> None:
        outcomes = cohort.outcomes[rows]
        if outcomes.censoring is not None:
            if not outcomes.censoring.is_complete:  # too few of them reach the horizon
                return
            outcomes = Outcomes.at_horizon(outcomes.censoring, outcomes.patients)
        fold = cv.final
        if len(group) > 1:
            fold = _final_fold(_without(cohort, rows), cv, winner, progress)
        needed = slice(None) if winner.route == "components" else fold.kept(winner)
        risks = fit_in(fold, cv, winner, progress).risks(cohort.values[rows][:, needed])
        figures[name] = site_figures(Predictions(outcomes, risks[None]))

    jobs = [partial(judge, *each) for each in group.items()]
    run_jobs("", jobs, progress.part(_SHARE_FOR_SEARCH, 1))
    return figures


def _without(cohort: Cohort, rows: Flags) -> Cohort:
    patients = cohort.outcomes.patient_numbers
    return cohort.take(np.flatnonzero(~np.isin(patients, patients[rows])))


def _final_fold(
    cohort: Cohort, cv: CrossValidation, winner: Candidate, progress: Progress
) -> PreparedFold:
    """Return the fold on which a study of this cohort would fit the winner of another's search."""
    split = split_rows(cohort, cv.settings)
    fold = PreparedFold(cohort, cv.settings, split, split.fitted, split.fitted[:0], progress)
    fold.swarm_choices = cv.final.swarm_choices
    if winner.route != "all":
        fold.select(winner.route, winner.selector, cv.prices, progress)
    return fold
