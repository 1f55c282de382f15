#!/usr/bin/env python3
"""Times the sweep's own machinery, and checks the planner against the clock.

usage: sweep.py TEMPERED [tiny | report | cluster | estimates]...

Needs what compare.py does.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from compare import output_of

LAPLACE = {"method": "kernel", "kernel": "laplace"}
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1"]
UNITS = {"s": 1, "min": 60, "h": 3600, "days": 86400}


def span(start: float, end: float, count: int) -> dict[str, object]:
    return {"from": start, "to": end, "count": count, "scale": "log"}


def write_job(model: dict[str, object], trials: int, test_points: int, **grid: object) -> str:
    data = {"source": "sphere", "target": "x1", "test_points": test_points}
    job = {"trials": trials, "data": data, "grid": {"d": 5, "noise": 1, **grid}, "models": {"m": model}}
    Path("job.yaml").write_text(yaml.safe_dump(job))
    Path("job.h5").unlink(missing_ok=True)
    return "job.yaml"


def measure(*command: str) -> tuple[float, int]:
    """The seconds, and the peak bytes of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def tiny(program: str) -> None:
    """Tasks of n = 2 are next to all overhead. What 128 of them take is the start, and is taken off."""
    for ranks in (2, 64):
        start = [*MPIRUN, "-np", str(ranks), program, "run"]
        empty, _ = measure(*start, write_job(LAPLACE, 128, 2, n=2))
        for name, trials, model in (
            ("trials of one task", 100000, LAPLACE),
            ("different tasks", 1, LAPLACE | {"bandwidth": span(1, 2, 100000)}),
        ):
            seconds, _ = measure(*start, write_job(model, trials, 2, n=2))
            print(f"tiny: {ranks} ranks, 100000 {name}: {seconds:.2f} s, {10 * (seconds - empty):.1f} us a task")


def report(program: str) -> None:
    for name, model, grid in (
        (
            "grid",
            LAPLACE,
            {"d": list(range(3, 13)), "n": list(range(5, 25)), "noise": span(0.1, 1, 50), "ridge": span(0.01, 1, 100)},
        ),
        ("one (d, n)", LAPLACE, {"n": 10, "noise": span(0.1, 1, 1000), "ridge": span(0.01, 1, 1000)}),
        ("one noise", LAPLACE, {"d": list(range(3, 13)), "n": list(range(5, 55)), "ridge": span(0.01, 1, 2000)}),
    ):
        ran, _ = measure(program, "run", write_job(model, 2, 50, **grid))
        print(f"report: a million cells, {name}: run {ran:.1f} s", end="")
        for command in (["report", "--csv"], ["report"], ["status"]):
            seconds, peak = measure(program, *command, "job.h5")
            print(f"; {' '.join(command)} {seconds:.1f} s, {peak / 1e6:.0f} MB", end="")
        print(flush=True)


def cluster(program: str) -> None:
    for nodes in (20, 200):
        for solver, largest in (("dense", 2e5), ("auto", 2e6)):
            for trials in (4, 16, 100):
                model = LAPLACE | {"solver": solver, "bandwidth": [1, 2, "n^(-1/8)"]}
                job = write_job(model, trials, 2000, d=[3, 5, 10], n=span(100, largest, 8), ridge=[0, 0.1])
                start = time.perf_counter()
                text = output_of(
                    program, "plan", job, f"--nodes={nodes}", "--ranks-per-node=50", "--memory=256G"
                ).stdout
                seconds, line = time.perf_counter() - start, re.search("estimated time +(.*)", text)[1]
                print(f"cluster: {50 * nodes} ranks, {solver}, {trials} trials: {line}; planned in {seconds:.2f} s")


def estimates(program: str) -> None:
    gaussian = {"method": "kernel", "kernel": "gaussian"}
    for model, trials, grid in (
        (LAPLACE, 1, {"n": 50}),
        (LAPLACE, 20000, {"n": 10}),
        (LAPLACE, 2000, {"n": span(10, 300, 5)}),
        (LAPLACE, 1, {"n": 40000}),
        (LAPLACE, 2, {"n": 20000, "d": 100}),
        (LAPLACE | {"solver": "dense"}, 1, {"n": 10000}),
        (LAPLACE, 4, {"n": [1000, 6000], "ridge": span(1e-3, 1, 12)}),
        (LAPLACE | {"kernel": "relu_ntk", "depth": 3}, 6, {"n": span(100, 8000, 4), "d": 8}),
        (LAPLACE | {"kernel": "matern", "nu": 2.5}, 4, {"n": 8000, "d": 3, "ridge": 1e-3}),
        (gaussian, 2, {"n": 50000, "ridge": 0.1}),
        (gaussian, 4, {"n": [500, 4000]}),
        (gaussian, 4, {"n": 300, "d": 3}),
        ({"method": "random_features", "width": [300, 2000]}, 16, {"n": 1000, "d": 10}),
        ({"method": "polynomial", "degree": 4}, 16, {"n": [1000, 20000], "d": 8}),
    ):
        job = write_job(model, trials, 2000, **grid)
        amount, unit = re.search(r"estimated time +(\S+) (\w+)", output_of(program, "plan", job).stdout).groups()
        expected, (seconds, _) = float(amount) * UNITS[unit], measure(program, "run", job)
        print(f"estimates: {seconds:.2f} s, {seconds / expected:.2f}x the plan: {trials} of {model} {grid}", flush=True)


if __name__ == "__main__":
    tempered, works = (
        str(Path(sys.argv[1]).resolve()),
        {work.__name__: work for work in (tiny, report, cluster, estimates)},
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[2:] or works:
            works[name](tempered)
