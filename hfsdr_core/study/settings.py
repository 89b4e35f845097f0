"""A study's settings. Each is described once, and the form and the validation both read that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import msgspec

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, quoted
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.schema.costs import HIGHEST_COST
from hfsdr_core.selection.registry import SELECTORS

ROUTES = {
    "components": "Principal components",
    "measurements": "Selected measurements",
    "all": "All measurements",
}
HIGHEST_PREVALENCE = 0.99
FIVE_CLASSIFIERS = ("lr", "svm", "rf", "gb", "xgb")  # the HFSDR-CVD paper's


@dataclass(frozen=True)
class Description:
    """What the form and the validation know of one setting."""

    group: str
    label: str
    help: str
    bounds: tuple[float, float] | None = None
    choices: Mapping[str, str] | None = None  # value -> words
    zero: str = ""  # what 0 means, where it is no amount


def _setting(default: Any, group: str, label: str, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"about": Description(group, label, help, **limits)})


_TRY, _CLEAN, _SELECT, _JUDGE = "What to try", "Cleaning", "Reduction and selection", "Judging"


@dataclass(frozen=True)
class Settings:
    routes: tuple[str, ...] = _setting(
        tuple(ROUTES),
        _TRY,
        "Routes",
        marked("Only selection saves tests. Principal components need every measurement."),
        choices=ROUTES,
    )
    selector: str = _setting(
        "hybrid",
        _TRY,
        "Selector",
        "How measurements or components are chosen.",
        choices={name: entry.label for name, entry in SELECTORS.items()},
    )
    classifiers: tuple[str, ...] = _setting(
        ("additive", *FIVE_CLASSIFIERS),
        _TRY,
        "Classifiers",
        "k-NN and the exact SVM keep patients' records, and are never recommended.",
        choices={name: learner.label for name, learner in CLASSIFIERS.items()},
    )
    tuner: str = _setting(
        "grid",
        _TRY,
        "Tuner",
        "A swarm tunes inside every fold, which takes much longer than the grid.",
        choices={"grid": "Small grid", "pso": "Particle swarm"},
    )
    shaped: bool = _setting(
        True,
        _TRY,
        "Insist on believable curves",
        marked("A model whose risk zigzags as an input rises is never recommended."),
    )
    borrow: bool = _setting(
        True,
        _TRY,
        marked("Start from the published equations"),
        marked(
            "Known risk factors start at their published effects. Your patients can overrule them."
        ),
    )
    interactions: bool = _setting(
        True,
        _TRY,
        marked("Allow interactions"),
        marked(
            "Only where the table clearly shows them. A model that has any has no points chart."
        ),
    )
    particles: int = _setting(8, _TRY, "Swarm size", "For the swarm tuner.", bounds=(2, 100))
    iterations: int = _setting(8, _TRY, "Swarm steps", "For the swarm tuner.", bounds=(1, 200))

    remove_all_repeats: bool = _setting(
        False,
        _CLEAN,
        "Remove every repeated row",
        "As in the paper, even where equal rows may be different patients.",
    )
    remove_outliers: bool = _setting(
        False,
        _CLEAN,
        "Drop training rows beyond the IQR fences",
        "As in the paper. This drops the patients with the highest readings.",
    )
    min_max: bool = _setting(
        False,
        _CLEAN,
        "Scale to 0–1 after the z-score",
        "As in the paper. This lets yes/no columns dominate the components.",
    )

    tau: float = _setting(
        0.95,
        _SELECT,
        "Variance kept (τ)",
        "Components are kept until they explain this share of the variance.",
        bounds=(0.5, 1),
    )
    delta: float = _setting(
        0.9,
        _SELECT,
        "Correlation limit (δ)",
        marked("If two measurements correlate more than this, the less informative is dropped."),
        bounds=(0.1, 1),
    )
    alpha: float = _setting(
        0.9,
        _SELECT,
        "Information weight (α)",
        marked("How far the filter favours informative features over ones unlike the rest."),
        bounds=(0, 1),
    )
    drop_share: float = _setting(
        0.0,
        _SELECT,
        "Share that the filter drops",
        marked("The features with the lowest filter scores are dropped."),
        bounds=(0, 0.9),
    )
    size: int = _setting(
        0, _SELECT, "Number to keep", "Fixes the subset's size.", bounds=(0, 1000), zero="Automatic"
    )
    most_lost: float = _setting(
        0.015,
        _SELECT,
        "Share given up for fewer tests",
        marked("How much of the full model's signal (variance of its log-odds) may be lost."),
        bounds=(0, 0.5),
    )
    by_objective: bool = _setting(
        False,
        _SELECT,
        "Size the subset by the objective J",
        marked("As in the paper. Otherwise, enough are kept to match the full model's risks."),
    )
    relevance_weight: float = _setting(
        0.0, _SELECT, "J: relevance", "The three weights add up to 1.", bounds=(0, 1)
    )
    accuracy_weight: float = _setting(
        1.0, _SELECT, "J: accuracy", "The three weights add up to 1.", bounds=(0, 1)
    )
    redundancy_weight: float = _setting(
        0.0, _SELECT, "J: redundancy", "The three weights add up to 1.", bounds=(0, 1)
    )

    winner: str = _setting(
        "fewest",
        _JUDGE,
        "Recommend",
        "The paper takes the best mean of accuracy, precision, recall, F1 and AUC.",
        choices={"fewest": "The simplest, unless clearly beaten", "mean": "Best mean of five"},
    )
    tolerance: float = _setting(
        0.005,
        _JUDGE,
        "AUC that more tests must add",
        "How much better a model must be to be worth more measurements.",
        bounds=(0, 0.1),
    )
    folds: int = _setting(
        0,
        _JUDGE,
        "Folds",
        marked("The number of cross-validation folds. Automatic gives a small table more."),
        bounds=(0, 20),
        zero="Automatic",
    )
    repeats: int = _setting(
        1,
        _JUDGE,
        "Repeats",
        marked("How often to cross-validate a table that is too small for a hold-out."),
        bounds=(1, 10),
    )
    hold_out: float = _setting(
        0.2,
        _JUDGE,
        "Share held out",
        marked("These patients are kept apart, to test the final model."),
        bounds=(0.1, 0.5),
    )
    always_hold_out: bool = _setting(
        False,
        _JUDGE,
        "Hold out even on a small table",
        "As in the paper. Otherwise a hold-out needs 200 patients of each class.",
    )
    file_order: bool = _setting(
        False,
        _JUDGE,
        "Split the rows in the file's order",
        "As in the paper. Otherwise the same patients give the same model in any order.",
    )
    threshold: float = _setting(
        0.0,
        _JUDGE,
        "Threshold",
        marked("The risk at which a patient is flagged. By default, the prevalence, up to 0.5."),
        bounds=(0, 0.99),
        zero="Prevalence",
    )
    seed: int = _setting(
        0,
        _JUDGE,
        "Seed",
        "The same table, settings and seed give the same model.",
        bounds=(0, 2**31 - 1),
    )

    # What the analyst knows of one table, which is no part of a preset.
    costs: tuple[tuple[str, float], ...] = ()  # of its columns, by name
    prevalence: float = 0.0  # the true one, for a case-control sample; 0 if it is the table's

    def __post_init__(self) -> None:
        for name, about in described():
            _check(about, getattr(self, name))
        if self.folds == 1:
            raise InputError("Folds cannot be 1.", "Give 2 to 20, or 0 to leave it to the study.")
        if not 0 <= self.prevalence <= HIGHEST_PREVALENCE:
            raise InputError(f"The prevalence cannot be {self.prevalence:g}.", "Give up to 0.99.")
        for name, cost in self.costs:
            if not 0 <= cost < HIGHEST_COST:
                raise InputError(f"{quoted(name)} cannot cost {cost:g}.", "Give 0 or more.")
        if abs(sum(self.weights) - 1) > 1e-6:
            raise InputError(
                f"The weights of J add up to {sum(self.weights):g}.", "Make them add up to 1."
            )
        if self.winner == "mean" and not self.always_hold_out:
            raise InputError(
                "The best mean of five can only be judged honestly on held-out patients.",
                'Turn on "Hold out even on a small table", or recommend by AUC.',
            )

    def with_facts_of(self, other: "Settings") -> "Settings":
        """Return these settings with the other's costs and prevalence."""
        return replace(self, costs=other.costs, prevalence=other.prevalence)

    @property
    def weights(self) -> tuple[float, float, float]:
        return self.relevance_weight, self.accuracy_weight, self.redundancy_weight


def described() -> Iterator[tuple[str, Description]]:
    return ((each.name, each.metadata["about"]) for each in fields(Settings) if each.metadata)


def routes_for(selector: str) -> tuple[str, ...]:
    """Return the route that naming a selector asks for."""
    return ("all",) if selector == "none" else ("measurements",)


def names_in(text: str) -> tuple[str, ...]:
    """Return the distinct names in a list as it is typed on a command line."""
    return tuple(dict.fromkeys(text.lower().replace(",", " ").split()))


def with_texts(settings: Settings, texts: Mapping[str, str]) -> Settings:
    """Return the settings, changed by values as they are typed on a command line."""
    changes: dict[str, Any] = {}
    for name, typed in texts.items():
        if name not in dict(described()):
            known = ", ".join(dict(described()))
            raise InputError(f'There is no setting called "{name}".', f"Choose from: {known}.")
        kind, text = type(getattr(settings, name)), typed.strip().lower()
        try:
            changes[name] = (
                names_in(text) if kind is tuple else msgspec.convert(text, kind, strict=False)
            )
        except msgspec.ValidationError as error:
            wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number like 0.9")
            raise InputError(f'{name} cannot be "{typed}".', f"Give {wanted}.") from error
    return replace(settings, **changes)


def _check(about: Description, value: Any) -> None:
    if about.bounds and not about.bounds[0] <= value <= about.bounds[1]:
        low, high = about.bounds
        raise InputError(f"{about.label} cannot be {value}.", f"Give {low:,} to {high:,}.")
    if about.choices:
        remedy = f"Choose from: {', '.join(about.choices)}."
        if not value:
            raise InputError(f"{about.label}: nothing is chosen.", remedy)
        for name in [value] if isinstance(value, str) else value:
            if name not in about.choices:
                raise InputError(f'{about.label}: there is none called "{name}".', remedy)


@dataclass(frozen=True)
class Preset:
    label: str
    help: str
    settings: Settings


PRESETS = {
    "default": Preset(
        "Recommended",
        marked(
            "Uses all your patients, and as few tests as possible. It recommends a smooth "
            "additive model, unless one of five other classifiers is clearly better."
        ),
        Settings(),
    ),
    "paper": Preset(
        "As published",
        "The HFSDR-CVD paper's steps: outliers removed, principal components, an 80/20 split. "
        "Its model needs every measurement.",
        Settings(
            routes=("components",),
            classifiers=FIVE_CLASSIFIERS,
            shaped=False,
            borrow=False,
            interactions=False,
            folds=5,
            remove_all_repeats=True,
            remove_outliers=True,
            min_max=True,
            drop_share=0.2,
            by_objective=True,
            winner="mean",
            always_hold_out=True,
            file_order=True,
            threshold=0.5,
        ),
    ),
}
