"""A study: from a cohort to a recommended model, and the candidates that it was chosen from."""

from dataclasses import dataclass, field

from hfsdr_core.errors import InputError
from hfsdr_core.model.model import Model
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.costs import really_given
from hfsdr_core.selection.registry import check_selector
from hfsdr_core.study.building import build_model
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.rivals import check_named_equations
from hfsdr_core.study.search import find_winner, selections
from hfsdr_core.study.settings import Settings
from hfsdr_core.study.sites import check_sites, count_searches
from hfsdr_core.study.structure import Matrix, correlations, loadings
from hfsdr_core.tables.cohort import Cohort

_SHARE_FOR_SEARCH = 0.9  # of the progress


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """What a study found, for pages to show."""

    recommended: Model
    settings: Settings
    measurements: tuple[Measurement, ...]  # every one that was offered
    given: tuple[Measurement, ...]  # what a patient must give for them, which has the costs
    loadings: Matrix | None  # None without the route of components
    correlations: Matrix
    _cv: CrossValidation = field(repr=False)

    @classmethod
    def of(cls, cv: CrossValidation, recommended: Model) -> "Study":
        """Return the study whose search has ended in this model."""
        return cls(
            recommended=recommended,
            settings=cv.settings,
            measurements=cv.cohort.measurements,
            given=tuple(really_given(cv.cohort.measurements, cv.cohort.derivations)),
            loadings=loadings(cv),
            correlations=correlations(cv),
            _cv=cv,
        )

    def model(
        self, candidate: Candidate, progress: Progress | None = None, threshold: float | None = None
    ) -> Model:
        """Return any candidate as a model. One that was not recommended is recorded as by hand."""
        record = self.recommended.card.study
        by_hand = record.chosen_by_hand or candidate != record.chosen.candidate
        return build_model(
            self._cv, candidate, progress or Progress(), by_hand=by_hand, threshold=threshold
        )


def plan_study(cohort: Cohort, settings: Settings) -> CrossValidation:
    """Deal the folds, and refuse at once whatever the study could not do."""
    if settings.prevalence and cohort.outcomes.censoring is not None:
        raise InputError(
            "A true prevalence is for a case-control sample, and these patients were followed up.",
            "Leave the prevalence as in the table.",
        )
    check_named_equations(cohort)
    cv = CrossValidation(cohort, settings)
    for route, name in selections(settings):
        check_selector(name, cv.offered(route))
    return cv


def run_study(
    cohort: Cohort, settings: Settings | None = None, progress: Progress | None = None
) -> Study:
    """Cross-validate the candidates, recommend one, and fit and measure its model."""
    cv = plan_study(cohort, settings or Settings())
    checking, own = (progress or Progress()).parts([count_searches(cv.cohort), 1])
    cv.site_check = check_sites(cv.cohort, cv.settings, checking)
    winner = find_winner(cv, own.part(0, _SHARE_FOR_SEARCH))
    return Study.of(cv, build_model(cv, winner, own.part(_SHARE_FOR_SEARCH, 1), by_hand=False))
