"""AutoGluon's default on a table: the strongest peer. Run it in an environment of its own.

Usage: python autogluon_default.py TARGET TRAIN.csv TEST.csv [TRAIN.csv TEST.csv ...]
Writes the risks for each TEST.csv to TEST.risks.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor


def main(target: str, *paths: str) -> None:
    for train, test in zip(paths[::2], paths[1::2], strict=True):
        with tempfile.TemporaryDirectory() as folder:
            predictor = TabularPredictor(target, path=f"{folder}/model", verbosity=0)
            predictor.fit(pd.read_csv(train))
            risks = predictor.predict_proba(pd.read_csv(test), as_multiclass=False)
        risks.to_csv(Path(test).with_suffix(".risks"), index=False, header=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
