"""What a measurement asks of a patient, and what it costs unless the analyst says otherwise."""

from collections.abc import Iterable, Sequence

from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import Derivation, raw_columns
from hfsdr_core.schema.vocabulary import QUANTITIES

QUESTION_COST, BEDSIDE_COST, TEST_COST = 1.0, 2.0, 5.0
USUAL_COSTS_WORDS = (
    f"a question costs {QUESTION_COST:g}, a bedside measurement {BEDSIDE_COST:g} "
    f"and any other test {TEST_COST:g}"
)
HIGHEST_COST = 1e12


def is_question(measurement: Measurement) -> bool:
    """Return whether a patient can simply be asked. Of unknown columns, only numbers are tests."""
    if measurement.quantity is None:
        return measurement.kind is not Kind.NUMBER
    return _taken(measurement) == "asked"


def usual_cost(measurement: Measurement) -> float:
    """Return the cost of a question, of a bedside measurement or of any other test."""
    if _taken(measurement) == "bedside":
        return BEDSIDE_COST
    return QUESTION_COST if is_question(measurement) else TEST_COST


def _taken(measurement: Measurement) -> str | None:
    quantity = QUANTITIES.get(measurement.quantity or "")
    return quantity.taken if quantity else None


def really_given(
    measurements: Iterable[Measurement], derivations: Sequence[Derivation]
) -> list[Measurement]:
    """Return what a patient must give for these inputs: the columns that they are made from."""
    measurements = list(measurements)
    sources = (source for each in derivations for source in each.sources)
    known = {each.name: each for each in (*sources, *measurements)}
    names = (name for each in measurements for name in sorted(raw_columns(each.name, derivations)))
    return [known[name] for name in dict.fromkeys(names)]
