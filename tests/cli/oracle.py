"""Kernel regression straight from the definitions, in long double. Shares nothing with the program."""

import numpy as np

REAL = np.longdouble
PI = np.arccos(REAL(-1))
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


def _layer(activation, a, b, c):
    """E[phi phi] and E[phi' phi'] for variances a, b and covariance c."""
    if activation == "erf":
        scale = (1 + 2 * a) * (1 + 2 * b)
        return 2 / PI * np.arcsin(2 * c / np.sqrt(scale)), 4 / PI / np.sqrt(scale - 4 * c * c)
    size = np.sqrt(a * b)
    angle = np.arccos(np.clip(c / np.where(size > 0, size, 1), -1, 1))
    return size * (np.sin(angle) + (PI - angle) * np.cos(angle)) / (2 * PI), (PI - angle) / (2 * PI)


def _network(name, x, z, dot, depth=1, weight_variance=2, bias_variance=0.1):
    activation, kind = name.split("_")
    w, bias = REAL(weight_variance), REAL(bias_variance)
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
    x, z = x.astype(REAL), z.astype(REAL)
    pairs = [(x[:, k, None], z[None, :, k]) for k in range(x.shape[1])]
    dot, r = sum(a * b for a, b in pairs), np.sqrt(sum((a - b) ** 2 for a, b in pairs))
    s = r / REAL(params.get("bandwidth", 1))
    if kernel == "gaussian":
        return np.exp(-s * s / 2)
    if kernel == "laplace":
        return np.exp(-s)
    if kernel == "matern":
        nu = params.get("nu", 1.5)
        s *= np.sqrt(REAL(2 * nu))
        return {0.5: 1, 1.5: 1 + s, 2.5: 1 + s + s * s / 3}[nu] * np.exp(-s)
    if kernel == "linear":
        return dot
    if kernel == "polynomial":
        return (REAL(params.get("offset", 1)) + dot) ** int(params.get("degree", 2))
    if kernel == "formula":
        expression = params["formula"].replace("^", "**")
        return eval(
            expression,
            {"exp": np.exp, "expm1": np.expm1, "log1p": np.log1p, "r": r, "dot": dot, "n": len(z), "d": x.shape[1]},
        )
    return _network(kernel, x, z, dot, **params)


def solve(matrix, right):
    """By Cholesky's method; NumPy's own solvers stop at double precision."""
    n = len(matrix)
    low, out = np.zeros_like(matrix), right.astype(REAL)
    for j in range(n):
        column = matrix[j:, j] - low[j:, :j] @ low[j, :j]
        low[j:, j] = column / np.sqrt(column[0])
        out[j] = (out[j] - low[j, :j] @ out[:j]) / low[j, j]
    for j in reversed(range(n)):
        out[j] = (out[j] - low[j + 1 :, j] @ out[j + 1 :]) / low[j, j]
    return out


def smoother(one, ridge, **model):
    """S with prediction = S y, for the points of a replay."""
    system = gram(one["x"], one["x"], **model) + REAL(ridge) * np.eye(len(one["x"]), dtype=REAL)
    return solve(system, gram(one["x_test"], one["x"], **model).T).T


def excess(one, ridge, exact_noise=None, **model):
    """A trial's excess risk: with the replay's noise draws, or integrated over noise of that size."""
    s = smoother(one, ridge, **model)
    clean = np.mean((s @ one["y_clean"] - one["y_test"]) ** 2)
    if exact_noise is not None:
        return float(clean + exact_noise**2 * np.mean(np.sum(s * s, axis=1)))
    return float(clean + np.mean((s @ (one["y"] - one["y_clean"][:, None])) ** 2))
