"""Asks about the inputs for which a list has no column, or more than one."""

from collections.abc import Iterator, Sequence

from hfsdr_core.language import marked, marked_plural, translated, trn
from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.model.provenance import Trained
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.matching.answers import blank_answer, column_answer
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, matching_topic, unmatched

_BY_HAND = '--column "{input}=HEADER"'

NO_COLUMN = matching_topic(
    "list-no-column",
    marked_plural(
        "The list has no column {names:quoted}, which the model needs.",
        "The list has no columns {names:quoted}, which the model needs.",
    ),
    marked("Say which column to use."),
    _BY_HAND,
)
NO_SOURCES = matching_topic(
    "list-no-sources",
    marked("The list has no column {name:quoted}, which the model needs."),
    marked("Say which column to use. It can also be worked out from {sources:quoted}."),
    _BY_HAND,
)
NOT_JOINED = matching_topic(
    "list-not-joined",
    NO_COLUMN.cause,
    marked("The model took such results from {table:quoted}. Add today's results to the list."),
    "--join FILE",
)
SEVERAL_COLUMNS = matching_topic(
    "list-several-columns",
    marked("The list has more than one column {name:quoted}: {headers:quoted}."),
    marked("Which should be used?"),
)
NO_REGION = matching_topic(
    "list-no-region",
    marked("{title} needs a region, and the list has no column for it."),
    marked("Choose the equation for your country, or add a column with each patient's region."),
    "{address}:COUNTRY",
)
NO_BLOODS = Topic(
    "list-no-bloods", Severity.NOTE, marked("Another equation needs no blood tests: {title}.")
)


def missing_columns(finder: ColumnFinder, matches: Sequence[Match]) -> list[Question]:
    """Return the questions that would give every input a column, or leave it blank."""
    missing, equation = unmatched(finder.model, matches), finder.model.equation
    questions = list(_questions(finder, missing))
    if equation and equation.without_bloods and any(m.quantity == "cholesterol" for m in missing):
        other = equations()[equation.without_bloods].in_region(equation.region)
        questions.append(NO_BLOODS.ask(title=f"{translated(other.title)} ({other.address})"))
    return questions


def _questions(finder: ColumnFinder, missing: Sequence[Measurement]) -> Iterator[Question]:
    model, development = finder.model, finder.model.card.development
    joins = development.study.flow.joins if isinstance(development, Trained) else ()
    joined = {column.name: join.name for join in joins for column in join.columns}
    absent: dict[str, list[Measurement]] = {}  # by the table that they were joined from, or ""

    def ask(topic: Topic, parts: Sequence[Measurement], **facts: object) -> Question:
        words = trn("Leave it blank for everyone", "Leave them blank for everyone", len(parts))
        chosen = [
            column_answer(model, parts[0], finder.names[at], finder.to_column(parts[0], at))
            for at in (finder.candidates(parts[0]) if topic is SEVERAL_COLUMNS else ())
        ]
        answers = (*chosen, blank_answer(model, parts, words))
        return topic.ask(parts[0].name, answers, None, input=parts[0].name, **facts)

    for part in missing:
        name = translated(plain_name(part)) if model.equation else part.name
        if len(places := finder.candidates(part)) > 1:
            yield ask(
                SEVERAL_COLUMNS, [part], name=name, headers=[finder.names[at] for at in places]
            )
        elif model.equation and part.name == REGION:
            yield NO_REGION.ask(
                title=translated(model.equation.title), address=model.equation.address
            )
        elif (match := finder.from_sources(part)) and (way := match.derivation):
            if way.item and way.sources[0].name in joined:
                absent.setdefault(joined[way.sources[0].name], []).append(part)
            else:
                sources = [
                    translated(each.name) if model.equation else each.name for each in way.answers
                ]
                yield ask(NO_SOURCES, [part], name=name, sources=sources)
        else:
            absent.setdefault(joined.get(part.name, ""), []).append(part)
    for table, parts in absent.items():
        names = [translated(plain_name(part)) if model.equation else part.name for part in parts]
        yield ask(
            NOT_JOINED if table else NO_COLUMN, parts, names=names, count=len(parts), table=table
        )
