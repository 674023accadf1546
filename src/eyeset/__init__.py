"""Build, audit and version eye-image datasets for ocular biometrics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eyeset.catalog.opening import open_dataset as open
    from eyeset.datasets.dataset import Dataset
    from eyeset.errors import EyesetError
    from eyeset.eye.sample import Sample
    from eyeset.generators.dilation import Dilated, dilate

__all__ = ["Dataset", "Dilated", "EyesetError", "Sample", "dilate", "open"]

# Imported on first use, so that `eyeset --help` does not wait for NumPy.
_PUBLIC = {
    "Dataset": ("eyeset.datasets.dataset", "Dataset"),
    "open": ("eyeset.catalog.opening", "open_dataset"),
    "EyesetError": ("eyeset.errors", "EyesetError"),
    "Sample": ("eyeset.eye.sample", "Sample"),
    "Dilated": ("eyeset.generators.dilation", "Dilated"),
    "dilate": ("eyeset.generators.dilation", "dilate"),
}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'eyeset' has no attribute {name!r}")
    module, attribute = _PUBLIC[name]
    globals()[name] = getattr(import_module(module), attribute)
    return globals()[name]
