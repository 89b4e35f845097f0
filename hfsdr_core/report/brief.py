"""What every summary of a trained model says, in the order in which it must be read."""

from hfsdr_core.evaluation.summary import measure_text, percent, plain_summary
from hfsdr_core.language import tr
from hfsdr_core.model.card import ModelCard
from hfsdr_core.report import rivals, sites
from hfsdr_core.report.account import sample_size
from hfsdr_core.report.borrowing import borrowing_words
from hfsdr_core.report.effects import interaction_words


def findings(card: ModelCard) -> list[str]:
    """Return sentences on ranking, other scores, the threshold, calibration, sites and size.

    A score that the model does not beat goes before all of these: see `rivals.doubt_words`.
    """
    ranking, *rest, source = plain_summary(card.evidence, card.threshold)
    check, size = card.appraisal.site_check, sample_size(card)
    sentences = (
        ranking,
        rivals.lead_words(card),
        rivals.lone_input_words(card),
        *rest,
        sites.verdict_words(check, card.evidence) if check else "",
        borrowing_words(card),
        interaction_words(card),
        "" if size.enough else size.sentence,
        source,
    )
    return [each for each in sentences if each]


def validations(card: ModelCard) -> list[str]:
    """Return a sentence for each validation that was saved with the model."""
    return [
        tr(
            "Validated on {patients} patients in {file}, it has an AUC of {auc}. There it "
            "predicted {predicted} on average, and {observed} had the outcome.",
            patients=each.evidence.patients,
            file=each.source.name,
            auc=measure_text(each.evidence.auc),
            predicted=percent(each.evidence.predicted),
            observed=percent(each.evidence.observed.value),
        )
        for each in card.validations
        if each.evidence.unseen
    ]
