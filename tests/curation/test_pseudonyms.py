from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import eyeset
from eyeset import EyesetError
from eyeset.curation.pseudonyms import Pseudonymize
from eyeset.datasets.people import People
from eyeset.steps.kinds import DatasetStep
from tests.building import contents, dataset_of

NAMES = {"001": "alice", "002": "bashir", "003": "chen"}


def named(infrared, path, names=NAMES, rows=range(24)):
    def samples():
        for eye in infrared.take(list(rows)):
            name = names[eye.subject]
            eye = replace(eye, id=eye.id.replace(eye.subject, name), subject=name)
            eye = replace(eye, source=f"{name}/{eye.id}.png", extra={"by": name, "age": 30})
            yield from (eye, eye.child("copy", "augmented"))

    class Named(DatasetStep):
        use = "named"

        def build(self, folder):
            seen = People(subjects={"rendered-0": [names["001"], "dagny"]})
            return replace(self.store(folder, samples()), fitted_on=seen)

    Named().run(path)
    return path


def opaque(source, **options):
    Pseudonymize(dataset=source, **options).run(source.with_suffix(".opaque"))
    return eyeset.open(source.with_suffix(".opaque"))


def test_no_name_is_left_and_who_is_who_is_kept(infrared, tmp_path):
    source = eyeset.open(named(infrared, tmp_path / "a"))
    made = opaque(source.path)
    for file, data in contents(made.path).items():
        text = str(pq.read_table(made.path / file).to_pylist()) if "parquet" in file else str(data)
        assert not any(name in text for name in (*NAMES.values(), "dagny")), file
    both = source.index.merge(made.index, on=["image_sha256", "origin"])
    assert len(both) == 48 and (both.split_x == both.split_y).all()
    assert len(both[["subject_x", "subject_y"]].drop_duplicates()) == both.subject_y.nunique() == 3
    assert set(made.index.parent.dropna()) == set(made.where("origin = 'rendered'").column("id"))
    assert "age" in made.index and "by" not in made.index
    [seen] = made.manifest.fitted_on.shared_with(People.of(made.table))
    assert seen == f"subject {both[both.subject_x == 'alice'].subject_y.iloc[0]}"
    assert "by" in opaque(source.path, keep=["by"]).index


def test_without_a_key_ids_and_order_owe_nothing_to_the_names(infrared, tmp_path):
    others = {"001": "zed", "002": "amy", "003": "mo"}
    first, second = named(infrared, tmp_path / "a"), named(infrared, tmp_path / "b", others)
    assert opaque(first).table.equals(opaque(second).table)


def test_only_a_key_lets_two_versions_be_told_apart_by_person(infrared, tmp_path):
    (key := tmp_path / "key").write_text("0123456789abcdef\n")
    parts = named(infrared, tmp_path / "a", rows=[0, 8]), named(infrared, tmp_path / "b", rows=[1])
    first, second = (People.of(opaque(part, key=key).table) for part in parts)
    assert len(first.shared_with(second)) == 1
    for other in (opaque(parts[1]), eyeset.open(parts[1])):
        with pytest.raises(EyesetError, match="one population under different ids"):
            first.shared_with(People.of(other.table))
    key.write_text("short")
    with pytest.raises(EyesetError, match="too short"):
        opaque(parts[0], key=key)


def test_parents_in_another_dataset_get_the_same_ids_from_any_worker(infrared, tmp_path, cluster):
    copies = (eye.child(name, "augmented") for eye in infrared for name in "ab")
    source = dataset_of(copies, tmp_path / "copies").path
    here = contents(opaque(source).path)
    with cluster():
        made = opaque(source)
    assert made.index.parent.nunique() == len(infrared)
    assert contents(made.path) == here
