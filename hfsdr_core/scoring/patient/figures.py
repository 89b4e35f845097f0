"""A risk as a figure, which never reads as being on the other side of a limit."""

from hfsdr_core.language import formatted, marked, tr
from hfsdr_core.scoring.estimates import DECIMALS

# Each as the patient reads it, and then as a clinician does.
_ABOUT = marked("About {count} of 100"), marked("About {count} of 100 similar patients")
_FEWER = marked("Fewer than 1 of 100"), marked("Fewer than 1 of 100 similar patients")
_MORE = marked("More than 99 of 100"), marked("More than 99 of 100 similar patients")
_BETWEEN = (
    marked("Between {least} and {most} of 100"),
    marked("Between {least} and {most} of 100 similar patients"),
)


def risk_text(risk: float, *limits: float) -> str:
    """Return a percentage, with the decimals that put it on its true side of each limit."""
    risk = round(float(risk), DECIMALS)
    if not 0.001 <= risk <= 0.999 and not any(x <= 0.001 or x >= 0.999 for x in limits):
        if risk < 0.5:
            return tr("under {risk:.1%}", risk=0.001)
        return tr("over {risk:.1%}", risk=0.999)

    def is_truthful(decimals: int) -> bool:
        shown = float(f"{100 * risk:.{decimals}f}")
        return all((shown >= round(100 * x, DECIMALS)) == (risk >= x) for x in limits)

    is_near_an_end = 0 < risk < 0.0995 or 0.9905 < risk < 1
    decimals = next(filter(is_truthful, range(is_near_an_end, DECIMALS - 1)), DECIMALS - 2)
    return formatted(risk, f".{decimals}%")


def range_text(low: float, high: float, *limits: float) -> str:
    """Return the risks from one to another, or the one figure if they read alike."""
    first, last = risk_text(low, *limits), risk_text(high, *limits)
    return first if first == last else tr("{low} to {high}", low=first, high=last)


def limit_text(limit: float) -> str:
    return tr("{percent:g}%", percent=round(100 * limit, 4))


def of_100(low: float, high: float, *, similar: bool = False) -> str:
    """Return how many of 100 a risk is, or a range of risks, such as "About 12 of 100"."""
    least, most = round(100 * low), round(100 * high)
    if least != most:
        sentences = _BETWEEN
    elif round(high, 3) < 0.01:  # as the percentage beside it is rounded
        sentences = _FEWER
    else:
        sentences = _MORE if round(low, 3) > 0.99 else _ABOUT
    return tr(sentences[similar], least=least, most=most, count=most)
