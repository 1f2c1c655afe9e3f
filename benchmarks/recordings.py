"""Data as they are really recorded.

python benchmarks/recordings.py levels     # how often the true k is rejected, and two groups found
python benchmarks/recordings.py levels lb  # only the rows with this word
python benchmarks/recordings.py coverage   # of estimate ± 1.96 standard errors
python benchmarks/recordings.py peers      # beside R's survreg and flexmix
python benchmarks/recordings.py speed      # beside exact values
"""

import subprocess
import sys
import tempfile
from typing import Any, NamedTuple

from common import header, np, row, seconds, seed
from joblib import Parallel, delayed

import mixtest as mt

SAMPLES, POWER_SAMPLES, SIZES = 300, 20, (200, 5000)
INF = np.inf


class Kind(NamedTuple):
    """One component, a second that lies 4 sd or more from it, and how draws are written down."""

    family: Any
    parameters: dict
    record: Any

    def sample(self, k, n, rng):
        own = {name: values[:k] for name, values in self.parameters.items()}
        truth = mt.Mixture(self.family, [[1], [0.6, 0.4]][k - 1], **own)
        return self.record(truth.sample(n, rng), rng)


def normal(mean, sd, record):
    return Kind("normal", {"loc": [mean, mean + 4 * sd], "scale": [sd, sd]}, record)


def waits(record):
    return Kind("exponential", {"scale": [5, 100]}, record)


def lives(record):
    return Kind("weibull", {"scale": [100, 320], "shape": [2, 7]}, record)


def to(x, step):
    return step * np.round(x / step)


def figures(x, digits):
    return to(x, 10.0 ** (np.floor(np.log10(np.abs(x))) - digits + 1))


def mixed(x, rng, steps, shares):
    return to(x, rng.choice(steps, len(x), p=shares))


def table(x, edges):
    return mt.Sample.from_intervals(edges[:-1], edges[1:], counts=np.histogram(x, edges)[0])


def middles(x):
    """Classes of five, the first and last of which are open."""
    values = np.arange(32.5, 70 if x.mean() < 58 else 110, 5)
    return mt.Sample(values, counts=np.histogram(x, np.r_[-INF, values[1:] - 2.5, INF])[0])


def censored(x, limits):
    return mt.Sample(np.minimum(x, limits), censored=x > limits)


def inspected(x, rng):
    visits = np.cumsum(rng.uniform(15, 60, (len(x), 12)), axis=1)
    visits = np.c_[np.zeros(len(x)), visits, np.full(len(x), INF)]
    after, rows = (visits < x[:, None]).sum(axis=1), np.arange(len(x))
    return mt.Sample.from_intervals(visits[rows, after - 1], visits[rows, after])


def with_errors(x, rng):
    errors = rng.uniform(0.2, 1.3, len(x))
    return mt.Sample(rng.normal(x, errors), errors=errors)


class Counts(NamedTuple):
    family: str
    draw: Any

    def sample(self, k, n, rng):
        return self.draw(rng.random(n) < 0.4 * (k - 1), rng)


def reads(second, rng):
    trials, mean = rng.integers(30, 120, len(second)), np.where(second, 0.15, 0.45)
    return mt.Sample(rng.binomial(trials, rng.beta(150 * mean, 150 * (1 - mean))), trials=trials)


def claims(second, rng):
    exposure = rng.uniform(0.5, 8, len(second))
    return mt.Sample(rng.poisson(exposure * np.where(second, 3, 0.4)), exposure=exposure)


def cigarettes(second, rng):
    x = rng.poisson(np.where(second, 130, 80))
    return mixed(x, rng, [1, 5], [0.6, 0.4])


KINDS = {
    "rounded to 1 sd": normal(10.3, 1, lambda x, rng: to(x, 1)),
    "sd 0.4, in whole units": Kind(
        "normal", {"loc": [10.2, 20], "scale": [0.4, 0.4]}, lambda x, rng: to(x, 1)
    ),
    "completed days": waits(lambda x, rng: np.floor(x)),
    "two significant figures": normal(10, 2, lambda x, rng: figures(x, 2)),
    "three significant figures": normal(10, 2, lambda x, rng: figures(x, 3)),
    "a tenth to the half inch": normal(67, 3, lambda x, rng: mixed(x, rng, [1, 0.5], [0.9, 0.1])),
    "40% to the nearest five": normal(45, 12, lambda x, rng: mixed(x, rng, [1, 5], [0.6, 0.4])),
    "tenths of °F in tenths of °C": normal(
        98.2, 0.7, lambda x, rng: to((to(x, 0.1) - 32) / 1.8, 0.1)
    ),
    "whole lb in whole kg": normal(170, 28, lambda x, rng: to(0.45359237 * to(x, 1), 1)),
    "whole inches in whole cm": normal(67.3, 2.5, lambda x, rng: to(2.54 * to(x, 1), 1)),
    "logarithms of whole years": normal(3, 0.2, lambda x, rng: np.log(to(np.exp(x), 1))),
    "middles of open-ended classes": normal(50, 10, lambda x, rng: middles(x)),
    "uneven, open-ended classes": normal(
        50, 10, lambda x, rng: table(x, np.array([-INF, 35, 40, 45, 50, 55, 65, 80, 90, 100, INF]))
    ),
    "capped at a limit": normal(0, 1, lambda x, rng: np.minimum(x, 1 + 4 * (x.mean() > 0.8))),
    "read between two limits": normal(
        10, 5, lambda x, rng: to(np.clip(x, 4, 17 + 18 * (x.mean() > 14)), 0.01)
    ),
    "a −9999": normal(0, 1, lambda x, rng: np.r_[x[1:], -9999]),
    "20% zeros": normal(10, 2, lambda x, rng: x * (rng.random(len(x)) > 0.2)),
    "lifetimes, censored at random": lives(
        lambda x, rng: censored(x, rng.exponential(300, len(x)))
    ),
    "an error for each row": Kind("normal", {"loc": [261, 266], "scale": [1e-9] * 2}, with_errors),
    "trials for each row": Counts("beta-binomial", reads),
    "an exposure for each row": Counts("poisson", claims),
    "days begun": waits(lambda x, rng: np.ceil(x)),
    "heaps at 5 and at 10": normal(
        45, 12, lambda x, rng: mixed(x, rng, [1, 5, 10], [0.5, 0.25, 0.25])
    ),
    "a fifth whole, the rest to 0.01": normal(
        20, 3, lambda x, rng: mixed(x, rng, [0.01, 1], [0.8, 0.2])
    ),
    "whole miles in whole km": normal(40, 8, lambda x, rng: to(1.609344 * to(x, 1), 1)),
    "whole seconds in minutes, to 0.01": normal(200, 15, lambda x, rng: to(to(x, 1) / 60, 0.01)),
    "lognormal, to two figures": Kind(
        "lognormal", {"scale": [60, 3300], "shape": [1, 1]}, lambda x, rng: figures(x, 2)
    ),
    "counts, 40% to the nearest five": Counts("poisson", cigarettes),
    "lifetimes between visits": lives(inspected),
    "truncated below": normal(0, 1, lambda x, rng: mt.Sample(x[x > -0.5], truncation=(-0.5, None))),
}


def chosen(label, k, n, trial):
    kind, rng = KINDS[label], np.random.default_rng(seed(label, k, n, trial))
    x = kind.sample(k, n, rng)
    return mt.select_order(x, family=kind.family, k_max=3, n_resamples=19, rng=rng).k


def levels(word=""):
    def share(label, k, n, samples):
        found = Parallel(-1)(delayed(chosen)(label, k, n, trial) for trial in range(samples))
        return f"{100 * np.mean(np.array(found) > 1):.{int(k == 1)}f}"

    header(
        "recorded as",
        *(f"{what}, n = {n:,}" for what in ("one rejected", "two found") for n in SIZES),
    )
    for label in (label for label in KINDS if word in label):
        sizes = [(k, n, (SAMPLES, POWER_SAMPLES)[k - 1]) for k in (1, 2) for n in SIZES]
        if "each row" in label:  # These cost in proportion to n.
            sizes = [(k, n, samples // 4 if n > 1000 else samples) for k, n, samples in sizes]
        row(label, *(share(label, *size) for size in sizes))


COVERED = {
    "rounded to 1 sd": None,
    "completed days": None,
    "two significant figures": None,
    "40% to the nearest five": None,
    "uneven, open-ended classes": None,
    "capped at a limit": None,
    "lifetimes, censored at random": None,
    "lifetimes between visits": None,
    "truncated below": None,
    "trials for each row": {"loc": [0.45], "shape": [150]},
    "an exposure for each row": {"loc": [0.4]},
    "an error for each row": {"loc": [261]},
}


def coverage():
    def trial(label, i):
        kind = KINDS[label]
        fit = mt.fit(
            kind.sample(1, 1000, np.random.default_rng(seed(label, i))), 1, family=kind.family
        )
        truth, errors = COVERED[label] or kind.parameters, fit.standard_errors
        return {
            p: abs(getattr(fit.mixture, p)[0] - truth[p][0]) < 1.96 * getattr(errors, p)[0]
            for p in truth
        }

    header("recorded as", "coverage")
    for label in COVERED:
        found = Parallel(-1)(delayed(trial)(label, i) for i in range(1000))
        row(label, ", ".join(f"{p} {100 * np.mean([f[p] for f in found]):.1f}" for p in found[0]))


def in_r(columns, code):
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        np.savetxt(file.name, np.transpose(columns), "%.17g")
        script = f"options(digits = 12); d <- read.table('{file.name}'); {code}"
        return np.array(
            subprocess.check_output(["Rscript", "-e", script], text=True).split(), float
        )


def peers():
    header("data", "family", "peer", "largest relative gap in a parameter", "gap in loglik")
    rng = np.random.default_rng(1)
    x = mt.Mixture("weibull", scale=100, shape=2).sample(400, rng)
    samples = {
        "right-censored": censored(x, rng.exponential(150, 400)),
        "between visits": inspected(x, rng),
    }
    for name, sample in samples.items():
        for family in ("weibull", "lognormal", "exponential", "normal"):
            dist = "gaussian" if family == "normal" else family
            mu, sigma, loglik = in_r(
                [sample.lower, sample.upper],
                f"library(survival); d[d == Inf{' | d == 0' * (family != 'normal')}] <- NA;"
                f"f <- survreg(Surv(V1, V2, type = 'interval2') ~ 1, d, dist = '{dist}');"
                "cat(coef(f), f$scale, f$loglik[1])",
            )
            shape = 1 / sigma if family == "weibull" else sigma
            theirs = (
                {"loc": mu, "scale": sigma}
                if family == "normal"
                else {"scale": np.exp(mu), "shape": shape}
            )
            fit = mt.fit(sample, 1, family=family)
            gap = max(
                abs(getattr(fit.mixture, p)[0] / theirs[p] - 1) for p in fit.mixture.family.names
            )
            row(name, family, "survreg", f"{gap:.0e}", f"{abs(fit.loglik - loglik):.0e}")
    models = {
        "binomial": (reads, "trials", "cbind(V1, V2 - V1) ~ 1", "'binomial'", "plogis"),
        "poisson": (claims, "exposure", "V1 ~ 1", "'poisson', offset = log(d$V2)", "exp"),
    }
    for family, (draw, column, formula, model, inverse) in models.items():
        sample = draw(rng.random(500) < 0.4, rng)
        *loc, loglik = in_r(
            [sample.lower, getattr(sample, column)],
            f"suppressMessages(library(flexmix)); set.seed(1);"
            f"f <- stepFlexmix({formula}, d, k = 2,"
            f"model = FLXMRglm(family = {model}), nrep = 5, verbose = FALSE,"
            "control = list(tolerance = 1e-13, iter.max = 5000));"
            f"cat(sort({inverse}(parameters(f))), logLik(f))",
        )
        fit = mt.fit(sample, 2, family=family)
        gap = np.abs(fit.mixture.loc / loc - 1).max()
        row(f"{column}, k = 2", family, "flexmix", f"{gap:.0e}", f"{abs(fit.loglik - loglik):.0e}")


def speed():
    """`order_test` at the true k, as a multiple of its time on the exact values."""
    labels = [label for label in COVERED if COVERED[label] is None] + ["whole lb in whole kg"]
    cases = [(k, n) for k in (1, 2) for n in (200, 5000, 200_000)]
    header("recorded as", *(f"k = {k}, n = {n:,}" for k, n in cases))

    def cost(kind, k, n):
        data = [kind.sample(k, n, np.random.default_rng(i)) for i in range(3 if n < 10**5 else 1)]
        return seconds(lambda x: mt.order_test(x, k, family=kind.family), data)

    for kind, label in ((KINDS[label], label) for label in labels):
        exact = kind._replace(record=lambda x, rng: x)
        row(label, *(f"{cost(kind, *case) / cost(exact, *case):.1f}" for case in cases))
    print()
    header("seconds for one test", "n = 200", "n = 1,000")
    for label in (label for label in COVERED if COVERED[label]):
        row(label, *(f"{cost(KINDS[label], 1, n):.2f}" for n in (200, 1000)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
