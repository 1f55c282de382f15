"""The program as a user meets it, in a folder of its own."""

import csv
import io
import os
import subprocess
import tempfile
from pathlib import Path

import h5py
import pytest
import yaml

PROGRAM = os.environ["TEMPERED"]
MPIRUN = os.environ.get("MPIRUN", "mpirun")
ROOT = Path(__file__).resolve().parents[2]
FIGURES = ["risk", "excess", "excess_se", "excess_median", "bias2", "variance"]
FIGURES += ["variance_data", "variance_noise", "train_mse"]
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_orte_top_session_dir": f"{tempfile.gettempdir()}/tempered-tests.{os.getpid()}",  # not shared
    "OMPI_MCA_orte_execute_quiet": "1",
    "PRTE_MCA_prte_execute_quiet": "1",  # the same for Open MPI 5
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}

# In a sanitized build, telling Open MPI's leaks from ours takes whole stack traces, which slow its start. So commands
# that may start MPI look for leaks only where a test asks.
FIND_LEAKS = {"LSAN_OPTIONS": f"fast_unwind_on_malloc=0:print_suppressions=0:suppressions={ROOT}/tests/cli/leaks.supp"}
IGNORE_LEAKS = {"LSAN_OPTIONS": "detect_leaks=0"}


def kernel(name, **params):
    return {"method": "kernel", "kernel": name, **params}


def sphere_job(models=None, target="x1", test_points=50, trials=3, noise_draws=4, **grid):
    return {
        "trials": trials,
        "noise_draws": noise_draws,
        "data": {"source": "sphere", "target": target, "test_points": test_points},
        "grid": {"d": 4, "n": [10, 40], "noise": [0, 0.5], **grid},
        "models": models or {"m": kernel("laplace")},
    }


def table_job(n, model=None, ridge=0, **data):
    return {
        "trials": 2,
        "noise_draws": "exact",
        "data": {"source": "table", **data},
        "grid": {"n": n, "noise": [0, 1], "ridge": ridge},
        "models": {"m": model or kernel("laplace")},
    }


def _value(text):
    try:
        return float(text)
    except ValueError:
        return text or None


def assert_same_report(rows, expected, tolerance=1e-9):
    assert rows
    for row, other in zip(rows, expected, strict=True):
        assert row == pytest.approx(other, rel=tolerance, abs=0)


class Product:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, ranks=None, environment=None, **options):
        launcher = [MPIRUN, "--oversubscribe", "--bind-to", "none", "-np", str(ranks)] if ranks else []
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, **options}
        leaks = IGNORE_LEAKS if arguments[0] in ("run", "replay") else {}
        environment = {**os.environ, **leaks, **(MPI_ENVIRONMENT if ranks else {}), **(environment or {})}
        command = [*launcher, PROGRAM, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **options)

    def call(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=240)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def write(self, job, name="job.yaml"):
        text = job if isinstance(job, str) else yaml.safe_dump(job, sort_keys=False)
        (self.folder / name).write_text(text)
        return name

    def csv(self, *arguments):
        rows = csv.DictReader(io.StringIO(self.call(*arguments, "--csv").stdout))
        return [{key: _value(text) for key, text in row.items()} for row in rows]

    def sweep(self, job, *arguments, out="job.h5", **options):
        """Runs the job and returns its report."""
        self.call("run", self.write(job), "-o", out, *arguments, **options)
        return self.csv("report", out)

    def records_done(self, name="job.h5"):
        exists = (self.folder / name).exists()
        return sum(row["records_done"] for row in self.csv("status", name)) if exists else 0

    def seconds(self, name="job.h5"):
        """By record. One that is computed again gets another time."""
        rows = self.csv("report", name, "--per-trial")
        keys = "model d n noise ridge bandwidth trial".split()
        return {tuple(row.get(key, 1) for key in keys): row["seconds"] for row in rows if row["status"] != "missing"}

    def replay(self, *arguments, source="job.h5", status=0, **cell):
        flags = [word for key, value in cell.items() for word in (f"--{key}", value)]
        self.call("replay", source, "-o", "one.h5", *flags, *arguments, status=status)
        with h5py.File(self.folder / "one.h5") as file:
            return {name: dataset[()] for name, dataset in file.items()}

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def refusal(self, *arguments, environment=None, **options):
        """The message for bad input, which must be one line and leave the folder as it was."""
        before = self.files()
        result = self.call(*arguments, status=2, environment=FIND_LEAKS | (environment or {}), **options)
        assert result.stdout == ""
        assert len(result.stderr.splitlines()) == 1, result.stderr
        assert self.files() == before
        return result.stderr
