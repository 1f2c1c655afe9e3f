"""Running tests: on one sample, or on many that share their null distribution."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError, Option
from .._data.batch import Batch
from .._families import Family
from .._families.elliptical import is_multivariate
from .._fitting.model import Model
from .._fitting.multivariate import search as several
from .._fitting.replicates import NullModel, coarseness
from .._fitting.search import Fits, ReportedFits, Search, search
from .._fitting.starts import as_theta
from .bootstrap import Simulation, pvalues, tail_of
from .known import KnownScore
from .limits import Limit
from .methods import Method
from .methods.likelihood import LikelihoodRatio, Modified
from .result import OrderTest

#: A block has this many replicates over (k + 1)³, with which the search's memory grows, and no
#: more than a thousand, past which it gains no speed.
BLOCK_WORK, BLOCK_SIZES = 170_000, (10, 1000)
#: Replicates that keep their values hold at most this many in a block.
BLOCK_VALUES = 200_000
#: A shared null distribution is simulated in blocks of this many, each of which a worker can take.
SHARED_BLOCK = 500
#: Observations wider than this many spreads of a component place several components too loosely
#: to standardise a replicate, and the average likelihood ratio then loses power.
MOST_COARSENESS = 1

Test = Method | KnownScore
#: A sample's reported fits, the most replicates that a block can hold, and what draws a block.
Source = tuple[Any, int, Callable[[int, np.random.Generator, bool], Any]]
#: Runs functions without arguments, perhaps on several workers, and gives their results in order.
Scheduler = Callable[[Iterable[Callable[[], Any]], int], Iterable[Any]]


def run_test(
    sample: Search | several.Search,
    k: int,
    method: Method,
    n_resamples: int,
    rng: np.random.Generator,
    level: float | None = None,
    shared: dict[Any, Fits] | None = None,
) -> OrderTest:
    """The test of k components in one sample. With a `level`, a sure acceptance ends it early.

    Tests that are given the same `shared` dict reuse each other's replicates and fits.
    """
    data = sample.data
    method = _for_sample(method, sample, k)
    model = method.model(sample.family)
    source = _several if isinstance(sample, several.Search) else _single
    reported, most, replicates_of = source(sample, k, method)
    about = {"k": k, "n_dropped": data.n_dropped, "_method": method, "_reported": reported}
    about["_level"] = level
    if limit := method.limit(reported):
        exact = method.statistic(reported)[0]
        result = float(exact), np.empty(0), float(limit.sf(exact))
        return OrderTest._of(result, _limit=limit, **about)

    block = min(int(np.clip(BLOCK_WORK // (k + method.more) ** 3, *BLOCK_SIZES)), most)
    simulation = Simulation(n_resamples, block, level)
    for i, size in enumerate(simulation):
        blocks = {} if shared is None else shared
        key = (model if source is _several else model.of_order(k), method.bin_width, i)
        if key not in blocks:
            # The data ride along, so that they meet exactly the replicates' treatment.
            blocks[key] = replicates_of(size, rng, i == 0)
        simulation.add(method.statistic(blocks[key]))
    observed, replicates, pvalue = simulation.result()
    if source is _single and observed > replicates.max():
        added = sample.family.n_parameters(k + method.more) - sample.family.n_parameters(k)
        if tail := tail_of(np.sort(replicates), method.tail_df(added)):
            pvalue = min(pvalue, float(tail.sf(np.array(observed))))
    if method.compares_fits and observed > replicates.max():
        # Bins laid out for k components blur a very different fit of k + 1. Past all the
        # replicates, the exact figure can be reported without moving the p-value.
        exact = float(method.statistic(reported)[0])
        observed = exact if exact > replicates.max() else observed
    return OrderTest._of((observed, replicates, pvalue), _limit=None, **about)


def resolved(method: Method, family: Any, k: int, truncated: bool = False) -> Method:
    """The test that runs under this name, which in several dimensions is a likelihood ratio."""
    if not is_multivariate(family):
        return method.at(family, k, truncated)
    test = Modified() if method.name == "auto" else method
    if not isinstance(test, Modified | LikelihoodRatio):
        refused = Option("method", method.name)
    elif getattr(test, "calibration", None) == "limit":
        refused = Option("calibration", "limit")
    else:
        return test
    remedy = Option("method", "lrt"), " or ", Option("method", "mlrt"), ", which are simulated."
    raise InputError(
        "one-dimensional", refused, " is one-dimensional. For several columns use ", *remedy
    )


def _for_sample(method: Method, sample: Search | several.Search, k: int) -> Method:
    """The test that runs on these data."""
    test = resolved(method, sample.family, k, truncated=bool(sample.data.window))
    if method.name != "auto" or test.name != "alr" or k == 1 or not isinstance(sample, Search):
        return test
    coarse = coarseness(sample.data, sample.converged(k).theta) > MOST_COARSENESS
    return Modified() if coarse else test


def _single(sample: Any, k: int, method: Method) -> Source:
    data = sample.data
    theta = sample.converged(k, method.model(data.family)).theta
    null = NullModel(data.family, theta, data.n, method.bin_width, data)

    def replicates(size: int, rng: np.random.Generator, with_data: bool) -> Fits:
        batch = null.draw(size, rng)
        return Fits(null, null.compact(null.observed.stacked(batch) if with_data else batch))

    most = BLOCK_SIZES[1] if null.binned else max(BLOCK_VALUES // data.n, 1)
    return ReportedFits(null, sample), most, replicates


def _several(sample: Any, k: int, method: Method) -> Source:
    null = several.NullModel(sample.data, sample.best(k, method.model(sample.family)).theta)
    most = several.most_replicates(sample.data.n, sample.data.d, k + method.more)
    return several.ReportedFits(null, sample), most, null.fits


@dataclass(frozen=True)
class PivotalTests:
    """Tests whose null distributions are the same for all samples of `n` exact values.

    Those are the tests with known components, and those of one component of a pivotal family.
    They work in double precision: processors round single precision differently enough to end a
    search in different places, and thousands of p-values would then depend on the machine.
    """

    tests: Sequence[Test]
    family: Any
    n: int

    def _null(self, method: Method) -> NullModel:
        theta = as_theta(self._standard, 0.0, self._standard.standard())[:, None, None]
        return NullModel(self._standard, theta, self.n, method.bin_width)

    @property
    def _standard(self) -> Family:
        return self.family.in_frame(*self.family.frame(0, 1))

    def limit(self, test: Test) -> Limit | None:
        if isinstance(test, KnownScore):
            return test.limit(self.n)
        null = self._null(test)
        return test.limit(Fits(null, null.expected))

    def replicates(self, size: int, seed: np.random.SeedSequence) -> Array:
        """The statistics of samples under the null hypothesis: shape (tests, size)."""
        rng, fits = np.random.default_rng(seed), dict[float, Fits]()
        found = []
        for test in self.tests:
            if isinstance(test, KnownScore):
                found.append(test.replicates(self.n, size, rng))
                continue
            if test.bin_width not in fits:
                null = self._null(test)
                fits[test.bin_width] = Fits(null, null.draw(size, rng))
            found.append(test.statistic(fits[test.bin_width]))
        return np.array(found)

    def statistics(self, x: Array) -> Array:
        """The statistics of the rows of `x`: shape (tests, rows).

        One with a simulated null distribution meets the replicates' treatment. One with a limiting
        distribution comes from the values themselves.
        """
        standardised, fits = cache(partial(self._standardised, x)), dict[Any, Fits]()
        found = []
        for test in self.tests:
            if isinstance(test, KnownScore):
                found.append(test.statistic(x))
                continue
            if (key := (test.bin_width, bool(self.limit(test)))) not in fits:
                null = self._null(test)
                recorded = null.record(standardised())
                fits[key] = Fits(null, Batch.of_rows(standardised()) if key[1] else recorded)
                fits[key].coarse = recorded
            found.append(test.statistic(fits[key]))
        return np.array(found)

    def _standardised(self, x: Array) -> Array:
        """Each row moved and stretched so that the standard component fits it."""
        x = np.sort(x, axis=1)
        low, median, high = np.quantile(x[0], [0.25, 0.5, 0.75])
        origin, unit = self.family.frame(median, high - low)
        family, batch = self.family.in_frame(origin, unit), Batch.of_rows((x - origin) / unit)
        theta = search(Model(family), batch, 1, None).best().theta
        own = family.to_values(theta[1:, 0, :, None])
        return family.transported(batch.x, own, self._standard.standard())


@dataclass(frozen=True)
class PivotalTables(PivotalTests):
    """The same for tests of one normal component in `d` dimensions."""

    d: int

    def limit(self, test: Test) -> None:
        return None

    def replicates(self, size: int, seed: np.random.SeedSequence) -> Array:
        rng = np.random.default_rng(seed)
        return self._in_blocks(size, lambda top, count: rng.normal(size=(count, self.n, self.d)))

    def statistics(self, x: Array) -> Array:
        return self._in_blocks(len(x), lambda top, count: x[top : top + count])

    def _in_blocks(self, size: int, samples: Callable[[int, int], Array]) -> Array:
        found, block = np.empty((len(self.tests), size)), several.most_replicates(self.n, self.d, 2)
        for top in range(0, size if self.tests else 0, block):
            fits: Any = several.Fits.of_one_normal(
                self.family, samples(top, min(block, size - top))
            )
            found[:, top : top + block] = [test.statistic(fits) for test in self.tests]
        return found


@dataclass
class NullDistributions:
    """The cache of the null distributions of pivotal tests, each simulated when first needed."""

    n_resamples: int
    entropy: int
    schedule: Scheduler
    _sorted: dict[tuple[Test, Any, int], Array] = field(default_factory=dict)

    def get(self, pivotal: PivotalTests) -> list[Array | Limit]:
        """For each test, its limiting distribution or its sorted simulated statistics."""
        limits = [pivotal.limit(test) for test in pivotal.tests]
        keys = [(test, pivotal.family, pivotal.n) for test in pivotal.tests]
        needed = (key for key, limit in zip(keys, limits, strict=True) if not limit)
        if missing := [key for key in dict.fromkeys(needed) if key not in self._sorted]:
            tests = replace(pivotal, tests=[key[0] for key in missing])
            # A block's seed depends on its place alone, and not on its worker.
            sizes = np.diff([*range(0, self.n_resamples, SHARED_BLOCK), self.n_resamples])
            seeds = (
                np.random.SeedSequence([self.entropy, tests.n, 0, i]) for i in range(len(sizes))
            )
            tasks = map(partial(partial, tests.replicates), sizes.tolist(), seeds, strict=True)
            found = np.sort(np.hstack(list(self.schedule(tasks, len(sizes)))))
            self._sorted.update(zip(missing, found, strict=True))
        return [limit or self._sorted[key] for key, limit in zip(keys, limits, strict=True)]


def pvalues_under(null: Array | Limit, statistics: Array) -> Array:
    return pvalues(statistics, null) if isinstance(null, np.ndarray) else null.sf(statistics)
