"""What a node allows, what is asked of Slurm, and libraries that will not do."""

import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from processes import descendants, kill, wait_until
from product import ROOT, kernel, sphere_job, table_job

DENSE = {"m": kernel("laplace", solver="dense")}


@pytest.mark.parametrize(
    "limits", [{"SLURM_MEM_PER_NODE": "1024"}, {"SLURM_MEM_PER_CPU": "512", "SLURM_CPUS_ON_NODE": "2"}]
)
def test_slurm_s_memory_limit_holds(tempered, limits):
    job = tempered.write(sphere_job(DENSE, n=15000))
    for ranks in (None, 2):
        assert "but 966 MB can be used here" in tempered.refusal("run", job, ranks=ranks, environment=limits)


def test_slurm_s_cpu_limit_holds(tempered):
    plan = tempered.call("plan", tempered.write(sphere_job()), environment={"SLURM_CPUS_ON_NODE": "1"}).stdout
    assert re.search(r"ranks +1, on 1 node", plan)


def test_a_node_holds_a_table_once(tempered):
    rows = np.random.default_rng(0).random((400000, 64))

    def resident(count):
        """Of four ranks, with each shared page counted once."""
        with h5py.File(tempered.folder / "rows.h5", "w") as file:
            file["rows"] = rows[:count]
        job = table_job(20, train="rows.h5", test_points=2) | {"trials": 100000}
        options = {"ranks": 4, "environment": {"ASAN_OPTIONS": "quarantine_size_mb=1"}}
        process = tempered.start("run", tempered.write(job), "-o", f"{count}.h5", **options)
        try:
            wait_until(lambda: tempered.records_done(f"{count}.h5") > 0)
            totals = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in descendants(process.pid)]
        finally:
            kill(process)
        return 1024 * sum(int(re.search(r"Pss: +(\d+)", text)[1]) for text in totals)

    assert 0.5 * rows.nbytes < resident(len(rows)) - resident(10000) < 1.7 * rows.nbytes


def test_a_bad_table_is_refused_once_for_all_ranks(tempered):
    tempered.write("x,y\n1,2\n3,oops\n4,5\n", "rows.csv")
    assert "rows.csv:3" in tempered.refusal("run", tempered.write(table_job(1, train="rows.csv")), ranks=3)


def request(script):
    return dict(re.findall(r"^#SBATCH --([a-z-]+)=(.*)", script, re.MULTILINE))


def minutes(text):
    days, hours, rest = map(int, re.split("[-:]", text)[:3])
    return (days * 24 + hours) * 60 + rest


def test_a_script_asks_for_what_the_job_needs(tempered):
    nodes = ["--ranks-per-node", 16, "--memory", "200G"]
    small = request(tempered.call("plan", tempered.write(sphere_job()), "--sbatch", *nodes).stdout)
    assert (small["nodes"], minutes(small["time"])) == ("1", 10)
    assert int(small["mem"][:-1]) <= 4096

    job = tempered.write(sphere_job(DENSE, trials=1, n=1e6))
    least = int(re.search(r"(\d+) such nodes would do", tempered.refusal("plan", job, *nodes))[1])
    large = request(tempered.call("plan", job, "--sbatch", "--time-limit", "9d", *nodes).stdout)
    assert (int(large["nodes"]), large["ntasks-per-node"], large["mem"]) == (least, "16", "204800M")
    quick = request(tempered.call("plan", job, "--sbatch", "--time-limit", "1h", *nodes).stdout)
    assert int(quick["nodes"]) > least
    assert 30 <= minutes(quick["time"]) <= 60
    assert "nodes would do" in tempered.refusal("plan", job, "--sbatch", "--nodes", 2, *nodes)


def test_the_job_of_four_million_fits_its_script(tempered):
    asked = request((ROOT / "jobs/four-million.sbatch").read_text())
    nodes = ["--nodes", asked["nodes"], "--ranks-per-node", asked["ntasks-per-node"], "--memory", asked["mem"]]
    assert re.search(r"4000000 +4 +iterative", tempered.call("plan", ROOT / "jobs/four-million.yaml", *nodes).stdout)


def test_the_reference_blas_gets_a_warning(tempered):
    job, folders = tempered.write(sphere_job()), [*Path("/usr/lib").glob("*/blas"), *Path("/usr/lib").glob("*/lapack")]
    assert "BLAS" not in tempered.call("plan", job).stderr
    if len(folders) < 2:
        pytest.skip("needs Debian's libblas3 and liblapack3")
    slow = {"LD_LIBRARY_PATH": ":".join(map(str, folders))}
    for command in ("plan", "run"):
        assert "as slow as the reference one" in tempered.call(command, job, environment=slow).stderr


def configure(folder, *settings):
    result = subprocess.run([ROOT / "configure", "--quiet", *settings], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 1
    return result.stderr


@pytest.mark.skipif((ROOT / "config.status").exists(), reason="the source folder is configured")
def test_configure_names_a_library_that_will_not_do(tmp_path):
    (tmp_path / "hdf5.h").write_text("int H5Pset_file_locking(void);\n")
    assert "this HDF5 is serial" in configure(tmp_path, f"HDF5_CFLAGS=-I{tmp_path}", "HDF5_LIBS=-lhdf5")
    assert "do not link with '-lm'; set SCALAPACK_LIBS" in configure(tmp_path, "SCALAPACK_LIBS=-lm")
