"""The report's definitions of a cohort, an outcome and groups that were read from records."""

from dataclasses import replace

from hfsdr_core.language import listed, tr
from hfsdr_core.model.card import ModelCard
from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.coding.systems import systems_of
from hfsdr_core.schema.derivation import Formula

_ALL = 1000  # items, for a list that is given in full


def definitions(card: ModelCard) -> list[tuple[str, str]]:
    """Return a heading and its words for the cohort, the outcome, and each group that is used."""
    flow, found = card.study.flow, []
    grouping, outcome = flow.grouping, flow.outcome_group
    if outcome:
        found += [(tr("Cohort"), _cohort(card, outcome)), (tr("Outcome"), _outcome(card, outcome))]
    inputs = (each.item for each in card.derivations if each.formula is Formula.GROUP)
    conditions = (step.condition.column for step in flow.narrowings if step.condition)
    names = [*filter(None, [outcome]), *inputs, *(c for c in conditions if c in grouping.names)]
    for name in names:  # The list grows by the groups that the analyst's own are made of.
        names += [
            each
            for each in grouping.own.get(name, ())
            if each in grouping.names and each not in names
        ]
    return found + [(grouping.shown(name), _group(name, grouping)) for name in dict.fromkeys(names)]


def caveat() -> str:
    return tr(
        "Except in SNOMED CT and OMOP, a code stands for all that begin with it. A minus sign "
        "takes a code out, and a question mark is any digit. A diagnosis that is ruled out, "
        "suspected or a relative's does not count, nor does a cancelled record. The built-in lists "
        "of codes and words are model-labelled, and a clinician should review them."
    )


def _cohort(card: ModelCard, outcome: str) -> str:
    flow, timing = card.study.flow, card.outcome.timing
    sentences = [
        tr(
            "The patients of {file} who had no record of {group:quoted}, nor one that might be, on "
            "or before their date of prediction, {start:quoted}.",
            file=card.sources[-1].name,
            group=flow.grouping.shown(outcome),
            start=timing.start if timing else "",
        )
    ]
    sentences += [f"{step.words}." for step in flow.narrowings if step.condition or step.visit]
    return " ".join(sentences)


def _outcome(card: ModelCard, outcome: str) -> str:
    flow = card.study.flow
    return tr(
        "The first record of {group:quoted} after the date of prediction, in {tables:quoted}. A "
        "record that only tells of an earlier event is not one.",
        group=flow.grouping.shown(outcome),
        tables=[
            join.name
            for join in flow.joins
            if join.date and any(column.subject == _subject(outcome) for column in join.columns)
        ]
        or [join.name for join in flow.joins],
    )


def _subject(name: str) -> str:
    group = built_in_groups().get(name)
    return "drugs" if group and group.is_drug else "diagnoses"


def _group(name: str, grouping: Grouping) -> str:
    lines = [
        tr("{system}: {codes}.", system=system, codes=" ".join(dict.fromkeys(codes)))
        if system
        else tr("As the analyst defined it: {items}.", items=listed(codes, _ALL))
        for system, codes in grouping.definition(name).items()
    ]
    if name not in grouping.own:
        is_drug = built_in_groups()[name].is_drug
        lines.append(
            tr("Also its drugs by their generic names and common brands.")
            if is_drug
            else tr("Also its diagnoses in words.")
        )
    elif name in built_in_groups() and name in grouping.own[name]:
        lines.append(_group(name, Grouping()))
    added, removed = [], []
    for key in grouping.corrections:
        term = Term.of(key, systems_of([key]))
        was = replace(grouping, corrections={}).classify(term).groups
        now = grouping.classify(replace(term, code=key) if Term.is_code_key(key) else term).groups
        added += [key] * (name in now - was)
        removed += [key] * (name in was - now)
    if added:
        lines.append(tr("The analyst added {terms}.", terms=listed(added, _ALL)))
    if removed:
        lines.append(tr("The analyst took out {terms}.", terms=listed(removed, _ALL)))
    return " ".join(lines)
