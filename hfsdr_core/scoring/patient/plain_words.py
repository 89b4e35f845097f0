"""A result in words for the patient, who has never heard of a threshold."""

from dataclasses import dataclass

from hfsdr_core.evaluation.summary import percent, threshold_text
from hfsdr_core.scoring.explanation.context import typical_person
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.wording import of_100, verdict

# Risks closer than this ratio, or than half a figure of the hundred, are called about the same.
_ALIKE_RATIO, _ALIKE_GAP = 1.1, 0.005


@dataclass(frozen=True)
class Hundred:
    """A hundred people, of whom between `least` and `most` have the outcome."""

    who: str
    figure: str  # such as "12%"
    sentence: str
    least: int
    most: int


def hundreds(result: Result) -> list[Hundred]:
    """Return the patient's hundred and a typical person's, or none for a risk not to rely on."""
    if not (result.is_settled or result.to_measure):
        return []
    typical = typical_person(result)
    figure = verdict(result).figure
    if result.is_settled:
        own = _hundred("People like you", figure, result.risk)
    else:
        least, most = round(100 * result.low), round(100 * result.high)
        own = Hundred("People like you", figure, f"Between {least} and {most} of 100", least, most)
    return [own, _hundred(typical.who, percent(typical.risk), typical.risk)]


def meaning(result: Result) -> list[str]:
    """Return what the result means, in a few sentences that give no advice on treatment."""
    if result.to_measure:
        return [
            "Some of your measurements are missing, so your risk is known only as a range.",
            f"This one would narrow it most: {result.to_measure.shown}.",
        ]
    if result.prediction and not result.is_settled:
        return [
            "Your risk is raised. Some of your measurements are beyond those of the people behind "
            "this estimate, so the figure is rough, and your true risk may be higher.",
            "Ask your doctor or nurse to check them.",
        ]
    if not result.is_settled:
        return [
            "Some of your measurements are unlike those of the people behind this estimate, so it "
            "cannot be relied on. Your true risk may be much higher.",
            "Ask your doctor or nurse to check them.",
        ]
    typical = typical_person(result)
    lower, higher = sorted((result.risk, typical.risk))
    standing = "higher than" if result.risk > typical.risk else "lower than"
    if higher < _ALIKE_RATIO * lower or higher - lower < _ALIKE_GAP:
        standing = "about the same as"
    if result.low < typical.risk < result.high:
        standing = "uncertain, as some measurements are missing. It could be above or below"
    sentences = [
        f"Your risk is {standing} that of {typical.who[0].lower()}{typical.who[1:]}, whose other "
        "measurements are all typical."
    ]
    if result.threshold is not None and not result.bands:
        side = "at or above" if result.prediction else "below"
        level = threshold_text(result.threshold)
        sentences.append(f"It is {side} {level}, the level from which a closer look is suggested.")
    last = "The figures cannot say which one of the 100 you are. A low risk is not no risk."
    return [*sentences, last]


def _hundred(who: str, figure: str, risk: float) -> Hundred:
    count = round(100 * risk)
    return Hundred(who, figure, f"{of_100(risk)} of 100", count, count)
