"""The account of a study that goes into its model."""

import platform
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib import metadata

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.blanks import with_drawn_readings
from hfsdr_core.learning.tree_engine import xgboost_version
from hfsdr_core.model.card import Input
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.record import (
    Candidate,
    LeaderboardRow,
    PatientCounts,
    RankedFeature,
    RouteRecord,
    Stage,
    StageKind,
    StudyRecord,
)
from hfsdr_core.progress import Progress
from hfsdr_core.schema.direction import known_direction
from hfsdr_core.selection.hybrid import RelevanceFilter
from hfsdr_core.selection.information import mutual_information
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.reasons import reasons
from hfsdr_core.study.recommendation import recommend

_ROWS_FOR_INFORMATION = 50_000
_NOTABLE_EFFECT = 0.01  # in risk


def study_record(
    cv: CrossValidation,
    leaderboard: Sequence[LeaderboardRow],
    chosen: Candidate,
    by_hand: bool,
    implausible: dict[str, bool],
    progress: Progress,
) -> StudyRecord:
    """Return the account of a study whose model is the `chosen` candidate."""
    cohort, split = cv.cohort, cv.split
    routes = []
    for route in ("components", "measurements"):
        if rows := [each for each in leaderboard if each.candidate.route == route]:
            best = chosen if chosen.route == route else recommend(cv, rows, progress)
            routes.append(_route_record(cv, best))
    return StudyRecord(
        settings={
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(cv.settings).items()
            if name != "costs"
        }
        | {"forced": list(cohort.forced)},
        flow=cohort.flow,
        measurements=tuple(each.name for each in cohort.measurements),
        categories=sum(bool(each.levels) for each in cohort.measurements),
        folds=split.fold_count,
        parameters=cohort.parameters,
        patients=PatientCounts(
            used=cohort.outcomes.reported.count_patients(),
            with_outcome=cohort.outcomes.reported.class_sizes[0],
            training=cohort.outcomes[split.training].reported.count_patients(),
            held_out=cohort.outcomes[split.held_out].reported.count_patients(),
        ),
        prevalence=cohort.outcomes.prevalence,
        events=int(cohort.events.sum()),
        training_rows=len(split.training),
        held_out_rows=len(split.held_out),
        sampled_rows=len(split.fitted) * (len(split.fitted) < len(split.training)),
        outliers_removed=len(split.fitted) - len(cv.final.rows),
        variance=tuple(cv.final.variance.tolist()),
        routes=tuple(routes),
        leaderboard=tuple(leaderboard),
        chosen=next(each for each in leaderboard if each.candidate == chosen),
        chosen_by_hand=by_hand,
        costs=dict(cv.settings.costs),
        implausible_effects=implausible,
        libraries=_libraries(),
    )


def implausible_effects(
    predictor: Predictor, inputs: Sequence[Input], values: Floats
) -> dict[str, bool]:
    """Find the inputs whose mean effect on these patients runs against clinical knowledge.

    Return whether a higher value of each raises the risk.
    """
    effects = {}
    for at, each in enumerate(inputs):
        if direction := known_direction(each.measurement):
            spread = each.quantiles[1:-1] or range(len(each.shares))
            low, high = values.copy(), values.copy()
            low[:, at], high[:, at] = spread[0], spread[-1]
            effect = float(np.mean(predictor.risks(high) - predictor.risks(low)))
            if effect * direction <= -_NOTABLE_EFFECT:
                effects[each.measurement.name] = effect > 0
    return effects


def _route_record(cv: CrossValidation, candidate: Candidate) -> RouteRecord:
    fold, route = cv.final, candidate.route
    features, selector = fold.features(route), fold.selectors[route, candidate.selector]
    information = getattr(selector, "information_", None)
    if information is None:
        rows = slice(None, None, 1 + len(fold.outcomes) // _ROWS_FOR_INFORMATION)
        information = mutual_information(
            with_drawn_readings(features.training[rows]), fold.outcomes[rows], features.groups
        )
    count, offered = len(information), len(cv.cohort.measurements)
    is_pca = route == "components"
    names = [f"PC{at + 1}" if is_pca else cv.cohort.measurements[at].name for at in range(count)]
    scores = getattr(selector, "filter_scores_", None)
    ranks = {int(group): rank for rank, group in enumerate(selector.ranking_, 1)}
    shares = cv.share_kept(candidate)
    kept = fold.kept(candidate).tolist()
    why = {} if is_pca else reasons(cv, candidate, information)
    ranking = [
        RankedFeature(
            names[at],
            float(information[at]),
            None if scores is None else float(scores[at]),
            ranks.get(at),
            at in kept,
            float(shares[at]),
            *why.get(at, (None, "")),
        )
        for at in sorted(range(count), key=lambda at: ranks.get(at, count + 1))
    ]

    start = cv.offered(route)

    def stage(kind: StageKind, kept: Sequence[int]) -> Stage:
        quality = float(information[list(kept)].mean())
        return Stage(
            kind, len(kept), offered if is_pca else len(kept), 1 - len(kept) / start, quality
        )

    stages = [stage(StageKind.PCA if is_pca else StageKind.OFFERED, range(count))]
    if is_pca:
        stages.insert(0, Stage(StageKind.COLUMNS, start, offered, 0.0, None))
    if isinstance(selector, RelevanceFilter):
        stages.append(stage(StageKind.FILTER, list(selector.filtered_)))
    stages.append(stage(StageKind.SELECTION if scores is None else StageKind.RFE, kept))
    return RouteRecord(route, tuple(ranking), tuple(stages), *fold.remarks(candidate))


def _libraries() -> dict[str, str]:
    return {
        "Python": platform.python_version(),
        **{name: _version_of(name) for name in ("NumPy", "SciPy", "scikit-learn")},
        "XGBoost": xgboost_version(),
    }


_version_of = cache(metadata.version)  # Each call searches every folder of packages.
