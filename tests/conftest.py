import gc
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from app import cli
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.tables.cohort import Cohort, Flow
from hfsdr_core.tables.source import Source
from resources.bundled import SAMPLE, SAMPLE_TARGET

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"  # which Qt takes for the system's, whatever the machine's own
os.environ["PYSIDE6_OPTION_LAZY"] = "0"  # for the reason that `make_qt_classes` gives
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
# The test processes already fill the cores. Libraries that load later, or in a child process, read
# the environment; NumPy's is loaded by now.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)


def pytest_collection_finish():
    """Spare every later collection the libraries and the tests themselves, as the product does."""
    gc.freeze()


@pytest.fixture(scope="session")
def _homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def _own_data_folder(_homes, monkeypatch):
    # Not by mktemp, which numbers each folder by listing all the earlier ones.
    monkeypatch.setenv("HFSDR_HOME", tempfile.mkdtemp(dir=_homes))


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("HFSDR_DATA"):
        pytest.skip("HFSDR_DATA does not name a folder with the public tables")
    return Path(os.environ["HFSDR_DATA"])


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def hfsdr(capsys):
    def run(*arguments):
        capsys.readouterr()
        code = cli.run([str(each) for each in arguments])
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.hfsdr"
    assert cli.run(["train", str(SAMPLE), "--target", SAMPLE_TARGET, "--out", str(path)]) == 0
    return path


@pytest.fixture(scope="session")
def make_cohort():
    """Standard normal columns x0, x1, ... whose log-odds are `weights`, or `truth(values)`."""

    def make(
        rows=300,
        columns=6,
        weights=(1.5, 1.0),
        intercept=0.0,
        seed=0,
        truth=None,
        patients=None,
        **rest,
    ):
        generator = np.random.default_rng(seed)
        values = generator.normal(size=(rows, columns))
        logits = truth(values) if truth else values[:, : len(weights)] @ np.array(weights)
        events = generator.random(rows) < 1 / (1 + np.exp(-intercept - logits))
        return Cohort(
            Source("made-up.csv", "0" * 64),
            Flow(rows),
            Outcome("outcome", ("1",), ("0",)),
            tuple(Measurement(f"x{at}", Kind.NUMBER) for at in range(columns)),
            values,
            Outcomes(events, patients),
            **rest,
        )

    return make
