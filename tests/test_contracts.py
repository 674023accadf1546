"""The invariants, on every step that the package has. A new step is found without being listed."""

import shutil
import socket
import time
from dataclasses import replace
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

import eyeset
from eyeset import EyesetError
from eyeset.datasets.manifest import Manifest, file_digest
from eyeset.datasets.people import persons
from eyeset.datasets.schema import INDEX
from eyeset.generators.render.step import Render
from eyeset.pipeline.registry import listings, step_named
from eyeset.steps.parallel import WORKERS
from tests.building import LICENCE, contents
from tests.examples import EXAMPLES


def step_in(folder, use):
    """The example of a step, with its inputs built in `folder` by the steps they are named for."""
    kind = step_named(use)
    values = {"dataset": "eyes"} if "dataset" in kind.model_fields else {}
    values |= EXAMPLES.get(use, {})

    def built(name):
        if not (folder / name).exists():
            step_in(folder, name).run(folder / name)
        return folder / name

    for field in {*kind.input_fields()} & {*values}:
        names = values[field]
        values[field] = tuple(map(built, names)) if isinstance(names, tuple) else built(names)
    return kind(**values)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    Render(subjects=5, width=192, height=144, licence=LICENCE).run(folder / "eyes")
    return folder


@pytest.fixture(scope="module", params=listings())
def made(request, inputs, tmp_path_factory):
    step, out = step_in(inputs, request.param), tmp_path_factory.mktemp("made") / "out"
    before, connections = contents(inputs), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
        patch.setattr(socket, "getaddrinfo", lambda host, *_, **__: connections.append(host))
        token = WORKERS.set(1)
        step.run(out)
        WORKERS.reset(token)
    return SimpleNamespace(
        step=step,
        out=out,
        manifest=Manifest.read(out),
        inputs_unchanged=contents(inputs) == before,
        connections=connections,
    )


def test_the_bytes_depend_on_neither_folder_nor_workers(made, inputs, tmp_path):
    elsewhere = shutil.copytree(inputs, tmp_path / "some where else")
    token = WORKERS.set(3)
    step_in(elsewhere, made.step.use).run(tmp_path / "again")
    WORKERS.reset(token)
    assert contents(tmp_path / "again") == contents(made.out)


def test_a_cluster_gives_the_same_bytes(made, cluster, tmp_path):
    step = type(made.step)(**made.step.model_dump(exclude_unset=True))
    with cluster():
        step.run(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(made.out)


def test_no_path_or_date_is_in_an_output(made, inputs):
    for name, data in contents(made.out).items():
        table = pq.read_table(made.out / name).to_pylist() if name.endswith(".parquet") else ""
        for trace in (str(inputs.parent), time.strftime("%Y-%m-%d")):
            assert trace.encode() not in data and trace not in str(table), name


def test_inputs_are_unchanged_and_nothing_phones_home(made):
    assert made.inputs_unchanged
    assert made.connections == []


def test_a_failure_at_the_last_moment_leaves_the_earlier_output(made, monkeypatch):
    def disk_full(*_):
        raise OSError("no space")

    before = contents(made.out.parent)
    monkeypatch.setattr(Manifest, "write", disk_full)
    with pytest.raises(OSError, match="no space"):
        made.step.run(made.out)
    assert contents(made.out.parent) == before


def test_somebodys_folder_is_never_replaced(made, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(EyesetError, match="left alone"):
        made.step.run(tmp_path)
    assert contents(tmp_path) == {"thesis.tex": b"mine"}


def test_the_manifest_names_every_file_parent_and_licence(made):
    files = {name for name in contents(made.out) if name != "manifest.json"}
    assert made.manifest.files == {name: file_digest(made.out / name) for name in files}
    parents = [Manifest.read(path).digest for _, path, kind in made.step.inputs() if kind]
    assert [parent.digest for parent in made.manifest.parents] == parents
    assert (made.manifest.licence, made.manifest.real) == ([LICENCE], False)


def test_parameters_are_described_frozen_and_closed(made):
    kind = type(made.step)
    arguments = {name for name, marker in kind.input_fields().items() if marker.argument}
    assert all(
        info.description for name, info in kind.model_fields.items() if name not in arguments
    )
    assert kind.model_config["frozen"] and kind.model_config["extra"] == "forbid"


def test_weights_are_safetensors_and_know_who_they_saw(made, inputs):
    test_subjects = set(eyeset.open(inputs / "eyes").where("split = 'test'").column("subject"))
    fitted_on = {subject for ids in made.manifest.fitted_on.subjects.values() for subject in ids}
    assert not fitted_on & test_subjects
    if made.manifest.kind in ("generator", "model"):
        assert fitted_on
        assert all(name.endswith((".safetensors", ".csv", ".md")) for name in made.manifest.files)


def test_a_dataset_keeps_the_format_and_its_people_apart(made):
    if made.manifest.kind != "dataset":
        assert not (made.out / "index.parquet").exists()
        return
    dataset = eyeset.open(made.out)
    assert dataset.table.schema.names[: len(INDEX)] == INDEX.names
    assert (made.out / "contact-sheet.png").exists()
    assert "real" not in dataset.column("origin")
    for sample in dataset:
        assert sample.image.shape[:2] == sample.mask.shape == sample.size[::-1]
        assert sample.mask.max() <= 3
    people = dataset.index.assign(person=persons(dataset.table)).dropna(subset="person")
    assert (people.groupby("person").split.nunique() == 1).all()
    runs = (people.person != people.person.shift()).sum()
    assert runs == people.person.nunique(), "a subject's rows lie together"


@pytest.mark.parametrize("use", ["spoil", "repair"])
def test_a_step_that_changes_only_masks_leaves_the_image_shards_identical(inputs, tmp_path, use):
    step_in(inputs, use).run(tmp_path)
    assert contents(tmp_path / "images") == contents(inputs / "eyes/images")


def test_a_derived_sample_inherits_identity_and_split(colour_eye):
    child = replace(colour_eye, split="test").child("copy", "augmented")
    assert (child.subject, child.eye, child.split) == (colour_eye.subject, colour_eye.eye, "test")
