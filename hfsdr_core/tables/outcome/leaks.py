"""A column against the outcome: does it give it away, and does risk run the way it should?"""

from collections.abc import Iterable

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.direction import known_direction
from hfsdr_core.schema.spelling import number_text
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.tables.meaning.class_counts import ClassCounts

SEPARATES = Topic(
    "separates-outcome",
    Severity.NOTE,
    marked("{column:quoted} alone tells almost perfectly who has the outcome (AUC {auc:.2f})."),
)
FILLED_BY_OUTCOME = Topic(
    "filled-by-outcome",
    Severity.NOTE,
    marked(
        "Whether {column:quoted} is filled in gives the outcome away: {most} of one group of "
        "{size} rows have the same outcome."
    ),
)
VALUE_TELLS = Topic(
    "value-tells-outcome",
    Severity.NOTE,
    marked(
        "Whether {column:quoted} is {word:quoted} gives the outcome away: {most} of one group of "
        "{size} rows have the same outcome."
    ),
)

FEWEST = 10  # of either class, to say anything
BEYOND_CHANCE = 4  # a z score that not one of a table's hundreds of columns reaches by luck
# No one test does as well. For a yes/no column, it is to be right in 95% of each class.
_PERFECT_AUC = {Kind.NUMBER: 0.975, Kind.CATEGORY: 0.9}
_STRAYS = 0.01  # of a group that is otherwise of one class, as a record may be wrong
_FEWEST_EXPECTED = 15  # chance gives none, where so many are expected, once in three million


def giveaway(measurement: Measurement, seen: ClassCounts) -> Question | None:
    """Say how the column alone gives the outcome away, if it does. A strong link is not enough."""
    name, is_category = measurement.name, measurement.kind is Kind.CATEGORY
    filled, sizes = seen.counts.sum(axis=0), seen.counts.sum(axis=1)
    classes = filled + seen.missing
    if classes.min() < FEWEST or not len(seen.values):
        return None
    counts = _by_others_rate(seen.counts) if is_category else seen.counts
    if counts.sum(axis=0).min() >= FEWEST:
        auc = _auc(counts) if is_category else max(_auc(counts), 1 - _auc(counts))
        if auc >= _PERFECT_AUC[measurement.kind]:
            return SEPARATES.ask(name, auc=auc)

    # A yes/no column of unknown meaning may be another ending, such as a death, which is rare.
    may_be_rare = len(sizes) == 2 and not measurement.quantity
    groups = [(FILLED_BY_OUTCOME, 0, filled), (FILLED_BY_OUTCOME, 0, seen.missing)]
    common = np.flatnonzero(may_be_rare | (4 * sizes >= classes.min()))
    groups += [(VALUE_TELLS, int(at), seen.counts[at]) for at in common]
    if 4 * sizes[commonest := int(sizes.argmax())] >= sizes.sum():
        groups.append((VALUE_TELLS, commonest, filled - seen.counts[commonest]))
    for topic, at, group in groups:
        if _too_pure(group, classes, may_be_rare):
            value = seen.values[at]
            word = measurement.levels[int(value)].shown if is_category else number_text(value)
            return topic.ask(name, word=word, size=int(group.sum()), most=int(group.max()))
    return None


def lowest_are_ill(seen: ClassCounts) -> bool:
    """Tell whether the lowest values, which many with the outcome have, are theirs alone."""
    below = np.cumsum(seen.counts, axis=0)
    pure = below[below[:, 0] <= _STRAYS * below.sum(axis=1)]
    return bool(len(pure)) and _too_pure(pure[-1], below[-1])


def done_with_outcome(seen: ClassCounts) -> Floats | None:
    """Return the shares of the well and of the ill who have a value, if these clearly differ."""
    filled = seen.counts.sum(axis=0)
    classes = filled + seen.missing
    if classes.min() < FEWEST:
        return None
    shares = filled / classes
    clear = (
        abs(trend(np.array([seen.missing, filled]))) > BEYOND_CHANCE
        and abs(np.diff(shares)[0]) > 0.1
    )
    return shares if clear else None


def _by_others_rate(counts: Integers) -> Integers:
    """Return class counts in the order of the outcome's rate among the others of one's level.

    By their own rates, many small levels would make any column look perfect.
    """
    counts = counts[counts.sum(axis=1) > 1]
    rates = (counts[:, 1:] - [0, 1]) / (counts.sum(axis=1, keepdims=True) - 1)
    different, places = np.unique(rates.ravel(), return_inverse=True)
    ordered = np.zeros((len(different), 2), int)
    np.add.at(ordered, (places.reshape(-1, 2), np.arange(2)), counts)
    return ordered


def _too_pure(group: Integers, classes: Integers, may_be_rare: bool = False) -> bool:
    """Tell whether a group is 99% one class, a quarter of that class, and far purer than chance."""
    side, size = int(group.argmax()), group.sum()
    others, expected = group[1 - side], size * classes[1 - side] / classes.sum()
    is_large = 4 * group[side] >= classes[side] or (may_be_rare and group[1] == 0)
    return bool(
        is_large and others <= _STRAYS * size and expected >= max(_FEWEST_EXPECTED, 25 * others)
    )


def backward_factors(columns: Iterable[tuple[Measurement, ClassCounts]]) -> list[str]:
    """Return the known risk factors that run backwards, if they show the outcome upside down."""
    age, others = None, {}
    for measurement, seen in columns:
        direction = known_direction(measurement)
        if direction and measurement.quantity == "age":
            age = (measurement.name, trend(seen.counts))
        elif direction and not QUANTITIES[measurement.quantity or ""].reversed_by_illness:
            others[measurement.name] = direction * trend(seen.counts)
    against = [name for name, z in others.items() if z < -1.5]
    along = [name for name, z in others.items() if z > 1.5]
    if age is None:
        clear = sum(z < -3 for z in others.values())
        return against if clear >= 3 and not along else []
    if age[1] < -2.5 and (len(against) > len(along) or (age[1] < -4 and not along)):
        return [age[0], *against]
    return []


def _auc(counts: Integers) -> float:
    healthy, ill = counts.T.astype(float)
    return float(ill @ (np.cumsum(healthy) - healthy / 2) / (ill.sum() * healthy.sum()))


def trend(counts: Integers) -> float:
    """Return the Mann-Whitney z score of the ill against the healthy, corrected for ties."""
    healthy, ill = counts.sum(axis=0).astype(float)
    rows = healthy + ill
    spread = 1 - ((counts.sum(axis=1) / max(rows, 1)) ** 3).sum()
    if min(healthy, ill) < FEWEST or spread <= 0:
        return 0.0
    return float((_auc(counts) - 0.5) / np.sqrt(spread * rows / (12 * healthy * ill)))
