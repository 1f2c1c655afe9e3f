"""Reference data and assertions that several test files share."""

import json
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy import optimize, stats

DATA = Path(__file__).parent / "data"
REAL = json.loads((DATA / "real_data.json").read_text())
INTEGRALS = json.loads((DATA / "integrals.json").read_text())

METHODS = ["auto", "lrt", "addition", "splitting", "mlrt", "d", "divergence", "em", "lmr"]

seeds = st.integers(0, 2**32 - 1)


def two_groups(n, seed=0, gap=5.0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=n) + gap * (np.arange(n) % 5 < 2)


def sample_file(name):
    return np.loadtxt(DATA / "samples" / f"{name}.csv", skiprows=1)


def assert_rate(hits, expected, reference_trials=np.inf):
    """The share of hits is `expected` within 3.5 Monte Carlo standard errors.

    A right program fails this once in 2,000 tries. `reference_trials` adds the error of an
    expected value that was itself simulated.
    """
    share, trials = np.mean(hits), len(hits)
    error = np.sqrt(expected * (1 - expected) * (1 / trials + 1 / reference_trials))
    assert abs(share - expected) <= 3.5 * error, f"{share:.3f}, not {expected} ± {error:.3f}"


def ideal(distribution, n):
    """Evenly spaced quantiles: a sample that is free of chance clusters."""
    return distribution.ppf((np.arange(n) + 0.5) / n)


def skew_normal(loc, scale, skewness):
    """SciPy's distribution with this mean, standard deviation and skewness."""
    shape = optimize.brentq(lambda a: stats.skewnorm.stats(a, moments="s") - skewness, -1e3, 1e3)
    stretch = scale / stats.skewnorm.std(shape)
    return stats.skewnorm(shape, loc - stretch * stats.skewnorm.mean(shape), stretch)


class JonesPewsey(stats.rv_continuous):
    """The sinh–arcsinh distribution in its authors' parameters."""

    def _argcheck(self, epsilon, delta):
        return delta > 0

    def _pdf(self, x, epsilon, delta):
        u = delta * np.arcsinh(x) - epsilon
        return delta * np.cosh(u) / np.hypot(1, x) * stats.norm.pdf(np.sinh(u))

    def _cdf(self, x, epsilon, delta):
        return stats.norm.cdf(np.sinh(delta * np.arcsinh(x) - epsilon))

    def _ppf(self, q, epsilon, delta):
        return np.sinh((np.arcsinh(stats.norm.ppf(q)) + epsilon) / delta)


def sinh_arcsinh(loc, scale, asymmetry, tailweight):
    stretch = scale / (tailweight * np.cosh(asymmetry))
    shapes = asymmetry / tailweight, 1 / tailweight
    return JonesPewsey()(*shapes, loc - stretch * np.sinh(asymmetry), stretch)


#: The number of trials of the binomial and beta-binomial components in `SCIPY`.
TRIALS = 40
#: For each family, SciPy's distribution from our parameters.
SCIPY = {
    "normal": stats.norm,
    "cauchy": stats.cauchy,
    "t": lambda loc, scale, df: stats.t(df, loc, scale),
    "skew-normal": skew_normal,
    "sinh-arcsinh": sinh_arcsinh,
    "exponential": lambda scale: stats.expon(0, scale),
    "gamma": lambda scale, shape: stats.gamma(shape, 0, scale),
    "lognormal": lambda scale, shape: stats.lognorm(shape, 0, scale),
    "weibull": lambda scale, shape: stats.weibull_min(shape, 0, scale),
    "beta": lambda loc, shape: stats.beta(loc * shape, (1 - loc) * shape),
    "poisson": lambda loc: stats.poisson(loc),
    "negative-binomial": lambda loc, shape: stats.nbinom(shape, shape / (shape + loc)),
    "binomial": lambda loc: stats.binom(TRIALS, loc),
    "beta-binomial": lambda loc, shape: stats.betabinom(TRIALS, loc * shape, (1 - loc) * shape),
}


def in_scipy(mixture):
    """The components as SciPy's own distributions."""
    family = mixture.family
    return [
        SCIPY[family.name](**{name: getattr(mixture, name)[j] for name in family.names})
        for j in range(mixture.k)
    ]


def scipy_pdf(mixture, x):
    parts = [one.pmf(x) if hasattr(one, "pmf") else one.pdf(x) for one in in_scipy(mixture)]
    return mixture.weights @ parts


def scipy_cdf(mixture, x):
    return mixture.weights @ [one.cdf(x) for one in in_scipy(mixture)]


def maximum(loglik, start):
    """Where a general optimiser finds the greatest `loglik`, and its value there."""
    options = {"xatol": 1e-8, "fatol": 1e-10, "maxfev": 5000}
    found = optimize.minimize(lambda p: -loglik(*p), start, method="Nelder-Mead", options=options)
    return found.x, -found.fun
