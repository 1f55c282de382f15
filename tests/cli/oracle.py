"""Regression straight from the definitions. Shares nothing with the program.

It works in long double, or in multiple precision on points that went through `widened`."""

import itertools
import math

import gmpy2
import numpy as np

KERNELS = [
    ("gaussian", {"bandwidth": 0.7}),
    ("laplace", {"bandwidth": 2}),
    *[("matern", {"nu": nu, "bandwidth": 0.8}) for nu in (0.5, 1.5, 2.5)],
    ("linear", {}),
    ("polynomial", {"degree": 5, "offset": 0.5}),
    ("relu_ntk", {"depth": 3, "weight_variance": 1.5, "bias_variance": 0.3}),
    ("relu_ntk", {"bias_variance": 0}),
    ("relu_nngp", {"depth": 2}),
    ("erf_ntk", {"depth": 3, "bias_variance": 0}),
    ("erf_nngp", {"depth": 2, "weight_variance": 3}),
    ("formula", {"formula": "exp(-r^2 * d / 9) + 0.1 * dot^2 + exp(-r) / n"}),
]


def _function(in_numpy, in_gmpy):
    return lambda a: np.frompyfunc(in_gmpy, 1, 1)(a) if np.asarray(a).dtype == object else in_numpy(a)


exp, sqrt = _function(np.exp, gmpy2.exp), _function(np.sqrt, gmpy2.sqrt)
sin, cos = _function(np.sin, gmpy2.sin), _function(np.cos, gmpy2.cos)
asin, acos = _function(np.arcsin, gmpy2.asin), _function(np.arccos, gmpy2.acos)


def _real(a):
    return a if a.dtype == object else a.astype(np.longdouble)


def widened(one, bits, on_sphere=False):
    """A replay's arrays in that precision, which lasts until the next call. Points may be put exactly on the sphere."""
    gmpy2.get_context().precision = bits
    wide = {name: np.frompyfunc(gmpy2.mpfr, 1, 1)(values) for name, values in one.items()}
    for name in ("x", "x_test") if on_sphere else ():
        wide[name] /= sqrt(np.sum(wide[name] ** 2, axis=1, keepdims=True))
    return wide


def prefix(one, n):
    return {**one, **{name: one[name][: int(n)] for name in ("x", "y", "y_clean")}}


def _layer(activation, a, b, c):
    """E[phi phi] and E[phi' phi'] for variances a, b and covariance c."""
    pi = acos(0 * c.flat[0] - 1)
    if activation == "erf":
        scale = (1 + 2 * a) * (1 + 2 * b)
        return asin(2 * c / sqrt(scale)) * 2 / pi, 4 / (sqrt(scale - 4 * c * c) * pi)
    size = sqrt(a * b)
    rest = acos(-np.clip(c / np.where(size > 0, size, 1), 0 * size - 1, 0 * size + 1))
    return size * (sin(rest) - rest * cos(rest)) / (2 * pi), rest / (2 * pi)


def _network(name, x, z, dot, depth=1, weight_variance=2, bias_variance=0.1):
    activation, kind = name.split("_")
    w, bias = weight_variance, bias_variance
    a = w * sum(column * column for column in x.T)[:, None] + bias
    b = w * sum(column * column for column in z.T)[None, :] + bias
    sigma = theta = w * dot + bias
    for _ in range(int(depth)):
        product, slope = _layer(activation, a, b, sigma)
        sigma = w * product + bias
        theta = sigma + w * slope * theta
        a, b = (w * _layer(activation, v, v, v)[0] + bias for v in (a, b))
    return theta if kind == "ntk" else sigma


def gram(x, z, kernel, **params):
    """`kernel` is a name, or a function of the two sets of points."""
    x, z = _real(x), _real(z)
    if callable(kernel):
        return kernel(x, z)
    pairs = [(x[:, k, None], z[None, :, k]) for k in range(x.shape[1])]
    dot, square = sum(a * b for a, b in pairs), sum((a - b) ** 2 for a, b in pairs)
    h = params.get("bandwidth", 1)
    if kernel == "gaussian":
        return exp(-square / h / h / 2)
    if kernel == "laplace":
        return exp(-sqrt(square) / h)
    if kernel == "matern":
        nu = params.get("nu", 1.5)
        s = sqrt(2 * nu * square) / h
        return {0.5: 1, 1.5: 1 + s, 2.5: 1 + s + s * s / 3}[nu] * exp(-s)
    if kernel == "linear":
        return dot
    if kernel == "polynomial":
        return (params.get("offset", 1) + dot) ** int(params.get("degree", 2))
    if kernel == "formula":
        names = {"exp": exp, "expm1": np.expm1, "log1p": np.log1p, "r": sqrt(square), "dot": dot}
        return eval(params["formula"].replace("^", "**"), {**names, "n": len(z), "d": x.shape[1]})
    return _network(kernel, x, z, dot, **params)


def solve(matrix, right):
    """By Cholesky's method; NumPy's own solvers stop at double precision."""
    n = len(matrix)
    low, out = np.zeros_like(matrix), _real(right).copy()
    for j in range(n):
        column = matrix[j:, j] - low[j:, :j] @ low[j, :j]
        low[j:, j] = column / sqrt(column[0])
        out[j] = (out[j] - low[j, :j] @ out[:j]) / low[j, j]
    for j in reversed(range(n)):
        out[j] = (out[j] - low[j + 1 :, j] @ out[j + 1 :]) / low[j, j]
    return out


def _moment(source, powers):
    if any(power % 2 for power in powers):
        return gmpy2.mpfr(0)
    if source == "cube":
        return 1 / gmpy2.mpfr(math.prod(power + 1 for power in powers))
    d, half = len(powers), sum(powers) // 2
    normal = gmpy2.mpfr(math.prod(math.prod(range(power - 1, 0, -2)) for power in powers))
    return normal / (d**half if source == "gaussian" else math.prod(range(d, d + 2 * half, 2)))


def polynomial_kernel(source, d, degree):
    """That of any orthonormal basis of the polynomials, from the monomials' moments. For widened points."""
    least = degree - 1 if source == "sphere" else 0
    powers = [p for p in itertools.product(range(degree + 1), repeat=d) if least <= sum(p) <= degree]
    moments = np.array([[_moment(source, [i + j for i, j in zip(a, b, strict=True)]) for a in powers] for b in powers])

    def monomials(x):
        return np.array([[math.prod(v**k for v, k in zip(row, p, strict=True)) for p in powers] for row in x])

    return lambda x, z: monomials(x) @ solve(moments, monomials(z).T)


def features_kernel(weights, activation, weight_variance=2):
    """That of a replay's random features. For widened points."""
    phi = {"relu": lambda a: np.maximum(a, 0 * a), "erf": np.frompyfunc(gmpy2.erf, 1, 1), "fourier": cos}[activation]

    def features(x):
        return phi(x @ weights[:, :-1].T + weights[:, -1])

    return lambda x, z: features(x) @ features(z).T * weight_variance / len(weights)


def smoother(one, ridge, **model):
    """S with prediction = S y, for the points of a replay."""
    system = gram(one["x"], one["x"], **model)
    system[np.diag_indices_from(system)] += ridge
    return solve(system, gram(one["x_test"], one["x"], **model).T).T


def excess(one, ridge, exact_noise=None, **model):
    """A trial's excess risk: with the replay's noise draws, or integrated over noise of that size."""
    s = smoother(one, ridge, **model)
    clean = np.mean((s @ one["y_clean"] - one["y_test"]) ** 2)
    if exact_noise is not None:
        return float(clean + exact_noise**2 * np.mean(np.sum(s * s, axis=1)))
    return float(clean + np.mean((s @ (one["y"] - one["y_clean"][:, None])) ** 2))


def train_mse(one, ridge, exact_noise=None, **model):
    """Likewise."""
    misfit = smoother({**one, "x_test": one["x"]}, ridge, **model) - np.eye(len(one["x"]))
    clean = np.mean((misfit @ one["y_clean"]) ** 2)
    if exact_noise is not None:
        return float(clean + exact_noise**2 * np.sum(misfit**2) / len(misfit))
    return float(clean + np.mean((misfit @ (one["y"] - one["y_clean"][:, None])) ** 2))


def assert_limit(cell, one, exact, rel=1e-3, **model):
    """A widened replay's figures are the cell's, with a ridge of 0 taken as one that is far below every eigenvalue."""
    ridge, noise = cell["ridge"] or gmpy2.exp2(-gmpy2.get_context().precision // 3), cell["noise"] if exact else None
    assert math.isclose(cell["excess"], excess(one, ridge, noise, **model), rel_tol=rel, abs_tol=1e-12)
    assert math.isclose(cell["train_mse"], train_mse(one, ridge, noise, **model), rel_tol=rel, abs_tol=1e-12)
