"""Exactly singular systems, against a ridge that is far below every other eigenvalue."""

import numpy as np
import oracle
import pytest
from product import kernel, sphere_job, table_job

BITS = 900


def write_rows(tempered, x, name="rows.csv"):
    labels = np.random.default_rng(1).standard_normal(len(x))
    np.savetxt(tempered.folder / name, np.c_[x, labels], delimiter=",", fmt="%.17g")
    return name


def check(tempered, job, status, *arguments, on_sphere=False, ranks=None):
    """The job's one model, in one trial at noise 1."""
    job |= {"trials": 1, "grid": {**job["grid"], "noise": 1}}
    model = {key: value for key, value in job["models"]["m"].items() if key not in ("method", "solver")}
    cells = tempered.sweep(job, *arguments, ranks=ranks)
    assert [cell["status"] for cell in cells] == status
    whole = oracle.widened(tempered.replay(n=cells[-1]["n"]), BITS, on_sphere)
    for cell in cells:
        oracle.assert_limit(cell, oracle.prefix(whole, cell["n"]), job["noise_draws"] == "exact", **model)
    return cells


def test_one_point_with_two_labels(tempered):
    tempered.write("x,y\n0,0\n0,2\n1,3\n", "rows.csv")
    tempered.write("x,y\n0,0\n0.5,0\n", "test.csv")
    rows = tempered.sweep(table_job(3, ridge=[0, 1e-3], train="rows.csv", test="test.csv"))
    assert [row["status"] for row in rows] == ["min_norm", "ok"] * 2
    assert (rows[0]["train_mse"], rows[2]["train_mse"]) == pytest.approx((2 / 3, 1), rel=1e-12)
    assert tempered.replay(noise=0, ridge=0)["prediction_clean"] == pytest.approx([1, 1.773637768], abs=1e-9)
    assert tempered.csv("status", "job.h5")[0]["done"] == 4


@pytest.mark.parametrize("draws", [3, "exact"])
@pytest.mark.parametrize(
    ("solver", "ranks"), [("auto", None), ("dense", 3), ("iterative", 2), ("ridge_path", 2), ("extended", 2)]
)
def test_repeated_rows_with_every_solver(tempered, solver, ranks, draws):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((45, 3))
    files = {
        "train": write_rows(tempered, x[rng.integers(0, 45, 70)]),
        "test": write_rows(tempered, x[:9] + 0.1, "t.csv"),
    }
    job = table_job([1, 30, 70], kernel("laplace", solver=solver), **files) | {"noise_draws": draws}
    check(tempered, job, ["ok", "min_norm", "min_norm"], *(["--group-size", ranks] if ranks else []), ranks=ranks)


@pytest.mark.parametrize(
    ("model", "status"),
    [
        (kernel("linear"), "min_norm"),
        (kernel("polynomial", offset=0, degree=3), "min_norm"),
        (kernel("relu_ntk", bias_variance=0), "min_norm"),
        (kernel("erf_nngp", bias_variance=0), "min_norm"),
        (kernel("relu_ntk"), "ok"),
    ],
)
def test_a_row_of_zeros(tempered, model, status):
    x = np.random.default_rng(0).standard_normal((12, 20))
    x[4] = -0.0
    check(
        tempered,
        table_job(12, model, train=write_rows(tempered, x), test=write_rows(tempered, x + 1, "t.csv")),
        [status],
    )


def test_nothing_but_zeros(tempered):
    files = {"train": write_rows(tempered, np.zeros((5, 2))), "test": write_rows(tempered, np.eye(2), "t.csv")}
    check(tempered, table_job([1, 5], kernel("linear"), **files), ["min_norm"] * 2)


@pytest.mark.parametrize(("draws", "ranks"), [(3, None), ("exact", 2)])
@pytest.mark.parametrize(
    ("model", "source", "d", "rank"),
    [
        (kernel("linear"), "gaussian", 40, 40),
        (kernel("linear", solver="dense"), "sphere", 3, 3),
        (kernel("polynomial"), "gaussian", 3, 10),
        (kernel("polynomial", degree=4, offset=0.01), "sphere", 3, 25),
        (kernel("polynomial", degree=30), "cube", 1, 31),
        (kernel("polynomial", degree=3, offset=0), "sphere", 4, 20),
        (kernel("polynomial", degree=9, offset=0), "cube", 2, 10),
    ],
)
def test_sizes_above_a_kernels_rank(tempered, model, source, d, rank, draws, ranks):
    job = sphere_job({"m": model}, "abs(x1)", 7, noise_draws=draws, d=d, n=[rank, rank + 1, 60])
    job["data"]["source"] = source
    options = ["--group-size", ranks] if ranks else []
    check(tempered, job, ["ok", "min_norm", "min_norm"], *options, on_sphere=source == "sphere", ranks=ranks)


def test_the_sphere_of_two_points(tempered):
    check(tempered, sphere_job(test_points=5, d=1, n=[1, 20]), ["ok", "min_norm"])


@pytest.mark.parametrize("model", [kernel("linear"), kernel("polynomial"), kernel("polynomial", degree=1)])
@pytest.mark.parametrize("draws", [3, "exact"])
def test_dependent_columns_and_rows(tempered, model, draws):
    """One-hot, constant and empty columns, a sum of two others, and repeated rows; the test rows break all of that."""
    rng = np.random.default_rng(2)
    free = rng.integers(-4, 5, (60, 2)) / 4
    x = np.c_[free, free.sum(axis=1), np.eye(2)[rng.integers(0, 2, 60)], np.full(60, 0.3), np.zeros(60)]
    files = {"train": write_rows(tempered, x), "test": write_rows(tempered, rng.standard_normal((6, 7)), "t.csv")}
    status = ["ok", "ok" if model == kernel("polynomial") else "min_norm", "min_norm", "min_norm"]
    check(tempered, table_job([2, 6, 20, 60], model, **files) | {"noise_draws": draws}, status)


@pytest.mark.parametrize("model", [kernel("laplace"), kernel("gaussian"), kernel("linear")])
def test_rows_one_ulp_apart_are_not_repeats(tempered, model):
    x = np.random.default_rng(3).standard_normal((6, 8))
    x[1] = x[0]
    x[1, 0] = np.nextafter(x[0, 0], 9)
    files = {"train": write_rows(tempered, x), "test": write_rows(tempered, x + 0.3, "t.csv")}
    (cell,) = check(tempered, table_job(6, model, **files), ["ok"])
    assert (cell["solver"], cell["train_mse"]) == ("extended", 0)


def test_columns_one_ulp_apart_are_not_dependent(tempered):
    x = np.random.default_rng(4).standard_normal((30, 3))
    x[:, 2] = x[:, 1]
    x[0, 2] = np.nextafter(x[0, 1], 9)
    files = {"train": write_rows(tempered, x), "test": write_rows(tempered, np.eye(3), "t.csv")}
    (cell,) = check(tempered, table_job(30, kernel("linear"), **files), ["min_norm"])
    assert cell["excess"] > 1e25


@pytest.mark.parametrize("offset", [1e-7, 1e-9])
def test_a_tiny_value_at_the_origin_is_not_a_zero(tempered, offset):
    files = {"train": write_rows(tempered, np.array([[0, 0], [1, 0.1], [0.2, 1]])), "test": "rows.csv"}
    cell = tempered.sweep(table_job(3, kernel("polynomial", degree=40, offset=offset), **files))[-1]
    assert (cell["status"], cell["excess"]) == ("ok", pytest.approx(1, rel=1e-3))


def test_a_spectrum_that_underflows_has_no_finite_rank(tempered):
    def statuses(eigenvalues):
        job = {"trials": 1, "models": {"m": kernel("linear")}, "grid": {"n": [10, 40], "noise": 1, "ridge": [0, 0.1]}}
        job["data"] = {"source": "spectrum", "eigenvalues": eigenvalues, "test_points": 9}
        return [row["status"] for row in tempered.sweep(job, out=f"{len(eigenvalues)}.h5")]

    assert statuses("exp(-i^2)") == ["ok", "ok", "unresolved", "ok"]
    assert statuses("i <= 20 ? exp(-i) : 0") == ["ok", "ok", "min_norm", "ok"]
