"""The `notes` column of a batch, put together from stock phrases with no loop over rows."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import listed, tr, translated
from hfsdr_core.model.model import Model
from hfsdr_core.schema.derivation import UNITS
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.scoring.faults import Fault, fault_sentence
from hfsdr_core.scoring.lists.list_facts import Findings
from hfsdr_core.scoring.lists.worded_columns import finding_notes, screening_notes
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.review.decide import TOO_BLANK, UNFOUNDED
from hfsdr_core.scoring.scores import Scores, Status

_STEPS = 1000  # a range is given to a tenth of a percent, rounded outward
_MOST_BLANKS_NAMED = 10


class Notes:
    """Words each row's faults, naming the file's own columns so that a cell can be found."""

    def __init__(
        self, model: Model, matches: Sequence[Match], names: Sequence[str], decimal: str
    ) -> None:
        self._inputs, self._matches, self._names = model.card.inputs, matches, names
        self._faults = cache(self._fault_phrases)  # few of a wide model's inputs have any
        self._in_file = np.array(
            [
                each.column is not None or needed.optional
                for needed, each in zip(self._inputs, matches, strict=True)
            ]
        )
        absent = listed(
            (translated(model.measurements[at].shown) for at in np.flatnonzero(~self._in_file)),
            _MOST_BLANKS_NAMED,
        )
        everyone = tr("Blank for everyone: {names}.", names=absent)
        self._absent = _phrases([everyone * bool(absent)])
        percents = [f"{step / _STEPS:.1%}".replace(".", decimal) for step in range(_STEPS + 1)]
        # The sentence is cut where its second figure goes, so that each half has few forms.
        ranged = tr("The risk could be {low} to {high}.", low="\0", high="\0")
        before, between, after = ranged.split("\0")
        self._from = pa.array(["", *(before + text + between for text in percents)])
        self._to = _phrases([text + after for text in percents])
        self._measure = _phrases(
            [
                tr("To decide, measure {name}.", name=translated(each.shown))
                for each in model.measurements
            ]
        )
        self._blanks = _phrases(
            [tr("{count} measurements are blank.", count=n) for n in range(len(matches) + 1)]
        )
        self._lapsed = _phrases(
            [
                tr("{name} counts as not known.", name=translated(each.shown))
                for each in model.measurements
            ]
        )
        self._too_blank = _phrases([TOO_BLANK.short])
        self._unfounded = _phrases([UNFOUNDED.short])

    def of(self, scores: Scores, findings: Findings) -> pa.DictionaryArray:
        noted = scores.statuses != Status.OK.value
        rows = np.flatnonzero(noted)
        faults, imputed = scores.faults[rows], scores.statuses[rows] == Status.IMPUTED.value
        # What is wrong comes before what is blank, and is the whole reason for giving no risk.
        blank = faults == Fault.BLANK.value
        faults[blank] = Fault.NONE
        for place, doubted in findings.doubted.items():
            blank[:, place] &= ~doubted[rows]
        lapsed = []  # Their cells are filled in, so they are not called blank.
        for place, flags in findings.lapsed.items():
            own = blank[:, place] & flags[rows]
            blank[:, place] &= ~own
            lapsed.append(_pick(self._lapsed, np.where(own, place, -1)))
        counted_blank = imputed | scores.too_blank[rows]
        blank &= counted_blank[:, None] & self._in_file
        blanks = blank.sum(axis=1)
        summed_up = blanks > _MOST_BLANKS_NAMED
        blank[summed_up] = False

        def each_input(found: Integers) -> list[pa.StringArray]:
            return [self._faults(at).take(found[:, at]) for at in np.flatnonzero(found.any(axis=0))]

        def steps(ends: Floats) -> Integers:
            return np.where(imputed, ends, -1).astype(int)

        # These two are the whole note of a patient with no fault.
        found, screened = finding_notes(scores), screening_notes(scores)
        parts = [
            found.dictionary.take(found.indices.take(rows)),
            _pick(self._too_blank, scores.too_blank[rows] - 1),
            *each_input(faults),
            *each_input(blank * np.int8(Fault.BLANK)),
            *lapsed,
            _pick(self._blanks, np.where(summed_up, blanks, -1)),
            _pick(self._absent, counted_blank - 1),
            _pick(self._unfounded, scores.unfounded[rows] - 1),
            _pick(self._from, steps(np.floor(_STEPS * scores.low[rows]))),
            _pick(self._to, steps(np.ceil(_STEPS * scores.high[rows]))),
            _pick(self._measure, scores.to_measure[rows]),
            screened.dictionary.take(screened.indices.take(rows)),
        ]
        pairs = (
            found.indices.to_numpy() * np.int32(len(screened.dictionary))
            + screened.indices.to_numpy()
        )
        others = pa.array(pairs).dictionary_encode()
        firsts, lasts = np.divmod(others.dictionary.to_numpy(), len(screened.dictionary))
        stock = _joined([found.dictionary.take(firsts), screened.dictionary.take(lasts)])
        places = others.indices.to_numpy().copy()
        places[rows] = len(stock) + np.arange(len(rows))
        return pa.DictionaryArray.from_arrays(places, pa.concat_arrays([stock, _joined(parts)]))

    def _fault_phrases(self, place: int) -> pa.StringArray:
        needed, match = self._inputs[place], self._matches[place]
        label, headers = translated(needed.measurement.shown), match.headers(self._names)
        named = f"{label} ({listed(headers)})" if headers else label
        if len(headers) == 1 and f" {header_words(label)} " in f" {header_words(headers[0])} ":
            named = headers[0]
        unit = UNITS.get(match.derivation.formula) if match.derivation else match.unit
        said = {fault: fault_sentence(needed, fault, named, unit) for fault in Fault}
        phrases = {fault: sentence and f"{sentence} " for fault, sentence in said.items()}
        if match.derivation:
            wrong = (
                tr("{name} cannot be worked out: check {columns}.", name=label, columns=headers)
                + " "
            )
            phrases |= dict.fromkeys((Fault.UNREADABLE, Fault.UNKNOWN), wrong)
        return pa.array(phrases.values(), pa.string())


def _joined(parts: list[pa.StringArray]) -> pa.StringArray:
    return pc.ascii_rtrim(pc.binary_join_element_wise(*parts, ""), " ")


def _phrases(texts: list[str]) -> pa.StringArray:
    return pa.array(["", *(text and f"{text} " for text in texts)])


def _pick(phrases: pa.StringArray, places: Integers) -> pa.StringArray:
    """Return the phrase at each place, and nothing for -1."""
    return phrases.take(places + 1)
