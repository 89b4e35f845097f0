"""Each item of TRIPOD+AI is answered by a model's report, left to its authors, or not needed."""

from hfsdr_core.evaluation.group_summary import demographic
from hfsdr_core.language import marked, tr
from hfsdr_core.model.card import ModelCard

_FOR_THE_AUTHORS = {
    "1, 2": marked("A title and a structured abstract"),
    "3a, 3c, 4": marked("The clinical context, known health inequalities, and the objectives"),
    "3b": marked("The intended patients and users"),
    "5a, 5b": marked("Why this source of data was chosen, and its dates"),
    "6a": marked("The setting"),
    "6b, 6c": marked("The eligibility criteria, and the treatments that patients received"),
    "7": marked("Any preparation and checking of the data before they reached HFSDR"),
    "8b, 8c": marked("Who assessed the outcome, and whether they were blind to the inputs"),
    "9a, 9b, 9c": marked("Why these columns were offered; how, when and by whom each was measured"),
    "14": marked("How fairness was addressed, as no column for sex or age was recognised"),
    "16": marked("How the other table differs in setting, eligibility, outcome and measurement"),
    "17": marked("Ethical approval and consent"),
    "18a to 18f": marked("Funding, interests, protocol, registration, and access to data and code"),
    "19": marked("The involvement of patients and the public"),
    "25": marked("What the results mean beside earlier studies"),
    "27a to 27c": marked(
        "How to handle poor inputs in practice, the expertise needed, and the next steps"
    ),
}


def purpose_items(card: ModelCard) -> str:
    """Return the items that the analyst's own words answer."""
    stated = {
        "3b": card.purpose.population and card.purpose.intended_use,
        "6a": card.purpose.setting,
    }
    return ", ".join([*(item for item, words in stated.items() if words), "8a"])


def method_items(card: ModelCard) -> str:
    """Return the items that the account of the method answers."""
    updating = ["12f"] * bool(card.recalibration)
    same_source = ["16"] * (not _has_other_table(card))
    return ", ".join(["12a to 12c", "12e", *updating, "12g", "13", *same_source])


def to_supply(card: ModelCard) -> list[tuple[str, str]]:
    """Return (items, what they ask) for all that a model file cannot tell."""
    answered = [*purpose_items(card).split(", "), *method_items(card).split(", ")]
    answered += ["14"] * bool(demographic(card.evidence))
    return [(key, tr(words)) for key, words in _FOR_THE_AUTHORS.items() if key not in answered]


def not_applicable(card: ModelCard) -> list[tuple[str, str]]:
    """Return (items, why) for those that ask about something that was not done."""
    check, idle = card.appraisal.site_check, []
    if check is None or check.by_date:
        idle.append(("12d, 23b", tr("Not applicable: the model was not checked by site")))
    if not card.recalibration:
        idle.append(("12f, 24", tr("Not applicable: the model was not updated or recalibrated")))
    if not card.validations:
        idle.append(("20c", tr("Not applicable: no validation on other patients was saved")))
    return idle


def _has_other_table(card: ModelCard) -> bool:
    return bool(card.validations or card.recalibration)
