"""Small files in the formats of the image data sets."""

import gzip
import struct

import numpy as np


def pictures(count, shape, seed=0, labels=10):
    """Noisy copies of a pattern for each label."""
    patterns, rng = np.random.default_rng(99).integers(0, 156, (labels, *shape)), np.random.default_rng(seed)
    y = rng.permutation(count) % labels
    return (patterns[y] + rng.integers(0, 101, (count, *shape))).astype(np.uint8), y.astype(np.uint8)


def idx(values):
    return struct.pack(f">xxBB{values.ndim}I", 8, values.ndim, *values.shape) + values.tobytes()


def write_mnist(folder, train=200, test=60, packed=False, dot="-"):
    folder.mkdir(parents=True, exist_ok=True)
    sets = {"train": pictures(train, (6, 7), 1), "t10k": pictures(test, (6, 7), 2)}
    for name, (x, y) in sets.items():
        for part, values in ((f"images{dot}idx3", x), (f"labels{dot}idx1", y)):
            data = gzip.compress(idx(values)) if packed else idx(values)
            (folder / f"{name}-{part}-ubyte{'.gz' * packed}").write_bytes(data)
    return sets["train"], sets["t10k"]


def cifar(x, y):
    """From images by line, column and colour."""
    return np.column_stack([y, x.transpose(0, 3, 1, 2).reshape(len(x), -1)]).tobytes()


def svhn(x, y, dtype=np.uint8):
    return {"X": x.transpose(1, 2, 3, 0), "y": np.where(y == 0, 10, y).astype(dtype)[:, None]}
