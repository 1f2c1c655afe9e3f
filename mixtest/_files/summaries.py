"""Telling observations from the totals, means and footnotes that stand among them.

A row is left out only if it ends the table, names a statistic and holds that statistic of the
rows above. Any other row that may be a summary is an error.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError, Option
from .source import HEAD, listed
from .table import Table, is_word

#: Summaries are sought in this many rows at the end, and in the `HEAD`. Subtotals show in either.
FOOT = 20
#: Coarse numbers, such as small counts, often match by chance. So without a known label, a sum
#: counts from this many steps of the data, and a mean if the sd spans this many of its last digit.
SUM_STEPS, MEAN_STEPS = 20, 200
#: The same for a mean beside a word that no other row has: if few rows have one, and if most do.
LABEL_STEPS, NAME_STEPS = 1, 5
#: The relative error of a statistic that a spreadsheet has computed and saved in full.
ROUNDING = 1e-12
#: Any label but the first two may be a name, a state or a grade, as Max, SD and "average" are.
TOTAL, MEAN, AVERAGE = r"(grand |sub-?)?(totals?|sum)\b.*", r"(overall )?mean( .*)?", "average|avg"
STATISTICS: dict[str, Callable[[Array], Any]] = {
    TOTAL: np.sum,
    MEAN: np.mean,
    AVERAGE: np.mean,
    r"median": np.median,
    r"s\.?d|std|st(d|andard)?[. ]*dev[\w.]*": lambda x: [x.std(ddof=1), x.std()],
    r"sem?|standard error": lambda x: x.std(ddof=1) / np.sqrt(len(x)),
    r"var(iance)?": lambda x: [x.var(ddof=1), x.var()],
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"range": np.ptp,
    r"n|count": len,
}
#: "Source: Ann", "* estimated", a rule of dashes, or a sentence with its full stop.
_FOOTNOTE = re.compile(r"[^\W\d]:( |$)|^[*†]|^\W{3,}$| \w{4,}\.$")


def observations(table: Table, vouched: frozenset[int]) -> Array:
    """Which rows are observations. Here `i` counts the rows of the body from 0."""
    body, n = table.body.iloc[:, :HEAD], len(table.body)
    last = max((j for j in body if table.header[j]), default=HEAD)  # Notes at the side lie beyond.
    seen = sorted({*range(min(HEAD, n)), *range(max(n - FOOT, 0), n)})
    rows = {
        i: {j: str(cell) for j, cell in enumerate(row) if cell == cell}
        for i, row in zip(seen, body.iloc[seen].to_numpy(object), strict=True)
        if body.index[i] not in vouched
    }
    words = {i: [c for c in row.values() if not re.search(r"\d", c)] for i, row in rows.items()}
    times = Counter(word for row in words.values() for word in row)
    unique = {i for i in rows if any(times[word] == 1 and is_word(word) for word in words[i])}
    numeric = [j for j in body if table.holds_numbers(j)]
    numeric = [j for j in numeric if table.header[j]] or numeric
    columns = [table.column(j, strict=False)[0] for j in numeric]

    kept, labelled, proved, certain = np.ones(n, bool), [], True, False
    labels = {i: _label([c for j, c in row.items() if j <= last]) for i, row in rows.items()}
    for i in filter(labels.get, labels):
        label, true = labels[i], _is_summary(i, STATISTICS[labels[i]], columns, kept)
        final = i in unique and all(map(labels.get, range(i, n)))
        sure = label in (TOTAL, MEAN) or (label == AVERAGE and (true or final))
        if sure or (true and i in unique) or not kept[i - 1]:
            labelled.append(i)
            kept[i], proved = False, proved and true
            may_be_grade = label == AVERAGE and (i < FOOT or i not in unique)
            certain |= sure and not (may_be_grade and any(x[i] in x[:i] for x in columns))
    end = n
    while end > 1 and (i := end - 1) in rows:
        footnote = _is_footnote(list(rows[i].values()), body.index[i] > body.index[i - 1] + 1)
        if kept[i] and not footnote and min(rows[i], default=0) <= last:
            break
        kept[i], end = False, i
    if labelled and not (proved and certain and labelled[0] >= end):
        raise _doubt(table, labelled, "may be a summary")

    steps = dict.fromkeys(unique, NAME_STEPS if 2 * len(unique) > len(rows) else LABEL_STEPS)
    votes = Counter(i for x in columns for i in _sums_and_means(x, kept, steps))
    for i in sorted(votes.keys() & rows):
        if 2 * votes[i] >= sum(np.isfinite(x[i]) for x in columns):
            reason = "holds the sum or the mean of those above, and more summaries may follow"
            raise _doubt(table, [i], reason)
    return kept


def _label(cells: list[str]) -> str:
    """The pattern of the statistic that a row names."""
    words = [cell.lower().partition(" (")[0].strip(" .:=*") for cell in cells]
    return next((p for w in words if w[:1].isalpha() for p in STATISTICS if re.fullmatch(p, w)), "")


def _is_footnote(cells: list[str], apart: bool) -> bool:
    if not cells or not all(map(is_word, cells)):
        return False
    return bool(_FOOTNOTE.search(cells[0])) or (apart and len(cells) == 1 and " " in cells[0])


def _is_summary(i: int, statistic: Callable, columns: list[Array], kept: Array) -> bool:
    """Whether a row has numbers, and each is that statistic of the observations above it."""
    pairs = [(x[i], x[:i][kept[:i] & np.isfinite(x[:i])]) for x in columns if np.isfinite(x[i])]
    return bool(pairs) and all(len(x) > 1 and _holds(value, statistic, x) for value, x in pairs)


def _sums_and_means(x: Array, kept: Array, steps: dict[int, int]) -> Iterator[int]:
    """The rows near the end that hold the sum or the mean of three or more before them.

    `steps` replaces MEAN_STEPS for the rows that may have a label, in whatever language.
    """
    usable = kept & np.isfinite(x)
    rows, x = np.flatnonzero(usable), x[usable]
    total, top = x.sum(), x[: min(HEAD, max(len(x) // 2, 1))]
    usual = min(map(_step, top), default=1)
    unit = usual if usual < 1 else np.gcd.reduce(top.astype(int))
    for back in range(1, min(FOOT + 1, len(x) - 2)):
        i, above, value = int(rows[-back]), x[:-back], x[-back]
        total, step = total - value, _step(value) if i in steps else min(_step(value), usual)
        slack = _slack(usual, len(above)) + ROUNDING * abs(total)
        is_sum = abs(value - total) <= step / 2 + slack
        if is_sum or abs(value - total / len(above)) <= step / 2 + slack / len(above):
            rare = abs(value) > max(SUM_STEPS * unit, abs(above).max()) if is_sum else step < usual
            fine = above[:HEAD].std() > step * steps.get(i, MEAN_STEPS)
            if rare or (fine and _are_statistics(x[len(above) + 1 :], above)):
                yield i


def _are_statistics(values: Array, x: Array) -> bool:
    """Whether at least half of the values are statistics of `x`; so true if there are none."""
    found = [any(_holds(value, f, x) for f in STATISTICS.values()) for value in values]
    return 2 * sum(found) >= len(found)


def _holds(value: float, statistic: Callable, x: Array) -> bool:
    slack = _slack(min(map(_step, x[:HEAD])), len(x)) / (1 if statistic is np.sum else len(x))
    return bool(np.isclose(value, statistic(x), ROUNDING, _step(value) / 2 + slack).any())


def _slack(step: float, n: int) -> float:
    """How far a sum moves, to 3.5 sd, when a spreadsheet saves its terms as rounded decimals."""
    return step * np.sqrt(n) if step < 1 else 0


def _step(value: float) -> float:
    """The unit of a number's last digit."""
    return 10.0 ** -len(np.format_float_positional(value).partition(".")[2])


def _doubt(table: Table, places: list[int], reason: str) -> InputError:
    rows, cells = table.body.index[places].tolist(), table.body.iloc[places[0]].dropna()
    found = f"Row {rows[0]} ({listed(map(str, cells))}) {reason}. Pass "
    skip, keep = Option("skip_rows", rows), Option("keep_rows", rows)
    return InputError("ambiguous-summary", found, skip, " to drop it, or ", keep, " to keep it.")
