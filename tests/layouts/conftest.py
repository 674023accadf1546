import pytest


@pytest.fixture
def root(tmp_path):
    """Where a test lays out its source."""
    return tmp_path / "source"
