"""`tempered theory` against reference values, an mpmath oracle, closed forms and simulation."""

import csv
import io
import math

import mpmath as mp
import numpy as np
import pytest
import spectra
from product import ROOT, kernel
from scipy import integrate, optimize

DATA = ROOT / "tests/data/theory"
FIGURES = ["kappa", "overfitting", "risk", "bias2", "variance"]
INF = math.inf


def reference(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file))


def job(models, source="sphere", target=0, **grid):
    models = {"m": models} if "method" in models else models
    return {"data": {"source": source, "target": target}, "grid": {"n": 100, "noise": 1, **grid}, "models": models}


def theory(tempered, *arguments, options=(), **grid):
    return tempered.csv("theory", tempered.write(job(*arguments, **grid)), *options)


def exact_rows(tempered, *arguments):
    """As text, for figures beyond the range of doubles."""
    return list(csv.DictReader(io.StringIO(tempered.call("theory", *arguments, "--csv").stdout)))


def assert_same_figures(rows, expected, tolerance):
    for row, other in zip(rows, expected, strict=True):
        wanted = [float(other[name]) for name in FIGURES]
        assert [row[name] for name in FIGURES] == pytest.approx(wanted, rel=tolerance, abs=0), other


def test_spectrum_files_match_the_reference(tempered):
    for row in reference("expected.csv"):
        flags = [word for key in ("n", "noise", "ridge") for word in (f"--{key}", row[key])]
        assert_same_figures(tempered.csv("theory", "--spectrum", DATA / f"{row['spectrum']}.csv", *flags), [row], 1e-11)


def test_sphere_eigenvalues_match_the_reference(tempered):
    models = {name: kernel(name) for name in ("laplace", "gaussian")}
    rows = theory(tempered, models, d=[2, 3, 5, 15, 784], options=["--levels", 31])
    found = {(row["model"], row["d"], row["level"]): (row["eigenvalue"], row["multiplicity"]) for row in rows}
    for row in reference("sphere-eigenvalues.csv"):
        expected = float(row["eigenvalue"]), float(row["multiplicity"])
        assert found[row["kernel"], int(row["d"]), int(row["level"])] == pytest.approx(expected, rel=1e-9, abs=0)


def test_sphere_theory_matches_the_reference(tempered):
    models = {"l": kernel("laplace"), "g": kernel("gaussian"), "r": kernel("gaussian", ridge=0.1)}
    rows, expected = (
        theory(tempered, models, target="x1", d=[5, 10, 15], n=[1e2, 1e4, 1e6]),
        reference("sphere-theory.csv"),
    )
    assert list(rows[0])[:11] == "model d n noise ridge kappa overfitting risk bias2 variance regime".split()
    assert_same_figures(rows[:9], expected[:9], 1e-3)  # these rows of the reference are good to about 2e-4
    assert_same_figures(rows[9:], expected[9:], 1e-8)


@pytest.mark.parametrize(
    ("model", "d", "levels"),
    [
        (kernel("matern", nu=2.5, bandwidth=3), 2, 60),
        (kernel("matern", nu=0.5, bandwidth=0.05), 7, 60),
        (kernel("matern"), 3072, 14),
        (kernel("gaussian", bandwidth=0.06), 4, 60),
        (kernel("polynomial", degree=7, offset=0.3), 5, 12),
        (kernel("polynomial", degree=3, offset=0), 40, 6),
        (kernel("relu_ntk"), 2, 60),
        (kernel("relu_ntk", bias_variance=0), 3, 30),
        (kernel("relu_ntk", depth=3, bias_variance=0.0025), 5, 60),
        (kernel("relu_nngp", depth=6, bias_variance=0), 3, 60),
        (kernel("relu_nngp", depth=2, weight_variance=1), 3072, 14),
        (kernel("erf_ntk", depth=3), 2, 60),
        (kernel("erf_ntk", depth=8, bias_variance=0), 4, 60),
        (kernel("erf_nngp"), 100, 30),
    ],
    ids=str,
)
def test_every_kernels_eigenvalues_match_quadrature(tempered, model, d, levels):
    found = [row["eigenvalue"] for row in theory(tempered, model, d=d, options=["--levels", levels])]
    assert found == pytest.approx(
        [float(value) for value in spectra.eigenvalues(model, d, levels)], rel=1e-8, abs=1e-60
    )


@pytest.mark.parametrize(("d", "n"), [(2, 1001), (2, 10**9), (3, 10**12), (5, 10**12), (3072, 10**12)])
def test_the_gaussian_kernel_beyond_the_range_of_doubles(tempered, d, n):
    (row,) = exact_rows(tempered, tempered.write(job(kernel("gaussian"), d=d, n=n)))

    def before(level):
        return math.comb(level + d - 2, d - 1) + math.comb(level + d - 3, d - 1) if level > 1 else level

    first = max(
        0, int(optimize.bisect(lambda level: 1 if before(int(level)) > n else -1, 0, min(n, 1e9 if d < 9 else 99))) - 15
    )
    with mp.workdps(50):
        levels = [(spectra.gaussian_eigenvalue(d, k), spectra.harmonics(d, k)) for k in range(first, first + 40)]
        kappa, overfitting = spectra.overfitting(levels, n, before(first))
        assert float(mp.mpf(row["kappa"]) / kappa) == pytest.approx(1, rel=1e-3 if d == 2 else 1e-6)
    assert float(row["overfitting"]) == pytest.approx(float(overfitting), rel=1e-7)


def test_rough_kernels_reach_their_limits(tempered):
    cusps = {"laplace": 1, "matern": 3, "relu_ntk": 1, "relu_nngp": 3}
    for row in theory(tempered, {name: kernel(name) for name in cusps}, d=[2, 3, 4], n=1e12):
        limit = cusps[row["model"]] / (row["d"] - 1)
        assert (row["regime"], row["exponent"], row["limit"]) == (
            "tempered",
            pytest.approx(1 + limit),
            pytest.approx(limit),
        )
        assert row["variance"] == pytest.approx(limit, rel=1e-5)


def test_a_cells_prediction_does_not_depend_on_the_grid(tempered):
    alone = theory(tempered, kernel("matern"), target="abs(x1)", d=3, n=500)
    assert alone[0] in theory(tempered, kernel("matern"), target="abs(x1)", d=[2, 3], n=[10, 500, 1e9], ridge=[0, 1])


@pytest.mark.parametrize(
    ("formula", "built_in", "absent"),
    [
        ("exp(-r)", kernel("laplace"), 0),
        ("(1 + sqrt(3) * r) * exp(-sqrt(3) * r)", kernel("matern"), 1),
        ("exp(dot - 1)", kernel("gaussian"), 10),
        ("(1 + dot)^3", kernel("polynomial", degree=3), 0),
        ("(2 * dot * (pi - acos(dot)) + sin(acos(dot))) * 2 / pi", kernel("relu_ntk", bias_variance=0), 3),
    ],
)
def test_a_formula_kernel_agrees_with_its_built_in_or_is_absent(tempered, formula, built_in, absent):
    grid = {"target": "x1 + x1^2 * x2", "d": [2, 6, 100], "n": [30, 1e4, 1e8], "ridge": [0, 0.1]}
    rows, expected = theory(tempered, kernel("formula", formula=formula), **grid), theory(tempered, built_in, **grid)
    assert sum(row["risk"] is None for row in rows) <= absent
    for row, other in zip(rows, expected, strict=True):
        assert (row["regime"], row["limit"]) == (other["regime"], pytest.approx(other["limit"]))
        assert row["risk"] is None or row["risk"] - 1 == pytest.approx(other["risk"] - 1, rel=1e-2)


@pytest.mark.parametrize("d", [2, 50, 3072])
def test_small_levels_are_not_taken_for_none(tempered, d):
    cases = {
        "(1 + dot)^10": ("benign", "benign"),
        "(1 + dot / d)^3": ("benign", "benign"),
        "(100 + dot)^5": ("benign", "benign"),
        "1 + dot^3": ("tempered", "tempered"),
        "exp(dot / d)": ("catastrophic", "benign"),
        "exp(-r^2 / 2e4)": ("catastrophic", "benign"),
        "exp(-r / 1e-4)": ("tempered", "benign"),
        "sinh(dot)": ("catastrophic", "tempered"),
    }
    models = {f"m{i}": kernel("formula", formula=formula) for i, formula in enumerate(cases)}
    rows = theory(tempered, models, target="x1 * x2", d=d, ridge=[0, 0.1])
    assert dict(zip(cases, zip(*[(row["regime"] for row in rows)] * 2, strict=True), strict=True)) == cases


@pytest.mark.parametrize("shape", ["sign({})", "abs({})", "{0} + (abs({0} - 0.2) < 0.01)"])
def test_a_rough_target_in_two_coordinates_is_right_or_absent(tempered, shape):
    models = {"g": kernel("gaussian"), "l": kernel("laplace")}
    grid = {"d": [2, 3, 10], "n": [10, 100, 1e4, 1e6], "noise": [0, 1]}
    turned, straight = (
        theory(tempered, models, target=shape.format(t), **grid) for t in ("(0.6 * x1 + 0.8 * x2)", "x1")
    )
    compared = 0
    for row, other in zip(turned, straight, strict=True):
        for name in ("risk", "bias2"):
            if row[name] is not None and other[name] is not None:
                assert row[name] == pytest.approx(other[name], rel=0.05 if row["trusted_n"] is None else 0.3), row
                compared += 1
    assert compared >= 10


def test_a_sample_is_not_trusted_in_the_tails_or_past_its_digits(tempered):
    """On normal data the Gaussian kernel's levels are geometric, and their eigenfunctions heavy-tailed."""
    rows = theory(tempered, kernel("gaussian"), "gaussian", d=5, n=[10, 30, 100, 400])
    ratio = 0.5 / (1.25 + 0.5 + math.sqrt(1.25**2 + 1.25))
    levels = [((1 - ratio) ** 5 * ratio**k, math.comb(k + 4, 4)) for k in range(40)]
    assert rows[0]["risk"] and not rows[-1]["risk"]
    for row in rows:
        assert row["risk"] is None or row["risk"] - 1 == pytest.approx(
            spectra.overfitting(levels, row["n"])[1] - 1, rel=0.2
        )
    wide = theory(tempered, kernel("gaussian", bandwidth=3000), "cube", "x1 * x2", d=2, ridge=[0, 0.1])
    assert (wide[0]["risk"], wide[1]["regime"]) == (None, "benign")
    x = np.random.default_rng(0).standard_normal((700, 3))
    np.savetxt(tempered.folder / "t.csv", np.column_stack([x, 1.7e9 + 1e6 * x[:, 2] ** 2, x[:, 0]]), delimiter=",")
    data = {"source": "table", "train": "t.csv", "test_points": 100}
    assert tempered.csv("theory", tempered.write({**job(kernel("linear")), "data": data}))[0]["risk"] is None


def test_a_kernel_that_is_not_positive_definite_has_no_theory(tempered):
    for source in ("sphere", "cube"):
        (row,) = theory(
            tempered, kernel("formula", formula="exp(-r^4)"), source=source, d=4, ridge=0.1, options=["--sample", 300]
        )
        assert [row[name] for name in [*FIGURES, "regime"]] == [None] * 5 + ["inconclusive"]


def energies(tempered, target, d, levels=8):
    return [
        row["coefficient"] ** 2
        for row in theory(tempered, kernel("laplace"), target=target, d=d, options=["--levels", levels])
    ]


@pytest.mark.parametrize("d", [2, 3, 12, 3072])
def test_a_targets_levels(tempered, d):
    product, fourth = 1 / (d * (d + 2)), 3 / (d * (d + 2))
    assert energies(tempered, "2 + x1 * x2", d, 4) == pytest.approx([4, 0, product, 0], rel=1e-9, abs=0)
    assert energies(tempered, "x2^2 - x2", d, 4) == pytest.approx(
        [1 / d**2, 1 / d, fourth - 1 / d**2, 0], rel=1e-9, abs=0
    )
    # A rotation moves no energy between levels.
    count = min(d, 4)
    rotated = "(" + " + ".join(f"x{i + 1}" for i in range(count)) + f") / sqrt({count})"
    assert energies(tempered, f"exp(2 * {rotated})", d) == pytest.approx(
        energies(tempered, "exp(2 * x2)", d), rel=1e-6, abs=1e-20
    )


def test_a_target_with_a_jump(tempered):
    """On the circle, sign(x1) is a square wave, and its infinite tail is most of the bias."""
    assert energies(tempered, "sign(x1)", 2, 6) == pytest.approx(
        [k % 2 * 8 / (math.pi * max(k, 1)) ** 2 for k in range(6)], abs=1e-12
    )
    (row,) = theory(tempered, kernel("laplace"), target="sign(x1)", d=2, n=1e6, noise=0)
    # The eigenvalues tend to 1 / (pi k^2), so the sum is an integral.
    assert row["bias2"] == pytest.approx(math.sqrt(math.pi * row["kappa"]) / math.pi, rel=1e-3)


def features(tempered, eigenvalues, coefficients=0, **grid):
    data = {"source": "spectrum", "eigenvalues": eigenvalues, "coefficients": coefficients}
    return tempered.csv("theory", tempered.write({**job(kernel("linear"), **grid), "data": data}))


def test_the_infinite_tail_counts(tempered):
    assert features(tempered, "i^-1.1", n=1000)[0]["overfitting"] == pytest.approx(1.099, abs=5e-4)
    assert features(tempered, "exp(-i)", n=30)[0]["overfitting"] == pytest.approx(30, rel=1e-6)
    assert features(tempered, "exp(-i)", n=1000)[0]["overfitting"] is None  # the formula underflows first
    np.savetxt(tempered.folder / "s.csv", np.exp(-np.arange(1.0, 741)), header="eigenvalue", comments="")
    assert [row["overfitting"] for row in features(tempered, "s.csv", n=[600, 700])] == [pytest.approx(600), None]
    for alpha in (1.01, 2, 7.5):
        (row,) = features(tempered, f"i^-{alpha}", n=1e12)
        assert row["overfitting"] == pytest.approx(alpha, rel=1e-8)
        assert row["kappa"] == pytest.approx((math.pi / alpha / math.sin(math.pi / alpha) / 1e12) ** alpha, rel=1e-8)

    (row,) = features(tempered, "1 / (i * log(i + 1)^2)", n=1000)
    i = np.arange(1.0, 1e6 + 1)
    tail, _ = integrate.quad(lambda u: 1 / (math.exp(-min(u, 700)) + row["kappa"] * u * u), math.log(1e6 + 1), INF)
    assert np.sum(1 / (1 + row["kappa"] * i * np.log(i + 1) ** 2)) + tail == pytest.approx(1000, rel=1e-6)


def test_random_formulas_with_steps_match_their_files(tempered):
    rng = np.random.default_rng(3)
    for _ in range(8):
        rank, step, alpha = int(rng.integers(5000, 60000)), int(rng.integers(1, 5000)), round(rng.uniform(0, 3), 2)
        i = np.arange(1.0, rank + 1)
        table = np.column_stack([np.where(i > step, 0.01, 1) * i**-alpha, 1 / i])
        np.savetxt(tempered.folder / "s.csv", table, delimiter=",", header="eigenvalue,coefficient", comments="")
        formulas = f"i > {rank} ? 0 : (i > {step} ? 0.01 : 1) * i^-{alpha}", f"i > {rank} ? 0 : 1 / i"
        rows = features(tempered, *formulas, n=[7, 3000, 1e5], ridge=[0, 0.01])
        options = "--n", "[7, 3000, 1e5]", "--noise", 1, "--ridge", "[0, 0.01]"
        assert_same_figures(rows, tempered.csv("theory", "--spectrum", "s.csv", *options), 1e-8)


@pytest.mark.parametrize(
    ("eigenvalues", "ridge", "regime", "exponent", "limit"),
    [
        ("i^-2", 0, "tempered", 2, 0.25),
        ("3 * (i + 5)^-1.5 * log(i + 1)", 0, "tempered", 1.5, 0.125),
        ("i^-2", 1e-9, "benign", 2, 0),
        ("i^-2", "n^-0.9", "benign", 2, 0),
        ("i^-2", "n^-1.1", "tempered", 2, 0.25),
        ("i^-2", "n^2", "tempered", 2, math.pi**2 / 6),
        ("i^-2", "n * (2 + sin(log(log(n)) * 9))", "inconclusive", 2, None),
        ("1 / (i * log(i + 1)^2)", 0, "benign", 1, 0),
        ("i^-log(i)", 0, "catastrophic", None, INF),
        ("exp(-i)", 0, "catastrophic", None, INF),
        ("exp(-i^2)", "n^-3", "benign", None, 0),
        ("exp(-i)", "exp(-n)", "inconclusive", None, None),
        ("exp(-i)", "n^-8", "benign", None, 0),
        ("i <= 300 ? exp(-i) : 0", 0, "tempered", None, float(mp.zeta(2, 301))),
        ("100^-floor(log10(i))", 0, "inconclusive", None, None),
        ("9^-floor(log(i) / log(3))", 0, "inconclusive", None, None),
        ("i^-2 / log(i + 1)^2", "1/n", "inconclusive", 2, None),
        ("i >= 5000 && i < 6000 ? 0 : i^-2", 1, "tempered", 2, float(mp.zeta(2, 5000) - mp.zeta(2, 6000))),
        ("i <= 2 ? 1 : 0", 0, "tempered", None, math.pi**2 / 6 - 1.25),
        ("i == 2 ? 0 : i^-3", 0, "tempered", 3, 3 * (0.25 + 0.25) - 0.25),
    ],
)
def test_the_trichotomy_on_features(tempered, eigenvalues, ridge, regime, exponent, limit):
    quiet, noisy = features(tempered, eigenvalues, "1/i", noise=[0, 0.5], ridge=ridge)
    assert (noisy["regime"], noisy["exponent"], noisy["limit"]) == (
        regime,
        pytest.approx(exponent),
        pytest.approx(limit),
    )
    assert (quiet["regime"], quiet["limit"]) == ("inconclusive", None)


def test_the_trichotomy_with_kernels(tempered):
    cases = {
        "ridged": (kernel("gaussian", ridge=0.1), "benign", 0),
        "smooth": (kernel("erf_ntk"), "catastrophic", INF),
        "rank": (kernel("polynomial"), "benign", 0),
        "outside": (kernel("linear"), "tempered", 1 / 35),
        "parity": (kernel("erf_nngp", bias_variance=0, ridge=1), "tempered", 1 / 35),
        "narrowing": (kernel("laplace", bandwidth="n^(-1/8)"), "tempered", 0.25),
        "widening": (kernel("gaussian", bandwidth="log(n)"), "catastrophic", INF),
        "spikes": (kernel("gaussian", bandwidth="n^(-1/2)"), "tempered", 1 / 5 + 1 / 35),
        "nugget": (kernel("formula", formula="exp(-r) + 0.1 * (r == 0)"), "benign", 0),
        "cusp": (kernel("formula", formula="exp(-sqrt(r))"), "tempered", 0.125),
        "shrinking": (kernel("formula", formula="exp(-r) + exp(-n * r)"), "inconclusive", None),
        "deepening": (kernel("relu_ntk", depth="log(n)"), "inconclusive", None),
    }
    rows = theory(tempered, {name: case[0] for name, case in cases.items()}, target="x1 + x1 * x2", d=5)
    assert [(row["regime"], row["limit"]) for row in rows] == [
        (case[1], pytest.approx(case[2])) for case in cases.values()
    ]


@pytest.mark.parametrize(
    "model", [kernel("laplace", ridge="0.01 * n"), kernel("laplace", ridge="3 / sqrt(n)")], ids=str
)
def test_limits_on_the_border_between_cases(tempered, model):
    (row,) = theory(tempered, model, target="x1", d=3, n=1e11)
    assert row["regime"] == "tempered"
    assert 0 < row["limit"] == pytest.approx(row["risk"] - 1, rel=1e-3)
    assert row["limit"] < 0.4


def test_an_estimated_spectrum_says_how_far_it_holds(tempered):
    """Points on the sphere, given as a table, against the sphere's exact theory."""
    x = np.random.default_rng(0).standard_normal((2000, 10))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    np.savetxt(tempered.folder / "t.csv", np.column_stack([x, x[:, 0] + x[:, 1] * x[:, 2]]), delimiter=",")
    models = {"laplace": kernel("laplace"), "gaussian": kernel("gaussian", ridge=1), "linear": kernel("linear")}
    grid = {"n": [30, 200, 400, 700], "noise": 0.5}
    exact = theory(tempered, models, target="x1 + x2 * x3", d=10, **grid)
    on_table = {
        "trials": 2,
        "data": {"source": "table", "train": "t.csv", "test_points": 200},
        "grid": grid,
        "models": models,
    }
    rows = tempered.csv("theory", tempered.write(on_table))
    assert [row["trusted_n"] for row in rows[:4] + rows[8:]] == [400] * 4 + [INF] * 4
    assert [row["n"] for row in rows if row["risk"] is None] == [700]
    assert [row["regime"] for row in rows[::4]] == ["inconclusive", "benign", "benign"]
    for row, other in zip(rows, exact, strict=True):
        assert row["risk"] is None or row["risk"] - 0.25 == pytest.approx(other["risk"] - 0.25, rel=0.08)
    further = tempered.csv("theory", "job.yaml", "--sample", 1750)[3]
    assert (further["trusted_n"], further["risk"]) == (700, pytest.approx(exact[3]["risk"], rel=0.01))

    tempered.call("run", "job.yaml")
    (tempered.folder / "t.csv").unlink()
    predicted = [row["theory"] for row in tempered.csv("report", "job.h5")]
    assert predicted == [row["risk"] and pytest.approx(row["risk"] - 0.25, rel=1e-9) for row in rows]


def test_the_theory_on_a_cube(tempered):
    models = {"laplace": kernel("laplace"), "linear": kernel("linear", ridge=0.1)}
    on_cube = {**job(models, "cube", "x1 + x2^2", d=12, n=[100, 400], noise=0.5), "trials": 16}
    rows = tempered.sweep(on_cube)
    assert [row["excess"] for row in rows] == pytest.approx([row["theory"] for row in rows], rel=0.1)
    limits = [(row["regime"], row["limit"]) for row in tempered.csv("theory", "job.yaml")[::2]]
    assert limits == [("tempered", pytest.approx(0.25 / 12)), ("tempered", pytest.approx(1 / 5, rel=0.1))]


def test_laplace_simulates_to_its_theory(tempered):
    rows = tempered.sweep({**job(kernel("laplace"), d=[10, 15], n=[1000, 2000]), "trials": 6})
    assert [row["excess"] for row in rows] == pytest.approx([row["theory"] for row in rows], rel=0.03)
