"""The families with an estimated shape.

python benchmarks/families.py fits     # beside a general optimiser on SciPy's own densities
python benchmarks/families.py levels   # how often the default test rejects a true k
python benchmarks/families.py speed    # as multiples of the normal family
"""

import sys
from functools import partial

from common import header, np, row, seconds, seed
from joblib import Parallel, delayed
from scipy import optimize, special, stats

import mixtest as mt

WEIGHTS = {1: [1], 2: [0.6, 0.4], 3: [0.35, 0.35, 0.3]}
FAMILIES = {
    mt.StudentT(): {"loc": [0, 9, 20], "scale": [1, 1.3, 0.8], "df": [4, 7, 3]},
    mt.SkewNormal(): {"loc": [0, 5, 11], "scale": [1, 1.3, 0.8], "skewness": [0.6, -0.4, 0.3]},
    mt.LogNormal(): {"scale": [1, 10, 80], "shape": [0.5, 0.4, 0.3]},
    mt.Gamma(): {"scale": [1, 2, 4], "shape": [3, 12, 25]},
    mt.Weibull(): {"scale": [1, 6, 20], "shape": [2, 4, 6]},
    mt.Beta(): {"loc": [0.1, 0.55, 0.92], "shape": [20, 40, 50]},
    mt.NegativeBinomial(): {"loc": [4, 45, 200], "shape": [4, 12, 25]},
    mt.BetaBinomial(60): {"loc": [0.1, 0.52, 0.9], "shape": [25, 50, 40]},
    mt.SinhArcsinh(): {"loc": [0, 9, 20], "asymmetry": [0.5, -0.3, 0], "tailweight": [1, 0.8, 1.2]},
}


def truth(family, k):
    parameters = FAMILIES.get(family, {"loc": [0, 5, 11], "scale": [1, 1.3, 0.8]})
    return mt.Mixture(family, WEIGHTS[k], **{name: own[:k] for name, own in parameters.items()})


def beta_shapes(m):
    return np.log([m.loc * m.shape, (1 - m.loc) * m.shape])


def sinh_arcsinh(x, loc, log_scale, epsilon, log_delta):
    z = (x - loc) / np.exp(log_scale)
    u = np.exp(log_delta) * np.arcsinh(z) - epsilon
    return (
        stats.norm.logpdf(np.sinh(u)) + np.log(np.cosh(u) / np.hypot(1, z)) + log_delta - log_scale
    )


e = np.exp
#: For each family, a log density in unconstrained parameters, and those of a mixture, roughly.
PEERS = {
    "t": (
        lambda x, a, b, c: stats.t.logpdf(x, e(c), a, e(b)),
        lambda m: [m.loc, *np.log([m.scale, m.df])],
    ),
    "skew-normal": (
        lambda x, a, b, c: stats.skewnorm.logpdf(x, c, a, e(b)),
        lambda m: [m.loc - np.sign(m.skewness) * m.scale, np.log(1.4 * m.scale), 5 * m.skewness],
    ),
    "lognormal": (
        lambda x, a, b: stats.lognorm.logpdf(x, e(b), 0, e(a)),
        lambda m: np.log([m.scale, m.shape]),
    ),
    "gamma": (
        lambda x, a, b: stats.gamma.logpdf(x, e(b), 0, e(a)),
        lambda m: np.log([m.scale, m.shape]),
    ),
    "weibull": (
        lambda x, a, b: stats.weibull_min.logpdf(x, e(b), 0, e(a)),
        lambda m: np.log([m.scale, m.shape]),
    ),
    "beta": (lambda x, a, b: stats.beta.logpdf(x, e(a), e(b)), beta_shapes),
    "negative-binomial": (
        lambda x, a, b: stats.nbinom.logpmf(
            x, e(np.minimum(b, 13)), special.expit(np.minimum(b, 13) - a)
        ),
        lambda m: np.log([m.loc, m.shape]),
    ),
    "beta-binomial": (lambda x, a, b: stats.betabinom.logpmf(x, 60, e(a), e(b)), beta_shapes),
    "sinh-arcsinh": (
        sinh_arcsinh,
        lambda m: [m.loc, 0 * m.loc, m.asymmetry, -np.log(m.tailweight)],
    ),
}


def shortfall(family, k, trial):
    mixture, (logpdf, start) = truth(family, k), PEERS[family.name]
    x = mixture.sample(600, seed(family.name, k, trial))

    def loss(p):
        log_weights, *rest = p.reshape(-1, k)
        logs = logpdf(x[:, None], *rest) + special.log_softmax(log_weights)
        return np.nan_to_num(-special.logsumexp(logs, axis=1).sum(), nan=1e10, posinf=1e10)

    with np.errstate(all="ignore"):
        found = optimize.minimize(loss, np.ravel([np.log(mixture.weights), *start(mixture)]))
    return -found.fun - mt.fit(x, k, family=family).loglik


def fits():
    header("worst shortfall of 5 samples", "k = 1", "k = 2", "k = 3")
    for family in FAMILIES:
        work = ((delayed(shortfall)(family, k, trial) for trial in range(5)) for k in WEIGHTS)
        row(family, *(f"{max(*Parallel(-1)(trials), 0):.3f}" for trials in work))


def levels():
    header("family", "k = 1", "k = 2")
    for family in FAMILIES:
        options = {"n_trials": 500, "n_jobs": -1, "n_resamples": 19}
        rates = []
        for k in (1, 2):
            own = options | ({"n_resamples": None} if k == 1 and family.pivotal else {})
            study = mt.power(truth(family, k), 300, k=k, rng=seed(family.name, k), **own)
            rates.append(f"{100 * study.power[0]:.1f}")
        row(family, *rates)


def speed():
    tasks = {"`fit`": mt.fit, "`order_test`": partial(mt.order_test, rng=0)}
    cases = [(task, k, n) for task in tasks for k in (1, 2) for n in (100, 1000)]

    def costs(family):
        calls = (partial(tasks[task], k=k, family=family) for task, k, _ in cases)
        data = (truth(family, k).sample((3, n), n) for _, k, n in cases)
        return np.array(list(map(seconds, calls, data, strict=True)))

    header("family", *(f"{task}, k = {k}, n = {n:,}" for task, k, n in cases))
    normal = costs(mt.Normal())
    for family in FAMILIES:
        row(family, *(costs(family) / normal).round(1))


if __name__ == "__main__":
    for part in sys.argv[1:]:
        globals()[part]()
        print()
