"""Every public Python call. Each entry names those that it makes."""

import numpy as np

import eyeset

READ = 1000  # the most rows that a call on single samples is given


def _some(dataset):
    return np.random.default_rng(0).permutation(len(dataset))[:READ].tolist()


def _each(call):
    """`call` on samples read at random."""
    return lambda dataset: sum(call(dataset[position]) is not None for position in _some(dataset))


def _dilated(dataset):
    dilated = eyeset.Dilated(dataset)
    return sum(len(dilated[position]) for position in _some(dataset))


CALLS = {
    "open": lambda ds: len(eyeset.open(ds.path)),
    "Dataset.index": lambda ds: len(ds.index),
    "Dataset.rejected Dataset.declared": lambda ds: len(ds.rejected) + len(ds.declared),
    "Dataset.table Dataset.schema Dataset.select Dataset.column": lambda ds: (
        len(ds.table) + len(ds.schema) + len(ds.select("split")) + len(ds.column("id"))
    ),
    "Dataset.where": lambda ds: len(ds.where("dilation > 0.4")),
    "Dataset.take": lambda ds: len(ds.take(range(0, len(ds), 2)).table),
    "Dataset.in_splits Dataset.labelled Dataset.holding Dataset.content": lambda ds: len(
        ds.in_splits("train", "val").labelled("this", "train").holding("this", ds.content)
    ),
    "iter(Dataset)": lambda ds: sum(1 for _ in ds),
    "Dataset[n] Sample.image Sample.raw Sample.mask Sample.size": _each(
        lambda eye: (eye.image, eye.raw, eye.mask, eye.size)
    ),
    "Sample.child Sample.noting Sample.with_mask Sample.packed": _each(
        lambda eye: eye.child("copy", "augmented").noting(seen=True).with_mask(eye.mask).packed()
    ),
    "dilate": _each(lambda eye: eyeset.dilate(eye, 0.6)),
    "Dilated": _dilated,
}


def call(names, path):
    dataset = eyeset.open(path)
    return lambda: [(CALLS[names](dataset),)]


def open_release(reference, repo):
    return lambda: [(len(eyeset.open(reference, repo=repo)),)]
