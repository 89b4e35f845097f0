"""Sizing a ranking from the training rows alone."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.progress import Progress
from hfsdr_core.selection.sample import Sample, counted_rows
from hfsdr_core.selection.subset_scores import SubsetScorer

_MOST_ROWS = 20_000


def first_near_best(
    subsets: Sequence[Integers],
    features: Floats,
    y: Outcomes,
    groups: Integers,
    *,
    tolerance: float,
    seed: int,
    progress: Progress,
) -> Integers:
    """Return the first subset whose cross-validated AUC is within `tolerance` of the best."""
    if len(subsets) == 1:
        return subsets[0]
    rng = np.random.default_rng(seed)
    features, outcomes = counted_rows(features, y)
    rows = outcomes.sample_rows(_MOST_ROWS, rng)
    used = np.isin(groups, np.concatenate(subsets))
    sample = Sample.of(features[np.ix_(rows, used)], outcomes[rows], groups[used])
    scorer = SubsetScorer(sample, rng, progress, "auc")
    flags = np.array([np.isin(sample.origins, subset) for subset in subsets])
    scorer.start_from(flags[len(flags) // 2])
    aucs = scorer(flags)
    return subsets[int(np.argmax(aucs >= aucs.max() - tolerance))]
