"""Dealing patients into folds, and drawing samples of rows."""

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers


def stratified_order(events: Flags, patients: Integers, generator: np.random.Generator) -> Integers:
    """For each row, its patient's place in a shuffled queue with the ill at the back.

    The remainders of these places are stratified folds that keep a patient's rows together.
    """
    number = (np.cumsum(np.bincount(patients) > 0) - 1)[patients]
    rate: Floats = np.bincount(number, events) / np.bincount(number)
    shuffled = generator.permutation(len(rate))
    place = np.empty_like(shuffled)
    place[shuffled[np.argsort(rate[shuffled], kind="stable")]] = np.arange(len(rate))
    return place[number]


def deal_folds(
    events: Flags, folds: int, rng: np.random.Generator, patients: Integers | None = None
) -> Integers:
    """The fold of each row, with both classes spread evenly and a patient's rows together."""
    return stratified_order(events, patient_numbers(events, patients), rng) % folds


def patient_numbers(events: Flags, patients: Integers | None) -> Integers:
    """Where nobody is known to have several rows, each row is a patient."""
    return np.arange(len(events)) if patients is None else patients


def class_sizes(events: Flags, patients: Integers | None) -> tuple[int, int]:
    """How many patients, not rows, have the outcome and how many do not."""
    numbers = patient_numbers(events, patients)
    ill, well = (int(np.count_nonzero(np.bincount(numbers[side]))) for side in (events, ~events))
    return ill, well


def sample_rows(
    events: Flags, most: int, rng: np.random.Generator, fewest: int | None = None
) -> Integers:
    """At most `most` rows in the classes' proportions, but with `fewest` of the rarer class.

    By default that is a tenth of them, which helps a ranking and would distort a risk.
    """
    if len(events) <= most:
        return np.arange(len(events))
    rare, common = sorted((np.flatnonzero(events), np.flatnonzero(~events)), key=len)
    of_rare = min(len(rare), max(most * len(rare) // len(events), fewest or most // 10))
    drawn = rng.choice(rare, of_rare, False), rng.choice(common, most - of_rare, False)
    return np.sort(np.concatenate(drawn))
