"""Batch jobs on a real Slurm. Each ends with the same report as an uninterrupted run on this machine."""

import os
import re
import signal

import numpy as np
import pytest
from processes import wait_until
from product import IGNORE_LEAKS, PROGRAM, ROOT, Product, assert_same_report, kernel, sphere_job, table_job
from states import MARK, mark_state

DENSE = kernel("laplace", solver="dense")
BOTH_NODES = ["--nodes=2", "--ntasks-per-node=2"]
PATIENCE = 240


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """Short tasks for about ten seconds of two cores, whatever their speed."""
    local, job = Product(tmp_path_factory.mktemp("plan")), sphere_job({"m": DENSE}, trials=1000, n=[100, 1200])
    plan = local.call("plan", local.write(job), "--ranks-per-node", 2).stdout
    return job | {"trials": round(10 * 1000 / float(re.search(r"estimated time +(\S+) s", plan)[1]))}


@pytest.fixture(scope="session")
def report_of_many(tmp_path_factory, many):
    return Product(tmp_path_factory.mktemp("local")).sweep(many)


@pytest.fixture
def submit(slurm, tempered):
    """Through a site file, which chooses the partition that can be preempted."""

    def submit_script(*words, site=""):
        text = (ROOT / "slurm/site.sh").read_text().replace("##SBATCH --partition=batch", "#SBATCH --partition=shared")
        site_file = tempered.folder / tempered.write(text + site, "site.sh")
        environment = IGNORE_LEAKS | {"TEMPERED": PROGRAM, "TEMPERED_SITE": str(site_file)}
        words = [ROOT / "slurm" / word if str(word).endswith(".sbatch") else word for word in words]
        command = [ROOT / "slurm/submit", "--parsable", "--output=log", *words]
        return slurm.call(*command, folder=tempered.folder, environment=environment)

    return submit_script


def log(tempered):
    return (tempered.folder / "log").read_text()


def finish(slurm, tempered, number, state="COMPLETED"):
    wait_until(slurm.is_idle, PATIENCE)
    job = slurm.job(number)
    assert job["JobState"] == state, log(tempered)
    return job


def preempt(slurm, number):
    slurm.call("sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap=true")
    wait_until(lambda: slurm.job(number)["JobState"] == "PENDING")


def test_a_dense_group_spans_both_nodes(slurm, tempered, submit):
    np.savetxt(tempered.folder / "rows.csv", np.random.default_rng(0).random((1500, 6)), delimiter=",")
    job = table_job([300, 1301], DENSE, ridge=[0, 0.1], train="rows.csv", test_points=101)
    number = submit(*BOTH_NODES, "sweep.sbatch", tempered.write(job), "--group-size=4")
    assert finish(slurm, tempered, number)["NodeList"] == "n[1-2]"
    assert "on 4 ranks" in log(tempered)
    assert_same_report(tempered.csv("report", "job.h5"), tempered.sweep(job, out="local.h5"))


def test_a_preempted_iterative_solve_resumes_on_other_ranks(slurm, tempered, submit):
    job = sphere_job({"m": kernel("laplace", solver="iterative")}, target=0, trials=1, d=10, n=50000, noise=1)
    number = submit(*BOTH_NODES, "sweep.sbatch", tempered.write(job), "--group-size=4")
    wait_until(lambda: list(tempered.folder.glob("job.h5.state/*.solve")), PATIENCE)
    preempt(slurm, number)
    slurm.call("scancel", number)
    assert "stopped by a signal, after 0 of 1 tasks" in log(tempered)
    (path,) = tempered.folder.glob("job.h5.state/*.solve")
    saved = mark_state(path)

    number = submit("--nodes=2", "--ntasks-per-node=1", "sweep.sbatch", "job.yaml", "--group-size=2")
    assert finish(slurm, tempered, number)["NodeList"] == "n[1-2]"
    assert "on 2 ranks" in log(tempered)
    expected = tempered.sweep(job, out="local.h5")
    assert_same_report(tempered.csv("report", "job.h5"), expected, tolerance=2e-3)
    (resumed,), (whole,) = (tempered.csv("report", name, "--per-trial") for name in ("job.h5", "local.h5"))
    assert 0 < saved < resumed["iterations"] - MARK <= whole["iterations"] + 5


def test_a_preempted_job_is_requeued(slurm, tempered, submit, many, report_of_many):
    number = submit(*BOTH_NODES, "sweep.sbatch", tempered.write(many))
    wait_until(lambda: tempered.records_done() > 0)
    preempt(slurm, number)
    before = tempered.seconds()
    assert finish(slurm, tempered, number)["Restarts"] == "1"
    assert "stopped by a signal" in log(tempered)
    assert before.items() < tempered.seconds().items()
    assert_same_report(tempered.csv("report", "job.h5"), report_of_many)


def test_a_job_requeues_itself_at_its_time_limit(slurm, tempered, submit, many, report_of_many):
    only_at_first = "margin() { echo $((${SLURM_RESTART_COUNT:-0} ? 0 : $1 - 4)); }"
    number = submit(*BOTH_NODES, "--time=10", "sweep.sbatch", tempered.write(many), site=only_at_first)
    assert finish(slurm, tempered, number)["Restarts"] == "1"
    assert "goes back into the queue" in log(tempered)
    assert_same_report(tempered.csv("report", "job.h5"), report_of_many)


@pytest.mark.parametrize("rank", [0, 3])
def test_a_run_is_tried_again_after_a_rank_is_killed(slurm, tempered, submit, many, report_of_many, rank):
    number = submit(*BOTH_NODES, "sweep.sbatch", tempered.write(many))
    wait_until(lambda: tempered.records_done() > 0)
    os.kill(slurm.ranks()[rank], signal.SIGKILL)
    finish(slurm, tempered, number)
    assert "was killed" in log(tempered)
    assert_same_report(tempered.csv("report", "job.h5"), report_of_many)


def test_an_array_is_merged(slurm, tempered, submit, many, report_of_many):
    last_at_first = "margin() { echo $((${SLURM_RESTART_COUNT:-0} || SLURM_ARRAY_TASK_ID < 2 ? 0 : $1 - 3)); }"
    submit("--array=0-2", "--time=10", "array.sbatch", tempered.write(many), site=last_at_first)
    wait_until(slurm.is_idle, PATIENCE)
    assert log(tempered).count("goes back into the queue") == 1, log(tempered)
    assert log(tempered).count("of 3 done") == 3
    tempered.call("merge", *(f"job.{index}-of-3.h5" for index in range(3)), "-o", "job.h5")
    assert_same_report(tempered.csv("report", "job.h5"), report_of_many)


def test_part_of_an_array_needs_the_number_of_shards(slurm, tempered, submit):
    job = tempered.write(sphere_job(trials=8))
    finish(slurm, tempered, submit("--array=3", "array.sbatch", job), "FAILED")
    assert "export TEMPERED_SHARDS" in log(tempered)
    submit("--array=1,3", "array.sbatch", job, site="TEMPERED_SHARDS=4")
    wait_until(slurm.is_idle, PATIENCE)
    assert {path.name for path in tempered.folder.glob("*.h5")} == {"job.1-of-4.h5", "job.3-of-4.h5"}


def test_a_kill_that_leaves_too_little_time_earns_one_more_allocation(slurm, tempered, submit):
    """The launcher is killed in each allocation's first try."""
    site = """
        killed_once() { mkdir "try$SLURM_RESTART_COUNT" && return 137; srun --mpi=pmix "$@"; }
        launcher=(killed_once)
        margin() { echo $(($1 - 5)); }"""
    job = tempered.write(sphere_job({"m": DENSE}, n=40000))
    number = submit("--ntasks=2", "--time=1", "sweep.sbatch", job, "--memory=100G", site=site)
    assert finish(slurm, tempered, number, "FAILED")["Restarts"] == "1"
    assert log(tempered).count("no progress") == 2
    assert not list(tempered.folder.glob("*.killed"))


def test_a_cancelled_job_stays_cancelled(slurm, tempered, submit, many):
    number = submit("node.sbatch", tempered.write(many))
    wait_until(lambda: tempered.records_done() > 0)
    slurm.call("scancel", number)
    assert finish(slurm, tempered, number, "CANCELLED")["Restarts"] == "0"
    assert "stopped by a signal" in log(tempered)


def test_a_job_that_makes_no_progress_is_not_requeued(slurm, tempered, submit):
    job = tempered.write(sphere_job({"m": DENSE}, n=40000))
    number = submit("--time=1", "node.sbatch", job, "--memory=100G", site="margin() { echo $(($1 - 10)); }")
    assert finish(slurm, tempered, number, "FAILED")["Restarts"] == "0"
    assert "no progress" in log(tempered)


def test_a_planned_script_runs_whatever_the_names(slurm, tempered):
    folder = tempered.folder / "it's $HOME `here`"
    folder.mkdir()
    inside, name, change = Product(folder), '-a "b"\n$(touch hacked).yaml', "data.target='x1 * x2'"
    inside.write(sphere_job(), name)
    site = {"TEMPERED_SITE": inside.write((ROOT / "slurm/site.sh").read_text() + "#SBATCH -p shared\n", "my site")}
    nodes = ["--nodes", 2, "--ranks-per-node", 2, "--memory", "3G"]
    tempered.write(inside.call("plan", "--sbatch", *nodes, "--set", change, "--", name, environment=site).stdout, "s")
    number = slurm.call("sbatch", "--parsable", "-o", "log", "s", folder=tempered.folder, environment=IGNORE_LEAKS)
    assert finish(slurm, tempered, number)["Partition"] == "shared"
    expected = tempered.sweep(sphere_job(), "--set", change)
    assert_same_report(inside.csv("report", f"./{name[:-5]}.h5"), expected)
    assert not list(tempered.folder.rglob("hacked"))
