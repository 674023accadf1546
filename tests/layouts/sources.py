"""Rendered eyes, and ways to lay them out as files."""

import io
from functools import cache

import numpy as np
from PIL import Image

import eyeset
from eyeset.eye.regions import COLOURS
from eyeset.generators.render.step import Render
from eyeset.layouts.ingest import Ingest

WIDTH, HEIGHT = 192, 144


@cache
def eye(number=0, spectrum="infrared", scale=1):
    """One eye of the `number`th rendered person."""
    size = {"width": WIDTH * scale, "height": HEIGHT * scale}
    return Render(subjects=50, captures=1, spectrum=spectrum, glancing=0, **size).make(2 * number)


def coloured(mask):
    return COLOURS[mask]


def encoded(pixels, kind="PNG", **options):
    stream = io.BytesIO()
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    picture.save(stream, kind, **options)
    return stream.getvalue()


def write(path, content, **options):
    """Save text, bytes, an array or a Pillow image, by the path's extension."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif path.suffix == ".npy":
        np.save(path, content)
    else:
        kind = Image.registered_extensions()[path.suffix.lower()]
        path.write_bytes(encoded(content, kind, **options))
    return path


def photos(root, *names):
    for number, name in enumerate(names):
        write(root / name, eye(number).image)
    return root


def plain_folder(root, count=3, mask=lambda labels: labels, suffix=".png", **options):
    """`images/e0.png` and on, with each one's mask as `mask` stores it."""
    for number in range(count):
        write(root / f"images/e{number}.png", eye(number).image)
        write(root / f"masks/e{number}{suffix}", mask(eye(number).mask), **options)
    return root


def ingested(source, **options):
    out = source.with_name(f"{source.name}-dataset")
    Ingest(path=source, **options).run(out)
    return eyeset.open(out)


def reasons(dataset):
    return dict(zip(dataset.rejected["source"], dataset.rejected["reason"], strict=True))


def by_source(dataset):
    return {sample.source: sample for sample in dataset}


def assert_exact(dataset, expected=lambda mask: mask):
    """Row n has the nth eye's image and labels."""
    assert len(dataset)
    for number, sample in enumerate(dataset):
        np.testing.assert_array_equal(sample.image, eye(number).image)
        np.testing.assert_array_equal(sample.mask, expected(eye(number).mask))
