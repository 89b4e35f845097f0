"""One fold: every step before the classifier, fitted once on its training rows alone."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from hfsdr_core.additive.curves import Curves
from hfsdr_core.additive.fit import AdditiveFit, fit_additive
from hfsdr_core.additive.interactions import with_interactions
from hfsdr_core.additive.prior import Prior
from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.blanks import with_drawn_readings
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.learning.classifiers import CLASSIFIERS, Blanks
from hfsdr_core.learning.encoding import NUMBER, Encoding
from hfsdr_core.learning.outliers import outlying_rows
from hfsdr_core.learning.prior import prior_of
from hfsdr_core.learning.steps import Projection, Scaling, Step
from hfsdr_core.learning.task import Parameters, Task
from hfsdr_core.logistic import fit_logistic
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Selector
from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.selection.prices import Prices
from hfsdr_core.selection.registry import plain_selector
from hfsdr_core.study.blank_balance import balance, thinned, weighted
from hfsdr_core.study.settings import Settings
from hfsdr_core.study.splits import Split
from hfsdr_core.study.workers import Once
from hfsdr_core.tables.audit import FEWEST_OF_A_CLASS
from hfsdr_core.tables.cohort import Cohort

Remarks = tuple[tuple[SelectorNote, ...], tuple[tuple[float, float], ...], tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Features:
    """A fold's training columns, as a selector takes them."""

    training: Floats  # (rows, columns), stored by column; NaN for a blank
    groups: Integers  # the measurement or component of each column
    prior: Prior = field(default_factory=Prior)


def configured_selector(
    name: str, settings: Settings, groups: Integers | None = None, **for_hybrid: Any
) -> Selector:
    """Return an unfitted selector with the settings that concern it."""
    hybrid = ("delta", "alpha", "drop_share", "weights", "by_objective", "most_lost")
    own = {each: getattr(settings, each) for each in hybrid} | for_hybrid
    return plain_selector(
        name,
        size=settings.size or None,
        groups=groups,
        random_state=settings.seed,
        **(own if name == "hybrid" else {}),
    )


class PreparedFold:
    def __init__(
        self,
        cohort: Cohort,
        settings: Settings,
        split: Split,
        training: Integers,
        testing: Integers,
        progress: Progress,
    ) -> None:
        self._settings = settings
        self._forced = [
            at for at, each in enumerate(cohort.measurements) if each.name in cohort.forced
        ]
        self.rows = _within_fences(cohort, training) if settings.remove_outliers else training
        self.outcomes = split.outcomes[self.rows].for_fitting()
        self.selectors: dict[tuple[str, str], Selector] = {}  # by route and name
        self.swarm_choices: dict[str, Parameters] = {}  # by classifier
        self._once = Once()
        # Classifiers come to a set of inputs one after another, so older sets can be forgotten.
        self._shared: Callable[[Hashable], dict] = lru_cache(2)(lambda _: {})

        fitted, tested = (cohort.values.T.take(rows, axis=1).T for rows in (self.rows, testing))
        encoding = Encoding.fit_fences(cohort.measurements, fitted)
        order = np.argsort(np.argsort(split.columns)[encoding.source], kind="stable")
        self.unfilled = encoding.only(order)
        progress.check()
        fitted, self._tested = self.unfilled.apply(fitted), self.unfilled.apply(tested)
        prior = prior_of(cohort.measurements, self.unfilled, borrow=settings.borrow)
        self.encoded = Features(fitted, self.unfilled.source, prior)

    @property
    def encoding(self) -> Encoding:
        return self._standardising(np.arange(len(self.encoded.groups)))[0]

    @property
    def scaling(self) -> Scaling:
        return self._standardising(np.arange(len(self.encoded.groups)))[1]

    @property
    def projection(self) -> Projection:
        return self._once("components", self._principal_components)[0]

    @property
    def variance(self) -> Floats:
        """Return each principal component's share, or nothing without that route."""
        if "components" not in self._settings.routes:
            return np.empty(0)
        return self._once("components", self._principal_components)[1]

    def features(self, route: str) -> Features:
        """Return the columns among which a route's selector chooses."""
        if route == "components":
            return self._once("components", self._principal_components)[2]
        return self.encoded

    def _standardising(self, columns: Integers) -> tuple[Encoding, Scaling]:
        def fit() -> tuple[Encoding, Scaling]:
            readings = self.encoded.training[:, columns]
            encoding = self.unfilled.only(columns).filled_with_means(readings)
            return encoding, Scaling.fit(encoding.filled(readings), min_max=self._settings.min_max)

        return self._once(columns.tobytes(), fit)

    def _principal_components(self) -> tuple[Projection, Floats, Features]:
        readings = self.encoded.training
        scaled = self.scaling.apply(self.encoding.filled(readings))
        projection, variance = Projection.fit(scaled, self._settings.tau)
        if np.isnan(readings).any():
            scaled = self.scaling.apply(self.encoding.filled(with_drawn_readings(readings)))
        components = projection.apply(scaled)
        return projection, variance, Features(components, np.arange(components.shape[1]))

    def steps(self, candidate: Candidate, progress: Progress) -> tuple[Step, ...]:
        """Return the steps from the measurements that a candidate needs to its features."""
        columns, blanks = self.columns(candidate), CLASSIFIERS[candidate.classifier].blanks
        if candidate.route == "components":
            return self.encoding, self.scaling, self.projection.only(columns)
        if blanks is Blanks.KEPT:
            return (self.unfilled.only(columns),)
        encoding, scaling = self._standardising(columns)
        if blanks is Blanks.DRAWN:
            # It never met a fraction of a level, so a blank is the likelier one.
            fill = np.where(encoding.level == NUMBER, encoding.fill, encoding.fill.round())
            encoding = replace(encoding, fill=fill)
            if self._settings.shaped:
                encoding = _within_knots(encoding, self.curves(candidate, progress))
        return encoding, scaling

    def task(self, candidate: Candidate, progress: Progress) -> Task:
        """Return what the candidate's classifier learns from in this fold."""
        blanks = CLASSIFIERS[candidate.classifier].blanks
        features = self.features(candidate.route).training[:, self.columns(candidate)]
        if candidate.route != "components" and blanks is not Blanks.KEPT:
            features = with_drawn_readings(features) if blanks is Blanks.DRAWN else features
            features = _through(self.steps(candidate, progress), features)
        guided = blanks is Blanks.KEPT or (blanks is Blanks.DRAWN and self._settings.shaped)
        curves = self.curves(candidate, progress) if guided else None
        outcomes = self._outcomes_for(candidate.route)
        if blanks is Blanks.DRAWN:
            outcomes = thinned(self.outcomes, self._balance(candidate, progress))
        shared = self._shared(self.identity(candidate)) if blanks is Blanks.DRAWN else {}
        return Task(features, outcomes, self._settings.seed, progress, curves, shared)

    def _outcomes_for(self, route: str) -> Outcomes:
        """Components mix drawn readings with true ones, so even a smooth curve could tell them."""
        return weighted(self.outcomes, self._full_balance() if route == "components" else None)

    def _full_balance(self) -> Floats | None:
        def log_odds() -> Floats:
            scaled = self.scaling.apply(self.encoding.filled(self.encoded.training))
            fit = fit_logistic(scaled, self.outcomes.events, row_weights=self.outcomes.weights)
            return scaled @ fit.weights

        blank = np.isnan(self.encoded.training)
        return self._once("balance", partial(balance, self.outcomes, blank, log_odds))

    def _balance(self, candidate: Candidate, progress: Progress) -> Floats | None:
        if candidate.route == "components":
            return self._full_balance()

        def work_out() -> Floats | None:
            readings = self.encoded.training[:, self.columns(candidate)]
            return balance(
                self.outcomes,
                np.isnan(readings),
                lambda: self.curves(candidate, progress).log_odds(readings),
            )

        return self._once(("balance", self.identity(candidate)), work_out)

    def tested(self, candidate: Candidate, progress: Progress) -> Floats:
        """Return a candidate's features for the rows that this fold tests."""
        return self.features_of(self._tested, candidate, progress)

    def features_of(self, values: Floats, candidate: Candidate, progress: Progress) -> Floats:
        """Return a candidate's features for any rows that a fold has encoded."""
        columns = slice(None) if candidate.route == "components" else self.columns(candidate)
        encoded = values[:, columns]
        if CLASSIFIERS[candidate.classifier].blanks is Blanks.DRAWN:
            # Or a chance bump at the mean would earn it the credit of telling who was tested.
            encoded = with_drawn_readings(encoded, self.encoded.training[:, columns])
        return _through(self.steps(candidate, progress), encoded)

    def curves(self, candidate: Candidate, progress: Progress) -> Curves:
        """Return the additive model of a candidate's columns.

        It is a projection of the selector's full model where there is one, which is quick and
        keeps the shrinkage that a fit to the chosen columns alone would lose.
        """

        def work_out() -> Curves:
            fit, modelled = self.additive_fit(candidate, progress)
            columns = self.columns(candidate)
            curves = fit.curves(np.searchsorted(modelled, columns))
            if not self._may_interact(candidate, progress):
                return curves
            readings, groups = self.encoded.training[:, columns], self.encoded.groups[columns]
            return with_interactions(curves, readings, self.outcomes, groups)

        return self._once(self.identity(candidate), work_out)

    def _may_interact(self, candidate: Candidate, progress: Progress) -> bool:
        """Where the selector's own choice has no interaction, no other subset is searched."""
        if candidate.route == "components" or not self._settings.interactions:
            return False
        own = Candidate("measurements", "hybrid", None, "additive")
        if not self._modelling_selector(candidate):
            return True
        if self.identity(own) == self.identity(candidate):
            return True
        return self.curves(own, progress).products is not None

    def full_model(self, candidate: Candidate, progress: Progress) -> tuple[AdditiveFit, Integers]:
        """Return the widest additive model that has a candidate's measurements, and its columns."""
        if candidate.route == "components" or not self._modelling_selector(candidate):
            candidate = Candidate("all", "none", None, candidate.classifier)
        return self.additive_fit(candidate, progress)

    def additive_fit(
        self, candidate: Candidate, progress: Progress
    ) -> tuple[AdditiveFit, Integers]:
        """Return the model of which a candidate's curves are a projection, and its columns."""
        if selector := self._modelling_selector(candidate):
            return selector.full_model_, selector.full_columns_
        columns, features = self.columns(candidate), self.features(candidate.route)

        def fit() -> AdditiveFit:
            readings, groups = features.training[:, columns], features.groups[columns]
            prior = features.prior.among(columns)
            outcomes = self._outcomes_for(candidate.route)
            return fit_additive(readings, outcomes, groups, progress, prior=prior)

        return self._once(("fit", self.identity(candidate)), fit), columns

    def identity(self, candidate: Candidate) -> Hashable:
        """Return what is equal for candidates whose classifiers get the same task in this fold."""
        return (
            candidate.route == "components",
            self.columns(candidate).tobytes(),
            self._modelling_selector(candidate) is not None,
        )

    def is_calibrated(self, candidate: Candidate) -> bool:
        """Return whether a candidate's scores are already log-odds of the right size.

        The additive model's are, if no column was left out before its penalties were set.
        """
        if CLASSIFIERS[candidate.classifier].blanks is not Blanks.KEPT:
            return False
        selector = self.selectors.get((candidate.route, candidate.selector))
        seen = getattr(selector, "full_columns_", self.columns(candidate))
        return len(seen) == len(self.features(candidate.route).groups)

    def _modelling_selector(self, candidate: Candidate) -> Any:
        """Return any selector that has modelled all these rows and a candidate's columns."""
        key = candidate.route, candidate.selector
        selector = self.selectors.get(("measurements", "hybrid") if key[0] == "all" else key)
        if selector is None or any(note.code == "sampled" for note in selector.notes_):
            return None
        modelled = getattr(selector, "full_columns_", np.empty(0))
        return selector if set(modelled.tolist()) >= set(self.columns(candidate).tolist()) else None

    def select(self, route: str, name: str, prices: Prices, progress: Progress) -> None:
        """Fit a selector to a route's features, and keep it for the candidates that use it."""
        self._once((route, name), partial(self._select, route, name, prices, progress))

    def _select(self, route: str, name: str, prices: Prices, progress: Progress) -> None:
        features = self.features(route)
        own = {"prices": prices, "forced": self._forced} if route == "measurements" else {}
        selector = configured_selector(
            name, self._settings, features.groups, prior=features.prior, **own
        )
        shared: dict[int, dict] = self._once(("shared", route), dict)
        self.selectors[route, name] = selector.fit(
            features.training, self._outcomes_for(route), progress, shared
        )

    def sizes(self, route: str, name: str) -> range:
        """Return the sizes that a selector's subsets can have."""
        forced = self._forced if route == "measurements" else []
        return range(max(len(forced), 1), len({*self.selectors[route, name].ranking_, *forced}) + 1)

    def kept(self, candidate: Candidate) -> Integers:
        """Return the measurements or components that a candidate uses in this fold, sorted."""
        if candidate.route == "all":
            return np.arange(self.encoded.groups.max() + 1)
        selector = self.selectors[candidate.route, candidate.selector]
        forced = np.array(self._forced if candidate.route == "measurements" else [], dtype=int)
        if candidate.size is None:
            return np.union1d(selector.selected_, forced)
        for size in range(candidate.size, 0, -1):
            if len(kept := np.union1d(selector.subset(size), forced)) <= candidate.size:
                return kept
        return forced

    def columns(self, candidate: Candidate) -> Integers:
        """Return the columns of its route's features that a candidate uses."""
        groups = self.features(candidate.route).groups
        return self._once(
            candidate.inputs, lambda: np.flatnonzero(np.isin(groups, self.kept(candidate)))
        )

    def remarks(self, candidate: Candidate) -> Remarks:
        """Return its selector's notes, and any Pareto front with the codes of its axes."""
        selector = self.selectors.get((candidate.route, candidate.selector))
        front = tuple((float(x), float(y)) for x, y in getattr(selector, "front_", ()))
        return getattr(selector, "notes_", ()), front, getattr(selector, "front_axes_", ())


def _through(steps: tuple[Step, ...], encoded: Floats) -> Floats:
    """Take columns that are encoded, but for their blanks, through the rest of the steps."""
    encoding, *others = steps
    assert isinstance(encoding, Encoding)
    features = encoding.filled(encoded)
    for step in others:
        features = step.apply(features)
    return features


def _within_knots(encoding: Encoding, curves: Curves) -> Encoding:
    """Pull numbers in to the range of their curves, so that no model turns beyond the data."""
    low, high = encoding.low.copy(), encoding.high.copy()
    low[curves.curved], high[curves.curved] = curves.knots[:, 0], curves.knots[:, -1]
    return replace(encoding, low=low.clip(encoding.low), high=high.clip(max=encoding.high))


def _within_fences(cohort: Cohort, rows: Integers) -> Integers:
    """Drop the outlying rows, unless that leaves too few, as it does on a wide table."""
    inside = rows[~outlying_rows(np.asfortranarray(cohort.values[rows]))]
    return inside if min(cohort.outcomes[inside].class_sizes) >= FEWEST_OF_A_CLASS else rows
