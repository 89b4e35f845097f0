"""Which candidates are run, and how far."""

from collections.abc import Iterable
from dataclasses import replace

from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.selection.sizes import MOST_PASSED
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.evaluation import evaluate, settle_tuning
from hfsdr_core.study.leaderboard import leaderboard
from hfsdr_core.study.preparation import prepare_folds
from hfsdr_core.study.recommendation import default_rule, recommend
from hfsdr_core.study.settings import Settings

_EVERY_SIZE_UP_TO = 24
_HOPEFUL = 0.0005  # a lead in AUC that the other folds could make a clear one
# The others also try every measurement, for what no sum of curves can find. These would add little.
_NO_SCOUTS = ("lr", "rf", "gb")


def path(cv: CrossValidation, route: str, selector: str, classifier: str) -> list[Candidate]:
    """Return a route's sets of inputs with one classifier: the selector's own first, if any."""
    if route == "all":
        return [Candidate(route, "none", None, classifier)]
    sizes, fitted = cv.final.sizes(route, selector), cv.final.selectors[route, selector]
    if cv.settings.size:
        size = min(max(cv.settings.size, sizes[0]), sizes[-1])
        return [Candidate(route, selector, size, classifier)]
    own = [] if fitted.ranks_only else [Candidate(route, selector, None, classifier)]
    if own and (route == "components" or not hasattr(fitted, "full_model_")):
        return own
    largest = sizes[-1]
    if route == "measurements" and "all" in cv.settings.routes and len(sizes) > 1:
        largest = min(largest, len(cv.cohort.measurements) - 1)
    taken = [len(cv.final.kept(each)) for each in own]
    others = (size for size in ladder(sizes[0], largest) if size not in taken)
    return own + [Candidate(route, selector, size, classifier) for size in others]


def ladder(smallest: int, largest: int) -> list[int]:
    """Return the sizes to try: every small one, and then ever longer strides."""
    sizes = [smallest]
    while sizes[-1] < largest:
        step = 1 if sizes[-1] < _EVERY_SIZE_UP_TO else sizes[-1] // 4
        sizes.append(min(sizes[-1] + step, largest))
    return sizes


def path_classifier(cv: CrossValidation) -> str:
    """Return the classifier that tries every size: the first chosen one in the registry."""
    chosen = [name for name in CLASSIFIERS if name in cv.settings.classifiers]
    return min(chosen, key=lambda name: CLASSIFIERS[name].holds_rows)


def selections(settings: Settings) -> list[tuple[str, str]]:
    """Return each route that selects, with its selector."""
    return [(route, settings.selector) for route in settings.routes if route != "all"]


def find_winner(cv: CrossValidation, progress: Progress) -> Candidate:
    """Prepare the folds, cross-validate the candidates, and return the one to recommend."""
    rest = prepare_folds(cv, selections(cv.settings), progress, fits_to_follow=_count_fits(cv))
    _search(cv, rest)
    return recommend(cv, leaderboard(cv), rest)


def _search(cv: CrossValidation, progress: Progress) -> None:
    """Run the candidates that could be recommended, in as many folds as it takes to tell."""
    settings = cv.settings
    paths: dict[str, list[Candidate]] = {
        route: path(cv, route, settings.selector, path_classifier(cv))
        for route in ("measurements", "all", "components")
        if route in settings.routes
    }
    featured = _with_every_classifier(cv, _featured(cv, paths))
    others = [*_scouts(cv, paths), *(each for sets in paths.values() for each in sets)]
    if cv.opening != cv.numbers:
        _race(cv, featured, others, progress)
    else:
        evaluate(cv, "Cross-validating the classifiers", featured + others, progress)


def _count_fits(cv: CrossValidation) -> int:
    """Count the most fits that the search makes in one fold, before anything is fitted."""
    settings = cv.settings
    sizes = sum(len(ladder(1, cv.offered(route))) for route in settings.routes if route != "all")
    settings_tried = sum(len(cv.grids[name]) for name in settings.classifiers)
    return sizes * len(cv.grids[path_classifier(cv)]) + settings_tried * len(settings.routes)


def _with_every_classifier(cv: CrossValidation, sets: Iterable[Candidate]) -> list[Candidate]:
    return [replace(each, classifier=name) for each in sets for name in cv.settings.classifiers]


def _featured(cv: CrossValidation, paths: dict[str, list[Candidate]]) -> list[Candidate]:
    """Return the sets of inputs that every classifier tries."""
    if cv.settings.winner == "mean":
        return [sets[0] if sets[0].size is None else sets[-1] for sets in paths.values()]
    sets = next(iter(paths.values()))
    return sets[:1] if sets[0].size is None else [sets[len(sets) // 2], sets[len(sets) // 4]]


def _scouts(cv: CrossValidation, paths: dict[str, list[Candidate]]) -> list[Candidate]:
    """Return the flexible classifiers on as many measurements as are worth trying."""
    narrow = len(cv.cohort.measurements) <= MOST_PASSED
    sets = paths.get("all" if narrow and "all" in paths else "measurements", [])[-1:]
    names = [name for name in cv.settings.classifiers if name not in _NO_SCOUTS]
    return [replace(each, classifier=name) for each in sets for name in names]


def _race(
    cv: CrossValidation, featured: list[Candidate], others: list[Candidate], progress: Progress
) -> None:
    """Drop the candidates that trail in the opening folds, as they could not clearly win."""
    opening, first = cv.opening, featured[: len(cv.settings.classifiers)]
    evaluate(cv, "Tuning the classifiers", first, progress.part(0, 0.4), opening)
    if len(cv.split.held_out):  # or the estimate would owe something to that choice
        settle_tuning(cv, first)
    evaluate(cv, "Comparing sets of inputs", featured + others, progress.part(0.4, 0.7), opening)
    progress = progress.part(0.7, 1)
    if cv.settings.winner == "mean":
        evaluate(cv, "Cross-validating", list(cv.scores), progress)
        return
    # Their full figures may put others in the lead, so this goes on until all leaders are done.
    while leaders := [each for each in _contenders(cv, progress) if not cv.is_complete(each)]:
        evaluate(cv, "Cross-validating the leaders", leaders, progress.part(0, 0.7))
        progress = progress.part(0.7, 1)


def _contenders(cv: CrossValidation, progress: Progress) -> list[Candidate]:
    """Return the one to beat, the recommended one, and the challenger that comes nearest."""
    rows = leaderboard(cv)
    aucs = {each.candidate: each.auc for each in rows}
    rule = default_rule(cv, rows, progress)
    standard = rule.standard(aucs)
    leads = {
        each: lead for each, lead in rule.challengers(aucs, standard).items() if lead > _HOPEFUL
    }
    return [standard, rule(aucs), max(leads, key=leads.__getitem__, default=standard)]
