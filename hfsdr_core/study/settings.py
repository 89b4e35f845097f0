"""A study's settings. Each is described once, and the form and the validation both read that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import msgspec

from hfsdr_core.errors import InputError
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.selection.registry import SELECTORS

ROUTES = {
    "components": "Principal components",
    "measurements": "Selected measurements",
    "all": "All measurements",
}


@dataclass(frozen=True)
class Description:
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
        "Only selected measurements can save a patient tests: components need them all.",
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
        ("lr", "svm", "rf", "gb", "xgb"),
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
        "Of two measurements more alike than this, the less informative is dropped.",
        bounds=(0.1, 1),
    )
    alpha: float = _setting(
        0.9,
        _SELECT,
        "Information weight (α)",
        "The filter's weight on information, against being unlike the others.",
        bounds=(0, 1),
    )
    drop_share: float = _setting(
        0.0,
        _SELECT,
        "Share that the filter drops",
        "The lowest by the filter's score.",
        bounds=(0, 0.9),
    )
    size: int = _setting(
        0, _SELECT, "Number to keep", "Fixes the subset's size.", bounds=(0, 1000), zero="Automatic"
    )
    by_objective: bool = _setting(
        False,
        _SELECT,
        "Size the subset by the objective J",
        "As in the paper. Otherwise every size is a candidate.",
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
        choices={"fewest": "Fewest tests near best AUC", "mean": "Best mean of five"},
    )
    tolerance: float = _setting(
        0.005,
        _JUDGE,
        "AUC given up for fewer tests",
        "How far below the best AUC a smaller model may be.",
        bounds=(0, 0.1),
    )
    folds: int = _setting(5, _JUDGE, "Folds", "Of the cross-validation.", bounds=(2, 20))
    repeats: int = _setting(
        2,
        _JUDGE,
        "Repeats",
        "Of the cross-validation, where the table is too small for a hold-out.",
        bounds=(1, 10),
    )
    hold_out: float = _setting(
        0.2, _JUDGE, "Share held out", "These patients judge the final model.", bounds=(0.1, 0.5)
    )
    always_hold_out: bool = _setting(
        False,
        _JUDGE,
        "Hold out even on a small table",
        "As in the paper. Otherwise a hold-out needs 200 patients of each class.",
    )
    threshold: float = _setting(
        0.0,
        _JUDGE,
        "Threshold",
        "The risk from which a patient is positive. The prevalence counts up to 0.5.",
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

    def __post_init__(self) -> None:
        for name, about in described():
            _check(about, getattr(self, name))
        if abs(sum(self.weights) - 1) > 1e-6:
            raise InputError(
                f"The weights of J add up to {sum(self.weights):g}.", "Make them add up to 1."
            )
        if self.winner == "mean" and not self.always_hold_out:
            raise InputError(
                "The best mean of five can only be judged honestly on held-out patients.",
                'Turn on "Hold out even on a small table", or recommend by AUC.',
            )

    @property
    def weights(self) -> tuple[float, float, float]:
        return self.relevance_weight, self.accuracy_weight, self.redundancy_weight


def described() -> Iterator[tuple[str, Description]]:
    return ((each.name, each.metadata["about"]) for each in fields(Settings))


def routes_for(selector: str) -> tuple[str, ...]:
    """The route that naming a selector asks for."""
    return ("all",) if selector == "none" else ("measurements",)


def names_in(text: str) -> tuple[str, ...]:
    """The distinct names in a list as it is typed on a command line."""
    return tuple(dict.fromkeys(text.lower().replace(",", " ").split()))


def with_texts(settings: Settings, texts: Mapping[str, str]) -> Settings:
    """`settings`, changed by values as they are typed on a command line."""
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
        "Tries three routes with five classifiers, keeps every plausible patient, and recommends "
        "the model that needs the fewest tests.",
        Settings(),
    ),
    "paper": Preset(
        "As published",
        "The HFSDR-CVD paper's steps: outliers removed, principal components, an 80/20 split. "
        "Its model needs every measurement.",
        Settings(
            routes=("components",),
            remove_all_repeats=True,
            remove_outliers=True,
            min_max=True,
            drop_share=0.2,
            by_objective=True,
            winner="mean",
            always_hold_out=True,
            threshold=0.5,
        ),
    ),
}
