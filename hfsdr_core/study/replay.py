"""Cross-validation corrected for having picked the winner (Tsamardinos et al. 2018).

On each bootstrap sample of patients, tuning, the choice of candidate and calibration are done
again from the stored out-of-fold scores. That winner then gives risks to the patients left out.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.calibration import fit_calibration
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc, placements
from hfsdr_core.model.predictor import calibrated
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.study.bench import Bench
from hfsdr_core.study.rule import simplest_best

_DRAWS = (1, 20)  # risks kept for each row; a long table needs fewer
_ROWS_TIMES_DRAWS = 40_000
# Folds share their training rows, so these estimates err by about 1.2 of the standard errors that
# independent patients would give. benchmarks/coverage.py measures it.
_INFLATION = 1.5

Choose = Callable[[Mapping[Candidate, float]], Candidate]


def replay(
    bench: Bench, candidates: Sequence[Candidate], choose: Choose, method: str, progress: Progress
) -> Predictions:
    events, rows = bench.events, len(bench.events)
    patients = np.arange(rows) if bench.patients is None else bench.patients
    patients = np.unique(patients, return_inverse=True)[1]
    count = patients.max() + 1
    ends = np.cumsum([len(bench.trials[each].grid) for each in candidates]).tolist()
    spans = dict(zip(candidates, map(slice, [0, *ends], ends), strict=False))
    placed = _placements(bench, candidates, progress)
    overall = placed[:, events].mean(axis=1)

    draws = int(np.clip(_ROWS_TIMES_DRAWS // rows, *_DRAWS))
    risks, filled = np.empty((draws, rows)), np.zeros(rows, dtype=int)
    generator = np.random.default_rng(bench.settings.seed)
    sample = 0
    while filled.min() < draws:
        progress.check()
        weights = np.bincount(generator.integers(count, size=count), minlength=count)[patients]
        ill, well = weights * events, weights * ~events
        if not ill.any() or not well.any():
            continue
        # A sample's AUC is, to first order, linear in the placement values: one product for all.
        shares = (ill / ill.sum() + well / well.sum()).astype(np.float32)
        sampled = (placed @ shares - overall).tolist()
        settings = {each: simplest_best(sampled[span]) for each, span in spans.items()}
        winner = choose({each: sampled[spans[each]][at] for each, at in settings.items()})

        repeats = bench.trials[winner].scores[settings[winner]]
        scores = repeats[(sample := sample + 1) % len(repeats)].astype(float)
        inside = weights > 0
        # Each row counts once: a noisier line would make the risks seem too extreme.
        line = fit_calibration(scores[inside], events[inside])
        left_out = np.flatnonzero(~inside & (filled < draws))
        risks[filled[left_out], left_out] = calibrated(scores[left_out], *line)
        filled[left_out] += 1
    return Predictions(events, risks, method, _INFLATION, bench.patients)


def pooled_auc(predictions: Predictions) -> float:
    return auc(np.tile(predictions.events, len(predictions.risks)), predictions.risks.ravel())


def _placements(bench: Bench, candidates: Sequence[Candidate], progress: Progress) -> Floats:
    """(every candidate's settings, rows), averaged over the repeats."""
    placed = []
    for candidate in candidates:
        for scores in bench.trials[candidate].scores:
            progress.check()
            placed.append(sum(placements(bench.events, each) for each in scores) / len(scores))
    return np.array(placed, dtype=np.float32)
