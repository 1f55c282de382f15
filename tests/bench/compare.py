#!/usr/bin/env python3
"""Times tempered beside its peers on the same cores.

usage: compare.py TEMPERED [--repeats N] [--peer scipy|sklearn] WORK...

  small, curves, grid, large   those jobs, against baseline.py
  dense      the dense solver against dgemm
  keops      one kernel product against KeOps
  million    jobs/million.yaml against one product in double precision
  counts     the iterations of hard problems
  ranks      two ranks against one

Needs numpy, scipy, scikit-learn, pykeops, pyyaml and threadpoolctl, `make bench-product`, and an idle machine.
tempered is timed as a whole process, from a new file to the end of `report`. The baseline is timed by its own clock,
which leaves out Python's start.
"""

import argparse
import contextlib
import csv
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

HERE = Path(__file__).resolve().parent
MILLION = HERE.parents[1] / "jobs/million.yaml"
DENSE_N = 12000

Rows = dict[tuple[str | float, ...], dict[str, str]]


class Run(NamedTuple):
    seconds: float
    memory: int  # the sum of all its processes' peaks
    rows: Rows
    last: dict[str, str]  # record


def by_cell(text: str) -> Rows:
    rows = csv.DictReader(text.splitlines())
    return {(row["model"], *(float(row[axis]) for axis in ("d", "n", "noise", "ridge"))): row for row in rows}


def output_of(*command: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result


def note_peaks(pid: int, peaks: dict[int, int]) -> None:
    """Records the peak resident bytes of a process and its descendants."""
    with contextlib.suppress(OSError, IndexError):
        peaks[pid] = 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(int(child), peaks)


def run_tempered(program: str, job: Path, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        out, peaks, start = Path(folder) / "out.h5", {}, time.perf_counter()
        with subprocess.Popen([program, "run", job, "-o", out, *options], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                note_peaks(process.pid, peaks)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
        rows = by_cell(output_of(program, "report", out, "--csv").stdout)
        seconds = time.perf_counter() - start
        *_, last = csv.DictReader(output_of(program, "report", out, "--csv", "--per-trial").stdout.splitlines())
    if process.returncode or any(row["status"] != "ok" for row in rows.values()):
        sys.exit(f"{job.name}: not every cell was solved")
    return Run(seconds, sum(peaks.values()), rows, last)


def settings(*pairs: str) -> list[str]:
    return [word for pair in pairs for word in ("--set", pair)]


def compare(program: str, name: str, peer: str, repeats: int) -> None:
    job, ours, theirs = HERE / f"{name}.yaml", [], []
    for _ in range(repeats):
        ours.append(run_tempered(program, job))
        baseline = output_of(sys.executable, HERE / "baseline.py", peer, job)
        theirs.append(float(baseline.stderr.split()[-2]))
    # The two draw different samples, so they agree only within the scatter of the trials.
    expected, rows = by_cell(baseline.stdout), ours[0].rows
    ratio = statistics.median(float(rows[cell]["excess"]) / float(row["excess"]) for cell, row in expected.items())
    a, b = statistics.median(run.seconds for run in ours), statistics.median(theirs)
    largest = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(
        f"{name}: tempered {a:.2f} s, {peer} {b:.2f} s: {b / a:.2f}x (median ratio of their risks {ratio:.3f});"
        f" tempered's memory {max(run.memory for run in ours) / 1e6:.0f} MB, largest process {largest / 1e6:.0f} MB"
    )


def product_seconds(program: str, n: int, width: int, shares: int) -> dict[str, float]:
    """For one Laplace product at d = 5 in each precision, with every core at work on its part."""
    cores = len(os.sched_getaffinity(0))
    command = [Path(program).with_name("bench-product"), *map(str, (n, 5, width, shares * cores))]
    with ThreadPoolExecutor(cores) as pool:
        outputs = [result.stdout.split() for result in pool.map(lambda _: output_of(*command), range(cores))]
    return {outputs[0][at]: max(float(words[at + 1]) for words in outputs) / cores for at in (0, 2)}


def keops(program: str, repeats: int) -> None:
    from pykeops.numpy import LazyTensor

    n, rng = 30000, np.random.default_rng(1)
    x, weights = rng.standard_normal((n, 5)), rng.standard_normal((n, 2))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    for name, ours in product_seconds(program, n, 2, 1).items():
        points, times = x.astype(name), []
        gram = (-((LazyTensor(points[:, None]) - LazyTensor(points[None])) ** 2).sum(-1).sqrt()).exp()
        for _ in range(repeats + 1):  # the first compiles
            start = time.perf_counter()
            gram @ weights.astype(name)
            times.append(time.perf_counter() - start)
        print(f"keops: n = {n} in {name}: tempered {ours:.3f} s, KeOps {min(times):.2f} s: {min(times) / ours:.1f}x")


def describe(run: Run) -> str:
    return (
        f"{run.seconds:.1f} s, {run.last['iterations']} iterations, {run.memory / 1e9:.2f} GB,"
        f" residual {float(run.last['residual']):.1e}, noise variance {float(run.last['variance_noise']):.4g}"
    )


def million(program: str, _: int) -> None:
    product, run = product_seconds(program, 10**6, 3, 100)["double"], run_tempered(program, MILLION)
    print(f"million: {describe(run)}; {run.seconds / product:.2f} x one double product of {product:.0f} s")


def counts(program: str, _: int) -> None:
    for pairs in (
        ("grid.n=1e5", "grid.d=10"),
        ("grid.n=1e5", "grid.d=15"),
        ("grid.n=1e5", "models.laplace.kernel=relu_ntk"),
        ("grid.n=1e5", "models.laplace.kernel=relu_ntk", "models.laplace.bias_variance=0"),
        ("models.laplace.kernel=gaussian", "grid.ridge=0.1"),
    ):
        print(f"counts: {' '.join(pairs)}: {describe(run_tempered(program, MILLION, *settings(*pairs)))}", flush=True)


def ranks(program: str, repeats: int) -> None:
    cores, seconds = sorted(os.sched_getaffinity(0)), {1: [], 2: []}
    for count in [1, 2] * repeats:
        os.sched_setaffinity(0, cores[:count])
        seconds[count].append(run_tempered(program, MILLION, *settings("grid.n=1e5")).seconds)
    os.sched_setaffinity(0, cores)
    one, two = map(statistics.median, seconds.values())
    print(f"ranks: n = 100000 takes {one:.1f} s on one and {two:.1f} s on two: {one / two:.2f}x")


def dgemm_rate() -> float:
    """The best of five on one core, in operations a second."""
    a, best = np.ones((4000, 4000)), 0.0
    b, c = a.copy(), a.copy()
    with threadpool_limits(1):
        for _ in range(5):
            start = time.perf_counter()
            np.matmul(a, b, out=c)
            best = max(best, 2 * len(a) ** 3 / (time.perf_counter() - start))
    return best


def dense(program: str, repeats: int) -> None:
    options = *settings(f"grid.n={DENSE_N}", "models.laplace.solver=dense"), "--group-size", "2"
    runs = [run_tempered(program, HERE / "large.yaml", *options) for _ in range(repeats)]
    seconds, memory, peak = (
        statistics.median(run.seconds for run in runs),
        max(run.memory for run in runs),
        2 * dgemm_rate(),
    )
    rate = DENSE_N**3 / 3 / seconds
    print(
        f"dense: n = {DENSE_N} on two ranks in {seconds:.2f} s: {rate / 1e9:.1f} GFLOP/s, {rate / peak:.0%} of dgemm's"
        f" {peak / 1e9:.1f}; peak memory {memory / 1e6:.0f} MB, {memory / (8 * DENSE_N**2):.2f} x 8n^2"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("work", nargs="+")
    parser.add_argument("--peer", choices=["scipy", "sklearn"], default="scipy")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    others = {work.__name__: work for work in (dense, keops, million, counts, ranks)}
    for name in arguments.work:
        if name in others:
            others[name](arguments.program, arguments.repeats)
        else:
            compare(arguments.program, name, arguments.peer, arguments.repeats)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
