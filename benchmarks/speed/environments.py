"""Each peer's virtual environment, made on first use."""

import subprocess
import sys
import sysconfig
from pathlib import Path

from benchmarks.speed.case import CaseError

ROOT = Path(__file__).parents[2]

# What eyeset uses too is held to eyeset's version, so that both sides run the same library.
_PINNED = ("--constraint", str(ROOT / "constraints.txt"))
PEERS = {
    "cleanvision": ("cleanvision",),
    "datasets": ("datasets", "pillow", *_PINNED),
    "datumaro": ("datumaro",),
    "dvc": ("dvc", *_PINNED),
    "faiss": ("faiss-cpu",),
    "open-iris": ("open-iris",),
    "opencv": ("opencv-python-headless", *_PINNED),
    "scikit-learn": ("scikit-learn", *_PINNED),
}
_BORROWS_TORCH = "datasets"  # a second copy would take 5 GB


def programs_of(peer: str, home: Path) -> Path:
    """The `bin` folder of a peer's environment."""
    folder = home / peer
    if not (folder / "installed").exists():
        print(f"Installing {peer} into {folder}", file=sys.stderr)
        _run(sys.executable, "-m", "venv", folder)
        _run(folder / "bin/pip", "install", "--quiet", *PEERS[peer])
        if peer == _BORROWS_TORCH:
            (_packages(folder) / "torch.pth").write_text(sysconfig.get_path("purelib"))
        (folder / "installed").touch()
    return folder / "bin"


def versions(home: Path) -> list[str]:
    """The name and version of each peer that is installed."""
    return [
        found.stem.replace("_", "-").replace(f"{package}-", f"{package} ")
        for peer, (package, *_) in PEERS.items()
        for found in _packages(home / peer).glob(f"{package.replace('-', '_')}-*.dist-info")
    ]


def _packages(folder: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise CaseError(f"`{' '.join(map(str, command))}` failed:\n{done.stderr[-2000:]}")
