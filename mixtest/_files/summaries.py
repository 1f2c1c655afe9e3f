"""Telling observations from the totals, means and footnotes that stand among them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError, Option
from .header import HEAD
from .numerals import is_word, looks_numeric
from .table import Settings, Table

#: Summaries are sought in this many rows at the end, and in the `HEAD`. Subtotals show in either.
FOOT = 20
#: A spreadsheet sums the values that it holds, and saves those that it shows.
SLACK = 1e-3
#: A mean that is off by less than this many sd may date from before an edit.
STALE = 0.25
#: Without a label, a match must be too good for chance: a sum of this many steps of the data and
#: this many times their largest, or a mean, with any sd after it, that is about this unlikely.
SUM_STEPS, SUM_RATIO, MEAN_CHANCE = 20, 3, 1e-4
#: A lone cell of this many words is a sentence, and no observation's name.
SENTENCE = 5
TOTAL = r"(grand |sub-?)?(total[es]?|sum[ae]?|s[ou]mme|gesamt\w*|totaal|итого)\b.*"
STATISTICS: dict[str, Callable[[Array], Any]] = {
    TOTAL: np.sum,
    r"(overall )?(mean|average|avg|mittelwert|moyenne|gemiddelde)( .*)?": np.mean,
    r"median[ae]?": np.median,
    r"s\.?d|std|st(d|andard)?[. ]*dev[\w.]*|standardabweichung": lambda x: [x.std(ddof=1), x.std()],
    r"sem?|standard error": lambda x: x.std(ddof=1) / np.sqrt(len(x)),
    r"var(iance)?": lambda x: [x.var(ddof=1), x.var()],
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"range": np.ptp,
    r"n|count": len,
}
#: Labels that are everyday names or codes too.
WEAK = {"sd", "se", "sem", "var", "min", "max", "minimum", "maximum", "range", "n", "count"}
_LABEL = re.compile("|".join(STATISTICS))


def observations(table: Table, settings: Settings) -> Table:
    """The table without its summaries and footnotes, and with a note on them."""
    with np.errstate(all="ignore"):
        kept = _kept(table, settings.keep_rows)
    body, notes, left_out = table.body, table.notes, table.body.index[~kept].tolist()
    if left_out:
        rows = f"Row{'s' * (len(left_out) > 1)} {', '.join(map(str, left_out))}"
        body, notes = body[kept], [*notes, f"{rows}: left out as a summary or a footnote."]
    if table.gaps_are_missing and len(body):
        every = range(table.first_row, body.index[-1] + 1)
        body = body.reindex(sorted(set(every) - set(left_out) - settings.skip_rows))
    return replace(table, body=body, notes=notes)


def _kept(table: Table, vouched: frozenset[int]) -> Array:
    """Which rows are observations. Here `i` counts the rows of the body from 0."""
    body, n = table.body, len(table.body)
    seen = sorted({*range(min(HEAD, n)), *range(max(n - FOOT, 0), n)})
    rows = {
        i: {j: str(cell) for j, cell in enumerate(row) if cell == cell}
        for i, row in zip(seen, body.iloc[seen].to_numpy(object), strict=True)
        if body.index[i] not in vouched
    }
    labels = {i: label for i in rows if (label := _label(rows[i], table.header))}
    numeric = [j for j in body if any(looks_numeric(row.get(j, "")) for row in rows.values())]
    columns = [table.column(j, strict=False).values for j in numeric]
    apart = {i: i > 0 and body.index[i] - body.index[i - 1] > 1 for i in rows}
    clear = {i for i, label in labels.items() if not _is_weak(label, rows[i], labels.values())}

    kept, foot = np.ones(n, bool), n
    while foot > max(n - FOOT, 1) and (i := foot - 1) in rows:
        kept[i] = not _is_footnote(rows[i], table.header, apart[i] or i - 1 in clear)
        if kept[i] and i not in labels:
            break
        foot = i

    summaries = []
    for i, (j, word) in labels.items():
        in_a_block = i >= n - FOOT and i + 1 in labels
        if not kept[i] or (i < foot and i not in clear and not in_a_block):
            continue
        verdicts = _verdicts(i, word, columns, kept)
        true = "true" in verdicts and (i in clear or len(verdicts) == 1)
        if true and i >= foot:
            kept[i] = False
            summaries.append(i)
        elif (
            true or (i in clear and any(verdicts)) or (i >= foot and (apart[i] or not kept[i - 1]))
        ):
            # Subtotals come in numbers, so the message lists all the rows that are labelled alike.
            words = body[j].map(lambda cell: _bare(str(cell)))
            alike = words.str.fullmatch(TOTAL) if re.fullmatch(TOTAL, word) else words == word
            places = body.index[alike if i in clear else [i]].difference(list(vouched))
            raise _doubt(table, i, "may be a summary", places)
    if len(summaries) == 1 and (i := summaries[0]) not in clear:  # It may match by chance.
        raise _doubt(table, i, "may be a summary", body.index[[i]])

    for x in columns:
        usable = kept & np.isfinite(x)
        if found := _unlabelled(x if usable.all() else x[usable]):
            i = np.flatnonzero(usable)[-found[0]]
            if body.index[i] not in vouched:
                raise _doubt(table, i, f"holds the {found[1]} of those above", body.index[[i]])
    return kept


def _is_weak(label: tuple[int, str], row: dict[int, str], labels: Iterable[tuple]) -> bool:
    """Whether a label may as well be a name, a grade, or a note on the number before it."""
    j, word = label
    follows = any(looks_numeric(cell) for other, cell in row.items() if other < j)
    grade = word == "average" and list(labels).count(label) > 1
    return word in WEAK or grade or (follows and not re.fullmatch(TOTAL, word))


def _bare(cell: str) -> str:
    return cell.lower().partition(" (")[0].strip(" .:=*")


def _label(row: dict[int, str], header: list[str]) -> tuple[int, str] | None:
    """The column and text of a summary's label, unless it labels a number in the margin."""
    for j, cell in row.items():
        word = _bare(cell)
        if _LABEL.fullmatch(word) and not (j + 1 in row and any(header) and not header[j + 1]):
            return j, word
    return None


def _is_footnote(row: dict[int, str], header: list[str], apart: bool) -> bool:
    if not row:
        return False
    if any(header) and not any(header[min(row) :]):
        return True  # Only the notes in the margin go on.
    text, *others = row.values()
    if others or not is_word(text):
        return bool(re.match(r"(sources?|notes?):", text, re.IGNORECASE))
    if re.fullmatch(r"\W{3,}", text):
        return True  # A rule that closes the table.
    if (sum(map(bool, header)) or len(header)) == 1:  # A word or two may stand for an observation.
        return apart and (":" in text or len(text.split()) > 2)
    return apart or ":" in text or len(text.split()) >= SENTENCE


def _verdicts(i: int, word: str, columns: list[Array], kept: Array) -> set[str]:
    """For each number in a row: is it that summary ("true"), unlike data ("odd"), or neither?"""
    statistic = next(f for pattern, f in STATISTICS.items() if re.fullmatch(pattern, word))
    found = set()
    for x in columns:
        value, above = x[i], x[:i][kept[:i] & np.isfinite(x[:i])]
        if i == 0:  # A summary may also head its rows.
            above = x[1:][np.isfinite(x[1:])]
        if np.isnan(value) or len(above) < 2:
            continue
        summary = statistic(above)
        near = np.isclose(value, summary, 0, STALE * above.std()).any()
        odd = near or not above.min() <= value <= above.max()
        true = np.isclose(value, summary, SLACK, _step(value) / 2).any()
        found.add("true" if true else "odd" if odd else "")
    return found


def _unlabelled(x: Array) -> tuple[int, str] | None:
    """How far from the end a value is the sum or the mean of those before it, and which."""
    total, spread = x.sum(), x[:HEAD].std() if len(x) else 0
    for back in range(1, min(FOOT, len(x) - SUM_RATIO) + 1):
        above, value = x[:-back], x[-back]
        total -= value
        tolerance = _step(value) / 2 + 1e-12 * abs(value)  # The latter for the sum's rounding.
        if abs(value - total / len(above)) <= tolerance:
            chance, after = tolerance / spread, x[1 - back]
            if back > 1 and abs(after - above.std(ddof=1)) <= _step(after) / 2:
                chance *= _step(after) / spread
            if chance < MEAN_CHANCE:
                return back, "mean"
        is_sum = abs(value - total) <= tolerance and abs(value) > SUM_RATIO * abs(above).max() > 0
        if is_sum and abs(value) >= SUM_STEPS * np.diff(np.union1d(above, 0)).min():
            return back, "sum"
    return None


def _step(value: float) -> float:
    """The unit of a number's last digit."""
    return 10.0 ** -len(np.format_float_positional(value).partition(".")[2])


def _doubt(table: Table, i: int, reason: str, rows: Any) -> InputError:
    cells = table.body.iloc[i].dropna().iloc[:3].tolist()
    shown = ", ".join(repr(cell[:40]) if isinstance(cell, str) else str(cell) for cell in cells)
    found = f"Row {table.body.index[i]} ({shown}) {reason}. Pass "
    skip, keep = Option("skip_rows", rows.tolist()), Option("keep_rows", rows.tolist())
    return InputError(
        "ambiguous-summary", found, skip, " if it is not data, or ", keep, " if it is."
    )
