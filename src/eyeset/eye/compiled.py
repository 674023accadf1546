"""How eyeset compiles its loops. Import this only where numba's start-up is worth paying for."""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},  # sums may vectorise, and NaN keeps its meaning
    "no_cfunc_wrapper": True,
}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}

# numba compiles a function anew for each constant or kind of integer that it is given.
integer: Callable[[Any], int] = cast(Any, np.int64)


def kernel(function: Function) -> Function:
    """Compiled on first use and kept on disk. It runs without the interpreter's lock."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of a kernel, which Python cannot call."""
    return cast(Function, njit(**_INLINED)(function))


def lean(function: Function) -> Function:
    """`inlined`, for inner loops. It must neither make nor return an array, nor meet a NaN.

    So it need not count references, which is slow, and its arithmetic can be simplified.
    """
    return cast(Function, njit(**_INLINED | {"fastmath": True, "_nrt": False})(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's, which by itself notices edits to a kernel's own file but not to what it imports."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), _digest(self._py_func.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba would also load its whole compiler, and SciPy
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk is no reason to stop
            super().save_overload(signature, compiled)


@cache
def _digest(module: str) -> str:
    """Of a module's source, and that of all which it imports from its own package."""
    source = Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")
    imported = re.findall(rf"^from ({module.partition('.')[0]}\.[\w.]+) import", source, re.M)
    return hashlib.sha256("".join([source, *map(_digest, imported)]).encode()).hexdigest()
