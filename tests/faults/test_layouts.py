"""However a source is garbled, ingest gives a dataset that accounts for it, or an EyesetError."""

import json
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eyeset
from eyeset import EyesetError
from eyeset.layouts.export import Export
from eyeset.layouts.ingest import Ingest
from eyeset.layouts.layout import NamedLayout, layouts
from tests.building import contents
from tests.faults.ordeals import WIDE
from tests.faults.test_manifests import json_values
from tests.faults.test_parsers import named
from tests.layouts.sources import coloured, encoded
from tests.test_stored import FORMAT_1

FORMATS = ("folder", "mobius", "coco", "yolo", "huggingface")
SPLICES = [b"", b",", b"\n", b'"', b"-1", b"1e999", b"nan", b"\0", b"\xff", b"9" * 30, b":"]

some = settings(max_examples=10 * (WIDE or 1))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The files of the same three eyes, in each layout that has something to parse."""
    found = {}
    for name in FORMATS:
        Export(dataset=FORMAT_1 / "dataset", format=name).run(out := tmp_path_factory.mktemp(name))
        found[name] = contents(out)
    eye = eyeset.open(FORMAT_1 / "dataset")[0]
    shapes = [
        {"label": "iris", "shape_type": "circle", "points": [[54, 41], [66, 41]]},
        {"label": "sclera", "shape_type": "polygon", "points": [[9, 40], [50, 20], [90, 60]]},
    ]
    drawn = {"shapes": shapes, "imagePath": "a.png", "imageWidth": 96, "imageHeight": 72}
    return found | {
        "labelme": {"a.png": eye.picture.data, "a.json": json.dumps(drawn).encode()},
        "cvat": {
            "JPEGImages/a.png": eye.picture.data,
            "SegmentationClass/a.png": encoded(coloured(eye.mask)),
            "labelmap.txt": b"background:0,0,0::\nsclera:255,0,0::\niris:0,255,0\npupil:0,0,255\n",
        },
    }


def ingested(files):
    with TemporaryDirectory() as scratch:
        for name, data in files.items():
            (path := Path(scratch, "source", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        Ingest(path=Path(scratch, "source")).run(Path(scratch, "out"))
        dataset = eyeset.open(Path(scratch, "out"))
        for sample in dataset:
            assert sample.mask is None or sample.mask.shape == sample.image.shape[:2]
        return len(dataset), len(dataset.rejected)


def with_a_value_changed(data, value):
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 5)) == 5:
        return data.draw(json_values)
    key = data.draw(st.sampled_from([*value] if isinstance(value, dict) else range(len(value))))
    value[key] = with_a_value_changed(data, value[key])
    return value


@pytest.mark.parametrize("layout", [*FORMATS, "labelme", "cvat"])
@some
@given(data=st.data())
def test_a_garbled_file_loses_no_photograph_silently(sources, layout, data):
    files = dict(sources[layout])
    if layout != "huggingface" and data.draw(st.booleans()):
        files.pop("manifest.json", None)  # as from any other tool
    name = data.draw(st.sampled_from(sorted(files, key=lambda n: n.endswith(".png"))))
    if name.endswith(".json") and data.draw(st.booleans()):
        files[name] = json.dumps(with_a_value_changed(data, json.loads(files[name]))).encode()
    else:
        at, gone = data.draw(st.integers(0, len(files[name]))), data.draw(st.integers(0, 9))
        new = data.draw(st.sampled_from(SPLICES))
        files[name] = files[name][:at] + new + files[name][at + gone :]
    with suppress(EyesetError):
        rows, rejected = ingested(files)
        assert rows + rejected >= (3 if layout in FORMATS else 1)


def test_ungarbled_they_all_come_back(sources):
    assert [ingested(files) for files in sources.values()] == [(3, 0)] * len(FORMATS) + [(1, 0)] * 2


@pytest.mark.parametrize(
    "name", [n for n, one in layouts().items() if isinstance(one, NamedLayout)]
)
@some
@given(data=st.data())
def test_every_name_that_a_layout_matches_gives_a_subject_or_an_error(name, data):
    layout = layouts()[name]
    spelt = re.sub(r"\(\?<?[!=][^)]*\)", "", layout.naming)  # Hypothesis cannot look around
    file = named(data.draw(st.from_regex(spelt, fullmatch=True)) + ".png")
    with suppress(EyesetError):
        facts = layout.identify(file)
        assert facts["subject"] and facts.get("eye") in ("L", "R", None)
