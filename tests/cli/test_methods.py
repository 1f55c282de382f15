"""Polynomials and random features."""

import random

import h5py
import numpy as np
import oracle
import pytest
from product import assert_same_report, kernel, sphere_job, table_job

BITS = 900


def polynomial(degree, **params):
    return {"method": "polynomial", "degree": degree, **params}


def features(width, activation="relu", **params):
    return {"method": "random_features", "width": width, "activation": activation, **params}


def on(source, job):
    job["data"]["source"] = source
    return job


@pytest.mark.parametrize("draws", [3, "exact"])
@pytest.mark.parametrize("source", ["sphere", "gaussian", "cube"])
@pytest.mark.parametrize(("d", "degree"), [(1, 0), (1, 7), (2, 5), (4, 2)])
def test_polynomials_match_their_definition(tempered, source, d, degree, draws):
    job = sphere_job({"m": polynomial(degree)}, "abs(x1)", 6, 1, draws, d=d, n=[5, 11, 24], noise=1, ridge=[0, 0.3])
    cells = tempered.sweep(on(source, job))
    whole = oracle.widened(tempered.replay(n=24, ridge=0), BITS, source == "sphere")
    definition = oracle.polynomial_kernel(source, d, degree)
    for cell in cells:
        oracle.assert_limit(cell, oracle.prefix(whole, cell["n"]), draws == "exact", kernel=definition)


def test_polynomials_on_a_table_follow_the_box_of_the_training_rows(tempered):
    rng = np.random.default_rng(0)
    rows = np.c_[1e6 + rng.random(50), 1e-3 * rng.standard_normal(50), rng.integers(0, 2, 50), rng.standard_normal(50)]
    np.savetxt(tempered.folder / "rows.csv", rows, delimiter=",", fmt="%.17g")
    job = table_job([7, 40], polynomial(2), train="rows.csv", test_points=8) | {"trials": 1}
    cells = tempered.sweep(job, "--set", "grid.noise=1")
    assert [cell["status"] for cell in cells] == ["ok", "min_norm"]
    for cell in cells:
        one = oracle.widened(tempered.replay(n=cell["n"]), BITS)
        low, high = one["x"].min(axis=0), one["x"].max(axis=0)
        one |= {name: (2 * one[name] - low - high) / (high - low) for name in ("x", "x_test")}
        oracle.assert_limit(cell, one, exact=True, kernel=oracle.polynomial_kernel("cube", 3, 2))


@pytest.mark.parametrize("source", ["cube", "gaussian"])
def test_degree_n_less_1_is_lagranges_interpolation(tempered, source):
    job = sphere_job({"m": polynomial("n - 1")}, "abs(x1)", 40, 1, "exact", d=1, n=[1, 3, 10, 30, 90, 200], noise=1)
    cells = tempered.sweep(on(source, job))
    whole = oracle.widened(tempered.replay(n=200), 200)
    for cell in cells:
        one = oracle.prefix(whole, cell["n"])
        gaps, reach = one["x"] - one["x"].T + np.eye(len(one["x"])), one["x_test"] - one["x"].T
        s = reach.prod(axis=1, keepdims=True) / reach / gaps.prod(axis=1)
        expected = np.mean((s @ one["y_clean"] - one["y_test"]) ** 2 + np.sum(s * s, axis=1))
        assert (cell["excess"], cell["train_mse"]) == (pytest.approx(float(expected), rel=1e-3), 0)
    assert cells[-1]["excess"] > 1e20


@pytest.mark.parametrize("seed", range(12))
def test_random_features_match_their_definition_around_the_peak(tempered, seed):
    pick = random.Random(seed).choice
    activation, source, draws = ["relu", "erf", "fourier"][seed % 3], pick(["sphere", "cube"]), pick([3, "exact"])
    params = {"bandwidth": pick([0.3, 3])} if activation == "fourier" else {"bias_variance": pick([0, 0.1])}
    job = sphere_job({"m": features(24, activation, **params)}, "abs(x1)", 6, 1, draws, d=pick([2, 3, 9]), noise=1)
    job["grid"] |= {"n": [8, 23, 24, 25, 50], "ridge": [0, 1e-3]}
    cells = tempered.sweep(on(source, job) | {"seed": seed})
    whole = oracle.widened(tempered.replay(n=50, ridge=0), 1500, source == "sphere")
    definition = oracle.features_kernel(whole["weights"], activation)
    for cell in cells:
        oracle.assert_limit(cell, oracle.prefix(whole, cell["n"]), draws == "exact", kernel=definition)


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        (features(1e5, "fourier", bandwidth=0.7), kernel("gaussian", bandwidth=0.7)),
        (
            features(1e5, "relu", weight_variance=3, bias_variance=0),
            kernel("relu_nngp", weight_variance=3, bias_variance=0),
        ),
        (features(1e5, "erf", bias_variance=0), kernel("erf_nngp", bias_variance=0)),
    ],
)
def test_wide_features_tend_to_their_kernel(tempered, model, limit):
    wide, exact = tempered.sweep(sphere_job({"wide": model, "limit": limit}, trials=1, n=30, noise=0.5, ridge=0.3))
    assert (wide["excess"], wide["train_mse"]) == pytest.approx((exact["excess"], exact["train_mse"]), rel=0.02)


@pytest.mark.parametrize(
    ("model", "scale"),
    [(features(5, "fourier"), scale) for scale in (1e-20, 1e8, 1e17, 1e40)]
    + [(features(8, bias_variance=0), scale) for scale in (1e-161, 1e-90, 1e40)],
)
def test_features_of_points_on_any_scale(tempered, model, scale):
    rows = np.random.default_rng(0).standard_normal((16, 3)) * [scale, scale, 1]
    np.savetxt(tempered.folder / "rows.csv", rows, delimiter=",", fmt="%.17g")
    job = table_job(12, model, train="rows.csv", test_points=4) | {"trials": 1}
    (cell,) = tempered.sweep(job, "--set", "grid.noise=1")
    one = oracle.widened(tempered.replay(), 16000)
    oracle.assert_limit(cell, one, exact=True, kernel=oracle.features_kernel(one["weights"], model["activation"]))


def test_least_squares_has_its_closed_forms(tempered):
    job = sphere_job({"m": kernel("linear")}, 0, 300, 300, "exact", d=40, n=[10, 25, 55, 160], noise=1)
    for cell in tempered.sweep(on("gaussian", job)):
        n, p = cell["n"], cell["d"]
        assert cell["variance_noise"] == pytest.approx(p / (n - p - 1) if n > p else n / (p - n - 1), rel=0.05)
        assert (cell["status"], cell["train_mse"]) == (("min_norm", pytest.approx(1 - p / n)) if n > p else ("ok", 0))


def test_the_variance_over_a_methods_own_randomness(tempered):
    models = {
        "one": features(12, "fourier"),
        "many": features(12, "fourier", init_draws=6),
        "kernel": kernel("laplace"),
    }
    rows = tempered.sweep(sphere_job(models, "x1 + x2 * x3", 100, 300, n=60, noise=[0, 0.7], ridge=0.1))
    for row in rows:
        parts = row["variance_data"] + row["variance_noise"] + (row["variance_init"] or 0)
        assert (row["variance"], row["excess"]) == pytest.approx((parts, parts + row["bias2"]), rel=1e-13)
        assert (row["variance_init"] is None) == (row["model"] != "many")
    assert rows[2]["variance_noise"] == 0
    tempered.call("plot", "job.h5", "--kind", "bias-variance", "-o", "f.svg")
    assert b"variance from initialisation" in tempered.files()["f.svg"]
    for one, many in zip(rows[:2], rows[2:4], strict=True):
        assert many["variance_init"] > 2 * many["variance_data"] > 0
        assert one["variance_noise"] == pytest.approx(many["variance_noise"] + many["variance_init"], rel=0.1)
        assert one["variance_data"] == pytest.approx(many["variance_data"], abs=0.1 * many["variance_init"])
        assert one["bias2"] == pytest.approx(many["bias2"], rel=0.1)


def test_the_parts_of_the_variance_against_a_simulation(tempered):
    rng = np.random.default_rng(0)
    job = sphere_job({"m": features(6, "fourier")}, "x1", 200, 600, d=3, n=15, noise=1, ridge=0.3) | {"init_draws": 3}
    (cell,) = tempered.sweep(on("cube", job))
    test, x = tempered.replay()["x_test"], rng.uniform(-1, 1, (150, 1, 15, 3))
    w, phase = rng.standard_normal((150, 60, 3, 6)), rng.uniform(0, 2 * np.pi, (150, 60, 1, 6))
    train, seen = np.cos(x @ w + phase) / 3**0.5, np.cos(test[:50] @ w + phase) / 3**0.5
    s = seen @ np.linalg.solve(train.swapaxes(2, 3) @ train + 0.3 * np.eye(6), train.swapaxes(2, 3))
    clean, of_noise = s @ x[..., :1], s.var(axis=1, ddof=1).sum(axis=-1).mean()
    assert cell["variance_init"] == pytest.approx(clean.var(axis=1, ddof=1).mean() + of_noise, rel=0.08)
    assert cell["variance_noise"] == pytest.approx((s**2).sum(axis=-1).mean() - of_noise, rel=0.08)


@pytest.mark.parametrize("solver", ["auto", "extended"])
def test_groups_and_later_runs_give_the_same_figures(tempered, solver):
    models = {"f": features(300, init_draws=2, solver=solver), "p": polynomial(3, solver=solver)}
    job = sphere_job(models, "abs(x1)", 41, 2, "exact", d=11, n=[270, 530], noise=1, ridge=[0, 0.1])
    alone = tempered.sweep(job, ranks=1, out="alone.h5")
    tempered.sweep(job, "--group-size", 3, "--set", "trials=1", "--set", "grid.n=530", ranks=3)
    assert_same_report(tempered.sweep(job, "--group-size", 2, ranks=2), alone, 1e-6)
    assert "its init_draws is 2" in tempered.refusal("run", "job.yaml", "--set", "models.f.init_draws=3")
    with h5py.File(tempered.folder / "job.h5") as file:
        assert (file["f"].attrs["activation"], file["p"].attrs["method"]) == ("relu", "polynomial")


def test_the_peak_is_catastrophic_and_its_mean_unstable(tempered):
    models = {"peak": features("n"), "wide": features("4 * n"), "fourier": features("n", "fourier")}
    sizes = {"from": 8, "to": 256, "count": 11, "scale": "log"}
    rows = tempered.sweep(sphere_job(models, 0, 100, 40, d=30, n=sizes, noise=1))
    last = {row["model"]: row["note"] for row in rows}
    assert (last["peak"], last["wide"]) == ("the mean over trials is unstable; see excess_median", None)
    verdicts = {row["model"]: row["measured"] for row in tempered.csv("verdict", "job.h5")}
    assert (verdicts["peak"], verdicts["fourier"]) == ("catastrophic", "catastrophic")
    for kind in ("curves", "bias-variance", "phase", "spectrum"):
        tempered.call("plot", "job.h5", "--kind", kind, "-o", "f.svg")
    assert "the theory is that of method: kernel" in tempered.call("theory", "job.yaml").stderr


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ({"method": "polynomial"}, "needs the key 'degree'"),
        (polynomial(2, kernel="laplace"), "unknown key 'kernel'"),
        (polynomial(2, init_draws=2), "unknown key 'init_draws'"),
        (polynomial("50 * n"), "features at d = 4, n = 10; the limit is"),
        (features(10, "fourrier"), "did you mean 'fourier'"),
        (features(10, bandwidth=2), "unknown key 'bandwidth'"),
        (features(10, solver="iterative"), "unknown solver 'iterative'"),
        (features(10, init_draws=0), "init_draws must be 1 or more"),
        (kernel("formula", formula="exp(-r)", solver="extended"), "has only double precision"),
    ],
)
def test_impossible_models_are_refused(tempered, model, cause):
    assert cause in tempered.refusal("plan", tempered.write(sphere_job({"m": model})))
