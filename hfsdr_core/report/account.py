"""The model report's account of the data, the method and the limits, from a model's card."""

from hfsdr_core.evaluation import group_summary, summary
from hfsdr_core.evaluation.sample_size import SizeVerdict, judge_size
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.language import listed
from hfsdr_core.learning.classifiers import CLASSIFIERS, Blanks, classifier_label
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.record import LeaderboardRow, StudyRecord
from hfsdr_core.model.wording import cautions
from hfsdr_core.schema.spelling import counted
from hfsdr_core.selection.registry import SELECTORS
from hfsdr_core.study.settings import ROUTES
from hfsdr_core.tables.cohort import Flow

_NOTABLE_MISSING = 0.05


def sample_size(card: ModelCard) -> SizeVerdict:
    study = card.study
    follow_up = None if card.recalibration else card.evidence.characteristics.follow_up
    efficiency = follow_up.efficiency if follow_up else 1.0
    return judge_size(study.patients.used, study.prevalence, study.parameters, efficiency)


def row_flow(card: ModelCard) -> list[tuple[str, int, bool]]:
    """Return the steps from file to model: words, rows, and whether it is part of the last."""
    study, flow = card.study, card.study.flow
    steps = [
        (f"Rows in {card.sources[-1].name}", flow.rows_read, False),
        *_choice_of_rows(flow),
        ("left out, as their outcome was not recorded", flow.without_outcome, True),
        ("left out as repeats", flow.duplicates_removed, True),
        ("Rows used", flow.rows_used, False),
        ("with the outcome", study.events, True),
    ]
    if study.held_out_rows:
        steps.append(("held out, to test the model", study.held_out_rows, True))
    if study.outliers_removed:
        steps.append(("dropped from training as outliers", study.outliers_removed, True))
    steps.append(("The model was fitted on", study.training_rows - study.outliers_removed, False))
    if card.recalibration:
        steps.append(
            (
                f"It was recalibrated on, from {card.recalibration.source.name}",
                card.evidence.rows,
                False,
            )
        )
    return steps


def _choice_of_rows(flow: Flow) -> list[tuple[str, int, bool]]:
    """Return the rows that each condition left out, and those that a join did not find."""
    steps, before = [], flow.rows_read
    for step in flow.narrowings:
        if step.condition:
            words = f"left out, by keeping only those where {step.words}"
        elif step.visit:
            words = f"left out, by keeping only each patient's {step.visit} visit"
        else:
            words = "merged, to give one row for each REDCap record"
        steps.append((words, before - step.rows, True))
        before = step.rows
    if flow.narrowings or any(join.unmatched for join in flow.joins):
        steps.append(("Rows chosen", flow.rows_chosen, False))
    missed = (join for join in flow.joins if join.unmatched)
    return steps + [(f"kept, though not found in {j.name}", j.unmatched, True) for j in missed]


def missing_data(card: ModelCard) -> str:
    study, flow = card.study, card.study.flow
    cells = flow.rows_used * len(study.measurements)
    impossible = ""
    if flow.impossible_cells:
        impossible = f", and {flow.impossible_cells:,} could not be true and count as missing"
    return (
        f"Of the training table's {cells:,} values, {flow.missing_cells:,} were not recorded"
        f"{impossible}. No patient is left out for that. {_blanks(card)}"
    )


def method(card: ModelCard) -> list[str]:
    study, settings, chosen = card.study, card.study.settings, card.study.chosen
    tried = [each.candidate for each in study.leaderboard]
    classifiers = dict.fromkeys(classifier_label(each.classifier) for each in tried)
    routes = dict.fromkeys(ROUTES.get(each.route, each.route).lower() for each in tried)
    selectors = dict.fromkeys(
        SELECTORS[each.selector].label
        for each in tried
        if each.route != "all" and each.selector in SELECTORS
    )
    paragraphs = [
        f"The study compared {counted(len(tried), 'candidate')} on the same "
        f"{study.folds or settings['folds']} folds. Inputs: {listed(routes)}. "
        + (f"Selection: {listed(selectors)}. " if selectors else "")
        + f"Classifiers: {listed(classifiers, 12)}. Imputation, scaling and selection were fitted "
        "anew in each fold. " + _sampling(study),
        f"{_choice(card)} {_classifier(chosen)}",
    ]
    if later := card.recalibration:
        paragraphs.append(
            f"That model ({later.original_name}, version {later.original_version}) was then "
            f"recalibrated to the patients in {later.source.name}, by a straight line through its "
            "log-odds. Its inputs and its ranking of patients are unchanged."
        )
    widened = (
        "" if study.held_out_rows or card.recalibration else ", and they allow for shared folds"
    )
    return [
        *paragraphs,
        f"{summary.source_words(card.evidence)} Intervals are Wilson's for shares, use DeLong's "
        "variance for the AUC, and are Wald's for calibration. "
        f"Each patient counts once in them{widened}.",
    ]


def threshold_reason(card: ModelCard) -> str:
    if card.prevalence and card.threshold == default_threshold(card.prevalence):
        return (
            "That is the default: the share of patients with the outcome, but at most 50%. "
            "It does not weigh the harm of a missed patient against that of a false alarm."
        )
    if card.threshold == card.study.settings["threshold"]:
        return "It was fixed in the settings before training."
    return "The analyst chose it with these figures in view, so they may flatter it a little."


def limits(card: ModelCard) -> list[str]:
    evidence = card.evidence
    described, needed = evidence.characteristics, card.measurements_by_name
    gappy = [
        f"{each.label} ({summary.percent(each.missing / described.rows)})"
        for each in described.columns
        if each.column in needed and each.missing >= _NOTABLE_MISSING * described.rows
    ]
    found = [
        summary.chance_warning(evidence),
        f"The figures{', but for those of its validations,' * bool(card.validations)} come from "
        "one table, the one that the model was "
        f"{'recalibrated' if card.recalibration else 'developed'} on. Elsewhere, or later, it may "
        "do worse: validate it on the patients for whom it will be used.",
        summary.imprecision_warning(evidence),
    ]
    if gappy and not card.recalibration:  # a recalibrated model says so among its cautions
        found.append(f"Some inputs were often missing, and imputed: {listed(gappy)}.")
    demographic = group_summary.demographic(evidence)
    for subgroups in demographic:
        found += group_summary.concerns(evidence, subgroups)
        if small := [f"“{group.label}”" for group in subgroups.groups if not group.figures]:
            found.append(
                f"Too few patients to judge it where {subgroups.label} is {listed(small)}."
            )
    if not demographic:
        found.append("No column for sex or age was recognised, so it was not judged by either.")
    found += [
        *cautions(card),
        "It learnt associations, not causes: it does not say what a treatment would change. Each "
        "input must be known, and measured in the same way, at the time of prediction.",
    ]
    return [sentence for sentence in found if sentence]


def _blanks(card: ModelCard) -> str:
    blanks = CLASSIFIERS[card.study.chosen.candidate.classifier].blanks
    if blanks is Blanks.KEPT:
        return "A missing value counts as that measurement's average effect on the log-odds."
    if blanks is Blanks.DRAWN and "shaped" in card.study.settings:
        return (
            "In training, a missing value was drawn at random from the other patients', so that "
            "the model cannot tell who was tested. In use, a typical value stands for it."
        )
    return (
        "A missing number is replaced by the mean of the training rows, and a missing category by "
        "the shares of its levels there. The same was done for the patients it was tested on."
    )


def _sampling(study: StudyRecord) -> str:
    if not study.sampled_rows:
        return "The classes were neither resampled nor reweighted."
    return (
        f"As one class is rare, it learnt from {study.sampled_rows:,} rows: all of that class, and "
        "a random sample of the others, weighted to stand for them all."
    )


def _classifier(chosen: LeaderboardRow) -> str:
    if chosen.candidate.classifier == "additive":
        return (
            "It is a logistic model with a smooth curve for each number, which turns at most once "
            "and is level beyond the usual range. Its penalties were set by marginal likelihood."
        )
    tuned = ", ".join(f"{name} {value:.3g}" for name, value in chosen.parameters.items())
    return (
        "Its scores are turned into risks by a logistic curve, fitted to out-of-fold scores. "
        f"Tuned settings: {tuned}."
    )


def _choice(card: ModelCard) -> str:
    settings = card.study.settings
    if card.study.chosen_by_hand:
        return "The analyst chose this candidate by hand, in place of the recommended one."
    if settings["winner"] == "mean":
        return "The one chosen had the best mean of accuracy, precision, recall, F1 and AUC."
    if "shaped" in settings:
        return (
            "The plainest classifier was preferred, on the measurements that the selector kept, "
            "unless another candidate clearly beat it"
            f"{' and had believable curves' * bool(settings['shaped'])}."
        )
    return (
        "Logistic regression was preferred unless another classifier clearly beat it; then the "
        f"model with the fewest measurements within {settings['tolerance']} of the best AUC was "
        "chosen."
    )
