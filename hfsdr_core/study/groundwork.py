"""What is done once in each fold for all the candidates, in a study and a comparison alike."""

from collections.abc import Sequence

from hfsdr_core.progress import Progress
from hfsdr_core.study.bench import Bench
from hfsdr_core.study.workers import Piece, run_pieces


class Groundwork:
    """`selections` are (route, selector) pairs, and `sizing` settles what those selectors keep."""

    def __init__(
        self,
        bench: Bench,
        selections: Sequence[tuple[str, str]],
        progress: Progress,
        sizing: Sequence[Piece] = (),
    ) -> None:
        stages = {
            "Cleaning and scaling each fold": bench.preparing(progress),
            "Selecting features": [
                piece
                for route, name in selections
                for piece in bench.selecting(route, name, progress)
            ],
            "Sizing the subsets": sizing,
            "Tuning by particle swarm": bench.tuning(progress),
        }
        self._stages = {stage: pieces for stage, pieces in stages.items() if pieces}
        self._progress = progress
        # One core's, for each stage.
        self.seconds = [sum(piece.seconds for piece in pieces) for pieces in self._stages.values()]

    def run(self, later: Sequence[float]) -> list[Progress]:
        """Run every stage, and give the progress of each step to follow, from their seconds."""
        parts = self._progress.parts([*self.seconds, *later])
        for (stage, pieces), part in zip(self._stages.items(), parts, strict=False):
            run_pieces(stage, pieces, part)
        return parts[len(self._stages) :]
