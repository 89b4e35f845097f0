"""A model: its card, and the one path from measurements to risks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from hfsdr_core.arrays import Floats
from hfsdr_core.model.card import Card
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Measurement


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    predictor: Predictor

    @cached_property
    def measurements(self) -> tuple[Measurement, ...]:
        return tuple(needed.measurement for needed in self.card.inputs)

    @property
    def name(self) -> str:
        return self.card.purpose.name or f"Model of {self.card.source.name}"

    @cached_property
    def version(self) -> str:
        """Eight characters that change whenever the risks or the threshold do."""
        return self.predictor.digest(self.card.threshold)[:8]

    def changed(self, **changes: Any) -> "Model":
        """This model with fields of its card replaced."""
        return replace(self, card=replace(self.card, **changes))

    def risks(self, values: Floats, progress: Progress | None = None) -> Floats:
        """Calibrated risks for (rows, inputs) values; a missing one is imputed as in training."""
        return self.predictor.risks(values, progress)
