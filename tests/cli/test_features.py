"""`data.source: spectrum`, and spectrum files."""

import numpy as np
import pytest
from product import assert_same_report, kernel

LEVELS = "eigenvalue,multiplicity,coefficient\n1,1,1\n0.1,20,0.5\n1e-5,100000,0.25\n0,1,0.1\n"


def job(eigenvalues, trials=3, test_points=100, data=None, **grid):
    return {
        "trials": trials,
        "data": {"source": "spectrum", "eigenvalues": eigenvalues, "test_points": test_points, **(data or {})},
        "grid": {"n": [10, 40], "noise": 1, **grid},
        "models": {"m": kernel("linear")},
    }


@pytest.mark.parametrize("eigenvalues", ["i^-1.5", "i^-2", "i^-4", "1 / (i * log(i + 1)^2)", "s.csv"])
def test_simulation_matches_the_theory(tempered, eigenvalues):
    tempered.write(LEVELS, "s.csv")
    data = None if eigenvalues == "s.csv" else {"coefficients": "1/i"}
    rows = tempered.sweep(job(eigenvalues, 64, 8000, data, n=200, ridge=[0, 0.1]))
    assert [row["excess"] for row in rows] == pytest.approx([row["theory"] for row in rows], rel=0.03)
    assert rows[0]["d"] is None


@pytest.mark.parametrize(("rank", "n", "gain"), [(20, 60, 20 / 39), (90, 30, 30 / 59), (10**9, 30, 30 / (10**9 - 31))])
def test_isotropic_features_match_least_squares(tempered, rank, n, gain):
    """These closed forms are exact at any n, also where most features are stood in for."""
    ridge = 1e-6 if n > rank else 0
    (row,) = tempered.sweep(job(f"i <= {rank} ? 1 : 0", 400, 1000, n=n, ridge=ridge))
    assert row["excess"] == pytest.approx(gain, rel=0.03)


def test_results_depend_neither_on_the_grid_nor_on_ranks(tempered):
    data = {"coefficients": "1/i"}
    whole = tempered.sweep(job("i^-1.2", data=data, n=[10, 70, 150]))
    alone = tempered.sweep(job("i^-1.2", data=data, n=70), "--group-size", 3, out="alone.h5", ranks=3)
    assert_same_report(alone, whole[1:2])
    small, large = tempered.replay(n=10), tempered.replay(n=150)
    assert np.array_equal(small["x"][:, :64], large["x"][:10, :64])
    weights = np.linalg.pinv(large["x"]) @ large["y"]
    assert large["prediction"] == pytest.approx(large["x_test"] @ weights, abs=1e-9)


def test_a_results_file_holds_its_spectrum(tempered):
    tempered.write(LEVELS, "s.csv")
    rows = tempered.sweep(job("s.csv"))
    (tempered.folder / "s.csv").rename(tempered.folder / "moved.csv")
    assert tempered.csv("report", "job.h5") == rows
    assert all(row["theory"] > 0 for row in rows)
    (verdict,) = tempered.csv("verdict", "job.h5")
    assert (verdict["predicted"], verdict["predicted_limit"]) == ("tempered", pytest.approx(0.01))
    assert "nothing was left" in tempered.call("run", tempered.write(job("moved.csv")), "-o", "job.h5").stderr
    for other in (job("moved.csv", data={"coefficients": 0}), job("i^-2")):
        assert "name another file" in tempered.refusal("run", tempered.write(other), "-o", "job.h5")
    tempered.write(LEVELS.replace("0.25", "0.3"), "moved.csv")
    assert "other data" in tempered.refusal("run", tempered.write(job("moved.csv")), "-o", "job.h5")


def test_files_and_formulas_mix(tempered):
    tempered.write("eigenvalue\n1\n0.25\n", "e.csv")
    tempered.write("coefficient\n1\n-0.5\n", "c.csv")
    choices = [(e, c) for e in ("e.csv", "i < 3 ? i^-2 : 0") for c in ("c.csv", "i < 3 ? 1/i : 0")]
    first, *others = (
        tempered.csv("theory", tempered.write(job(e, data={"coefficients": c}, ridge=1))) for e, c in choices
    )
    assert first[0]["bias2"] > 0
    for rows in others:
        assert_same_report(rows, first, 1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffEigenvalue;Multiplicity;Coefficient\r\n1;1;1\r\n0,1;20;0,5\r\n1E-05;100000;0,25\r\n0;1;0,1\r\n",
        ',level,coefficient,eigenvalue,multiplicity\n0,a,0.1,0,1\n1,b,.25,1e-5,1e5\n2,c,-1,1,1.0\n3,d,"0.5",0.1,20\n\n',
    ],
)
def test_a_spectrum_file_as_people_save_it(tempered, text):
    tempered.write(LEVELS, "clean.csv")
    tempered.write(text, "saved")
    options = "--n", "[5, 50]", "--noise", 1
    assert tempered.csv("theory", "--spectrum", "saved", *options) == tempered.csv(
        "theory", "--spectrum", "clean.csv", *options
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n0.5\n", "needs a header row"),
        ("lambda\n1\n", "s.csv:1: needs a column named 'eigenvalue', but has 'lambda'"),
        ("eigenvalue,coef\n1,1\n", "'coef' would not be used; name it 'coefficient'"),
        ("eigenvalue\n1\n-1e-17\n", "s.csv:3: the eigenvalue -1e-17 is negative"),
        ("eigenvalue,multiplicity\n1,1\n1,0.5\n", "s.csv:3: multiplicity must be a whole number"),
        ("eigenvalue,coefficient\n1,1\n1,\n", "s.csv:3: column 2 ('coefficient') is empty"),
        ("eigenvalue\n0\n", "no eigenvalue"),
    ],
)
def test_a_bad_spectrum_file(tempered, text, cause):
    tempered.write(text, "s.csv")
    assert cause in tempered.refusal("theory", "--spectrum", "s.csv", "--n", 5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("data.eigenvalues=1/i", "must have a finite sum over"),
        ("data.eigenvalues=1/(i*log(i+1))", "must have a finite sum over"),
        ("data.eigenvalues=1", "must have a finite sum over"),
        ("data.coefficients=1/sqrt(i)", "must have a finite sum of squares"),
        ("data.eigenvalues=1/(i*log(i)^2)", "gives infinity at i = 1"),
        ("data.eigenvalues=(5-i)/i^3", "gives a negative number at i = 6"),
        ("data.coefficients=sin(i)/i", "tail cannot be summed"),
        ("data.eigenvalues=log(1+1/i^2)", "loses all digits"),
        ("data.eigenvalues=k^-2", "'k' is unknown"),
        ("data.eigenvalues=none.csv", "none.csv: cannot read"),
        ("grid.d=5", "remove grid.d"),
        ("grid.ridge=1/d", "uses d"),
        ("models.m.kernel=laplace", "use kernel: linear"),
    ],
)
def test_a_bad_spectrum_job(tempered, change, cause):
    assert cause in tempered.refusal("theory", tempered.write(job("i^-2")), "--set", change)
