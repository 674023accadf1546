"""faiss's exact binary index. It knows no masks, and keeps only each probe's nearest."""

import faiss
import numpy as np

_BYTES_A_COLUMN = 5


def hamming(path, shifts):
    probes, gallery = (np.ascontiguousarray(codes[:, 0]) for codes in np.load(path).values())

    def work():
        index = faiss.IndexBinaryFlat(8 * gallery.shape[1])
        index.add(gallery)
        turned = [np.roll(probes, n * _BYTES_A_COLUMN, 1) for n in range(-shifts, shifts + 1)]
        bits, _ = index.search(np.concatenate(turned), 1)
        yield (bits.reshape(len(turned), -1).min(axis=0) / index.d,)

    return work
