"""Growing and running trees by XGBoost's library, through its stable C interface.

Its Python package imports scikit-learn, which takes longer than a small study.
"""

import ctypes
import json
import sys
import weakref
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.progress import Progress

_LIBRARIES = {"win32": "xgboost.dll", "darwin": "libxgboost.dylib"}
_MARGINS = (
    b'{"type": 1, "training": false, "iteration_begin": 0, "iteration_end": 0, '
    b'"missing": NaN, "strict_shape": false, "cache_id": 0}'
)
_ADVANCE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
_REWIND = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class BinnedRows:
    """(rows, features) cut into bins, at their own quantiles or at the edges of those `like` them.

    `per_row` may give the `label` and the `weight` of each.
    """

    handle: ctypes.c_void_p

    def __init__(
        self,
        features: Floats,
        bins: int,
        like: "BinnedRows | None" = None,
        **per_row: NDArray | None,
    ) -> None:
        source, rows = _made("XGProxyDMatrixCreate"), _single(features)
        weakref.finalize(self, xgboost_library().XGDMatrixFree, source)
        _call("XGProxyDMatrixSetDataDense", source, _layout(rows))
        # The library reads batches until there are none, several times over. These are one batch.
        unread = {1}
        advance = _ADVANCE(lambda _: unread.pop() if unread else 0)
        rewind = _REWIND(lambda _: unread.add(1))
        for name, values in per_row.items():
            if values is not None:
                values = _single(values)
                _call("XGDMatrixSetInfoFromInterface", source, name.encode(), _layout(values))
        options = json.dumps({"nthread": 1, "missing": np.nan, "max_bin": bins}).encode()
        arguments = None, source, like and like.handle, rewind, advance, options
        self.handle = _made("XGQuantileDMatrixCreateFromCallback", *arguments)
        weakref.finalize(self, xgboost_library().XGDMatrixFree, self.handle)


class Ensemble:
    """An XGBoost model, which any number of threads may use at once."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._handle = handle
        weakref.finalize(self, xgboost_library().XGBoosterFree, handle)

    @staticmethod
    def from_json(text: bytes) -> "Ensemble":
        ensemble = Ensemble(_made("XGBoosterCreate", None, ctypes.c_uint64(0)))
        _call("XGBoosterLoadModelFromBuffer", ensemble._handle, text, ctypes.c_uint64(len(text)))
        return ensemble._with({})

    @staticmethod
    def grown(
        rows: BinnedRows, options: Mapping[str, object], rounds: int, progress: Progress
    ) -> "Ensemble":
        handle = _made("XGBoosterCreate", ctypes.byref(rows.handle), ctypes.c_uint64(1))
        ensemble = Ensemble(handle)._with(options)
        for number in range(rounds):
            progress.check()
            _call("XGBoosterUpdateOneIter", handle, number, rows.handle)
        return ensemble

    def first(self, rounds: int) -> "Ensemble":
        """Return the model as it stood after so many rounds."""
        return Ensemble(_made("XGBoosterSlice", self._handle, 0, rounds, 1))

    def _with(self, options: Mapping[str, object]) -> "Ensemble":
        # Folds and batches bring their own threads, and no tree may depend on the number of cores.
        for name, value in {**options, "nthread": 1}.items():
            _call("XGBoosterSetParam", self._handle, name.encode(), str(value).encode())
        return self

    def to_json(self) -> bytes:
        length, text = ctypes.c_uint64(), ctypes.POINTER(ctypes.c_char)()
        results = map(ctypes.byref, (length, text))
        _call("XGBoosterSaveModelToBuffer", self._handle, b'{"format": "json"}', *results)
        return ctypes.string_at(text, length.value)

    @cached_property
    def size(self) -> int:
        """Count the trees."""
        return self.to_json().count(b'"tree_param"')

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Ensemble.from_json, (self.to_json(),)

    def margins(self, features: Floats) -> Floats:
        """Return the sum of the leaves for each of (rows, features)."""
        rows = _single(features)
        shape, sums = ctypes.POINTER(ctypes.c_uint64)(), ctypes.POINTER(ctypes.c_float)()
        results = map(ctypes.byref, (shape, ctypes.c_uint64(), sums))
        _call("XGBoosterPredictFromDense", self._handle, _layout(rows), _MARGINS, None, *results)
        return np.frombuffer(ctypes.string_at(sums, 4 * len(rows)), np.float32).astype(float)


@cache
def xgboost_library() -> ctypes.CDLL:
    """Load XGBoost's library."""
    name = _LIBRARIES.get(sys.platform, "libxgboost.so")
    try:
        if sys.platform == "win32":
            # It needs Microsoft's OpenMP, which Windows lacks and scikit-learn carries.
            for runtime in _package_folder("sklearn").glob(".libs/vcomp140.dll"):
                ctypes.CDLL(str(runtime))
        library = ctypes.CDLL(str(_package_folder("xgboost") / "lib" / name))
    except OSError as error:
        raise InputError(
            f"XGBoost's library, which runs the tree models, could not be loaded: {error}.",
            "The model is not at fault. Install HFSDR again, and check that no antivirus program "
            "has removed a part of it.",
        ) from error
    library.XGBGetLastError.restype = ctypes.c_char_p
    return library


def xgboost_version() -> str:
    numbers = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    xgboost_library().XGBoostVersion(*map(ctypes.byref, numbers))
    return ".".join(str(each.value) for each in numbers)


def _package_folder(name: str) -> Path:
    package = find_spec(name)
    if not (package and package.origin):
        raise FileNotFoundError(f"the package {name} is not installed")
    return Path(package.origin).parent


def _single(values: NDArray) -> NDArray:
    return np.ascontiguousarray(values, dtype=np.float32)


def _layout(values: NDArray) -> bytes:
    """Say where an array lies in memory. The caller must keep it alive while that is used."""
    return json.dumps(values.__array_interface__).encode()


def _made(function: str, *arguments: object) -> ctypes.c_void_p:
    """Call a function that makes something, and return the handle of that."""
    handle = ctypes.c_void_p()
    _call(function, *arguments, ctypes.byref(handle))
    return handle


def _call(function: str, *arguments: object) -> None:
    if getattr(xgboost_library(), function)(*arguments):
        raise ValueError(xgboost_library().XGBGetLastError().decode(errors="replace"))
