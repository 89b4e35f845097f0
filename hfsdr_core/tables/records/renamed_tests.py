"""A test that has been renamed: its results stop under one name and go on under another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations

import numpy as np

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Question, Severity, Step, Topic, typed
from hfsdr_core.schema.dates import date_text
from hfsdr_core.schema.terms import header_words, says
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.records.lab_tests import LabTest, conversion
from hfsdr_core.tables.records.readings import Readings
from hfsdr_core.tables.records.times import DAY, EARLIEST

RENAMED = Topic(
    "join-renamed-test",
    Severity.NOTE,
    marked("{old:quoted} goes on as {column:quoted} from {date}, so they are taken as one test."),
    step=Step.FILES,
)
PERHAPS_RENAMED = Topic(
    "join-perhaps-renamed",
    Severity.STOP,
    marked(
        "The results of {old:quoted} end on {date}, just as those of {column:quoted} begin, and "
        "they are alike. If it is one test under two names, its latest results would be missed."
    ),
    marked("Say whether they are one test."),
    step=Step.FILES,
    accept=marked("They are different tests"),
)
# With fewer results, two tests may follow each other by chance.
_FEWEST_RESULTS = 10
_ALIKE = 0.25  # the medians of one test differ by less than this share
_MOST_TESTS = 300


@dataclass(frozen=True)
class _Run:
    test: LabTest
    first: int
    last: int
    results: int
    unit: str
    median: float


def with_renamed(
    tests: Sequence[LabTest], readings: Readings, plan: Plan
) -> tuple[list[LabTest], list[Question]]:
    """Make one of two tests whose names show them to be one, and ask about any others."""
    tests, findings = list(tests), []
    runs = sorted(filter(None, (_run(each, readings) for each in tests)), key=lambda r: -r.results)
    for old, new in _successions(runs[:_MOST_TESTS], readings):
        if old.test not in tests or new.test not in tests:
            continue
        before, after = old.test, new.test
        if _are_named_alike(before, after):
            tests.remove(before)
            entries, keys = (*before.entries, *after.entries), before.keys | after.keys
            kept = before if before.quantity and not after.quantity else after
            tests[tests.index(after)] = replace(kept, entries=entries, keys=keys)
            findings.append(
                RENAMED.ask(after.name, old=before.name, date=date_text(new.first // DAY))
            )
        elif not (before.quantity and after.quantity):
            answer, date = _as_one(before.name, after.name), date_text(old.last // DAY)
            if not PERHAPS_RENAMED.is_accepted(plan.accepted, after.name):
                findings.append(
                    PERHAPS_RENAMED.ask(after.name, [answer], old=before.name, date=date)
                )
    return tests, findings


def _run(test: LabTest, readings: Readings) -> _Run | None:
    records, entries = readings.records, list(test.entries)
    numbers = readings.numbers_of(entries)
    numbers, count = numbers[~np.isnan(numbers)], int(records.counts[entries].sum())
    if count < _FEWEST_RESULTS or not len(numbers):
        return None
    first, last = int(records.first[entries].min()), int(records.last[entries].max())
    return _Run(test, first, last, count, readings.usual_unit(test), float(np.median(numbers)))


def _successions(runs: Sequence[_Run], readings: Readings) -> Iterator[tuple[_Run, _Run]]:
    """Yield each pair of tests with like results, of which the second takes over from the first."""
    latest = cache(readings.latest_times)
    for old, new in permutations(sorted(runs, key=lambda run: run.first), 2):
        if old.test.quantity and new.test.quantity and old.test.quantity is not new.test.quantity:
            continue
        if says("other_specimen", " ".join(_words_of(old.test) ^ _words_of(new.test))):
            continue
        factor, offset = conversion(old.test.quantity or new.test.quantity, old.unit, new.unit)
        if not abs(old.median * factor + offset - new.median) <= _ALIKE * abs(new.median):
            continue
        named_alike = _are_named_alike(old.test, new.test)
        # A gap that would hold so many results at their usual rate is no change of name.
        usual_gap = (old.last - old.first + new.last - new.first) / (old.results + new.results)
        close = new.first - old.last <= _FEWEST_RESULTS * usual_gap + DAY
        if old.first < new.first >= old.last and (close or named_alike):
            yield old, new
        elif named_alike and old.last < new.last:
            # Where sites changed over at different times, each patient's own results show it.
            before, after = latest(old.test), latest(new.test)
            both = (before > EARLIEST) & (after > EARLIEST)
            if both.sum() >= _FEWEST_RESULTS and (after > before)[both].all():
                yield old, new


def _are_named_alike(one: LabTest, other: LabTest) -> bool:
    if one.quantity and other.quantity:
        return one.quantity is other.quantity
    shorter, longer = sorted(map(_words_of, (one, other)), key=len)
    return shorter < longer


def _words_of(test: LabTest) -> set[str]:
    return set(header_words(test.name).split())


def _as_one(old: str, new: str) -> Answer:
    def change(plan: Plan) -> Plan:
        return replace(plan, grouping=plan.grouping.with_group(new, (old, new)))

    return Answer(tr("They are one test"), typed(["--group", f"{new}={old},{new}"]), change)
