"""Which candidates are run, and how far."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hfsdr_core.learning.classifiers import CLASSIFIERS, LARGE_TABLE
from hfsdr_core.model.record import Candidate, Standing
from hfsdr_core.progress import Progress
from hfsdr_core.study.bench import Bench
from hfsdr_core.study.rule import best_mean, recommendable

_EVERY_SIZE_UP_TO = 24
_OPENING_FOLDS = (0, 1)
_STILL_IN_THE_RACE = 0.0015  # AUC short of good enough that the other folds could make up


def recommend(bench: Bench, standings: Sequence[Standing]) -> Candidate:
    if bench.settings.winner == "mean":
        return best_mean(standings)
    return bench.rule(standings)({each.candidate: each.auc for each in standings})


def path(bench: Bench, route: str, selector: str, classifier: str) -> list[Candidate]:
    """A route's sets of inputs with one classifier, from the smallest to the widest."""
    if route == "all":
        return [Candidate(route, "none", None, classifier)]
    sizes = bench.final.sizes(route, selector)
    if bench.settings.size:
        return [
            Candidate(
                route, selector, min(max(bench.settings.size, sizes[0]), sizes[-1]), classifier
            )
        ]
    if not bench.final.selectors[route, selector].ranks_only:
        return [Candidate(route, selector, None, classifier)]
    largest = sizes[-1]
    if route == "measurements" and "all" in bench.settings.routes and len(sizes) > 1:
        largest = min(largest, len(bench.cohort.measurements) - 1)
    return [Candidate(route, selector, size, classifier) for size in ladder(sizes[0], largest)]


def ladder(smallest: int, largest: int) -> list[int]:
    sizes = [smallest]
    while sizes[-1] < largest:
        step = 1 if sizes[-1] < _EVERY_SIZE_UP_TO else sizes[-1] // 4
        sizes.append(min(sizes[-1] + step, largest))
    return sizes


def path_classifier(bench: Bench) -> str:
    """The quickest of the chosen classifiers, which tries every size."""
    names = bench.settings.classifiers
    private = [name for name in names if not CLASSIFIERS[name].holds_rows] or names
    return "lr" if "lr" in names else min(private, key=lambda name: bench.fit_seconds(name, 10))


def search(bench: Bench, progress: Progress) -> None:
    settings = bench.settings
    paths = {
        route: path(bench, route, settings.selector, path_classifier(bench))
        for route in sorted(settings.routes)
    }
    if len(bench.split.held_out):
        _race(bench, paths, progress)
    else:
        _run_every_fold(bench, paths, progress)


def search_seconds(bench: Bench) -> float:
    """One core's rough time for `search`, known before anything is fitted."""
    settings, folds = bench.settings, len(bench.tests)
    each = {name: bench.fit_seconds(name, bench.width) for name in settings.classifiers}
    reduced = [route for route in settings.routes if route != "all"]
    sizes = 1 if settings.size or settings.by_objective else len(ladder(1, bench.width))
    along = len(reduced) * sizes * each[path_classifier(bench)] / 2
    widest = (len(settings.routes) + ("measurements" in reduced)) * sum(each.values())
    if bench.fold_rows < LARGE_TABLE or not len(bench.split.held_out):
        return 1.5 * folds * (along + widest)
    champion = ("measurements" in reduced) * sizes * max(each.values()) / 2
    return len(_OPENING_FOLDS) * (along + widest + champion) + folds * sum(each.values()) / 2


def _with_every_classifier(bench: Bench, sets: Iterable[Candidate]) -> list[Candidate]:
    return [replace(each, classifier=name) for each in sets for name in bench.settings.classifiers]


def _run_every_fold(bench: Bench, paths: dict[str, list[Candidate]], progress: Progress) -> None:
    """The estimate will come from these same folds, so no result may decide what is tried."""
    landmarks = []
    for route, sets in paths.items():
        if route == "measurements":
            landmarks += [sets[len(sets) // 4], sets[len(sets) // 2]]
        if route != "measurements" or "all" not in paths:
            landmarks.append(sets[-1])
    every_size = [each for sets in paths.values() for each in sets]
    bench.evaluate(
        "Cross-validating the classifiers",
        _with_every_classifier(bench, landmarks) + every_size,
        progress,
    )


def _race(bench: Bench, paths: dict[str, list[Candidate]], progress: Progress) -> None:
    """Held-out patients will judge the winner, so weak candidates can be dropped early."""
    opening = _OPENING_FOLDS if bench.fold_rows >= LARGE_TABLE else None
    finish_all = bench.settings.winner == "mean"
    first, *others = paths
    stages = (0.55, 0.6, 0.6) if finish_all else (0.25, 0.5, 0.75)

    widest = _with_every_classifier(bench, paths[first][-1:])
    bench.evaluate("Tuning the classifiers", widest, progress.part(0, stages[0]), opening)
    if opening:
        bench.settle_tuning(widest)
    ends = [paths[route][-1] for route in others if route != "measurements" or finish_all]
    every_size = [each for sets in paths.values() for each in sets]
    stage = "Comparing sets of inputs"
    rivals = _with_every_classifier(bench, ends) + every_size
    bench.evaluate(stage, rivals, progress.part(*stages[:2]), opening)
    if finish_all:
        bench.evaluate("Cross-validating", list(bench.trials), progress.part(stages[2], 1))
        return

    if "measurements" in paths:
        champion = recommendable([each.candidate for each in bench.leaderboard()])[0].classifier
        along = [replace(each, classifier=champion) for each in paths["measurements"]]
        bench.evaluate(stage, along, progress.part(*stages[1:]), opening)
    _finish_leaders(bench, progress.part(stages[2], 0.87))
    if "measurements" in paths:
        reduced = [each for each in bench.leaderboard() if each.candidate.route == "measurements"]
        rivals = _with_every_classifier(bench, [recommend(bench, reduced)])
        stage = "Trying each classifier on the chosen measurements"
        bench.evaluate(stage, rivals, progress.part(0.87, 0.96), opening)
        _finish_leaders(bench, progress.part(0.96, 1))


def _finish_leaders(bench: Bench, progress: Progress) -> None:
    """Their full figures may put others in the lead, so this repeats until none is unfinished."""
    while leaders := [each for each in _contenders(bench) if not bench.is_complete(each)]:
        bench.evaluate("Cross-validating the leaders", leaders, progress.part(0, 0.7))
        progress = progress.part(0.7, 1)


def _contenders(bench: Bench) -> list[Candidate]:
    """Those whose figures decide the recommendation: it, the best, and near misses below it."""
    standings = bench.leaderboard()
    aucs = {each.candidate: each.auc for each in standings}
    rule = bench.rule(standings)
    finalists, leader = rule.finalists(aucs), rule(aucs)
    best = max(finalists, key=aucs.__getitem__)
    near = [
        each
        for each in finalists
        if rule.measurements[each] < rule.measurements[leader]
        and aucs[each] >= aucs[best] - rule.tolerance - _STILL_IN_THE_RACE
    ]
    return [best, leader, *near]
