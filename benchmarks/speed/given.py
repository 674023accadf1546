"""What the names in braces of a command line stand for."""

from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.inputs import FEWEST, Eyes


@dataclass(frozen=True)
class Given:
    """A name is a field of `wanted`, or else a method of this."""

    bench: Bench
    wanted: Eyes

    def words(self, line: str) -> list[str]:
        return [word.format_map(self) for word in line.split()]

    def __getitem__(self, name: str) -> object:
        return getattr(self.wanted, name) if hasattr(self.wanted, name) else getattr(self, name)()

    def eyes(self) -> Path:
        return self.bench.inputs.dataset(self.wanted)

    def few(self) -> Path:
        return self.bench.inputs.dataset(self._few)

    def others(self) -> Path:
        """A few eyes of other people."""
        return self.bench.inputs.dataset(replace(self._few, seed=self.wanted.seed + 1))

    def files(self) -> Path:
        return self.bench.inputs.files(self.wanted)

    def nameless(self) -> Path:
        return self.bench.inputs.files(self.wanted, subjects=False)

    def corrections(self) -> Path:
        """A table that gives one row in ten another session."""
        path, ids = (
            self.bench.folder() / "rows.csv",
            self.bench.inputs.open(self.wanted).column("id"),
        )
        path.write_text("id,session\n" + "".join(f"{name},later\n" for name in ids[::10]))
        return path

    def priors(self) -> Path:
        return self._fitted("masks")

    def pix2pix(self) -> Path:
        return self._fitted("pix2pix", "--steps", "20")

    def sensor(self) -> Path:
        return self._fitted("sensor", "--method", "dictionary")

    @property
    def _few(self) -> Eyes:
        return replace(self.wanted, rows=FEWEST, masks="exact")

    def _fitted(self, kind: str, *options: str) -> Path:
        command = "eyeset", "fit", kind, self.others(), *options, "--out"
        return self.bench.inputs.kept(kind, self._few, lambda out: self.bench.run(*command, out))
