"""Fitted trees, run by XGBoost's library through its stable C interface.

Its Python package imports SciPy, which takes longer than scoring a day's patients.
"""

import ctypes
import json
import sys
import weakref
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError

_LIBRARIES = {"win32": "xgboost.dll", "darwin": "libxgboost.dylib"}
_MARGINS = (
    b'{"type": 1, "training": false, "iteration_begin": 0, "iteration_end": 0, '
    b'"missing": NaN, "strict_shape": false, "cache_id": 0}'
)


class Ensemble:
    """An XGBoost model, which any number of threads may use at once.

    `owner` is a Booster that holds the handle.
    """

    def __init__(self, handle: ctypes.c_void_p, owner: object = None) -> None:
        self._handle, self._owner = handle, owner
        if owner is None:
            weakref.finalize(self, xgboost_library().XGBoosterFree, handle)

    @staticmethod
    def from_json(text: bytes) -> "Ensemble":
        handle = ctypes.c_void_p()
        _call("XGBoosterCreate", None, ctypes.c_uint64(0), ctypes.byref(handle))
        ensemble = Ensemble(handle)
        _call("XGBoosterLoadModelFromBuffer", handle, text, ctypes.c_uint64(len(text)))
        # Batch scoring brings its own threads, and one patient must not wait for a team of them.
        _call("XGBoosterSetParam", handle, b"nthread", b"1")
        return ensemble

    def add_round(self, number: int, matrix: ctypes.c_void_p | None) -> None:
        """Grow one more round. On a small table, `Booster.update` spends as long on its checks."""
        _call("XGBoosterUpdateOneIter", self._handle, ctypes.c_int(number), matrix)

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
        rows = np.ascontiguousarray(features, dtype=np.float32)
        shape, sums = ctypes.POINTER(ctypes.c_uint64)(), ctypes.POINTER(ctypes.c_float)()
        results = map(ctypes.byref, (shape, ctypes.c_uint64(), sums))
        layout = json.dumps(rows.__array_interface__).encode()
        _call("XGBoosterPredictFromDense", self._handle, layout, _MARGINS, None, *results)
        return np.frombuffer(ctypes.string_at(sums, 4 * len(rows)), np.float32).astype(float)


@cache
def xgboost_library() -> ctypes.CDLL:
    """Load XGBoost's library. Call this before importing its Python package, too."""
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


def _package_folder(name: str) -> Path:
    package = find_spec(name)
    if not (package and package.origin):
        raise FileNotFoundError(f"the package {name} is not installed")
    return Path(package.origin).parent


def _call(function: str, *arguments: object) -> None:
    if getattr(xgboost_library(), function)(*arguments):
        raise ValueError(xgboost_library().XGBGetLastError().decode(errors="replace"))
