"""Every selector by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hfsdr_core.errors import InputError
from hfsdr_core.selection.sizes import EXHAUSTIVE_LIMIT, check_exhaustive_width

if TYPE_CHECKING:
    from hfsdr_core.selection.base import Selector


@dataclass(frozen=True)
class SelectorEntry:
    label: str
    family: str
    help: str
    estimator: str  # "module.Class" within this package
    parameters: Mapping[str, object] = field(default_factory=dict)


def _ensemble(join: str, of: str) -> SelectorEntry:
    return SelectorEntry(
        f"Ensemble, {join} of {of}",
        "Ensemble",
        f"The {join} of the {of} that five filters give.",
        "ensemble.EnsembleSelector",
        {"join": join, "of": of},
    )


def _evolutionary(criteria: str, aim: str) -> SelectorEntry:
    return SelectorEntry(
        f"Evolutionary, {criteria}",
        "Search",
        f"Balances two aims ({aim}), and keeps what the best subsets have in common.",
        "evolutionary.EvolutionarySelector",
        {"criteria": criteria},
    )


SELECTORS: dict[str, SelectorEntry] = {
    "hybrid": SelectorEntry(
        "Hybrid (HFSDR)",
        "Main",
        "Drops redundant measurements, then those that the others can stand in for.",
        "hybrid.HybridSelector",
    ),
    "none": SelectorEntry(
        "No selection", "Main", "Keeps every measurement: the yardstick.", "filters.KeepAll"
    ),
    "anova": SelectorEntry(
        "ANOVA F",
        "Filter",
        "Ranks by how far apart the means of the two classes lie.",
        "filters.AnovaSelector",
    ),
    "chi2": SelectorEntry(
        "Chi-square",
        "Filter",
        "Ranks by the chi-square statistic of each measurement, scaled to 0-1.",
        "filters.ChiSquareSelector",
    ),
    "mutual-info": SelectorEntry(
        "Mutual information",
        "Filter",
        "Ranks by what each measurement tells about the outcome, beyond chance.",
        "filters.MutualInformationSelector",
    ),
    "relieff": SelectorEntry(
        "ReliefF",
        "Filter",
        "Ranks by how well each measurement tells similar patients apart.",
        "relief.ReliefSelector",
    ),
    "correlation": SelectorEntry(
        "Correlation",
        "Filter",
        "Ranks by linear correlation with the outcome.",
        "filters.CorrelationSelector",
    ),
    "info-gain": SelectorEntry(
        "Information gain",
        "Filter",
        "Ranks by how far each measurement lowers the outcome's entropy.",
        "filters.InformationGainSelector",
    ),
    "symmetrical-uncertainty": SelectorEntry(
        "Symmetrical uncertainty",
        "Filter",
        "Information gain, scaled so as not to favour measurements with many values.",
        "filters.UncertaintySelector",
    ),
    "forward": SelectorEntry(
        "Forward",
        "Wrapper",
        "Starts with none, and adds the measurement that helps most.",
        "wrappers.ForwardSelector",
    ),
    "backward": SelectorEntry(
        "Backward",
        "Wrapper",
        "Starts with all, and removes the measurement that is missed least.",
        "wrappers.BackwardSelector",
    ),
    "exhaustive": SelectorEntry(
        "Exhaustive",
        "Wrapper",
        f"Tries every subset of up to {EXHAUSTIVE_LIMIT} measurements.",
        "wrappers.ExhaustiveSelector",
    ),
    "rfe": SelectorEntry(
        "Recursive elimination",
        "Wrapper",
        "Drops the measurement with the least weight, refits, and repeats.",
        "elimination.EliminationSelector",
    ),
    "lasso": SelectorEntry(
        "Lasso",
        "Embedded",
        "Keeps the measurements whose weight a lasso does not shrink to zero.",
        "embedded.LassoSelector",
    ),
    "ridge": SelectorEntry(
        "Ridge", "Embedded", "Ranks by weight in a ridge regression.", "embedded.RidgeSelector"
    ),
    "ensemble-mean": _ensemble("mean", "scores"),
    "ensemble-median": _ensemble("median", "scores"),
    "ensemble-mean-rank": _ensemble("mean", "ranks"),
    "ensemble-median-rank": _ensemble("median", "ranks"),
    "pso": SelectorEntry(
        "Particle swarm",
        "Search",
        "A swarm searches for the subset with the best cross-validated F1.",
        "wrappers.SwarmSelector",
    ),
    "moga": _evolutionary("IE+IA", "classes far apart and classes compact"),
    "moga-ie-ac": _evolutionary("IE+AC", "classes far apart and dependence on the class"),
    "moga-ac-ls": _evolutionary("AC+LS", "dependence on the class and the Laplacian score"),
    "moga-ia-ls": _evolutionary("IA+LS", "compact classes and the Laplacian score; often poor"),
}


def plain_selector(name: str, **parameters: Any) -> "Selector":
    """Return the unfitted selector of this name, with `parameters` in place of its defaults."""
    return _kind(name)(**{**_entry(name).parameters, **parameters})


def make_selector(name: str, **parameters: Any) -> "Selector":
    """Return the unfitted selector of this name as a scikit-learn estimator."""
    from hfsdr_core.selection.estimators import as_estimator

    return as_estimator(_kind(name), **{**_entry(name).parameters, **parameters})


def check_selector(name: str, measurements: int) -> None:
    """Refuse, before any work, a name that is unknown or a table too wide for that selector."""
    _entry(name)
    if name == "exhaustive":
        check_exhaustive_width(measurements)


def _kind(name: str) -> type["Selector"]:
    module, _, kind = _entry(name).estimator.partition(".")
    return getattr(import_module(f"{__package__}.{module}"), kind)


def _entry(name: str) -> SelectorEntry:
    if name not in SELECTORS:
        raise InputError(
            f'There is no selector called "{name}".', f"Choose from: {', '.join(SELECTORS)}."
        )
    return SELECTORS[name]
