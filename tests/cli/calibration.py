"""Learning curves whose regime is known, for scoring the verdict.

Run as a script, with TEMPERED set, it scores other seeds than the tests do and lists the mistakes.
"""

import csv
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from product import Product, kernel

BENIGN, TEMPERED, CATASTROPHIC = "benign", "tempered", "catastrophic"
SIZES = np.unique(np.round(10 ** (np.arange(12, 85) / 12)))  # 10 to 1e7


@dataclass
class Case:
    family: str
    name: str
    regime: str
    limit: float = math.nan
    decades: float = math.nan
    bare: bool = False  # only its excess is given
    verdict: dict = None


def figures(row):
    """The excess, its part from noise 1, and the training error."""
    train_mse = row["risk"] * (row["ridge"] / row["n"] / row["kappa"]) ** 2 if row["ridge"] else 0
    return row["bias2"] + row["variance"], row["overfitting"] - 1, train_mse


def from_theory(product):
    """Yields each case with its figures at SIZES. The regimes are the theorem's, not the program's."""
    kinds = {
        "laplace": (kernel("laplace"), 1),
        "narrow-laplace": (kernel("laplace", bandwidth=0.3), 1),
        "matern": (kernel("matern"), 3),
        "relu": (kernel("relu_ntk", depth=2), 1),
        "gaussian": (kernel("gaussian"), None),
        "wide-gaussian": (kernel("gaussian", bandwidth=2), None),
        "narrow-gaussian": (kernel("gaussian", bandwidth=0.3), None),
        "erf": (kernel("erf_ntk"), None),
    }
    grid = {"n": SIZES.tolist(), "noise": 1, "ridge": [0, 0.1]}
    job = {"data": {"source": "sphere", "target": "x1"}, "grid": {**grid, "d": [3, 5, 10, 15, 30]}}
    rows = product.csv("theory", product.write({**job, "models": {name: model for name, (model, _) in kinds.items()}}))
    curves = {}
    for row in rows:
        curves.setdefault((row["model"], row["d"], row["ridge"]), []).append(figures(row))
    for (name, d, ridge), excess in curves.items():
        cusp = kinds[name][1]
        family = "humps" if name.startswith("narrow") else "multiple descent" if d >= 15 else "sphere"
        regime, limit = (BENIGN, 0) if ridge else (TEMPERED, cusp / (d - 1)) if cusp else (CATASTROPHIC, math.inf)
        yield Case(family, f"{name} d={d:g} ridge={ridge:g}", regime, limit), np.array(excess)

    others = {
        "finite-rank": (kernel("polynomial", degree=3), BENIGN),
        "misspecified": (kernel("linear"), TEMPERED),
        "heavy-ridge": (kernel("gaussian", ridge=10), BENIGN),
        "root-ridge": (kernel("laplace", ridge="0.01 * sqrt(n)"), BENIGN),
        "proportional-ridge": (kernel("laplace", ridge="0.01 * n"), TEMPERED),
        "vanishing-ridge": (kernel("matern", nu=2.5, ridge="n^-4"), TEMPERED),
        "narrowing": (kernel("gaussian", bandwidth="n^(-1/(2*d))", ridge=1), BENIGN),
        "narrowing-laplace": (kernel("laplace", bandwidth="n^(-1/(2*d))"), TEMPERED),
    }
    job = {"data": {"source": "sphere", "target": "x1 + 2 * x1 * x2"}, "grid": {**grid, "d": [3, 5, 10], "ridge": 0}}
    models = {name: model for name, (model, _) in others.items()}
    rows = product.csv("theory", product.write({**job, "models": models}))
    for first in range(0, len(rows), len(SIZES)):
        name, d = rows[first]["model"], rows[first]["d"]
        excess = np.array([figures(row) for row in rows[first : first + len(SIZES)]])
        yield Case("scalings and ranks", f"{name} d={d:g}", others[name][1]), np.where(np.isfinite(excess), excess, 1e3)

    spectra = [(f"i^-{alpha}", TEMPERED, alpha - 1) for alpha in (1.1, 1.25, 1.5, 2, 3, 6)]
    spectra += [(f"1/(i*log(i+1)^{power})", BENIGN, 0) for power in (1.5, 2, 3)]
    spectra += [("i^-log(i)", CATASTROPHIC, math.inf), ("exp(-i^0.25)", CATASTROPHIC, math.inf)]
    for formula, regime, limit in spectra:
        data = {"source": "spectrum", "eigenvalues": formula, "coefficients": "1/i"}
        rows = product.csv("theory", product.write({"data": data, "grid": grid, "models": {"m": kernel("linear")}}))
        for ridge in grid["ridge"]:
            excess = np.array([figures(row) for row in rows if row["ridge"] == ridge])
            family = "slow" if "log" in formula and not ridge else "spectra"
            yield Case(family, f"{formula} ridge={ridge}", *((BENIGN, 0) if ridge else (regime, limit))), excess


def from_formulas():
    n = SIZES
    for rate in (0.2, 0.3, 0.5, 1):
        family = "slow" if rate < 0.5 else "powers"
        yield Case(family, f"n^-{rate}", BENIGN, 0), 2 * n**-rate
        yield Case(family, f"n^{rate}", CATASTROPHIC, math.inf), 0.5 * n**rate
        yield Case(family, f"0.25 + n^-{rate}", TEMPERED, 0.25), 0.25 + 2 * n**-rate
        yield Case(family, f"1 - n^-{rate}", TEMPERED, 1), 1 - n**-rate
    yield Case("slow", "1/log n", BENIGN, 0), 1 / np.log(n)
    yield Case("slow", "1/(log n + 2)", BENIGN, 0), 1 / (np.log(n) + 2)
    yield Case("slow", "log n", CATASTROPHIC, math.inf), 0.3 * np.log(n)
    yield Case("slow", "0.2 + 1/log n", TEMPERED, 0.2), 0.2 + 1 / np.log(n)
    for p in (30, 100, 300):
        peak = 1 / (0.1 + abs(np.log(n / p)))
        yield Case("humps", f"double descent at {p}", BENIGN, 0), peak * np.minimum(1, p / n) * (1 + abs(np.log(n / p)))
        yield Case("humps", f"hump at {p} on a floor", TEMPERED, 0.2), 0.2 + np.exp(-(np.log(n / p) ** 2))
    ripple = 1 + 0.15 * np.sin(4 * np.log(n))
    yield Case("multiple descent", "rippled fall", BENIGN, 0), ripple * n**-0.4
    yield Case("multiple descent", "rippled level", TEMPERED, 0.3), ripple * 0.3
    yield Case("multiple descent", "rippled rise", CATASTROPHIC, math.inf), ripple * n**0.4


def scatter(rng, n, trials, heavy):
    """As in simulations, it shrinks with n and lingers along a trial. A heavy tail has no mean."""
    noise = np.zeros((trials, len(n)))
    for k in range(len(n)):
        kept = math.sqrt(n[k - 1] / n[k]) if k else 0
        noise[:, k] = kept * noise[:, k - 1] + math.sqrt(1 - kept**2) * rng.standard_normal(trials)
    size = np.hypot(rng.uniform(0.4, 1.2) / np.sqrt(n), rng.choice([0.01, 0.03, 0.1]))
    factor = np.exp(size * noise - size**2 / 2)
    return factor * (1 + 0.2 * rng.pareto(0.8, factor.shape)) if heavy else factor


def score_curves(product, seed):
    """Each known curve is seen through three random windows, at least one of three decades."""
    rng = np.random.default_rng(seed)
    cases = []
    with (product.folder / "curves.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["model", "noise", "trial", "n", "excess", "variance_noise", "train_mse"])
        for known, excess in [*from_theory(product), *from_formulas()]:
            for decades in (3, rng.choice([1.5, 2, 2.5]), rng.choice([3, 4])):
                start = 10 ** rng.choice([1, 1, 2, 3])
                chosen = np.flatnonzero((start <= SIZES) & (SIZES <= round(start * 10**decades)))[
                    :: rng.choice([2, 3, 6])
                ]
                heavy = rng.random() < 0.1
                trials = rng.choice([16, 64]) if heavy else rng.choice([1, 4, 8, 16, 16, 32])
                bare = excess.ndim == 1 or rng.random() < 0.5
                columns = excess.reshape(len(SIZES), -1)[chosen, : 1 if bare else 3]
                values = columns * scatter(rng, SIZES[chosen], trials, heavy)[..., None]
                values[..., 2:] = columns[:, 2:] * scatter(rng, SIZES[chosen], trials, heavy=False)[..., None]
                name = f"{known.name}, {trials} trials, {len(chosen)} n from {start} over {decades} decades"
                family, limit = ("heavy tails", math.nan) if heavy else (known.family, known.limit)
                for trial, row in enumerate(values):
                    writer.writerows(
                        [len(cases), 1, trial, n, *value, None, None][:7]
                        for n, value in zip(SIZES[chosen], row, strict=True)
                    )
                cases.append(Case(family, name, known.regime, limit, decades, bare))
    for case, verdict in zip(cases, product.csv("verdict", "curves.csv"), strict=True):
        case.verdict = verdict
    return cases


def score_simulations(product, seed):
    regimes = {"laplace": TEMPERED, "narrow": TEMPERED, "relu": TEMPERED, "gaussian": CATASTROPHIC, "erf": CATASTROPHIC}
    job = {
        "seed": seed,
        "trials": 6,
        "noise_draws": 8,
        "data": {"source": "sphere", "target": "x1 * x2", "test_points": 300},
        "grid": {
            "d": [5, 12],
            "n": {"from": 2, "to": 2000, "count": 13, "scale": "log"},
            "noise": [0.1, 1],
            "ridge": [0, 0.1],
        },
        "models": {
            "laplace": kernel("laplace"),
            "narrow": kernel("laplace", bandwidth=0.3),
            "relu": kernel("relu_ntk"),
            "gaussian": kernel("gaussian"),
            "erf": kernel("erf_ntk"),
        },
    }
    product.call("run", product.write(job), "-o", f"{seed}.h5")
    return [
        Case(
            "simulated",
            f"{row['model']} d={row['d']:g} noise={row['noise']:g} ridge={row['ridge']:g}",
            BENIGN if row["ridge"] else regimes[row["model"]],
            decades=3,
            verdict=row,
        )
        for row in product.csv("verdict", f"{seed}.h5")
    ]


def is_definite(case):
    return case.verdict["measured"] != "inconclusive"


def rates(cases):
    """The shares of all that are wrong, of the long ones that are definite, and of right limits that are covered."""
    limited = [case for case in cases if case.verdict["measured"] == case.regime == TEMPERED and case.limit > 0]
    return (
        np.mean([is_definite(case) and case.verdict["measured"] != case.regime for case in cases]),
        np.mean([is_definite(case) for case in cases if case.decades >= 3]),
        np.mean(
            [case.verdict["limit_low"] <= case.limit <= case.verdict["limit_high"] for case in limited] or [math.nan]
        ),
    )


def main(seeds):
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        cases = [case for seed in seeds for case in score_curves(product, seed) + score_simulations(product, seed)]
    for case in cases:
        if is_definite(case) and case.verdict["measured"] != case.regime:
            print(case.regime, "called", case.verdict["measured"], "excess only" * case.bare, f"({case.name})")
    print("family             curves  wrong  definite  covered")
    groups = {case.family: [other for other in cases if other.family == case.family] for case in cases}
    groups["excess only"] = [case for case in cases if case.bare]
    groups["all columns"] = [case for case in cases if not case.bare]
    for family, group in {**groups, "all": cases}.items():
        wrong, definite, covered = rates(group)
        print(f"{family:18} {len(group):6} {wrong:6.1%} {definite:9.1%} {covered:8.1%}")


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]])
