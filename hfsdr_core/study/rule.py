"""The rule that recommends a candidate. It reads only AUCs, so a bootstrap can replay it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.record import Candidate, LeaderboardRow

_NEGLIGIBLE_AUC = 0.0005
_LEAST_GAIN = 0.001  # in AUC, for which a model that is harder to read is worth having
_CLEARLY = 2.5  # standard errors: several classifiers each have a try
_PLAIN = ("additive", "lr")


def simplest_best(aucs: Sequence[float]) -> int:
    """Return the first setting of a grid that is as good as any, as earlier ones are simpler."""
    enough = max(aucs) - _NEGLIGIBLE_AUC
    return next(at for at, auc in enumerate(aucs) if auc >= enough)


def recommendable(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates that hold no patient's record, unless there is no other."""
    private = [each for each in candidates if not CLASSIFIERS[each.classifier].holds_rows]
    return private or list(candidates)


def best_mean(rows: Sequence[LeaderboardRow]) -> Candidate:
    """Apply the paper's rule: the best mean of accuracy, precision, recall, F1 and AUC."""
    means = {each.candidate: each.mean_of_five for each in rows}
    return max(recommendable(list(means)), key=means.__getitem__)


def plainest(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return those from which the one to beat is taken. By default there is only one."""
    pool = recommendable(candidates)
    pool = [each for each in pool if each.route != "components"] or pool
    for name in _PLAIN:
        pool = [each for each in pool if each.classifier == name] or pool
    return [each for each in pool if each.route != "all" and each.size is None] or pool


@dataclass(frozen=True)
class SimplestUnlessBeaten:
    """The additive model on the selector's measurements, unless another is clearly better."""

    rows: Mapping[Candidate, LeaderboardRow]
    error: Callable[[Candidate, Candidate], float]  # the standard error of a paired difference
    believable: Callable[[Candidate], bool]
    tolerance: float  # the AUC that more measurements must add

    def __call__(self, aucs: Mapping[Candidate, float]) -> Candidate:
        standard = self.standard(aucs)
        better = [
            each
            for each, lead in self.challengers(aucs, standard).items()
            if lead > _LEAST_GAIN and lead > _CLEARLY * self.error(each, standard)
        ]
        while better:
            if self.believable(winner := self._cheapest_near_best(better, aucs)):
                return winner
            better.remove(winner)
        return standard

    def standard(self, aucs: Mapping[Candidate, float]) -> Candidate:
        """Return the one to beat: the plainest classifier, on the fewest inputs that will do."""
        return self._cheapest_near_best(plainest(list(aucs)), aucs)

    def challengers(
        self, aucs: Mapping[Candidate, float], standard: Candidate
    ) -> dict[Candidate, float]:
        """Return those that lead the standard, each with its lead less the price of more tests."""
        needed = set(self.rows[standard].measurements)
        # What a selector has settled on protects groups of patients, which the AUC cannot see.
        protected = needed if standard.route == "measurements" and standard.size is None else set()
        leads = {}
        for each in recommendable(list(aucs)):
            if aucs[each] > aucs[standard] and protected.issubset(self.rows[each].measurements):
                more = not needed.issuperset(self.rows[each].measurements)
                leads[each] = aucs[each] - aucs[standard] - more * self.tolerance
        return leads

    def _cheapest_near_best(
        self, pool: Sequence[Candidate], aucs: Mapping[Candidate, float]
    ) -> Candidate:
        enough = max(aucs[each] for each in pool) - self.tolerance
        return min(
            (each for each in pool if aucs[each] >= enough),
            key=lambda each: (self.rows[each].cost, len(self.rows[each].measurements), -aucs[each]),
        )
