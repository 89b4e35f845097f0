"""The clinical vocabulary: common cardiovascular columns, their units and what is possible."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from hfsdr_core.schema.spelling import header_words


@dataclass(frozen=True)
class Unit:
    """A reading in this unit, times `factor` plus `offset`, is in the quantity's first unit."""

    name: str
    # Where the median of a clinic's adults lies. A gap between two units' spans is deliberate:
    # a median inside it says nothing.
    usual: tuple[float, float]
    factor: float = 1.0
    offset: float = 0.0
    spellings: str = ""  # other ways to write it, separated by spaces


@dataclass(frozen=True)
class Quantity:
    key: str
    label: str
    names: str  # a pattern for the header's words, run together and without its unit
    units: tuple[Unit, ...] = ()  # none for a category
    possible: tuple[float, float] | None = None  # in the first unit
    direction: int = 0  # 1 if more of it (or "yes") is known to raise risk, -1 if to lower it
    zero_is_missing: bool = False  # laboratories write 0 for a test that was not done


def _blood_test(
    key: str,
    label: str,
    names: str,
    usual: tuple[float, float],
    possible: tuple[float, float],
    direction: int,
    molar: tuple[str, float],
) -> Quantity:
    """A concentration in mg/dL, which much of the world gives in a molar unit."""
    name, factor = molar
    units = Unit("mg/dL", usual), Unit(name, (usual[0] / factor, usual[1] / factor), factor)
    names = f"(serum|plasma|blood|fasting)*({names})(level)?"
    return Quantity(key, label, names, units, possible, direction, zero_is_missing=True)


def _condition(key: str, label: str, names: str, direction: int = 1) -> Quantity:
    return Quantity(key, label, f"(has|is|prevalent|historyof)?({names})", direction=direction)


_CHOLESTEROL = ("mmol/L", 38.67)
_FRACTION = "(chol|ch?olesterol)?{}(c|chol|cholesterol)?"
_REST = "(rest|resting|office|clinic)?"
_BP = "(bp|bloodpressure|pressure)"
_PER_MINUTE = "bpm /min beats/min"
_BRACKET = r"[(\[]([^)\]]*)"
# In a bracket, these make the column another quantity than its first words name.
_ANOTHER = (
    r"\b(father|mother|parent|onset|diagnosis|menopause|birth|gestational|change|loss|gain"
    r"|former|ex|never|urine|ratio|non)\b"
)
# A unit that the quantity does not have: the values must not be taken for another.
_OTHER_UNIT = r"(?i)[(\[][^=]*(\b[mµμnp]?(g|mol) ?/|\b(weeks?|wks?|hours?|g|mm|kpa|z|sds)\W*$)"

_KNOWN = (
    Quantity(
        "age",
        "Age",
        "(patient)?age(at(baseline|entry|visit|admission|exam|enrol|recruit|screen|index)[a-z]*)?"
        "|alter|edad|idade|eta|leeftijd|wiek",
        (
            Unit("years", (16, 100), spellings="year yrs yr y"),
            Unit("months", (240, 1200), 1 / 12, spellings="month"),
            Unit("days", (5800, 36500), 1 / 365.25, spellings="day"),
        ),
        (0, 120),
        1,
    ),
    Quantity("sex", "Sex", "(patient)?(sex|gender)|geschlecht|sexo|sexe|sesso"),
    _condition("male", "Male", "(sex|gender)?male"),
    Quantity(
        "height",
        "Height",
        "(body)?(height|length)|ht|stature|grosse|groesse|altura",
        (
            Unit("cm", (135, 200)),
            Unit("m", (1.35, 2), 100, spellings="metres meters"),
            Unit("in", (54, 78), 2.54, spellings="inch inches"),
        ),
        (45, 275),
    ),
    Quantity(
        "weight",
        "Weight",
        "(body)?weight|wt|gewicht|peso|poids",
        (
            Unit("kg", (40, 110), spellings="kgs kilograms"),
            Unit("lb", (135, 240), 0.45359237, spellings="lbs pounds"),
        ),
        (2, 450),
        1,
    ),
    Quantity(
        "bmi",
        "Body mass index",
        "bmi|bodymassindex|imc",
        (Unit("kg/m²", (16, 50)),),
        (8, 150),
        1,
    ),
    Quantity(
        "waist",
        "Waist circumference",
        "waist(circumference|circ)?",
        (Unit("cm", (65, 135)), Unit("in", (25, 53), 2.54, spellings="inch inches")),
        (30, 250),
        1,
    ),
    Quantity(
        "systolic",
        "Systolic blood pressure",
        f"{_REST}(sys(t|tolic)?{_BP}?|{_BP}(sys(t|tolic)?)?|sbp)|aphi|trestbps|rrsys",
        (Unit("mmHg", (100, 190)),),
        (50, 300),
        1,
    ),
    Quantity(
        "diastolic",
        "Diastolic blood pressure",
        f"{_REST}(dia(s|st|stolic)?{_BP}?|{_BP}dia(s|st|stolic)?|dbp)|aplo|rrdia",
        (Unit("mmHg", (55, 115)),),
        (20, 200),
        1,
    ),
    Quantity(
        "heart_rate",
        "Heart rate",
        f"{_REST}(heartrate|hr|pulse(rate)?)",
        (Unit("beats/min", (50, 115), spellings=_PER_MINUTE),),
        (20, 300),
    ),
    Quantity(
        "max_heart_rate",
        "Peak heart rate",
        "thalachh?|(max|maximum|peak)(heartrate|hr)(achieved)?|(heartrate|hr)max",
        (Unit("beats/min", (95, 200), spellings=_PER_MINUTE),),
        (40, 260),
        -1,
    ),
    _blood_test(
        "cholesterol",
        "Total cholesterol",
        "(tot|total|t)?chol(esterol|estoral|esterin)?(total)?|tc|colesterol",
        (120, 330),
        (40, 1200),
        1,
        _CHOLESTEROL,
    ),
    _blood_test(
        "ldl", "LDL cholesterol", _FRACTION.format("ldl"), (50, 230), (10, 1000), 1, _CHOLESTEROL
    ),
    _blood_test(
        "hdl", "HDL cholesterol", _FRACTION.format("hdl"), (25, 85), (5, 250), -1, _CHOLESTEROL
    ),
    _blood_test(
        "triglycerides",
        "Triglycerides",
        "tg|trigs?|triglycerides?",
        (60, 350),
        (12, 12000),
        1,
        ("mmol/L", 88.57),
    ),
    _blood_test(
        "glucose",
        "Blood glucose",
        "(avg|random)?(glu|gluc|glucose|sugar)|fbs|fbg|fpg",
        (65, 250),
        (18, 2000),
        1,
        ("mmol/L", 18.016),
    ),
    _blood_test(
        "creatinine",
        "Creatinine",
        "s?cr|creat?|[ck]reatinine?",
        (0.5, 3),
        (0.1, 30),
        1,
        ("µmol/L", 1 / 88.42),
    ),
    Quantity(
        "hba1c",
        "HbA1c",
        "(hb|hgb)?a1c(level)?",
        (Unit("%", (4.5, 11)), Unit("mmol/mol", (26, 97), 0.09148, 2.152)),
        (3, 25),
        1,
        zero_is_missing=True,
    ),
    Quantity(
        "haemoglobin",
        "Haemoglobin",
        "hb|hgb|ha?emoglobin",
        (Unit("g/dL", (10.5, 17)), Unit("g/L", (90, 170), 0.1), Unit("mmol/L", (7, 9.5), 1.611)),
        (2, 26),
        zero_is_missing=True,
    ),
    Quantity(
        "sodium",
        "Sodium",
        "(serum)?(na|sodium)",
        (Unit("mmol/L", (128, 148), spellings="mEq/L"),),
        (90, 200),
        zero_is_missing=True,
    ),
    Quantity(
        "potassium",
        "Potassium",
        "(serum)?(k|potassium)",
        (Unit("mmol/L", (3.4, 5.4), spellings="mEq/L"),),
        (1, 12),
        zero_is_missing=True,
    ),
    Quantity(
        "ejection_fraction",
        "Ejection fraction",
        "(lv)?(ef|ejectionfraction)(tte|echo)?",
        (Unit("%", (20, 75)), Unit("fraction", (0.2, 0.75), 100)),
        (3, 100),
        -1,
    ),
    Quantity(
        "cigarettes",
        "Cigarettes",
        "(cigs|cigarettes)(per|a)?day|cigs|cigpday",
        (Unit("a day", (0, 40)),),
        (0, 150),
        1,
    ),
    Quantity(
        "st_depression",
        "ST depression on exercise",
        "oldpeak|stdepression",
        (Unit("mm", (0, 3)),),
        (-10, 12),
        1,
    ),
    Quantity(
        "vessels",
        "Vessels on fluoroscopy",
        "caa?|(num|numberof)?majorvessels",
        (Unit("vessels", (0, 1.5)),),
        (0, 3),
        1,
    ),
    _condition("smoking", "Smoker", "(current)?(smoke[rs]?|smoking)(status)?|cursmoke|raucher"),
    _condition("diabetes", "Diabetes", "diabet(es|ic)(mellitus)?|dm|t2dm?"),
    _condition("hypertension", "Hypertension", "hypertensi(on|ve)|htn|hyp|high(bp|bloodpressure)"),
    _condition("stroke", "Previous stroke", "(prevalent|previous|prior)stroke"),
    _condition("family_history", "Family history", "fh|famhist|familyhistory", 1),
    _condition("pressure_treatment", "On blood pressure medicine", "bpmeds?|antihypertensives?", 0),
    _condition("high_sugar", "High fasting blood sugar", "fbs|(high)?fasting(bs|(blood)?sugar)"),
    _condition("exercise_angina", "Angina on exercise", "exa?ng|exercise(induced)?angina"),
    _condition("alcohol", "Drinks alcohol", "alco(hol)?", 0),
    _condition("active", "Physically active", "(physically)?active|phys(ical)?activity", -1),
    Quantity("chest_pain", "Chest pain type", "cp|chestpain(type)?"),
    Quantity("resting_ecg", "Resting ECG", "rest(ing)?(ecg|ekg|electrocardiographicresults)"),
    Quantity("st_slope", "ST slope at peak exercise", "(st)?slope|slp"),
    Quantity("thallium", "Thallium scan", "thall?|thallium"),
)
QUANTITIES = {quantity.key: quantity for quantity in _KNOWN}


def unit_key(text: str) -> str:
    """Equal for spellings of one unit: `µmol/L`, `umol_l`."""
    return header_words(text).replace(" ", "").replace("μ", "u")


def find_unit(quantity: Quantity, text: str) -> Unit | None:
    """The quantity's unit that `text` spells."""
    key = unit_key(text)
    return next((unit for unit in quantity.units if key in _unit_keys(unit)), None)


@lru_cache(maxsize=8192)
def recognise(name: str) -> tuple[tuple[Quantity, Unit | None], ...]:
    """The quantities that a header may name, each with the unit that the header states."""
    # A bracket may hold the unit, or only a remark.
    whole, bare = (
        re.sub(r"#\d+", "", unit_key(text)) for text in (name, re.split(_BRACKET, name)[0])
    )
    # What is left of the header without each unit that it might end in.
    stems = {key: whole.removesuffix(key) for key in _all_unit_keys() if whole.endswith(key)}
    exact: list[tuple[Quantity, Unit | None]] = []
    loose: list[tuple[Quantity, Unit | None]] = []
    for quantity in _KNOWN:
        names = re.compile(f"({quantity.names})(in)?")
        units = (find_unit(quantity, key) for key, stem in stems.items() if names.fullmatch(stem))
        stated = next(filter(None, units), None)
        if stated or names.fullmatch(whole):
            exact.append((quantity, stated))
        elif names.fullmatch(bare) and not _contradicts(name, quantity):
            loose.append((quantity, None))
    return tuple(exact or loose)


def _contradicts(name: str, quantity: Quantity) -> bool:
    if any(find_unit(quantity, text) for text in re.findall(_BRACKET, name)) or "=" in name:
        return False
    other_unit = quantity.units and re.search(_OTHER_UNIT, name)
    return bool(other_unit or re.search(_ANOTHER, header_words(name)))


def label_for(quantity: Quantity, name: str) -> str:
    """The quantity's label, with what the header adds to it: `SBP (standing)` is not any SBP."""
    remarks = re.findall(r"\b(?:fasting|random)\b", header_words(re.split(_BRACKET, name)[0]))
    remarks += [text.strip() for text in re.findall(_BRACKET, name)]
    remarks += re.findall(r"#\d+", name)
    said = unit_key(quantity.label)
    remarks = [r for r in remarks if unit_key(r) not in said and not find_unit(quantity, r)]
    return f"{quantity.label} ({', '.join(remarks)})" if remarks else quantity.label


@cache
def _unit_keys(unit: Unit) -> tuple[str, ...]:
    return tuple(unit_key(spelling) for spelling in [unit.name, *unit.spellings.split()])


@cache
def _all_unit_keys() -> tuple[str, ...]:
    units = (unit for quantity in _KNOWN for unit in quantity.units)
    return tuple(sorted({key for unit in units for key in _unit_keys(unit)}))
