import pickle

import pytest

from eyeset.layouts.ingest import Ingest


@pytest.fixture
def root(tmp_path):
    """Where a test lays out its source."""
    return tmp_path / "source"


@pytest.fixture(autouse=True)
def entries_travel(monkeypatch):
    """Entries are pickled for workers, which a source this small would seldom need."""
    plan = Ingest.plan

    def pickled(step):
        made = plan(step)
        made.entries = pickle.loads(pickle.dumps(made.entries))
        return made

    monkeypatch.setattr(Ingest, "plan", pickled)
