#!/usr/bin/env python3
"""Times `tempered theory`, and a sweep on spectrum data, beside NumPy scripts for the same two jobs.

usage: theory.py TEMPERED

Needs what compare.py does. The scripts are timed without Python's start.
"""

import csv
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import yaml
from compare import HERE, output_of
from scipy import linalg, optimize, special
from threadpoolctl import threadpool_limits

KERNELS = {"laplace": lambda r: np.exp(-r), "matern": lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r)}
FEATURES_PER_POINT = 10  # with fewer, the script's risk is off by more than 0.1%


def sphere_spectrum(kernel: str, d: int, most_n: float) -> tuple[np.ndarray, np.ndarray, float]:
    """By quadrature, up to 100 times the largest n: eigenvalues, multiplicities and the rest of the trace."""
    counts = [1.0]
    while sum(counts) < 100 * most_n:
        level = len(counts)
        counts.append(math.comb(level + d - 1, level) - math.comb(level + d - 3, d - 1))
    nodes, weights = special.roots_legendre(len(counts) + 200)
    angles = (nodes + 1) * np.pi / 2
    weights = weights * np.sin(angles) ** (d - 2)
    t, values = np.cos(angles), KERNELS[kernel](2 * np.sin(angles / 2)) * weights / weights.sum()
    eigenvalues, before, now = [], 0 * t, 1 + 0 * t
    for level in range(len(counts)):
        eigenvalues.append(max(values @ now, 0))
        before, now = now, ((2 * level + d - 2) * t * now - level * before) / (level + d - 2)
    return np.array(eigenvalues), np.array(counts, float), max(1 - np.dot(eigenvalues, counts), 0)


def risk_of(spectrum: tuple[np.ndarray, np.ndarray, float], d: int, n: float, ridge: float) -> tuple[float, float]:
    eigenvalues, counts, rest = spectrum

    def spare(log_kappa: float) -> float:
        kappa = math.exp(log_kappa)
        return counts @ (eigenvalues / (eigenvalues + kappa)) + (ridge + rest) / kappa - n

    learnt = eigenvalues / (eigenvalues + math.exp(optimize.brentq(spare, -80, 5, xtol=1e-8)))
    return n / (n - counts @ learnt**2), (1 - learnt[1]) ** 2 / d


def theory_script(rows: list[dict[str, str]]) -> list[float]:
    spectra, fits, risks = {}, {}, []
    for row in rows:
        kernel, d, n, ridge = row["model"], int(row["d"]), float(row["n"]), float(row["ridge"])
        if (kernel, d) not in spectra:
            spectra[kernel, d] = sphere_spectrum(kernel, d, float(rows[-1]["n"]))
        if (kernel, d, n, ridge) not in fits:
            fits[kernel, d, n, ridge] = risk_of(spectra[kernel, d], d, n, ridge)
        overfitting, bias2 = fits[kernel, d, n, ridge]
        risks.append(overfitting * (bias2 + float(row["noise"]) ** 2))
    return risks


def features_trial(trial: int, sizes: list[int]) -> list[float]:
    """One Gram matrix and one factor serve every n, the tail is a ridge, and the risk needs no test points."""
    rng, count = np.random.default_rng(trial), FEATURES_PER_POINT * sizes[-1]
    index = np.arange(1.0, count + 1)
    x, unseen = rng.standard_normal((sizes[-1], count)), special.zeta(2, count + 1)
    y = (x @ (1 / index))[:, None] + (1 + unseen) ** 0.5 * rng.standard_normal((len(x), 16))
    x *= index**-0.75
    gram = x @ x.T
    gram[np.diag_indices_from(gram)] += special.zeta(1.5, count + 1)
    factor = linalg.cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
    weights = [linalg.cho_solve((factor[:n, :n], True), y[:n], check_finite=False).T @ x[:n] for n in sizes]
    return [float(np.sum((w * index**-0.75 - 1 / index) ** 2) / len(w) + unseen) for w in weights]


def features_script(job: dict) -> list[float]:
    with threadpool_limits(1), ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return np.mean(list(pool.map(lambda t: features_trial(t, job["grid"]["n"]), range(job["trials"]))), axis=0)


def timed(work: Callable[[], list]) -> tuple[float, list]:
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        result = work()
        runs.append(time.perf_counter() - start)
    return statistics.median(runs), result


def main(program: str) -> None:
    def rows_of(*arguments: str | Path) -> list[dict[str, str]]:
        return list(csv.DictReader(output_of(program, *arguments, "--csv").stdout.splitlines()))

    def sweep() -> list[dict[str, str]]:
        with tempfile.TemporaryDirectory() as folder:
            output_of(program, "run", HERE / "features.yaml", "-o", f"{folder}/out.h5")
            return rows_of("report", f"{folder}/out.h5")

    ours, rows = timed(lambda: rows_of("theory", HERE / "theory.yaml"))
    theirs, risks = timed(lambda: theory_script(rows))
    errors = np.abs(np.array(risks) / [float(row["risk"]) for row in rows] - 1)
    print(f"theory: tempered {ours:.3f} s, script {theirs:.3f} s: {theirs / ours:.1f}x;", end=" ")
    print(f"they differ by {np.median(errors):.0e} in the median and {errors.max():.0e} at most")
    ours, rows = timed(sweep)
    theirs, excess = timed(lambda: features_script(yaml.safe_load((HERE / "features.yaml").read_text())))
    ratio = np.median(excess / [float(row["excess"]) for row in rows])
    print(f"features: tempered {ours:.2f} s, script {theirs:.2f} s: {theirs / ours:.1f}x (ratio of risks {ratio:.3f})")


if __name__ == "__main__":
    main(sys.argv[1])
