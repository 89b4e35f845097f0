"""A risk as a figure, which never reads as being on the other side of a limit."""

from hfsdr_core.language import formatted, tr
from hfsdr_core.scoring.estimates import DECIMALS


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


def of_100(low: float, high: float) -> str:
    """Return how many of 100 a risk is, or a range of risks, such as "About 12 of 100"."""
    least, most = round(100 * low), round(100 * high)
    if least != most:
        return tr("Between {least} and {most} of 100", least=least, most=most)
    if round(high, 3) < 0.01:  # as the percentage beside it is rounded
        return tr("Fewer than 1 of 100")
    if round(low, 3) > 0.99:
        return tr("More than 99 of 100")
    return tr("About {count} of 100", count=most)
