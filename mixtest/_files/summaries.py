"""Telling observations from the totals, means and footnotes that stand among them."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError, Option
from .header import HEAD
from .source import listed
from .table import Table, is_word, looks_numeric

#: Summaries are sought in this many rows at the end, and in the `HEAD`. Subtotals show in either.
FOOT = 20
#: Without a label, a sum counts from this many steps of the data, and a mean if the sd spans this
#: many of its last digit. Coarser numbers, such as small counts, often match by chance.
SUM_STEPS, MEAN_STEPS = 20, 200
#: The relative error of a statistic that a spreadsheet has computed and saved in full.
ROUNDING = 1e-12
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
_FOOTNOTE = re.compile(r"[^\W\d]: |^[*†]|^\W{3,}$| \w{4,}\.$")


def observations(table: Table, vouched: frozenset[int]) -> Array:
    """Which rows are observations. Here `i` counts the rows of the body from 0."""
    body, header, n = table.body, table.header, len(table.body)
    seen = sorted({*range(min(HEAD, n)), *range(max(n - FOOT, 0), n)})
    rows = {
        i: {j: str(cell) for j, cell in enumerate(row) if cell == cell}
        for i, row in zip(seen, body.iloc[seen].to_numpy(object), strict=True)
        if body.index[i] not in vouched
    }
    labels = {i: label for i in rows if (label := _label(rows[i], header))}
    numeric = [j for j in body if any(looks_numeric(row.get(j, "")) for row in rows.values())]
    numeric = [j for j in numeric if header[j]] or numeric
    columns = [table.column(j, strict=False)[0] for j in numeric]
    apart = {i for i in rows if i > 0 and body.index[i] > body.index[i - 1] + 1}

    kept, foot = np.ones(n, bool), n  # The foot is the run of labels and footnotes at the end.
    while foot > 1 and (i := foot - 1) in rows:
        kept[i] = not _is_footnote(list(rows[i].values()), i in apart)
        kept[i] &= not any(header) or any(header[min(rows[i], default=0) :])  # A note at the side.
        if kept[i] and i not in labels:
            break
        foot = i

    true: list[int] = []
    for i, label in ((i, label) for i, label in labels.items() if kept[i]):
        # Any other label may be a name, a state or a grade, as Max, SD and "average" are.
        last_average = label == AVERAGE and i >= foot and [*labels.values()].count(label) == 1
        sure = label in (TOTAL, MEAN) or last_average
        if _is_summary(i, STATISTICS[label], columns, kept):
            true.append(i)
            kept[i] = i < foot
            by_chance = not sure or (last_average and any(x[i] in x[:i] for x in columns))
            alone = i >= foot and by_chance and i + 1 not in labels and kept[i - 1]
            if alone or (i < foot and (sure or label == AVERAGE or i - 1 in true)):
                raise _doubt(table, i, "may be a summary", label if sure else None)
        elif sure or (i >= foot and (i in apart or not kept[i - 1])):
            raise _doubt(table, i, "may be a summary", label if sure else None)

    for x in columns:
        usable = kept & np.isfinite(x)
        found = _unlabelled(x if usable.all() else x[usable])
        if found and body.index[i := np.flatnonzero(usable)[-found[0]]] not in vouched:
            raise _doubt(table, i, f"holds the {found[1]} of those above")
    return kept


def _label(row: dict[int, str], header: list[str]) -> str:
    """The pattern of the statistic that a row names, unless it labels a number at the side."""
    cells = [c for j, c in row.items() if j + 1 not in row or header[j + 1] or not any(header)]
    words = [cell.lower().partition(" (")[0].strip(" .:=*") for cell in cells]
    return next((p for w in words if w[:1].isalpha() for p in STATISTICS if re.fullmatch(p, w)), "")


def _is_footnote(cells: list[str], apart: bool) -> bool:
    if len(cells) == 1 and is_word(cells[0]):
        return bool(_FOOTNOTE.search(cells[0])) or (apart and " " in cells[0])
    return bool(re.match(r"(?i)(sources?|notes?):", "".join(cells)))


def _is_summary(i: int, statistic: Callable, columns: list[Array], kept: Array) -> bool:
    """Whether a row has numbers, and each is that statistic of the observations above it."""
    pairs = [(x[i], x[:i][kept[:i] & np.isfinite(x[:i])]) for x in columns if np.isfinite(x[i])]
    found = [len(x) > 1 and _equal(value, statistic(x), _step(value)) for value, x in pairs]
    return bool(found) and all(found)


def _unlabelled(x: Array) -> tuple[int, str] | None:
    """How far from the end a value is the sum or the mean of three or more before it, and which."""
    total, top = x.sum(), x[: min(HEAD, max(len(x) // 2, 1))]
    usual = min(map(_step, top), default=1)
    unit = usual if usual < 1 else np.gcd.reduce(top.astype(int))
    for back in range(1, min(FOOT + 1, len(x) - 2)):
        above, value, after = x[:-back], x[-back], x[1 - back]
        total, step = total - value, min(_step(value), usual)
        if _equal(value, total, step) and abs(value) > max(SUM_STEPS * unit, abs(above).max()):
            return back, "sum"
        if _equal(value, total / len(above), step):
            ends = back == 1 or _equal(after, above.std(ddof=1), _step(after))
            if step < min(map(_step, above[:HEAD])) or (ends and MEAN_STEPS * step < above.std()):
                return back, "mean"
    return None


def _equal(value: float, exact: Any, step: float) -> bool:
    return bool(np.isclose(value, exact, ROUNDING, step / 2).any())


def _step(value: float) -> float:
    """The unit of a number's last digit."""
    return 10.0 ** -len(np.format_float_positional(value).partition(".")[2])


def _doubt(table: Table, i: int, reason: str, label: str | None = None) -> InputError:
    """Subtotals come in numbers, so the message lists every row that has the same `label`."""
    body, rows = table.body, [int(table.body.index[i])]
    if label:
        words = body.select_dtypes(exclude="number")
        alike = words.map(lambda cell: _label({0: str(cell)}, []) == label).any(axis=1)
        rows = body.index[alike].tolist()
    found = f"Row {body.index[i]} ({listed(map(str, body.iloc[i].dropna()))}) {reason}. Pass "
    skip, keep = Option("skip_rows", rows), Option("keep_rows", rows)
    return InputError("ambiguous-summary", found, skip, " to drop it, or ", keep, " to keep it.")
