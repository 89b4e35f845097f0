"""Filters that score each measurement on its own."""

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Ranker, SearchResult, Selector
from hfsdr_core.selection.information import Information, measure_information
from hfsdr_core.selection.sample import Sample, to_unit_range


class KeepAll(Selector):
    """Keeps every measurement that varies: the yardstick for the others."""

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        return SearchResult(np.arange(sample.count), sample.count)


class AnovaSelector(Ranker):
    """The F statistic; for a category, that of the outcome across its levels."""

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        explained, freedom = _explained(sample)
        left = np.maximum(1 - explained, 1e-12) / np.maximum(sample.total_weight - freedom - 1, 1)
        return explained / freedom / left


class CorrelationSelector(Ranker):
    """Ranks by Pearson's correlation with the outcome, unsigned; a category by Cramér's V."""

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return outcome_correlation(sample)


class ChiSquareSelector(Ranker):
    """Ranks by scikit-learn's chi-square of columns scaled to 0-1, summed over a category."""

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return chi_square(sample)


class MutualInformationSelector(Ranker):
    """Ranks by mutual information in nats, less what noise with as many bins would show."""

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return sample.once(information_of).beyond_chance


class InformationGainSelector(Ranker):
    """The fall in the outcome's entropy, in bits."""

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return sample.once(information_of).gain / np.log(2)


class UncertaintySelector(Ranker):
    """Ranks by symmetrical uncertainty: 2 I(X; Y) / (H(X) + H(Y))."""

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return sample.once(information_of).uncertainty


def information_of(sample: Sample) -> Information:
    return measure_information(sample.values, sample.outcomes, sample.groups)


def outcome_correlation(sample: Sample) -> Floats:
    return np.sqrt(_explained(sample)[0])


def chi_square(sample: Sample) -> Floats:
    scaled = to_unit_range(sample.values)
    prevalence, weights = sample.outcomes.prevalence, sample.outcomes.row_weights
    totals = weights @ scaled
    excess = (weights * sample.outcomes.events) @ scaled - prevalence * totals
    return sample.total(excess**2 / np.maximum(totals * prevalence * (1 - prevalence), 1e-12))


def _explained(sample: Sample) -> tuple[Floats, Floats]:
    """Return the share of the outcome's variance that each group explains, and its freedom."""
    outcomes, prevalence = sample.outcomes, sample.outcomes.prevalence
    outcome = (outcomes.events - prevalence) / np.sqrt(prevalence * (1 - prevalence))
    with_outcome = (outcomes.row_weights * outcome) @ sample.values / sample.total_weight
    explained, freedom = sample.total(with_outcome**2), np.ones(sample.count)
    for group, block in enumerate(sample.blocks()):
        if sample.widths[group] > 1:
            within = sample.second_moments(sample.values[:, block])
            weights, _, freedom[group], _ = np.linalg.lstsq(within, with_outcome[block], 1e-8)
            explained[group] = weights @ with_outcome[block]
    return np.clip(explained, 0.0, 1.0), freedom
