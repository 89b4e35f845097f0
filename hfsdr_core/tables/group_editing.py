"""A table's own codes and phrases, and the analyst's changes to the groups that they are in."""

from collections import Counter

from hfsdr_core.schema.coding.built_in import built_in_groups, with_wholes
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.tables.derived.groups import rows_by_term
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.prepare import Prepared
from hfsdr_core.tables.records.mentions import membership


def list_columns(prepared: Prepared) -> list[str]:
    """Return the columns that list diagnoses or drugs, whether typed or joined."""
    made = (column.derivation for column in prepared.whole.columns if column.derivation)
    lists = (each for each in made if each.formula in (Formula.ITEM, Formula.GROUP))
    return list(
        dict.fromkeys([*prepared.histories, *(s.name for each in lists for s in each.sources)])
    )


def patients_by_term(prepared: Prepared) -> dict[Term, int]:
    """Count the patients who have each code or phrase at any time, the commonest first."""
    counts, histories = Counter[Term](), prepared.histories
    for name in list_columns(prepared):
        column = prepared.whole.column(name)
        counts.update(
            histories[name].patients_by_term if name in histories else rows_by_term(column)
        )
    return dict(counts.most_common())


def with_new_group(grouping: Grouping, name: str) -> Grouping:
    """Return the grouping with an empty group, which lists only itself until it has items."""
    return grouping if name in grouping.names else grouping.with_group(name, [name])


def with_term(grouping: Grouping, name: str, term: Term, patients: int, is_in: bool) -> Grouping:
    """Return the grouping with a term, which so many patients have, in a group or out of it."""
    item = term.code or term.words
    # A rare phrase may be about one patient, so it is kept as a correction, which can be sealed.
    if name not in built_in_groups() and (
        Term.is_code_key(term.key) or may_be_stored(item, patients)
    ):
        items = [each for each in grouping.own[name] if each not in (item, name)]
        grouping = grouping.with_group(name, [*items, item] if is_in else items or [name])
    found = membership(term, grouping)
    if (name in found.groups) == is_in and name not in found.doubtful:
        return grouping
    # A heart attack is known disease only by being a heart attack, and leaves both together.
    implied = {whole for part in found.groups for whole in with_wholes({part}) - {part}}
    kept = {each for each in found.groups - implied if is_in or name not in with_wholes({each})}
    return grouping.corrected(term.key, list(kept | {name} if is_in else kept))
