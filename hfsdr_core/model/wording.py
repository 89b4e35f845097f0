"""Words for a study's candidates and its choice, shared by the window, commands and report."""

from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.card import Card
from hfsdr_core.model.record import Standing
from hfsdr_core.schema.spelling import counted


def inputs_words(standing: Standing) -> str:
    """Such as "5 measurements" or "4 components"."""
    count = standing.features
    if standing.candidate.route == "all":
        return f"all {counted(count, 'measurement')}" if count > 1 else "the one measurement"
    return counted(
        count, "component" if standing.candidate.route == "components" else "measurement"
    )


def candidate_words(standing: Standing) -> str:
    return f"{CLASSIFIERS[standing.candidate.classifier].label} on {inputs_words(standing)}"


def needs_words(card: Card) -> str:
    offered, needed = len(card.study.measurements), len(card.inputs)
    if needed == offered:
        return f"A patient must give every measurement that was offered ({offered})."
    names = ", ".join(each.measurement.shown for each in card.inputs)
    return f"A patient must give {needed} of the {offered} measurements: {names}."
