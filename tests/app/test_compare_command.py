import pytest

from resources.bundled import SAMPLE, SAMPLE_TARGET

ON_THE_SAMPLE = ("compare", SAMPLE, "--target", SAMPLE_TARGET)


def test_json_has_every_pairing_and_repeats_exactly(hfsdr):
    arguments = (*ON_THE_SAMPLE, "--selectors", "none, ANOVA,anova", "--classifiers", "lr,tree")
    found = hfsdr(*arguments, "--json").json
    results = {(each["selector"], each["classifier"]): each for each in found["results"]}
    assert len(found["results"]) == len(results) == 4
    for each in results.values():
        for name in ("auc", "accuracy"):
            measure = each["estimate"][name]
            assert 0.65 < measure["low"] < each[name] == measure["value"] < measure["high"] < 0.96
    assert results["none", "lr"]["group"] == 1 < results["none", "tree"]["group"]
    assert hfsdr(*arguments, "--json").json == found


def test_text_names_the_leader_and_what_was_kept(hfsdr):
    result = hfsdr(*ON_THE_SAMPLE, "--selectors", "chi2", "--classifiers", "nb", "--size", 2)
    assert result.out.startswith("NB + Chi-square does best")
    assert "Thallium" in result.out


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--selectors", "relief", 'no selector called "relief"'),
        ("--selectors", "", "No selector is chosen"),
        ("--classifiers", "forest", '"forest"'),
        ("--folds", "1", "Folds cannot be 1"),
    ],
)
def test_bad_options_are_refused(hfsdr, option, value, cause):
    result = hfsdr(*ON_THE_SAMPLE, option, value)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
