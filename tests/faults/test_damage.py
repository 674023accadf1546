"""A damaged file is named by whatever reads it, and never gives a wrong sample or result."""

import random
import shutil
from pathlib import Path

import pytest

import eyeset
from eyeset import EyesetError
from eyeset.datasets import shards
from eyeset.datasets.manifest import Manifest
from eyeset.generators.masks import Masks
from eyeset.pipeline.registry import listings, step_named
from tests.building import contents
from tests.faults.ordeals import WIDE, check_refusal, command_line
from tests.test_contracts import step_in


def flipped(path):
    data = bytearray(path.read_bytes())
    # In a shard, a byte of the first picture: its padding and statistics are never read.
    data[data.find(b"IDAT") + 8 if b"IDAT" in data else len(data) // 2] ^= 1
    path.write_bytes(data)


def truncated(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def swapped(path):
    """With the next file of its kind in the same output."""
    folder = next(parent for parent in path.parents if (parent / "manifest.json").exists())
    alike = sorted(folder.rglob(f"*{path.suffix}"))
    other, data = alike[(alike.index(path) + 1) % len(alike)], path.read_bytes()
    path.write_bytes(other.read_bytes() if other != path else b"")
    other.write_bytes(data if other != path else b"")


DAMAGES = {"flipped": flipped, "truncated": truncated, "swapped": swapped, "missing": Path.unlink}


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    path = tmp_path_factory.mktemp("sharded") / "masks"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "SHARD_ROWS", 2)
        Masks(count=5).run(path)
    assert len(list(path.glob("images/*"))) == 3
    return path


@pytest.fixture
def copy(sharded, tmp_path):
    return shutil.copytree(sharded, tmp_path / "copy")


def complaints(copy, sound):
    """What is said of the rows that cannot be read. All the others must be right."""
    try:
        dataset = eyeset.open(copy)
    except EyesetError as error:
        return [str(error)]
    assert len(dataset) == len(sound)
    said = []
    for position, true in enumerate(sound):
        try:
            found = dataset[position]
            pictures = found.picture.data, found.labels.data
        except EyesetError as error:
            said.append(str(error))
        else:
            assert (found.id, *pictures) == (true.id, true.picture.data, true.labels.data)
    return said


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize(
    "name",
    ["images/part-00000.parquet", "images/part-00001.parquet", "masks/part-00001.parquet",
     "index.parquet", "manifest.json"],
)  # fmt: skip
def test_open_and_info_name_it(cli, sharded, copy, name, damage):
    DAMAGES[damage](copy / name)
    assert any(name in said for said in complaints(copy, eyeset.open(sharded)))
    check_refusal(cli("info", copy, *["--verify"] * (damage != "missing")), name)


def test_no_byte_of_a_shard_can_give_a_wrong_sample(sharded, copy):
    path, sound = copy / "masks/part-00001.parquet", list(eyeset.open(sharded))
    data, rng = path.read_bytes(), random.Random(0)
    for at in range(len(data)) if WIDE else rng.sample(range(len(data)), 100):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
        assert all(str(copy) in said for said in complaints(copy, sound)), at


def test_diff_names_a_damaged_index(cli, sharded, copy):
    flipped(copy / "index.parquet")
    check_refusal(cli("diff", sharded, copy), "copy/index.parquet")


@pytest.mark.parametrize(
    "use", [u for u in listings() if u not in ("ingest", "masks") and step_named(u).input_fields()]
)
def test_a_step_names_it_or_has_no_need_of_it(cli, inputs, tmp_path, use):
    step, rng = step_in(inputs, use), random.Random(use)
    words = [str(word).replace(str(inputs), str(tmp_path)) for word in command_line(step)]
    folders = {path for _, path, _ in step.inputs()}
    files = [
        Path(folder.name, name)
        for folder in sorted(folders)
        for name in Manifest.read(folder).files
        if name.endswith((".parquet", ".safetensors")) and name != "rejected.parquet"
    ]
    unharmed = None
    for file in files:
        for damage in DAMAGES if WIDE else [rng.choice(["flipped", "flipped", *DAMAGES])]:
            for folder in folders:
                shutil.copytree(folder, tmp_path / folder.name, dirs_exist_ok=True)
            DAMAGES[damage](tmp_path / file)
            result = cli(*words, "--out", tmp_path / "out")
            if result.status == 2:
                check_refusal(result, str(file.parts[0] if damage == "swapped" else file))
                continue
            if use == "audit":  # whose job it is to list each row that cannot be read
                assert (
                    result.status == 1 and file.name in (tmp_path / "out/report.json").read_text()
                )
                continue
            if not unharmed:
                step.run(unharmed := tmp_path / "unharmed")
            assert contents(tmp_path / "out") == contents(unharmed), (file, damage)
