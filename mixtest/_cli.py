"""The `mixtest` command."""

import argparse
import inspect
import io
import json
import math
import os
import sys
from collections.abc import Sequence
from dataclasses import MISSING, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from . import __version__
from ._base.messages import BadInput, Option
from ._families.base import NAMED, Family
from ._files.read import Columns, read_columns
from ._files.wording import FileWording
from ._selection.result import Selection
from ._selection.select import select_order
from ._testing.methods import METHODS

FAMILY_OPTIONS = (
    "scale",
    "equal_scale",
    "shape",
    "equal_shape",
    "df",
    "equal_df",
    "skewness",
    "equal_skewness",
    "trials",
)
METHOD_OPTIONS = ("alpha", "beta", "iterations")
#: The flag for each argument that the library's messages may name.
FLAGS = {"rng": "--seed", "n_resamples": "--resamples"} | {
    name: "--" + name.replace("_", "-")
    for name in (
        *("column", "counts", "decimal", "sheet", "encoding", "family", "method", "level"),
        *("k_min", "k_max", "nan_policy", *FAMILY_OPTIONS, *METHOD_OPTIONS),
    )
}


class FlagWording(FileWording):
    """Names an option as it is typed on the command line."""

    def option(self, option: Option) -> str:
        if option.name not in FLAGS:
            return super().option(option)
        flag, value = FLAGS[option.name], option.value
        if value is None or value is ... or value is True:
            return flag
        # Without quotes, a decimal mark or a name with spaces would blend into the sentence.
        bare = not isinstance(value, str) or value.replace("-", "").replace("_", "").isalnum()
        return f"{flag} {value if bare else repr(value)}"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {' '.join(message.split())} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = _parser().parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Or Python would complain as it flushes the stream on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        message = FlagWording()(error) or "There is not enough memory. Use a smaller file."
        if isinstance(error, OSError) and error.filename:
            message = f"{error.strerror}: {str(error.filename)!r}."
        _say(f"mixtest: error: {' '.join(message.splitlines())}", sys.stderr)
        return 1
    return 0


def _parser() -> Parser:
    parser = Parser(prog="mixtest", description="How many components does this mixture have?")
    parser.add_argument("--version", action="version", version=f"mixtest {__version__}")
    commands = parser.add_subparsers(required=True, title="commands")

    about = "choose the number of components for a column of numbers"
    select = commands.add_parser("select", help=about, description=about.capitalize() + ".")
    select.set_defaults(run=_select)
    select.add_argument("file", metavar="FILE", help="CSV, TSV, text or xlsx; - for standard input")

    add = select.add_argument_group("reading").add_argument
    add("--column", metavar="NAME", help="the column of values, if several hold numbers")
    add("--counts", metavar="NAME", help="a column with the frequency of each value")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, if several could be meant")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", default="utf-8-sig", metavar="NAME", help="of a text file (default: UTF-8)")
    add(
        "--nan-policy",
        choices=["raise", "omit"],
        default="raise",
        help="stop at missing values (the default) or drop them",
    )

    add = select.add_argument_group("components").add_argument
    add("--family", type=str.lower, choices=sorted(NAMED), default="normal", help="default: normal")
    add("--scale", type=float, help="the known scale of every normal or Cauchy component")
    add("--equal-scale", action="store_const", const=True, help="estimate one scale for them all")
    add("--shape", type=float, help="the known shape of gamma components")
    add("--df", type=float, help="the known degrees of freedom of t components")
    add("--skewness", type=float, help="the known skewness of skew-normal components")
    for name in ("shape", "df", "skewness"):
        about = f"estimate one {name} for all components"
        add(f"--equal-{name}", action="store_const", const=True, help=about)
    add("--trials", type=int, help="the known number of trials of binomial components")

    def like(name: str, about: str, **options: Any) -> None:
        default = inspect.signature(select_order).parameters[name].default
        about += " (default: %(default)s)"
        add(FLAGS[name], dest=name, type=type(default), default=default, help=about, **options)

    add = select.add_argument_group("testing").add_argument
    like("method", "the test of k against k + 1", choices=sorted(METHODS))
    like("level", "the significance level of each test")
    like("k_min", "the least answer", metavar="K")
    like("k_max", "the greatest answer", metavar="K")
    like("n_resamples", "replicates for each p-value", metavar="N")
    add("--seed", type=int, default=0, help="of the simulation (default: 0, so a rerun agrees)")
    add("--alpha", type=float, help="the index of the alpha-divergence for --method divergence")
    add("--beta", type=float, help="the index of the beta-divergence for --method divergence")
    add("--iterations", type=int, metavar="N", help="EM steps for --method em")

    add = select.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as JSON")
    add("--plot", metavar="FILE", help="save a picture, such as fit.png, fit.pdf or fit.svg")
    add("--force", action="store_true", help="let --plot replace an existing file")

    about = "write out the notebooks of the course, keeping any that are already there"
    notebooks = commands.add_parser("notebooks", help=about, description=about.capitalize() + ".")
    notebooks.set_defaults(run=_notebooks)
    notebooks.add_argument("folder", metavar="DIR", help="created if it does not exist")
    notebooks.add_argument("--solutions", action="store_true", help="write the solved notebooks")
    return parser


def _say(text: str, stream: Any = None) -> None:
    """Print, in plain signs if the console has no others."""
    stream = stream or sys.stdout
    try:
        text.encode(stream.encoding or "utf-8")
    except UnicodeError:
        plain = {"≤": "<=", "≥": ">=", "−": "-", "±": "+/-", "α": "alpha", "β": "beta", "²": "^2"}
        text = text.translate(str.maketrans(plain | {"χ": "chi", "×": "x", "–": "-"}))
    print(text, file=stream)


def _given(options: argparse.Namespace, names: Sequence[str], kind: Any, owner: str) -> Any:
    """Those of the options `names` that were given, all of which `kind` must take."""
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    takes = {field.name: field for field in fields(kind) if field.init}
    for name in names:
        if name in given and name not in takes:
            hint = " The significance level is --level." * (name == "alpha")
            raise ValueError(f"{FLAGS[name]} does not apply to {owner}.{hint}")
        if name in takes and name not in given and takes[name].default is MISSING:
            raise ValueError(f"{owner} needs {FLAGS[name]}.")
    return given


def _select(options: argparse.Namespace) -> None:
    if options.scale is not None and options.equal_scale:
        raise ValueError("Give --scale (known) or --equal-scale (estimated), not both.")
    if options.seed < 0:
        raise ValueError(f"--seed must be 0 or more; got {options.seed}.")
    kind = NAMED[options.family]
    family = kind(**_given(options, FAMILY_OPTIONS, kind, f"--family {options.family}"))
    extra = _given(options, METHOD_OPTIONS, METHODS[options.method], f"--method {options.method}")
    picture = None if options.plot is None else _picture_path(options)
    data = read_columns(
        sys.stdin.buffer if options.file == "-" else options.file,
        options.column,
        options.counts,
        decimal=options.decimal,
        sheet=options.sheet,
        encoding=options.encoding,
    )
    wording = FlagWording(data)
    for note in data.notes:
        _say(f"mixtest: warning: {wording(note)}", sys.stderr)
    names = ("method", "level", "k_min", "k_max", "n_resamples", "nan_policy")
    settings = {name: getattr(options, name) for name in names} | extra
    try:
        result = select_order(
            data.values, family=family, counts=data.counts, rng=options.seed, **settings
        )
    except BadInput as error:  # Worded here, where the column and its rows are known.
        raise ValueError(wording(error)) from None
    try:
        if picture:
            _draw(result, data.name, picture, options.force)
    finally:  # The answer is not lost with the picture.
        if options.json:
            record = _record(result, family, data, settings | {"seed": options.seed})
            print(json.dumps(_strict(record), indent=2, allow_nan=False))
        else:
            _say(result._text(wording))


def _picture_path(options: argparse.Namespace) -> Path:
    from matplotlib.backend_bases import FigureCanvasBase

    path = Path(options.plot).expanduser()
    source = Path(options.file).expanduser()
    if path.exists() and source.exists() and path.samefile(source):
        raise ValueError("--plot names the input file. Choose another name.")
    formats = sorted(set(FigureCanvasBase.get_supported_filetypes()) - {"pgf", "raw", "rgba"})
    if path.suffix[1:].lower() not in formats or path.is_dir():
        raise ValueError(f"--plot needs a file that ends in one of .{', .'.join(formats)}.")
    if os.path.lexists(path) and not options.force:
        raise ValueError(f"{str(path)!r} exists. Choose another name for --plot, or add --force.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(f"--plot needs a folder that can be written to; got {str(path.parent)!r}.")
    return path


def _draw(result: Selection, name: str, path: Path, force: bool) -> None:
    import matplotlib

    matplotlib.use("agg")
    import matplotlib.pyplot as plt

    from ._base.drawing import plain

    ax, image = result.plot(), io.BytesIO()
    ax.set_xlabel(plain(name or "x"))
    plt.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    plt.close()
    with path.open("wb" if force else "xb") as file:
        file.write(image.getvalue())


def _record(result: Selection, family: Family, data: Columns, settings: Any) -> dict[str, Any]:
    fit, parameters = result.fit, ("weights", *family.names)
    evidence = ("k", "method", "statistic", "pvalue", "calibration")
    known = {name: getattr(family, name) for name in FAMILY_OPTIONS if hasattr(family, name)}
    return {
        "version": __version__,
        "column": data.name,
        "settings": {"family": family.name, **known, **settings},
        "n": fit.n,
        "n_dropped": result.n_dropped,
        "k": result.k,
        "modes": result.modes,
        "fit": {
            **{name: getattr(fit.mixture, name) for name in parameters},
            "standard_errors": {name: getattr(fit.standard_errors, name) for name in parameters},
            **{name: getattr(fit, name) for name in ("loglik", "aic", "bic", "converged")},
        },
        "tests": [
            {name: getattr(test, name) for name in evidence} | {"rejected": test._rejected}
            for test in result.tests
        ],
        "criteria": result.criteria,
        "notes": list(map(FlagWording(data), [*data.notes, *result.notes])),
    }


def _strict(value: Any) -> Any:
    """Plain Python values, with None for the numbers that JSON lacks."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): _strict(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _notebooks(options: argparse.Namespace) -> None:
    package = Path(__file__).parent
    # A wheel holds the course inside the package, and a checkout beside it.
    home = package if (package / "notebooks").is_dir() else package.parent
    sources = sorted((home / "notebooks" / ("solutions" * options.solutions)).glob("*.ipynb"))
    if not sources:
        raise FileNotFoundError("This installation lacks the notebooks. Install mixtest again.")
    folder = Path(options.folder).expanduser()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{str(folder)!r} is a file. Name a folder for the notebooks.")
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for source in sources:
        try:
            with (folder / source.name).open("xb") as copy:
                copy.write(source.read_bytes())
        except FileExistsError:
            kept.append(source.name)
    written = len(sources) - len(kept)
    _say(f"Wrote {written} notebook{'s' * (written != 1)} to {folder}.")
    for name in kept:
        _say(f"Kept the existing {name}.")
    if kept:
        _say("For fresh copies, name another folder.")
    if lacking := [name for name in ("jupyterlab", "ipywidgets") if not find_spec(name)]:
        _say(
            "To run them you need the 'notebooks' extra. Add what is missing with:\n"
            f"  python -m pip install {' '.join(lacking)}"
        )
    _say(f'Open them with:\n  jupyter lab "{folder}"')
