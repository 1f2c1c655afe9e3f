"""The plan of a power study: checked, cut into seeded blocks, and spread over workers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._base import checks as check
from .._base import workers
from .._base.checks import Array, Seed
from .._base.messages import InputError
from .._data.mixture import Mixture, as_mixture
from .._data.sample import Sample
from .._data.table import Table
from .._families import Family, as_family
from .._families.elliptical import as_elliptical, is_multivariate
from .._fitting.fit import Fit
from .._fitting.multivariate.search import Search
from .._fitting.prepare import prepare
from .._fitting.search import Fits
from .._testing.known import KnownScore
from .._testing.methods import METHODS, Method, as_method, option_names
from .._testing.runner import (
    NullDistributions,
    PivotalTables,
    PivotalTests,
    pvalues_under,
    resolved,
    run_test,
)

CRITERIA = ("aic", "bic")
KNOWN_OPTIONS = ("f", "g", "split", "calibration")
#: By default a shared null distribution has the first of these numbers of replicates, and a
#: sample's own bootstrap the second. Both grow so that ten are expected beyond the critical value.
USUAL_RESAMPLES = 9999, 199
#: A block of pivotal tests holds about this many values, in at most so many samples. Where each
#: sample has its own bootstrap, a few make a worthwhile task.
BLOCK_VALUES, BLOCK_SAMPLES, BOOTSTRAPS = 1_000_000, 500, 10

Test = Method | KnownScore | str


@dataclass(frozen=True)
class Trials:
    """What a worker needs to test a block of samples of one size."""

    pivotal: PivotalTests
    #: The tests that each sample gets to itself.
    others: list[Method | str]
    k: int
    n_resamples: int
    level: float | None

    def run(self, truth: Mixture, size: int, seed: np.random.SeedSequence) -> tuple[Array, Array]:
        """The pivotal tests' statistics and the others' p-values, each of shape (tests, size)."""
        rng, family = np.random.default_rng(seed), self.pivotal.family
        x = truth.sample((size, self.pivotal.n), rng)
        if x.ndim == 2 and any(isinstance(test, Method) for test in self.pivotal.tests):
            rule = f"give values that are {family.support} for {family.name} components"
            check.require("truth", x.ravel(), family.support.contains(x.ravel()), rule)
        pvalues = [self._pvalues(row, rng) for row in x] if self.others else []
        return self.pivotal.statistics(x), np.transpose(pvalues)

    def _pvalues(self, x: Array, rng: np.random.Generator) -> list[float]:
        family = self.pivotal.family
        try:
            search: Any = prepare(Sample(x), family) if x.ndim == 1 else Search(Table.of(x), family)
            search.data.require_room(self.k + 1)
        except InputError as error:
            if error.code not in ("constant", "too-few"):
                raise
            return [1.0] * len(self.others)  # Too few values differ to show another component.
        shared, found = dict[Any, Fits](), []
        for test in self.others:
            if isinstance(test, Method):
                outcome = run_test(search, self.k, test, self.n_resamples, rng, self.level, shared)
                found.append(outcome.pvalue)
            else:
                fits = (Fit._at(search, search.best(k)) for k in (self.k, self.k + 1))
                smaller, larger = (getattr(fit, test) for fit in fits)
                found.append(float(smaller <= larger))
        return found


class Study:
    """A checked plan for `power` or `simulate_pvalues`."""

    def __init__(
        self,
        truth: Any,
        n: Any,
        k: int,
        family: str | Family | None,
        method: Any,
        levels: Array | None,
        n_trials: int,
        n_resamples: int | None,
        options: dict[str, Any],
    ) -> None:
        truths = truth if isinstance(truth, Mapping) else {"truth": truth}
        self.truths = {
            label: one if isinstance(one, Mixture) else as_mixture("truth", one)
            for label, one in truths.items()
        }
        dimensions = {one.loc[0].size for one in self.truths.values()}
        if len(dimensions) > 1:
            raise ValueError("The truths differ in their number of columns; study each on its own.")
        self.d = dimensions.pop() if dimensions else 1
        self.k = k = check.integer("k", k, 1, check.MAX_COMPONENTS)
        self.n_trials = check.integer("n_trials", n_trials, 1, check.MAX_TRIALS)
        self.level: float | None = None if levels is None else levels.max()
        least = 0.05 if levels is None else levels.min()
        self.n_shared, self.n_own = (max(n, round(10 / least) - 1) for n in USUAL_RESAMPLES)
        if n_resamples is not None:
            reachable = 1 if levels is None else least
            self.n_shared = self.n_own = check.resamples(n_resamples, reachable)
        self.labels, self.tests = _tests(method, options)
        self.family: Any = None
        smallest = 1
        if self.d > 1 or is_multivariate(family):
            if self.d == 1 or any(isinstance(test, KnownScore) for test in self.tests):
                raise ValueError(
                    "A multivariate family goes with a multivariate truth, and no f or g."
                )
            self.family = as_elliptical(family or self._family_of_truths())
            smallest = self.family._least_rows(k + 1, self.d)
            self.tests = [
                resolved(t, self.family, k) if isinstance(t, Method) else t for t in self.tests
            ]
        elif not all(isinstance(test, KnownScore) for test in self.tests):
            self.family = fitted = as_family(family or self._family_of_truths())
            smallest = max(fitted.n_parameters(k + 1) + 1, 4)
            check.identifiable(fitted, k + 1)
            self.tests = [t.at(fitted, k) if isinstance(t, Method) else t for t in self.tests]
            for test in self.tests:
                if isinstance(test, Method):
                    test.check(fitted, k)
        # Counts are tied, and so no samples of exact values, whatever the family that is fitted.
        exact = self.d > 1 or not any(one.family.support.step for one in self.truths.values())
        shared = k == 1 and exact and bool(self.family and self.family.pivotal)
        self.pivotal = np.array(
            [isinstance(t, KnownScore) or (shared and isinstance(t, Method)) for t in self.tests]
        )
        sizes = check.several("n", n)
        self.sizes = [check.integer("n", size, smallest, check.MAX_STUDY_N) for size in sizes]
        self.infinite: dict[tuple[int, str], float] = {}

    def _family_of_truths(self) -> Family:
        own = {one.family for one in self.truths.values() if not one._of_scipy}
        if len(own) != 1:
            problem = "The truths differ in family" if own else "truth has SciPy components"
            raise ValueError(f"{problem}, so name the family to fit with family=.")
        return own.pop()

    def run(
        self, rng: Seed, n_jobs: int | None
    ) -> Iterator[tuple[Any, int, Array, Iterator[Array]]]:
        """For each n and truth: its label, n, which tests share a simulated null distribution, and
        blocks of p-values of shape (trials, tests), which must be used up before the next."""
        workers.check_jobs(n_jobs)
        entropy = int(check.generator(rng).integers(2**62))
        schedule = partial(workers.schedule, n_jobs, "Trials")
        cache = NullDistributions(self.n_shared, entropy, schedule)
        tests = np.array(self.tests, object)
        for n in self.sizes:
            own = list(tests[self.pivotal]), self.family, n
            pivotal = PivotalTests(*own) if self.d == 1 else PivotalTables(*own, self.d)
            trials = Trials(pivotal, list(tests[~self.pivotal]), self.k, self.n_own, self.level)
            nulls, simulated = cache.get(pivotal), np.zeros(len(tests), bool)
            for i, null in zip(np.flatnonzero(self.pivotal), nulls, strict=True):
                if isinstance(null, np.ndarray):
                    simulated[i] = True
                    self.infinite[n, self.labels[i]] = float(np.isinf(null).mean())
            fitting = int(np.clip(BLOCK_VALUES // (n * self.d), 1, BLOCK_SAMPLES))
            block = BOOTSTRAPS if trials.others else fitting
            tops = range(0, self.n_trials, block)
            for j, (label, truth) in enumerate(self.truths.items(), start=1):
                # A block's seed depends on its place in the study alone, and not on its worker.
                seeds = (np.random.SeedSequence([entropy, n, j, i]) for i in range(len(tops)))
                sizes = (min(block, self.n_trials - top) for top in tops)
                tasks = map(partial(partial, trials.run, truth), sizes, seeds, strict=True)
                results = schedule(tasks, len(tops))
                yield label, n, simulated, (self._pvalues(nulls, *found) for found in results)

    def _pvalues(self, nulls: list[Any], statistics: Array, own: Array) -> Array:
        if np.isnan(statistics).any():
            raise ValueError(
                "truth gave a value that the null hypothesis and its rival both rule out."
            )
        rows = [*map(pvalues_under, nulls, statistics, strict=True), *own]
        pivotal_first = np.argsort(~self.pivotal, kind="stable")
        return np.transpose(rows)[:, np.argsort(pivotal_first)]


def _tests(method: Any, options: dict[str, Any]) -> tuple[list[str], list[Test]]:
    """The labels and the tests, with each common option given to the tests that have it."""
    check.refuse_renamed(options)
    if not isinstance(method, Mapping):
        names = [
            check.choice("method", m, [*METHODS, *CRITERIA])
            for m in check.several("method", method)
        ]
        method = {name: {"method": name} for name in names}
    tests: list[Test] = []
    unused = dict(options)
    for label, entry in check.several("method", list(method.items())):
        if not isinstance(entry, Mapping) or "method" not in entry:
            raise TypeError(f"method[{label!r}] must be a dict such as {{'method': 'lrt'}}.")
        own = dict(entry)
        name = check.choice("method", own.pop("method"), [*METHODS, *CRITERIA])
        known = name in ("addition", "splitting") and {"f", "g"} <= {*own, *options}
        takes = KNOWN_OPTIONS if known else () if name in CRITERIA else option_names(name)
        own = {key: value for key, value in options.items() if key in takes} | own
        unused = {key: value for key, value in unused.items() if key not in takes}
        if name in METHODS and not known:
            tests.append(as_method(name, own))
        elif set(own) - set(takes):
            raise TypeError(f"method={name!r} has no option {min(set(own) - set(takes))!r}.")
        elif known:
            split = own.get("split", -1) if name == "splitting" else None
            tests.append(KnownScore(own["f"], own["g"], split, own.get("calibration", "auto")))
        else:
            tests.append(name)
    if unused:
        raise TypeError(f"None of the methods has the option {next(iter(unused))!r}.")
    return list(method), tests
