"""The `.hfsdr` file: a zip of data only, so that opening one runs no code."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write
from hfsdr_core.learning.encoding import Encoding
from hfsdr_core.learning.scorers import SCORERS, Scorer, Trees
from hfsdr_core.model.card import Card
from hfsdr_core.model.model import Model
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.stored_trees import read_trees

SUFFIX = ".hfsdr"
FORMAT_VERSION = 1
MOST_UNPACKED_BYTES = 128 * 2**20

_MANIFEST, _SEAL, _TREES = "manifest.json", "manifest.sha256", "trees.json"
_PROBES = 64


@dataclass(frozen=True)
class _Version:
    format_version: int


@dataclass(frozen=True)
class _Manifest(_Version):
    card: Card
    scorer: str
    probe_risks: tuple[float, ...]  # of made-up patients, worked out again on opening
    checksums: dict[str, str]


def save_model(
    model: Model, path: Path, *, inputs: Iterable[Path] = (), allow_rows: bool = False
) -> None:
    """Write the model atomically, and only if what was written gives the same risks."""
    if model.predictor.holds_rows and not allow_rows:
        raise rows_refusal()
    with atomic_write(path, inputs) as temporary:
        with zipfile.ZipFile(temporary, "w") as archive:
            for name, content in _members(model).items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        load_model(temporary)


def rows_refusal() -> InputError:
    return InputError(
        "A k-NN or exact SVM model holds patients' records, so it is not saved without consent.",
        "Choose another classifier, or consent with --allow-patient-rows.",
    )


def load_model(path: Path) -> Model:
    with _opened(path) as (manifest, archive):
        members = {name: archive.read(name) for name in manifest.checksums}
        if {name: _sha256(content) for name, content in members.items()} != manifest.checksums:
            raise ValueError("a checksum differs")
        model = Model(manifest.card, _predictor(manifest, members))
        probes = _array(members["probes.npy"])
        if probes.shape != (_PROBES, len(model.card.inputs)):
            raise ValueError("the inputs differ from the stored ones")
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            risks = model.risks(probes)
        if not np.allclose(risks, manifest.probe_risks, rtol=0, atol=1e-6):
            raise ValueError("the risks differ from the stored ones")
        return model


def _members(model: Model) -> dict[str, bytes]:
    scorer = model.predictor.scorer
    probes = _probes(model.card)
    members = {}
    for name, array in (model.predictor.arrays() | {"probes": probes}).items():
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = stream.getvalue()
    if isinstance(scorer, Trees):
        members[_TREES] = scorer.ensemble.to_json()
    manifest = _Manifest(
        FORMAT_VERSION,
        model.card,
        next(name for name, kind in SCORERS.items() if kind is type(scorer)),
        tuple(model.risks(probes).tolist()),
        {name: _sha256(content) for name, content in members.items()},
    )
    # A file's name, or a word on the command line, may hold bytes that are no character.
    compact = json.dumps(msgspec.to_builtins(manifest), ensure_ascii=False).encode(errors="replace")
    text = msgspec.json.format(compact, indent=1)
    return {_MANIFEST: text, _SEAL: _sha256(text).encode(), **members}


def _probes(card: Card) -> Floats:
    generator = np.random.default_rng(0)
    columns = [
        generator.choice([*(each.quantiles or range(len(each.shares))), np.nan], _PROBES)
        for each in card.inputs
    ]
    return np.column_stack(columns)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[_Manifest, zipfile.ZipFile]]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(
            f"{path} could not be opened: {(error.strerror or 'no reason given').lower()}.",
            "Check the name, and that you may read the file.",
        ) from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            yield _manifest(path, archive), archive
    except InputError:
        raise
    # Damage surfaces as a dozen kinds of error from the zip, JSON, array and tree readers.
    except Exception as error:
        raise InputError(
            f"{path.name} is not an HFSDR model, or it is damaged or was altered.",
            "Use another copy of the model, or train it again.",
        ) from error


def _manifest(path: Path, archive: zipfile.ZipFile) -> _Manifest:
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > MOST_UNPACKED_BYTES:
        raise InputError(
            f"{path.name} unpacks to more than {MOST_UNPACKED_BYTES >> 20} MiB, "
            "which is the limit for a model.",
            "Use a model that HFSDR saved.",
        )
    # Only these two methods stop unpacking at the size that the archive declares.
    if any(
        entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries
    ):
        raise ValueError("an unknown compression")
    text = archive.read(_MANIFEST)
    version = msgspec.json.decode(text, type=_Version).format_version
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path.name} was saved by a newer HFSDR (model format {version}; "
            f"this one reads format {FORMAT_VERSION}).",
            "Upgrade HFSDR to open it.",
        )
    if version != FORMAT_VERSION or archive.read(_SEAL).decode() != _sha256(text):
        raise ValueError("the manifest was changed")
    manifest = msgspec.json.decode(text, type=_Manifest)
    if not 0 < manifest.card.threshold < 1:
        raise ValueError("the threshold is not a risk")
    return manifest


def _predictor(manifest: _Manifest, members: dict[str, bytes]) -> Predictor:
    arrays = {
        name.removesuffix(".npy"): _array(content)
        for name, content in members.items()
        if name != _TREES
    }

    def part(prefix: str) -> dict[str, Any]:
        return {
            name.removeprefix(prefix): array
            for name, array in arrays.items()
            if name.startswith(prefix)
        }

    projection = arrays.get("projection")
    kind = SCORERS[manifest.scorer]
    scorer: Scorer
    if issubclass(kind, Trees):
        features = len(arrays["centre"]) if projection is None else projection.shape[1]
        scorer = kind(read_trees(members[_TREES], features))
    else:
        scorer = kind(**part("scorer."))
    encoding = Encoding(**part("encoding."))
    return Predictor(
        encoding, arrays["centre"], arrays["scale"], projection, scorer, arrays["calibration"]
    )


def _array(content: bytes) -> np.ndarray:
    return np.load(io.BytesIO(content), allow_pickle=False)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
