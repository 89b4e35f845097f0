"""Countries: the equation made for each, its regions, and the units that its laboratories use."""

from dataclasses import dataclass
from functools import cache

from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.language import language, marked, translated
from hfsdr_core.local_forms import country_name
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.schema.spelling import find_name

_BLOOD_TESTS = ("cholesterol", "hdl", "ldl", "triglycerides", "glucose")
_CHEMISTRY = {
    "mass": dict.fromkeys(_BLOOD_TESTS, "mg/dL") | {"creatinine": "mg/dL", "uacr": "mg/g"},
    "molar": dict.fromkeys(_BLOOD_TESTS, "mmol/L") | {"creatinine": "µmol/L", "uacr": "mg/mmol"},
}
# Where the national guideline names a tool that HFSDR lacks (NICE NG238, 1.1.7 to 1.1.11).
_CAUTIONS = {
    "GBR": marked("In the UK, NICE names QRISK3, which HFSDR does not have. Its risks differ.")
}


@dataclass(frozen=True)
class Country:
    code: str  # ISO 3166-1 alpha-3
    name: str
    equation: str  # the name of the one to propose
    regions: dict[str, str]  # by the equation's table; empty where it has none for the country
    units: dict[str, str]  # the usual ones, by the key of the quantity
    other_names: tuple[str, ...] = ()  # and those of its parts, such as England

    @property
    def shown(self) -> str:
        """Return its name in the user's language."""
        local = language() != ENGLISH and country_name(self.code, language())
        return local or translated(self.name)

    @property
    def caution(self) -> str:
        """Return what must be said of any built-in equation in this country, if anything."""
        return translated(_CAUTIONS.get(self.code, ""))

    def region_for(self, equation: Equation) -> str:
        return self.regions.get(equation.table, "")

    def localised(self, equation: Equation) -> Equation:
        """Return the equation for this country's region, where it has one."""
        return equation.in_region(self.region_for(equation))


# For a clinic whose country has no region in any equation. The form asks for the nearest.
ELSEWHERE = Country("", marked("Somewhere else"), "who-lab", {}, _CHEMISTRY["molar"])


@cache
def countries() -> tuple[Country, ...]:
    """Return every country, in the order of their names."""
    return tuple(
        Country(
            code=row["code"],
            name=row["name"],
            equation=row["equation"],
            regions={table: row[table] for table in ("score2", "who")},
            units=_units(row),
            other_names=tuple(filter(None, row["other_names"].split("|"))),
        )
        for row in read_rows("countries")
    )


def find_country(text: str) -> Country | None:
    """Return the country of this name or code."""
    named = {
        name: each for each in countries() for name in (each.code, each.name, *each.other_names)
    }
    place = find_name(text, list(named))
    return None if place is None else list(named.values())[place]


def _units(row: dict[str, str]) -> dict[str, str]:
    weight, height = ("lb", "in") if row["code"] == "USA" else ("kg", "cm")
    return _CHEMISTRY[row["chemistry"]] | {
        "hba1c": row["hba1c"],
        "weight": weight,
        "height": height,
    }
