"""CPU time beside the peers, on one thread and in one run.

    python benchmarks/speed.py mclust sklearn methods workers start memory widgets

`mclust` needs Rscript with that package, and `sklearn` the dependency group `benchmarks`.
Each figure is a median over fresh samples, and both sides see the same ones.
"""

import subprocess
import sys
import time
import timeit
from functools import partial
from itertools import product

from common import header, in_r, np, row, seconds
from levels import FAMILIES, METHODS, truth

import mixtest as mt

ONE = mt.Mixture("normal")
TWO = mt.Mixture("normal", [0.6, 0.4], [0, 4], [1, 1.2])
THREE = mt.Mixture("normal", [0.5, 0.3, 0.2], [0, 3, 7], [1, 0.7, 1.5])
MCLUST = (
    "sum(system.time(mclustBootstrapLRT(x, 'V', nboot = 999, maxG = {}, verbose = FALSE))[1:2])"
)


def samples(mixture, n, count=5):
    return mixture.sample((count, n), rng=n)


def mclust_seconds(max_g, data):
    return np.median(in_r(MCLUST.format(max_g), data))


def versus(task, n, ours, theirs):
    row(task, f"{n:,}", f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.1f}×")


def mclust():
    header("task", "n", "mixtest, s", "mclust, s", "ratio")
    for n in (100, 1000, 10_000):
        one, two = (samples(mixture, n, 3 if n > 1000 else 5) for mixture in (ONE, TWO))
        theirs = mclust_seconds(1, one)
        versus("1 against 2, one group", n, seconds(mt.order_test, one), theirs)
        lrt = partial(mt.order_test, method="lrt")
        versus('`"lrt"`, one group', n, seconds(lrt, one), theirs)
        both = mclust_seconds(2, two)
        named = seconds(partial(mt.select_order, family="normal"), two)
        versus('`select_order`, `family="normal"`', n, named, both)
        for name, family in {"the default": None, '`family="normal"`': "normal"}.items():
            printed = seconds(lambda x, f=family: repr(mt.select_order(x, family=f)), two)
            versus(f"`select_order`, {name}, printed", n, printed, both)
        if n == 1000:
            versus("EM-test, k = 1", n, seconds(partial(mt.order_test, method="em"), one), theirs)
            versus(
                "EM-test, k = 2", n, seconds(partial(mt.order_test, k=2, method="em"), two), theirs
            )


def methods(*sizes):
    """Every pair of method and family, as a multiple of the normal "lrt" at the same n and k."""
    mt.order_test([0, 1, 1, 2, 5], family="poisson")  # This imports scipy.stats, once.
    header("n", "k", "lrt, s", "addition", "splitting", "median pair", "dearest pair")
    for n in sizes or (50, 1000):
        for k in (1, 2, 3):
            cost = {}
            for family in FAMILIES:
                data = samples(truth(family, k), n, 3 if n < 10**6 and family == mt.Normal() else 1)
                for method in ["auto", *METHODS]:
                    test = partial(mt.order_test, k=k, family=family, method=method)
                    cost[f"{method}, {family}"] = seconds(test, data)
            base, worst = cost["lrt, normal"], max(cost, key=cost.get)
            typical = (
                cost["addition, normal"],
                cost["splitting, normal"],
                np.median([*cost.values()]),
            )
            dearest = f"{cost[worst] / base:.1f} ({worst})"
            row(f"{n:,}", k, f"{base:.3f}", *(f"{value / base:.2f}" for value in typical), dearest)


def workers():
    """Clock time of one long study, starting the workers included."""
    header("workers", "seconds")
    for n_jobs in (1, 2):
        began = time.perf_counter()
        mt.power(THREE, 200, k=2, n_trials=600, rng=0, n_jobs=n_jobs)
        row(n_jobs, f"{time.perf_counter() - began:.1f}")


def start():
    """Clock time of a whole process."""
    path = "tests/data/samples/two_groups.csv"
    commands = {
        "`import scipy.special`": ["-c", "import scipy.special"],
        "`import mixtest`": ["-c", "import mixtest"],
        "`mixtest select`, n = 300": ["-m", "mixtest", "select", path],
    }
    header("command", "seconds")
    for name, arguments in commands.items():
        run = partial(subprocess.check_output, [sys.executable, *arguments])
        row(name, f"{np.median(timeit.repeat(run, number=1)):.2f}")


def memory():
    code = (
        "import mixtest as mt, resource, time;"
        "x = mt.Mixture('normal', [0.6, 0.4], [0, 4]).sample({}, {}); t = time.process_time();"
        "chosen = mt.select_order(x, rng=0); repr(chosen);"
        "print(chosen.k, time.process_time() - t, resource.getrusage(0).ru_maxrss / 1024)"
    )
    header("n", "k", "seconds", "peak MB")
    for n, seed in product((10**6, 10**7), range(3)):
        output = subprocess.check_output([sys.executable, "-c", code.format(n, seed)])
        k, spent, peak = output.split()
        row(f"{n:,}", int(k), f"{float(spent):.2f}", f"{float(peak):.0f}")


def sklearn():
    from sklearn.mixture import GaussianMixture

    data = samples(THREE, 10**6, 3)
    theirs = seconds(lambda x: GaussianMixture(3).fit(x[:, None]), data)
    versus("`fit`, k = 3", 10**6, seconds(partial(mt.fit, k=3), data), theirs)
    for x in data:
        peer = GaussianMixture(3).fit(x[:, None]).score(x[:, None]) * len(x)
        print(f"log-likelihood above scikit-learn's: {mt.fit(x, 3).loglik - peer:.1f}")


def widgets():
    from mixtest.course.catalogue import widget_makers

    header("widget", "redraw, s", "behind a button")
    for name, make in widget_makers().items():
        explorer = make()
        waits = explorer.button.description and "yes"
        row(name, f"{seconds(explorer.redraw, [None] * 3):.2f}", waits)


if __name__ == "__main__":
    for part in sys.argv[1:]:
        globals()[part]()
        print()
