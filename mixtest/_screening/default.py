"""Screening by the default's rule, for which a skewed column is one group."""

from collections.abc import Sequence

import numpy as np

from .._base.checks import Array
from .._families import as_family
from .._selection import rule
from .._selection.edges import truncated_aic
from .._selection.shapes import COUNTS, FAMILIES
from .batches import ORDERS, Columns
from .values import LEAST_N, Answer, Values, alike, untied, without_outliers

#: One group of any shape gives a margin of t in favour of several with a chance of at most
#: AT_NO_MARGIN (1 + SMALL_N / n)² exp(−t / MARGIN_SCALE). Flat-topped shapes come nearest to it.
AT_NO_MARGIN, SMALL_N, MARGIN_SCALE = 0.15, 20, 2.6
#: For the p-value a truncated shape leads by this, which brings the uniform within that bound.
TRUNCATED_LEAD = 2.5
NAMES = *FAMILIES[None], *COUNTS


def by_default(samples: Sequence[Array]) -> list[Answer]:
    columns = [without_outliers(untied(x)) for x in samples]
    few = f"Fewer than {LEAST_N} values lie outside the point masses and pile-ups at a limit."
    answers = dict.fromkeys(range(len(columns)), Answer(error=few))
    for some in alike(columns):
        answers.update(zip(some, _compare([columns[i] for i in some]), strict=True))
    return list(answers.values())


def _compare(columns: Sequence[Values]) -> list[Answer]:
    basic, *others = (Columns(columns, as_family(name), name == NAMES[0]) for name in NAMES)
    grown = rule.grow(basic.fit, np.ones(len(columns), bool), ORDERS)
    candidates = rule.with_other_families(grown, [other.fit for other in others])

    one = rule.leader([candidate for candidate in candidates if candidate.k == 1])
    at_no_margin = np.log(AT_NO_MARGIN * (1 + SMALL_N / basic.n) ** 2)

    def log_pvalues(truncated: Array) -> Array:
        margins = [c.margin(one, truncated) for c in candidates if c.k > 1]
        return np.minimum(at_no_margin - np.max(margins, axis=0) / MARGIN_SCALE, 0)

    # A truncated shape can only narrow a margin, so most columns need none.
    truncated = np.full(len(columns), np.inf)
    for i in np.flatnonzero(log_pvalues(truncated) < 0).tolist():
        truncated[i] = truncated_aic(columns[i].x, columns[i].x, np.ones(basic.n[i]))
    pvalues = np.exp(log_pvalues(truncated - TRUNCATED_LEAD))

    k = rule.leader(candidates, truncated).k.astype(int)
    scores = [np.where(k == c.k, c.naming_score, np.inf) for c in candidates]
    families = [candidates[i].name for i in np.argmin(scores, axis=0)]
    return list(map(Answer, k.tolist(), families, pvalues.tolist(), strict=True))
