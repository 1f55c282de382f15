"""Beyond double precision, against fits in many more bits whose points lie exactly on the sphere."""

import random

import oracle
import pytest
from product import assert_same_report, kernel, sphere_job

BUILT_IN = [(name, params) for name, params in oracle.KERNELS if name != "formula"]


def smooth_kernel(pick):
    return pick(
        [
            ("gaussian", {"bandwidth": pick([0.5, 1, 2, 5, 30])}),
            ("gaussian", {"bandwidth": pick([1, 10, 300])}),
            (pick(["erf_nngp", "erf_ntk"]), {"weight_variance": pick([0.01, 0.3]), "depth": pick([1, 2])}),
            ("matern", {"nu": pick([1.5, 2.5]), "bandwidth": pick([300, 1e4, 1e6])}),
            ("polynomial", {"degree": 60, "offset": pick([3, 100])}),
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_every_risk_on_both_sides_of_each_edge_is_right(tempered, seed):
    pick = random.Random(seed).choice
    (name, params), d, exact = smooth_kernel(pick), pick([2, 2, 3, 4]), pick([True, False])
    sizes = {"from": 2, "to": 80, "count": 14, "scale": "log"}
    job = sphere_job(
        {"m": kernel(name, **params)}, "abs(x1)", 8, 1, "exact" if exact else 3, d=d, n=sizes, noise=[0, 1]
    )
    rows = tempered.sweep({**job, "seed": seed}, environment={"TEMPERED_VECTOR": pick(["best", "avx2", "portable"])})
    whole = oracle.widened(tempered.replay(n=80, noise=1), 2500, on_sphere=True)
    whole |= {"y_clean": abs(whole["x"][:, 0]), "y_test": abs(whole["x_test"][:, 0])}
    for clean, noisy in zip(rows[::2], rows[1::2], strict=True):
        one = oracle.prefix(whole, clean["n"])
        s = oracle.smoother(one, 0, kernel=name, **params)
        weights = s if exact else s @ (one["y"] - one["y_clean"][:, None]) / 3**0.5
        bias = float(((s @ one["y_clean"] - one["y_test"]) ** 2).mean())
        assert noisy["excess"] == pytest.approx(bias + float((weights**2).sum() / 8), rel=1e-3)
        assert clean["excess"] == pytest.approx(bias, rel=1e-3) or "rounding of its clean labels" in clean["note"]


def test_only_the_sizes_that_need_it_go_on(tempered):
    job = sphere_job({"m": kernel("gaussian")}, 0, 20, 2, d=2, n=[5, 28, 60, 200], noise=1)
    assert [row["solver"] for row in tempered.sweep(job)] == ["dense"] + ["extended"] * 3
    precisions = [row["precision"] for row in tempered.csv("report", "job.h5", "--per-trial")]
    assert precisions[::2] == precisions[1::2] == ["double", "double_double", "multiprecision", "multiprecision"]


@pytest.mark.parametrize("vector", ["best", "avx2", "portable"])
@pytest.mark.parametrize("draws", [3, "exact"])
def test_extended_agrees_with_dense_on_every_kernel(tempered, vector, draws):
    def report(solver):
        models = {f"m{i}": kernel(name, solver=solver, **params) for i, (name, params) in enumerate(BUILT_IN)}
        job = sphere_job(models, "x1 * x2", 37, 2, draws, d=[3, 35], n=[1, 29, 101], noise=0.5, ridge=[0.01, 1])
        job["data"]["source"] = "cube"
        rows = tempered.sweep(job, out=f"{solver}.h5", environment={"TEMPERED_VECTOR": vector})
        assert {row.pop("solver") for row in rows} == {solver}
        return rows

    assert_same_report(report("extended"), report("dense"), 1e-8)


@pytest.mark.parametrize("ranks", [2, 3])
@pytest.mark.parametrize("ridge", [0, 1e-25])
def test_a_group_gives_the_same_figures(tempered, ranks, ridge):
    models = {"pair": kernel("gaussian", bandwidth=0.8), "multi": kernel("gaussian", bandwidth=3)}
    job = sphere_job(models, "abs(x1)", 23, 1, "exact", d=3, n=[150, 197, 401], noise=1, ridge=ridge)
    alone = tempered.sweep(job, out="alone.h5", ranks=1)
    assert (alone[-1]["solver"], {row["status"] for row in alone}) == ("extended", {"ok"})
    assert_same_report(tempered.sweep(job, "--group-size", ranks, ranks=ranks), alone, 1e-4)


def test_a_tiny_ridge(tempered):
    job = sphere_job({"m": kernel("gaussian")}, "abs(x1)", 10, 1, "exact", d=2, n=[40, 110], noise=1)
    for cell in tempered.sweep(job, "--set", "grid.ridge=[1e-18, 1e-60]"):
        one = oracle.widened(tempered.replay(n=cell["n"], ridge=cell["ridge"]), 500, on_sphere=True)
        oracle.assert_limit(cell, one, exact=True, kernel="gaussian")


def test_rounded_labels_are_not_taken_for_bias(tempered):
    job = sphere_job({"m": kernel("gaussian")}, "x1", 20, 1, d=2, n=[10, 300], noise=[0, 1])
    small, _, clean, noisy = tempered.sweep(job)
    assert (small["status"], clean["status"], noisy["status"]) == ("ok", "unresolved", "ok")
    assert "rounding of its clean labels" in clean["note"]


def test_a_fit_that_needs_more_memory_moves_to_a_larger_group(tempered):
    job = sphere_job({"m": kernel("gaussian", bandwidth=2)}, 0, 20, 1, d=4, n=[20, 2500], noise=1)
    job["data"]["source"] = "cube"  # whose spectrum the planner does not know
    options = "--group-size", 1, "--memory"
    roomy = tempered.sweep(job, *options, "2G", ranks=3, out="roomy.h5")
    assert (roomy[1]["solver"], roomy[1]["status"]) == ("extended", "ok")
    assert_same_report(tempered.sweep(job, *options, "440M", ranks=3), roomy, 1e-4)


def test_the_plan_foresees_it(tempered):
    def solver(**grid):
        plan = tempered.call("plan", tempered.write(sphere_job({"m": kernel("gaussian")}, **grid))).stdout
        return plan.splitlines()[1].split()[4]

    assert [solver(d=3, n=60), solver(d=3, n=300), solver(d=3, n=300, ridge=1e-6)] == ["dense", "extended", "dense"]
    assert [solver(d=5, n=1e4), solver(d=15, n=1e4) == "extended"] == ["extended", False]


def test_a_spectrum_that_falls_exponentially(tempered):
    job = {"trials": 1, "noise_draws": "exact", "models": {"m": kernel("linear")}, "grid": {"n": 60, "noise": 1}}
    (cell,) = tempered.sweep({**job, "data": {"source": "spectrum", "eigenvalues": "exp(-i)", "test_points": 20}})
    assert cell["solver"] == "extended"
    oracle.assert_limit(cell, oracle.widened(tempered.replay(), 600), exact=True, kernel="linear")
