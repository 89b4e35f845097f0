"""The account of a study that its model carries: what was tried, found and chosen."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.tables.cohort import Flow


@dataclass(frozen=True)
class Candidate:
    """A set of inputs and a classifier."""

    route: str  # components, measurements or all
    selector: str
    size: int | None  # features kept; None where the selector settles it
    classifier: str

    @property
    def inputs(self) -> tuple[str, str, int | None]:
        """Return what it shares with the candidates that differ only in their classifier."""
        return self.route, self.selector, self.size


@dataclass(frozen=True, kw_only=True)
class LeaderboardRow:
    """A candidate's cross-validated figures on the training rows."""

    candidate: Candidate
    parameters: dict[str, float]
    features: int
    measurements: tuple[str, ...]  # what a patient must give
    auc: float
    accuracy: float
    precision: float
    recall: float
    f1: float
    training_seconds: float  # for one fold
    testing_seconds: float
    complete: bool  # False if it was dropped early, so judged on fewer rows
    cost: float | None = None  # of those measurements, for one patient

    @property
    def mean_of_five(self) -> float:
        """Return the figure by which the HFSDR-CVD paper picks its winner."""
        return (self.accuracy + self.precision + self.recall + self.f1 + self.auc) / 5


class Reason(StrEnum):
    """Why a measurement was left out, or kept although it adds little overall."""

    CONSTANT = "constant"
    DEARER = "dearer"  # a cheaper one tells the same
    ALIKE = "alike"  # another tells the same
    COVERED = "covered"  # it goes with the outcome, but adds little to the others
    UNRELATED = "unrelated"
    GROUP = "group"  # kept, or a group of patients would be misjudged


@dataclass(frozen=True)
class RankedFeature:
    name: str
    information: float  # mutual information with the outcome, in nats
    filter_score: float | None  # FR, which only the hybrid selector has
    rank: int | None  # in the selector's order, from 1; None if the filter dropped it
    kept: bool  # at the size that the route chose
    chosen_share: float  # of the folds that kept it at that size
    reason: Reason | None = None
    nearest: str = ""  # the kept measurement that is most like one that was left out


class StageKind(StrEnum):
    COLUMNS = "columns"
    OFFERED = "offered"
    PCA = "pca"
    FILTER = "filter"
    SELECTION = "selection"
    RFE = "rfe"


@dataclass(frozen=True)
class Stage:
    """What is left after one stage of a route."""

    kind: StageKind
    features: int
    measurements: int
    reduction: float  # DR, as a fraction
    quality: float | None  # FQ


@dataclass(frozen=True)
class RouteRecord:
    route: str
    ranking: tuple[RankedFeature, ...]
    stages: tuple[Stage, ...]
    notes: tuple[SelectorNote, ...] = ()
    front: tuple[tuple[float, float], ...] = ()  # a two-criterion selector's Pareto front
    front_axes: tuple[str, ...] = ()  # keys of CRITERION_LABELS


@dataclass(frozen=True)
class PatientCounts:
    """Different patients, however many rows each has."""

    used: int
    with_outcome: int
    training: int
    held_out: int


@dataclass(frozen=True, kw_only=True)
class StudyRecord:
    settings: dict[str, bool | int | float | str | list[str] | None]
    flow: Flow
    measurements: tuple[str, ...]  # every one that was offered
    categories: int  # how many of those are categories
    folds: int = 0  # of the cross-validation; 0 where only the settings say
    parameters: int  # columns after encoding, for the sample size criteria
    patients: PatientCounts
    prevalence: float  # in all the rows used
    events: int  # rows with the outcome
    training_rows: int
    held_out_rows: int  # 0 where the estimate comes from cross-validation
    sampled_rows: int = 0  # the training rows that were used, where a rare class needs only some
    outliers_removed: int
    variance: tuple[float, ...]  # share of each principal component; empty without PCA
    routes: tuple[RouteRecord, ...]
    leaderboard: tuple[LeaderboardRow, ...]
    chosen: LeaderboardRow
    chosen_by_hand: bool
    costs: dict[str, float]  # of the measurements that the analyst gave one
    # The inputs that run against clinical knowledge, and whether a higher value raises the risk.
    implausible_effects: dict[str, bool]
    libraries: dict[str, str]  # versions, to repeat the run

    @property
    def by_mean_of_five(self) -> bool:
        """Return whether the paper's rule picked the winner, and not the AUC."""
        return self.settings.get("winner") == "mean"

    @property
    def standings(self) -> list[LeaderboardRow]:
        """Return the leaderboard in the order of the figure that picked the winner."""
        return in_winning_order(self.leaderboard, self.by_mean_of_five)


def in_winning_order(rows: Iterable[LeaderboardRow], by_mean_of_five: bool) -> list[LeaderboardRow]:
    """Sort candidates, best first."""
    return sorted(rows, key=lambda row: -(row.mean_of_five if by_mean_of_five else row.auc))
