"""k-NN and Nadaraya-Watson."""

import h5py
import numpy as np
import pytest
from product import assert_same_report, sphere_job, table_job
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor


def knn(k):
    return {"method": "knn", "k": k}


def smoother(**params):
    return {"method": "nadaraya_watson", **params}


def save(tempered, name, x, y):
    with h5py.File(tempered.folder / name, "w") as file:
        file["rows"] = np.column_stack([x, y])


def own_files(tempered, x, y, x_test, model, n=None, **data):
    save(tempered, "train.h5", x, y)
    save(tempered, "test.h5", x_test, np.resize(y, len(x_test)))
    return table_job(n or len(x), model, train="train.h5", test="test.h5", **data) | {"noise_draws": 3}


def test_the_variance_of_k_neighbours_is_one_over_k(tempered):
    job = sphere_job({"m": knn([1, 4, "log(n)"])}, "0", 2000, noise_draws=32, n=[3000, 20000], noise=2, ridge=[0, 1])
    rows = tempered.sweep(job)
    assert [(row["k"], row["ridge"]) for row in rows] == [(k, None) for k in (1, 4, 8, 1, 4, 10)]
    for row, exact in zip(rows, tempered.sweep(job | {"noise_draws": "exact"}, out="exact.h5"), strict=True):
        expected = 4 / row["k"], 4 - 4 / row["k"]
        assert (row["variance_noise"], row["train_mse"]) == pytest.approx(expected, rel=0.03)
        assert (exact["variance_noise"], exact["train_mse"]) == pytest.approx(expected, rel=1e-12)


def test_the_errors_of_few_neighbours_have_their_closed_forms(tempered):
    job = sphere_job({"m": knn([1, 2, 3])}, "1", 3000, noise_draws=32, n=20000, noise=[0, 0.1, 0.3])
    for row in tempered.sweep(job, "--set", "data.task=classification"):
        p = row["noise"]
        assert row["error"] == pytest.approx(3 * p**2 - 2 * p**3 if row["k"] == 3 else p, abs=0.003)


def test_singular_weights_have_their_known_variances(tempered):
    models = {"m": smoother(exponent=[3, 4, 8]), "default": smoother()}
    rows = tempered.sweep(sphere_job(models, "0", 4000, noise_draws="exact", d=3, n=4000, noise=1))
    assert [row["variance_noise"] for row in rows] == pytest.approx([0.337, 0.498, 0.752, 0.10], abs=0.008)
    assert {row["train_mse"] for row in rows} == {0}


@pytest.mark.parametrize(
    ("d", "n", "k"), [(1, 3000, 5), (2, 40000, 1), (5, 20000, 70), (12, 3000, 9), (33, 2500, 4), (300, 1500, 1200)]
)
def test_predictions_are_those_of_scikit_learn(tempered, d, n, k):
    job = sphere_job({"m": knn(k)}, "x1^2", 700, 1, d=d, n=n, noise=0.5)
    (row,) = tempered.sweep(job, "--set", "data.source=gaussian")
    one = tempered.replay()
    for name, labels in (("prediction", "y"), ("prediction_clean", "y_clean")):
        fit = KNeighborsRegressor(k).fit(one["x"], one[labels])
        assert one[name] == pytest.approx(fit.predict(one["x_test"]), abs=1e-12)
    noise = one["y"] - one["y_clean"][:, None]
    misses = [
        KNeighborsRegressor(k).fit(one["x"], y).predict(one["x"][:1000]) - y[:1000] for y in (one["y_clean"], noise)
    ]
    assert row["train_mse"] == pytest.approx(sum((miss**2).mean() for miss in misses), rel=1e-9)


def test_classes_are_those_of_scikit_learn(tempered):
    job = sphere_job({"m": knn(5)}, "x1 * x2", 500, 1, n=2000, noise=0.3)
    (row,) = tempered.sweep(job, "--set", "data.task=classification")
    one = tempered.replay()
    classes = KNeighborsClassifier(5).fit(one["x"], one["y"]).predict(one["x_test"])
    assert np.array_equal(np.sign(one["prediction"]), classes)
    assert row["error"] == pytest.approx((classes != one["y_test"][:, None]).mean())


def awkward_points(rng, count, d, kind):
    x = rng.standard_normal((count, d))
    return {
        "lattice": lambda: rng.integers(0, 3, (count, d)) * 1.0,
        "far": lambda: 1e9 + x,
        "tiny": lambda: x * 2.0**-700,
        "huge": lambda: x * 2.0**700,
        "clusters": lambda: rng.integers(0, 2, (count, 1)) * 1e7 + x * 1e-3,
        "outliers": lambda: x * np.where(rng.random((count, 1)) < 0.02, 1e40, 1),
        "same": lambda: np.ones((count, d)),
    }[kind]()


@pytest.mark.parametrize("kind", ["lattice", "far", "tiny", "huge", "clusters", "outliers", "same"])
@pytest.mark.parametrize("d", [3, 40])
def test_neighbours_are_exact_on_awkward_data_with_any_ranks(tempered, kind, d):
    rng = np.random.default_rng(d)
    x, x_test, k = awkward_points(rng, 1500, d, kind), awkward_points(rng, 150, d, kind), int(rng.integers(2, 30))
    x_test = x_test[np.abs(x_test).max(1) < 1e20] if kind == "outliers" else x_test
    job = own_files(tempered, x, rng.standard_normal(1500), x_test, knn([1, k]), n=[40, 1500])
    assert_same_report(tempered.sweep(job, "--group-size", 3, ranks=3, out="three.h5"), tempered.sweep(job))
    one = tempered.replay("--at", f"k={k}", n=1500, noise=0)
    scale = {"tiny": 2.0**700, "huge": 2.0**-700}.get(kind, 1)
    order = np.argsort(cdist(one["x_test"] * scale, one["x"] * scale), axis=1, kind="stable")
    assert one["prediction_clean"] == pytest.approx(one["y_clean"][order[:, :k]].mean(1), abs=1e-12)


def test_ties_favour_no_label(tempered):
    """Each test point lies midway, up to rounding, between a point of each class."""
    x = np.arange(200)[:, None] * 0.1
    job = own_files(tempered, x, np.arange(200) % 2, x[::2] + 0.05, knn([1, 2]), task="classification")
    save(tempered, "test.h5", x[::2] + 0.05, np.zeros(100))
    nearest, both = tempered.sweep(job | {"trials": 100}, "--set", "grid.noise=0")
    assert (nearest["error"], both["error"]) == (pytest.approx(0.5, abs=0.02), pytest.approx(0.5))
    job = own_files(tempered, np.zeros((3, 1)), np.arange(3), np.ones((1, 1)), knn(3), task="classification")
    assert tempered.sweep(job, "--set", "grid.noise=0", out="three.h5")[0]["error"] == pytest.approx(2 / 3)


WEIGHTS = {
    "power": ({"exponent": 2.5}, lambda r: -2.5 * np.log(r)),
    "steep": ({"exponent": 3000}, lambda r: -3000 * np.log(r)),
    "gaussian": ({"kernel": "gaussian", "bandwidth": 0.4}, lambda r: -(r**2) / 0.32),
    "underflowing": ({"kernel": "gaussian", "bandwidth": 1e-3}, lambda r: -(r**2) / 2e-6),
    "laplace": ({"kernel": "laplace", "bandwidth": "1 / n"}, lambda r: -900 * r),
    "matern": ({"kernel": "matern", "bandwidth": 1e-3}, lambda r: np.log1p(3**0.5 * 1e3 * r) - 3**0.5 * 1e3 * r),
    "formula": ({"kernel": "formula", "formula": "1 / (1 + r)"}, lambda r: -np.log1p(r)),
}


@pytest.mark.parametrize("d", [3, 50])
@pytest.mark.parametrize("name", WEIGHTS)
def test_weighted_means_are_right_however_small_the_weights(tempered, name, d):
    params, logarithm = WEIGHTS[name]
    job = sphere_job({"m": smoother(**params)}, "x1", 130, 2, 3 if d == 3 else 60, d=d, n=[30, 900], noise=0.5)
    assert_same_report(tempered.sweep(job, "--group-size", 3, ranks=3, out="three.h5"), tempered.sweep(job), 1e-6)
    one = tempered.replay(n=900)
    assert one["prediction"] == pytest.approx(
        softmax(logarithm(cdist(one["x_test"], one["x"])), 1) @ one["y"], abs=1e-7
    )


@pytest.mark.parametrize("model", [smoother(exponent=3), smoother(kernel="formula", formula="r^-3")])
@pytest.mark.parametrize("d", [1, 40])
def test_a_test_point_on_training_points_gets_their_mean(tempered, model, d):
    x = np.array([[0.1], [0.1], [1.3]]) * np.ones(d)
    rows = tempered.sweep(own_files(tempered, x, np.array([0, 2, 5]), x[1:], model) | {"noise_draws": "exact"})
    assert tempered.replay(noise=0)["prediction_clean"].tolist() == [1, 5]
    assert [row["train_mse"] for row in rows] == pytest.approx([2 / 3, 1])
    assert rows[1]["variance_noise"] == pytest.approx(0.75)


@pytest.mark.parametrize("params", [{"kernel": "linear"}, {"kernel": "formula", "formula": "r < 0.01"}])
def test_weights_that_make_no_mean_leave_no_figures(tempered, params):
    for row in tempered.sweep(sphere_job({"m": smoother(**params)})):
        assert (row["status"], row["excess"], "weights are negative, or all 0" in row["note"]) == (
            "unresolved",
            None,
            True,
        )


@pytest.mark.parametrize(("n", "k", "test_points"), [(4000000, 1000, 20), (30000, 40, 30000)])
def test_a_group_agrees_with_one_rank_when_its_messages_are_long(tempered, n, k, test_points):
    """The first divides the training points, and the second the test points."""
    job = sphere_job({"m": knn(k)}, "x1", test_points, 1, 2, d=3, n=n, noise=1)
    assert_same_report(tempered.sweep(job, "--group-size", 3, ranks=3, out="three.h5"), tempered.sweep(job, ranks=1))


def test_more_ranks_than_queries_and_points(tempered):
    job = sphere_job({"a": knn(1), "b": smoother()}, test_points=1, n=[1, 2])
    assert_same_report(tempered.sweep(job, "--group-size", 4, ranks=4, out="four.h5"), tempered.sweep(job))


def test_a_local_job_can_grow(tempered):
    tempered.sweep(sphere_job({"m": knn(3), "w": smoother()}))
    before, job = tempered.seconds(), sphere_job({"m": knn([1, 3]), "w": smoother()}, n=[10, 20, 40])
    assert_same_report(tempered.sweep(job), tempered.sweep(job, out="fresh.h5"))
    assert before[("w", 4, 40, 0.5, None, 1, 2)] == tempered.seconds()[("w", 4, 40, 0.5, None, 1, 2)]
    assert "its exponent is not set" in tempered.refusal("run", "job.yaml", "--set", "models.w.exponent=2")
    with h5py.File(tempered.folder / "job.h5") as file:
        assert [dimension.keys()[0] for dimension in file["m/excess"].dims] == ["d", "n", "noise", "k", "trial"]


def test_impossible_settings_are_refused(tempered):
    for model, cause in [(knn(11), "k = 11, but only n = 10"), (knn(1) | {"ridge": 1}, "unknown key 'ridge'")]:
        assert cause in tempered.refusal("plan", tempered.write(sphere_job({"m": model})))
    job = own_files(tempered, np.eye(3), np.ones(3), np.eye(3), smoother())
    assert "needs an exponent or a kernel" in tempered.refusal("plan", tempered.write(job))
