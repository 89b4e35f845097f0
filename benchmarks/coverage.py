"""Do a study's 95% intervals hold the truth?

Runs whole default studies on simulated tables. The truth is what each study's own model then
does on 100,000 new patients from the same source.

    python benchmarks/coverage.py [--runs 200] [--tables small,noise]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.summary import estimate_json
from hfsdr_core.logistic import sigmoid
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.cohort import Cohort, Flow
from hfsdr_core.tables.source import Source

NEW_PATIENTS = 100_000


@dataclass(frozen=True)
class Simulation:
    rows: int
    columns: int
    log_odds: Callable[[Floats], Floats]

    def draw(self, rows: int, generator: np.random.Generator) -> tuple[Floats, Flags]:
        """Normal columns that correlate at 0.2, and outcomes."""
        shared = generator.normal(size=(rows, 1))
        values = 0.2**0.5 * shared + 0.8**0.5 * generator.normal(size=(rows, self.columns))
        return values, generator.random(rows) < sigmoid(self.log_odds(values))


def linear(x: Floats) -> Floats:
    return x[:, :5] @ np.array([0.9, 0.6, 0.4, 0.2, 0.1])


def curved(x: Floats) -> Floats:
    return linear(x) + 0.8 * x[:, 0] * x[:, 1] + np.abs(x[:, 2]) - 1.5


def unrelated(x: Floats) -> Floats:
    return np.zeros(len(x))


TABLES = {
    "tiny": Simulation(80, 8, linear),
    "small": Simulation(300, 12, linear),
    "rare": Simulation(1500, 10, lambda x: 0.6 * linear(x) - 2.6),
    "noise": Simulation(200, 20, unrelated),
    "hold-out": Simulation(3000, 8, curved),
    "hold-out-noise": Simulation(2400, 8, unrelated),
}


def one_study(table: Simulation, seed: int) -> tuple[dict[str, list[float]], bool]:
    """Each measure's (value, low, high, truth), and whether the model was called useless."""
    generator = np.random.default_rng(seed)
    measurements = tuple(Measurement(f"x{at}", Kind.NUMBER) for at in range(table.columns))
    source, outcome = Source("simulated", ""), Outcome("y", ("1",), ("0",))
    values, events = table.draw(table.rows, generator)
    cohort = Cohort(source, Flow(table.rows), outcome, measurements, values, Outcomes(events))
    model = run_study(cohort, Settings(seed=seed)).recommended
    card = model.card

    values, events = table.draw(NEW_PATIENTS, generator)
    risks = model.risks(values[:, [measurements.index(each) for each in model.measurements]])
    actual = assess(
        Predictions(Outcomes(events), risks[None]),
        Design(Scheme.VALIDATION),
        card.threshold,
        (),
        values[:, :0],
    )
    claimed, truth = (estimate_json(each, card.threshold) for each in (card.evidence, actual))
    measures = {
        name: [claim["value"], claim["low"], claim["high"], truth[name]["value"]]
        for name, claim in claimed.items()
        if isinstance(claim, dict) and "low" in claim
    }
    return measures, card.evidence.no_better_than_chance


def report(name: str, runs: int) -> None:
    table = TABLES[name]
    studies, useless = zip(*(one_study(table, seed) for seed in range(runs)), strict=True)
    print(f"\n{name}: {table.rows:,} rows x {table.columns} columns, {runs} studies")
    print(f"called no better than chance: {np.mean(useless):.0%}")
    print(f"{'':<23}{'truth':>7}{'bias':>8}{'covers':>8}{'too high':>10}{'too low':>9}{'width':>8}")
    for measure in studies[0]:
        value, low, high, truth = np.array([study[measure] for study in studies]).T
        over, under = np.mean(truth < low), np.mean(truth > high)
        print(
            f"{measure:<23}{truth.mean():7.3f}{np.mean(value - truth):+8.3f}"
            f"{1 - over - under:8.0%}{over:10.0%}{under:9.0%}{np.median(high - low):8.3f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Coverage and bias of a study's estimates.")
    parser.add_argument("--runs", type=int, default=200, help="studies for each kind of table")
    parser.add_argument("--tables", default=",".join(TABLES), help=f"any of {', '.join(TABLES)}")
    args = parser.parse_args()
    for name in args.tables.split(","):
        report(name, args.runs)
