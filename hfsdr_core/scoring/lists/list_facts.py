"""What a list says of its patients beside their model's inputs, for the review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import marked, tr
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.inputs import INPUTS, WORSE_WHEN_LOW
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.lists.departures import Departures
from hfsdr_core.scoring.lists.list_dates import (
    Calendar,
    Lapse,
    current_readings,
    reading_dates,
)
from hfsdr_core.scoring.lists.open_list import OpenList, trained_flow
from hfsdr_core.scoring.lists.other_columns import (
    disease_dates,
    may_have,
    other_readings,
    stray_diseases,
)
from hfsdr_core.scoring.lists.phrases import in_doubt
from hfsdr_core.scoring.matching.match import Match, all_parts
from hfsdr_core.scoring.matching.working_out import ColumnAt, read_input
from hfsdr_core.scoring.review.facts import Facts, asked_for, read_by_rules
from hfsdr_core.scoring.review.reasons import Reason, Review, doubtful, outdated, unreadable
from hfsdr_core.tables.derived.groups import Listing
from hfsdr_core.tables.plan import USUAL_WITHIN_DAYS
from hfsdr_core.tables.records.mentions import Says, Subject

# Between these an albumin ratio is normal in mg/g, and raised in mg/mmol.
_EITHER_WAY = 3, 30
_NO_UNIT = Reason(
    Review.CHECK,
    marked("The urine albumin ratio has no unit."),
    marked("It is normal in mg/g, and raised in mg/mmol. Put the unit in the column's header."),
)
_HAD_IT = marked("Has already had what the model predicts: {name}.")
_TOO_LATE = marked("{name} was measured after the date of prediction.")


@dataclass(frozen=True, eq=False)
class Findings:
    """What a batch says for the review, and why inputs are blank whose cells are not."""

    facts: Facts
    lapses: frozenset[Reason]  # those of its reasons that a new reading would settle
    lapsed: dict[int, Flags]  # by the input's place: its reading is too old, or too late
    doubted: dict[int, Flags]  # by the input's place: a phrase leaves it in doubt


class ListFacts:
    """Reads all else that a list says, given a match for each of `asked_for`."""

    def __init__(self, opened: OpenList, matches: Sequence[Match], order: DateOrder | None) -> None:
        self._model, stream, cells = opened.finder.model, opened.stream, opened.finder.cells
        self._asked = list(zip(asked_for(self._model), matches, strict=False))
        self._others = list(other_readings(opened, matches))
        taken = (*self._asked, *self._others)
        parts = [pair for needed, match in taken for pair in match.parts(needed.measurement)]
        start = cells.visit if cells else None
        for _, match in parts:  # The date that ages are worked out on may have been chosen by hand.
            if (
                match.derivation
                and match.derivation.formula is Formula.AGE
                and not opened.plan.start
            ):
                start = match.sources[-1].column
        # A column that holds both pressures stands for either, and not for its raw text.
        readings = {
            match.column: part
            for part, match in parts[::-1]
            if match.column is not None and (not match.derivation or match.is_pressure)
        }
        self._calendar = Calendar(stream, start, order)
        self.dates = reading_dates(stream, readings, start)
        self._fell_ill, self._strays = list[int](), list[tuple[int, str]]()
        if self._model.equation:
            # A column that was proposed, and that the user turned down, is no stray.
            proposed = all_parts(self._model, opened.finder.matches()).values()
            used = {match.column for match in (*proposed, *(match for _, match in parts))}
            self._fell_ill, self._strays = disease_dates(stream), list(stray_diseases(opened, used))
        self.within_days = opened.plan.reading_age or USUAL_WITHIN_DAYS
        self._departures = Departures(self._model, stream, readings, self._calendar)
        self._names, self._grouping = stream.names, opened.plan.grouping
        self._outcome = trained_flow(self._model).outcome_group
        lists = cells.lists if cells and self._outcome else ()
        self._diagnoses = [at for at, _, subject in lists if subject == Subject.DIAGNOSES]

    def sentences(self) -> Iterator[str]:
        """Say which columns were read so, as no line of the matching shows them."""
        if read := self._departures.read:
            yield tr("Who has died or left is read from {columns:quoted}.", columns=read)
        if unread := self._departures.unread:
            yield tr(
                "The cells of {columns:quoted} are not understood, so patients who have died or "
                "left may be listed.",
                columns=unread,
            )
        if others := [name for _, match in self._others for name in match.headers(self._names)]:
            yield tr(
                "Readings are also taken from {columns:quoted}. Of several, the worst counts.",
                columns=list(dict.fromkeys(others)),
            )
        if self._fell_ill:
            columns = [self._names[at] for at in self._fell_ill]
            yield tr("A date in {columns:quoted} counts as known disease.", columns=columns)
        if strays := [self._names[at] for at in sorted({at for at, _ in self._strays})]:
            yield tr(
                "Diseases are named in {columns:quoted} too, so those patients are to be checked.",
                columns=strays,
            )
        if self.dates:
            columns = [self._names[at] for at in sorted({*self.dates.values()})]
            yield tr("The age of each reading is read from {columns:quoted}.", columns=columns)

    def current(self, column_at: ColumnAt) -> tuple[ColumnAt, dict[int, Lapse]]:
        """Return a batch's columns without the readings that do not count, and which those are."""
        return current_readings(self.dates, self.within_days, self._calendar, column_at)

    def of(
        self, column_at: ColumnAt, lapses: dict[int, Lapse], inputs: Floats, sound: Flags
    ) -> Findings:
        """Read a batch's `sound` rows, given their (rows, inputs) values."""
        values: dict[str, Floats] = {}
        reasons, of_lapses = self._departures.reasons(column_at), dict[Reason, Flags]()
        reasons |= self._earlier_events(column_at)
        lapsed, doubted = dict[int, Flags](), dict[int, Flags]()
        for place, (needed, match) in enumerate(self._asked):
            measurement, is_input = needed.measurement, place < inputs.shape[1]
            name = plain_name(measurement)
            if match.column is None:
                continue
            if is_input:
                read = inputs[:, place]
            elif measurement.name in read_by_rules(self._model):
                read = values[measurement.name] = _beside(needed, match, column_at, reasons)
            else:
                continue
            if (doubt := in_doubt(match, read, column_at)) is not None:
                reasons[doubtful(name)] = doubt
                doubted |= {place: doubt} if is_input else {}
            columns = {each.column for _, each in match.parts(measurement)}
            sources = [lapse for at, lapse in lapses.items() if at in columns]
            if is_input and sources:
                old = np.any([each.old for each in sources], axis=0) & np.isnan(read)
                late = np.any([each.late for each in sources], axis=0) & np.isnan(read)
                lapsed[place] = old | late
                if not needed.optional:
                    of_lapses |= {
                        outdated(name): old,
                        Reason(Review.CHECK, _TOO_LATE, "", name): late,
                    }
        for needed, match in self._others:
            name, read = needed.measurement.name, _beside(needed, match, column_at, {})
            worst = np.fmin if name in WORSE_WHEN_LOW else np.fmax
            values[name] = worst(values.get(name, read), read)
        for at in self._fell_ill:
            days = self._calendar.days(at, column_at).take(column_at(at).codes)
            is_ill = days <= self._calendar.of_prediction(column_at)
            values["known_cvd"] = np.where(is_ill, 1, values.get("known_cvd", np.nan))
        known = dict(zip((each.name for each in self._model.measurements), inputs.T, strict=True))
        for at, name in self._strays:
            doubt = may_have(name, column_at(at), self._grouping)
            doubt &= (known.get(name, np.nan) != 1) & (values.get(name, np.nan) != 1)
            reason = doubtful(plain_name(INPUTS[name].measurement))
            reasons[reason] = reasons.get(reason, False) | doubt
        for read in values.values():
            read[~sound] = np.nan
        reasons = {each: flags & sound for each, flags in (reasons | of_lapses).items()}
        return Findings(Facts(values, reasons), frozenset(of_lapses), lapsed, doubted)

    def _earlier_events(self, column_at: ColumnAt) -> dict[Reason, Flags]:
        """Flag those who are in the model's outcome group already, as none of its patients was."""
        if not (self._outcome and self._diagnoses):
            return {}
        lists = (Listing(column_at(at), Subject.DIAGNOSES) for at in self._diagnoses)
        said = np.max([each.says(self._outcome, self._grouping) for each in lists], axis=0)
        name, surely = self._grouping.shown(self._outcome), said == Says.YES
        had_it = Reason(Review.KNOWN_DISEASE, _HAD_IT, name=name)
        return {had_it: surely, doubtful(name): (said != Says.NO) & ~surely}


def _beside(
    needed: Input, match: Match, column_at: ColumnAt, reasons: dict[Reason, Flags]
) -> Floats:
    """Return a measurement that only the review takes, and add any `reasons` to check it."""
    measurement, (column, cells) = needed.measurement, read_input(needed, match, column_at)
    read = cells.usable.take(column.codes)
    # Laboratories write 0 for a test that was not done.
    if (bad := cells.bad & (cells.values != 0)).any():
        reasons[unreadable(plain_name(measurement))] = bad.take(column.codes)
    is_settled = match.unit or match.confirmed or column.name == measurement.name
    if measurement.quantity == "uacr" and not is_settled:
        bare = ~np.isnan(column.numbers).take(column.codes)
        reasons[_NO_UNIT] = bare & (read > _EITHER_WAY[0]) & (read < _EITHER_WAY[1])
    return read
