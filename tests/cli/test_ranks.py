"""Results do not depend on how the work is spread, and the work is spread well."""

import os
import pty
import re
import subprocess

import h5py
import numpy as np
import pytest
from product import (
    FIND_LEAKS,
    IGNORE_LEAKS,
    MPI_ENVIRONMENT,
    MPIRUN,
    PROGRAM,
    assert_same_report,
    kernel,
    sphere_job,
    table_job,
)


@pytest.mark.parametrize("draws", [3, "exact"])
def test_any_ranks_and_groups_give_the_same_results(tempered, draws):
    models = {"laplace": kernel("laplace"), "ntk": kernel("relu_ntk", depth=2, solver="dense")}
    job = sphere_job(models, test_points=301, noise_draws=draws, d=[5, 40], n=[1, 17, 130, 301], ridge=[0, 0.1])
    expected = tempered.sweep(job, ranks=1)
    assert {row["status"] for row in expected} == {"ok"}
    for ranks, group in [(2, 1), (2, 2), (3, 1), (3, 2), (3, 3), (4, 1), (4, 2), (4, 4)]:
        assert_same_report(tempered.sweep(job, "--group-size", group, out=f"{ranks}-{group}.h5", ranks=ranks), expected)


def test_ranks_regroup_as_tasks_get_smaller(tempered):
    job = sphere_job({"m": kernel("laplace", bandwidth="n^0", solver="dense")}, trials=1, n=[50, 100, 200, 400, 2001])
    assert set(group_sizes(tempered, job, "--ranks-per-node", 3)) == {1, 3}
    assert_same_report(tempered.sweep(job, ranks=3), tempered.sweep(job, out="one.h5", ranks=1))


def test_a_group_extends_and_replays_a_table(tempered):
    np.savetxt(tempered.folder / "rows.csv", np.random.default_rng(0).random((90, 4)), delimiter=",")
    job, two = table_job(30, train="rows.csv", test_points=9), {"ranks": 2, "environment": FIND_LEAKS}
    tempered.sweep(job)
    tempered.sweep(job, "--set", "grid.n=[30,70]", "--group-size", 2, **two)
    alone = tempered.replay(n=70, noise=1)["prediction"]
    tempered.call("replay", "job.h5", "--n", 70, "--noise", 1, "-o", "two.h5", **two)
    with h5py.File(tempered.folder / "two.h5") as file:
        assert file["prediction"][()] == pytest.approx(alone, abs=1e-9)


def test_samples_depend_on_nothing_else_in_the_job(tempered):
    tempered.sweep(sphere_job(d=4, n=10, noise_draws=2))
    small = tempered.replay(noise=0.5, trial=2)
    larger = sphere_job({"other": kernel("gaussian")}, test_points=80, trials=5, noise_draws=9, d=[3, 4], n=[5, 30])
    tempered.sweep(larger, out="larger.h5")
    large = tempered.replay(source="larger.h5", d=4, n=30, noise=0.5, trial=2)
    assert np.array_equal(small["x"], large["x"][:10])
    assert np.array_equal(small["y"], large["y"][:10, :2])
    assert np.array_equal(small["x_test"], large["x_test"][:50])
    assert not np.any(small["x"] == tempered.replay(noise=0.5, trial=1)["x"])


DENSE = {"m": kernel("laplace", solver="dense")}


def group_sizes(tempered, job, *options):
    text = tempered.call("plan", tempered.write(job), *options).stdout
    sizes = {}
    for tasks, size in re.findall(r"(\d+)  dense +(\d+)", text):
        sizes[int(size)] = sizes.get(int(size), 0) + int(tasks)
    return sizes


@pytest.mark.parametrize(
    ("n", "trials", "ranks", "sizes"),
    [(12000, 1, 4, {4: 1}), (300, 200, 4, {1: 200}), (10000, 3, 2, {2: 1, 1: 2}), (10000, 2, 3, {3: 2})],
)
def test_group_sizes_leave_no_rank_idle(tempered, n, trials, ranks, sizes):
    job = sphere_job(DENSE, trials=trials, n=n)
    assert group_sizes(tempered, job, "--ranks-per-node", ranks, "--memory", "64G") == sizes


def test_memory_and_32_bit_indices_force_groups(tempered):
    four = ["--ranks-per-node", 4, "--memory"]
    assert group_sizes(tempered, sphere_job(DENSE, trials=8, n=20000), *four, "8G") == {2: 8}
    assert group_sizes(tempered, sphere_job(DENSE, trials=8, n=47000), *four, "1T") == {2: 8}
    assert "can index only 2^31 numbers" in tempered.refusal(
        "plan", "job.yaml", "--ranks-per-node", 1, "--memory", "1T"
    )


def test_a_job_that_cannot_fit_says_how_many_nodes_would_do(tempered):
    job, node = tempered.write(sphere_job(DENSE, n=[100, 1e6])), ["--ranks-per-node", 16, "--memory", "200G"]
    message = tempered.refusal("plan", job, *node)
    assert "n = 1000000 needs 8 TB of memory" in message
    nodes = int(re.search(r"(\d+) such nodes would do", message)[1])
    tempered.call("plan", job, *node, "--nodes", nodes)
    tempered.refusal("plan", job, *node, "--nodes", nodes - 1)
    assert "nodes would do" in tempered.refusal("run", job)
    assert "nodes would do" in tempered.refusal("run", job, ranks=2)


BUSY = sphere_job(DENSE, trials=24, n=1800)  # worth a launch on any processor


def test_a_bare_run_uses_every_core_it_is_allowed(tempered):
    job, cpus = tempered.write(BUSY), os.sched_getaffinity(0)
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cores = len({(tempered.folder / topology.format(cpu)).read_text() for cpu in cpus})
    assert f"on {cores} rank" in tempered.call("run", job).stderr
    confined = tempered.call("run", job, "-o", "one.h5", preexec_fn=lambda: os.sched_setaffinity(0, [min(cpus)]))
    assert confined.stderr.endswith("on 1 rank\n")
    assert "\r" not in confined.stderr


def test_a_terminal_gets_a_progress_line(tempered):
    reader, terminal = pty.openpty()
    tempered.call("run", tempered.write(BUSY), stderr=terminal)
    os.close(terminal)
    assert re.search(r"\r\x1b\[K *\d+%, \d+ of 24 tasks, .* left", os.read(reader, 1 << 16).decode())
    os.close(reader)


def test_a_slurm_step_without_mpi(tempered):
    step = {"SLURM_JOBID": "1", "SLURM_NODELIST": "n1", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0"}
    assert tempered.sweep(sphere_job(), environment=step | {"SLURM_STEP_NUM_TASKS": "1"})[0]["status"] == "ok"
    assert "use srun --mpi=pmix" in tempered.refusal(
        "run", "job.yaml", environment=step | {"SLURM_STEP_NUM_TASKS": "2"}
    )


def test_a_usage_error_is_heard_from_a_late_first_rank():
    late = '[ "$OMPI_COMM_WORLD_RANK" != 0 ] || sleep 0.5; exec "$0" run --nonsense'
    command = [MPIRUN, "--oversubscribe", "-np", "2", "sh", "-c", late, PROGRAM]
    environment = {**os.environ, **MPI_ENVIRONMENT, **IGNORE_LEAKS}
    result = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stderr.count("--nonsense")) == (2, 1)


def test_runs_that_start_at_once_leave_each_other_alone(tempered, tmp_path_factory):
    job, scratch = tempered.write(sphere_job()), tmp_path_factory.mktemp("t")
    runs = [tempered.start("run", job, "-o", f"{i}.h5", environment={"TMPDIR": str(scratch)}) for i in range(12)]
    for run in runs:
        message = run.communicate()[1]
        assert run.returncode == 0, message
    assert not list(scratch.iterdir())


def test_samples_are_numpy_s_philox(tempered):
    tempered.sweep(sphere_job(n=3, noise=0) | {"seed": 7, "data": {"source": "cube"}})
    for row, x in enumerate(tempered.replay(trial=2)["x"]):
        counter = (row << 64) + (2 << 128) + (4 << 192) - 1  # NumPy counts before it draws
        bits = np.random.Philox(counter=counter, key=7 + (1 << 64)).random_raw(4)
        assert np.array_equal(x, 2 * ((bits >> np.uint64(12)) + 0.5) * 2.0**-52 - 1)
