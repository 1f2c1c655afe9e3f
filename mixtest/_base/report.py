"""Results as text and as HTML, from one description."""

import math
from html import escape

from .messages import Wording

Table = list[list[str]]

#: Beyond these, a number is easier to read without trailing zeros, or with an exponent.
MOST_DECIMALS, LARGEST_ALIGNED = 8, 1e12


def figure(value: float) -> str:
    """Three significant digits, but every whole digit of a number under ten million."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e7 else f"{value:.3g}"


def measured(value: float, error: float, size: float) -> str:
    """A value to the second digit of its `error`, but at least to the second of its own `size`.

    An error of 0 stands for a value that was given, and NaN for an error that cannot be had.
    """
    known = 0 < error < math.inf
    decimals = (1 if known else 2) - math.floor(math.log10(size or 1))
    if known:
        decimals = max(decimals, 1 - math.floor(math.log10(error)))
    aligned = known and 0 <= decimals <= MOST_DECIMALS and abs(value) < LARGEST_ALIGNED

    def shown(number: float) -> str:
        # Adding 0 takes the sign off a negative zero.
        return format(round(float(number), decimals) + 0, f".{decimals}f" if aligned else ".15g")

    if error == 0:
        return shown(value)
    return f"{shown(value)} ± {shown(error) if known else 'unknown'}"


class Report:
    """Prints as its `_blocks`: paragraphs, the first a headline, and tables with a header row."""

    def _blocks(self) -> list[str | Table]:
        raise NotImplementedError

    def _text(self, wording: Wording) -> str:
        """The report, with any paragraph that is a `Message` in this wording."""
        blocks = self._blocks()
        return "\n".join(wording(b) if isinstance(b, str) else _text_table(b) for b in blocks)

    def __repr__(self) -> str:
        return self._text(Wording())

    def _repr_html_(self) -> str:
        headline, *rest = self._blocks()
        body = (f"<p>{escape(b)}</p>" if isinstance(b, str) else _html_table(b) for b in rest)
        # The two classes keep MathJax away from dollar signs in users' text.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(str(headline))}</strong></p>{''.join(body)}</div>"
        )


def _text_table(rows: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        ("  " + "  ".join(map(str.rjust, row, widths, strict=True))).rstrip() for row in rows
    )


def _html_table(rows: Table) -> str:
    def line(row: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    return (
        '<table style="margin-left: 0">'
        f"<thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
    )
