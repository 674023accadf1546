"""The arrays that a fitted generator keeps, as safetensors files."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from eyeset.datasets.manifest import Manifest

Arrays = dict[str, np.ndarray]


def keep(folder: Path, name: str, arrays: Arrays) -> None:
    contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
    (folder / f"{name}.safetensors").write_bytes(save(contiguous))


def kept(folder: Path, name: str) -> Arrays:
    """Empty if this generator has no such file."""
    manifest, file = Manifest.read(folder), f"{name}.safetensors"
    return load_file(manifest.verified(folder, file)) if file in manifest.files else {}
