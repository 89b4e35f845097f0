"""Where a file holds each of a model's inputs, and how they are written there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hfsdr_core.language import marked, translated
from hfsdr_core.model.equations.inputs import INPUTS, REGION
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Severity, Step, Topic, Unanswered
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.schema.spelling import category_key
from hfsdr_core.schema.units import units_of
from hfsdr_core.schema.vocabulary import recognise

_MOST_LEVELS_IN_A_HEADING = 8


def matching_topic(
    code: str, cause: str | tuple[str, str], remedy: str = "", option: str = ""
) -> Topic:
    """Return a stop whose answers change the matches, even that which says they are right."""
    return Topic(code, Severity.STOP, cause, remedy, option, Step.MATCHING, accept=None)


SAME_COLUMN = matching_topic(
    "list-same-column",
    marked("{first} and {second} are taken from the same column."),
    marked("Give each a column of its own."),
)


@dataclass(frozen=True)
class Match:
    """Where a file holds an input, or one of the sources that an input is worked out from."""

    column: int | None  # None leaves it blank for every patient; if derived, the first source's
    unit: str | None = None  # None for the model's own
    confirmed: bool = False  # the user stated the unit or the blank, so it is not questioned
    words: tuple[tuple[str, str], ...] = ()  # (theirs, ours), with "" for a blank
    loss_accepted: bool = False  # rows that cannot be read go unscored, however many they are
    order: DateOrder | None = None  # of dates; None for that which they show
    derivation: Derivation | None = None
    sources: tuple["Match", ...] = ()  # one for each source of the derivation
    recalled: bool = False  # the unit was stated for an earlier list, and may have changed since

    @classmethod
    def derived(cls, derivation: Derivation, sources: Sequence["Match"]) -> "Match":
        """Return the match of an input that is worked out. It is blank if a source is missing."""
        answers = sources[: len(derivation.answers)]
        column = None if any(each.column is None for each in answers) else answers[0].column
        return cls(column, derivation=derivation, sources=tuple(sources))

    @property
    def is_pressure(self) -> bool:
        """Tell whether it is one figure of pairs such as 138/84."""
        way = self.derivation
        return bool(way and way.formula in (Formula.SYSTOLIC, Formula.DIASTOLIC))

    def parts(self, measurement: Measurement) -> Iterator[tuple[Measurement, "Match"]]:
        """Yield this match with its measurement, and then those of all its sources."""
        yield measurement, self
        if self.derivation:
            for source, match in zip(self.derivation.sources, self.sources, strict=True):
                yield from match.parts(source)

    def headers(self, names: Sequence[str]) -> tuple[str, ...]:
        """Return the names of the file's columns that it is taken from."""
        if self.column is None or not self.sources:
            return () if self.column is None else (names[self.column],)
        return tuple(dict.fromkeys(name for each in self.sources for name in each.headers(names)))

    def with_words(self, words: Sequence[tuple[str, str]]) -> "Match":
        """Return the match with these (theirs, ours) words in place of any for the same."""
        pairs = {category_key(theirs): (theirs, ours) for theirs, ours in (*self.words, *words)}
        return replace(self, words=tuple(pairs.values()))


def all_parts(model: Model, matches: Sequence[Match]) -> dict[Measurement, Match]:
    """Return the match of each input, followed by those of its sources, each of them once."""
    pairs = zip(model.measurements, matches, strict=True)
    return {part: own for measurement, match in pairs for part, own in match.parts(measurement)}


def rematched(
    model: Model, matches: Sequence[Match], measurement: Measurement, new: Match
) -> list[Match]:
    """Return the matches with one part changed, wherever it is an input or a source."""

    def changed(own: Measurement, match: Match) -> Match:
        if own.name == measurement.name and own == measurement:
            return new
        if match.derivation is None:
            return match
        sources = list(map(changed, match.derivation.sources, match.sources))
        return replace(
            match, column=Match.derived(match.derivation, sources).column, sources=tuple(sources)
        )

    return list(map(changed, model.measurements, matches))


def unmatched(model: Model, matches: Sequence[Match]) -> list[Measurement]:
    """Return the inputs that have no column, unless they are optional or meant to be blank."""
    return [
        needed.measurement
        for needed, match in zip(model.card.inputs, matches, strict=True)
        if match.column is None
        and not needed.optional
        and not any(
            each.confirmed and each.column is None for _, each in match.parts(needed.measurement)
        )
    ]


def template_heading(measurement: Measurement) -> str:
    """Return a header that says what to type under it, and that `ColumnFinder` reads back."""
    levels, units = measurement.levels, units_of(measurement)
    if 0 < len(levels) <= _MOST_LEVELS_IN_A_HEADING:
        return f"{measurement.name} [{' / '.join(level.shown for level in levels)}]"
    names_its_unit = any(unit for _, unit in recognise(measurement.name))
    return f"{measurement.name} [{units[0]}]" if units and not names_its_unit else measurement.name


def training_columns(model: Model) -> list[str]:
    """Return every column of the table that the model was trained on."""
    if model.equation:  # the other equations' inputs, so that one script may serve them all
        # A region that contradicts the one in the address must not be passed over.
        return [*INPUTS] if model.equation.region else [*INPUTS, REGION]
    study = model.card.study
    left_out = (name for name, _ in study.flow.columns_left_out)
    return list(dict.fromkeys([*study.measurements, *left_out, *model.card.outcome.columns]))


def check_distinct(model: Model, matches: Sequence[Match]) -> None:
    """Refuse one column for two inputs, which is a slip of the hand."""
    takers: dict[int, Measurement] = {}
    for measurement, match in zip(model.measurements, matches, strict=True):
        if match.column is not None and match.derivation is None:
            first = takers.setdefault(match.column, measurement)
            if first is not measurement:
                one, other = translated(first.shown), translated(measurement.shown)
                raise Unanswered(SAME_COLUMN.ask(first=one, second=other))
