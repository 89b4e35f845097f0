from hfsdr_core.model.record import Candidate
from hfsdr_core.study.rule import FewestNearBest, simplest_best


def recommended(aucs, error=0.01):
    named = {Candidate("measurements", "hybrid", *key): auc for key, auc in aucs.items()}
    winner = FewestNearBest({each: each.size for each in named}, lambda *_: error, 0.005)(named)
    return winner.size, winner.classifier


def test_logistic_regression_stands_unless_beaten_by_a_standard_error():
    assert recommended({(3, "lr"): 0.80, (3, "xgb"): 0.809}) == (3, "lr")
    assert recommended({(3, "lr"): 0.80, (3, "xgb"): 0.811, (3, "rf"): 0.82}) == (3, "rf")


def test_the_fewest_measurements_within_the_tolerance_win():
    assert recommended({(2, "lr"): 0.794, (3, "lr"): 0.796, (9, "lr"): 0.80}) == (3, "lr")


def test_a_lead_that_is_noise_does_not_raise_the_bar():
    assert recommended({(3, "lr"): 0.796, (9, "lr"): 0.80, (9, "rf"): 0.808}) == (3, "lr")


def test_a_model_that_holds_patients_is_recommended_only_when_alone():
    assert recommended({(3, "knn"): 0.9, (3, "nb"): 0.7}) == (3, "nb")
    assert recommended({(3, "knn"): 0.9}) == (3, "knn")


def test_a_negligible_gain_does_not_buy_a_slower_setting():
    assert (simplest_best([0.7, 0.8, 0.8002]), simplest_best([0.7, 0.8, 0.802])) == (1, 2)
