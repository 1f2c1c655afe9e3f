"""How often each test rejects a true null hypothesis at the 5% level, in percent.

    python benchmarks/levels.py normal     # normal components, through select_order
    python benchmarks/levels.py extras     # notes on clean data, and the coverage of intervals
    python benchmarks/levels.py pairs      # every pair of method and family
    python benchmarks/levels.py pairs poisson cauchy   # only the rows with these words

A bootstrap with 19 replicates rejects at 5% when the data beat them all, so its level is that
of one with 999 at a fraction of the cost.
"""

import sys

from common import header, np, row, seed
from joblib import Parallel, delayed

import mixtest as mt

METHODS = ["lrt", "addition", "splitting", "mlrt", "d", "divergence", "em", "lmr"]
FAMILIES = [
    mt.Normal(),
    mt.Normal(equal_scale=True),
    mt.Normal(scale=1),
    mt.Exponential(),
    mt.Poisson(),
    mt.Binomial(trials=30),
    mt.Gamma(shape=2),
    mt.Cauchy(scale=1),
    mt.Cauchy(),
    mt.Cauchy(equal_scale=True),
]
WEIGHTS = {1: [1], 2: [0.6, 0.4], 3: [0.35, 0.35, 0.3], 4: [0.25] * 4}
PLACES = {
    "normal": [0, 5, 11, 17],
    "cauchy": [0, 10, 22, 35],
    "exponential": [1, 20, 400, 8000],
    "gamma": [1, 10, 100, 1000],
    "poisson": [3, 15, 38, 75],
    "binomial": [0.12, 0.5, 0.88, 0.3],
}


def truth(family, k):
    parameters = {family.names[0]: PLACES[family.name][:k]}
    if family in (mt.Normal(), mt.Cauchy()):
        parameters["scale"] = [1, 1.3, 0.8, 1][:k]
    return mt.Mixture(family, WEIGHTS[k], **parameters)


def overshoots(family, k, n, trial):
    rng = np.random.default_rng(seed(str(family), k, n, trial))
    options = {"family": family, "k_min": k, "n_resamples": 19, "rng": rng}
    return mt.select_order(truth(family, k).sample(n, rng), **options).k > k


def finds_three(trial):
    family = mt.Normal(equal_scale=True)
    x = mt.Mixture(family, [0.15, 0.7, 0.15], [-3, 0, 3]).sample(500, seed("three", trial))
    return mt.select_order(x, family=family, n_resamples=199, rng=trial).k == 3


def normal():
    cases = [(1, 30, 1000), (1, 200, 1000), (1, 5000, 500), (2, 300, 1000), (3, 300, 1000)]
    cases += [(2, 60, 1000), (2, 20_000, 500)]
    cases = [(mt.Normal(), *case) for case in cases] + [(mt.Normal(equal_scale=True), 1, 500, 1000)]
    header("family", "k", "n", "samples", "too many")
    for family, k, n, samples in cases:
        found = Parallel(-1)(delayed(overshoots)(family, k, n, i) for i in range(samples))
        row(family, k, f"{n:,}", f"{samples:,}", f"{100 * np.mean(found):.1f}")
    found = Parallel(-1)(delayed(finds_three)(i) for i in range(100))
    print(f"\nA group with a small one on each side gives 3 in {sum(found)} of 100 samples.")


def extras():
    """How often clean data get a note, and how often 95% intervals cover the truth."""

    def trial(k, n, i):
        mixture, rng = truth(mt.Normal(), k), np.random.default_rng(seed(k, n, i))
        x = mixture.sample(n, rng)
        fit = mt.fit(x, k)
        errors = list(fit.standard_errors._asdict().items())[k == 1 :]
        gaps = [(getattr(fit.mixture, p) - getattr(mixture, p)) / error for p, error in errors]
        notes = mt.select_order(x, family="normal", n_resamples=19, rng=rng).notes
        return [bool(notes), *(np.abs(np.ravel(gaps)) < 1.96)]

    header("k", "n", "with a note", "least coverage", "greatest coverage")
    for k, n in ((1, 100), (2, 200), (2, 1000), (3, 500)):
        noted, *covered = 100 * np.mean(
            Parallel(-1)(delayed(trial)(k, n, i) for i in range(500)), 0
        )
        row(k, f"{n:,}", *np.round([noted, min(covered), max(covered)], 1))


def pairs(*names):
    header("family", "k", *METHODS, "alr")
    for family in (family for family in FAMILIES if not names or family.name in names):
        for k in (1, 2):
            shared = k == 1 and family.pivotal
            study = mt.power(
                truth(family, k),
                200,
                k=k,
                method=METHODS + ["alr"] * family.pivotal,
                n_trials=2000 if shared else 200,
                n_resamples=4999 if shared else 19,
                rng=seed(str(family), k),
                n_jobs=-1,
            )
            row(family, k, *(100 * study.power).round(1), *[""] * (not family.pivotal))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
