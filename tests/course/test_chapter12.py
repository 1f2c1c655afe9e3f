"""Chapter 12's check, and the upload widget on good, awkward and broken files."""

import datetime
import io
import re

import numpy as np
import pandas as pd
import pytest

from mixtest._base.messages import Option
from mixtest._families.base import NAMED
from mixtest.course import chapter12

VALUES = chapter12.LAKE.sample(150, rng=0).round(2)


def table(*header, values=VALUES):
    rows = (",".join([str(value)] * len(header)) for value in values)
    return "\n".join([",".join(header), *rows]).encode()


def upload(explorer, content, name="data.csv"):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    explorer.controls["upload"].value = [file | {"last_modified": datetime.datetime(2020, 1, 1)}]
    return explorer.sentence


@pytest.fixture
def explorer():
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


def test_example_gives_way_to_a_file_and_a_column(explorer):
    assert "built-in example" in explorer.sentence and "4 missing dropped" in explorer.sentence
    assert "Name one with the column box." in upload(explorer, table("a", "b"))
    assert not len(explorer.picture.value)
    explorer.controls["column"].value = " B "
    assert re.search(r"^2 \S+ components in 150 observations", explorer.sentence, re.MULTILINE)
    assert len(explorer.picture.value)


def test_the_family_is_chosen_until_one_is_named(explorer):
    skewed = np.random.default_rng(0).lognormal(0, 0.7, 300)
    assert "1 lognormal component in" in upload(explorer, table("a", values=skewed))
    explorer.controls["family"].value = "normal"
    assert "normal components in" in explorer.sentence and "lognormal" not in explorer.sentence


def test_the_menu_offers_every_family_that_needs_no_trials():
    assert NAMED.keys() - chapter12.FAMILIES.values() == {"binomial", "beta-binomial"}


@pytest.mark.parametrize("trouble", ["skew", "an outlier", "zeros", "a limit", "rounding"])
def test_no_trouble_passes_for_a_group(trouble):
    _, sentence = chapter12.trouble_widget().draw(trouble, 1.0, chapter12.CHOOSE)
    assert sentence.startswith("1 ")


def test_workbook(explorer):
    book = io.BytesIO()
    pd.DataFrame({"length": VALUES}).to_excel(book, index=False)
    assert "in 150 observations" in upload(explorer, book.getvalue(), "data.xlsx")


def test_values_below_a_limit_are_censored(explorer, monkeypatch):
    samples = []
    select_order = chapter12.select_order
    monkeypatch.setattr(
        chapter12,
        "select_order",
        lambda x, **options: samples.append(x) or select_order(x, **options),
    )
    cells = ["<18" if value < 18 else value for value in VALUES]
    assert "in 150 observations" in upload(explorer, table("a", values=cells))
    assert np.array_equal(np.isinf(samples[0].lower), VALUES < 18)
    assert np.array_equal(samples[0].upper, np.maximum(VALUES, 18))
    assert len(explorer.picture.value)


def test_missing_values(explorer):
    assert "1 missing dropped" in upload(explorer, table("a", values=[*VALUES[:9], "NA", *VALUES]))
    explorer.controls["missing"].value = "raise"
    assert "row 11" in explorer.sentence and "drop them" in explorer.sentence


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "mt.read_sample"),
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
    assert "read_sample" not in sentence


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (Option("column", "V1"), "'V1' in the column box"),
        (Option("family"), "the family menu"),
        (Option("family", "cauchy"), "'Cauchy' in the family menu"),
        (Option("equal_scale", True), "'normal, equal scales' in the family menu"),
        (Option("method", "alr"), "method='alr'"),
        (Option("k_max", 3), "k_max=3"),
    ],
)
def test_options_are_named_by_the_controls_that_can_set_them(option, words):
    assert chapter12.WidgetWording().option(option) == words


def test_an_unforeseen_failure_gives_a_sentence(explorer, monkeypatch):
    def exhausted(*args, **options):
        raise MemoryError

    monkeypatch.setattr(chapter12, "select_order", exhausted)
    assert "failed with MemoryError" in upload(explorer, table("a"))
