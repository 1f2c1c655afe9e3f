"""What a report says of a fit's shape, and the reasons to doubt a fit."""

from collections.abc import Iterator

import numpy as np

from .._base.messages import Message, Option
from .._data.mixture import Mixture
from .._data.recording import used_counts
from .._fitting import pictures
from .._fitting.fit import Fit

#: A component is called skewed past this share of its central 90% on one side of the median.
SKEWED = 0.54
#: Its tails are called heavy or light past these ratios of its central 98% to its central 50%.
#: A normal's ratio is 3.45.
LIGHT, HEAVY = 3.0, 3.8
#: A fit plainly misses if its distribution function is off by the first of these somewhere, and by
#: the second over √n, which is Kolmogorov's 1% point and rarer still for a fitted distribution.
PLAIN_MISS, KOLMOGOROV = 0.04, 1.63
#: Dependence is strong past this correlation of ranks, if that is also so many standard errors.
STRONG, EVIDENT = 0.35, 4
#: Rows are taken as sorted if this share of their steps go one way.
SORTED = 0.9
#: Dependence is judged on this many rows from the top.
ROWS = 20_000


def shape_in_words(mixture: Mixture) -> str:
    far_low, low, lower, median, upper, high, far_high = mixture._quantiles(
        np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])
    )
    with np.errstate(all="ignore"):
        right, tails = (high - median) / (high - low), (far_high - far_low) / (upper - lower)
    words = np.select(
        [right > SKEWED, right < 1 - SKEWED, tails > HEAVY, tails < LIGHT],
        ["skewed to the right", "skewed to the left", "heavy-tailed", "flat-topped"],
        "bell-shaped",
    )
    return " or ".join(dict.fromkeys(words.tolist()))


def misfit(fit: Fit) -> Iterator[Message]:
    """A note if the fit plainly does not describe the data."""
    data, mixture = fit._search.data, fit.mixture
    if data.covariates:
        return
    seen, n = data.observations, data.n
    if pictures.overlapping(data):
        x, above = pictures.survival(data)
        # The curve is as sure as the uncensored values make it, and less so towards its end.
        sure = above > (1 + above.min()) / 3
        x, below, n = x[sure][1:], 1 - above[sure][1:], seen.counts[data.single].sum()
    else:
        some = slice(None, None, len(seen) // pictures.STEPS + 1)
        x, below = data.origin + data.unit * seen.upper[some], np.cumsum(seen.counts)[some] / n
    low, high = mixture.cdf(data.recording.window)
    fitted = (mixture.cdf(x) - low) / (high - low)
    if len(x) and np.abs(below - fitted).max() > max(PLAIN_MISS, KOLMOGOROV / np.sqrt(max(n, 1))):
        i = np.argmax(np.abs(below - fitted))
        text = (
            f"The chosen model plainly does not fit: it puts {fitted[i]:.0%} of the values at or "
            f"below {x[i]:.4g}, and the data put {below[i]:.0%} there. The number of components "
            "may mean little. Try another "
        )
        yield Message("misfit", text, Option("family"), ", or look at the QQ plot.")


def dependence(fit: Fit) -> Iterator[Message]:
    """A note if neighbouring rows are strongly alike or unlike, within their components."""
    sample, mixture = fit._search.data.sample, fit._as_measured
    if sample.counts is not None or sample._covariate:
        return
    used = (sample.lower == sample.upper) & (used_counts(sample) == 1)
    x = sample.lower[:ROWS][used[:ROWS]]
    x = x[np.isfinite(mixture.logpdf(x))]
    steps = np.diff(x)
    if len(x) < 10 or max(np.mean(steps >= 0), np.mean(steps <= 0)) > SORTED:
        return
    # Rows that are listed group by group are independent all the same.
    own = [value[mixture._joint(x).argmax(axis=1)] for value in mixture._values]
    residuals = (x - mixture.family.centre(*own)) / mixture.family.spread(*own)
    ranks = np.searchsorted(np.sort(residuals), residuals)
    correlation = np.corrcoef(ranks[1:], ranks[:-1])[0, 1] if np.ptp(ranks[1:-1]) else 0
    if abs(correlation) > max(STRONG, EVIDENT / np.sqrt(len(x))):
        text = (
            f"Neighbouring rows are dependent (rank correlation {correlation:.2f} within "
            "components), but the tests take them to be independent. A trend or a slow drift can "
            "pass for several components."
        )
        yield Message("dependence", text)
