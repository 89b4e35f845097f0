"""What an SPSS, Stata or SAS file says of its columns stands until the analyst says otherwise."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa

from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import YES, category_key
from hfsdr_core.schema.terms import means
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column


def with_labels(table: Table, plan: Plan) -> tuple[Table, Plan]:
    """Return the table with its outcome in words, and the plan with each column's labels."""
    columns = []
    for column in table.columns:
        title, words = column.labels.title, _words(column)
        if column.name == plan.target and words:
            column, plan = _worded_outcome(column, words, plan)
        elif title or words:
            choice = plan.choice(column.name)
            plan = plan.choosing(
                column.name,
                label=title or None if choice.label is None else choice.label,
                words=words or None if choice.words is None else choice.words,
                kind=choice.kind or (Kind.CATEGORY if words else None),
            )
        columns.append(column)
    if all(new is old for new, old in zip(columns, table.columns, strict=True)):
        return table, plan
    return replace(table, columns=tuple(columns)), plan


def code_for(value: str, column: Column) -> str:
    """Return the code that has this label in the column, or else the value itself."""
    codes = {category_key(word): code for code, word in column.labels.words.items()}
    return value if value in column.labels.words else codes.get(category_key(value), value)


def _words(column: Column) -> Mapping[str, str]:
    """Return the words for its codes, unless its cells have since become something else."""
    words = column.labels.words
    return words if words and set(column.texts.to_pylist()) <= {"", *words} else {}


def _worded_outcome(column: Column, words: Mapping[str, str], plan: Plan) -> tuple[Column, Plan]:
    """Spell the outcome by its labels, unless 1 plainly means disease. Either spelling names it."""
    plain = set(words) == {"0", "1"} and not (
        means("well", words["1"]) or category_key(words["0"]) in YES
    )
    spelled: Mapping[str, str] = {} if plain else words

    def respelled(stated: tuple[str, ...] | None) -> tuple[str, ...] | None:
        codes = (code_for(value, column) for value in stated or ())
        return stated and tuple(spelled.get(code, code) for code in codes)

    plan = replace(plan, positive=respelled(plan.positive), negative=respelled(plan.negative))
    if plain:
        return column, plan
    cells = pa.array([words.get(code, code) for code in column.texts.to_pylist()])
    return column.with_texts(cells), plan
