"""Chapter 12's application: from a file, through menus of its own contents, to a saved result."""

import argparse
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd
import python_calamine as calamine

from .. import Fit, Normal, Selection, select_order
from .._base.drawing import plain
from .._base.messages import BadInput, InputError, Option
from .._cli.arguments import _rows
from .._files.read import load
from .._files.sample import Columns, FileWording
from .._files.source import content_of
from .._files.workbook import OLE, ZIP
from .._testing.methods import METHODS
from ._chooser import MAX_UPLOAD, Chooser
from ._explorer import Drawing, Explorer, canvas, panel, paragraph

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
ENCODINGS = ["utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "mac-roman", "shift-jis", "gb18030"]
#: For each argument that a menu of fixed entries sets, the value behind each entry.
MENUS: dict[str, Mapping[str, Any]] = {
    "family": FAMILIES,
    "method": {name: name for name in sorted(METHODS)},
    "nan_policy": {"stop and tell me": "raise", "drop them": "omit"},
    "decimal": {CHOOSE: None, "point": ".", "comma": ","},
}
#: The name of the control for each argument.
LABELS = {
    "sheet": "sheet",
    "column": "column",
    "counts": "frequencies",
    "nan_policy": "missing values",
    "family": "family",
    "method": "method",
    "decimal": "decimal mark",
    "encoding": "encoding",
    "header_row": "header row",
    "skip_rows": "rows to skip",
    "keep_rows": "rows to keep",
}
SOURCES = ("upload", "path")
READING = ("decimal", "encoding", "header_row", "skip_rows", "keep_rows")
#: What was said about one file is not held against the next.
FRESH: dict[str, Any] = dict.fromkeys(READING, "") | {"decimal": None, "nan_policy": "raise"}
FRESH |= dict.fromkeys(["sheet", "column", "counts"])


class WidgetWording(FileWording):
    """Names an option by its control in the upload widget, if one can set it."""

    def option(self, option: Option) -> str:
        if option == Option("equal_scale", True):
            option = Option("family", Normal(equal_scale=True))
        name, value = option.name, option.value
        if name not in LABELS or self.is_column(option):
            return super().option(option)
        is_box = name in READING and name not in MENUS
        control = f"the {LABELS[name]!r} {'box' if is_box else 'menu'}"
        if value is None or value is ...:
            return control
        if name in MENUS:
            entries = [label for label, entry in MENUS[name].items() if entry == value]
            return f"{entries[0]!r} in {control}" if entries else super().option(option)
        typed = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        return f"{typed!r} in {control}"

    def error(self, error: Exception) -> str:
        text = self(error)
        return text[:1].upper() + text[1:]


def picture(shown: Fit, in_qq: Fit, title: str, quantity: str) -> Any:
    """One fit over its histogram, beside the QQ plot of another or the same."""
    figure, (left, right) = canvas(2)
    shown.plot(left).set(title=plain(title), xlabel=plain(quantity))
    in_qq.plot_qq(right)
    return figure


class Upload(Explorer):
    """The analysis of a file. `selection` is the result that is shown, or None if there is none."""

    def __init__(self, example: Path, **settings: Any) -> None:
        self.selection: Selection | None = None
        self._example, self._adjusting = example, False
        self.save_button = widgets.Button(description="Save the result")
        self.save_button.on_click(lambda _: self._save_and_tell())
        self.saved = widgets.HTML()
        controls = _controls()
        self.controls = controls
        self._offer("column", [settings["column"]])
        for name, value in settings.items():
            controls[name].value = value
        super().__init__(self._analyse, slow=True, **controls)
        self.button.description = "Analyse again"
        self.box.children += (widgets.HBox([self.save_button, self.button]), self.saved)

    def save(self) -> Path:
        """Write the report, picture, result and memberships to a new folder, and return it."""
        if self.selection is None:
            raise ValueError("There is no result to save.")
        stem = re.sub(r"[^\w-]+", "_", Path(self._name).stem)[:60]
        for number in count(1):
            folder = Path(f"{stem}_result_{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
        record = self.selection.to_dict() | {"file": self._name, "columns": self._data.names}
        report = f"{self.sentence}\n\n{self.selection.describe()}\n"
        (folder / "report.txt").write_text(report, "utf-8")
        (folder / "result.json").write_text(json.dumps(record, indent=2), "utf-8")
        (folder / "fit.png").write_bytes(self.picture.value)
        chances = pd.DataFrame(self.selection.fit.membership, self._data.rows.rename("row"))
        chances.add_prefix("component ").to_csv(folder / "membership.csv")
        return folder.resolve()

    def _save_and_tell(self) -> None:
        try:
            self.saved.value = paragraph(f"Saved in {self.save()}")
        except (OSError, ValueError) as error:
            self.saved.value = paragraph(f"The result was not saved. {error}")

    def _panels(self) -> list[widgets.Widget]:
        rows = [
            ("upload", "path"),
            ("sheet", "column", "counts"),
            ("nan_policy", "family", "method"),
        ]
        return [panel(*(self.controls[name] for name in row)) for row in (*rows, READING)]

    def _work(self, change: Any = None) -> None:
        if self._adjusting:
            return
        if isinstance(change, Mapping) and change["owner"] in map(self.controls.get, SOURCES):
            is_upload = change["owner"] is self.controls["upload"]
            with self._quietly():
                for name in ("sheet", "column", "counts"):
                    self._offer(name, [])
                for name, value in (
                    FRESH | ({"path": ""} if is_upload else {"upload": ()})
                ).items():
                    self.controls[name].value = value
        super()._work()

    def _show(self, sentence: str, png: bytes = b"") -> None:
        self.selection = self.selection if png else None
        self.save_button.disabled, self.saved.value = not png, ""
        super()._show(sentence, png)

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Change controls without starting another analysis."""
        before, self._adjusting = self._adjusting, True
        try:
            yield
        finally:
            self._adjusting = before

    def _offer(self, name: str, entries: list[str]) -> str | None:
        """Fill a menu, and return its choice if that is still among the entries."""
        menu = self.controls[name]
        kept = menu.value if menu.value in entries else None
        with self._quietly():
            menu.options = [
                ("none" if name == "counts" else CHOOSE, None),
                *zip(entries, entries, strict=True),
            ]
            menu.value, menu.disabled = kept, not entries
        return kept

    def _analyse(self, upload: Any, path: str, **choices: Any) -> Drawing:
        path = path.strip().strip("\"'")
        self._name = upload[0]["name"] if upload else Path(path or self._example).name
        wording = WidgetWording()
        try:
            content = content_of(_uploaded(upload[0]) if upload else path or self._example)
            self._data = data = self._read(content, choices)
            wording = WidgetWording(data)
            options = {name: choices[name] for name in ("method", "nan_policy")}
            chosen = select_order(
                data.sample(), family=FAMILIES[choices["family"]], rng=0, **options
            )
        except (ValueError, TypeError, OSError) as error:
            return None, f"{self._name}: {wording.error(error)}"
        self.selection, column = chosen, data.names["column"]
        notes = (f"Note: {wording(note)}" for note in data.notes)
        lines = [f"{self._name}, column {column}", *notes, chosen._text(wording)]
        return picture(chosen.fit, chosen.fit, self._name[:45], column[:45]), "\n".join(lines)

    def _read(self, content: bytes, choices: dict[str, Any]) -> Columns:
        """The chosen columns. On the way, the menus learn the file's sheets and columns."""
        options = _reading(choices)
        try:
            table = load(io.BytesIO(content), {}, **options)[0]
        except BadInput:  # A question, as of which sheet, and not a damaged or oversized file.
            self._offer("sheet", _sheets(content))
            raise
        self._offer("sheet", _sheets(content))
        names = [name for j, name in enumerate(table.names) if table.holds_numbers(j)]
        wanted = {role: self._offer(role, names) for role in ("column", "counts")}
        return Columns(io.BytesIO(content), wanted, **options)


def _controls() -> dict[str, widgets.Widget]:
    def box(name: str, hint: str, kind: Any = widgets.Text, **options: Any) -> widgets.Widget:
        label = LABELS.get(name, name)
        return kind(description=label, placeholder=hint, continuous_update=False, **options)

    def menu(name: str, entries: Any, **options: Any) -> widgets.Widget:
        return widgets.Dropdown(options=entries, description=LABELS[name], **options)

    return {
        "upload": Chooser(),
        "path": box("or a path", "such as data/survey.csv, then Enter"),
        **{name: menu(name, {CHOOSE: None}) for name in ("sheet", "column", "counts")},
        "nan_policy": menu("nan_policy", MENUS["nan_policy"]),
        "family": menu("family", list(FAMILIES)),
        "method": menu("method", MENUS["method"], value="auto"),
        "decimal": menu("decimal", MENUS["decimal"]),
        "encoding": box("encoding", "such as cp1251", widgets.Combobox, options=ENCODINGS),
        "header_row": box("header_row", "counted from 1; 0 if none"),
        "skip_rows": box("skip_rows", "such as 2,62-65"),
        "keep_rows": box("keep_rows", "data that look like totals"),
    }


def _uploaded(file: Mapping[str, Any]) -> io.BytesIO:
    if file["size"] > MAX_UPLOAD:
        raise ValueError(
            f"At {file['size'] / 1e6:.1f} MB it is past the limit of {MAX_UPLOAD / 1e6:g} MB for "
            "this button. Drag it into JupyterLab's list of files, and type its name in the "
            "'or a path' box."
        )
    if file["content"] is None and file["size"]:
        raise ValueError(
            "The browser could not read it. Close it in other programs, and try again."
        )
    return io.BytesIO(file["content"] or b"")


def _reading(choices: dict[str, Any]) -> dict[str, Any]:
    """The reader's options, from what was picked and typed."""
    options = {name: choices[name] for name in ("sheet", "decimal")}
    typed = {name: choices[name].strip() for name in READING if name not in options}
    for name, text in typed.items():
        if text:
            try:
                options[name] = {"encoding": str, "header_row": int}.get(name, _rows)(text)
            except ValueError, argparse.ArgumentTypeError:
                form = "one row's number" if name == "header_row" else "rows, as in 2,62-65"
                raise InputError("rows", Option(name), f" takes {form}; got {text!r}.") from None
    return options


def _sheets(content: bytes) -> list[str]:
    is_workbook = content.startswith((ZIP, OLE))
    return calamine.load_workbook(io.BytesIO(content)).sheet_names if is_workbook else []
