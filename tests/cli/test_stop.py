"""Signals and time limits."""

import os
import re
import signal
import time

import pytest
from processes import descendants, is_running, wait_until
from product import assert_same_report, kernel, sphere_job
from states import MARK, mark_state

DENSE = {"m": kernel("laplace", solver="dense")}
ENDLESS = sphere_job(DENSE, trials=100000, test_points=2, n=600, noise=1)
SLOW = sphere_job(DENSE, trials=1, test_points=2, n=30000, noise=1)


def finish(process, limit=0):
    pids = descendants(process.pid)
    message = process.communicate(timeout=limit + 15)[1]
    wait_until(lambda: not any(map(is_running, pids)))
    return process.returncode, message


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGINT])
def test_a_signal_stops_a_run_with_all_its_finished_tasks_saved(tempered, number):
    process = tempered.start("run", tempered.write(ENDLESS), start_new_session=True)
    wait_until(lambda: tempered.records_done() > 0)
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # a terminal signals the whole group
    status, message = finish(process)
    assert status == 75, message
    (done,) = re.fullmatch(r"job.h5: stopped by a signal, after (\d+) of 100000 tasks; .*\n", message).groups()
    assert tempered.records_done() >= int(done) > 0
    assert set(tempered.files()) == {"job.yaml", "job.h5"}


@pytest.mark.parametrize("delay", [0, 0.02, 0.05, 0.1, 0.2, 0.4])
def test_a_signal_during_the_start_is_not_lost(tempered, delay):
    process = tempered.start("run", tempered.write(ENDLESS))
    wait_until((tempered.folder / "job.h5").exists)
    time.sleep(delay)
    process.terminate()
    assert finish(process)[0] == 75


def test_a_signal_to_one_rank_deep_in_a_factorisation_stops_all(tempered):
    process = tempered.start("run", tempered.write(SLOW), ranks=2)
    wait_until((tempered.folder / "job.h5").exists)
    time.sleep(1)
    os.kill(max(descendants(process.pid)), signal.SIGTERM)
    assert finish(process) == (75, "job.h5: stopped by a signal, after 0 of 1 tasks; run it again to resume\n")
    assert set(tempered.files()) == {"job.yaml", "job.h5"}


def test_runs_under_a_time_limit_add_up_to_a_whole_one(tempered):
    job = sphere_job(DENSE, trials=1200, n=[300, 800])
    start = time.monotonic()
    expected = tempered.sweep(job, out="whole.h5", ranks=1)
    limit = 0.7 + (time.monotonic() - start) / 3
    tempered.call("run", "job.yaml", "--time-limit", limit, ranks=1, status=75)
    before = tempered.seconds()
    assert before
    assert_same_report(tempered.sweep(job, "--time-limit", "1h"), expected)
    assert before.items() <= tempered.seconds().items()


def test_a_task_that_cannot_finish_is_not_begun(tempered):
    models = {"m": kernel("laplace", solver="dense", bandwidth="n^0")}
    job, limit = tempered.write(sphere_job(models, trials=1, n=[50, 40000], noise=1)), ["--time-limit", 20]
    options = [*limit, "--memory", "100G"]
    assert "after 1 of 2 tasks" in tempered.call("run", job, *options, ranks=1, status=75).stderr
    message = tempered.call("run", job, *options, ranks=1, status=1).stderr
    assert re.search("no progress within the time limit of 20 s: a task needs about", message)
    assert "before it can save anything" in tempered.refusal("plan", job, *options, "--ranks-per-node", 1)


def test_groups_grow_until_their_tasks_fit_the_limit(tempered):
    job = tempered.write(sphere_job(DENSE, trials=64, n=40000))
    plan = ["plan", job, "--ranks-per-node", 64, "--memory", "2T"]
    sizes = [re.findall(r"dense +(\d+)", tempered.call(*plan, *limit).stdout) for limit in ([], ["--time-limit=2m"])]
    assert sizes[0] == ["1"]
    assert min(map(int, sizes[1])) > 1


def test_an_iterative_solve_is_begun_and_saved_at_the_limit(tempered):
    job = sphere_job({"m": kernel("laplace", solver="iterative")}, target=0, trials=1, d=10, n=30000, noise=1)
    start = time.monotonic()
    expected = tempered.sweep(job, out="whole.h5", ranks=1)
    limit = 0.6 * (time.monotonic() - start)
    assert "at the time limit" in tempered.call("run", "job.yaml", "--time-limit", limit, ranks=1, status=75).stderr
    (path,) = tempered.folder.glob("job.h5.state/*.solve")
    saved = mark_state(path)
    assert tempered.sweep(job)[0]["excess"] == pytest.approx(expected[0]["excess"], rel=2e-3)
    assert tempered.csv("report", "job.h5", "--per-trial")[0]["iterations"] >= MARK + saved


@pytest.mark.parametrize(("draws", "points"), [("exact", 1500), (1500, 100)])
def test_a_fit_of_many_blocks_goes_on_from_the_one_in_hand(tempered, draws, points):
    models = {"m": kernel("laplace", solver="iterative")}
    job = sphere_job(models, trials=1, noise_draws=draws, test_points=points, n=4000, noise=1)
    start = time.monotonic()
    expected = tempered.sweep(job, out="whole.h5", ranks=1)
    limit, statuses = 0.5 + (time.monotonic() - start) / 4, []
    while 0 not in statuses and len(statuses) < 12:
        with tempered.start("run", "job.yaml", "--time-limit", limit, ranks=1) as process:
            statuses.append(finish(process, limit)[0])
    assert (set(statuses[:-1]), statuses[-1]) == ({75}, 0)
    assert_same_report(tempered.csv("report", "job.h5"), expected, tolerance=2e-3)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        *[(text, "0-01:30:00") for text in ["5400", "5400s", "90m", "90min", "1.5h", "90:00", "1:30:00", "0-1:30"]],
        *[(text, "2-12:00:00") for text in ["2.5d", "2-12", "2-12:00:00", "60:00:00"]],
    ],
)
def test_times_are_read_as_people_and_slurm_write_them(tempered, text, asked):
    job = tempered.write(sphere_job(trials=10000, n=100000))
    script = tempered.call("plan", job, "--sbatch", "--nodes", 1, "--ranks-per-node", 1, "--time-limit", text).stdout
    assert f"#SBATCH --time={asked}\n" in script


@pytest.mark.parametrize("text", ["", "0", "-5", "soon", "1:2:3:4", "1-2-3", "1:", "5 years", "inf", "nan"])
def test_a_bad_time_is_refused(tempered, text):
    assert "--time-limit takes" in tempered.call("run", "job.yaml", "--time-limit", text, status=2).stderr
