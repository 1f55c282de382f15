"""Label flips, for every method and solver, against fits made from what `replay` writes."""

import h5py
import numpy as np
import oracle
import pytest
import xarray
from product import assert_same_report, kernel
from scipy.spatial.distance import cdist

RATES = [0, 0.1, 0.4]
SOLVERS = ["dense", "ridge_path", "iterative", "extended"]


def blobs(tempered, classes, rows=330, d=3, names=None, name="rows.csv"):
    rng = np.random.default_rng(classes)
    y = np.arange(rows) % classes
    x = rng.standard_normal((classes, d))[y] + 0.7 * rng.standard_normal((rows, d))
    labels = y if names is None else np.array(names)[y]
    lines = [",".join([*(f"x{k}" for k in range(d)), "kind"])]
    lines += [",".join([*map(repr, point.tolist()), str(label)]) for point, label in zip(x, labels, strict=True)]
    (tempered.folder / name).write_text("\n".join(lines) + "\n")
    return x, y


def job_of(model, n=120, noise=RATES, trials=1, noise_draws=5, **data):
    data = {"source": "table", "train": "rows.csv", "task": "classification", "test_points": 80, **data}
    grid = {"n": n, "noise": noise}
    return {"trials": trials, "noise_draws": noise_draws, "data": data, "grid": grid, "models": {"m": model}}


def bayes(classes, p):
    return 4 * p * (1 - p) if classes == 2 else 1 - (1 - p) ** 2 - p**2 / (classes - 1)


def expected_labels(y, p):
    return (1 - 2 * p) * y if y.shape[-1] == 1 else (1 - p) * y + p * (1 - y) / (y.shape[-1] - 1)


def with_outputs(one):
    if one["y_test"].ndim == 1:
        one |= {name: one[name][..., None] for name in ("y", "y_clean", "y_test", "prediction", "prediction_clean")}
    return one


def class_of(outputs):
    return outputs[..., 0] > 0 if outputs.shape[-1] == 1 else outputs.argmax(-1)


def figures(one, p, smoother, own):
    """Of the linear method with these weights at the test and at the training points."""
    mean_labels = expected_labels(one["y_clean"], p)
    deviations = one["y"] - mean_labels[:, None]
    residual = smoother @ mean_labels - expected_labels(one["y_test"], p)
    noise = (np.tensordot(smoother, deviations, 1) ** 2).sum(-1).mean()
    miss = own - np.eye(len(own))
    return residual, {
        "excess": (residual**2).sum(-1).mean() + noise,
        "variance_noise": noise,
        "train_mse": ((miss @ mean_labels) ** 2).sum(-1).mean()
        + (np.tensordot(miss, deviations, 1) ** 2).sum(-1).mean(),
        "error": (class_of(np.tensordot(smoother, one["y"], 1)) != class_of(one["y_test"])[:, None]).mean(),
    }


def ridge_weights(one, ridge):
    gram = np.exp(-cdist(one["x"], one["x"]))
    inverse = np.linalg.inv(gram + ridge * np.eye(len(gram)))
    return np.exp(-cdist(one["x_test"], one["x"])) @ inverse, gram @ inverse


def local_weights(one, weigh):
    weights = [weigh(cdist(one[name], one["x"])) for name in ("x_test", "x")]
    return [w / w.sum(1, keepdims=True) for w in weights]


def quadratic_weights(one):
    def basis(x):
        x = np.column_stack([np.ones(len(x)), x])
        return np.column_stack([x[:, i] * x[:, j] for i in range(4) for j in range(i + 1)])

    inverse = np.linalg.pinv(basis(one["x"]))
    return basis(one["x_test"]) @ inverse, basis(one["x"]) @ inverse


def feature_weights(one):
    test, train = (
        np.maximum(one[name] @ one["weights"][:, :-1].T + one["weights"][:, -1], 0) for name in ("x_test", "x")
    )
    return test @ np.linalg.pinv(train), train @ np.linalg.pinv(train)


METHODS = {
    **{name: (kernel("laplace", solver=name, ridge=0.1), lambda one: ridge_weights(one, 0.1)) for name in SOLVERS},
    "polynomial": ({"method": "polynomial", "degree": 2}, quadratic_weights),
    "knn": ({"method": "knn", "k": 1}, lambda one: local_weights(one, lambda r: 1.0 * (r == r.min(1, keepdims=True)))),
    "smoother": (
        {"method": "nadaraya_watson", "kernel": "laplace"},
        lambda one: local_weights(one, lambda r: np.exp(-r)),
    ),
}


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_and_solver_gives_the_defined_figures(tempered, method, classes):
    model, weights_of = METHODS[method]
    blobs(tempered, classes)
    for row in tempered.sweep(job_of(model), "--group-size", 2, ranks=2):
        p = row["noise"]
        one = with_outputs(tempered.replay(noise=p))
        smoother, own = weights_of(one)
        assert one["prediction"] == pytest.approx(np.tensordot(smoother, one["y"], 1), abs=2e-3)
        assert one["prediction_clean"] == pytest.approx(smoother @ one["y_clean"], abs=2e-3)
        expected = figures(one, p, smoother, own)[1]
        iterated = method in ("ridge_path", "iterative")
        assert row["error"] == pytest.approx(expected.pop("error"), abs=0.003 if iterated else 1e-12)
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=2e-3 if iterated else 1e-8)
        assert row["risk"] == pytest.approx(row["excess"] + bayes(classes, p))


@pytest.mark.parametrize("solver", ["ridge_path", "iterative"])
@pytest.mark.parametrize(("classes", "n"), [(10, 4), (10, 900), (70, 300)])
def test_iterations_serve_many_classes_and_absent_ones(tempered, solver, classes, n):
    blobs(tempered, classes, rows=1000, d=12)
    models = {name: kernel("laplace", bandwidth=5, solver=name) for name in ("dense", solver)}
    rows = tempered.sweep(job_of(None, n, [0, 0.001, 1], noise_draws=2) | {"models": models})
    for exact, row in zip(rows[:3], rows[3:], strict=True):
        assert (row["status"], row["solver"]) == ("ok", solver)
        assert (row["excess"], row["error"]) == (
            pytest.approx(exact["excess"], rel=1e-3),
            pytest.approx(exact["error"], abs=0.013),
        )


@pytest.mark.parametrize("classes", [2, 4])
def test_the_decomposition_is_that_of_the_trials(tempered, classes):
    blobs(tempered, classes)
    row = tempered.sweep(job_of(kernel("laplace"), trials=3))[2]
    ones = [with_outputs(tempered.replay(noise=0.4, trial=trial)) for trial in range(3)]
    residuals, parts = zip(*(figures(one, 0.4, *ridge_weights(one, 0)) for one in ones), strict=True)
    assert row["variance_data"] == pytest.approx(np.var(residuals, axis=0, ddof=1).sum(-1).mean(), rel=1e-5)
    assert row["bias2"] + row["variance_data"] + row["variance_noise"] == pytest.approx(row["excess"], rel=1e-12)
    assert row["error"] == pytest.approx(np.mean([part["error"] for part in parts]))
    assert 0 < row["excess_se"] < row["excess"] / 3
    with xarray.open_dataset(tempered.folder / "job.h5", group="m", engine="h5netcdf") as file:
        stored = file["mean_residual"].sel(noise=0.4, trial=1).squeeze()
        assert stored.dims == (("class",) * (classes > 2) + ("test_point",))
        assert stored.values.T == pytest.approx(residuals[1].squeeze(), abs=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "model", [METHODS[name] for name in (*SOLVERS, "knn", "smoother")], ids=[*SOLVERS, "knn", "nw"]
)
def test_exact_noise_has_no_error(tempered, model, classes):
    blobs(tempered, classes)
    (row,) = tempered.sweep(job_of(model[0], noise=0.3, noise_draws="exact"))
    one = with_outputs(tempered.replay())
    smoother, own = model[1](one)
    residual, miss = figures(one, 0.3, smoother, own)[0], own - np.eye(len(own))
    noise = bayes(classes, 0.3) * (smoother**2).sum(1).mean()
    train = (((miss @ expected_labels(one["y_clean"], 0.3)) ** 2).sum() + bayes(classes, 0.3) * (miss**2).sum()) / 120
    expected = ((residual**2).sum(-1).mean() + noise, noise, train, None)
    assert (row["excess"], row["variance_noise"], row["train_mse"], row["error"]) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_random_features_split_off_their_own_variance(tempered, classes):
    blobs(tempered, classes)
    model = {"method": "random_features", "width": 12}
    (row,) = tempered.sweep(job_of(model, noise=0.2))
    one = with_outputs(tempered.replay())
    expected = figures(one, 0.2, *feature_weights(one))[1]
    assert row["error"] == pytest.approx(expected["error"])
    assert tempered.csv("report", "job.h5", "--per-trial")[0]["excess"] == pytest.approx(expected["excess"])
    single, several = (
        tempered.sweep(job_of(model | {"init_draws": draws}, trials=300), out=f"{draws}.h5") for draws in (1, 4)
    )
    for a, b in zip(single, several, strict=True):
        assert b["bias2"] + b["variance_data"] + b["variance_noise"] + b["variance_init"] == pytest.approx(b["excess"])
        assert (a["bias2"], a["error"]) == pytest.approx((b["bias2"], b["error"]), rel=0.06)
        assert a["variance_noise"] == pytest.approx(b["variance_noise"] + b["variance_init"], rel=0.1)


def test_flips_are_nested_and_go_evenly_to_the_other_classes(tempered):
    blobs(tempered, 4, rows=1080)
    tempered.sweep(job_of({"method": "knn"}, 1000, [0.1, 0.3, 1], noise_draws=40))
    ones = [tempered.replay(noise=p) for p in (0.1, 0.3, 1)]
    clean, (few, more, every) = ones[0]["y_clean"].argmax(1)[:, None], (one["y"].argmax(2) for one in ones)
    assert [(y != clean).mean() for y in (few, more, every)] == pytest.approx([0.1, 0.3, 1], abs=0.007)
    assert np.array_equal(few[few != clean], more[few != clean])
    for own in range(4):
        shares = np.bincount(every[clean[:, 0] == own].ravel(), minlength=4) / (40 * (clean == own).sum())
        assert shares == pytest.approx((np.arange(4) != own) / 3, abs=0.02)


def test_flip_rates_can_be_added_and_shards_merged(tempered):
    blobs(tempered, 3)
    job = job_of(kernel("laplace"), [20, 50], [0.3], trials=3)
    narrow = tempered.sweep(job)
    wide = job_of(kernel("laplace"), [20, 50], [0, 0.1, 0.3, 0.5], trials=3)
    tempered.call("run", tempered.write(wide), "-o", "whole.h5")
    expected = tempered.csv("report", "whole.h5")
    assert_same_report([row for row in expected if row["noise"] == 0.3], narrow)
    for shard in range(2):
        tempered.call("run", "job.yaml", "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    tempered.call("merge", "0.h5", "1.h5", "-o", "both.h5")
    assert_same_report(tempered.csv("report", "both.h5"), expected)
    tempered.call("run", "job.yaml", "--shard", "0/4", "-o", "some.h5")
    tempered.call("merge", "job.h5", "some.h5", "-o", "grown.h5", "--partial")
    assert_same_report([row for row in tempered.csv("report", "grown.h5") if row["noise"] == 0.3], narrow)
    assert_same_report(tempered.sweep(wide), expected)


def synthetic(models, target="x1", d=3, n=200, noise=0.2, trials=4, test_points=500):
    data = {"source": "sphere", "target": target, "task": "classification", "test_points": test_points}
    return {"trials": trials, "data": data, "grid": {"d": d, "n": n, "noise": noise}, "models": models}


def test_a_synthetic_target_gives_its_sign(tempered):
    tempered.sweep(synthetic({"m": kernel("laplace")}, "x1 * x2"))
    one = tempered.replay()
    assert np.array_equal(one["y_test"], np.sign(one["x_test"][:, 0] * one["x_test"][:, 1]))
    for setting, cause in [("data.target=0", "0 has none"), ("grid.noise=[0.5, 20]", "from 0 to 1, not 20")]:
        assert cause in tempered.refusal("plan", "job.yaml", "--set", setting)


def test_an_ill_conditioned_classifier_gets_its_true_error(tempered):
    (row,) = tempered.sweep(synthetic({"m": kernel("gaussian")}, "1", d=2, n=40, trials=1, test_points=30))
    one = tempered.replay()
    predictions = oracle.smoother(oracle.widened(one, 600, on_sphere=True), 0, kernel="gaussian") @ one["y"]
    assert (row["solver"], row["error"]) == ("extended", pytest.approx((predictions < 0).mean()))
    with h5py.File(tempered.folder / "job.h5") as file:
        assert file["m/error_clean"][()].item() == 0


def test_the_error_is_absent_where_predictions_underflow(tempered):
    models = {"m": kernel("gaussian", bandwidth=[0.001, 0.02]), "nn": {"method": "knn"}}
    lost, narrow, nearest = tempered.sweep(synthetic(models, n=100))
    assert (lost["status"], lost["error"], "underflow" in lost["note"]) == ("ok", None, True)
    assert narrow["error"] == pytest.approx(nearest["error"], abs=0.005)


def test_verdicts_and_figures_are_of_the_error(tempered):
    models = {
        "one": {"method": "knn"},
        "many": {"method": "knn", "k": "sqrt(n)"},
        "peak": {"method": "random_features", "width": "n"},
    }
    sizes = {"from": 10, "to": 1000, "count": 7, "scale": "log"}
    tempered.sweep(synthetic(models, "1", d=30, n=sizes, noise=[0.2, 0.5], trials=8))
    rows = tempered.csv("verdict", "job.h5")
    assert [row["measured"] for row in rows[::2]] == ["tempered", "benign", "catastrophic"]
    assert rows[0]["limit_low"] < 0.2 < rows[0]["limit_high"] < 0.3
    assert {(row["measured"], row["quantity"]) for row in rows[1::2]} == {("inconclusive", "error_from_noise")}
    tempered.call(
        "plot", "job.h5", "--kind", "noise-profile", "--model", "one", "--n", 1000, "-o", "a.svg", "--script", "a.gp"
    )
    script = (tempered.folder / "a.gp").read_text()
    assert "clean test error" in script
    points = np.array([line.split()[:2] for line in script.split("theory\n")[1].splitlines()[:2]], float)
    assert points == pytest.approx(np.array([[0.2, 0.2], [0.5, 0.5]]), abs=0.02)


def test_the_theory_covers_two_classes(tempered):
    rows = tempered.sweep(
        synthetic({"m": kernel("laplace")}, d=15, n=100, noise=[0, 0.2, 0.5], trials=30, test_points=3000)
    )
    assert [row["theory"] for row in rows] == pytest.approx([row["excess"] for row in rows], rel=0.1)
    blobs(tempered, 3)
    assert tempered.sweep(job_of(kernel("laplace"), n=20), out="three.h5")[0]["theory"] is None


def test_labels_may_be_names_in_any_format(tempered):
    x, y = blobs(tempered, 3)
    job = job_of({"method": "knn"}, label="kind")
    expected = tempered.sweep(job)
    before = tempered.seconds()
    for names in (["cat", "dog", "sea lion"], [-1, 2.5, 10]):
        blobs(tempered, 3, names=names)
        assert_same_report(tempered.sweep(job), expected)
    words = np.array([b"a", b"bb", b"ccc"])[y]
    for labels in (words, words.astype(h5py.string_dtype()), None):
        with h5py.File(tempered.folder / "rows.csv", "w") as file:
            if labels is None:
                file["rows"] = np.rec.fromarrays([*x.T, words], names="a,b,c,kind")
            else:
                file["x"], file["kind"] = x, labels
        assert_same_report(tempered.sweep(job), expected)
    blobs(tempered, 3, names=["z", "-", "None"])
    assert_same_report(tempered.sweep(job, "--set", "data.classes=[z, '-', None]"), expected)
    assert tempered.seconds() == before


@pytest.mark.parametrize(
    ("names", "data", "cause"),
    [
        (["cat", "dog", ""], {}, "rows.csv:4: a label is empty"),
        (["cat", "dog", "NA"], {}, "rows.csv:4: the label 'NA' looks missing"),
        (["cat", "dog", "Dog"], {}, "differ only in case"),
        (["cat", "dog", "Dog"], {"classes": ["cat", "dog"]}, "rows.csv:4: the label 'Dog' differs only in case"),
        (["cat", "dog"] * 549 + ["dog."], {}, "rows.csv:1100: only one row has the label 'dog.'"),
        ([0, 1, "1O"], {}, "rows.csv:4: the label '1O' is a word among numbers"),
        (np.arange(900) / 7, {}, "do not look like classes"),
        (["cat", "cat", "cat"], {}, "classification needs two"),
        (["cat", "dog", "kind"], {}, "is also a label"),
        (["cat", "dog", "cat"], {"test": "test.csv"}, "test.csv:4: no training row has the label 'emu'"),
        (["cat", "dog", "emu"], {"task": "regression"}, "set data.task: classification"),
        ([0, 1, 2], {"task": "regression", "classes": [0, 1]}, "need data.task: classification"),
        (np.arange(1001) / 7, {}, "more than 1000 different labels"),
    ],
)
def test_doubtful_labels_are_refused(tempered, names, data, cause):
    blobs(tempered, len(names), rows=1100, names=names)
    blobs(tempered, 3, names=["cat", "dog", "emu"], name="test.csv")
    assert cause in tempered.refusal("plan", tempered.write(job_of({"method": "knn"}, **data)))


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize(("d", "near"), [(12, 1), (40, 1), (12, 1e-7)])
def test_single_precision_serves_many_columns_or_hands_over(tempered, d, near, ranks):
    x, y = blobs(tempered, 10, rows=3300, d=d)
    x[1::30] = x[::30] + near * (x[1::30] - x[::30])
    np.savetxt(tempered.folder / "rows.csv", np.column_stack([1e4 + x, y]), delimiter=",")
    models = {name: kernel("laplace", bandwidth=3, solver=name) for name in ("auto", "dense")}
    job = job_of(None, [500, 3000], noise_draws=16, test_points=300) | {"models": models}
    tempered.sweep(job, "--group-size", ranks, ranks=ranks)
    rows = tempered.csv("report", "job.h5", "--per-trial")
    assert [row["precision"] for row in rows[5::6]] == ["mixed" if near == 1 else "double", "double"]
    for row, exact in zip(rows[:6], rows[6:], strict=True):
        assert row["excess"] == pytest.approx(exact["excess"], rel=max(row["error_estimate"], 1e-9))
        assert row["error"] == pytest.approx(exact["error"], abs=5e-4)


def test_predictions_that_underflow_in_single_precision_are_made_in_double(tempered):
    models = {name: kernel("laplace", bandwidth=0.005, solver=name) for name in ("auto", "dense")}
    rows = tempered.sweep(synthetic(models, d=10, n=3000, noise=[0.1, 0.2, 0.3], trials=1, test_points=100))
    assert [row["error"] for row in rows[:3]] == pytest.approx([row["error"] + 0 for row in rows[3:]], abs=1e-3)


def test_repeated_rows_of_two_classes_tie_whatever_the_solver(tempered):
    rng = np.random.default_rng(0)
    np.savetxt(tempered.folder / "rows.csv", rng.integers(0, [4, 4, 4, 4, 2], (900, 5)), delimiter=",")
    models = {name: kernel("laplace", solver=name) for name in SOLVERS}
    errors = np.reshape(
        [row["error"] for row in tempered.sweep(job_of(None, 600, test_points=300) | {"models": models})], (4, 3)
    )
    assert errors == pytest.approx(np.tile(errors[0], (4, 1)), rel=2e-3)


def test_the_prediction_leaves_out_the_target_as_the_verdict_does(tempered):
    tempered.sweep(synthetic({"m": kernel("linear"), "w": {"method": "nadaraya_watson", "exponent": [2, 3]}}, n=20))
    rows = tempered.csv("verdict", "job.h5")
    assert [(row["predicted"], row["exponent"]) for row in rows] == [
        ("benign", None),
        ("inconclusive", 2),
        ("inconclusive", 3),
    ]
