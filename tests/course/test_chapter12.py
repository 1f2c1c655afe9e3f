"""Chapter 12's checks, and the upload widget on good, awkward and broken files."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import mixtest as mt
from mixtest._base.messages import Option
from mixtest._families.base import NAMED
from mixtest.course import _upload, chapter12

VALUES = mt.Mixture("normal", [0.6, 0.4], loc=[20, 28], scale=[2, 2.5]).sample(150, rng=0).round(2)


def table(*header, values=VALUES):
    rows = (",".join([str(value)] * len(header)) for value in values)
    return "\n".join([",".join(header), *rows]).encode()


def upload(explorer, content, name="data.csv"):
    explorer.controls["upload"]._receive(None, {"name": name, "size": len(content)}, [content])
    return explorer.sentence


def choose(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.sentence


def workbook(**sheets):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return book.getvalue()


@pytest.fixture(scope="module")
def explorer():
    """One for all the tests, since nothing may carry over from one file to the next."""
    return chapter12.upload_widget()


def test_right_answer():
    assert chapter12.check_error_rate(lambda r: np.mean([1 - max(row) for row in r])).correct


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (lambda r: r.max(axis=1).mean(), "rightly"),
        (lambda r: (1 - r.max(axis=1)).sum(), "share"),
        (lambda r: r.min(axis=1).mean(), "least likely"),
    ],
)
def test_wrong_error_rate(answer, advice):
    assert advice in chapter12.check_error_rate(answer).message


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (lambda r, y: y @ r / r.sum(axis=0), "nan"),
        (lambda r, y: np.nansum(r * y[:, None], axis=0) / np.nansum(r, axis=0), "denominator"),
        (lambda r, y: np.nanmean(r * y[:, None], axis=0), "total chance"),
    ],
)
def test_wrong_group_means(answer, advice):
    assert advice in chapter12.check_group_means(answer).message


def test_example_gives_way_to_a_file_and_its_own_columns():
    explorer, long = chapter12.upload_widget(), "b" * 60
    assert "penguins" in explorer.sentence and "2 missing dropped" in explorer.sentence
    assert "Name one with the 'column' menu." in upload(explorer, table("a", long))
    assert not len(explorer.picture.value) and explorer.selection is None
    assert explorer.controls["column"]._options_values == (None, "a", long)
    sentence = choose(explorer, column=long)
    assert re.search(r"^2 \S+ components in 150 observations", sentence, re.MULTILINE)
    assert len(explorer.picture.value)
    assert "data.csv, column other" in upload(explorer, table("other"))


def test_the_family_is_chosen_until_one_is_named(explorer):
    skewed = np.random.default_rng(0).lognormal(0, 0.7, 300)
    assert "1 lognormal component in" in upload(explorer, table("a", values=skewed))
    explorer.controls["family"].value = "normal"
    assert "normal components in" in explorer.sentence and "lognormal" not in explorer.sentence
    choose(explorer, family=chapter12.CHOOSE)


def test_the_menu_offers_every_family_that_needs_no_trials():
    assert NAMED.keys() - chapter12.FAMILIES.values() == {"binomial", "beta-binomial"}


@pytest.mark.parametrize("trouble", ["skew", "an outlier", "zeros", "a limit", "rounding"])
def test_no_trouble_passes_for_a_group(trouble):
    _, sentence = chapter12.trouble_widget().draw(trouble, 1.0, chapter12.CHOOSE)
    assert sentence.startswith("1 ")


def test_a_workbook_offers_its_sheets_and_each_sheet_its_columns(explorer):
    book = workbook(spring={"length": VALUES}, autumn={"mass": VALUES[:90]})
    assert "the 'sheet' menu" in upload(explorer, book, "data.xlsx")
    assert explorer.controls["sheet"]._options_values == (None, "spring", "autumn")
    assert "in 150 observations" in choose(explorer, sheet="spring", column="length")
    assert "column mass" in choose(explorer, sheet="autumn")


def test_blanks_in_a_workbook_stop_it_and_keep_their_rows(explorer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gappy = np.where(np.arange(150) % 10 == 3, np.nan, VALUES)
    assert "row 5 is missing" in upload(explorer, workbook(only={"length": gappy}), "../a b.xlsx")
    assert "15 missing dropped" in choose(explorer, nan_policy="omit")

    folder, second = explorer.save(), explorer.save()
    assert (folder, second) == (tmp_path / "a_b_result_1", tmp_path / "a_b_result_2")
    chances = pd.read_csv(folder / "membership.csv", index_col="row")
    assert chances.index[chances["component 0"].isna()].tolist() == list(range(5, 152, 10))
    stored = mt.Mixture.from_dict(json.loads((folder / "result.json").read_text()))
    assert np.allclose(stored.means, explorer.selection.fit.mixture.means)
    assert explorer.sentence in (folder / "report.txt").read_text("utf-8")
    assert (folder / "fit.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("content", "control", "value"),
    [
        (
            b"a\tb\n" + b"".join(b"x\t%s\n" % f"{v * 40:,.0f}".encode() for v in VALUES),
            "decimal",
            ".",
        ),
        (table("a", values=[*VALUES[:2], "many", *VALUES[2:]]), "skip_rows", "4"),
        (table("2021"), "header_row", "1"),
        (table("a").decode().encode("utf-16-le"), "encoding", "utf-16-le"),
    ],
    ids=["decimal", "skip_rows", "header_row", "encoding"],
)
def test_a_control_settles_what_the_reader_asks(explorer, content, control, value):
    assert repr(explorer.controls[control].description) in upload(explorer, content)
    assert "in 150 observations" in choose(explorer, **{control: value})


def test_a_mistyped_row_is_named(explorer):
    upload(explorer, b"a\n1\n")
    assert "The 'rows to skip' box takes rows" in choose(explorer, skip_rows="four")


def test_a_table_of_frequencies(explorer):
    values, counts = np.unique(VALUES.round(), return_counts=True)
    upload(explorer, pd.DataFrame({"x": values, "n": counts}).to_csv(index=False).encode())
    assert "in 150 observations" in choose(explorer, counts="n")


def test_a_large_file_goes_by_its_path(explorer, tmp_path):
    upload(explorer, table("a"))
    explorer.controls["upload"]._receive(None, {"name": "big.csv", "size": 11_000_000}, [])
    assert explorer.sentence.startswith("big.csv: At 11.0 MB") and explorer.save_button.disabled
    assert "There is no file" in choose(explorer, path=str(tmp_path / "lost.csv"))
    (tmp_path / "big.csv").write_bytes(table("b"))
    assert "big.csv, column b" in choose(explorer, path=str(tmp_path / "big.csv"))
    assert "data.csv, column a" in upload(explorer, table("a"))


def test_values_below_a_limit_are_censored(explorer, monkeypatch):
    samples = []
    select_order = _upload.select_order
    monkeypatch.setattr(
        _upload,
        "select_order",
        lambda x, **options: samples.append(x) or select_order(x, **options),
    )
    cells = ["<18" if value < 18 else value for value in VALUES]
    assert "in 150 observations" in upload(explorer, table("a", values=cells))
    assert np.array_equal(np.isinf(samples[0].lower), VALUES < 18)
    assert np.array_equal(samples[0].upper, np.maximum(VALUES, 18))
    assert len(explorer.picture.value)


def test_missing_values_stop_it_as_they_stop_the_command(explorer):
    sentence = upload(explorer, table("a", values=[*VALUES[:9], "NA", *VALUES]))
    assert "row 11" in sentence and "drop them" in sentence
    assert "1 missing dropped" in choose(explorer, nan_policy="omit")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "'encoding' box"),
        (b"PK\x03\x04 cut short", "xlsx"),
        (table("a", values=[1.5, 2.5, "many", *VALUES]), "row 4"),
        (table("a", values=[1.5, "inf", *VALUES]), "row 3"),
        (table("a", values=[7] * 20), "Column 'a' is constant"),
        (table("a", values=[1.5, 2.5, 4.5]), "Too few"),
    ],
    ids=["empty", "picture", "workbook", "word", "infinity", "constant", "short"],
)
def test_a_bad_file_gives_a_sentence(explorer, content, advice):
    sentence = upload(explorer, content)
    assert sentence.startswith("data.csv: ") and advice in sentence
    assert not len(explorer.picture.value)


def test_names_stay_text(explorer):
    name, column = r"<b>$\nosuch$.csv", r"<i>$\frac$ & co"
    assert f"{name}, column {column}" in upload(explorer, table(column), name)
    assert len(explorer.picture.value)  # As mathematics, neither name could be drawn.
    assert "<b>" not in explorer.caption.value and "<i>" not in explorer.caption.value


def test_a_name_that_looks_like_an_option_or_a_position_stays(explorer):
    sentence = upload(explorer, table("sheet=position 3", values=[1.5, "inf", *VALUES]))
    assert "Column 'sheet=position 3' must not hold infinity; row 3 holds" in sentence


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (Option("column", "V1"), "'V1' in the 'column' menu"),
        (Option("family"), "the 'family' menu"),
        (Option("family", "cauchy"), "'Cauchy' in the 'family' menu"),
        (Option("equal_scale", True), "'normal, equal scales' in the 'family' menu"),
        (Option("method", "alr"), "'alr' in the 'method' menu"),
        (Option("k_max", 3), "k_max=3"),
    ],
)
def test_options_are_named_by_the_controls_that_can_set_them(option, words):
    assert _upload.WidgetWording().option(option) == words


@pytest.mark.parametrize(
    ("error", "words"), [(MemoryError, "failed with MemoryError"), (KeyboardInterrupt, "Stopped")]
)
def test_a_failure_or_an_interruption_leaves_no_verdict(explorer, monkeypatch, error, words):
    def fail(*args, **options):
        raise error

    upload(explorer, table("a"))
    monkeypatch.setattr(_upload, "select_order", fail)
    assert words in upload(explorer, table("b"))
    assert explorer.selection is None and not len(explorer.picture.value)
