"""Any selectors by any classifiers, on the same folds."""

import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hfsdr_core.errors import InputError
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.selection.registry import check_selector
from hfsdr_core.selection.sizing import first_near_best, sizing_seconds
from hfsdr_core.study.bench import FINAL, Bench
from hfsdr_core.study.comparison_figures import findings_of
from hfsdr_core.study.comparison_results import Cell, Findings
from hfsdr_core.study.experiments import SIZINGS, Experiment
from hfsdr_core.study.fold import configured_selector
from hfsdr_core.study.run import Study, build_model
from hfsdr_core.study.search import ladder
from hfsdr_core.study.workers import Piece, cores, run_pieces
from hfsdr_core.tables.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Comparison:
    bench: Bench
    findings: Findings

    def study(self, cell: Cell, progress: Progress | None = None) -> Study:
        """A cell as a model, whose estimate allows for its having been picked from them all."""
        bench = copy.copy(self.bench)
        bench.settings = replace(bench.settings, selector=cell.candidate.selector)
        return Study(bench, build_model(bench, cell.candidate, True, progress or Progress()))


def compare(cohort: Cohort, experiment: Experiment, progress: Progress | None = None) -> Comparison:
    """A selector or cell that fails is listed among the failures, unless nothing else is left."""
    progress = progress or Progress()
    bench = _bench(cohort, experiment)
    groundwork = _groundwork(bench, experiment, progress)
    *parts, crossing, measuring = progress.parts(_seconds(bench, experiment, groundwork))
    for (stage, pieces), part in zip(groundwork.items(), parts, strict=True):
        run_pieces(stage, pieces, part)

    candidates = [
        Candidate(experiment.route(selector), selector, None, classifier)
        for selector in experiment.selectors
        for classifier in experiment.settings.classifiers
    ]
    bench.evaluate("Cross-validating every pairing", candidates, crossing)
    return Comparison(bench, findings_of(bench, candidates, measuring))


def expected_seconds(cohort: Cohort, experiment: Experiment) -> float:
    """Roughly how long `compare` will take."""
    bench = _bench(cohort, experiment)
    *shared, measuring = _seconds(bench, experiment, _groundwork(bench, experiment, Progress()))
    return sum(shared) / min(cores(), len(bench.tests)) + measuring


def _bench(cohort: Cohort, experiment: Experiment) -> Bench:
    bench = Bench(cohort, experiment.settings, keep_going=True)
    for name in experiment.selectors:
        route = experiment.route(name)
        try:
            check_selector(name, bench.width if route == "components" else len(cohort.measurements))
        except InputError as refusal:
            if len(experiment.selectors) == 1:
                raise
            bench.failures[route, name] = refusal
    return bench


def _working(bench: Bench, experiment: Experiment) -> list[str]:
    """The selectors that have something to fit, and have not failed."""
    return [
        name
        for name in experiment.selectors
        if name != "none" and (experiment.route(name), name) not in bench.failures
    ]


def _groundwork(bench: Bench, experiment: Experiment, progress: Progress) -> dict[str, list[Piece]]:
    """What is done once in each fold for all the classifiers, by stage."""
    selectors, count = _working(bench, experiment), len(bench.cohort.measurements)
    stages = {
        "Cleaning and scaling each fold": bench.preparing(progress),
        "Selecting features": [
            piece
            for name in selectors
            for piece in bench.selecting(experiment.route(name), name, progress)
        ],
        "Sizing the subsets": [
            Piece(
                sizing_seconds(sizes, bench.fold_rows),
                partial(_settle_size, bench, experiment, name, number, progress),
            )
            for name in selectors
            if (sizes := _sizes(experiment, name, count, range(1, count + 1)))
            for number in (FINAL, *bench.numbers)
        ],
        "Tuning by particle swarm": bench.tuning(progress),
    }
    return {stage: pieces for stage, pieces in stages.items() if pieces}


def _seconds(
    bench: Bench, experiment: Experiment, groundwork: dict[str, list[Piece]]
) -> list[float]:
    """Core-seconds for each stage of the groundwork, the classifiers, and the figures."""
    classifiers, rows = experiment.settings.classifiers, len(experiment.selectors)
    each_fold = rows * sum(bench.fit_seconds(name, bench.width) for name in classifiers)
    return [
        *(sum(piece.seconds for piece in pieces) for pieces in groundwork.values()),
        len(bench.tests) * each_fold,
        rows * len(classifiers) * (3e-3 + 4e-7 * bench.split.folds.size),
    ]


def _sizes(experiment: Experiment, name: str, measurements: int, possible: range) -> list[int]:
    """The sizes among which to choose for a selector; none if it chooses for itself."""
    sizing, settings = SIZINGS[experiment.sizing], experiment.settings
    if not (settings.size or sizing.binds_all or configured_selector(name, settings).ranks_only):
        return []
    bounds = (settings.size, settings.size) if settings.size else sizing.bounds(measurements)
    return ladder(*np.clip(bounds, possible[0], possible[-1]).tolist())


def _settle_size(
    bench: Bench, experiment: Experiment, name: str, number: int, progress: Progress
) -> None:
    """Set what a selector keeps in one fold, by inner folds of its training rows.

    Sized on the folds that judge it, a ranker would be flattered against the other selectors.
    """
    route, fold, settings = experiment.route(name), bench.folds[number], bench.settings
    if (route, name) in bench.failures:
        return
    sizes = _sizes(experiment, name, len(bench.cohort.measurements), fold.sizes(route, name))
    features = fold.features(route)
    fold.selectors[route, name].selected_ = first_near_best(
        [fold.kept(Candidate(route, name, size, "lr")) for size in sizes],
        features.training,
        fold.events,
        features.groups,
        tolerance=settings.tolerance,
        seed=settings.seed,
        progress=progress,
    )
