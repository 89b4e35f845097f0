"""A column against the outcome: does it give it away, and does risk run the way it should?"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import quoted
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.direction import known_direction
from hfsdr_core.schema.headers import names_a_duration, names_a_sign, names_an_event, names_the_past
from hfsdr_core.schema.spelling import number_text

_PERFECT_AUC = {Kind.NUMBER: 0.975, Kind.CATEGORY: 0.95}
_TIGHT, _TIGHT_FOR_AN_EVENT = 18, 8  # odds ratios
_FEWEST = 10  # of either class, to say anything
_FEWEST_EXPECTED = 15
_LONGEST_GAP = 40  # years
# After an infarct these do run backwards, so they prove nothing.
_UNRELIABLE = ("systolic", "diastolic", "weight", "bmi", "waist")


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """Patients of each class by value."""

    values: Floats  # (values,) ascending
    counts: Integers  # (values, 2): without the outcome, and with it
    missing: Integers  # (2,)


def count_classes(values: Floats, codes: Integers, events: Flags) -> ClassCounts:
    """Count patients by class and value. `codes` points each row to its entry in `values`."""
    by_text = np.bincount(2 * codes + events, minlength=2 * len(values)).reshape(-1, 2)
    known = ~np.isnan(values)
    different, places = np.unique(values[known], return_inverse=True)
    counts = [np.bincount(places, by_text[known, side], len(different)) for side in (0, 1)]
    return ClassCounts(different, np.column_stack(counts).astype(int), by_text[~known].sum(axis=0))


def leak(measurement: Measurement, seen: ClassCounts) -> str | None:
    """Say how the column alone gives the outcome away, if it does."""
    filled = seen.counts.sum(axis=0)
    classes = filled + seen.missing
    if classes.min() < _FEWEST or not len(seen.values):
        return None
    counts, sizes = seen.counts, seen.counts.sum(axis=1)
    if measurement.kind is Kind.CATEGORY:
        counts = counts[np.argsort(counts[:, 1] / np.maximum(sizes, 1))]
    # Ordering many small levels by their own rates would make any column look perfect.
    honest_order = measurement.kind is Kind.NUMBER or filled.min() >= 5 * len(counts)
    if filled.min() >= _FEWEST and honest_order:
        auc = _auc(counts)
        if (auc := max(auc, 1 - auc)) >= _PERFECT_AUC[measurement.kind]:
            return f"alone it separates the two groups almost perfectly (AUC {auc:.2f})"
    elif filled.min() >= _FEWEST and _disagreement(counts) <= 0.05:
        return "patients who share one of its values nearly always share the outcome"

    def shown(place: int) -> str:
        value = seen.values[place]
        category = measurement.kind is Kind.CATEGORY
        return quoted(measurement.levels[int(value)].shown) if category else number_text(value)

    commonest = int(sizes.argmax())
    groups = [
        (f"is {shown(int(i))}", seen.counts[i]) for i in np.flatnonzero(4 * sizes >= classes.min())
    ]
    if 4 * sizes[commonest] >= sizes.sum():
        groups.append((f"is not {shown(commonest)}", filled - seen.counts[commonest]))
    for words, group in [("is filled in", filled), ("is empty", seen.missing), *groups]:
        if _too_pure(group, classes):
            return f"{group.max():,} of the {group.sum():,} in whom it {words} have one outcome"
    return None


def tight_tie(measurement: Measurement, seen: ClassCounts) -> str | None:
    """Say how a yes/no column is tied to the outcome, if far more tightly than a risk factor is.

    Risk factors have odds ratios of 2 to 5, and a telling symptom up to 20. Less is asked of a
    column that is named as an event or a treatment, and none that is known to come first is judged.
    """
    if len(seen.values) != 2 or seen.counts.sum(axis=0).min() < _FEWEST:
        return None
    if measurement.quantity or names_the_past(measurement.name) or names_a_sign(measurement.name):
        return None
    cells = seen.counts + 0.5
    log_odds_ratio = abs(np.log(cells[0, 0] * cells[1, 1] / (cells[0, 1] * cells[1, 0])))
    at_least = log_odds_ratio - 1.96 * np.sqrt((1 / cells).sum())
    usual = _TIGHT_FOR_AN_EVENT if names_an_event(measurement.name) else _TIGHT
    # The interval says little of a rare answer that rules the outcome out, as another death does.
    rarer = seen.counts[seen.counts.sum(axis=1).argmin()]
    expected = rarer.sum() * seen.counts[:, 1].sum() / seen.counts.sum()
    never = rarer[1] == 0 and expected >= _FEWEST_EXPECTED
    if log_odds_ratio < np.log(usual) or (at_least < np.log(usual / 2) and not never):
        return None
    return (
        "it is tied to the outcome far more tightly than a risk factor is "
        f"(odds ratio {np.exp(log_odds_ratio):,.0f})"
    )


def cut_short(measurement: Measurement, seen: ClassCounts) -> str | None:
    """Say so if a column behaves as follow-up does: a length of time that the outcome ends."""
    sizes = seen.counts.sum(axis=0)
    if measurement.quantity or names_the_past(measurement.name) or sizes.min() < _FEWEST:
        return None
    values, auc = seen.values, _auc(seen.counts)
    if len(values) < 10 or values[0] < 0 or values[0] > 0.15 * values[-1]:
        return None
    in_days = values[-1] >= 180 and not (values % 1).any() and values[0] < 0.03 * values[-1]
    # A laboratory's readings crowd at the low end. Follow-up does not, and is seldom 0.
    middle = values[np.searchsorted(np.cumsum(seen.counts[:, 0]), sizes[0] / 2)]
    from_nothing = values[0] < 0.03 * values[-1] and seen.counts[0].sum() < 0.03 * sizes.sum()
    spread_out = from_nothing and values[-1] > 2 and 0.3 < middle / values[-1] < 0.8
    early = seen.counts[values < 0.1 * values[-1], 1].sum() > 0.1 * sizes[1]
    limit = 0.3 if spread_out and early else 0.25 if in_days else 0
    if names_a_duration(measurement.name):
        # Some events come soon, whereas hardly anyone's exercise test ends at once.
        soon = seen.counts[values < 0.2 * values[-1], 1].sum() > 0.05 * sizes[1]
        limit = 0.4 if soon else 0.25
    if auc < limit and _trend(seen.counts) < -4:
        return "like a time of follow-up, it starts near 0 and is shorter in those with the outcome"
    return None


def is_later_age(numbers: Floats, ages: Floats, events: Flags) -> bool:
    """Tell whether numbers are the age at the end of a follow-up that the outcome cuts short."""
    known = ~np.isnan(numbers - ages)
    numbers, ages, events = numbers[known], ages[known], events[known]
    gaps = numbers - ages
    if not len(gaps) or np.mean((gaps > -1) & (gaps < _LONGEST_GAP)) < 0.97:
        return False
    if gaps.std() >= 0.8 * numbers.std() or np.median(gaps) < 0.5:
        return False
    # Among patients of one age, so that a number which just rises with age does not pass.
    gaps = gaps - np.polyval(np.polyfit(ages, gaps, 1), ages) if ages.std() else gaps
    counts = count_classes(gaps, np.arange(len(gaps)), events).counts
    return _trend(counts) < -4 and _auc(counts) < 0.4


def done_with_outcome(seen: ClassCounts) -> Floats | None:
    """Return the shares of the well and of the ill who have a value, if these clearly differ."""
    filled = seen.counts.sum(axis=0)
    classes = filled + seen.missing
    if classes.min() < _FEWEST:
        return None
    shares = filled / classes
    clear = abs(_trend(np.array([seen.missing, filled]))) > 4 and abs(np.diff(shares)[0]) > 0.1
    return shares if clear else None


def _disagreement(counts: Integers) -> float:
    """Return how often two rows of one level differ in outcome, over how often any two do."""
    healthy, ill = counts[counts.sum(axis=1) > 1].T.astype(float)
    expected = healthy.sum() * ill.sum() / max(healthy.sum() + ill.sum() - 1, 1)
    within = (healthy * ill / (healthy + ill - 1)).sum()
    return float(within / expected) if expected >= _FEWEST else 1.0


def _too_pure(group: Integers, classes: Integers) -> bool:
    """Tell whether a group is 99% one class, a quarter of that class, and far purer than chance."""
    side, size = int(group.argmax()), group.sum()
    others, expected = group[1 - side], size * classes[1 - side] / classes.sum()
    return bool(
        others <= 0.01 * size
        and 4 * group[side] >= classes[side]
        and expected >= max(15, 25 * others)
    )


def backward_factors(columns: Iterable[tuple[Measurement, ClassCounts]]) -> list[str]:
    """Return the known risk factors that run backwards, if they show the outcome upside down."""
    age, others = None, {}
    for measurement, seen in columns:
        direction = known_direction(measurement)
        if direction and measurement.quantity == "age":
            age = (measurement.name, _trend(seen.counts))
        elif direction and measurement.quantity not in _UNRELIABLE:
            others[measurement.name] = direction * _trend(seen.counts)
    against = [name for name, trend in others.items() if trend < -1.5]
    along = [name for name, trend in others.items() if trend > 1.5]
    if age is None:
        clear = sum(trend < -3 for trend in others.values())
        return against if clear >= 3 and not along else []
    if age[1] < -2.5 and (len(against) > len(along) or (age[1] < -4 and not along)):
        return [age[0], *against]
    return []


def _auc(counts: Integers) -> float:
    healthy, ill = counts.T.astype(float)
    return float(ill @ (np.cumsum(healthy) - healthy / 2) / (ill.sum() * healthy.sum()))


def _trend(counts: Integers) -> float:
    """Return the Mann-Whitney z score of the ill against the healthy, corrected for ties."""
    healthy, ill = counts.sum(axis=0).astype(float)
    rows = healthy + ill
    spread = 1 - ((counts.sum(axis=1) / max(rows, 1)) ** 3).sum()
    if min(healthy, ill) < _FEWEST or spread <= 0:
        return 0.0
    return float((_auc(counts) - 0.5) / np.sqrt(spread * rows / (12 * healthy * ill)))
