"""Dealing patients into folds."""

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
