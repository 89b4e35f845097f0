"""The fields of FHIR R4's resources that say who a patient is, and what is recorded of them."""

from collections.abc import Iterator, Mapping

import msgspec

from hfsdr_core.schema.coding.coded_results import smoking_of_code
from hfsdr_core.schema.terms import meaning
from hfsdr_core.tables.reading.exports.sheets import COMPLETED, STOPPED, SUSPECTED, VOID, race_of

# Of several codings of one thing, the first in one of these systems is taken, in this order.
_SYSTEMS = ("loinc", "icd-10", "icd10", "snomed", "icd-9", "icpc", "atc", "rxnorm")
_STATUSES = {
    **dict.fromkeys(("entered-in-error", "cancelled", "refuted", "declined", "draft"), VOID),
    **dict.fromkeys(("registered", "preliminary", "intended", "preparation"), VOID),  # not yet so
    **dict.fromkeys(("not-done", "not-taken"), VOID),
    **dict.fromkeys(("unconfirmed", "provisional", "differential"), SUSPECTED),
    **dict.fromkeys(("stopped", "on-hold"), STOPPED),
}
_SMOKING = ("never_smoker", "former_smoker", "current_smoker")
Row = tuple[str, ...]  # the cells of a sheet of records, after the patient's


class _Element(msgspec.Struct, rename="camel", frozen=True):
    """Any part of a resource. Fields that are not named here are passed over."""


class Coding(_Element, frozen=True):
    system: str = ""
    code: str = ""
    display: str = ""


class Concept(_Element, frozen=True):
    coding: tuple[Coding, ...] = ()
    text: str = ""

    @property
    def cells(self) -> Row:
        """Return its system, its code and its words."""
        known = (each for name in _SYSTEMS for each in self.coding if name in each.system.lower())
        best = self.coding[0] if len(self.coding) == 1 else next(known, None)
        best = best or next(iter(self.coding), Coding())
        others = (each.display for each in self.coding if each.display)
        return best.system, best.code, best.display or self.text or next(others, "")


class Identifier(_Element, frozen=True):
    system: str = ""
    value: str = ""

    @property
    def search(self) -> str:
        """Return the conditional reference that finds a patient by it."""
        return f"Patient?identifier={self.system}|{self.value}" if self.value else ""


class Reference(_Element, frozen=True):
    reference: str = ""
    identifier: Identifier = Identifier()
    display: str = ""


class Period(_Element, frozen=True):
    start: str = ""
    end: str = ""


class Quantity(_Element, frozen=True):
    value: float | None = None
    comparator: str = ""
    unit: str = ""
    code: str = ""


class Resource(_Element, frozen=True):
    resource_type: str = ""
    id: str = ""


class Medication(Resource, frozen=True):
    code: Concept = Concept()


class Name(_Element, frozen=True):
    text: str = ""
    family: str = ""
    given: tuple[str | None, ...] = ()


class Link(_Element, frozen=True):
    other: Reference = Reference()
    type: str = ""


class Extension(_Element, frozen=True):
    url: str = ""
    value_coding: Coding = Coding()
    extension: tuple["Extension", ...] = ()


class Patient(Resource, frozen=True):
    active: bool = True
    identifier: tuple[Identifier, ...] = ()
    name: tuple[Name, ...] = ()
    gender: str = ""
    birth_date: str = ""
    deceased_date_time: str = ""
    deceased_boolean: bool = False
    link: tuple[Link, ...] = ()
    extension: tuple[Extension, ...] = ()

    @property
    def cells(self) -> dict[str, str]:
        """Return its row of the sheet of patients, by header."""
        name = next(iter(self.name), Name())
        race = (each for own in self.extension if "core-race" in own.url for each in own.extension)
        return {
            "name": name.text or " ".join(filter(None, (*name.given, name.family))),
            "birth_date": self.birth_date,
            "sex": self.gender if self.gender in ("male", "female") else "",
            "race": race_of(next(race, Extension()).value_coding.display),
            "registration_status": "" if self.active else "inactive",
            "death_date": self.deceased_date_time[:10] or "deceased" * self.deceased_boolean,
        }


class Result(_Element, frozen=True):
    code: Concept = Concept()
    value_quantity: Quantity = Quantity()
    value_codeable_concept: Concept | None = None
    value_string: str = ""
    value_integer: int | None = None
    value_boolean: bool | None = None

    @property
    def value(self) -> str:
        if self.value_quantity.value is not None:
            return f"{self.value_quantity.comparator}{self.value_quantity.value:.10g}"
        if self.value_codeable_concept:
            _, code, words = self.value_codeable_concept.cells
            is_plain = meaning(words, _SMOKING) or not smoking_of_code(code)
            return words if words and is_plain else code
        if self.value_boolean is not None:
            return "yes" if self.value_boolean else "no"
        return self.value_string if self.value_integer is None else str(self.value_integer)


class Record(Result, frozen=True):
    """What resources about a patient have in common."""

    subject: Reference = Reference()
    status: str = ""

    def rows(self, medications: Mapping[str, Concept]) -> Iterator[Row]:
        """Yield its rows. `medications` are the export's, by each reference to them."""
        raise NotImplementedError


class Observation(Record, frozen=True):
    effective_date_time: str = ""
    effective_instant: str = ""
    effective_period: Period = Period()
    issued: str = ""
    component: tuple[Result, ...] = ()

    def rows(self, medications: Mapping[str, Concept]) -> Iterator[Row]:
        time = self.effective_date_time or self.effective_instant
        time = time or self.effective_period.end or self.effective_period.start or self.issued
        for result in (self, *self.component):
            if value := result.value:
                unit = result.value_quantity.code or result.value_quantity.unit
                yield time, *result.code.cells, value, unit, _STATUSES.get(self.status, "")


class Condition(Record, frozen=True):
    verification_status: Concept = Concept()
    onset_date_time: str = ""
    onset_period: Period = Period()
    recorded_date: str = ""

    def rows(self, medications: Mapping[str, Concept]) -> Iterator[Row]:
        time = self.onset_date_time or self.onset_period.start or self.recorded_date
        known = (_STATUSES.get(each.code, "") for each in self.verification_status.coding)
        yield time, *self.code.cells, next(filter(None, known), "")


class Procedure(Record, frozen=True):
    performed_date_time: str = ""
    performed_period: Period = Period()

    def rows(self, medications: Mapping[str, Concept]) -> Iterator[Row]:
        time = self.performed_date_time or self.performed_period.start
        yield time, *self.code.cells, _STATUSES.get(self.status, "")


class Supply(_Element, frozen=True):
    validity_period: Period = Period()


class DrugRecord(Record, frozen=True):
    """A request for a drug, a statement that it is taken, or its dispensing."""

    intent: str = ""
    do_not_perform: bool = False
    medication_codeable_concept: Concept | None = None
    medication_reference: Reference = Reference()
    contained: tuple[msgspec.Raw, ...] = ()
    authored_on: str = ""
    dispense_request: Supply = Supply()
    effective_date_time: str = ""
    effective_period: Period = Period()
    date_asserted: str = ""
    when_handed_over: str = ""

    def rows(self, medications: Mapping[str, Concept]) -> Iterator[Row]:
        valid, taken = self.dispense_request.validity_period, self.effective_period
        time = self.authored_on or valid.start or self.effective_date_time or taken.start
        # Only an active drug goes on when it has no end.
        status = "" if self.status == "active" else _STATUSES.get(self.status, COMPLETED)
        if self.do_not_perform or self.intent in ("proposal", "option"):
            status = VOID
        time = time or self.when_handed_over or self.date_asserted
        yield time, *self._drug(medications).cells, valid.end or taken.end, status

    def _drug(self, medications: Mapping[str, Concept]) -> Concept:
        if self.medication_codeable_concept:
            return self.medication_codeable_concept
        reference = self.medication_reference.reference
        for text in self.contained:
            if reference == f"#{msgspec.json.decode(text, type=Resource).id}":
                return msgspec.json.decode(text, type=Medication).code
        unknown = Concept(
            (Coding("urn:ietf:rfc:3986", reference),), self.medication_reference.display
        )
        return medications.get(local_reference(reference), unknown)


def local_reference(reference: str) -> str:
    """Return `Patient/7` for any version of it on any server, and a URN as it is."""
    if reference.count("/") < 2:
        return reference
    return "/".join(reference.partition("/_history/")[0].split("/")[-2:])
