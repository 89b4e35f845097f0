"""What HFSDR has to say or ask about a user's data, with the answers that would settle it."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, tr, trn

# The questions to which the user said "that is right": each one's code, and its column or "".
Accepted = tuple[tuple[str, str], ...]

_THAT_IS_RIGHT = marked("That is right")
_MANY = 0.05  # of the rows: more than this are no stray mistakes
_MOST_PRINTED = 12  # answers to one question, and questions at one stop


class Severity(StrEnum):
    """How grave a question is."""

    STOP = "stop"  # any guess could give a wrong risk, so nothing goes on until it is answered
    CAUTION = "caution"  # the harmless choice was taken, and the user should look at it
    NOTE = "note"  # the evidence was plain, and this is what was done

    @classmethod
    def of_losing(cls, count: int, among: int) -> "Severity":
        """Return how grave it is to lose so many rows or cells: those left may not be typical."""
        return cls.CAUTION if count > _MANY * among else cls.NOTE


class Step(StrEnum):
    """The part of the analyst's path in which a question can be settled by hand."""

    FILES = "files"
    PATIENTS = "patients"
    OUTCOME = "outcome"
    COLUMNS = "columns"
    MATCHING = "matching"  # of a model's inputs to a file. Its answers change the matches.


@dataclass(frozen=True)
class Answer:
    """One way to settle a question: a button in the window, and an option on the command line."""

    words: str  # on the button, in the user's language
    option: str  # as it would be typed, with the same effect as `change`
    # Returns what the question is about, a `Plan` or a list's matching, with this answer given.
    change: Callable[[Any], Any] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Topic:
    """The words of one kind of question, declared once as a constant beside the check that asks.

    The sentences are marked for translation, and their blanks are the question's facts. `column`
    is always among those. With two forms, the fact `count` chooses between them.
    """

    code: str
    severity: Severity
    cause: str | tuple[str, str]
    remedy: str = ""
    option: str = ""  # for an answer that must be typed, and so cannot be listed: `--within 5y`
    step: Step = Step.COLUMNS
    # The words of the answer that leaves things as they are. Every caution has such an answer,
    # and a stop only if it is worded here. With None, it is among the answers that are asked with.
    accept: str | None = ""

    def __post_init__(self) -> None:
        if TOPICS.setdefault(self.code, self) != self:
            raise ValueError(f"Two topics have the code {self.code}.")

    def ask(
        self,
        column: str | None = None,
        answers: Iterable[Answer] = (),
        severity: Severity | None = None,
        **facts: Any,
    ) -> "Question":
        """Return this question about a column or the whole table, as grave as usual unless said."""
        severity = severity or self.severity
        if self.may_be_accepted(severity):
            words = tr(self.accept or _THAT_IS_RIGHT, column=column, **facts)
            answers = (*answers, _acceptance(words, self.code, column or ""))
        return Question(self.code, severity, column, facts, tuple(answers))

    def may_be_accepted(self, severity: Severity) -> bool:
        if severity is Severity.STOP:
            return bool(self.accept)
        return severity is Severity.CAUTION and self.accept is not None

    def is_accepted(self, accepted: Collection[tuple[str, str]], column: str | None = None) -> bool:
        """Return whether the user has already said that this is right."""
        return (self.code, column or "") in accepted


def typed(arguments: Iterable[str]) -> str:
    """Return arguments as a line. Windows knows only double quotes, so these are used if safe."""

    def quote(argument: str) -> str:
        plain = shlex.quote(argument)
        return plain if plain == argument or re.search(r'["$`!\\]', argument) else f'"{argument}"'

    return " ".join(map(quote, arguments))


def _acceptance(words: str, code: str, column: str) -> Answer:
    def change(subject: Any) -> Any:
        return replace(subject, accepted=tuple(dict.fromkeys((*subject.accepted, (code, column)))))

    return Answer(words, typed(["--accept", f"{code}={column}" if column else code]), change)


TOPICS: dict[str, Topic] = {}  # by their codes


@dataclass(frozen=True)
class Question:
    """One thing to say or ask. It holds facts, and finds its words when it is shown."""

    code: str
    severity: Severity
    column: str | None  # None if it concerns the whole table
    facts: Mapping[str, Any] = field(hash=False)
    answers: tuple[Answer, ...] = ()

    @property
    def topic(self) -> Topic:
        return TOPICS[self.code]

    @property
    def cause(self) -> str:
        return self._worded(self.topic.cause)

    @property
    def remedy(self) -> str:
        return self._worded(self.topic.remedy)

    @property
    def message(self) -> str:
        return f"{self.cause} {self.remedy}".strip()

    @property
    def option(self) -> str:
        """Return the command line's option for an answer that must be typed, if there is one."""
        return self.topic.option.format(column=self.column, **self.facts)

    @property
    def with_options(self) -> str:
        """Return its words, and below them each answer with the option that gives it."""
        words, shown = self.message, self.answers
        if self.option:
            words += " " + tr("To answer, use {option}.", option=self.option)
        if len(shown) > _MOST_PRINTED:
            shown = (*shown[: _MOST_PRINTED - 1], shown[-1])
        lines = (f"{each.words}:  {each.option}" for each in shown)
        return "\n    ".join(
            [words, *(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", each) for each in lines)]
        )

    @property
    def rank(self) -> int:
        """Return a key that sorts stops first, then cautions, then notes."""
        return list(Severity).index(self.severity)

    def _worded(self, sentence: str | tuple[str, str]) -> str:
        if isinstance(sentence, tuple):
            return trn(*sentence, column=self.column, **self.facts)
        return sentence and tr(sentence, column=self.column, **self.facts)


def still_open(questions: Iterable[Question], accepted: Accepted) -> list[Question]:
    """Return the questions that the user has not accepted, the gravest first."""

    def is_settled(question: Question) -> bool:
        may_be = question.topic.may_be_accepted(question.severity)
        return may_be and question.topic.is_accepted(accepted, question.column)

    return sorted((each for each in questions if not is_settled(each)), key=lambda each: each.rank)


def stop_at_first(questions: Iterable[Question]) -> None:
    """Raise the first of these questions that stops the work, if there is one."""
    stop_at_all(stops(questions)[:1])


def stop_at_all(questions: Iterable[Question]) -> None:
    """Raise every question that stops the work, where the answer to one changes no other."""
    if found := stops(questions):
        raise Unanswered(*found)


def stops(questions: Iterable[Question]) -> list[Question]:
    return [each for each in questions if each.severity is Severity.STOP]


class Unanswered(InputError):
    """The work cannot go on until these questions are answered."""

    def __init__(self, question: Question, *others: Question) -> None:
        super().__init__(question.cause, question.remedy)
        self.question, self.questions = question, (question, *others)

    def __str__(self) -> str:
        return "\n".join(each.with_options for each in self.questions[:_MOST_PRINTED])


_BAD_INPUT = Topic("bad-input", Severity.STOP, "{cause}", "{remedy}")


def question_of(error: InputError) -> Question:
    """Return the question that stops the work until this error is mended."""
    if isinstance(error, Unanswered):
        return error.question
    return _BAD_INPUT.ask(cause=error.cause, remedy=error.remedy)
