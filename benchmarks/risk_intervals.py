"""Does a patient's 95% interval hold their true risk, and are borrowed effects judged honestly?

Simulated clinics have the usual risk factors, with effects that are near the published ones, far
from them, or absent. Each study is judged on 5,000 new patients from the same clinic.

    python benchmarks/risk_intervals.py [--runs 30] [--clinics usual,noise] [--set borrow=false]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.censoring import Censoring
from hfsdr_core.evaluation.follow_up import Ending, FollowUp
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.logistic import logit, sigmoid
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.scoring.explanation.effects import mean_curve
from hfsdr_core.scoring.explanation.shapley import background
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings, with_texts
from hfsdr_core.tables.cohort import Cohort, Flow
from hfsdr_core.tables.source import Source

_NEW_PATIENTS = 5_000
_YES_NO = (Level("0"), Level("1"))
_MEASUREMENTS = (
    Measurement("age", Kind.NUMBER, quantity="age", unit="years"),
    Measurement("sbp", Kind.NUMBER, quantity="systolic", unit="mmHg"),
    Measurement("chol", Kind.NUMBER, quantity="cholesterol", unit="mmol/L"),
    Measurement("male", Kind.CATEGORY, quantity="male", levels=_YES_NO),
    Measurement("smoker", Kind.CATEGORY, quantity="smoking", levels=_YES_NO),
    Measurement("diabetes", Kind.CATEGORY, quantity="diabetes", levels=_YES_NO),
    Measurement("shock", Kind.CATEGORY, levels=_YES_NO),
    *(Measurement(f"marker {at}", Kind.NUMBER) for at in range(4)),
)
_MEANS = np.array([58, 135, 5.5, 0.5, 0.25, 0.12, 0.04, 0, 0, 0, 0])
_SHOCK = 6


def _patients(rows: int, generator: np.random.Generator) -> Floats:
    normal = 0.45 * generator.normal(size=(rows, 1)) + 0.9 * generator.normal(size=(rows, 11))
    values = _MEANS + normal * [10, 19, 1.1, 0, 0, 0, 0, 1, 1, 1, 1]
    values[:, 3:7] = generator.random((rows, 4)) < _MEANS[3:7]
    return values


def _sum(intercept: float, *slopes: float) -> Callable[[Floats], Floats]:
    return lambda values: intercept + (values - _MEANS)[:, : len(slopes)] @ np.array(slopes)


_USUAL = _sum(-2.0, 0.06, 0.018, 0.22, 0.35, 0.55, 0.9, 0, 0.3)


def _bent(values: Floats) -> Floats:
    return _USUAL(values) + 0.8 * np.abs(values[:, 8]) - 0.6


def _interacting(values: Floats) -> Floats:
    return _USUAL(values) + 1 - 0.0008 * (values[:, 0] - 58) * (values[:, 1] - 135)


@dataclass(frozen=True)
class Clinic:
    rows: int
    log_odds: Callable[[Floats], Floats]
    lost: float = 0.0  # the hazard of being lost, over the time to the horizon


_CLINICS = {
    "usual": Clinic(300, _USUAL),
    "larger": Clinic(3000, _USUAL),
    "bent": Clinic(1500, _bent),
    "interacting": Clinic(12_000, _interacting),
    "losses": Clinic(500, _USUAL, lost=0.6),
    "infarct": Clinic(500, _sum(-1.5, 0.05, -0.025, 0, -0.2, -0.2, 0.4, 2.5, 0.5)),
    "unrelated": Clinic(300, _sum(-1, 0, 0, 0, 0, 0, 0, 0, 0.8, -0.5)),
    "noise": Clinic(300, _sum(-1.5)),
}


def _outcomes(clinic: Clinic, values: Floats, generator: np.random.Generator) -> Outcomes:
    risks = sigmoid(clinic.log_odds(values))
    if not clinic.lost:
        return Outcomes(generator.random(len(values)) < risks)
    event = generator.exponential(-1 / np.log1p(-risks))
    leaving = generator.exponential(1 / clinic.lost, len(values)).clip(max=2)
    days = np.ceil(1826 * np.minimum(event, leaving)).astype(int)
    endings = np.where(event <= leaving, Ending.EVENT, Ending.CENSORED)
    return Outcomes.at_horizon(Censoring(FollowUp(days, endings), 1826))


def _band_coverage(model: Model, clinic: Clinic, columns: list[int], others: Floats) -> float:
    """Return the share of the first curve's band that holds the true mean risk."""
    curve, made_up = mean_curve(model, 0), background(model)
    assert curve.band is not None
    patients = np.resize(others, (20 * len(made_up), others.shape[1]))
    patients[:, columns] = np.tile(made_up, (20, 1))
    truth = np.empty(len(curve.values))
    for at, reading in enumerate(curve.values):
        patients[:, columns[0]] = reading
        truth[at] = sigmoid(clinic.log_odds(patients)).mean()
    return float(np.mean((curve.band[0] <= truth) & (truth <= curve.band[1])))


def one_study(clinic: Clinic, settings: Settings, seed: int) -> dict[str, float]:
    generator = np.random.default_rng(seed)
    values, source = _patients(clinic.rows, generator), Source("simulated", "")
    outcome, outcomes = Outcome("y", ("1",), ("0",)), _outcomes(clinic, values, generator)
    cohort = Cohort(source, Flow(clinic.rows), outcome, _MEASUREMENTS, values, outcomes)
    model = run_study(cohort, settings).recommended
    columns = [_MEASUREMENTS.index(each) for each in model.measurements]
    new = _patients(_NEW_PATIENTS, generator)
    truth, risks = sigmoid(clinic.log_odds(new)), model.risks(new[:, columns])
    low, high = model.interval(new[:, columns])
    held, reported = (low <= truth) & (truth <= high), model.card.evidence.auc
    # Each patient is ill and well at once, weighted by their true risk.
    both = Outcomes(np.arange(2 * len(new)) < len(new), None, np.concatenate([truth, 1 - truth]))
    true_auc, borrowing = auc(both, np.tile(risks, 2)), model.card.appraisal.borrowing
    return {
        "Risks held": held.mean(),
        "In the top tenth": held[risks >= np.quantile(risks, 0.9)].mean(),
        "In shock": held[new[:, _SHOCK] == 1].mean(),
        "Band held": _band_coverage(model, clinic, columns, new),
        "Width in log-odds": np.mean(logit(high) - logit(low)),
        "True AUC": true_auc,
        "AUC's bias": reported.value - true_auc,
        "AUC held": reported.low <= true_auc <= reported.high,
        "Predicted over true": risks.mean() / truth.mean(),
        "Share borrowed": borrowing.multiple if borrowing else 0,
        "With interactions": bool(model.card.appraisal.interacting),
        "Called useless": model.card.evidence.no_better_than_chance,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--clinics", default=",".join(_CLINICS))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    given = parser.parse_args()
    plain = Settings(routes=("measurements",), classifiers=("additive",))
    settings = with_texts(plain, dict(each.split("=") for each in given.set))
    for at, name in enumerate(given.clinics.split(",")):
        found = [one_study(_CLINICS[name], settings, seed) for seed in range(given.runs)]
        if not at:
            print(f"| Clinic | Rows | {' | '.join(found[0])} |\n{'|---' * (len(found[0]) + 2)}|")
        means = (f"{np.mean([each[figure] for each in found]):.3f}" for figure in found[0])
        print(f"| {name} | {_CLINICS[name].rows} | {' | '.join(means)} |", flush=True)


if __name__ == "__main__":
    main()
