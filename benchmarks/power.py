"""Power at the 5% level beside mclust's likelihood ratio, on the same samples.

    python benchmarks/power.py first      # the alternatives on which the default was chosen
    python benchmarks/power.py fresh      # others, drawn at random
    python benchmarks/power.py three      # two against three, on which that default was chosen
    python benchmarks/power.py more       # two against three and three against four, at random
    python benchmarks/power.py more mlrt  # either of those, by another method
    python benchmarks/power.py families   # one against two, in the other families
    python benchmarks/power.py published  # the EM-test beside its authors' tables
    python benchmarks/power.py correct    # how often the true k is found

Against one component each statistic is judged at its own simulated critical value, so all have the
same level.
"""

import sys
from functools import partial
from itertools import count, islice, product

from common import header, in_r, np, row
from joblib import Parallel, delayed

import mixtest as mt
from mixtest._testing.methods import as_method
from mixtest._testing.runner import PivotalTests

#: (n, w, m, s) for (1 − w) N(0, 1) + w N(m, s²).
FIRST = [
    (200, 0.5, 2.4, 1),
    (200, 0.2, 2.2, 1),
    (200, 0.05, 3, 1),
    (200, 0.3, 0, 2),
    (200, 0.3, 0, 0.35),
    (200, 0.1, 1.5, 0.3),
    (1000, 0.5, 1.8, 1),
    (1000, 0.2, 1.5, 1),
    (1000, 0.01, 3.3, 1),
    (1000, 0.3, 0, 1.5),
    (1000, 0.05, 1, 0.2),
]
#: The statistic of mclustBootstrapLRT, from its own starts.
MCLUST = (
    "{{f <- function(g) (if (g == 1) mvnX(x) else meV(x, unmap(mclust:::qclass(x, g))))$loglik;"
    "2 * (f({k} + 1) - f({k}))}}"
)


TESTS = {name: as_method(name, {}) for name in ("alr", "lrt", "mlrt", "addition", "splitting")}


def statistics(x):
    tests = PivotalTests(list(TESTS.values()), mt.Normal(), x.shape[1])
    found = dict(zip(TESTS, tests.statistics(x), strict=True))
    return {"mclust": np.nan_to_num(in_r(MCLUST.format(k=1), x))} | found


def report(labels, pairs):
    """Print the power for each pair of statistics under an alternative and under its null."""
    names = list(pairs[0][0])
    powers = np.array([[np.mean(a[m] > np.quantile(b[m], 0.95)) for m in names] for a, b in pairs])
    header("alternative", *names)
    rows = [*powers, powers.mean(axis=0), (powers - powers[:, :1]).min(axis=0)]
    for i, (label, values) in enumerate(
        zip([*labels, "mean", "worst gap to mclust"], rows, strict=True)
    ):
        row(label, *(f"{value:.{2 + (i >= len(labels))}f}" for value in values))


def one_against_two(alternatives, rng):
    sizes = sorted({case[0] for case in alternatives})
    samples = [rng.normal(size=(10_000, n)) for n in sizes]
    for n, w, m, s in alternatives:
        samples.append(mt.Mixture("normal", [1 - w, w], [0, m], [1, s]).sample((1000, n), rng))
    found = Parallel(-1)(delayed(statistics)(x) for x in samples)
    pairs = [
        (a, found[sizes.index(case[0])])
        for case, a in zip(alternatives, found[len(sizes) :], strict=True)
    ]
    report([", ".join(f"{value:g}" for value in case) for case in alternatives], pairs)


def first():
    one_against_two(FIRST, np.random.default_rng(1))


def fresh():
    """Random mixtures whose distance from one normal gives a middling power."""
    rng, cases = np.random.default_rng(2), []
    while len(cases) < 12:
        n = (100, 500)[len(cases) // 6]
        w, m, s = np.round(
            [np.exp(rng.uniform(-4, -0.7)), rng.uniform(0, 4), 3 ** rng.uniform(-1, 1)], 2
        )
        mean, square = w * m, 1 - w + w * (m**2 + s**2)
        nearest = mt.Mixture("normal", loc=mean, scale=np.sqrt(square - mean**2))
        truth = mt.Mixture("normal", [1 - w, w], [0, m], [1, s])
        if 7 < 2 * n * mt.divergence(truth, nearest, alpha=1) < 13:
            cases.append((n, w, m, s))
    one_against_two(cases, rng)


def random_mixture(k, rng, gaps=(2.5, 5), ratio=1.6, concentration=5):
    """Neighbours lie so many of their mean sd apart, and an sd is within `ratio` of 1."""
    scale = ratio ** rng.uniform(-1, 1, k)
    loc = np.r_[0, np.cumsum(rng.uniform(*gaps, k - 1) * (scale[1:] + scale[:-1]) / 2)]
    return mt.Mixture("normal", rng.dirichlet([concentration] * k), loc, scale)


def nearest_smaller(truth):
    return mt.fit(truth.sample(10**6, 0), truth.k - 1).mixture


def borderline(rng):
    """Four mixtures for each k and n, whose distance from k − 1 gives a middling power."""
    for k, n in product((3, 4), (200, 600)):
        drawn = (random_mixture(k, rng, (1, 6), 2, 2) for _ in count())
        fit = (t for t in drawn if 8 < 2 * n * mt.divergence(t, nearest_smaller(t), alpha=1) < 16)
        yield from ((n, truth) for truth in islice(fit, 4))


def one_more(cases, seed, method):
    """Our tests as they run, and mclust's at the critical value of the nearest smaller mixture."""

    def rates(i, n, truth):
        rng, k = np.random.default_rng([seed, i]), truth.k - 1
        x, null = truth.sample((300, n), rng), nearest_smaller(truth).sample((1000, n), rng)
        theirs, critical = (np.nan_to_num(in_r(MCLUST.format(k=k), each)) for each in (x, null))
        test = partial(mt.order_test, k=k, method=method, n_resamples=199, rng=rng)
        ours = [np.mean([test(one).pvalue <= 0.05 for one in each]) for each in (x, null[:150])]
        return np.mean(theirs > np.quantile(critical, 0.95)), *ours

    found = np.array(Parallel(-1)(delayed(rates)(i, *case) for i, case in enumerate(cases)))
    header("n", "weights", "means", "sd", "mclust", "mixtest")
    for (n, truth), powers in zip(cases, found[:, :2], strict=True):
        values = truth.weights, truth.loc, truth.scale
        row(n, *(", ".join(f"{v:.2g}" for v in each) for each in values), *powers.round(2))
    for k in sorted({truth.k for _, truth in cases}):
        own = found[[truth.k == k for _, truth in cases]]
        gaps = own[:, 1] - own[:, 0]
        theirs, ours, level = own.mean(axis=0)
        print(f"{k - 1} against {k}: mclust {theirs:.3f}, mixtest {ours:.3f} at level {level:.3f};")
        print(f"median gap {np.median(gaps):+.3f}, worst {gaps.min():+.3f}")


NAMED = [
    mt.Mixture("normal", loc=[-2.7, 0, 2.7]),
    mt.Mixture("normal", [0.4, 0.3, 0.3], [0, 6, 8.4]),
    mt.Mixture("normal", [0.5, 0.47, 0.03], [0, 5, 8]),
    mt.Mixture("normal", [0.4, 0.4, 0.2], [0, 6, 6], [1, 1.2, 0.4]),
    mt.Mixture("normal", [0.5, 0.49, 0.01], [0, 5, 8.7]),
]


def three(method="auto"):
    one_more([(400, truth) for truth in NAMED], 3, method)


def more(method="auto"):
    one_more(list(borderline(np.random.default_rng(4))), 4, method)


def families():
    """One against two at n = 50, where mclust has no test."""
    known, cauchy = mt.Normal(scale=1), mt.Cauchy(scale=1)
    truths = [
        mt.Mixture(known, loc=[-0.7, 0.7]),
        mt.Mixture(known, [0.95, 0.05], [0, 3]),
        mt.Mixture("exponential", scale=[1, 3]),
        mt.Mixture("exponential", [0.1, 0.9], scale=[0.03, 1]),
        mt.Mixture(cauchy, loc=[-1, 1]),
        mt.Mixture(cauchy, [0.9, 0.1], [0, 8]),
        mt.Mixture("cauchy", loc=[0, 4]),
    ]
    header("family", "weights", "components", "alr", "lrt", "mlrt")
    for seed, truth in enumerate(truths):
        study = mt.power(truth, 50, method=["alr", "lrt", "mlrt"], n_trials=2000, rng=seed)
        places = getattr(truth, truth.family.names[0])
        row(
            truth.family,
            truth.weights.tolist(),
            places.tolist(),
            *map("{:.2f}".format, study.power),
        )


def published():
    """Chen, Li and Fu (2012), tables 3 to 6: 1,000 samples each."""
    uneven, bumpy = [0.35, 0.15, 0.15, 0.35], [0.6, 1.2, 0.6]
    cases = [
        (2, None, [-2.5, 0, 2.5], 1, 200, 25.8),
        (2, None, [-2.5, 0, 2.5], 1, 400, 64.8),
        (2, [0.4, 0.2, 0.4], [-2.5, 0, 2.5], 1, 400, 51.3),
        (2, None, [-2.5, 0, 2.5], bumpy, 200, 99.1),
        (2, None, [-3, -1, 1, 3], 1, 400, 44.1),
        (2, uneven, [-3, -1, 1, 3], 1, 200, 33.5),
        (3, None, [-4.5, -1.5, 1.5, 4.5], 1, 400, 52.8),
        (3, None, [-6, -2, 2, 6], 1, 200, 94.0),
    ]
    header("k", "weights", "means", "sd", "n", "published", "mixtest", "gap / its standard error")
    for seed, (k, weights, loc, scale, n, theirs) in enumerate(cases):
        truth = mt.Mixture("normal", weights, loc, scale)
        ours = (
            100 * mt.power(truth, n, k=k, method="em", n_trials=500, rng=seed, n_jobs=-1).power[0]
        )
        error = np.sqrt(theirs * (100 - theirs) * (1 / 1000 + 1 / 500))
        row(
            k,
            weights or "equal",
            loc,
            scale,
            n,
            theirs,
            f"{ours:.1f}",
            f"{(ours - theirs) / error:+.1f}",
        )


def correct():
    """Random mixtures whose neighbours lie 2.5 to 5 of their mean sd apart."""
    from sklearn.mixture import GaussianMixture

    def by_bic(x):
        fits = (GaussianMixture(k, random_state=0).fit(x[:, None]) for k in range(1, 8))
        return 1 + np.argmin([fit.bic(x[:, None]) for fit in fits])

    def shares(k, n):
        rng = np.random.default_rng([k, n])
        samples = [random_mixture(k, rng).sample(n, rng) for _ in range(60)]
        options = {"k_max": 7, "n_resamples": 199, "rng": rng}
        found = (
            [mt.select_order(x, **options).k for x in samples],
            [mt.select_order(x, family="normal", **options).k for x in samples],
            [by_bic(x) for x in samples],
            in_r("Mclust(x, 1:7, verbose = FALSE)$G", samples),
        )
        return 100 * np.mean(np.equal(found, k), axis=1)

    cases = [(k, n) for n in (100, 500, 2000) for k in range(1, 6)]
    results = Parallel(-1)(delayed(shares)(*case) for case in cases)
    header("k", "n", "default", '`family="normal"`', "scikit-learn's BIC", "Mclust")
    for (k, n), result in zip(cases, results, strict=True):
        row(k, f"{n:,}", *(f"{share:.0f}" for share in result))
    row("mean", "", *np.mean(results, axis=0).round(1))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
