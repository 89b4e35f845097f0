"""Which columns record follow-up: its length, its first and last dates, and deaths."""

import re
from collections.abc import Iterable

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.schema.dates import read_dates
from hfsdr_core.schema.durations import time_unit, time_unit_in
from hfsdr_core.schema.headers import names_date
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.reading.column import Column

_FOLLOW_UP = re.compile(
    r"follow|\bf ?u ?(p|t|time|d|m|y|days?|mo\w*|y\w*rs?)?\b|\bsurv(ival|time|days|months|years)?\b"
    r"|\bcensor|\b(tte|os|pfs|dfs|rfs|efs|lenfol|pyrs|pyears)\b|\bperson (time|years|months|days)"
    r"|\bat risk\b|\bobs(erv\w*)? ?(time|period|days|months|years)|\b(under|of) observation"
    r"|\b(days|months|years|time) (observed|(in|on) study)|\bt ?2 ?(ev|death)"
    r"|\b(time|days|weeks|months|years) ?(to|until|till|2) ?(first )?(event|death|outcome|last|end)"
    r"|beobacht|uberleben|verlaufsdauer|suivi|survie|seguim|supervivencia|sobrevida|sopravviv"
    r"|acompanhamento|osservazione|opvolg|uppfoljn|obserwacj|takip|наблюдени|随访|生存时间|観察期間"
)
_TIME = r"times?|zeit|temps|tiempo|tempo|tijd|время|时间"
_LENGTH = r"duration|dauer|duree|duracion|duracao|durata|length|period|t"
_FILLER = r"in|of|en|de|to|until|till|bis|zum|hasta|first|total|study|elapsed|event|outcome|\d+"
_BEFOREHAND = re.compile(
    r"\b(fam\w*|fh|father|mother|parent\w*|sibling|history|prior|prev\w*|past|since|expect\w*)\b"
)
_DEATH = re.compile(
    r"\b(deaths?|died|dead(?! space)|deceased|dod|dth|competing|mortality|vital status"
    r"|exitus|obito|deces|decede|decesso|deceduto|verstorben|tod|todes\w+|sterbe\w+"
    r"|fallec\w+|muerte|defuncion|overl[ei]\w*den\w*|zgonu?|смерт\w+)\b|死亡"
)
_LAST_SEEN = re.compile(
    r"\b(last|latest|final|letzte\w*|dernier\w*|ultim[oa]|laatste?) ?(known |date )?"
    r"(seen|contact|visit|follow|fu|alive|encounter|kontakt|besuch|nouvelles|contatto|control)"
    r"|\bcensor|\bfollow ?up\b|\bfu\b|\b(end|exit) (of|date)|\bof exit|\bstudy end|seguimiento"
    r"|^(end|exit|stop)$"
)
# The likelier names come first.
_STARTS = (
    r"\b(baseline|index|entry|enrol\w*|inclusion|recruit\w*|randomi\w*|start|first|einschluss\w*)",
    r"\b(visit\w*|exam\w*|assess\w*|screen\w*|consult\w*|admi[st]\w*|untersuch\w*|aufnahme\w*)",
    r"^(date|datum|fecha|data)$|besuch|ingreso|appointment|encounter|\bclinic\b",
)
_SITE = re.compile(r"\b(site|cent(re|er|ro)|hospital|clinic|practice|zentrum|klinik|standort)\b")
_FEWEST_TIMES = 4
_SAMPLE, _MOST_ROWS = 300, 50_000


def is_follow_up_time(column: Column) -> bool:
    """Tell whether a column holds lengths of follow-up, under a header that names no event.

    "Time" and "Beobachtungsdauer (Tage)" do. For TIMECVD beside CVD, see `time_of`.
    """
    words = header_words(column.name)
    if _BEFOREHAND.search(words) or not _holds_lengths(column):
        return False
    if _FOLLOW_UP.search(words):
        # A blood pressure at follow-up is no length of time, nor is a count of visits.
        rest = _FOLLOW_UP.sub(" ", words)
        return _subject(rest) in ("", "up", "ed") or _names_time(words.replace("tte", ""))
    # Alone, "years" may be an age and "duration" that of a disease.
    return bool(re.search(rf"\b({_TIME}|days|months|tage|monate)\b", words)) and not _subject(words)


def time_of(name: str, events: Floats, columns: Iterable[Column]) -> Column | None:
    """Return the column that holds the time to the event in the yes/no column `name`, if any.

    `events` is 1, 0 or NaN for each row. Its time is named after it, or else ends at one limit,
    which many patients without the event reach and none with it.
    """
    best, found = (0.0, 0.0), None
    for column in columns:
        words = header_words(column.name)
        if column.name == name or _BEFOREHAND.search(words) or not column.filled:
            continue
        if column.different < _FEWEST_TIMES or not _holds_lengths(column):
            continue
        named = _names_time(words) and _abbreviates(_subject(words), header_words(name))
        ill, well = _by_outcome(column, events)
        # Years of smoking are 0 or blank in those who do not smoke; a follow-up is not.
        if not len(ill) or not len(well) or np.mean(ill > 0) < 0.3 or np.mean(well > 0) < 0.7:
            continue
        limit = np.nanmax(well)
        reach = np.mean(well == limit)
        capped = reach * len(ill) >= 8 and reach >= 0.2 and np.mean(ill >= limit) <= 0.02 * reach
        capped = capped and column.different > 20 and not recognise(column.name)
        fit = (float(named) + float(capped), reach - np.mean(ill >= limit))
        if fit[0] and fit > best and np.nanmedian(ill) <= 1.5 * np.nanmedian(well):
            best, found = fit, column
    return found


def is_time_to(name: str, column: Column) -> bool:
    """Tell whether a column is headed as the time to the event `name`, and holds such times."""
    words = header_words(column.name)
    subject = _subject(words)
    named = _names_time(words) and (not subject or _abbreviates(subject, header_words(name)))
    return named and not _BEFOREHAND.search(words) and column.different >= _FEWEST_TIMES


def follow_up_times(name: str, events: Floats, columns: Iterable[Column]) -> list[Column]:
    """Return the columns that could be the follow-up of the yes/no outcome `name`."""
    columns = [column for column in columns if column.name != name]
    if own := time_of(name, events, columns):
        return [own]
    return [
        column
        for column in columns
        if is_follow_up_time(column) or _is_shorter_length(column, events)
    ]


def is_visit_time(column: Column) -> bool:
    """Tell whether a column could hold the time from a patient's first visit to the row's own."""
    words = header_words(column.name)
    rest = re.sub(r"visit|exam(ination)?|since|from|baseline|entry|at", "", _subject(words))
    timed = re.search(rf"\b({_TIME})\b", words) or time_unit_in(column.name)
    # On a clock that starts at the first visit, nothing is a month of the year or an age.
    return bool(timed) and not rest and column.all_plain and column.different > 12


def holds_dates(column: Column) -> bool:
    """Tell whether most of a column's filled cells are dates."""
    words = header_words(column.name)
    numbers = names_date(column.name) or bool(_LAST_SEEN.search(words))
    dates = read_dates(column.texts[:_SAMPLE], numbers=numbers)
    if dates.two_way:
        return True
    # Among a few numbers, 2010 is as likely to be a count of days as a year.
    if column.all_plain and not np.nanmin(dates.days, initial=np.inf) > -26_000:
        return False
    read = np.count_nonzero(~np.isnan(dates.days))
    return bool(read > 4 * np.count_nonzero(dates.unreadable))


def likely_start(columns: Iterable[Column]) -> Column | None:
    """Return the column that is plainly the date of prediction: that of the visit, or of entry."""
    headers = {column: header_words(column.name) for column in columns}
    for pattern in _STARTS:
        named = [
            column
            for column, words in headers.items()
            if re.search(pattern, words)
            and not (_LAST_SEEN.search(words) and "start" not in words)
            and not re.search(r"\b(event|next|re ?admi\w+)", words)
            and holds_dates(column)
        ]
        if named:
            return named[0] if len(named) == 1 else None
    return None


def likely_last_seen(columns: Iterable[Column]) -> Column | None:
    """Return the column that is plainly the date of last contact."""
    named = [
        column
        for column in columns
        if _LAST_SEEN.search(words := header_words(column.name))
        and "start" not in words
        and holds_dates(column)
    ]
    return named[0] if len(named) == 1 else None


def names_death(text: str) -> bool:
    """Tell whether a header or a status speaks of the patient's own death."""
    words = header_words(text)
    denied = re.search(r"\b(not|no|non|nicht|risk|score|predicted) (?!c|vasc)", f"{words} ")
    return bool(_DEATH.search(words)) and not _BEFOREHAND.search(words) and not denied


def names_site(name: str) -> bool:
    """Tell whether a header names the place at which a patient is followed."""
    return bool(_SITE.search(header_words(name)))


def _holds_lengths(column: Column) -> bool:
    """Tell whether the cells are numbers, of several sizes and mostly above 0, and no dates."""
    values = column.sample[~np.isnan(column.sample)]
    enough = len(values) > 0.5 * len(column.sample) and column.different >= _FEWEST_TIMES
    return bool(enough and np.mean(values > 0) > 0.5 and np.median(values) < 20_000)


def _is_shorter_length(column: Column, events: Floats) -> bool:
    """Tell whether a bare "years" or "duration" is a follow-up, in that the event cuts it short."""
    words = header_words(column.name)
    if _subject(words) or not _names_time(words) or not _holds_lengths(column):
        return False
    ill, well = (side[~np.isnan(side)] for side in _by_outcome(column, events))
    return bool(len(ill) and len(well) and np.median(ill) < 0.8 * np.median(well))


def _by_outcome(column: Column, events: Floats) -> tuple[Floats, Floats]:
    """Return the numbers of the rows with the event and of those without, thinned if many."""
    step = len(events) // _MOST_ROWS + 1
    numbers, events = column.numbers[column.codes[::step]], events[::step]
    return numbers[events == 1], numbers[events == 0]


def _unit(word: str) -> str | None:
    return time_unit(word) if len(word) > 1 else None


def _names_time(words: str) -> bool:
    pattern = rf"\b({_LENGTH}|tte)\b|({_TIME}|dauer|days|months|years)\b|\b(time|tt|t2)"
    return bool(re.search(pattern, words)) or any(map(_unit, words.split()))


def _subject(words: str) -> str:
    """Return what a header says besides words of time: "cvd" for TIMECVD and for "days to CVD"."""
    words = re.sub(r"\b(time|days|months|years|tte|t2)(to)?|(time|days|months|years)\b", " ", words)
    plain = rf"{_TIME}|{_LENGTH}|{_FILLER}|fu|follow|up|[dwmy]"
    return "".join(w for w in words.split() if not re.fullmatch(plain, w) and not _unit(w))


def _abbreviates(short: str, name: str) -> bool:
    """Tell whether `short` is a part of the name, or the name with letters left out."""
    name = name.replace(" ", "")
    return len(short) > 1 and (short in name or bool(re.match(".*".join(short), name)))
