"""The `.hfsdr` file: a zip of data only, so that opening one runs no code."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from hfsdr_core.arrays import Floats, from_npy, to_npy
from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write, system_reason
from hfsdr_core.language import tr
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.model.card import ModelCard
from hfsdr_core.model.equations.catalogue import is_address
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.format_1 import upgrade_format_1
from hfsdr_core.model.model import Model
from hfsdr_core.model.predictor import STEP_KINDS, Predictor
from hfsdr_core.model.uncertainty import Uncertainty

SUFFIX = ".hfsdr"
# Format 3 only adds to format 2, and each new field's default keeps an older file's meaning.
FORMAT_VERSION = 3
MOST_UNPACKED_BYTES = 128 * 2**20

_MANIFEST, _SEAL, _PROBE_VALUES = "manifest.json", "manifest.sha256", "probes.npy"
_UNCERTAINTY = "uncertainty/"
_PROBES = 64


@dataclass(frozen=True)
class _Version:
    format_version: int


@dataclass(frozen=True)
class _Envelope(_Version):
    """What the manifests of all formats have in common."""

    probe_risks: tuple[float, ...]  # of made-up patients, worked out again on opening
    checksums: dict[str, str]


@dataclass(frozen=True)
class _Manifest(_Envelope):
    card: ModelCard
    steps: tuple[str, ...]  # their kinds


def save_model(
    model: Model, path: Path, *, inputs: Iterable[Path] = (), allow_rows: bool = False
) -> None:
    """Write the model atomically, and only if what was written gives the same risks."""
    if model.is_published:
        raise InputError(
            "A published equation is built in, so there is no file to save.",
            "Name it as eq:NAME wherever a model is asked for.",
        )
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
    """Open a model of any released format, and check that it gives the risks that it stored.

    In place of a file, `path` may be a published equation's address, such as `eq:pce`.
    """
    if is_address(path):
        return published_model(str(path))
    with _opened(path) as archive:
        manifest, members = _read(path, archive)
        probes = from_npy(members[_PROBE_VALUES])
        if probes.shape != (_PROBES, len(manifest.card.inputs)):
            raise ValueError("the inputs differ from the stored ones")
        if not 0 < manifest.card.threshold < 1:
            raise ValueError("the threshold is not a risk")
        steps, features = [], probes
        for number, kind in enumerate(manifest.steps):
            own = _in_folder(members, f"steps/{number}/")
            steps.append(STEP_KINDS[kind].restore(own, features.shape[-1]))
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                features = steps[-1].apply(features)
        if not isinstance(steps[-1], Calibration) or features.shape != (_PROBES,):
            raise ValueError("the steps do not end in risks")
        if not np.allclose(features, manifest.probe_risks, rtol=0, atol=1e-6):
            raise ValueError("the risks differ from the stored ones")
        tables = _in_folder(members, _UNCERTAINTY)
        uncertainty = Uncertainty.restore(tables, probes.shape[1]) if tables else None
        return Model(manifest.card, Predictor(tuple(steps), uncertainty))


def _in_folder(members: dict[str, bytes], folder: str) -> dict[str, bytes]:
    inside = (name for name in members if name.startswith(folder))
    return {name.removeprefix(folder): members[name] for name in inside}


def _members(model: Model) -> dict[str, bytes]:
    probes = _probes(model.card)
    members = {_PROBE_VALUES: to_npy(probes)} | {
        f"steps/{number}/{name}": content
        for number, step in enumerate(model.predictor.steps)
        for name, content in step.store().items()
    }
    if uncertainty := model.predictor.uncertainty:
        members |= {_UNCERTAINTY + name: each for name, each in uncertainty.store().items()}
    manifest = _Manifest(
        format_version=FORMAT_VERSION,
        probe_risks=tuple(model.risks(probes).tolist()),
        checksums={name: _sha256(content) for name, content in members.items()},
        card=model.card,
        steps=model.predictor.kinds,
    )
    # A file's name, or a word on the command line, may hold bytes that are no character.
    compact = json.dumps(msgspec.to_builtins(manifest), ensure_ascii=False).encode(errors="replace")
    text = msgspec.json.format(compact, indent=1)
    return {_MANIFEST: text, _SEAL: _sha256(text).encode(), **members}


def _probes(card: ModelCard) -> Floats:
    generator = np.random.default_rng(0)
    columns = [
        generator.choice([*(each.quantiles or range(len(each.shares))), np.nan], _PROBES)
        for each in card.inputs
    ]
    return np.column_stack(columns)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(
            tr("{file} could not be opened: {reason}.", file=path, reason=system_reason(error)),
            tr("Check the name, and that you may read the file."),
        ) from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            yield archive
    except InputError:
        raise
    # Damage surfaces as a dozen kinds of error from the zip, JSON, array and tree readers.
    except Exception as error:
        raise InputError(
            tr("{file} is not an HFSDR model, or it is damaged or was altered.", file=path.name),
            tr("Use another copy of the model, or train it again."),
        ) from error


def _read(path: Path, archive: zipfile.ZipFile) -> tuple[_Manifest, dict[str, bytes]]:
    """Return the checked manifest and the other members, as the current format has them."""
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > MOST_UNPACKED_BYTES:
        raise InputError(
            tr(
                "{file} unpacks to more than {limit} MiB, which is the limit for a model.",
                file=path.name,
                limit=MOST_UNPACKED_BYTES >> 20,
            ),
            tr("Use a model that HFSDR saved."),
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
            tr(
                "{file} was saved by a newer HFSDR (model format {found}; this one reads format "
                "{known}).",
                file=path.name,
                found=version,
                known=FORMAT_VERSION,
            ),
            tr("Upgrade HFSDR to open it."),
        )
    if version < 1 or archive.read(_SEAL).decode() != _sha256(text):
        raise ValueError("the manifest was changed")
    checksums = msgspec.json.decode(text, type=_Envelope).checksums
    members = {name: archive.read(name) for name in checksums}
    if {name: _sha256(content) for name, content in members.items()} != checksums:
        raise ValueError("a checksum differs")
    if version == 1:
        manifest, members = upgrade_format_1(msgspec.json.decode(text), members)
        return msgspec.convert(manifest, _Manifest), members
    return msgspec.json.decode(text, type=_Manifest), members


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
