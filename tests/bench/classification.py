#!/usr/bin/env python3
"""Times classification sweeps and the local methods beside scikit-learn and SciPy, on the same cores.

usage: classification.py TEMPERED MNIST_FOLDER [WORK...]

  knn      the even/odd k-NN sweep, against a script that searches once for each n
  loop     the same, against a loop of KNeighborsClassifier (some minutes)
  laplace  the ten-class Laplace sweep, against a script that factors once
  tree     k-NN on ten million points, and on other shapes, against cKDTree
  weights  Nadaraya-Watson, against NumPy

tempered is timed as a whole process, from a new file to the end of `report`. A peer is timed without Python's start,
but reads or draws its data. Both sides' figures are printed: they differ by their random samples.
"""

import csv
import gzip
import itertools
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import scipy.linalg as la
import yaml
from compare import output_of
from scipy.spatial import cKDTree
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from threadpoolctl import threadpool_limits

RATES = [0, 0.1, 0.2, 0.3, 0.4, 0.5]
KNN_SIZES, KS = [3750, 7500, 15000, 30000, 60000], [1, 3, 11]
LAPLACE_SIZES, BANDWIDTH = [1250, 2500, 5000, 10000, 20000], 10
DRAWS = 16
CORES = len(os.sched_getaffinity(0))
rng = np.random.default_rng(1)


def mnist(folder: Path) -> tuple[np.ndarray, ...]:
    def read(name: str, skip: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((folder / f"{name}-ubyte.gz").read_bytes()), np.uint8, offset=skip)

    order = rng.permutation(60000)
    x, y = read("train-images-idx3", 16).reshape(-1, 784)[order], read("train-labels-idx1", 8)[order]
    return x, y, read("t10k-images-idx3", 16).reshape(-1, 784) / 255, read("t10k-labels-idx1", 8)


def search_once(folder: Path) -> float:
    x, y, x_test, y_test = mnist(folder)
    x, uniform = x / 255, rng.random((len(x), DRAWS))
    for n in KNN_SIZES:
        near = (
            NearestNeighbors(n_neighbors=max(KS), algorithm="brute")
            .fit(x[:n])
            .kneighbors(x_test, return_distance=False)
        )
        errors = {}
        for p in RATES:
            labels = ((y[:n, None] % 2 == 1) ^ (uniform[:n] < p))[near]
            errors |= {(p, k): ((2 * labels[:, :k].sum(1) > k) != y_test[:, None] % 2).mean() for k in KS}
    return errors[0.2, 3]


def loop(folder: Path) -> float:
    """One fit takes all the draws of noise."""
    x, y, x_test, y_test = mnist(folder)
    x, uniform, errors = x / 255, rng.random((len(x), DRAWS)), {}
    for n, p, k in itertools.product(KNN_SIZES, RATES, KS):
        fit = KNeighborsClassifier(k, algorithm="brute").fit(x[:n], (y[:n, None] + (uniform[:n] < p)) % 2)
        errors[p, k] = (fit.predict(x_test) != y_test[:, None] % 2).mean()
    return errors[0.2, 3]


def laplace_gram(a: np.ndarray, b: np.ndarray, upper: bool = False) -> np.ndarray:
    """In strips, on every core. With `upper`, only that triangle, which is the lower one to LAPACK."""
    out, a_squares, b_squares = np.empty((len(a), len(b))), (a * a).sum(1), (b * b).sum(1)

    def strip(i: int) -> None:
        first = i if upper else 0
        s = (-2 * a[i : i + 512]) @ b[first:].T
        s += a_squares[i : i + 512, None]
        s += b_squares[first:]
        np.sqrt(np.maximum(s, 0, out=s), out=s)
        np.exp(np.multiply(s, -1 / BANDWIDTH, out=s), out=out[i : i + 512, first:])

    with threadpool_limits(1), ThreadPoolExecutor(CORES) as pool:
        list(pool.map(strip, range(0, len(a), 512)))
    return out


def factor_once(folder: Path) -> float:
    x, y, x_test, y_test = mnist(folder)
    most = max(LAPLACE_SIZES)
    x, y = x[:most] / 255, y[:most, None]
    uniform, other = rng.random((most, DRAWS)), (y + rng.integers(1, 10, (most, DRAWS))) % 10
    classes = np.hstack([y, *(np.where(uniform < p, other, y) for p in RATES[1:])])
    gram = laplace_gram(x, x, upper=True)
    np.fill_diagonal(gram, 1)
    factor = la.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    forward = la.solve_triangular(factor, np.eye(10)[classes].reshape(most, -1), lower=True, check_finite=False)
    across = laplace_gram(x_test, x)
    for n in LAPLACE_SIZES:
        weights = la.solve_triangular(factor[:n, :n], forward[:n], lower=True, trans="T", check_finite=False)
        wrong = (across[:, :n] @ weights).reshape(len(x_test), -1, 10).argmax(2) != y_test[:, None]
    return wrong[:, 1 + DRAWS : 1 + 2 * DRAWS].mean()


def sphere(count: int, d: int) -> np.ndarray:
    x = rng.standard_normal((count, d))
    x /= np.sqrt(np.einsum("ij,ij->i", x, x))[:, None]
    return x


def tree(n: int, d: int, k: int, m: int) -> float:
    """With the settings that build soonest, and noise drawn only for the points that are neighbours."""
    x, x_test = sphere(n, d), sphere(m, d)
    near = (
        cKDTree(x, balanced_tree=False, compact_nodes=False, leafsize=32).query(x_test, k, workers=-1)[1].reshape(m, k)
    )
    used, places = np.unique(near, return_inverse=True)
    noise = rng.standard_normal((len(used), DRAWS))[places.reshape(m, k)].mean(1)
    return ((x[near, 0].mean(1) - x_test[:, 0]) ** 2).mean() + (noise**2).mean()


def weights(n: int, d: int, m: int) -> float:
    x, x_test = sphere(n, d), sphere(m, d)
    labels = np.column_stack([np.ones(n), x[:, 0], rng.standard_normal((n, DRAWS))])

    def strip(i: int) -> np.ndarray:
        total = 0
        for j in range(0, n, 2048):
            s = (-2 * x_test[i : i + 32]) @ x[j : j + 2048].T
            s += 2
            total += np.power(s, (1 - d) / 2, out=s) @ labels[j : j + 2048]
        return total

    with threadpool_limits(1), ThreadPoolExecutor(CORES) as pool:
        sums = np.vstack(list(pool.map(strip, range(0, m, 32))))
    means = sums[:, 1:] / sums[:, :1]
    return ((means[:, 0] - x_test[:, 0]) ** 2).mean() + (means[:, 1:] ** 2).mean()


def race(program: str, name: str, data: dict, grid: dict, model: dict, peer: Callable[[], float]) -> None:
    job = {"trials": 1, "noise_draws": DRAWS, "data": data, "grid": grid, "models": {"m": model}}
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "job.yaml").write_text(yaml.safe_dump(job))
        start = time.perf_counter()
        output_of(program, "run", Path(folder) / "job.yaml")
        rows = list(csv.DictReader(output_of(program, "report", Path(folder) / "job.h5", "--csv").stdout.splitlines()))
        ours = time.perf_counter() - start
    if any(row["status"] != "ok" for row in rows):
        sys.exit(f"{name}: not every cell was solved")
    *_, row = (row for row in rows if row["noise"] in ("0.2", "1") and row.get("k", "3") == "3")
    start = time.perf_counter()
    figure = peer()
    theirs = time.perf_counter() - start
    print(
        f"{name}: tempered {ours:.2f} s ({row['solver']}), peer {theirs:.2f} s: {theirs / ours:.2f}x"
        f" (figures {float(row['error'] or row['excess']):.4f} and {figure:.4f})",
        flush=True,
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    run, folder = partial(race, sys.argv[1]), Path(sys.argv[2]).resolve()
    works = sys.argv[3:] or ["knn", "loop", "laplace", "tree", "weights"]
    digits, on_sphere = {"source": "mnist", "path": str(folder)}, {"source": "sphere", "target": "x1"}
    parity = digits | {"classes": [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]]}
    for name, peer in (("knn", search_once), ("loop", loop)):
        if name in works:
            run(name, parity, {"n": KNN_SIZES, "noise": RATES}, {"method": "knn", "k": KS}, partial(peer, folder))
    if "laplace" in works:
        model = {"method": "kernel", "kernel": "laplace", "bandwidth": BANDWIDTH}
        run("laplace", digits, {"n": LAPLACE_SIZES, "noise": RATES}, model, partial(factor_once, folder))
    shapes = [
        (10**7, 5, 16, 2000),
        (10**7, 2, 1, 2000),
        (10**6, 10, 14, 2000),
        (10**6, 5, 1000, 2000),
        (10**6, 5, 14, 10**5),
    ]
    for n, d, k, m in shapes if "tree" in works else []:
        name, grid = f"tree, n = {n}, d = {d}, k = {k}, {m} test points", {"d": d, "n": n, "noise": 1}
        run(name, on_sphere | {"test_points": m}, grid, {"method": "knn", "k": k}, partial(tree, n, d, k, m))
    for n, d in [(10**6, 5), (10**5, 100)] if "weights" in works else []:
        name, grid = f"weights, n = {n}, d = {d}", {"d": d, "n": n, "noise": 1}
        run(name, on_sphere, grid, {"method": "nadaraya_watson"}, partial(weights, n, d, 2000))


if __name__ == "__main__":
    main()
