"""A table's columns, recoded as the plan says and followed by those that are derived from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags
from hfsdr_core.formats import limits
from hfsdr_core.language import listed, marked, quoted, tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Unanswered
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import TAKES, Derivation, Formula
from hfsdr_core.schema.headers import names_the_future
from hfsdr_core.schema.spelling import NO, YES, category_key, find_name
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.tables.derived import topics
from hfsdr_core.tables.derived.group_columns import add_groups
from hfsdr_core.tables.derived.items import items_of
from hfsdr_core.tables.derived.reader import UNUSABLE, Given, column_of, derive, recoded
from hfsdr_core.tables.derived.recipes import LEFT_OUT, Sources
from hfsdr_core.tables.meaning.cell_findings import unit_answer
from hfsdr_core.tables.meaning.dates import column_dates, date_order
from hfsdr_core.tables.meaning.specs import in_chosen_format
from hfsdr_core.tables.patients.concealment import patients_of, personal_values
from hfsdr_core.tables.plan import ColumnChoice, Plan, Recipe, Use
from hfsdr_core.tables.plan_names import spelled_as
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import Says

MOST_DERIVED = 500
# The model sees what these formulas make of their first source, and never the source itself.
_SUPERSEDING = (Formula.AGE, Formula.SYSTOLIC, Formula.DIASTOLIC, Formula.ITEM)
_CHANGES = {
    (True, True): marked("{old:quoted} as {new:quoted}"),
    (True, False): marked("{old:quoted} as missing"),
    (False, True): marked("a blank as {new:quoted}"),
    (False, False): marked("a blank as missing"),
}


@dataclass(frozen=True, eq=False)
class Derived:
    """The table's own columns in their order, and then the derived ones."""

    columns: tuple[Column, ...]
    findings: tuple[Question, ...]


def derive_columns(
    columns: Sequence[Column],
    plan: Plan,
    start: str | None,
    progress: Progress | None = None,
    at_risk: Flags | None = None,
) -> Derived:
    """Recode, and make each of the plan's recipes and each plain one.

    `start` is the date of prediction. A recipe that cannot be made becomes a finding that stops
    training, so that the rest can be seen and mended. A group is offered if enough of the rows that
    are `at_risk` are in it.
    """
    measured = [name for name, choice in plan.choices.items() if choice.measured]
    asked = [*plan.recipes, *(Recipe(Formula.MEASURED, (name,)) for name in measured)]
    maker = _Maker(columns, plan, start, progress or Progress())
    if len(asked) > maker.most:
        return Derived(tuple(columns), (topics.TOO_MANY.ask(most=maker.most),))
    # An eGFR comes last, as its age may be derived.
    for recipe in (each for each in asked if each.formula is not Formula.EGFR):
        maker.make(recipe, asked=True)
    for recipe in maker.sources.plain():
        maker.make(recipe, asked=False)
    for recipe in (each for each in asked if each.formula is Formula.EGFR):
        maker.make(recipe, asked=True)
    maker.make_groups(np.ones(len(columns[0].codes), bool) if at_risk is None else at_risk)
    return Derived(tuple(maker.sources.columns.values()), tuple(dict.fromkeys(maker.findings)))


def with_inherited_uses(plan: Plan, columns: Sequence[Column]) -> Plan:
    """Return the plan in which a derived column is left out with its source, unless it is named."""
    for column in columns:
        derivation = column.derivation
        if derivation is None or derivation.formula is Formula.RECODED:
            continue
        for source in derivation.answers:
            use = plan.choice(source.name).use
            # Such a header would have left the source out, and the derived name may not show it.
            if use is None and names_the_future(source.name) and not names_the_future(column.name):
                use = Use.TOO_LATE
            # That a test was done can be an input in place of its result.
            passed_on = use is Use.TOO_LATE or derivation.formula is not Formula.MEASURED
            if use in LEFT_OUT and passed_on and plan.choice(column.name).use is None:
                plan = plan.choosing(column.name, use=use)
    return plan


def renaming(column: Column, choice: ColumnChoice) -> tuple[tuple[str, str], ...]:
    """Return the (theirs, ours) words for a column, with "" for a blank if that means no."""
    renamed = dict(choice.renamed or {})
    if choice.blank_is_no and "" not in renamed:
        words = recoded(column, list(renamed.items()))
        filled = {words.key(at): words.text(at) for at in (~words.blank).nonzero()[0][:100]}
        if words.all_plain:
            renamed[""] = "0"
        elif len(filled) == 1 and not filled.keys() & {*YES, *NO}:  # a tick, such as x
            renamed |= {"": "no", **dict.fromkeys(filled.values(), "yes")}
        else:
            own = (text for key, text in filled.items() if key in ("no", "n", "none"))
            renamed[""] = next(own, "no" if filled.keys() & set(YES) else "none")
    return tuple(renamed.items())


def _unusable_source(column: Column, quantity: str) -> Question:
    name, known = column.name, QUANTITIES[quantity]
    if quantity == "sex":
        return topics.SEX_NOT_KNOWN.ask(name)
    answers = [unit_answer(name, unit.name) for unit in known.units]
    return topics.UNIT_NOT_KNOWN.ask(name, answers, quantity=known.label.lower())


class _Maker:
    """Makes one recipe after another, each from the columns that there are by then."""

    def __init__(
        self, columns: Sequence[Column], plan: Plan, start: str | None, progress: Progress
    ) -> None:
        self._plan, self._progress, self._made = plan, progress, 0
        self.findings: list[Question] = []
        columns = [in_chosen_format(each, plan.choice(each.name)) for each in columns]
        self._patients = cache(partial(patients_of, columns, plan))
        self.sources = Sources([self._recoded(column) for column in columns], plan, start)
        room = limits.MOST_CELLS // len(columns[0].codes) - len(columns)
        self.most = min(MOST_DERIVED, max(room, len(Formula)))

    def make(self, recipe: Recipe, asked: bool) -> None:
        names = list(self.sources.columns)
        places = [find_name(name, names) for name in recipe.sources]
        try:
            if None in places:
                raise Unanswered(topics.NO_SOURCE.ask(source=recipe.sources[places.index(None)]))
            spelled = replace(recipe, sources=tuple(names[at] for at in places if at is not None))
            self._make_all(self.sources.expanded(spelled), asked)
        except Unanswered as stop:
            self.findings.append(stop.question)

    def make_groups(self, at_risk: Flags) -> None:
        listed_by_hand = (r.sources[0] for r in self._plan.recipes if r.formula is Formula.ITEM)
        names = dict.fromkeys([*(each.name for each in self.sources.lists), *listed_by_hand])
        own = self.sources.columns
        lists = [own[name] for name in names if name in own]
        plan = spelled_as(self._plan, list(own))
        self.findings += add_groups(own, lists, plan, at_risk, self._progress)

    def _make_all(self, recipes: list[Recipe], asked: bool) -> None:
        recipes = [
            each for each in recipes if self.sources.name_for(each) not in self.sources.columns
        ]
        if self._made + len(recipes) > self.most:
            topic = topics.TOO_MANY if asked else topics.LISTS_LEFT_WHOLE
            self.findings.append(topic.ask(most=self.most))
            return
        made = [self._column(each) for each in recipes if asked or self._is_sure(each)]
        if not made:
            return
        self._made += len(made)
        own, first = self.sources.columns, recipes[0]
        own.update((column.name, column) for column in made)
        if first.formula in _SUPERSEDING:
            own[first.sources[0]] = replace(own[first.sources[0]], superseded=True)
        names = listed((quoted(column.name) for column in made), 4)
        self.findings.append(topics.DERIVED.ask(made[0].name, made=names, sources=first.sources))

    def _is_sure(self, recipe: Recipe) -> bool:
        """Tell whether a recipe is anything but an item that many rows spell in another system."""
        if recipe.formula is not Formula.ITEM:
            return True
        column = self.sources.columns[recipe.sources[0]]
        items = items_of(column)
        unread = items.saying(recipe.item, items.system_of(recipe.item)) == Says.UNREADABLE
        lost = int(column.counts[unread].sum())
        return Severity.of_losing(lost, len(column.codes)) is Severity.NOTE

    def _column(self, recipe: Recipe) -> Column:
        self._progress.check()
        columns = [self.sources.columns[name] for name in recipe.sources]
        for name in (name for name in recipe.sources if name in self._plan.outcome_columns):
            raise Unanswered(topics.FROM_THE_OUTCOME.ask(source=name))
        name, is_age = self.sources.name_for(recipe), recipe.formula is Formula.AGE
        item = recipe.item if recipe.formula is Formula.ITEM else ""
        derivation = Derivation(recipe.formula, name, self._described(recipe, columns), item)
        if item:
            derivation = replace(derivation, system=items_of(columns[0]).system_of(item))
        if is_age:
            made = self._age(derivation, columns, recipe.on)
        else:
            made = derive(derivation, [Given(each) for each in columns]).column
        if (at := pc.index(made.texts, UNUSABLE).as_py()) >= 0:
            self.findings.append(self._unusable(made, int(made.counts[at]), columns, is_age))
            made = recoded(made, [(UNUSABLE, "")])
        return replace(made, derivation=derivation)

    def _age(self, derivation: Derivation, columns: list[Column], on: str) -> Column:
        beside = list(self.sources.columns.values())
        given = [Given(each, order=date_order(each, self._plan, beside)[0]) for each in columns]
        if len(columns) == 1:
            if not on:
                raise Unanswered(topics.AGE_WITHOUT_DATE.ask(source=columns[0].name))
            given.append(Given(replace(column_of([on]), codes=np.zeros_like(columns[0].codes))))
        return derive(derivation, given, past=True).column

    def _described(self, recipe: Recipe, columns: list[Column]) -> tuple[Measurement, ...]:
        if recipe.formula not in TAKES:
            kind = Kind.DATE if recipe.formula is Formula.AGE else Kind.TEXT
            return tuple(Measurement(column.name, kind) for column in columns)
        sources = []
        for column, quantity in zip(columns, TAKES[recipe.formula], strict=True):
            source = self.sources.measurement(column, quantity)
            if source is None:
                raise Unanswered(_unusable_source(column, quantity))
            sources.append(source)
        return tuple(sources)

    def _unusable(self, made: Column, rows: int, columns: list[Column], is_age: bool) -> Question:
        beside = list(self.sources.columns.values())
        for column in columns if is_age else ():
            if question := column_dates(column, self._plan, beside).question:
                return question
        severity = Severity.of_losing(rows, len(made.codes))
        sources = [column.name for column in columns]
        return topics.BAD_SOURCES.ask(made.name, (), severity, count=rows, sources=sources)

    def _recoded(self, column: Column) -> Column:
        renamed = renaming(column, self._plan.choice(column.name))
        if not renamed or column.name in self._plan.outcome_columns:
            return column
        # A model takes both the raw words and the new ones, so no word may be both.
        changed = {
            category_key(old) for old, new in renamed if category_key(old) != category_key(new)
        }
        for word in (new for _, new in renamed if new and category_key(new) in changed):
            self.findings.append(topics.OLD_AND_NEW.ask(column.name, word=word))
            return column
        source = Measurement(column.name, Kind.TEXT)
        derivation = Derivation(Formula.RECODED, column.name, (source,), renamed=renamed)
        changes = [tr(_CHANGES[bool(old), bool(new)], old=old, new=new) for old, new in renamed]
        self.findings.append(topics.RECODED.ask(column.name, changes=changes))
        made = derive(derivation, [Given(column)]).column
        # A word that few patients have may be about one of them, so the model does not carry it.
        typed = self._plan.choice(column.name).renamed
        personal = personal_values(typed, column, self._patients(), self._plan) if typed else ()
        stored = tuple((old, new) for old, new in renamed if old not in personal)
        return replace(made, derivation=replace(derivation, renamed=stored))
