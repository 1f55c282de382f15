"""Spectra and the eigenlearning equations straight from the definitions, in mpmath. Shares nothing with the program."""

from math import comb

import mpmath as mp


def harmonics(d, level):
    return comb(level + d - 1, d - 1) - (comb(level + d - 3, d - 1) if level > 1 else 0)


def network(name, t, depth=1, weight_variance=2, bias_variance=0.1):
    w, b = mp.mpf(weight_variance), mp.mpf(bias_variance)

    def layer(q, c):
        if name.startswith("erf"):
            return 2 / mp.pi * mp.asin(2 * c / (1 + 2 * q)), 4 / mp.pi / mp.sqrt((1 + 2 * q) ** 2 - 4 * c * c)
        angle = mp.acos(max(-1, min(1, c / q)))
        return q * (mp.sin(angle) + (mp.pi - angle) * mp.cos(angle)) / (2 * mp.pi), (mp.pi - angle) / (2 * mp.pi)

    q, sigma, theta = w + b, w * t + b, w * t + b
    for _ in range(depth):
        product, slope = layer(q, sigma)
        q, sigma = w * layer(q, q)[0] + b, w * product + b
        theta = sigma + w * slope * theta
    return theta if name.endswith("ntk") else sigma


def kernel_at(angle, kernel, bandwidth=1, nu=1.5, degree=2, offset=1, **params):
    s = 2 * mp.sin(angle / 2) / bandwidth
    if kernel == "matern":
        s *= mp.sqrt(2 * nu)
        return {0.5: 1, 1.5: 1 + s, 2.5: 1 + s + s * s / 3}[nu] * mp.exp(-s)
    if kernel == "gaussian":
        return mp.exp(-s * s / 2)
    if kernel == "polynomial":
        return (offset + mp.cos(angle)) ** degree
    return network(kernel, mp.cos(angle), **params)


def eigenvalues(model, d, levels):
    """By Gauss and Legendre's rule in the angle, with digits enough for the cancellation."""
    params = {key: value for key, value in model.items() if key != "method"}
    with mp.workdps(70):
        rule = mp.calculus.quadrature.GaussLegendre(mp.mp).get_nodes(-1, 1, 6, mp.mp.prec)
        panels, half = 8, min(mp.pi / 2, 24 / mp.sqrt(d))
        sums, total = [0] * levels, 0
        for panel in range(panels):
            for x, weight in rule:
                angle = mp.pi / 2 + half * (2 * panel + 1 + x - panels) / panels
                t, density = mp.cos(angle), weight * mp.sin(angle) ** (d - 2)
                total += density
                before = density * kernel_at(angle, **params)
                now = before * t
                for level in range(levels):
                    sums[level] += before
                    before, now = now, ((2 * level + d) * t * now - (level + 1) * before) / (level + d - 1)
        return [value / total for value in sums]


def gaussian_eigenvalue(d, level):
    """Bandwidth 1."""
    return mp.exp(-1) / mp.mpf(2) ** level / mp.rf(mp.mpf(d) / 2, level) * mp.hyp0f1(level + mp.mpf(d) / 2, 0.25)


def overfitting(levels, n, learnt=0):
    """Without a ridge, for (eigenvalue, multiplicity) pairs after so many modes that are fully learnt."""
    with mp.workdps(50):
        low, high = mp.log(levels[-1][0]), mp.log(levels[0][0]) + 30
        for _ in range(100):
            kappa = mp.exp((low + high) / 2)
            if learnt + sum(count * value / (value + kappa) for value, count in levels) > n:
                low = mp.log(kappa)
            else:
                high = mp.log(kappa)
        return kappa, n / (n - learnt - sum(count * (value / (value + kappa)) ** 2 for value, count in levels))
