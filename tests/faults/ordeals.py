"""The faults that every writing command is put through.

EYESET_FAULTS=N tries N moments of each kind in place of one, and adds kills by the clock.
"""

import os
import random
import signal
from contextlib import contextmanager
from pathlib import Path

from eyeset import EyesetError
from eyeset.cli.steps import command_for
from eyeset.datasets.manifest import Manifest, file_digest
from eyeset.pipeline.registry import listings

WIDE = int(os.environ.get("EYESET_FAULTS", "0"))
INTERRUPTED = "Error: Interrupted. Nothing is lost: run the same command to finish."


def signals(name, clean, few=1):
    """Seeded moments at which to kill, or to press Ctrl-C in, a run like `clean`."""
    rng, moments = random.Random(name), range(1, clean.moments + 1)
    for number in (signal.SIGKILL, signal.SIGINT):
        for at in rng.sample(moments, min(max(WIDE, few), len(moments))):
            yield {"signal": number, "at": at}
        for _ in range(min(WIDE, 10)):
            yield {"signal": number, "after": rng.uniform(0.01, max(clean.seconds, 0.02))}


def check_ending(result, fault):
    """The signal ended it, unless it was done first. Ctrl-C gets one line."""
    expected = 130 if fault["signal"] == signal.SIGINT else -signal.SIGKILL
    assert result.status in (0, expected), (fault, result.err)
    assert "Traceback" not in result.err, (fault, result.err)
    if result.status == 130:
        assert result.err.strip().splitlines()[-1] == INTERRUPTED


def check_refusal(result, cause):
    assert result.status == 2 and cause in result.err and "Traceback" not in result.err, result.err


def check_nothing_half_opens(root):
    """Every folder with a sound manifest, hidden or not, has all the files that it lists."""
    for path in root.rglob("manifest.json"):
        try:
            files = Manifest.read(path.parent).files
        except EyesetError:
            continue
        assert {name: file_digest(path.parent / name) for name in files} == files


def debris(root):
    temporary = [path for path in root.glob("tmp/*") if "torchinductor" not in path.name]
    return [*temporary, *root.rglob("*partial*"), *root.glob("cache/eyeset/checkpoints/*")]


@contextmanager
def read_only(*folders):
    for folder in folders:
        Path(folder).chmod(0o555)
    try:
        yield
    finally:
        for folder in folders:
            Path(folder).chmod(0o755)


def command_line(step):
    """The words that run `step`, less its --out."""
    words = ["fit"] * listings()[step.use].is_fit + [step.use.removeprefix("fit-")]
    for parameter in command_for(step.use).params:
        if parameter.name not in step.model_fields_set:
            continue
        value, flag = getattr(step, parameter.name), parameter.opts[0]
        values = value if isinstance(value, tuple) else (value,)
        if not flag.startswith("--"):
            words += values
        elif parameter.is_flag:
            words += [flag] if value else parameter.secondary_opts
        elif parameter.multiple:
            words += [word for item in values for word in (flag, item)]
        else:
            words += [flag, *values]
    return words
