"""`tempered verdict`, on results files and on other programs' curves."""

import csv
import io
import math

import calibration
import numpy as np
import pytest
from product import ROOT, kernel, sphere_job

SIZES = np.round(np.geomspace(10, 1e4, 13))
MEASURED = ["quantity", "measured", "limit", "limit_low", "limit_high", "reason"]


def judge(tempered, values, sizes=SIZES):
    """`values` has a row for each trial."""
    rows = [
        f"{t},{n:.0f},{value}"
        for t, row in enumerate(np.atleast_2d(values))
        for n, value in zip(sizes, row, strict=True)
    ]
    (verdict,) = tempered.csv("verdict", tempered.write("\n".join(["trial,n,excess", *rows]), "c.csv"))
    return verdict


def scattered(values, size, trials=16, seed=0):
    return values * np.exp(size * np.random.default_rng(seed).standard_normal((trials, len(values))))


def test_calibration(tempered):
    cases = calibration.score_curves(tempered, 1) + calibration.score_simulations(tempered, 1)
    wrong, definite, covered = calibration.rates(cases)
    assert len(cases) >= 500
    assert wrong <= 0.02
    assert definite >= 0.7
    assert covered >= 0.9


def test_the_demo_shows_the_three_regimes(tempered):
    tempered.call("run", ROOT / "jobs/demo.yaml", "-o", "demo.h5")
    rows = tempered.csv("verdict", "demo.h5")
    assert [name for name in rows[0] if name != "exponent"] == (
        "model d noise ridge quantity measured limit limit_low limit_high predicted predicted_limit reason".split()
    )
    regimes = ["benign"] * 2 + ["tempered"] * 2 + ["catastrophic"] * 2
    assert [row["measured"] for row in rows] == [row["predicted"] for row in rows] == regimes
    assert [row["predicted_limit"] for row in rows] == pytest.approx([0, 0, 1 / 4, 1 / 9, math.inf, math.inf])
    assert all(row["limit_low"] <= row["predicted_limit"] <= row["limit_high"] for row in rows)
    # The same from the numbers alone, with no word of the kernel.
    tempered.write(tempered.call("report", "demo.h5", "--csv", "--per-trial").stdout, "trials.csv")
    foreign = tempered.csv("verdict", "trials.csv")
    assert [[row[name] for name in MEASURED] for row in foreign] == [[row[name] for name in MEASURED] for row in rows]
    assert {row["predicted"] for row in foreign} == {None}


def test_the_kernel_figure_is_predicted(tempered):
    rows = tempered.csv("theory", ROOT / "jobs/trichotomy.yaml", "--n", 100)
    assert [row["regime"] for row in rows] == ["benign"] * 3 + ["tempered"] * 3 + ["catastrophic"] * 3


def test_the_bias_does_not_hide_a_plateau_or_pass_for_none(tempered):
    sizes = {"from": 10, "to": 1000, "count": 9, "scale": "log"}
    models = {
        "laplace": kernel("laplace"),
        "linear": kernel("linear", ridge=0.01),
        "scaled": kernel("laplace", ridge="max(n, 2)"),
    }
    tempered.sweep(sphere_job(models, "x1 + 3 * x1 * x2", 1000, 12, d=5, n=sizes, noise=[0, 0.01]))
    quiet, laplace, _, linear, _, scaled = tempered.csv("verdict", "job.h5")
    assert (quiet["measured"], quiet["predicted"], quiet["limit"]) == ("inconclusive", "inconclusive", None)
    assert "the taxonomy needs noise" in quiet["reason"]
    assert (laplace["measured"], laplace["limit"]) == ("tempered", pytest.approx(0.24e-4, rel=0.1))
    assert (linear["measured"], linear["limit"]) == ("tempered", pytest.approx(9 / 35, rel=0.15))
    assert linear["limit_low"] < 9 / 35 < linear["limit_high"]
    assert (scaled["ridge"], scaled["predicted"]) == ("max(n, 2)", "tempered")
    assert scaled["measured"] in ("tempered", "inconclusive")


def test_a_tables_own_noise_is_left_out(tempered):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1500, 3))
    np.savetxt(tempered.folder / "t.csv", np.column_stack([x, x[:, 0] + rng.standard_normal(1500)]), delimiter=",")
    grid = {"n": [10, 30, 100, 300, 1000], "noise": 0.5, "ridge": 1}
    tempered.sweep(
        {
            "data": {"source": "table", "train": "t.csv", "test_points": 300},
            "grid": grid,
            "models": {"m": kernel("linear")},
        }
    )
    (row,) = tempered.csv("verdict", "job.h5")
    assert (row["quantity"], row["measured"], row["predicted"]) == ("excess_from_noise", "benign", "benign")


def test_unresolved_cells_are_left_out_and_named(tempered):
    tempered.sweep(
        sphere_job(
            {"m": kernel("gaussian", solver="dense")}, 0, d=3, n=[2, 5, 12, 30, 70, 400, 800], noise=1, trials=16
        )
    )
    (row,) = tempered.csv("verdict", "job.h5")
    assert row["reason"].endswith("2 unresolved n left out")
    assert row["measured"] in ("catastrophic", "inconclusive")


@pytest.mark.parametrize(
    ("values", "regime", "limit"),
    [
        (3 / np.sqrt(SIZES), "benign", 0),
        (10 / SIZES + 1 / np.sqrt(SIZES), "benign", 0),
        (0.3 + 0 * SIZES, "tempered", 0.3),
        (0.3 + 5 / SIZES, "tempered", 0.3),
        (0.5 - 1 / np.sqrt(SIZES), "tempered", 0.5),
        (SIZES**0.3, "catastrophic", math.inf),
        (np.log(SIZES), "catastrophic", math.inf),
    ],
)
@pytest.mark.parametrize("scale", [1, 1e-30])
def test_plain_curves(tempered, values, regime, limit, scale):
    for trials in (values, scattered(values, 0.05)):
        verdict = judge(tempered, scale * trials)
        assert (verdict["measured"], verdict["limit"]) == (regime, pytest.approx(scale * limit, rel=0.08, abs=0))
        assert verdict["limit_low"] <= scale * limit <= verdict["limit_high"]


def test_an_inconclusive_verdict_says_what_would_help(tempered):
    for verdict, remedy in [
        (judge(tempered, 1 / SIZES[:3], SIZES[:3]), "more and larger n would help"),
        (judge(tempered, scattered(0.25 + 2 * SIZES**-0.2, 0.02)), "; larger n would help"),
        (judge(tempered, scattered(0.4 + 60 / np.sqrt(SIZES), 0.02)), "may level off"),
        (judge(tempered, np.exp(-(np.log(SIZES / 2000) ** 2) / 9)), "larger n"),
        (judge(tempered, scattered(1 + 0 * SIZES, 0.7, trials=2)), "more trials would help"),
        (judge(tempered, 0 * SIZES), "needs noise"),
    ]:
        assert (verdict["measured"], verdict["limit"]) == ("inconclusive", None)
        assert remedy in verdict["reason"]


def test_trials_are_resampled_whole(tempered):
    """Trials at different heights leave the slope certain and the limit in doubt. Shuffled, they blur the slope."""
    rng = np.random.default_rng(0)
    values = np.outer(rng.uniform(0.5, 1.5, 8), np.ones(len(SIZES)))
    verdict = judge(tempered, values)
    assert "slope 0.00 +- 0.00" in verdict["reason"]
    assert 1.3 < verdict["limit_high"] / verdict["limit_low"] < 1.9
    assert "+- 0.00" not in judge(tempered, rng.permuted(values, axis=0))["reason"]


def test_an_unstable_mean_gives_way_to_the_median(tempered):
    values = np.random.default_rng(0).pareto(0.6, (200, len(SIZES))) + 10
    verdict = judge(tempered, values)
    assert (verdict["quantity"], verdict["measured"]) == ("excess_median", "tempered")
    assert verdict["limit"] == pytest.approx(np.median(values), rel=0.1)


def test_curves_as_people_save_them(tempered):
    values = scattered(1 / np.sqrt(SIZES), 0.1, trials=3)
    expected = judge(tempered, values)
    rows = [(t, n, values[t, k]) for k, n in enumerate(SIZES) for t in range(3)]
    for text in [
        "\ufeffN;Excess;Trial\r\n" + "".join(f"{n:.0f};{v};run {t}\r\n".replace(".", ",") for t, n, v in rows[::-1]),
        ",n,excess,seconds\n" + "".join(f"{i},{n},{v},{v * n}\n" for i, (_, n, v) in enumerate(rows)),
        "# excess n trial\n" + "".join(f"{v} {n:e} {t}\n" for t, n, v in rows),
    ]:
        assert tempered.csv("verdict", tempered.write(text, "saved.csv")) == [expected]


def test_a_failed_fit_empties_its_n(tempered):
    values = scattered(SIZES**0.5, 0.1, trials=4)
    expected = judge(tempered, values[:, :-1], SIZES[:-1])
    values[2, -1] = np.nan
    assert judge(tempered, values) == {**expected, "reason": expected["reason"] + "; 1 unresolved n left out"}


def test_further_columns_tell_curves_apart(tempered):
    rows = [f"{n},{n**power},{power},{n / 100},{name}" for name, power in (("a", -1), ("b", 1)) for n in SIZES]
    tempered.write("\n".join(["n,excess,Bandwidth,scaled,net", *rows]), "c.csv")
    assert [(row["bandwidth"], row["measured"]) for row in tempered.csv("verdict", "c.csv")] == [
        (-1, "benign"),
        (1, "catastrophic"),
    ]
    tempered.write("\n".join(["n,excess,power,ridge,net", *rows]), "c.csv")
    assert [(row["net"], row["measured"]) for row in tempered.csv("verdict", "c.csv", "--by", "net")] == [
        ("a", "benign"),
        ("b", "catastrophic"),
    ]
    assert "needs a column named 'nets'" in tempered.refusal("verdict", "c.csv", "--by", "nets")


@pytest.mark.parametrize(
    ("excess", "train_mse", "regimes"),
    [
        (0.15 * SIZES**-0.02, 1e-13 * SIZES, ["tempered"]),  # rounding in single precision
        (0.15 * SIZES**-0.02, 1e-7 * SIZES, ["inconclusive"]),  # a ridge that has yet to act
        (0.15 * SIZES**-0.05, 0.02 * SIZES**0.2, ["benign"]),
        (0.5 + 20 / SIZES, 1.5 * SIZES / (SIZES + 200), ["tempered", "inconclusive"]),  # a misspecified model
    ],
)
def test_what_the_training_error_tells(tempered, excess, train_mse, regimes):
    table = np.column_stack([SIZES, excess, train_mse, np.ones(len(SIZES))])
    np.savetxt(tempered.folder / "c.csv", table, delimiter=",", header="n,excess,train_mse,noise", comments="")
    assert tempered.csv("verdict", "c.csv")[0]["measured"] in regimes


def test_a_precise_logarithm_is_benign(tempered):
    assert judge(tempered, 1 / np.log(SIZES))["measured"] == "benign"


def test_sparse_and_uneven_sizes(tempered):
    decades = 10.0 ** np.arange(1, 6)
    for values, regime in [
        (0.25 + 5 / decades, "tempered"),
        (5 / (decades - 6), "benign"),
        (np.log(decades), "catastrophic"),
    ]:
        assert judge(tempered, values, decades)["measured"] == regime
    assert "too wide a gap" in judge(tempered, [0.32, 0.011, 0.011, 0.011], [10, 8000, 9000, 10000])["reason"]
    tempered.write("n,excess\n10,1\n31.623,.3\n100,.1\n316.228,.03\n1000,.01\n", "c.csv")
    assert tempered.csv("verdict", "c.csv")[0]["measured"] == "benign"


def test_names_stay_text(tempered):
    names = ['zeta, "the last"', "=cmd|'/c calc'!A1", "two\nlines", "007"]
    text = io.StringIO()
    csv.writer(text).writerows(
        [("model", "noise", "n", "excess"), *((name, 1, n, 1 / n) for n in SIZES for name in names)]
    )
    tempered.write(text.getvalue().replace("the last", "the\u00a0last", 3), "c.csv")
    out = tempered.call("verdict", "c.csv", "--csv").stdout
    assert [row["model"] for row in csv.DictReader(io.StringIO(out))] == [names[0], "'" + names[1], *names[2:]]
    assert len(tempered.call("verdict", "c.csv").stdout.splitlines()) == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10,1\n20,2\n", "needs a header row"),
        ("n,risk\n10,1\n", "c.csv:1: needs a column named 'excess', but has 'n', 'risk'"),
        ("n,excess\n10,1\nmany,1\n", "c.csv:3: column 1 ('n') holds 'many'"),
        ("n,excess\n0,1\n", "c.csv:2: n must be 1 or more"),
        ("n,excess\n10,1\n20,#REF!\n", "c.csv:3: excess is '#REF!'"),
        ("n;excess\n100;0,5\n1.000;0,2\n", "one decimal mark"),
        ("n,excess,trial\n10,1,0\n10,2,0\n", "c.csv:3: has the same n and trial as line 2"),
        ("n,excess,size\n10,1,1\n10,2,2\n20,3,1\n20,4,2\n", "with --by, or if 'size' numbers the trials"),
        ("n,excess,optimiser\n10,1,a\n10,2,b\n", "tell curves apart with --by"),
        ("n,excess,noise\n10,1,1\n20,1,\n", "c.csv:3: column 3 ('noise') is empty"),
        ("n,excess\n316,1\n1.778,2\n", "c.csv:3: n is 1.778; write it without a thousands separator"),
        ("", "holds no rows"),
    ],
)
def test_a_bad_curve_file(tempered, text, cause):
    assert cause in tempered.refusal("verdict", tempered.write(text, "c.csv"))
