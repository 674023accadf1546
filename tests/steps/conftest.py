import shutil
from pathlib import Path

import pytest

from eyeset.layouts.export import Export


@pytest.fixture
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log")


@pytest.fixture
def archive(infrared, tmp_path_factory):
    """A zip of images, masks and their table."""
    folder = tmp_path_factory.mktemp("archive")
    Export(dataset=infrared.path).run(folder / "eyes")
    return Path(shutil.make_archive(folder / "eyes", "zip", folder / "eyes"))
