"""How well and how fast `screen` works.

python benchmarks/screening.py table    # discoveries among 10,000 columns, beside scikit-learn
python benchmarks/screening.py speed    # other lengths and kinds of column
python benchmarks/screening.py null     # the default's p-values for one group
python benchmarks/screening.py tails    # the tails of the tests, against long simulations
"""

import sys
import time

from common import header, np, row, seed
from scipy import stats

import mixtest as mt
from mixtest._testing.bootstrap import tail_of

KINDS = {
    "normal": lambda size, rng: rng.normal(10, 1, size),
    "skewed": lambda size, rng: rng.lognormal(0, 0.5, size) / stats.lognorm(0.5).std(),
    "heavy-tailed": lambda size, rng: rng.standard_t(4, size) / 2**0.5,
    "rounded": lambda size, rng: rng.normal(10, 1, size),
}


def mixed_table(n, columns, rng):
    """Equally many columns of each kind. In a tenth, a share of 25 to 50% is moved by 4 sd."""
    kinds, two = np.arange(columns) % len(KINDS), rng.random(columns) < 0.1
    x = np.choose(kinds, [draw((n, columns), rng) for draw in KINDS.values()])
    x += 4 * two * (rng.random((n, columns)) < rng.uniform(0.25, 0.5, columns))
    return np.where(kinds == 3, np.round(2 * x) / 2, x), kinds, two


def timed(function):
    began = time.process_time()
    return function(), time.process_time() - began


def by_bic(x):
    from sklearn.mixture import GaussianMixture

    columns = (column[np.isfinite(column), None] for column in x.T)
    fits = ([GaussianMixture(k, random_state=0).fit(c).bic(c) for k in (1, 2, 3)] for c in columns)
    return 1 + np.argmin(list(fits), axis=1)


def table():
    x, kinds, two = mixed_table(150, 10_000, np.random.default_rng(seed("mixed table")))
    mt.screen(x[:, :8], family="normal", rng=1), by_bic(x[:, :8])
    header("", "columns", "discoveries", "false, %", "found, %", "ms a column", "times as fast")
    k, peer = timed(lambda: by_bic(x[:, :2000]))
    results = {"scikit-learn's BIC": (k > 1, peer)}
    for label, family in {"`screen`": None, '`family="normal"`': "normal"}.items():
        found, took = timed(lambda family=family: mt.screen(x, family=family, rng=0))
        results[label] = found.qvalue.to_numpy() <= 0.05, took
    for label, (chosen, took) in results.items():
        truth, each = two[: len(chosen)], took / len(chosen)
        rates = (f"{100 * rate.mean():.1f}" for rate in (~truth[chosen], chosen[truth]))
        ratio = f"{peer / 2000 / each:.1f}"
        row(label, f"{len(chosen):,}", f"{chosen.sum():,}", *rates, f"{1000 * each:.2f}", ratio)
    print(
        *(
            f"{kind} {results['`screen`'][0][two & (kinds == i)].mean():.0%}"
            for i, kind in enumerate(KINDS)
        )
    )


def speed():
    rng = np.random.default_rng(seed("speed"))
    ragged = mixed_table(150, 2000, rng)[0]
    ragged[rng.random(ragged.shape) < 0.1] = np.nan
    tables = {
        "2,000 columns of 30": mixed_table(30, 2000, rng)[0],
        "2,000 of 150, a tenth missing": ragged,
        "2,000 of 150 counts": rng.negative_binomial(2, rng.uniform(0.01, 0.5, 2000), (150, 2000)),
        "400 of 1,000": mixed_table(1000, 400, rng)[0],
        "40 of 20,000": mixed_table(20_000, 40, rng)[0],
    }
    mt.screen(ragged[:, :8]), by_bic(ragged[:, :8])
    header("times as fast as scikit-learn's BIC", "`screen`", '`family="normal"`')
    for label, x in tables.items():
        peer = timed(lambda x=x: by_bic(x[:, :200]))[1] * max(x.shape[1] / 200, 1)
        ours = (timed(lambda x=x, f=f: mt.screen(x, family=f, rng=0))[1] for f in (None, "normal"))
        row(label, *(f"{peer / took:.1f}" for took in ours))


def rounded(shape, step):
    return lambda size, rng: step * np.round(shape.rvs(size, random_state=rng) / step)


def exact(shape):
    return lambda size, rng: shape.rvs(size, random_state=rng)


#: The bound was chosen on other draws of those marked *.
ONE_GROUP = {
    "normal*": exact(stats.norm(10)),
    "lognormal(0.6)*": exact(stats.lognorm(0.6)),
    "t(4)*": exact(stats.t(4)),
    "normal, rounded to 0.5 sd*": rounded(stats.norm(10), 0.5),
    "uniform*": exact(stats.uniform(3, 2)),
    "trapezoid*": exact(stats.trapezoid(0.2, 0.8, 3)),
    "gamma(3) from −2": exact(stats.gamma(3, -2)),
    "Cauchy": exact(stats.cauchy()),
    "beta(2, 2)": exact(stats.beta(2, 2)),
    "logistic, rounded to 1 sd": rounded(stats.logistic(), 1.8),
    "Poisson(3)": exact(stats.poisson(3)),
}


def null():
    levels = 0.05, 1e-2, 1e-3, 1e-4
    header("one group", "n", "columns", *(f"p ≤ {level:g}" for level in levels))
    for n, columns in ((20, 2000), (150, 20_000), (1000, 1000)):
        for name, draw in ONE_GROUP.items():
            p = mt.screen(draw((n, columns), np.random.default_rng(seed(name, n)))).pvalue
            row(name, f"{n:,}", f"{columns:,}", *((p <= level).sum() for level in levels))


def tails():
    """Tails are fitted to each 999 replicates of a long simulation, and judged by the rest."""
    levels = 1e-3, 1e-4, 1e-5, 1e-6
    cases = [
        (mt.Mixture("normal"), "alr", 150, 10),
        (mt.Mixture("normal"), "alr", 30, 1),
        (mt.Mixture("normal"), "alr", 5000, 1),
        (mt.Mixture("exponential"), "alr", 100, 1),
        (mt.Mixture("cauchy"), "alr", 100, 1),
        (mt.Mixture("normal"), "mlrt", 150, 0.2),
        (mt.Mixture("normal"), "lrt", 60, 0.2),
        (mt.Mixture("poisson", loc=4), "mlrt", 200, 0.2),
        (mt.Mixture("poisson", loc=0.15), "mlrt", 100, 0.2),
        (mt.Mixture("gamma", shape=3), "mlrt", 200, 0.1),
        (mt.Mixture("normal", loc=[0, 4]), "mlrt", 200, 0.1),
        (mt.Mixture("normal", loc=[0, 4]), "alr", 200, 1),
        (mt.Mixture("normal", loc=[0, 3, 7]), "alr", 80, 0.2),
    ]
    header("truth", "test", "n", "replicates", *(f"rate / {level:g}" for level in levels))
    for truth, method, n, millions in cases:
        rng = np.random.default_rng(seed(truth.family.name, method, n))
        x, options = truth.ppf((np.arange(n) + 0.5) / n), {"family": truth.family, "method": method}
        runs = range(round(10 * millions))
        tests = [mt.order_test(x, truth.k, n_resamples=100_000, rng=rng, **options) for _ in runs]
        replicates = np.concatenate([test.null_distribution for test in tests])
        added = truth.family.n_parameters(2) - truth.family.n_parameters(1)
        df, top = tests[0]._method.tail_df(added), np.sort(replicates)[-len(replicates) // 100 :]
        fitted = (tail_of(np.sort(some), df) for some in replicates[:99_900].reshape(100, -1))
        counts = np.mean(
            [[np.sum(tail.sf(top) <= level) for level in levels] for tail in fitted], 0
        )
        expected = len(replicates) * np.array(levels)
        rates = (f"{c / e:.2f}" if e >= 10 else "" for c, e in zip(counts, expected, strict=True))
        row(f"{truth.k} {truth.family.name}", method, f"{n:,}", f"{len(replicates):,}", *rates)


if __name__ == "__main__":
    for part in sys.argv[1:]:
        globals()[part]()
        print()
