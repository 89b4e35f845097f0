"""Everyday words for the ICD-10 categories that a cardiovascular clinic meets most."""

from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise

_ICD_WORDS = {
    "d64": "Anaemia",
    "e03": "Hypothyroidism",
    "e05": "Hyperthyroidism",
    "e10": "Type 1 diabetes",
    "e11": "Type 2 diabetes",
    "e66": "Obesity",
    "e78": "Lipid disorder",
    "f17": "Tobacco use disorder",
    "f32": "Depression",
    "f41": "Anxiety disorder",
    "g43": "Migraine",
    "g45": "Transient ischaemic attack",
    "g47": "Sleep disorder",
    "i10": "Hypertension",
    "i11": "Hypertensive heart disease",
    "i20": "Angina",
    "i21": "Myocardial infarction",
    "i25": "Chronic ischaemic heart disease",
    "i26": "Pulmonary embolism",
    "i35": "Aortic valve disorder",
    "i42": "Cardiomyopathy",
    "i48": "Atrial fibrillation or flutter",
    "i50": "Heart failure",
    "i61": "Intracerebral haemorrhage",
    "i63": "Cerebral infarction",
    "i64": "Stroke",
    "i70": "Atherosclerosis",
    "i71": "Aortic aneurysm or dissection",
    "i73": "Peripheral vascular disease",
    "j44": "COPD",
    "j45": "Asthma",
    "k21": "Gastro-oesophageal reflux",
    "m05": "Seropositive rheumatoid arthritis",
    "m06": "Rheumatoid arthritis",
    "m10": "Gout",
    "m32": "Systemic lupus",
    "m54": "Back or neck pain",
    "n18": "Chronic kidney disease",
}
_QUANTITIES = {"e11": "diabetes", "i10": "hypertension"}
_CONDITIONS = ("diabetes", "hypertension", "smoking", "statin", "family_history")


def quantity_of_group(name: str) -> str | None:
    """Return the key of the quantity that a built-in group answers, if there is one."""
    key = "pressure_treatment" if name == "bp_treated" else name
    return key if key in QUANTITIES else None


def item_meaning(item: str) -> tuple[str | None, str]:
    """Return the quantity, if any, and the label for an item of a list of diagnoses or drugs."""
    if group := built_in_groups().get(item):
        return quantity_of_group(item), group.shown
    if item in _ICD_WORDS:
        return _QUANTITIES.get(item), f"{_ICD_WORDS[item]} ({item.upper()})"
    named = (quantity.key for quantity, _ in recognise(item) if quantity.key in _CONDITIONS)
    return next(named, None), ""
