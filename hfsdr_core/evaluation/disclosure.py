"""What keeps a single patient from showing in figures that are saved and passed on."""

SMALLEST_GROUP = 5  # no figure describes fewer patients
RARE_LEVELS = "Rarer values"  # stands for the levels that have fewer


def rounded(value: float) -> float:
    """Three significant digits, so that a quantile is not one patient's exact reading."""
    return float(f"{value:.3g}")
