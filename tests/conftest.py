import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import eyeset
from eyeset.cli.main import main
from eyeset.generators.render.step import Render
from eyeset.steps.cluster import on_cluster
from tests.clusters import local_cluster

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.update(
    GOMP_SPINCOUNT="500",
    DVC_NO_ANALYTICS="1",
    GX_ANALYTICS_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_MAX_ATTEMPTS="1",
    GIT_AUTHOR_NAME="eyeset tests",
    GIT_AUTHOR_EMAIL="tests@example.com",
    GIT_COMMITTER_NAME="eyeset tests",
    GIT_COMMITTER_EMAIL="tests@example.com",
)


@pytest.fixture
def cli(capsys):
    """Run an eyeset command. Gives its status, stdout and stderr, and with --json its facts."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        facts = json.loads(out) if "--json" in arguments else None
        return SimpleNamespace(status=status, out=out, err=err, facts=facts)

    return run


@pytest.fixture(scope="session")
def infrared(tmp_path_factory):
    """Ten rendered people at 256x192: seven in train, one in val, two in test."""
    path = tmp_path_factory.mktemp("infrared") / "eyes"
    Render(subjects=10, captures=4, width=256, height=192).run(path)
    return eyeset.open(path)


@pytest.fixture(scope="session")
def colour_eye():
    return Render(spectrum="colour", glancing=0).make(0)


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """A Dask scheduler and two worker processes on loopback, in a folder of their own."""
    with local_cluster(tmp_path_factory.mktemp("workers")) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def cluster(scheduler):
    """`with cluster():` runs steps on the Dask workers."""
    return lambda: on_cluster(scheduler)
