"""Pictures, widgets and checks for chapter 12, "Your own data"."""

import io
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from .. import Fit, Mixture, Normal, Selection, fit, select_order
from .._base.checks import Array
from .._base.drawing import plain
from .._base.messages import BadInput, Option
from .._files.sample import Columns, FileWording
from .._testing.methods import METHODS
from ._exercises import checker, compare
from ._explorer import Drawing, Explorer, canvas, slider

#: The lengths, in centimetres, of two year classes in an imaginary lake.
LAKE = Mixture("normal", [0.6, 0.4], loc=[20, 28], scale=[2, 2.5])
CHOOSE = "choose for me"
#: The binomial families are absent, since they need a number of trials.
FAMILIES = {
    CHOOSE: None,
    "normal": "normal",
    "normal, equal scales": Normal(equal_scale=True),
    "Student's t": "t",
    "Cauchy": "cauchy",
    "skew-normal": "skew-normal",
    "sinh-arcsinh": "sinh-arcsinh",
    "lognormal": "lognormal",
    "gamma": "gamma",
    "Weibull": "weibull",
    "exponential": "exponential",
    "beta": "beta",
    "Poisson": "poisson",
    "negative binomial": "negative-binomial",
}
MISSING = {"drop them": "omit", "stop and tell me": "raise"}
TESTS = {name: name for name in sorted(METHODS.keys() - {"alr"})}
#: For each argument that a menu sets: the menu's name, and the value behind each of its entries.
MENUS: dict[str, tuple[str, Mapping[str, Any]]] = {
    "family": ("the family menu", FAMILIES),
    "method": ("the method menu", TESTS),
    "nan_policy": ("the missing values menu", MISSING),
}
#: The reader's options for which the widget has no control.
FILE_OPTIONS = ("decimal", "sheet", "encoding", "header_row", "skip_rows", "keep_rows")


class WidgetWording(FileWording):
    """Names an option by its control in the upload widget, if one can set it."""

    def option(self, option: Option) -> str:
        if option == Option("equal_scale", True):
            option = Option("family", Normal(equal_scale=True))
        alone = option.value is None or option.value is ...
        if option.name == "column":
            return "the column box" if alone else f"{option.value!r} in the column box"
        if option.name in MENUS:
            menu, entries = MENUS[option.name]
            if alone:
                return menu
            for label, value in entries.items():
                if value == option.value:
                    return f"{label!r} in {menu}"
        return super().option(option)

    def error(self, error: Exception) -> str:
        text = self(error)
        if isinstance(error, BadInput) and error.option in FILE_OPTIONS:
            text += " For that option, call mt.read_sample in a cell."
        return text[:1].upper() + text[1:]


def catch_file() -> bytes:
    """A simulated survey of 300 fish, saved as a European spreadsheet would save it."""
    rng = np.random.default_rng(1)
    lengths, nets = LAKE.sample(300, rng), rng.integers(1, 5, 300)
    cells = [f"{length:.1f}".replace(".", ",") for length in lengths]
    for lost in (2, 57, 140, 222):
        cells[lost] = "NA"
    rows = [f"{net};{cell}" for net, cell in zip(nets, cells, strict=True)]
    return "\n".join(["Autumn survey of the lake", "", "Net;Length", *rows, ""]).encode()


def plot_choices(axes: Any, selections: Mapping[str, Selection]) -> None:
    """The chosen fit for each of several samples."""
    for ax, (name, selection) in zip(axes, selections.items(), strict=True):
        selection.fit.plot(ax).set_title(f"{name}: k = {selection.k}")
        ax.set_ylim(top=1.15 * ax.get_ylim()[1])
        handles, labels = ax.get_legend_handles_labels()
        ax.legend(handles[:1], labels[:1], loc="upper right").set_visible(labels[0] != "data")


def _picture(shown: Fit, in_qq: Fit, title: str, quantity: str) -> Figure:
    figure, (left, right) = canvas(2)
    shown.plot(left).set(title=plain(title), xlabel=plain(quantity))
    in_qq.plot_qq(right)
    return figure


def trouble_widget() -> Explorer:
    """One normal sample, spoilt in a chosen way and to a chosen degree."""
    rng = np.random.default_rng(0)
    z, lot = rng.normal(size=300), rng.random(300)
    x = 24 + 3 * z
    troubles: dict[str, Callable[[float], Array]] = {
        "skew": lambda t: 24 + 3 * np.expm1(0.8 * t * z) / (0.8 * t),
        "an outlier": lambda t: np.r_[24 + 30 * t, x[1:]],
        "zeros": lambda t: np.where(lot < 0.2 * t, 0, x),
        "a limit": lambda t: np.minimum(x, np.quantile(x, 1 - 0.3 * t)),
        "rounding": lambda t: 4 * t * np.round(x / (4 * t)),
    }

    def draw(trouble: str, amount: float, family: str) -> Drawing:
        spoilt = troubles[trouble](amount) if amount else x
        chosen = select_order(spoilt, family=FAMILIES[family], k_max=4, n_resamples=99, rng=0)
        notes = " ".join(chosen.notes) or "There are no notes."
        figure = _picture(chosen.fit, fit(spoilt, 1), f"one group, with {trouble}", "x")
        return figure, f"{str(chosen).splitlines()[0]}. {notes}"

    return Explorer(
        draw,
        trouble=widgets.Dropdown(options=list(troubles), description="trouble"),
        amount=slider("amount", 0.5, 0.0, 1.0, 0.1),
        family=widgets.Dropdown(options=[CHOOSE, "normal"], description="family"),
    )


def _analyse(
    name: str, content: bytes, column: str, family: str, method: str, missing: str
) -> Drawing:
    data = Columns(io.BytesIO(content), {"column": column.strip() or None})
    wording = WidgetWording(data)
    options: dict[str, Any] = {"family": FAMILIES[family], "method": method, "nan_policy": missing}
    try:
        chosen = select_order(data.sample(), rng=0, **options)
    except BadInput as error:  # Worded here, where the column and its rows are known.
        raise ValueError(wording.error(error)) from None
    notes = (f"Note: {wording(note)}" for note in data.notes)
    column = data.names["column"]
    lines = [f"{name}, column {column}", *notes, chosen._text(wording)]
    return _picture(chosen.fit, chosen.fit, name[:45], column[:45]), "\n".join(lines)


def upload_widget() -> Explorer:
    """The whole analysis of an uploaded file, or until there is one, of the chapter's example."""

    def draw(upload: Any, column: str, **choices: str) -> Drawing:
        name, content = "The built-in example", catch_file()
        if upload:
            name, content = upload[0]["name"], bytes(upload[0]["content"])
        try:
            return _analyse(name, content, column if upload else "Length", **choices)
        except (ValueError, TypeError) as error:
            message = WidgetWording().error(error)
        except Exception as error:  # Or the widget would say "Working…" for ever.
            message = f"The analysis failed with {error!r}. Try a smaller or plainer file."
        return None, f"{name}: {message}"

    controls = {
        "upload": widgets.FileUpload(description="Upload a file"),
        "column": widgets.Text(
            description="column", placeholder="its name, then Enter", continuous_update=False
        ),
        "family": widgets.Dropdown(options=list(FAMILIES), description="family"),
        "method": widgets.Dropdown(options=list(TESTS), value="auto", description="method"),
        "missing": widgets.Dropdown(options=MISSING, description="missing values"),
    }
    return Explorer(draw, slow=True, **controls)


@checker
def check_error_rate(answer: Callable[..., Any]) -> None:
    """Exercise 12.1."""
    for rows in (
        [[0.9, 0.1], [0.4, 0.6], [0.2, 0.8], [1.0, 0.0], [0.55, 0.45]],
        [[0.5, 0.3, 0.2], [0.1, 0.1, 0.8], [0.3, 0.6, 0.1], [0.0, 0.95, 0.05]],
    ):
        r = np.array(rows)
        right, least = 1 - r.max(axis=1).mean(), r.min(axis=1).mean()
        mistakes = {
            "That is the share that is labelled rightly.": 1 - right,
            "That is the expected number. Give the share.": right * len(r),
            "Each observation is a row: take the maximum along axis 1.": 1 - r.max(axis=0).mean(),
            "Every component but the likeliest is an error, not just the least likely.": least,
        }
        compare(answer(r), right, f"For the memberships {rows}", mistakes)
