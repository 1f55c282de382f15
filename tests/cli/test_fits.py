"""The numbers, against answers that were found without the program."""

import csv
import random

import numpy as np
import oracle
import pytest
from product import FIGURES, ROOT, kernel, sphere_job, table_job
from sklearn.datasets import load_diabetes
from sklearn.kernel_ridge import KernelRidge

FITS = ROOT / "tests/data/fits"
REFERENCE = list(csv.DictReader((FITS / "expected.csv").read_text().splitlines()))


def reference_job(row, **model):
    params = {key: float(row[key]) for key in ("bandwidth", "depth") if row[key]}
    files = {part: str(FITS / f"{row['data']}-{part}.csv") for part in ("train", "test")}
    return table_job(int(row["n"]), kernel(row["kernel"], **params, **model), row["ridge"], label="y", **files)


@pytest.mark.parametrize("vector", ["best", "avx2", "portable"])
@pytest.mark.parametrize("row", [row for row in REFERENCE if not row["data"].startswith("sphere3")])
def test_well_conditioned_reference_rows(tempered, row, vector):
    clean, noisy = tempered.sweep(reference_job(row, solver="dense"), environment={"TEMPERED_VECTOR": vector})
    assert clean["excess"] == pytest.approx(float(row["excess_without_noise"]), rel=1e-8)
    assert noisy["variance_noise"] == pytest.approx(float(row["noise_gain"]), rel=1e-8)
    assert noisy["risk"] == pytest.approx(1 + float(row["excess_without_noise"]) + float(row["noise_gain"]), rel=1e-8)


@pytest.mark.parametrize("row", REFERENCE)
def test_every_reference_row_with_default_settings(tempered, row):
    clean, noisy = tempered.sweep({**reference_job(row), "trials": 6})
    assert (clean["status"], noisy["status"]) == ("ok", "ok")
    assert clean["excess"] == pytest.approx(float(row["excess_without_noise"]), rel=1e-3, abs=0)
    assert noisy["variance_noise"] == pytest.approx(float(row["noise_gain"]), rel=1e-3)


@pytest.mark.parametrize("row", [row for row in REFERENCE if row["data"].startswith("sphere3")])
def test_rows_beyond_double_precision_are_unresolved_by_dense_in_any_order(tempered, row):
    for cell in tempered.sweep({**reference_job(row, solver="dense"), "trials": 40}):
        assert (cell["status"], cell["note"]) == (
            "unresolved",
            "this solver cannot meet the tolerance; try solver: auto",
        )
        assert [cell[name] for name in FIGURES] == [None] * len(FIGURES)
    assert {trial["status"] for trial in tempered.csv("report", "job.h5", "--per-trial")} == {"unresolved"}


@pytest.mark.parametrize(("source", "d"), [("cube", 3), ("gaussian", 45)])
@pytest.mark.parametrize(("name", "params"), oracle.KERNELS)
def test_every_kernel_matches_its_definition(tempered, name, params, source, d):
    job = sphere_job({"m": kernel(name, **params)}, "sin(3 * x1) + x2", 21, 1, "exact", d=d, n=[9, 67], ridge=0.05)
    job["data"]["source"] = source
    cell = tempered.sweep(job)[-1]
    one = tempered.replay(n=67, noise=0.5)
    model = {"kernel": name, **params}
    assert one["y_clean"] == pytest.approx(np.sin(3 * one["x"][:, 0]) + one["x"][:, 1])
    assert one["prediction"] == pytest.approx((oracle.smoother(one, 0.05, **model) @ one["y"]).astype(float), abs=1e-8)
    assert cell["excess"] == pytest.approx(oracle.excess(one, 0.05, exact_noise=0.5, **model), rel=1e-8)
    assert cell["train_mse"] == pytest.approx(oracle.train_mse(one, 0.05, exact_noise=0.5, **model), rel=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_figures_at_the_edge_of_double_precision_are_right_or_absent(tempered, seed):
    pick = random.Random(seed).choice
    name, params = pick([("gaussian", {"bandwidth": pick([1, 2, 5])}), ("erf_nngp", {"weight_variance": 0.3})])
    sizes = {"from": 4, "to": 500, "count": 40, "scale": "log"}
    models = {"m": kernel(name, solver="dense", **params)}
    job = sphere_job(models, "abs(x1)", 30, 1, pick([1, 16]), d=pick([2, 3]), n=sizes, noise=1)
    rows = tempered.sweep({**job, "seed": seed})
    resolved = [row for row in rows if row["status"] == "ok"]
    assert rows[0]["status"] == "ok"
    assert rows[-1]["status"] == "unresolved"
    whole = tempered.replay(n=500, status=1)
    assert "prediction" not in whole
    for row in resolved:
        one = oracle.prefix(whole, row["n"])
        assert row["excess"] == pytest.approx(oracle.excess(one, 0, kernel=name, **params), rel=1e-3)


@pytest.mark.parametrize(
    ("formula", "stable", "ridge"),
    [
        ("(1 + r^2 / 2e4)^(-1e4)", "exp(-1e4 * log1p(r^2 / 2e4))", 0),
        ("(1 + r^2 / 200)^(-100)", "exp(-100 * log1p(r^2 / 200))", 0),
        ("(exp(1e-6 * dot) - 1) * 1e6", "expm1(1e-6 * dot) * 1e6", 1e-8),
    ],
)
def test_a_formula_that_loses_digits_is_right_or_absent(tempered, formula, stable, ridge):
    models, sizes = {"m": kernel("formula", formula=formula)}, [3, 20, 40, 50, 60, 70, 80, 90]
    rows = tempered.sweep(sphere_job(models, "x1", 100, 1, "exact", d=3, n=sizes, noise=1, ridge=ridge))
    assert (rows[0]["status"], rows[-1]["status"]) == ("ok", "unresolved")
    assert "formula kernel" in rows[-1]["note"]
    for row in (row for row in rows if row["status"] == "ok"):
        expected = oracle.excess(tempered.replay(n=row["n"]), ridge, exact_noise=1, kernel="formula", formula=stable)
        assert row["excess"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("d", "degree"), [(2, 12), (5, 20)])
def test_an_uneven_diagonal_is_no_reason_to_give_up(tempered, d, degree):
    job = sphere_job({"m": kernel("polynomial", degree=degree)}, trials=1, d=d, n=100, noise=1, ridge=0.1)
    job["data"]["source"] = "gaussian"
    (cell,) = tempered.sweep(job)
    assert cell["excess"] == pytest.approx(
        oracle.excess(tempered.replay(), 0.1, kernel="polynomial", degree=degree), rel=1e-3
    )


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize("solver", ["dense", "auto"])
def test_sizes_below_a_breakdown_keep_their_results(tempered, solver, ranks):
    """Without a bias the kernel has rank 2 on the line, which is a singularity that is not recognised."""
    model = kernel("relu_ntk", bias_variance=0, solver=solver)
    job = sphere_job({"m": model}, trials=30 if solver == "dense" else 1, d=1, n=[1, 3, 20], noise=1)
    job["data"]["source"] = "gaussian"
    tempered.sweep(job, *(["--group-size", ranks] if ranks else []), ranks=ranks)
    for trial in tempered.csv("report", "job.h5", "--per-trial"):
        assert trial["status"] == ("ok" if trial["n"] == 1 else "unresolved")
    assert ("more precision" if solver == "auto" else "solver: auto") in trial["note"]


@pytest.mark.parametrize("name", ["laplace", "relu_ntk"])
def test_close_pairs_far_from_the_origin_in_high_dimension(tempered, name):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((60, 50)) / 7 + np.resize([300, -300], (60, 1))
    x[0] = 0
    table = np.c_[x, rng.standard_normal(60)]
    np.savetxt(tempered.folder / "rows.csv", table, delimiter=",", fmt="%.17g")
    cell = tempered.sweep(table_job(45, kernel(name), 0.01, train="rows.csv", test_points=15) | {"trials": 1})[-1]
    expected = oracle.excess(tempered.replay(noise=1), 0.01, exact_noise=1, kernel=name)
    assert cell["excess"] == pytest.approx(expected, rel=1e-11 if name == "laplace" else 1e-7)


def test_a_label_that_fails_late_empties_only_its_cells(tempered):
    job = sphere_job(target="sqrt(x1 + 0.998)", test_points=2, trials=2, d=200000, n=[1, 2], noise=0)
    job["data"] |= {"source": "cube", "target": "sqrt(x1 + 0.9)"}
    job["grid"]["n"] = [1, 60]
    assert [row["status"] for row in tempered.sweep(job)] == ["ok", "not_finite"]


@pytest.mark.parametrize(
    ("d", "n", "variance"), [(2, 400, 0.668), (3, 400, 0.418), (5, 1000, 0.241), (10, 1000, 0.133), (15, 1000, 0.105)]
)
def test_known_variance_of_ridgeless_laplace(tempered, d, n, variance):
    (cell,) = tempered.sweep(sphere_job(target=0, test_points=2000, trials=8, noise_draws=32, d=d, n=n, noise=2))
    assert cell["variance_noise"] / 4 == pytest.approx(variance, rel=0.03)


def test_diabetes_agrees_with_scikit_learn(tempered):
    diabetes = load_diabetes()
    table, header = np.c_[diabetes.data, diabetes.target], ",".join([*diabetes.feature_names, "target"])
    np.savetxt(tempered.folder / "diabetes.csv", table, delimiter=",", header=header, comments="")
    job = table_job([50, 300], kernel("gaussian", bandwidth=0.3), [0.01, 1], train="diabetes.csv", label="target")
    job["data"]["test_points"] = 100
    assert {row["status"] for row in tempered.sweep(job)} == {"ok"}
    one = tempered.replay(n=300, noise=1, ridge=1, trial=1)
    fit = KernelRidge(alpha=1, kernel="rbf", gamma=1 / (2 * 0.3**2)).fit(one["x"], one["y"])
    assert one["prediction"] == pytest.approx(fit.predict(one["x_test"]), rel=1e-9)
    used = {tuple(row) for row in np.r_[np.c_[one["x"], one["y_clean"]], np.c_[one["x_test"], one["y_test"]]]}
    assert len(used) == 400
    assert used <= {tuple(row) for row in table}
