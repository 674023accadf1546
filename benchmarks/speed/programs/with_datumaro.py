"""Datumaro's import of images and colour masks. It reads lazily, and here it writes nothing."""

from multiprocessing import get_context

import datumaro
import numpy as np

_items = []  # which the workers inherit


def ingest(folder, workers):
    """Gives each image's id and height, and the pixels of each label."""

    def work():
        _items[:] = datumaro.Dataset.import_from(folder, "common_semantic_segmentation")
        with get_context("fork").Pool(workers) as pool:
            return pool.map(_read, range(len(_items)))

    return work


def _read(position):
    item = _items[position]
    areas = {mask.label: np.count_nonzero(mask.image) for mask in item.annotations}
    return item.id, len(item.media.data), *(areas.get(label, 0) for label in (1, 2, 3))
