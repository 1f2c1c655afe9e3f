"""The level, power and speed of `mode_test`, beside the dip test and R's excess-mass test.

    python benchmarks/modes.py level | power | speed | multimode

`level` and `power` need the package diptest, and `multimode` the R package of that name. The
method's constants were chosen on the uniform, normal and exponential and on normal mixtures other
than these, at n = 100 to 500.
"""

from common import header, in_r, row, seconds, seed  # isort: skip

import sys
import warnings

import numpy as np
from scipy import stats

import mixtest as mt

LEVEL, RESAMPLES = 0.05, 99


def mixture(*parts):
    """A sampler from pairs of a weight and a distribution."""
    weights, laws = zip(*parts, strict=True)

    def draw(n, rng):
        sizes = rng.multinomial(n, np.divide(weights, sum(weights)))
        draws = [law.rvs(size, random_state=rng) for law, size in zip(laws, sizes, strict=True)]
        return np.concatenate(draws).astype(float)

    return draw


def single(law):
    return mixture((1, law))


def rounded(draw, step):
    return lambda n, rng: np.round(draw(n, rng) / step) * step


def heaped(n, rng):
    """Whole numbers, of which three in ten are rounded further, to fives."""
    x = rng.normal(50, 12, n)
    return np.where(rng.random(n) < 0.3, 5 * np.round(x / 5), np.round(x))


N, U = stats.norm, stats.uniform
UNIFORM = single(U())
TWO_BLOCKS = mixture((2, U(0, 1)), (1, U(2, 1)))
#: The shape, its sampler, the modes allowed, n and the number of samples.
NULLS = [
    ("uniform", UNIFORM, 1, 30, 500),
    ("uniform", UNIFORM, 1, 300, 500),
    ("uniform", UNIFORM, 1, 10_000, 300),
    ("uniform, rounded to 1/20", rounded(UNIFORM, 0.05), 1, 1000, 300),
    ("uniform, rounded to 1/200", rounded(UNIFORM, 0.005), 1, 300, 300),
    ("uniform on 5 values", single(stats.randint(0, 5)), 1, 200, 500),
    ("trapezoid", single(stats.trapezoid(0.15, 0.85)), 1, 500, 200),
    ("normal with a flat shoulder", mixture((0.8, N()), (0.2, U(0, 8))), 1, 500, 300),
    ("lognormal", single(stats.lognorm(1)), 1, 300, 200),
    ("t(3)", single(stats.t(3)), 1, 300, 200),
    ("Cauchy", single(stats.cauchy()), 1, 300, 200),
    ("normal, rounded to ½ sd", rounded(single(N()), 0.5), 1, 1000, 200),
    ("normal, heaped on fives", heaped, 1, 300, 200),
    ("normal, heaped on fives", heaped, 1, 3000, 200),
    ("uniform", UNIFORM, 2, 300, 200),
    ("two flat blocks", TWO_BLOCKS, 2, 500, 300),
    ("two flat blocks, rounded to 1/10", rounded(TWO_BLOCKS, 0.1), 2, 500, 200),
    ("two normals", mixture((0.8, N()), (0.2, N(6))), 2, 300, 200),
    ("three flat blocks", mixture(*((1, U(2 * i, 1)) for i in range(3))), 3, 500, 200),
    ("three normals", mixture(*((1, N(5 * i)) for i in range(3))), 3, 300, 200),
]
#: Each is tested for one mode, at both of `SIZES`.
MIXTURES = {
    "½ N(0, 1) + ½ N(3, 1)": mixture((1, N()), (1, N(3))),
    "½ N(0, 1) + ½ N(4, 1)": mixture((1, N()), (1, N(4))),
    ".7 N(0, 1) + .3 N(3.5, .8²)": mixture((0.7, N()), (0.3, N(3.5, 0.8))),
    ".85 N(0, 1) + .15 N(4.5, 1)": mixture((0.85, N()), (0.15, N(4.5))),
    ".92 N(0, 1) + .08 N(4, .6²)": mixture((0.92, N()), (0.08, N(4, 0.6))),
    ".97 N(0, 1) + .03 N(6, .5²)": mixture((0.97, N()), (0.03, N(6, 0.5))),
    ".9 gamma(2) + .1 N(9, .7²)": mixture((0.9, stats.gamma(2)), (0.1, N(9, 0.7))),
    ".8 t(4) + .2 (t(4) + 6), rounded to ½": rounded(
        mixture((0.8, stats.t(4)), (0.2, stats.t(4, 6))), 0.5
    ),
}
SIZES, POWER_SAMPLES, R_SAMPLES = (150, 500), 100, 20
SEVERAL = [
    ("three normals, 4 sd apart", mixture(*((1, N(4 * i)) for i in range(3))), 2),
    ("two normals and a third of 6%", mixture((47, N()), (47, N(5)), (6, N(10, 0.6))), 2),
    ("four normals, 4.5 sd apart", mixture(*((1, N(4.5 * i)) for i in range(4))), 3),
]


def samples(name, draw, n, count):
    return [draw(n, np.random.default_rng(seed(name, n, i))) for i in range(count)]


def ours(data, modes=1):
    tests = (mt.mode_test(x, modes, n_resamples=RESAMPLES, rng=i) for i, x in enumerate(data))
    return np.mean([test.pvalue <= LEVEL for test in tests])


def dip(data):
    import diptest

    with warnings.catch_warnings(action="ignore"):
        return np.mean([diptest.diptest(x)[1] <= LEVEL for x in data])


def excess_mass(data):
    pvalue = f"{{set.seed(1); multimode::modetest(x, B = {RESAMPLES})$p.value}}"
    return np.mean(in_r(pvalue, data) <= LEVEL)


def level():
    header("shape", "modes", "n", "samples", "`mode_test`", "dip")
    for name, draw, modes, n, count in NULLS:
        data = samples(name, draw, n, count)
        rival = f"{100 * dip(data):.1f}" if modes == 1 else ""
        row(name, modes, f"{n:,}", f"{count:,}", f"{100 * ours(data, modes):.1f}", rival)


def compare(tests, sizes, count):
    header("mixture", *(f"{test}, n = {n}" for n in sizes for test in tests))
    table = []
    for name, draw in MIXTURES.items():
        data = [samples(name, draw, n, count) for n in sizes]
        table.append([test(x) for x in data for test in tests.values()])
        row(name, *(f"{share:.2f}" for share in table[-1]))
    row("mean", *(f"{share:.2f}" for share in np.mean(table, axis=0)))


def power():
    compare({"`mode_test`": ours, "dip": dip}, SIZES, POWER_SAMPLES)
    print()
    header("mixture", "modes", "power, n = 500")
    for name, draw, modes in SEVERAL:
        row(name, modes, f"{ours(samples(name, draw, 500, POWER_SAMPLES), modes):.2f}")


def multimode():
    compare({"`mode_test`": ours, "excess mass": excess_mass}, SIZES[:1], R_SAMPLES)


def speed():
    header("n", "modes=1", "modes=2", "modes=3")
    for n in (100, 1000, 100_000, 1_000_000):
        data = samples("normal", single(N()), n, 3)
        times = (seconds(lambda x, k=k: mt.mode_test(x, k, rng=0), data) for k in (1, 2, 3))
        row(f"{n:,}", *(f"{time:.2f}" for time in times))


if __name__ == "__main__":
    {"level": level, "power": power, "speed": speed, "multimode": multimode}[sys.argv[1]]()
