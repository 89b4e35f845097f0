"""What a comparison found. Importing this does not import scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.language import tr, trn
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.record import Candidate
from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.selection.registry import SELECTORS

METRICS = {"auc": "AUC", "accuracy": "Accuracy", "f1": "F1"}


def pairing_words(selector: str, classifier: str) -> str:
    return f"{CLASSIFIERS[classifier].short} + {SELECTORS[selector].label}"


@dataclass(frozen=True)
class Cell:
    """One selector with one classifier. Both mappings have the keys of `METRICS`."""

    candidate: Candidate
    measures: Mapping[str, Measure]
    groups: Mapping[str, int]  # Scott-Knott's, where 1 is the best
    measurements: tuple[str, ...]  # that its model would need

    @property
    def words(self) -> str:
        return pairing_words(self.candidate.selector, self.candidate.classifier)


@dataclass(frozen=True)
class Failure:
    """A selector or a pairing that could not be fitted."""

    selector: str
    classifier: str | None  # None if the selector failed, and so its whole row
    message: str

    @property
    def words(self) -> str:
        what = SELECTORS[self.selector].label
        if self.classifier:
            what = pairing_words(self.selector, self.classifier)
        return f"{what} was left out. {self.message}"


@dataclass(frozen=True, eq=False)
class Selection:
    """What one selector did over the folds."""

    selector: str
    shares: Floats  # (measurements,) of the folds in which each was needed
    features: float  # measurements or components kept in a fold, on average
    notes: tuple[SelectorNote, ...]
    front: tuple[tuple[float, float], ...] = ()  # the evolutionary filter's Pareto front
    front_axes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Findings:
    """The figures of every pairing of a selector and a classifier."""

    selectors: tuple[str, ...]
    classifiers: tuple[str, ...]
    measurements: tuple[str, ...]  # as they are shown
    cells: tuple[Cell, ...]
    selections: tuple[Selection, ...]
    failures: tuple[Failure, ...]
    method: str  # a sentence on where the figures come from

    def ranked(self, metric: str) -> list[Cell]:
        """Group by group, best first."""
        return sorted(
            self.cells, key=lambda cell: (cell.groups[metric], -cell.measures[metric].value)
        )

    def cell(self, selector: str, classifier: str) -> Cell | None:
        for cell in self.cells:
            if (cell.candidate.selector, cell.candidate.classifier) == (selector, classifier):
                return cell
        return None

    def suggested(self, metric: str) -> Cell:
        """Return the best group's cell that needs the fewest measurements and holds no records."""
        return min(
            self.ranked(metric),
            key=lambda cell: (
                CLASSIFIERS[cell.candidate.classifier].holds_rows,
                cell.groups[metric],
                len(cell.measurements),
            ),
        )

    def verdict(self, metric: str) -> str:
        ranked, name = self.ranked(metric), METRICS[metric]
        leaders = [cell for cell in ranked if cell.groups[metric] == 1]
        best = max(leaders, key=lambda cell: cell.measures[metric].value)
        sentence = f"{best.words} does best ({name} {best.measures[metric].value:.3f})."
        if all(cell.measures["auc"].low <= 0.5 for cell in ranked):
            return f"No pairing is clearly better than chance. {sentence}"
        if len(leaders) == 1:
            return sentence
        ties = trn(
            "It is not clearly ahead of {count} other pairing.",
            "It is not clearly ahead of {count} other pairings.",
            len(leaders) - 1,
        )
        if leaders == ranked:
            ties = tr("It is not clearly ahead of the rest.")
        return f"{sentence} {ties}"
