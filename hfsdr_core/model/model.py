"""A model: its card, and the one path from measurements to risks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.equations.catalogue import find_equation
from hfsdr_core.model.equations.equation import PREFIX, Equation
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.provenance import Published, Trained
from hfsdr_core.model.uncertainty import risk_interval
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Measurement


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    predictor: Predictor
    country: str = ""  # the code of one that its address named, whose units it then expects

    @cached_property
    def measurements(self) -> tuple[Measurement, ...]:
        return tuple(needed.measurement for needed in self.card.inputs)

    @cached_property
    def equation(self) -> Equation | None:
        """Return the published equation that this is, or that it was recalibrated from."""
        origin = self.card.development
        return find_equation(PREFIX + origin.equation) if isinstance(origin, Published) else None

    @property
    def is_published(self) -> bool:
        """Return whether this is an equation just as it was published."""
        return isinstance(self.card.provenance, Published)

    @property
    def name(self) -> str:
        return self.card.purpose.name or f"Model of {self.card.sources[0].name}"

    @cached_property
    def version(self) -> str:
        """Return eight characters that change whenever the risks or the threshold do."""
        return self.predictor.digest(self.card.threshold)[:8]

    def changed(self, **changes: Any) -> "Model":
        """Return this model with fields of its card replaced."""
        return replace(self, card=replace(self.card, **changes))

    def with_study(self, **changes: Any) -> "Model":
        """Return this trained model with fields of its study's record replaced."""
        (source,) = self.card.sources
        return self.changed(provenance=Trained(source, replace(self.card.study, **changes)))

    def risks(self, values: Floats, progress: Progress | None = None) -> Floats:
        """Return calibrated risks for (rows, inputs) values, in which NaN stands for a blank."""
        return self.predictor.risks(values, progress)

    def interval(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the ends of each risk's 95% interval.

        They are NaN for a row with a blank, and for every row unless this is a trained additive
        or linear model that has not been recalibrated.
        """
        uncertainty = self.predictor.uncertainty
        errors = np.nan if uncertainty is None else uncertainty.standard_errors(values)
        return risk_interval(self.risks(values), errors)
