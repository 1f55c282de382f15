"""The decomposition, its standard error, and the forms that it is printed in."""

import numpy as np
import pytest
import xarray
from product import kernel, sphere_job


def test_decomposition_agrees_with_one_made_from_replays(tempered):
    trials = 5
    rows = tempered.sweep(sphere_job(target="x1 * x2", trials=trials, noise_draws=11, ridge=0.2))
    ones = [tempered.replay(n=40, noise=0.5, trial=trial) for trial in range(trials)]
    clean = np.array([one["prediction_clean"] for one in ones])
    noise = np.array([np.mean((one["prediction"].T - one["prediction_clean"]) ** 2, axis=0) for one in ones])
    loss = (clean - ones[0]["y_test"]) ** 2 + noise
    variance_data = clean.var(axis=0, ddof=1).mean()
    interaction = np.sum((loss - loss.mean(0) - loss.mean(1)[:, None] + loss.mean()) ** 2) / (trials - 1) / 49
    expected = {
        "risk": loss.mean() + 0.25,
        "excess": loss.mean(),
        "excess_median": np.median(loss.mean(axis=1)),
        "excess_se": np.sqrt(
            loss.mean(1).var(ddof=1) / trials + (loss.mean(0).var(ddof=1) - interaction / trials) / 50
        ),
        "bias2": np.mean((clean.mean(axis=0) - ones[0]["y_test"]) ** 2) - variance_data / trials,
        "variance_data": variance_data,
        "variance_noise": noise.mean(),
    }
    assert {name: rows[-1][name] for name in expected} == pytest.approx(expected, rel=1e-6)
    for row in rows:
        assert row["bias2"] + row["variance"] == pytest.approx(row["excess"], rel=1e-14)
        assert row["variance_data"] + row["variance_noise"] == row["variance"]


def test_the_interval_covers_the_long_run_mean(tempered):
    job = sphere_job(target="x1 * x2", trials=16, test_points=100, d=5, n=20, noise=[0, 1])
    cells = [tempered.sweep({**job, "seed": seed}, out=f"{seed}.h5") for seed in range(200)]
    for level in range(2):
        excess, error = (np.array([rows[level][name] for rows in cells]) for name in ("excess", "excess_se"))
        assert np.mean(np.abs(excess - excess.mean()) <= 1.96 * error) >= 0.9
        assert np.sqrt(np.mean(error**2)) == pytest.approx(excess.std(ddof=1), rel=0.15)


def test_one_trial_has_no_split(tempered):
    cell = tempered.sweep(sphere_job(trials=1))[-1]
    assert [cell[name] for name in ("bias2", "variance", "variance_data", "excess_se")] == [None] * 4
    assert cell["excess"] > cell["variance_noise"] > 0


def test_labels_beyond_single_precision_lose_the_split_and_nothing_else(tempered):
    plain = tempered.sweep(sphere_job(noise=0), out="plain.h5")[0]
    for scale in (1e-50, 1e50):
        cell = tempered.sweep(sphere_job(target=f"{scale} * x1", noise=0), out=f"{scale}.h5")[0]
        assert cell["excess"] == pytest.approx(plain["excess"] * scale**2, rel=1e-9, abs=0)
        assert cell["bias2"] is None


def test_one_failed_trial_empties_its_cell(tempered):
    job = sphere_job(
        {"m": kernel("gaussian", solver="dense")}, trials=20, d=2, n={"from": 10, "to": 20, "count": 11}, noise=1
    )
    cells = tempered.sweep(job)
    trials = tempered.csv("report", "job.h5", "--per-trial")
    mixed = [cell for cell in cells if {t["status"] for t in trials if t["n"] == cell["n"]} == {"ok", "unresolved"}]
    assert mixed
    assert {(cell["status"], cell["excess"]) for cell in mixed} == {("unresolved", None)}
    (status,) = tempered.csv("status", "job.h5")
    assert status["unresolved"] == sum(cell["status"] == "unresolved" for cell in cells) == 11 - status["done"]


AXES = {
    "widths": kernel("laplace", bandwidth=[0.5, 1, 2]),
    "narrowing": kernel("gaussian", bandwidth="n^(-1/4)", ridge=[0.1, "1e-3 * n"]),
    "deep": kernel("relu_ntk", depth=["log(n)", 1]),
}


def test_lists_and_formulas_become_columns(tempered):
    rows = tempered.sweep(sphere_job(AXES, n=[16, 81], noise=1))
    assert list(rows[0]) == [
        *"model d n noise ridge bandwidth depth trials risk excess excess_se excess_median bias2 variance".split(),
        *"variance_data variance_noise train_mse error theory solver status best_ridge overfitting_cost".split(),
        *("variance_init", "note"),
    ]
    seen = [(row["model"], row["ridge"], row["bandwidth"], row["depth"]) for row in rows if row["n"] == 81]
    assert seen == [
        *[("widths", 0, width, None) for width in (0.5, 1, 2)],
        *[("narrowing", pytest.approx(ridge), pytest.approx(1 / 3), None) for ridge in (0.1, 0.081)],
        *[("deep", 0, None, depth) for depth in (1, 4)],
    ]
    fixed = {"m": kernel("gaussian", bandwidth="1/3", ridge=0.081)}
    (alone,) = tempered.sweep(sphere_job(fixed, n=81, noise=1), out="alone.h5")
    assert rows[9]["excess"] == pytest.approx(alone["excess"], rel=1e-9)
    tempered.replay("--at", "bandwidth=1/2", model="widths", n=16)
    by_text = tempered.replay(model="narrowing", n=81, ridge="1e-3*n")
    assert np.array_equal(by_text["prediction"], tempered.replay(model="narrowing", n=81, ridge=0.081)["prediction"])


def test_xarray_sees_named_axes(tempered):
    tempered.sweep(sphere_job(AXES, d=[3, 4]))
    trials = tempered.csv("report", "job.h5", "--per-trial")

    def group(name):
        return xarray.load_dataset(tempered.folder / "job.h5", group=name, engine="h5netcdf")

    widths = group("widths")
    assert widths["excess"].dims == ("d", "n", "noise", "ridge", "bandwidth", "trial")
    assert widths["mean_residual"].dims == ("d", "n", "ridge", "bandwidth", "trial", "test_point")
    for row in (row for row in trials if row["model"] == "widths"):
        assert widths["excess"].sel({axis: row[axis] for axis in widths["excess"].dims}) == row["excess"]
    assert group("narrowing")["ridge_value"].sel(d=3, n=40, ridge="1e-3 * n") == pytest.approx(0.04)
    assert list(group("deep")["depth"]) == ["1", "log(n)"]


def test_arrays_that_are_zero_throughout_are_not_stored(tempered):
    tempered.sweep(sphere_job(target=0))
    tempered.sweep(sphere_job(noise=0), out="clean.h5")
    for name, kept in (("job.h5", "noise_gain"), ("clean.h5", "mean_residual")):
        stored = xarray.load_dataset(tempered.folder / name, group="m", engine="h5netcdf")
        assert {"noise_gain", "mean_residual"} & set(stored) == {kept}


def test_the_best_ridge_and_the_cost_of_overfitting(tempered):
    models = {"m": kernel("gaussian", bandwidth=[0.5, 1], solver="dense"), "one": kernel("laplace", ridge=0)}
    rows = tempered.sweep(sphere_job(models, d=3, n=[20, 400], noise=[0.1, 1], ridge=[0, 0.01, 1, 100]))
    groups = {}
    for row in rows:
        groups.setdefault((row["model"], row["n"], row["noise"], row["bandwidth"]), []).append(row)
    for group in groups.values():
        best = min((row for row in group if row["risk"]), key=lambda row: row["risk"])
        expected = best["ridge"], group[0]["risk"] and pytest.approx(group[0]["risk"] / best["risk"])
        for row in group:
            assert (row["best_ridge"], row["overfitting_cost"]) == (expected if len(group) > 1 else (None, None))
    assert {row["best_ridge"] for row in rows} == {0.01, 1, None}
    assert any(row["status"] == "unresolved" for row in rows)


def test_the_aligned_table_has_the_figures_without_empty_columns(tempered):
    rows = tempered.sweep(sphere_job())
    header, *lines = (line.split() for line in tempered.call("report", "job.h5").stdout.splitlines())
    assert header == [name for name, value in rows[0].items() if value is not None]
    for name in ("excess", "theory"):
        assert [float(line[header.index(name)]) for line in lines] == pytest.approx(
            [row[name] for row in rows], rel=1e-3
        )
