#!/usr/bin/env python3
"""Times tempered beside baseline.py on the same cores, and the dense solver beside dgemm.

usage: compare.py TEMPERED [--repeats N] [small] [curves] [grid] [large] [dense]

Needs numpy, scipy, pyyaml and threadpoolctl, and an otherwise idle machine. tempered is timed as a whole process,
from a new file to the end of `report`. The baseline is timed by its own clock, which leaves out Python's start.
"""

import argparse
import contextlib
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

HERE = Path(__file__).resolve().parent
DENSE_N = 12000

Rows = dict[tuple[str | float, ...], dict[str, str]]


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


def run_tempered(program: str, job: Path, *options: str) -> tuple[float, int, Rows]:
    """Seconds, the sum of all its processes' peak memory, and the report."""
    with tempfile.TemporaryDirectory() as folder:
        out, peaks, start = Path(folder) / "out.h5", {}, time.perf_counter()
        with subprocess.Popen([program, "run", job, "-o", out, *options], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                note_peaks(process.pid, peaks)
                time.sleep(0.05)
        rows = by_cell(output_of(program, "report", out, "--csv").stdout)
        seconds = time.perf_counter() - start
    if process.returncode or any(row["status"] != "ok" for row in rows.values()):
        sys.exit(f"{job.name}: not every cell was solved")
    return seconds, sum(peaks.values()), rows


def compare(program: str, name: str, repeats: int) -> None:
    job, ours, theirs = HERE / f"{name}.yaml", [], []
    for _ in range(repeats):
        seconds, _, rows = run_tempered(program, job)
        ours.append(seconds)
        baseline = output_of(sys.executable, HERE / "baseline.py", "scipy", job)
        theirs.append(float(baseline.stderr.split()[-2]))
    # The two draw different samples, so they agree only within the scatter of the trials.
    expected = by_cell(baseline.stdout)
    ratio = statistics.median(float(rows[cell]["excess"]) / float(row["excess"]) for cell, row in expected.items())
    a, b = statistics.median(ours), statistics.median(theirs)
    print(f"{name}: tempered {a:.2f} s, scipy {b:.2f} s: {b / a:.2f}x (median ratio of their risks {ratio:.3f})")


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
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    options = "--set", f"grid.n={DENSE_N}", "--set", "models.laplace.solver=dense", "--group-size", "2"
    runs = [run_tempered(program, HERE / "large.yaml", *options) for _ in range(repeats)]
    seconds, memory, peak = statistics.median(run[0] for run in runs), max(run[1] for run in runs), 2 * dgemm_rate()
    rate = DENSE_N**3 / 3 / seconds
    print(
        f"dense: n = {DENSE_N} on two ranks in {seconds:.2f} s: {rate / 1e9:.1f} GFLOP/s, {rate / peak:.0%} of dgemm's"
        f" {peak / 1e9:.1f}; peak memory {memory / 1e6:.0f} MB, {memory / (8 * DENSE_N**2):.2f} x 8n^2"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("work", nargs="*", default=["small", "curves", "dense"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    for name in arguments.work:
        if name != "dense":
            compare(arguments.program, name, arguments.repeats)
    if "dense" in arguments.work:  # last, as it narrows this process to two cores
        dense(arguments.program, arguments.repeats)


if __name__ == "__main__":
    main()
