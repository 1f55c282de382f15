#!/usr/bin/env python3
"""Times the extended solver and the feature methods, beside scripts for the same jobs.

usage: precision.py TEMPERED [WORK...]

Needs what compare.py does, and python-flint. A script takes a process for each trial, is timed without Python's start,
and computes the excess risk alone.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from compare import Run, run_tempered
from scipy import linalg
from threadpoolctl import threadpool_limits

DRAWS, TEST_POINTS = 16, 2000
WIDTHS = [100, 300, 700, 1000, 1400, 3000]
SIZES = [300, 1000, 3000, 10000, 30000]

Solver = Callable[[np.ndarray, np.ndarray], np.ndarray]


def ours(program: str, model: dict, trials: int, data: dict, *options: str, **grid: object) -> Run:
    job = {"trials": trials, "data": data, "grid": {**grid, "noise": 1}, "models": {"m": model}}
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(job, file)
        file.flush()
        return run_tempered(program, Path(file.name), *options)


def theirs(trial: Callable[[int], object], trials: int) -> float:
    start = time.perf_counter()
    with threadpool_limits(1), ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(trial, range(trials)))
    return time.perf_counter() - start


def on_sphere(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    x = rng.standard_normal((n, d))
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def by_svd(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(features, labels, rcond=None)[0]


def by_cholesky(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """On the smaller side, with no check on the digits that it loses."""
    tall = len(features) > features.shape[1]
    square = linalg.blas.dsyrk(1, features.T, trans=not tall, lower=True)
    solve = partial(linalg.cho_solve, linalg.cho_factor(square, True, True, False), check_finite=False)
    return solve(features.T @ labels) if tall else features.T @ solve(labels)


def random_trial(solve: Solver, signal: int, trial: int) -> list[float]:
    rng = np.random.default_rng(trial)
    x, w = on_sphere(rng, 1000 + TEST_POINTS, 20), rng.standard_normal((21, WIDTHS[-1]))
    labels = signal * x[:1000, :1] + rng.standard_normal((1000, DRAWS))
    features = np.maximum(x @ w[1:] * 2**0.5 + w[0] * 0.1**0.5, 0)
    predictions = (features[1000:, :p] @ solve(features[:1000, :p], labels) for p in WIDTHS)
    return [np.mean((f - signal * x[1000:, :1]) ** 2) for f in predictions]


def polynomial_trial(solve: Solver, trial: int) -> list[float]:
    rng = np.random.default_rng(trial)
    x = rng.uniform(-1, 1, (TEST_POINTS + SIZES[-1], 3))
    labels = x[TEST_POINTS:, :1] + rng.standard_normal((SIZES[-1], DRAWS))
    a, b, c = (
        np.polynomial.legendre.legvander(column, 12).T * np.sqrt(2 * np.arange(13) + 1)[:, None] for column in x.T
    )
    features = np.array([a[i] * b[j] * c[k] for i in range(13) for j in range(13 - i) for k in range(13 - i - j)]).T
    test, train = features[:TEST_POINTS], features[TEST_POINTS:]
    return [np.mean((test @ solve(train[:n], labels[:n]) - x[:TEST_POINTS, :1]) ** 2) for n in SIZES]


def arb_trial(n: int, bits: int, trial: int) -> float:
    """Told the precision that is enough. On the sphere the kernel is exp(x.z - 1)."""
    from flint import arb, arb_mat, ctx

    ctx.prec, rng = bits, np.random.default_rng(trial)
    rows = [[arb(v) for v in row] for row in rng.standard_normal((n + TEST_POINTS, 3))]
    rows = [[v / sum(u * u for u in row).sqrt() for v in row] for row in rows]
    values = arb_mat(rows) * arb_mat(rows[:n]).transpose()
    values = [v.exp() for v in values.entries()]
    weights = arb_mat(n, n, values[: n * n]).solve(
        arb_mat(rng.standard_normal((n, DRAWS)).tolist()), algorithm="approx"
    )
    return statistics.fmean(float(v) ** 2 for v in (arb_mat(TEST_POINTS, n, values[n * n :]) * weights).entries())


def double_double(program: str) -> None:
    def seconds(solver: str) -> float:
        model = {"method": "kernel", "kernel": "gaussian", "bandwidth": 0.5, "solver": solver}
        runs = [ours(program, model, 1, {"source": "sphere"}, "--group-size", "1", d=5, n=4000) for _ in range(3)]
        return statistics.median(float(run.last["seconds"]) for run in runs)

    plain, wide = seconds("dense"), seconds("extended")
    print(f"double_double: n = 4000 on one core: {wide:.2f} s, in double {plain:.2f} s: {wide / plain:.1f}x")


def arb(program: str) -> None:
    for n, bits in ((300, 128), (1000, 192)):
        run = ours(program, {"method": "kernel", "kernel": "gaussian"}, 2, {"source": "sphere"}, d=3, n=n)
        other = theirs(partial(arb_trial, n, bits), 2)
        print(
            f"arb: n = {n}, {run.last['precision']}: {run.seconds:.2f} s, Arb {other:.2f} s: {other / run.seconds:.1f}x"
        )


def beside_scripts(name: str, run: Run, trial: Callable[[Solver], Callable], trials: int) -> None:
    times = {solve.__name__: theirs(trial(solve), trials) for solve in (by_svd, by_cholesky)}
    print(
        f"{name}: tempered {run.seconds:.2f} s",
        *(f"{k} {t:.2f} s: {t / run.seconds:.1f}x" for k, t in times.items()),
        sep="; ",
    )


def random(program: str) -> None:
    for signal, target in enumerate((0, "x1")):
        model, data = {"method": "random_features", "width": WIDTHS}, {"source": "sphere", "target": target}
        run = ours(program, model, 16, data, d=20, n=1000)
        beside_scripts(f"random, target {target}", run, lambda solve, s=signal: partial(random_trial, solve, s), 16)


def polynomial(program: str) -> None:
    run = ours(program, {"method": "polynomial", "degree": 12}, 16, {"source": "cube", "target": "x1"}, d=3, n=SIZES)
    beside_scripts("polynomial", run, lambda solve: partial(polynomial_trial, solve), 16)


if __name__ == "__main__":
    for work in (double_double, arb, random, polynomial):
        if work.__name__ in sys.argv[2:] or not sys.argv[2:]:
            work(sys.argv[1])
