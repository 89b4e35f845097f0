"""What a trained model took from the published equations, in words."""

from hfsdr_core.language import listed, tr
from hfsdr_core.model.appraisal import Borrowing
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.equations.catalogue import equations


def title() -> str:
    """Return the heading of the report's section."""
    return tr("What was borrowed")


def borrowing_words(card: ModelCard) -> str:
    """Say which effects a study started from, and what its patients made of them."""
    if (borrowing := card.appraisal.borrowing) is None:
        return ""
    facts = {
        "inputs": [each.shown for each in borrowing.effects],
        "equations": list(_by_family(borrowing)),
    }
    if borrowing.for_selection_only:
        start = tr(
            "The choice of inputs started from the effects of {inputs}, as published in "
            "{equations}.",
            **facts,
        )
    else:
        start = tr(
            "The model started from the effects of {inputs}, as published in {equations}.", **facts
        )
    if borrowing.chance < 0.5:
        found = tr(
            "Your patients did not bear them out, so they count for only {share:.0%} of their "
            "published size.",
            share=max(borrowing.multiple, 0),
        )
    else:
        found = tr(
            "They were taken at {share:.0%} of their published size, and each was then corrected "
            "by your patients.",
            share=borrowing.multiple,
        )
    return f"{start} {found}"


def sources(card: ModelCard) -> list[str]:
    """Say what each equation lent, and where it was published."""
    if (borrowing := card.appraisal.borrowing) is None:
        return []
    citations = {each.family: each.citation for each in equations().values()}
    return [
        tr(
            "From {equation}: {inputs}. {citation}",
            equation=family,
            inputs=listed(shown, len(shown)),
            citation=citations[family],
        )
        for family, shown in _by_family(borrowing).items()
    ]


def _by_family(borrowing: Borrowing) -> dict[str, list[str]]:
    families: dict[str, list[str]] = {}
    for each in borrowing.effects:
        families.setdefault(equations()[each.equation].family, []).append(each.shown)
    return families
