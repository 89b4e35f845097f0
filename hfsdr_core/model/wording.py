"""Words for a study's candidates and its choice, shared by the window, commands and report."""

from collections.abc import Iterable, Mapping, Sequence

from hfsdr_core.counts import measurements_words
from hfsdr_core.evaluation.summary import chance_warning, percent
from hfsdr_core.language import listed, marked, tr, translated, trn
from hfsdr_core.learning.classifiers import CLASSIFIERS, Blanks
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.provenance import Gap, Trained
from hfsdr_core.model.record import LeaderboardRow, Reason, StageKind, StudyRecord
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.costs import is_question, really_given
from hfsdr_core.schema.direction import direction_caution
from hfsdr_core.schema.outcome import Outcome

# An AUC is questioned if its interval starts above the first figure, or it reaches the second.
_TOO_GOOD, _TOO_GOOD_AHEAD = (0.92, 0.96), (0.88, 0.93)
STAGE_WORDS = {
    StageKind.COLUMNS: marked("Columns, with one for each level of a category"),
    StageKind.OFFERED: marked("Measurements offered"),
    StageKind.PCA: marked("After principal component analysis"),
    StageKind.FILTER: marked("After the filter"),
    StageKind.SELECTION: marked("After selection"),
    StageKind.RFE: marked("After recursive elimination"),
}
_REASONS = {
    Reason.CONSTANT: marked("Left out: it is the same for every patient."),
    Reason.DEARER: marked("Left out: {nearest} tells much the same, and costs less."),
    Reason.ALIKE: marked("Left out: {nearest} tells much the same."),
    Reason.COVERED: marked(
        "Left out: it goes with the outcome, but adds little to the inputs that were kept."
    ),
    Reason.UNRELATED: marked(
        "Left out: it adds little, and in this table its own link with the outcome could be chance."
    ),
    Reason.GROUP: marked(
        "Kept: without it, one group of patients would get risks that are too high or too low."
    ),
}
_COVERED_BY_NEAREST = marked(
    "Left out: it goes with the outcome, but adds little to {nearest} and the other inputs."
)
_NEARLY_HALF = 0.005


def inputs_words(row: LeaderboardRow) -> str:
    """Return words such as "5 measurements" or "4 components"."""
    count = row.features
    if row.candidate.route == "all":
        return f"all {measurements_words(count)}" if count > 1 else "the one measurement"
    if row.candidate.route == "components":
        return trn("{count} component", "{count} components", count)
    return measurements_words(count)


def candidate_words(row: LeaderboardRow) -> str:
    return f"{CLASSIFIERS[row.candidate.classifier].label} on {inputs_words(row)}"


def gaps_words(card: ModelCard, gaps: Iterable[Gap]) -> str:
    """List the inputs that many patients lacked, each with the share who lacked it."""
    labels = {each.measurement.name: each.measurement.shown for each in card.inputs}
    return listed(
        f"{labels[gap.column]} ({'all' if gap.share_missing == 1 else percent(gap.share_missing)})"
        for gap in gaps
    )


def too_good_warning(card: ModelCard) -> str:
    """Question an AUC that sound models of heart disease hardly reach. Return "" for others."""
    if card.own_evidence is None or not isinstance(card.provenance, Trained):
        return ""
    auc, ahead = card.own_evidence.auc, card.outcome.within_days is not None
    surely, nearly_perfect = _TOO_GOOD_AHEAD if ahead else _TOO_GOOD
    if auc.low < surely and auc.value < nearly_perfect:
        return ""
    return tr(
        "An AUC of {auc:.2f} may be too good to be true: sound clinical models mostly reach 0.70 "
        "to {usual:.2f}. Check that every input is known before the outcome, that none is part of "
        "its definition, and that no patient is in the table under two numbers. The inputs are "
        "{inputs}.",
        auc=auc.value,
        usual=0.85 if ahead else 0.9,
        inputs=listed((each.measurement.shown for each in card.inputs), 12),
    )


def cautions(card: ModelCard) -> list[str]:
    """Return a sentence for each thing about the model that a clinician should doubt."""
    effects = card.study.implausible_effects if isinstance(card.development, Trained) else {}
    sentences = [doubt] if (doubt := too_good_warning(card)) else []
    sentences += [
        direction_caution(each.measurement, effects[each.measurement.name])
        for each in card.inputs
        if each.measurement.name in effects
    ]
    if isinstance(card.development, Trained):
        sentences += _study_cautions(card)
    if card.recalibration and (gaps := gaps_words(card, card.recalibration.gaps)):
        sentences.append(
            tr(
                "Many of the patients on whom it was recalibrated lacked {inputs}. Its "
                "risks are less certain for a patient who has one.",
                inputs=gaps,
            )
        )
    return sentences


def model_warning(card: ModelCard) -> str:
    """Return what must be said wherever the model is used, if anything."""
    return " ".join(filter(None, [chance_warning(card.own_evidence), retraining_warning(card)]))


def retraining_warning(card: ModelCard) -> str:
    """Return a warning for a flexible model of release 1, which put the mean in every blank."""
    if not isinstance(card.development, Trained) or "shaped" in card.study.settings:
        return ""
    flexible = CLASSIFIERS[card.study.chosen.candidate.classifier].blanks is Blanks.DRAWN
    if not flexible or not (gappy := _blank_in_training(card)):
        return ""
    return tr(
        "This model was trained by release 1 on patients who lacked {inputs}, so it may take an "
        "average reading for a blank, and give it a wrong risk. Train it again.",
        inputs=list(map(translated, gappy)),
    )


def _study_cautions(card: ModelCard) -> list[str]:
    study, sentences = card.study, list(filter(None, [retraining_warning(card)]))
    if study.settings.get("prevalence") and not card.recalibration:
        sentences.append(
            tr(
                "Its risks were corrected from the table's prevalence of {table} to the {stated} "
                "that the analyst gave. If that figure is wrong, so is every risk.",
                table=percent(study.prevalence),
                stated=percent(card.prevalence or 0),
            )
        )
    return sentences


def _blank_in_training(card: ModelCard) -> list[str]:
    if card.recalibration:  # its evidence describes other patients
        return [marked("some measurements")] * bool(card.study.flow.missing_cells)
    needed = card.measurements_by_name
    columns = card.evidence.characteristics.columns
    return [each.label for each in columns if each.column in needed and each.missing]


def needs_words(card: ModelCard) -> str:
    """Return sentences on the measurements that the model needs, as questions and tests."""
    offered, given = len(card.study.measurements), given_for(card)
    if len(card.inputs) == offered:
        uses = tr("The model uses every measurement that was offered ({count}).", count=offered)
    else:
        uses = tr(
            "The model uses {count} of the {offered} measurements: {names}.",
            count=len(card.inputs),
            offered=offered,
            names=", ".join(each.measurement.shown for each in card.inputs),
        )
    burden = questions_and_tests(given)
    if len(given) == len(card.inputs):
        return f"{uses} {tr('For each patient, that takes {burden}.', burden=burden)}"
    worked_out = tr(
        "Some are worked out from other values, so each patient needs {burden}.", burden=burden
    )
    return f"{uses} {worked_out}"


def questions_and_tests(given: Sequence[Measurement]) -> str:
    """Return a phrase such as "3 questions and 1 test"."""
    questions = sum(map(is_question, given))
    tests = len(given) - questions
    parts = (
        (questions, trn("{count} question", "{count} questions", questions)),
        (tests, trn("{count} test", "{count} tests", tests)),
    )
    return listed(words for count, words in parts if count)


def given_for(card: ModelCard) -> list[Measurement]:
    """Return what a patient must really give for the model's inputs."""
    return really_given((each.measurement for each in card.inputs), card.derivations)


def selection_words(study: StudyRecord, labels: Mapping[str, str]) -> dict[str, str]:
    """Return why each measurement was left out, or kept for a group's sake, by its label."""
    route = study.chosen.candidate.route
    ranking = next((each.ranking for each in study.routes if each.route == route), ())
    sentences = {}
    for each in ranking:
        if each.reason:
            nearest = labels.get(each.nearest, each.nearest)
            names_nearest = each.reason is Reason.COVERED and nearest
            words = _COVERED_BY_NEAREST if names_nearest else _REASONS[each.reason]
            sentences[labels.get(each.name, each.name)] = tr(words, nearest=nearest)
    return sentences


def case_control_note(outcome: Outcome, prevalence: float, patients: int) -> str:
    """Return a note if the outcome is split almost exactly in half."""
    if outcome.within_days or abs(prevalence - 0.5) > max(_NEARLY_HALF, 0.5 / patients):
        return ""
    return tr(
        "Almost exactly half of the patients have the outcome. If they were sampled that way, as "
        "in a case-control study, the risks will not hold in a clinic: give the true prevalence."
    )
