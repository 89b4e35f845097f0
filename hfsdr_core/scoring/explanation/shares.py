"""An explanation in words: each measurement's share of a patient's risk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hfsdr_core.language import tr, trn
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.spelling import NO, YES
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.scoring.explanation.context import typical
from hfsdr_core.scoring.explanation.shapley import Explanation
from hfsdr_core.scoring.patient.result import Reading, Result
from hfsdr_core.scoring.patient.wording import names_of

_NO_SHARE = 1e-12  # what rounding leaves of an input that played no part
_LEAST_SHARE = 0.0005  # a smaller one is shown as 0.0


@dataclass(frozen=True)
class Share:
    """One line of an explanation."""

    label: str
    value: str
    points: float  # of risk, out of 100

    @property
    def words(self) -> str:
        """Return the input and its reading, such as "Sex: female"."""
        return f"{self.label}: {self.value}" if self.value else self.label


def doubted_inputs(result: Result, explanation: Explanation) -> list[Reading]:
    """Return the inputs whose share runs against clinical knowledge, as if smoking protected."""
    card, doubted = result.model.card, []
    implausible = card.study.implausible_effects if result.model.equation is None else {}
    for reading, share in zip(result.readings, explanation.shares, strict=True):
        measurement = reading.needed.measurement
        quantity = QUANTITIES.get(measurement.quantity or "")
        is_answered = measurement.levels and not math.isnan(reading.value)
        meaning = level_meanings(measurement)[int(reading.value)] if is_answered else ""
        expected = {YES[0]: 1, NO[0]: -1}.get(meaning, 0) * (quantity.direction if quantity else 0)
        if abs(share) >= _LEAST_SHARE and (measurement.name in implausible or expected * share < 0):
            doubted.append(reading)
    return doubted


def doubt_words(doubted: Sequence[Reading]) -> str:
    if not doubted:
        return ""
    return tr(
        "Against clinical knowledge, and no ground for advice: {names}.", names=names_of(doubted)
    )


def largest_shares(
    result: Result, explanation: Explanation, most: int, unnamed: Sequence[Reading] = ()
) -> list[Share]:
    """Return the shares by size. The `unnamed`, and the smallest beyond `most`, make one line."""
    named: list[Share] = []
    rest: list[Share] = []
    for reading, share in zip(result.readings, explanation.shares, strict=True):
        if abs(share) > _NO_SHARE:
            group = rest if any(reading is each for each in unnamed) else named
            group.append(Share(reading.label, reading.shown, 100 * float(share)))
    named.sort(key=lambda share: -abs(share.points))
    if rest or len(named) > most:
        named, rest = named[: most - 1], rest + named[most - 1 :]
        others = trn("{count} other", "{count} others", len(rest))
        named.append(Share(others, "", sum(each.points for each in rest)))
    return named


def baseline_words(result: Result) -> str:
    """Return what the shares are counted from."""
    return tr(
        "The points that each measurement adds to, or takes from, a typical person's risk of "
        "{risk}.",
        risk=typical(result).figure,
    )
