"""The iterative solvers are right within the tolerance or say that they are not, and `auto` gets every fit solved."""

import os
import pty
import random
import re
import signal
import time

import numpy as np
import oracle
import pytest
from processes import descendants, kill, wait_until
from product import FIND_LEAKS, assert_same_report, kernel, sphere_job, table_job
from states import MARK, mark_state

KRYLOV = ["iterative", "ridge_path"]


def trials_of(tempered, job, solver, *arguments, out=None, **options):
    out = out or f"{solver}.h5"
    tempered.call("run", tempered.write(job), "-o", out, "--set", f"models.m.solver={solver}", *arguments, **options)
    return tempered.csv("report", out, "--per-trial")


def assert_agree(rows, expected, tolerance=1e-3, floor=1e-12):
    """Returns the share of the expected figures that `rows` has."""
    pairs = [(row, other) for row, other in zip(rows, expected, strict=True) if other["status"] == "ok"]
    for row, other in pairs:
        if row["status"] == "ok":
            assert row["excess"] == pytest.approx(other["excess"], rel=tolerance, abs=floor), row
            assert row["train_mse"] == pytest.approx(other["train_mse"], rel=2 * tolerance, abs=floor), row
        else:
            assert row["excess"] is None
    return np.mean([row["status"] == "ok" for row, _ in pairs])


@pytest.mark.parametrize(
    ("solver", "source", "d"), [("iterative", "cube", 3), ("iterative", "gaussian", 45), ("ridge_path", "cube", 4)]
)
@pytest.mark.parametrize(("name", "params"), oracle.KERNELS)
def test_every_kernel_matches_its_definition(tempered, name, params, solver, source, d):
    job = sphere_job({"m": kernel(name, **params, solver=solver)}, "sin(3 * x1) + x2", 21, 1, 2, d=d, n=211, ridge=0.05)
    job["data"]["source"], job["tolerance"] = source, 1e-6
    cell = tempered.sweep(job)[-1]
    assert cell["solver"] == solver
    assert cell["excess"] == pytest.approx(
        oracle.excess(tempered.replay(noise=0.5), 0.05, kernel=name, **params), rel=1e-6
    )


@pytest.mark.parametrize("seed", range(16))
def test_the_solvers_agree_on_random_problems(tempered, seed):
    draw = random.Random(seed).choice
    name, params = draw(
        [
            *oracle.KERNELS,
            ("laplace", {"bandwidth": 0.1}),
            ("formula", {"formula": "exp(-r^2) + 0.1 * exp(-r^2 / 1e-4)"}),
        ]
    )
    job = sphere_job(
        {"m": kernel(name, **params)},
        target=draw(["x1", "0", "sin(4 * x1)", "sign(x1)"]),
        test_points=draw([1, 20, 300]),
        trials=1,
        noise_draws=draw([1, 5, 70]),
        d=draw([2, 3, 5, 15, 40]),
        n=[draw([1, 7, 60]), draw([333, 801])],
        noise=[0, 0.01, 1],
        ridge=[0, draw([1e-5, 1e-3]), draw([0.1, 1e4])],
    )
    job["data"]["source"], job["tolerance"] = draw(["sphere", "gaussian", "cube"]), draw([1e-3, 1e-3, 1e-5])
    dense = trials_of(tempered, job, "dense")
    for solver in KRYLOV:
        assert assert_agree(trials_of(tempered, job, solver), dense, job["tolerance"]) > 0.6
    assert assert_agree(trials_of(tempered, job, "auto"), dense, job["tolerance"]) == 1


@pytest.mark.parametrize("vector", ["best", "avx2", "portable"])
def test_a_tiny_risk_without_noise_keeps_its_digits(tempered, vector):
    job = sphere_job(trials=1, test_points=400, d=3, n=2500, noise=[0, 1], ridge=[0, 1e-3])
    dense = trials_of(tempered, job, "dense")
    assert dense[0]["excess"] < 1e-7
    for solver in KRYLOV:
        rows = trials_of(tempered, job, solver, environment={"TEMPERED_VECTOR": vector})
        assert assert_agree(rows, dense, floor=0) == 1
        assert all(
            abs(row["excess"] / other["excess"] - 1) < row["error_estimate"]
            for row, other in zip(rows, dense, strict=True)
        )
        assert {row["precision"] for row in rows} == {"mixed" if solver == "iterative" else "double"}


@pytest.mark.parametrize("solver", KRYLOV)
@pytest.mark.parametrize(("draws", "tolerance"), [(3, 1e-3), ("exact", 1e-3), ("exact", 0.03)])
def test_any_group_gives_the_same_results(tempered, solver, draws, tolerance):
    job = sphere_job(trials=1, test_points=70, noise_draws=draws, d=[5, 40], n=[2, 271], ridge=[0, 0.1])
    job["tolerance"] = tolerance
    dense = trials_of(tempered, job, "dense")
    for ranks in (1, 3):
        options = {"ranks": ranks, "environment": FIND_LEAKS if ranks > 1 and tolerance < 0.01 else None}
        rows = trials_of(tempered, job, solver, "--group-size", ranks, out=f"{ranks}.h5", **options)
        assert assert_agree(rows, dense, tolerance) == 1


def save_table(tempered, x):
    np.savetxt(tempered.folder / "rows.csv", np.column_stack([x, np.sin(x[:, 0])]), delimiter=",", fmt="%.17g")
    return {**table_job(len(x) - 50, train="rows.csv", test_points=50), "noise_draws": 2, "trials": 1}


@pytest.mark.parametrize("d", [4, 50])
def test_a_table_far_from_the_origin(tempered, d):
    job = save_table(tempered, 1e6 + np.random.default_rng(0).standard_normal((1550, d)) / np.sqrt(d))
    rows = trials_of(tempered, job, "iterative")
    assert assert_agree(rows, trials_of(tempered, job, "dense")) == 1
    assert rows[0]["iterations"] < 30


@pytest.mark.parametrize("solver", KRYLOV)
@pytest.mark.parametrize("gap", [0, 1e-5, 1e-3])
def test_one_close_pair_is_not_overlooked(tempered, solver, gap):
    """Its direction is a small part of the residual, and most of the risk."""
    x = np.random.default_rng(0).standard_normal((1250, 20)) / 3
    x[1:40:2] = x[0:40:2] + gap * x[41:61]
    job = save_table(tempered, x)
    job["models"]["m"] = kernel("gaussian")
    rows = trials_of(tempered, job, solver)
    if gap == 0:
        assert {row["status"] for row in rows} == {"min_norm"}
    else:
        dense = trials_of(tempered, job, "dense")
        assert dense[1]["variance_noise"] > 50
        assert assert_agree(rows, dense) == 1 or gap < 1e-3


@pytest.mark.parametrize(("gap", "bandwidth", "draws"), [(1e-2, 0.5, 16), (1e-3, 0.35, 16), (1e-3, 0.5, 1)])
def test_single_precision_does_not_spoil_a_close_pair(tempered, gap, bandwidth, draws):
    x = np.random.default_rng(1).standard_normal((550, 25)) / 5
    x[1] = x[0] + gap * x[2]
    x[3:40] = x[0] + x[3:40] / 2  # some of these are test points
    job = {**save_table(tempered, x), "noise_draws": draws, "trials": 20}
    job["models"]["m"] = kernel("gaussian", bandwidth=bandwidth)
    assert assert_agree(trials_of(tempered, job, "iterative"), trials_of(tempered, job, "dense")) == 1


def test_a_forced_solver_that_fails_says_so_and_auto_tries_again(tempered):
    job = sphere_job({"m": kernel("gaussian")}, trials=1, d=5, n=1500, noise=1, ridge=[0, 0.1])
    failed, solved = trials_of(tempered, job, "iterative", out="job.h5")
    assert (failed["status"], failed["excess"], solved["status"]) == ("unconverged", None, "ok")
    again, kept = trials_of(tempered, job, "auto", out="job.h5")
    assert (again["status"], again["solver"], kept) == ("ok", "dense", solved)


def planned(tempered, job, *options):
    return re.findall(
        r"  (dense|iterative|ridge_path|extended) +(\d+) ", tempered.call("plan", tempered.write(job), *options).stdout
    )


def test_a_solver_hands_over_what_the_plan_misjudged(tempered):
    """The cost model takes a formula for a rough kernel."""
    job = sphere_job(
        {"m": kernel("formula", formula="exp(-r^2)")},
        trials=1,
        d=5,
        n=2600,
        noise=1,
        ridge=[0, *np.logspace(-1, 1, 30).tolist()],
    )
    assert planned(tempered, job, "--ranks-per-node", 1) == [("ridge_path", "1")]
    rows = trials_of(tempered, job, "auto", ranks=1)
    assert [row["solver"] for row in rows] == ["dense"] + 30 * ["ridge_path"]
    job["grid"]["ridge"] = 0
    assert_same_report(rows[:1], [{**trials_of(tempered, job, "dense", ranks=1)[0], "seconds": rows[0]["seconds"]}])


def test_a_fit_goes_back_for_a_larger_group(tempered):
    job = sphere_job({"m": kernel("gaussian", bandwidth=0.8)}, trials=2, d=5, n=2400, noise=1)
    options = ["--memory", "300M", "--group-size", 1]
    assert planned(tempered, job, "--ranks-per-node", 3, *options) == [("iterative", "1")]
    rows = trials_of(tempered, job, "auto", *options, ranks=3, environment=FIND_LEAKS)
    assert {row["solver"] for row in rows} == {"dense"}
    assert assert_agree(rows, trials_of(tempered, job, "dense")) == 1


@pytest.mark.parametrize(
    ("grid", "model", "solver"),
    [
        ({"n": 300}, kernel("laplace"), "dense"),
        ({"n": 30000}, kernel("laplace"), "iterative"),
        ({"n": 8000, "ridge": np.logspace(-4, 2, 16).tolist()}, kernel("laplace"), "ridge_path"),
        ({"n": {"from": 100, "to": 10000, "count": 100}}, kernel("laplace"), "dense"),
        ({"n": 10000}, kernel("gaussian", bandwidth=0.5), "dense"),
        ({"n": 40000}, kernel("gaussian"), "extended"),
        ({"n": 1e6, "ridge": 0.1}, kernel("gaussian"), "iterative"),
    ],
)
def test_the_cost_model_chooses(tempered, grid, model, solver):
    assert (
        planned(
            tempered, sphere_job({"m": model}, noise_draws=16, d=5, **grid), "--ranks-per-node", 2, "--memory", "24G"
        )[0][0]
        == solver
    )


def test_the_preconditioner_shrinks_to_fit_the_memory(tempered):
    job = sphere_job(trials=1, noise_draws=2, d=5, n=1e7)
    assert planned(tempered, job, "--ranks-per-node", 32, "--memory", "256G") == [("iterative", "32")]


def test_memory_is_linear_in_n(tempered):
    """The matrix would take 3.2 GB, and its triangle in single precision 800 MB."""
    job = tempered.write(sphere_job(trials=1, target="0", noise_draws=2, d=3, n=20000, noise=1))
    options = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    with tempered.start("run", job, environment={"ASAN_OPTIONS": "quarantine_size_mb=8"}, **options) as process:
        assert 1024 * os.wait4(process.pid, 0)[2].ru_maxrss < 3e8
    assert tempered.csv("report", "job.h5")[0]["variance_noise"] == pytest.approx(0.418, rel=0.3)


def test_ridge_regression_on_many_points_matches_the_normal_equations(tempered):
    job = sphere_job({"m": kernel("linear")}, "x1 * x2 + x3", trials=1, d=6, n=60000, noise=1, ridge=2)
    (cell,) = tempered.sweep(job)
    one = tempered.replay()
    smoother = one["x_test"] @ np.linalg.solve(one["x"].T @ one["x"] + 2 * np.eye(6), one["x"].T)
    noise = smoother @ (one["y"] - one["y_clean"][:, None])
    assert cell["excess"] == pytest.approx(
        np.mean((smoother @ one["y_clean"] - one["y_test"]) ** 2) + np.mean(noise**2), rel=1e-3
    )


LONG = {
    **sphere_job({"m": kernel("laplace", solver="iterative")}, "0", trials=1, d=12, n=9000, noise=1),
    "tolerance": 1e-8,
}
SLOWLY = {"TEMPERED_VECTOR": "portable"}


def test_a_long_solve_shows_its_residual(tempered):
    reader, terminal = pty.openpty()
    shown = ""
    with tempered.start("run", tempered.write(LONG), stderr=terminal, environment=SLOWLY) as process:
        os.close(terminal)
        while not re.search(r"n = 9000: iteration \d+, residual \d\.\de[-+]\d+", shown):
            shown += os.read(reader, 1 << 16).decode()  # fails once the run has ended
        for pid in descendants(process.pid):
            os.kill(pid, signal.SIGKILL)
    os.close(reader)


def kill_with_a_state(tempered):
    """Pauses make a save fall due within the solve, however quick the machine."""
    process = tempered.start("run", tempered.write(LONG), ranks=1, environment=SLOWLY)

    def has_saved():
        time.sleep(0.3)
        for pid in descendants(process.pid)[1:]:
            os.kill(pid, signal.SIGSTOP)
        if list(tempered.folder.glob("job.h5.state/*.solve")):
            return True
        time.sleep(0.5)
        for pid in descendants(process.pid)[1:]:
            os.kill(pid, signal.SIGCONT)
        return False

    wait_until(has_saved)
    kill(process)
    (path,) = tempered.folder.glob("job.h5.state/*.solve")
    return path


def test_a_killed_solve_goes_on_from_its_state_on_other_ranks(tempered):
    path = kill_with_a_state(tempered)
    old_hash, saved = path.read_bytes()[-8:], mark_state(path)
    damaged = path.read_bytes()[:-8] + old_hash
    (whole,) = trials_of(tempered, LONG, "iterative", out="whole.h5")
    assert 0 < saved < whole["iterations"]
    (resumed,) = trials_of(tempered, LONG, "iterative", out="job.h5", ranks=2)
    assert MARK + saved < resumed["iterations"] <= MARK + whole["iterations"] + 5
    assert resumed["excess"] == pytest.approx(whole["excess"], rel=2e-8)
    assert not path.parent.exists()

    (tempered.folder / "job.h5").unlink()
    path.parent.mkdir()
    path.write_bytes(damaged)
    (afresh,) = trials_of(tempered, LONG, "iterative", out="job.h5")
    assert afresh["iterations"] == whole["iterations"]
