"""Everyday words for the ICD-10 categories that a cardiovascular clinic meets most."""

from hfsdr_core.language import marked
from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise

_ICD_WORDS = {
    "d64": marked("Anaemia"),
    "e03": marked("Hypothyroidism"),
    "e05": marked("Hyperthyroidism"),
    "e10": marked("Type 1 diabetes"),
    "e11": marked("Type 2 diabetes"),
    "e66": marked("Obesity"),
    "e78": marked("Lipid disorder"),
    "f17": marked("Tobacco use disorder"),
    "f32": marked("Depression"),
    "f41": marked("Anxiety disorder"),
    "g43": marked("Migraine"),
    "g45": marked("Transient ischaemic attack"),
    "g47": marked("Sleep disorder"),
    "i10": marked("Hypertension"),
    "i11": marked("Hypertensive heart disease"),
    "i20": marked("Angina"),
    "i21": marked("Myocardial infarction"),
    "i25": marked("Chronic ischaemic heart disease"),
    "i26": marked("Pulmonary embolism"),
    "i35": marked("Aortic valve disorder"),
    "i42": marked("Cardiomyopathy"),
    "i48": marked("Atrial fibrillation or flutter"),
    "i50": marked("Heart failure"),
    "i61": marked("Intracerebral haemorrhage"),
    "i63": marked("Cerebral infarction"),
    "i64": marked("Stroke"),
    "i70": marked("Atherosclerosis"),
    "i71": marked("Aortic aneurysm or dissection"),
    "i73": marked("Peripheral vascular disease"),
    "j44": "COPD",
    "j45": marked("Asthma"),
    "k21": marked("Gastro-oesophageal reflux"),
    "m05": marked("Seropositive rheumatoid arthritis"),
    "m06": marked("Rheumatoid arthritis"),
    "m10": marked("Gout"),
    "m32": marked("Systemic lupus"),
    "m54": marked("Back or neck pain"),
    "n18": marked("Chronic kidney disease"),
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
