"""Each row's event, patient and weight, which travel together through every split."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.censoring import Censoring, efficiency
from hfsdr_core.evaluation.follow_up import Ending


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What happened in each row, whose row it is, and how much it counts."""

    events: Flags
    patients: Integers | None = None  # numbers from 0; None where each row is another patient
    weights: Floats | None = None  # None where every row counts once
    censoring: Censoring | None = None  # the follow-up that events and weights come from
    # Where rows were sampled by their outcome: how many each stands for. It is part of `weights`.
    sampling: Floats | None = None
    presumed: bool = False  # whether `patients` only groups rows that are alike

    @classmethod
    def at_horizon(cls, censoring: Censoring, patients: Integers | None = None) -> "Outcomes":
        """Return who had the event by the horizon, weighted to make up for those who were lost."""
        weights = censoring.weights if censoring.ended(Ending.CENSORED).any() else None
        return cls(censoring.ended(Ending.EVENT), patients, weights, censoring)

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, rows: Integers | Flags | slice) -> "Outcomes":
        """Return the outcomes of these rows."""
        return Outcomes(
            self.events[rows],
            None if self.patients is None else self.patients[rows],
            None if self.weights is None else self.weights[rows],
            None if self.censoring is None else self.censoring[rows],
            None if self.sampling is None else self.sampling[rows],
            self.presumed,
        )

    @property
    def reported(self) -> "Outcomes":
        """Return the outcomes to report counts from, in which alike rows are different patients."""
        return replace(self, patients=None) if self.presumed else self

    def for_fitting(self) -> "Outcomes":
        """Return these rows with the weights to fit a model by, which owe nothing to other rows."""
        if self.censoring is None or not self.has_losses:
            return self
        return replace(self, weights=self.censoring.fitting_weights(self.sampling))

    def as_a_group(self) -> "Outcomes":
        """Return these rows weighted by their own losses, if enough of them reach the horizon."""
        if self.censoring is None or self.sampling is not None:
            return self
        for censoring in (self.censoring, replace(self.censoring, groups=None)):
            if censoring.is_complete:
                return replace(
                    Outcomes.at_horizon(censoring, self.patients), presumed=self.presumed
                )
        return self

    @property
    def has_losses(self) -> bool:
        """Tell whether any row was lost to follow-up before the horizon."""
        return self.weights is not None and not self.weights.all()

    @cached_property
    def efficiency(self) -> float:
        """Return how much the rows tell of the risk, as a share of what they would unweighted."""
        return 1.0 if self.weights is None else efficiency(self.events, self.weights)

    def standing_for(self, counts: Floats) -> "Outcomes":
        """Return the outcomes with each row standing for so many, as in a case-control sample."""
        return replace(self, weights=self.row_weights * counts, sampling=counts)

    @cached_property
    def row_weights(self) -> Floats:
        """Return the weights, which are all 1 where there are none."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def patient_numbers(self) -> Integers:
        """Return each row's patient, numbered from 0 without gaps."""
        if self.patients is None:
            return np.arange(len(self))
        return (np.cumsum(np.bincount(self.patients) > 0) - 1)[self.patients]

    @cached_property
    def prevalence(self) -> float:
        """Return the weighted share of the rows that have the event."""
        return float(np.average(self.events, weights=self.weights))

    @cached_property
    def class_weights(self) -> tuple[float, float]:
        """Return the total weight of the rows with the event, and of those without."""
        cases = float(self.row_weights @ self.events)
        return cases, float(self.row_weights @ ~self.events)

    @cached_property
    def class_shares(self) -> Floats:
        """Return each row's share of the weight of its own class."""
        return self.row_weights / np.maximum(np.where(self.events, *self.class_weights), 1e-300)

    def tiled(self, times: int) -> "Outcomes":
        """Return so many copies of the rows, which together weigh as much as one."""
        copies = self[np.tile(np.arange(len(self)), times)]
        return self if times == 1 else Outcomes(copies.events, None, copies.row_weights / times)

    def sum_by_patient(self, values: Floats) -> Floats:
        """Add up a value for each row into one for each patient."""
        if self.patients is None:
            return values
        return np.bincount(self.patient_numbers, values).astype(float)

    def count_patients_by(self, groups: Integers, count: int) -> Integers:
        """Count the different patients in each of `count` groups, given each row's group."""
        if self.patients is not None:
            groups = np.unique(self.patient_numbers * count + groups) % max(count, 1)
        return np.bincount(groups, minlength=count)

    def count_patients(self, among: Flags | None = None) -> int:
        """Count the different patients in all the rows, or in the flagged ones."""
        if self.patients is None:
            return len(self) if among is None else int(np.count_nonzero(among))
        patients = self.patients if among is None else self.patients[among]
        return int(np.count_nonzero(np.bincount(patients)))

    @cached_property
    def class_sizes(self) -> tuple[int, int]:
        """Count the patients with the event, and those with a row known to be free of it."""
        free = ~self.events if self.weights is None else ~self.events & (self.weights > 0)
        return self.count_patients(self.events), self.count_patients(free)

    def folds(self, count: int, generator: np.random.Generator) -> Integers:
        """Return each row's fold, with both classes spread evenly and a patient's rows together."""
        return self._stratified_order(generator) % count

    def stratified_share(self, share: float, generator: np.random.Generator) -> Flags:
        """Flag all the rows of a stratified sample of this share of the patients."""
        place = self._stratified_order(generator)
        return np.floor((place + 1) * share + 0.5) > np.floor(place * share + 0.5)

    def sample_rows(
        self, most: int, generator: np.random.Generator, fewest: int | None = None
    ) -> Integers:
        """Draw at most `most` rows in the classes' proportions, with `fewest` of the rarer class.

        By default that is a tenth of them, which helps a ranking and would distort a risk.
        """
        if len(self) <= most:
            return np.arange(len(self))
        rare, common = sorted((np.flatnonzero(self.events), np.flatnonzero(~self.events)), key=len)
        of_rare = min(len(rare), max(most * len(rare) // len(self), fewest or most // 10))
        drawn = (
            generator.choice(rare, of_rare, replace=False),
            generator.choice(common, most - of_rare, replace=False),
        )
        return np.sort(np.concatenate(drawn))

    def _stratified_order(self, generator: np.random.Generator) -> Integers:
        """Return, for each row, its patient's place in a shuffled queue with the ill last."""
        numbers = self.patient_numbers
        # Those who were lost come first, so that every part has its share of them.
        state = self.events - 1.0 * (self.row_weights == 0)
        rate = np.bincount(numbers, state) / np.bincount(numbers)
        shuffled = generator.permutation(len(rate))
        place = np.empty_like(shuffled)
        place[shuffled[np.argsort(rate[shuffled], kind="stable")]] = np.arange(len(rate))
        return place[numbers]
