"""The model report's account of the data, the method and the limits, from a model's card."""

from hfsdr_core.evaluation import group_summary, summary
from hfsdr_core.evaluation.sample_size import SizeVerdict, judge_size
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.language import listed, tr, trn
from hfsdr_core.learning.classifiers import CLASSIFIERS, Blanks, classifier_label
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.record import StudyRecord
from hfsdr_core.model.wording import cautions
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
    steps.append(
        (tr("Rows used to fit the model"), study.training_rows - study.outliers_removed, False)
    )
    if card.recalibration:
        steps.append(
            (
                tr("Rows of {file} used to recalibrate it", file=card.recalibration.source.name),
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
            words = tr("left out for not meeting the condition “{condition}”", condition=step.words)
        elif step.without:
            group = flow.grouping.shown(step.without)
            words = tr("left out for an earlier record of {group:quoted}", group=group)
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
    sentences = [
        tr(
            "Of the {cells} values in the training table, {missing} were missing.",
            cells=cells,
            missing=flow.missing_cells,
        )
    ]
    if flow.impossible_cells:
        sentences.append(
            trn(
                "{count} more was impossible, and was treated as missing.",
                "{count} more were impossible, and were treated as missing.",
                flow.impossible_cells,
            )
        )
    return " ".join([*sentences, tr("No patient was left out for a missing value."), _blanks(card)])


def method(card: ModelCard) -> list[str]:
    study, settings = card.study, card.study.settings
    tried = [each.candidate for each in study.leaderboard]
    classifiers = dict.fromkeys(classifier_label(each.classifier) for each in tried)
    routes = dict.fromkeys(ROUTES.get(each.route, each.route).lower() for each in tried)
    selectors = dict.fromkeys(
        SELECTORS[each.selector].label
        for each in tried
        if each.route != "all" and each.selector in SELECTORS
    )
    candidates = trn("{count} candidate", "{count} candidates", len(tried))
    paragraphs = [
        f"The study compared {candidates} on the same "
        f"{study.folds or settings['folds']} folds. Inputs: {listed(routes)}. "
        + (f"Selection: {listed(selectors)}. " if selectors else "")
        + f"Classifiers: {listed(classifiers, 12)}. Imputation, scaling and selection were fitted "
        "anew in each fold. " + _sampling(study),
        f"{_choice(card)} {_classifier(card)}",
    ]
    testing = [
        summary.source_words(card.evidence),
        tr(
            "Every risk was calculated by HFSDR from the fitted model, by the same code that "
            "scores a patient in use."
        ),
    ]
    if not card.recalibration:
        testing.append(
            tr(
                "The patients for fitting and for testing came from one table, with the same "
                "setting, eligibility, outcome and inputs."
            )
        )
    intervals = [
        tr(
            "The intervals are Wilson's for proportions and Wald's for calibration, and use "
            "DeLong's variance for the AUC. A patient with several rows counts once."
        )
    ]
    if not (study.held_out_rows or card.recalibration):
        intervals.append(tr("They are widened because the folds share their training patients."))
    return [*paragraphs, " ".join(testing), " ".join(intervals)]


def updating(card: ModelCard) -> str:
    """Say how a model was recalibrated, and with what result."""
    later = card.recalibration
    assert later
    return " ".join(
        [
            tr(
                "The model {name} (version {version}) was recalibrated to the patients in {file}, "
                "by a logistic regression on its log-odds. Its inputs and its ranking of patients "
                "are unchanged.",
                name=later.original_name,
                version=later.original_version,
                file=later.source.name,
            ),
            summary.calibration_words(card.evidence),
            tr("Any formula below, and all figures under Performance, are the updated model's."),
        ]
    )


def threshold_reason(card: ModelCard) -> str:
    if card.prevalence and card.threshold == default_threshold(card.prevalence):
        return tr(
            "That is the default: the prevalence of the outcome, up to 50%. It was not chosen by "
            "weighing the harm of a missed case against that of a false alarm."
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
        tr(
            "The model's own figures come from one table. It may do worse in another place or at "
            "a later time, so validate it on the patients for whom it will be used."
        ),
        summary.imprecision_warning(evidence),
    ]
    if gappy and not card.recalibration:  # a recalibrated model says so among its cautions
        found.append(tr("Some inputs were often missing: {inputs}.", inputs=gappy))
    demographic = group_summary.demographic(evidence)
    for subgroups in demographic:
        found += group_summary.concerns(evidence, subgroups)
        if small := [f"“{group.label}”" for group in subgroups.groups if not group.figures]:
            found.append(
                tr(
                    "There are too few patients to judge the model where {column} is {groups}.",
                    column=subgroups.label,
                    groups=small,
                )
            )
    if not demographic:
        found.append(tr("No column for sex or age was recognised, so fairness was not checked."))
    found += [
        *cautions(card),
        tr(
            "The model describes associations, not causes: it does not say what a treatment would "
            "change. Each input must be known at the time of prediction, and be measured as it was "
            "in this table."
        ),
    ]
    return [sentence for sentence in found if sentence]


def _blanks(card: ModelCard) -> str:
    blanks = CLASSIFIERS[card.study.chosen.candidate.classifier].blanks
    if blanks is Blanks.KEPT:
        return tr("A missing value is given that measurement's average effect on the log-odds.")
    if blanks is Blanks.DRAWN and "shaped" in card.study.settings:
        return tr(
            "In training and testing, a missing value was replaced by another patient's, drawn at "
            "random, so that the model would not learn who had a test. In use, it is replaced by "
            "a typical value."
        )
    return tr(
        "A missing number is replaced by the mean of the training rows, and a missing category by "
        "the proportions of its levels. The same was done in testing."
    )


def _sampling(study: StudyRecord) -> str:
    if not study.sampled_rows:
        return tr("No correction was made for class imbalance.")
    return tr(
        "One class is rare, so the model was fitted on {rows} rows: all of that class, and a "
        "random sample of the other, weighted up to its true size.",
        rows=study.sampled_rows,
    )


def _classifier(card: ModelCard) -> str:
    chosen = card.study.chosen
    if chosen.candidate.classifier != "additive":
        return tr(
            "Its scores are turned into risks by a logistic regression on out-of-fold scores. Its "
            "tuned settings are: {settings}.",
            settings=", ".join(f"{name} {value:.3g}" for name, value in chosen.parameters.items()),
        )
    sentences = [
        tr(
            "The chosen model is a penalised logistic regression with a smooth curve for each "
            "number. A curve turns at most once, and is flat beyond the usual range. The penalties "
            "were set by marginal likelihood."
        )
    ]
    if card.appraisal.borrowing:
        sentences.append(tr("Effects that are published were shrunk towards those, not zero."))
    return " ".join(sentences)


def _choice(card: ModelCard) -> str:
    settings = card.study.settings
    if card.study.chosen_by_hand:
        return tr("The analyst chose this candidate by hand, in place of the recommended one.")
    if card.study.by_mean_of_five:
        return tr("The winner had the best mean of accuracy, precision, recall, F1 and AUC.")
    if "shaped" not in settings:
        return tr(
            "Logistic regression was preferred unless another classifier clearly beat it. The "
            "winner needed the fewest measurements of those within {tolerance} of the best AUC.",
            tolerance=settings["tolerance"],
        )
    rule = tr(
        "The simplest classifier, on the selected measurements, was preferred unless another "
        "candidate had a clearly higher AUC."
    )
    believable = tr("A more flexible candidate also had to have clinically plausible curves.")
    return f"{rule} {believable}" if settings["shaped"] else rule
