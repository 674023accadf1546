"""Datasets and files for tests."""

import eyeset
from eyeset.steps.kinds import DatasetStep

LICENCE = "Research-only-1.0"


def dataset_of(samples, path):
    class Given(DatasetStep):
        use = "given"

        def build(self, folder):
            return self.store(folder, samples)

    Given().run(path)
    return eyeset.open(path)


def contents(folder):
    """Every file's bytes, by relative name."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
