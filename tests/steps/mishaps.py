"""A step that meets trouble on one row, in whichever process has that row."""

import os
import signal
import time
from pathlib import Path
from typing import Annotated, Literal

from eyeset.errors import EyesetError
from eyeset.steps.kinds import Transform
from eyeset.steps.step import Input
from tests.building import contents

UNLUCKY = "008_L_nir-a_1"


def die_once(mark):
    if not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)


class Mishap(Transform):
    """Copy each row, and leave a file in `log` for each process that took part."""

    use = "mishap"

    log: Annotated[Path, Input()]
    kind: Literal["none", "death", "deaths", "error", "hang"] = "none"

    def apply(self, sample, rng):
        (self.log / f"{os.getpid()}.pid").touch()
        time.sleep(0.01)
        if sample.id == UNLUCKY:
            match self.kind:
                case "death":
                    die_once(self.log / "died")
                case "deaths":
                    os.kill(os.getpid(), signal.SIGKILL)
                case "error":
                    raise EyesetError(f"{sample.id} is unlucky.")
                case "hang":
                    (self.log / "hanging").touch()
                    time.sleep(60)
        yield sample


def processes_in(log):
    return {int(path.stem) for path in log.glob("*.pid")}


def rows_of(folder):
    """A dataset's files, less the manifest, which holds the recipe."""
    return {name: data for name, data in contents(folder).items() if name != "manifest.json"}
