"""Principal components of files, and manifolds for synthetic data."""

import numpy as np
import oracle
import pytest
from product import assert_same_report, kernel, sphere_job, table_job
from sklearn.decomposition import PCA


def write_rows(tempered):
    rng = np.random.default_rng(0)
    rows = 100 + rng.standard_normal((700, 9)) @ rng.standard_normal((9, 9))
    rows[1:300:7, :-1] = rows[:299:7, :-1]
    np.savetxt(tempered.folder / "train.csv", rows[:600], delimiter=",")
    np.savetxt(tempered.folder / "test.csv", rows[600:], delimiter=",")
    return rows[:600, :-1], rows[600:, :-1]


def test_d_keeps_the_principal_components_of_all_training_rows(tempered):
    train, test = write_rows(tempered)
    job = table_job([50, 600], train="train.csv", test="test.csv")
    few = tempered.sweep(job, "--set", "grid.d=3")
    rows = tempered.sweep(job, "--set", "grid.d=[2, 3, 8]", ranks=2)
    assert_same_report(tempered.sweep(job, "--set", "grid.d=3", out="three.h5", ranks=2), few)
    assert_same_report(rows[4:8], few, tolerance=1e-6)
    assert [row["status"] for row in few[2:]] == ["min_norm", "min_norm"]
    axes = PCA(3).fit(train).components_
    axes *= np.sign(axes[range(3), np.abs(axes).argmax(1)])[:, None]
    assert tempered.replay(d=3, n=50, noise=0)["x_test"] == pytest.approx((test - train.mean(0)) @ axes.T, abs=1e-9)
    for row, raw in zip(rows[8:], tempered.sweep(job, out="raw.h5"), strict=True):
        assert (row["excess"], row["theory"]) == pytest.approx((raw["excess"], raw["theory"]), rel=1e-6)
    assert "grid.d is not set" in tempered.refusal("run", "job.yaml", "-o", "raw.h5", "--set", "grid.d=8")
    assert "only 8 inputs" in tempered.refusal("plan", "job.yaml", "--set", "grid.d=9")


def test_components_of_equal_variance_follow_the_inputs(tempered):
    x = np.indices([3] * 5).reshape(5, -1).T * [1, 1, 2, 1, 1]
    turned = x @ np.linalg.qr(np.random.default_rng(0).standard_normal((5, 5)))[0]
    for name, points in (("grid", x), ("turned", turned)):
        np.savetxt(tempered.folder / f"{name}.csv", np.column_stack([points, x[:, 0]]), delimiter=",")
        job, found = table_job(20, train=f"{name}.csv", test=f"{name}.csv"), []
        for order, dimensions in enumerate(([3], [3, 5])):
            tempered.sweep(job, "--set", f"grid.d={dimensions}", out=f"{name}{order}.h5")
            found.append(tempered.replay(source=f"{name}{order}.h5", d=3, noise=0)["x_test"])
        assert found[0] == pytest.approx(found[1], abs=1e-9)
        assert name == "turned" or found[0] == pytest.approx((x - x.mean(0))[:, [2, 0, 1]], abs=1e-9)


def on_manifold(job, **data):
    return job | {"data": job["data"] | data}


def test_a_manifold_gives_the_results_of_its_own_dimension(tempered):
    models = {"m": kernel("laplace"), "w": {"method": "nadaraya_watson"}, "p": {"method": "polynomial", "degree": 2}}
    grid = {"noise_draws": "exact", "target": "x1 * d", "n": 60, "noise": 1}
    tempered.sweep(on_manifold(sphere_job(models, d=20, **grid), manifold_d=5))
    rows = tempered.sweep(on_manifold(sphere_job(models, d=20, **grid), manifold_d=[3, 5]))
    assert [(row["d"], row.pop("manifold_d")) for row in rows] == [(20, 3), (20, 5)] * 3
    plain = tempered.sweep(sphere_job(models, d=[3, 5], **grid), out="plain.h5")
    assert_same_report(rows, [row | {"d": 20} for row in plain])
    assert [row["predicted_limit"] for row in tempered.csv("verdict", "job.h5")[:2]] == pytest.approx([1 / 2, 1 / 4])


@pytest.mark.parametrize("off", [0, 0.05])
def test_replay_gives_the_rotated_points(tempered, off):
    models = {"m": kernel("laplace"), "f": {"method": "random_features", "width": 9}}
    tempered.sweep(on_manifold(sphere_job(models, d=12, n=500, noise=1), manifold_d=3, off_manifold_noise=off))
    one, other = tempered.replay(model="m"), tempered.replay(model="f", trial=1)
    assert np.array_equal(one["x_test"], other["x_test"])
    assert np.abs(one["x"]).mean(0).min() > 0.03
    spreads = np.linalg.svd(np.vstack([one["x"], other["x"]]), compute_uv=False) / 1000**0.5
    assert spreads == pytest.approx([3**-0.5] * 3 + [off] * 9, rel=0.12, abs=1e-12)
    assert one["prediction"] == pytest.approx(
        np.array(oracle.smoother(one, 0, kernel="laplace") @ one["y"], float), abs=5e-3
    )
    test, train = (
        np.maximum(other[x] @ other["weights"][:, :-1].T + other["weights"][:, -1], 0) for x in ("x_test", "x")
    )
    assert other["prediction"] == pytest.approx(test @ np.linalg.pinv(train) @ other["y"], abs=1e-8)


def test_rounding_never_moves_points_off_the_manifold(tempered):
    def variance(d, **data):
        job = sphere_job({"m": kernel("gaussian")}, "0", trials=1, noise_draws="exact", d=d, n=60, noise=1)
        return tempered.sweep(on_manifold(job, **data), out=f"{d}.h5")[0]["variance_noise"]

    assert variance(10, manifold_d=2) == pytest.approx(variance(2), rel=2e-3)
    assert variance(11, manifold_d=2, off_manifold_noise=1e-90) == pytest.approx(variance(2), rel=2e-3)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"manifold_d": [2, 5]}, "manifold_d = 5 is above the grid's d = 4"),
        ({"manifold_d": 2, "target": "x3"}, "target uses x3, but manifold_d = 2"),
        ({"off_manifold_noise": 1}, "needs manifold_d"),
        ({"manifold_d": 2}, "its manifold_d is not set"),
    ],
)
def test_impossible_manifolds_are_refused(tempered, data, cause):
    tempered.sweep(sphere_job())
    assert cause in tempered.refusal("run", tempered.write(on_manifold(sphere_job(), **data)))
