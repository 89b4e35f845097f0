"""From a comparison's out-of-fold scores to its figures, groups and failures."""

import logging
from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc, auc_measure, dense_ranks
from hfsdr_core.evaluation.scott_knott import scott_knott
from hfsdr_core.evaluation.summary import threshold_text
from hfsdr_core.evaluation.thresholds import threshold_table
from hfsdr_core.model.predictor import calibrated
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.study.bench import Bench
from hfsdr_core.study.comparison_results import METRICS, Cell, Failure, Findings, Selection
from hfsdr_core.study.trial import calibration

log = logging.getLogger(__name__)


def findings_of(bench: Bench, candidates: Sequence[Candidate], progress: Progress) -> Findings:
    failures = tuple(
        dict.fromkeys(_failure(bench, each) for each in candidates if each in bench.failures)
    )
    finished = [each for each in candidates if each not in bench.failures]
    if not finished:
        raise InputError(
            f"Nothing could be compared. {failures[0].words}", "Try other selectors or classifiers."
        )
    measures, by_fold = [], []
    for place, candidate in enumerate(finished):
        progress.report("Measuring and grouping", place / len(finished))
        scores = bench.trials[candidate].best_scores
        risks = calibrated(scores.astype(float), *calibration(bench.events, scores))
        positive = risks >= bench.threshold
        measures.append(_measures(bench, risks))
        by_fold.append(
            [
                _figures(bench.events[rows], scores[repeat, rows], positive[repeat, rows])
                for repeat, rows in bench.tests
            ]
        )
    groups = np.column_stack(
        [scott_knott(scores) for scores in np.moveaxis(np.array(by_fold), 2, 0)]
    )
    needs = {each.candidate: each.measurements for each in bench.leaderboard()}
    cells = tuple(
        Cell(candidate, own, dict(zip(METRICS, group.tolist(), strict=True)), needs[candidate])
        for candidate, own, group in zip(finished, measures, groups, strict=True)
    )
    rows = {each.selector: each for each in finished}
    return Findings(
        tuple(dict.fromkeys(each.selector for each in candidates)),
        bench.settings.classifiers,
        tuple(each.shown for each in bench.cohort.measurements),
        cells,
        tuple(_selection(bench, each) for each in rows.values()),
        failures,
        _method(bench),
    )


def _figures(events: Flags, scores: Floats, positive: Flags) -> tuple[float, float, float]:
    """In the order of `METRICS`."""
    f1 = 2 * (positive & events).sum() / max(positive.sum() + events.sum(), 1)
    return auc(events, scores), float((positive == events).mean()), float(f1)


def _measures(bench: Bench, risks: Floats) -> dict[str, Measure]:
    predictions = Predictions(bench.events, risks, "cross-validation", patients=bench.patients)
    flagged = threshold_table(predictions, bench.threshold).at(bench.threshold)
    ranking = auc_measure(predictions, dense_ranks(risks))
    return {"auc": ranking, "accuracy": flagged.accuracy, "f1": flagged.f1}


def _selection(bench: Bench, candidate: Candidate) -> Selection:
    shares = bench.times_kept(candidate) / len(bench.tests)
    needed = (
        shares if candidate.route == "measurements" else np.ones(len(bench.cohort.measurements))
    )
    return Selection(
        candidate.selector, needed, float(shares.sum()), *bench.final.remarks(candidate)
    )


def _failure(bench: Bench, candidate: Candidate) -> Failure:
    error = bench.failures[candidate]
    message = str(error)
    if not isinstance(error, InputError):
        # The error's own text could quote a patient's values.
        message = f"It could not be fitted to this table ({type(error).__name__})."
        log.warning("%s failed with %s", candidate, type(error).__name__)
    whole_row = (candidate.route, candidate.selector) in bench.failures
    return Failure(candidate.selector, None if whole_row else candidate.classifier, message)


def _method(bench: Bench) -> str:
    repeats, held_out = len(bench.split.folds), len(bench.split.held_out)
    sentence = f"{bench.settings.folds}-fold cross-validation"
    if repeats > 1:
        sentence += f", repeated {repeats} times,"
    sentence += f" on {len(bench.events):,} rows, at a threshold of "
    sentence += f"{threshold_text(bench.threshold)}."
    if held_out:
        sentence += f" Another {held_out:,} are kept back to judge a model."
    return sentence
