"""The methods and results of a selection, in sentences for a paper."""

from collections.abc import Iterator

from .._base.paper import listed
from .._data.mixture import components
from .._testing.result import calibration_in_words
lazy from .result import Selection

#: What a paper should say of each kind of note. The notes themselves advise, and quote the data.
CAVEATS = {
    "too-slight": "A further component was detectable, but too slight to be told from the "
    "components' shape.",
    "misfit": "The fitted distribution departs plainly from the data.",
    "dependence": "Neighbouring observations were correlated, although the analysis takes them to "
    "be independent.",
    "often-infinite": "The statistic was often infinite under the null hypothesis, which limits "
    "the test's power.",
}


def sentences(chosen: Selection) -> Iterator[str]:
    fit = chosen.fit
    yield f"Finite mixtures were fitted to {fit._observations()} {fit._estimation()}."
    yield from _set_apart(chosen)
    yield from fit._recorded()
    yield from _rule(chosen)
    if chosen.tests:
        results = "; ".join(f"{test._question}, {test._figures()}" for test in chosen.tests)
        yield f"The tests gave: {results}."
    selected = components(chosen.k, fit.mixture.family)
    yield f"The selected model has {selected}, with {chosen.modes} mode{'s' * (chosen.modes > 1)}."
    if chosen._stopped:
        yield "That was the most components allowed, and there may be more."
    yield from fit._estimates()
    codes = [getattr(note, "code", None) for note in chosen.notes]
    yield from (caveat for code, caveat in CAVEATS.items() if code in codes)


def _set_apart(chosen: Selection) -> Iterator[str]:
    masses = chosen.point_masses.items()
    parts = [f"a point mass of {count:,} observations at {value:.10g}" for value, count in masses]
    if count := len(chosen.outliers):
        parts.append(f"{count} isolated outlier{'s' * (count > 1)}")
    if parts:
        yield f"That number excludes {listed(parts)}, set apart and not counted as components."


def _rule(chosen: Selection) -> Iterator[str]:
    if compared := len(chosen._by_family) > 1 and listed(sorted(chosen._by_family)):
        compared = f"Mixtures of {compared} components"
    if basis := getattr(chosen._comparison, "basis", None):
        yield basis
    elif chosen._comparison:
        yield (
            f"{compared or 'The numbers of components'} were compared by BIC (Schwarz, 1978), with "
            "a further charge on components that overlap."
        )
    if not chosen.tests:
        return
    family = chosen.tests[0]._reported.search.data.named
    role = "limited" if chosen._comparison else "chosen"
    steps = [test for test in chosen.tests if test._method.more == 1]
    firsts = {test._method: test for test in reversed(steps)}
    names = [
        test._cited() + f" from k = {test.k}" * (test is not steps[0])
        for test in steps
        if test in firsts.values()
    ]
    yield (
        f"The number of components was {role} by testing k against k + 1 {family} components at "
        f"the {100 * chosen.level:g}% level, from k = {steps[0].k} up and no further than the "
        f"first acceptance, with {listed(names)}."
    )
    if ahead := [test for test in chosen.tests if test not in steps]:
        yield (
            "Where the fits suggested it, an accepted k was also tested against k + 2, by the "
            f"likelihood ratio at the {100 * (ahead[0]._level or 0):g}% level."
        )
    yield calibration_in_words(chosen.tests)
