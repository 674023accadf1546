"""Ready-made comparisons. Each builds what it needs from one dataset, with default steps."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from eyeset.comparison.arms import Arm, training_rows
from eyeset.curation.repair import Repair
from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError
from eyeset.generators.dilation import Dilate
from eyeset.generators.masks import Masks
from eyeset.generators.masks.fit import FitMasks
from eyeset.generators.pix2pix.fit import FitPix2Pix
from eyeset.generators.pix2pix.synthesize import Synthesize
from eyeset.networks.design import SHIPPED

Name = Literal["generated", "dilation", "repair", "rendered"]

_GENERATED_PER_REAL = 4  # Putri et al. add 20,000 to 5,000
_FEW = 10


@dataclass(frozen=True)
class Experiment:
    """The first arm is the one that the others are measured against."""

    arms: tuple[Arm, ...]
    truth: Dataset
    by: tuple[str, ...] = ()
    note: str = ""


def generated(path: Path, scratch: Path) -> Experiment:
    """Putri et al.: real eyes, against the same with generated ones added."""
    real = training_rows(path)
    FitPix2Pix(dataset=path).run(scratch / "generator")
    FitMasks(dataset=path).run(scratch / "priors")
    Masks(count=_GENERATED_PER_REAL * len(real), model=scratch / "priors").run(scratch / "masks")
    Synthesize(dataset=scratch / "masks", model=scratch / "generator").run(scratch / "generated")
    more = Arm("with generated", (real, training_rows(scratch / "generated")))
    return Experiment((Arm("as it is", (real,)), more), Dataset(path))


def dilation(path: Path, scratch: Path) -> Experiment:
    """Benalcazar et al.: with and without dilated copies, by the test eyes' dilation."""
    Dilate(dataset=path).run(scratch / "dilated")
    more = Arm("with dilation", (training_rows(scratch / "dilated"),))
    return Experiment((Arm("as it is", (training_rows(path),)), more), Dataset(path), ("dilation",))


def repair(path: Path, scratch: Path) -> Experiment:
    """Golob et al.: raw masks against repaired ones, scored on one truth that favours neither."""
    Repair(dataset=path).run(scratch / "repaired")
    sound = Dataset(scratch / "repaired").where("repair_status = 'sound'")
    if not sound.in_splits("test"):
        raise EyesetError(f"No test mask of {path} is sound, so neither arm has a fair truth.")
    raw, mended = training_rows(path), training_rows(scratch / "repaired")
    note = (
        f"Repair changed {mended.column('repair_status').count('repaired'):,} of {len(raw):,} "
        "training masks. Both arms are scored on the test masks that needed no repair."
    )
    return Experiment(
        (Arm("raw masks", (raw,)), Arm("repaired masks", (mended,))), sound, note=note
    )


def rendered(path: Path, scratch: Path) -> Experiment:
    """All the masks, against the shipped model, which has seen only rendered eyes, and a few."""
    real = (training_rows(path),)
    arms = (
        Arm("all masks", real),
        Arm(f"{_FEW} masks", real, few=_FEW),
        Arm("rendered", (), SHIPPED),
        Arm(f"rendered + {_FEW} masks", real, SHIPPED, _FEW),
    )
    return Experiment(arms, Dataset(path), note="Every seed starts from the one shipped model.")


EXPERIMENTS: dict[Name, Callable[[Path, Path], Experiment]] = {
    "generated": generated,
    "dilation": dilation,
    "repair": repair,
    "rendered": rendered,
}
