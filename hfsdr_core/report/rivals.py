"""The comparison with other scores, in words and as rows of figures."""

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.rival import Rival, Side
from hfsdr_core.evaluation.summary import (
    NOTABLE_SLOPE,
    departure,
    measure_text,
    percent,
    threshold_text,
)
from hfsdr_core.language import marked, quoted, tr, with_minus
from hfsdr_core.model.appraisal import WhyOmitted
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.equations.catalogue import find_equation
from hfsdr_core.schema.derivation import raw_columns
from hfsdr_core.schema.durations import duration_words

HEADINGS = ("Compared with", "Patients", "Its AUC", "Model's AUC", "Difference", "The model ranks")
SIDE_HEADINGS = ("Measure", "The model", "The score")
_NOTHING = "–"
_NOTABLE_MISFIT = 0.1  # of a score's mean risk
_OMISSIONS = {
    WhyOmitted.NO_COLUMN: marked("{equation}: no column was recognised for {inputs:quoted}."),
    WhyOmitted.MOSTLY_BLANK: marked("{equation}: most patients have no value for {inputs:quoted}."),
    WhyOmitted.NO_COUNTRY: marked(
        "{equation}: it depends on the country. Press Country on the Models page (or give "
        "--against on the command line), and train again."
    ),
    WhyOmitted.UNREADABLE: marked(
        "{equation}: the values or units of a column that it needs were not understood. To see "
        "which, validate it on this table."
    ),
    WhyOmitted.TOO_FEW: marked(
        "{equation}: too few of the patients are eligible for it and have all of its inputs."
    ),
}


def scores(card: ModelCard) -> list[Rival]:
    """Return the scores that the model is compared with. One of its own inputs is no rival."""
    return [each for each in card.appraisal.rivals if not _is_input(card, each)]


def _is_input(card: ModelCard, rival: Rival) -> bool:
    sources = ({name, *raw_columns(name, card.derivations)} for name in card.measurements_by_name)
    return not rival.is_equation and any(rival.name in each for each in sources)


def rival_name(rival: Rival) -> str:
    """Return what a sentence calls a rival."""
    return rival.label if rival.is_equation else f"the column {quoted(rival.label)}"


def unbeaten(card: ModelCard) -> list[Rival]:
    """Return the rivals that the model is not clearly better than, the strongest first."""
    rivals = (each for each in scores(card) if not each.is_beaten)
    return sorted(rivals, key=lambda each: each.difference.value)


def doubt_words(card: ModelCard) -> str:
    """Say, for the top of a summary, what the model does not clearly beat. Empty if nothing."""
    if not (rivals := unbeaten(card)):
        return ""
    first, *others = rivals
    name = rival_name(first)
    sentences = [
        tr("The model is worse than {score} at ranking patients.", score=name)
        if first.difference.high < 0
        else tr("The model is not clearly better than {score} at ranking patients.", score=name),
        _aucs(first),
        *_advice(first),
    ]
    if others:
        names = list(map(rival_name, others))
        sentences.append(tr("Nor does it clearly rank better than {scores}.", scores=names))
    if (equation := to_recalibrate(card)) and equation is not first:
        sentences.append(tr("You could also recalibrate {name}.", name=equation.label))
    return " ".join(sentences)


def _advice(rival: Rival) -> list[str]:
    """Weigh a score that ranks as well as the model by its calibration and its net benefit."""
    gain, faults = rival.benefit_difference, list(filter(None, [_miscalibration(rival)]))
    if gain.low > 0:
        faults.append(
            tr(
                "The model has more net benefit than the score: {gain} more per 100 patients.",
                gain=_per_100(gain),
            )
        )
    if rival.is_equation and faults:
        return [*faults, tr("To use {name} instead, recalibrate it first.", name=rival.label)]
    if rival.is_equation:
        return [tr("Consider recalibrating {name} to these patients instead.", name=rival.label)]
    if faults:
        return [*faults, tr("So the score is no substitute for the model as it stands.")]
    return [tr("Nor has the model clearly more net benefit. Consider keeping to that score.")]


def _miscalibration(rival: Rival) -> str:
    predicted, slope = rival.theirs.predicted, rival.theirs.slope
    if predicted is None or slope is None:
        return ""
    if departure(rival.observed, predicted, _NOTABLE_MISFIT * predicted):
        return tr(
            "But the score is miscalibrated: it predicted {predicted}, and {observed} had the "
            "outcome.",
            predicted=percent(predicted),
            observed=percent(rival.observed.value),
        )
    if departure(slope, 1, NOTABLE_SLOPE):
        return tr(
            "But the score is miscalibrated: its calibration slope is {slope}, ideally 1.",
            slope=measure_text(slope),
        )
    return ""


def lead_words(card: ModelCard) -> str:
    """Say what the model clearly beats, if it beats all that it was compared with."""
    if not (rivals := scores(card)) or unbeaten(card):
        return ""
    nearest = min(rivals, key=lambda each: each.difference.value)
    lead = tr("The model ranks patients better than {score}.", score=rival_name(nearest))
    if len(rivals) > 1:
        lead = tr(
            "The model ranks patients better than all {count} scores, of which {score} comes "
            "nearest.",
            count=len(rivals),
            score=rival_name(nearest),
        )
    return f"{lead} {_aucs(nearest)}"


def lone_input_words(card: ModelCard) -> str:
    """Say which of the model's own inputs ranks patients as well by itself, if any does."""
    inputs = (each for each in card.appraisal.rivals if _is_input(card, each))
    if (rival := next((each for each in inputs if not each.is_beaten), None)) is None:
        return ""
    return tr(
        "The model does not rank patients clearly better than its input {name:quoted} does alone "
        "(AUC {ours:.3f} against {theirs:.3f}). If that column is a risk score, make it a score to "
        "compare with, and train again.",
        name=rival.label,
        ours=rival.ours.auc.value,
        theirs=rival.theirs.auc.value,
    )


def omission_words(card: ModelCard) -> list[str]:
    """Say why each published equation was left out of the comparison."""
    return [
        tr(
            _OMISSIONS[each.obstacle],
            equation=each.equation or tr("All published equations"),
            inputs=each.inputs,
        )
        for each in card.appraisal.omissions
    ]


def to_recalibrate(card: ModelCard) -> Rival | None:
    """Return the strongest published equation that the model does not clearly beat."""
    return next((each for each in unbeaten(card) if each.is_equation), None)


def rival_rows(card: ModelCard) -> list[tuple[str, ...]]:
    """Return the text under `HEADINGS` for each score."""
    return [_cells(each) for each in scores(card)]


def _cells(rival: Rival) -> tuple[str, ...]:
    return (
        rival.label,
        f"{rival.patients:,}",
        f"{rival.theirs.auc.value:.3f}",
        f"{rival.ours.auc.value:.3f}",
        measure_text(rival.difference, 3),
        _standing(rival),
    )


def side_by_side(rival: Rival) -> list[tuple[str, ...]]:
    """Return the rows under `SIDE_HEADINGS`."""
    measures = (
        "AUC",
        f"Mean risk (observed: {percent(rival.observed.value)})",
        "Calibration slope (ideally 1)",
        f"Net benefit per 100, at {threshold_text(rival.threshold)}",
        tr("Flagged by it, and not by the other"),
        "Of those, with the outcome",
    )
    return list(zip(measures, _side(rival.ours), _side(rival.theirs), strict=True))


def remarks(card: ModelCard, rival: Rival) -> list[str]:
    """Return what a reader must know to weigh one comparison."""
    whom = tr(
        "Both are tested on the same {count} patients: those who have a score.",
        count=rival.patients,
    )
    if rival.is_equation:
        whom = tr(
            "Both are tested on the same {count} patients: those who are eligible for the equation "
            "and have all of its inputs.",
            count=rival.patients,
        )
    gain = tr(
        "The difference in net benefit, model minus score, is {gain} per 100 patients.",
        gain=_per_100(rival.benefit_difference),
    )
    sentences = [f"{whom} {gain}"]
    if rival.inverted:
        sentences.append(tr("A lower score is taken to mean a higher risk."))
    if rival.theirs.predicted is None:
        sentences.append(
            tr(
                "The score is not a probability, so it has no calibration. Its cut-off is set to "
                "flag about as many patients as the model does."
            )
        )
    if rival.is_equation:
        sentences.append(_mismatch(card, rival))
    return sentences


def _per_100(gain: Measure) -> str:
    return measure_text(Measure(100 * gain.value, 100 * gain.low, 100 * gain.high), 1)


def _standing(rival: Rival) -> str:
    """Say how the model ranks patients beside a rival."""
    if rival.is_beaten:
        return "better"
    return "worse" if rival.difference.high < 0 else "not clearly better"


def _mismatch(card: ModelCard, rival: Rival) -> str:
    equation, days = find_equation(rival.name), card.outcome.within_days
    name = card.purpose.outcome or card.outcome.column
    if days is None:
        ours = tr("The table's outcome is {name:quoted}, with no horizon stated.", name=name)
    else:
        within = duration_words(days)
        ours = tr("The table's outcome is {name:quoted}, within {time}.", name=name, time=within)
    theirs = tr("The equation predicts {outcome}.", outcome=equation.outcome_and_horizon)
    caveat = tr(
        "If these differ, the AUCs can still be compared. But the equation's risks and net benefit "
        "will be off until it is recalibrated."
    )
    return f"{theirs} {ours} {caveat}"


def _aucs(rival: Rival) -> str:
    return tr(
        "On the same {count} patients, the model's AUC is {ours:.3f} and the score's is "
        "{theirs:.3f}, a difference of {difference}.",
        count=rival.patients,
        ours=rival.ours.auc.value,
        theirs=rival.theirs.auc.value,
        difference=measure_text(rival.difference, 3),
    )


def _side(side: Side) -> tuple[str, ...]:
    return (
        measure_text(side.auc),
        _NOTHING if side.predicted is None else percent(side.predicted),
        measure_text(side.slope) if side.slope else _NOTHING,
        with_minus(f"{100 * side.net_benefit:z.1f}"),
        "Very few" if side.flagged_alone is None else f"{side.flagged_alone:,}",
        _NOTHING if side.cases_alone is None else f"{side.cases_alone:,}",
    )
