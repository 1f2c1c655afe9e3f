import csv
import gzip
import io
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import seeds

import mixtest as mt
from mixtest._base.messages import InputError
from mixtest._files import source

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parent / "data" / "files"
CLEAN = np.loadtxt(FILES / "clean.csv", delimiter=",", skiprows=1)[:, 1]
X = [12.26, -3.5, 17.0]
NAN = np.nan


def read(text, column=None, **options):
    return mt.read_sample(io.BytesIO(text.encode()), column, **options)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "semicolon_decimal_comma.csv",
        "tabs.tsv",
        "title_and_empty_rows.csv",
        "windows_bom.csv",
        "last_label_sd.csv",
        "notes_at_the_side.csv",
        "excel_cp1252.csv",
        "excel_unicode.txt",
        "units_row.csv",
        "r_row_names.txt",
        "zipped.csv.gz",
    ],
)
def test_saved_files_agree(name):
    assert_array_equal(mt.read_sample(FILES / name, "length"), CLEAN, strict=True)
    assert_array_equal(mt.read_table(FILES / name).rename(columns=str.lower)["length"], CLEAN)


@pytest.mark.parametrize(
    ("name", "column", "message"),
    [
        ("percent_beside_id.csv", None, "'id', 'length'"),
        ("percent_beside_id.csv", "length", "'12.26%' in row 2"),
        ("year_header.csv", None, "'2024'.*header_row=1"),
        ("below_limit.csv", "length", "'<12' in row 5, a censored value"),
    ],
)
def test_saved_files_that_are_refused(name, column, message):
    with pytest.raises(ValueError, match=message):
        mt.read_sample(FILES / name, column)


def test_saved_files_with_other_results():
    assert_array_equal(mt.read_sample(FILES / "small_counts.csv"), [1, 1, 2, 1, 1, 2, 8])
    assert_array_equal(mt.read_sample(FILES / "year_header.csv", header_row=1), CLEAN.round())
    with pytest.warns(UserWarning, match="Rows 62, 63, 64, 65: left out"):
        assert_array_equal(mt.read_sample(FILES / "summary_rows.csv"), CLEAN)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks_that_libreoffice_saved(kind):
    with pytest.warns(UserWarning, match="Rows 62, 63, 64, 65: left out"):
        assert_array_equal(mt.read_sample(FILES / f"libreoffice.{kind}"), CLEAN)


def test_a_table_keeps_its_text():
    text = "id;land;Größe;limit;;\n1;NA;1,5;<2;;\n2;SD;NA;3;;note\n"
    frame = mt.read_table(io.BytesIO(text.encode("cp1252")))
    assert list(frame) == ["id", "land", "Größe", "limit", "V6"]
    assert frame[["land", "limit"]].to_numpy().tolist() == [["NA", "<2"], ["SD", "3"]]
    assert_array_equal(frame["Größe"], [1.5, NAN])


def test_a_cell_in_doubt_spoils_only_its_column():
    with pytest.warns(UserWarning, match="'x' holds '1,234' in row 3.*decimal="):
        frame = mt.read_table(io.BytesIO(b"x\ty\n987\t5\n1,234\t6\n"))
    assert frame.to_dict("list") == {"x": ["987", "1,234"], "y": [5, 6]}


def test_a_wide_table():
    x = np.random.default_rng(0).normal(5, 2, (6, 5000)).round(2)
    frame = pd.DataFrame(x).add_prefix("expression_of_the_gene_")
    frame = frame.set_axis(["7SK", *frame.columns[1:]], axis=1).assign(last=[*"12345", "lost"])
    table = mt.read_table(io.BytesIO(frame.to_csv(index=False).encode()))
    assert list(table) == list(frame) and table["last"].tolist() == [*"12345", "lost"]
    assert_array_equal(table.iloc[:, :-1], x)


def test_a_table_of_words():
    assert mt.read_table(io.BytesIO(b"a;b\nc;since 1990\n")).shape == (1, 2)


def test_an_empty_cell_in_a_sheet_of_one_column_is_missing():
    rows = [["x"], [None], [1.5], [None], [2.5], ["#N/A"]]
    assert_array_equal(mt.read_sample(workbook(data=rows)), [NAN, 1.5, NAN, 2.5, NAN])


def test_a_far_cell_counts_towards_the_limit_only_if_it_is_filled():
    book = openpyxl.load_workbook(workbook(data=[["x"], [1.5], [2.5]]))
    book.active["XFD1048576"].number_format = "0.00"
    book.save(file := io.BytesIO())
    assert_array_equal(mt.read_sample(file), [1.5, 2.5])
    book.active["XFD1048576"] = "note"
    book.save(file := io.BytesIO())
    with pytest.raises(ValueError, match="limit"):  # So far out, it is the workbook engine's own.
        mt.read_sample(file)


def test_a_file_without_a_header_keeps_its_first_value():
    assert_array_equal(mt.read_sample(str(FILES / "no_header.txt")), CLEAN)


def test_a_word_is_named_with_its_row():
    lines = (FILES / "word_in_column.csv").read_text().splitlines()
    row, line = next((i, s) for i, s in enumerate(lines[1:], 2) if s[-1].isalpha())
    with pytest.raises(ValueError, match=f"'{line.split(',')[1]}' in row {row},"):
        mt.read_sample(FILES / "word_in_column.csv", "length")


@pytest.mark.parametrize("column", [None, " LENGTH "])
@pytest.mark.parametrize(
    "text",
    [
        "length\n12.26\n-3.5\n17",
        "length\r12.26\r-3.5\r17\r",
        "length\n12,26\n-3,5\n17\n",
        'length\n"12,26"\n"-3,5"\n"17,0"\n',
        "length\n +12.26 \n−3.5\u00a0\n1.7E+01\n",
        "length\n１２．２６\n－３．５\n１７\n",
        "site,length\n,mm\na,12.26\nb,-3.5\nc,17\n",
        "site,length\n,-\na,12.26\nb,-3.5\nc,17\n",
        "length,\n12.26,\n-3.5,\n17,\n",
        "length;\n12,26;\n-3,5;\n17;\n",
        "\tlength\n\t12.26\n\t-3.5\n\t17\n",
        "length\n$12.26\n-$3.50\n17 $\n",
        "# made in 2024\n# length\n12.26\n-3.5\n17\n# the end\n",
        "Survey of 2024, spring\n\nlength\n12,26\n-3,5\n17\n",
        "Survey 2024\nsite,length\na,12.26\n,\nb,-3.5\nc,17\n",
        "Year,2024\nBy,Ann\n\nsite,length\na,12.26\nb,-3.5\nc,17\n",
        "Survey,,\n,,\n,site,length\n,a,12.26\n,b,-3.5\n,c,17\n",
        "site,length\n,(mm)\na,12.26\nb,-3.5\nc,17\n",
        "sep=;\nsite;length\na, b;12,26\nb;-3,5\nc;17\n",
        'site , length\n"a, b" , "12.26"\n"two\nlines", -3.5\nc;d , 17\n',
        '"the\nsite",length\na,12.26\nb,-3.5\nc,17\n',
        "site|length\na|12.26\nb|-3.5\nc|17\n",
        "site\tlength\nBay 1\t12,26\nBay 2\t-3,5\nBay 3\t17\n",
        "site,length\nBay 1,12.26\nBay 2,-3.5\nBay 3,17\n",
        "A survey of shells\n site   length\n a   12.26\n b    -3.5 \n\n c  17\n",
        "site length\na 12,26\nb -3,5\nc 17\n",
        "date,length\n2024-01-01 10:00,12.26\n2024-01-02 10:00,-3.5\n2024-01-03 10:00,17\n",
        ",length\n0,12.26\n1,-3.5\n2,17.0\n",
        '"","length"\n"1",12.26\n"2",-3.5\n"3",17\n',
        '"length"\n"1" 12.26\n"2" -3.5\n"3" 17\n',
        '"site"\t"length"\n"1"\t"a"\t12.26\n"2"\t"b"\t-3.5\n"3"\t"c"\t17\n',
        "   length\n0   12.26\n1   -3.50\n2   17.00\n",
        "site,length\na,12.26\nMax,-3.5\nSummer,17\n",
    ],
)
def test_layouts_and_spellings(text, column):
    assert_array_equal(read(text, column), X)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("12,26\n-3,5\n17\n", {}, X),
        ("12,26\n3,05\n", {}, [12.26, 3.05]),
        ("12,26\n3,5\n", {"decimal": ","}, [12.26, 3.5]),
        ("12,26\n3,5\n", {"decimal": ".", "column": "v2"}, [26, 5]),
        ("a,b\n12,26\n3,5\n", {"column": "b"}, [26, 5]),
        ("1 12.26\n2 -3.5\n3 17\n", {"column": "V2"}, X),
        ("# id length\n1 12.26\n2 -3.5\n3 17\n", {"column": "length"}, X),
        ("s,x\na,\nb,NA\nc,2.5\n", {}, [NAN, NAN, 2.5]),
        ("0\n1.5\n2.5\n", {"column": "V1"}, [0, 1.5, 2.5]),
        ("s,x\na,1.5\nb,2.5\nJan van Eyck,\n", {}, [1.5, 2.5, NAN]),
        ("0\n12.26\n-3.5\n17.0\n", {"column": "0"}, X),
        ("id,2023,2024\n1,5,6\n2,7,8\n", {"column": "2024"}, [6, 8]),
        ("Length\nid,length\n1,5\n2,7\n", {"column": "length"}, [5, 7]),
        ("id,length 1\n1,5\n2,7\n", {"column": "length 1"}, [5, 7]),
        ("x,X\n1,5\n2,7\n", {"column": "X"}, [5, 7]),
        ("2024\n12\n17\n", {"header_row": 1}, [12, 17]),
        ("2024\n12\n17\n", {"header_row": 0}, [2024, 12, 17]),
        ("Body mass\n1 234\n987\n1 500\n", {}, [1234, 987, 1500]),
        ("date;x\n01.02.2024;5,5\n02.02.2024;6\n", {}, [5.5, 6]),
        ("Survey,\n,\na,1.5\nb,2\n", {}, [1.5, 2]),
        ("Survey\n\n1.5,2\n2.5,3\n", {"column": "V1"}, [1.5, 2.5]),
        ("Spring survey 2024\n\ns x\na 1.5\nb 2\n", {}, [1.5, 2]),
        ('Survey\n""\nx\n1.5\n2\n', {}, [1.5, 2]),
        ("x\n1 234\n2 345\n3 456\n", {"column": "x"}, [234, 345, 456]),
        ("s,x\nAnn,4\nBen,2\nCy,9\nDi,3\n", {}, [4, 2, 9, 3]),
        ("x\n1,234,567\n2,345\n", {}, [1234567, 2345]),
        ("2024\n2012\n1999\n", {}, [2024, 2012, 1999]),
        ("1,2,3\nx\n5\n7\n", {"header_row": 2}, [5, 7]),
        ("s,x\n,furlongs\na,1\nb,2,3\n\nc,4\n", {"skip_rows": [2, 4]}, [1, 4]),
        ("s,x\na,1\nb,2\nTotal,3\n", {"keep_rows": [4]}, [1, 2, 3]),
        ("x\n10\n10\n20\n10\n10\n20\n80\n", {}, [10, 10, 20, 10, 10, 20, 80]),
        ("x,,\n1,,\n5,,\n3,Mean,3\n2,SD,1.7\n", {}, [1, 5, 3, 2]),
        ('x\n1\n""\n2\n', {}, [1, NAN, 2]),
        ("x\n1.234\n2.500\n", {}, [1.234, 2.5]),
        ("s;x\na;1,234\nb;2,500\n", {}, [1.234, 2.5]),
        ("x\n1,234\n2,5\n", {}, [1.234, 2.5]),
        ("x\n1,234\n987\n", {"decimal": "."}, [1234, 987]),
        ("s;x\na;1.234\nb;987\n", {"decimal": ","}, [1234, 987]),
        ('s,x\na,"1,234.5"\nb,"2,000"\n', {}, [1234.5, 2000]),
        ("s;x\na;1.234,5\nb;2.000\n", {}, [1234.5, 2000]),
        ("x\n1 234,5\n2\u202f000\n17\n", {}, [1234.5, 2000, 17]),
        ("s;x\na;1'234.5\nb;17\n", {}, [1234.5, 17]),
        ("x\nNA\n1\nNaN\n2\n", {}, [NAN, 1, NAN, 2]),
        ("s,x\na,\nb,1\n,\nc, \nd,#N/A\ne,2\nf\n", {}, [NAN, 1, NAN, NAN, 2, NAN]),
        ("s,x\naverage,1\ngood,2\naverage,3\n", {}, [1, 2, 3]),
        ("i,x\n" + "1,\n" * 300 + "2,2.5\n", {"column": "x"}, [NAN] * 300 + [2.5]),
        ("x\n" + "1\n" * 300 + "2,5\n", {}, [1] * 300 + [2.5]),
        ("s;x\n" + "a;1\n" * 300 + "b;2.5\n", {}, [1] * 300 + [2.5]),
    ],
)
def test_values(text, options, expected):
    assert_array_equal(read(text, **options), expected)


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", None, "empty"),
        ("x\n", None, "No column of measurements"),
        ("a,b\nc,d\n", None, "No column of measurements"),
        ("a,b\n1,\n2,NA\n", "b", "holds no numbers"),
        ("id,x,s\n1,2.5,a\n2,3.5,b\n", None, "hold numbers: 'id', 'x'. Name one with column="),
        ("id,x\n1,2.5\n", "y", "no column 'y'. The columns are 'id', 'x'"),
        ("x,x\n1,2.5\n", "x", "2 columns are called"),
        ("1.5,2.5,3.5\n", None, "row of its own"),
        ("x\n1,234\n987\n", None, "'1,234' in row 2, which may mean 1234 or 1.234.*decimal="),
        ('s,x\na,"1,234"\nb,"2,500"\n', None, "'1,234' in row 2.*decimal="),
        ("s;x\na;1.234\nb;2.500\n", None, "'1.234' in row 2.*decimal="),
        ("x\n987\n1.234\n", None, "'1.234' in row 3.*decimal="),
        ("s;x\na;1,5\nb;1.234\n", None, "'1.234' in row 3.*decimal="),
        ("12,26\n3,5\n", None, "'12,26' may be one number or two.*decimal="),
        ("length, mm\n12,26\n3,05\n", "length", "one number or two"),
        ("s;x\na;1,5\nb;2.5\n", None, "'2.5' in row 3.*one mark"),
        ("id,x\n1,12,26\n2,3,5\n", "x", "row 2 do not match"),
        ("id,x\n" + "1,2.5\n" * 300 + "2,3,5\n", "x", "row 302 do not match"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "b", "row 3 do not match"),
        ("a b\n4 6\n1 2 3\n7 8\n9 9\n", "b", "row 3 do not match"),
        ("a b\n1 2 3\n4 6\n7 8\n9 9\n", "b", "row 2 do not match"),
        ('s,x\na,1\n"b,2\nc,3\n', "x", "row 3 is never closed"),
        ("x\ntall\n1\n2\n", "x", "'tall' in row 2"),
        ("s,x\na,tall\nb,1\nc,2\n", "x", "'tall' in row 2"),
        ("1\n2\ntall\n3\n", None, "'tall' in row 3"),
        ("1\n2\n3\ntall\n", None, "'tall' in row 4"),
        ("<0.5\n1\n2\n", None, "'<0.5' in row 1"),
        ("x\n12 cm\n13 cm\n", "x", "row 2 do not match"),
        ("x\n12\n13 cm\n14\n", "x", "'13 cm' in row 3"),
        ("x\nTRUE\nFALSE\n", "x", "'TRUE' in row 2"),
        ("s,x\na,1\nb,2\n\ns,x\nc,3\n", "x", "'x' in row 5"),
        ("s,x\na,1\nb,2\n\ns,x\nc,3\n", None, "'x' in row 5"),
        ("s,x\na,tall\nb,1\nc,2\n", None, "'tall' in row 2.*skip_rows="),
        ("0\n1.5\n2.5\n", None, "header_row=1 for the first, or header_row=0"),
        ("site,2020\na,5.5\nb,6.5\n", None, "'2020'. may be the header or data"),
        ("x\n1.5\n2\n3\n2\n2\n2\n12.5\n", None, "Row 8 .'12.5'. holds the sum"),
        ("x\n1\n2\n7\n3.33333333333333\n", None, "Row 5 .* holds the sum or the mean"),
        ("s,x\na,1\nb,2\nSubtotal,3\nc,4\n", None, "Row 4 .* may be a summary"),
        ("s,x\na,1\nb,2\nTotal,3\nc,4\nd,1\nTotal B,5\n", None, r"skip_rows=\[4, 7\]"),
        ("s,x\na,1\nb,2\nc,4\nTotal,30\n", None, r"skip_rows=\[5\].*keep_rows=\[5\]"),
        ("s,x\na,1\nb,5\nc,4\nMax,5\n", None, "Row 5 .* may be a summary"),
        ("s,x\na,1\nb,5\nMean,3\nCV,0.94\n", None, "Row 4 .* may be a summary"),
        ('s,x\na,1\n",2\n",3\nb,4\n', None, "row 3 spans lines"),
        ("id,x\n7,12 mg/dL\n3,13 mg/dL\n", None, "'id', 'x'"),
        ("no,x\n7,1.2 ± 0.1\n3,1.3 ± 0.2\n", None, "'no', 'x'"),
        ("no,x\n1,12:30\n2,11:45\n3,9:10\n", None, "among 'no', 'x'"),
        ("x\n12.26\n17.44\n10.49\n13.40\n3.61\n", None, "Row 5 .* holds the sum or the mean"),
        ("key,x\n5,12lb\n9,3lb\n", None, "hold numbers: 'key', 'x'"),
        ("Title\n\n2024\n12\n17\n", None, "header_row=3"),
        ("s,x\nmm,ND\nb,2.5\nc,3\n", "x", "'ND' in row 2"),
        ("s,x\nTotal,11\na,1.5\nb,2.5\nc,7\n", None, "Row 2 .* may be a summary"),
        ("s,x\na,1\nb,7\nMin,1\nMax,7\nIQR,3\n", None, r"skip_rows=\[4, 5\]"),
        ("s,x\na,1\nb,7\nMean,5\nSD,3\n", None, r"skip_rows=\[4, 5\]"),
        ("2024\n12\n17\n", None, "header_row=1"),
        ("id,2023,2024\n1,5,6\n2,7,8\n", None, "header_row=1"),
        ("s,x\n,furlongs\na,1\nb,2\n", "x", "'furlongs' in row 2.*skip_rows="),
        ("1.5 " * 60_000, None, "limit of .* 50,000 columns"),
        ("1.5 " * 600_000, None, "line is past the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(text, column, message):
    with pytest.raises(ValueError, match=message):
        read(text, column)


SUBTOTALS = "s,x\n" + "a,1\nb,2\nTotal,3\n" * 50 + "c,4\n"


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("Year,2024\ns,x\na,1\nb,2\n", "Row 1 .*header_row=", {"header_row": 2}, [1, 2]),
        ("a,\nb,1.5\nc,2.5\n", "Row 1 .*header_row=0", {"header_row": 0}, [NAN, 1.5, 2.5]),
        ("a,NA\nb,1.5\nc,2.5\n", "Row 1 .*header_row=0", {"header_row": 0}, [NAN, 1.5, 2.5]),
        (",0\n0,12.26\n1,-3.5\n2,17.0\n", "Row 1 .*header_row=1", {"header_row": 1}, X),
        ("Survey,\na,1.5\nb,2\n", "Row 1 .*skip_rows", {"skip_rows": [1]}, [1.5, 2]),
        ("My shells\nx\n1\n2\n", "'x' in row 2.*skip_rows", {"skip_rows": [2]}, [1, 2]),
        ("s,x\na,1\nb,9\nTotal,2\n", r"keep_rows=\[4\]", {"keep_rows": [4]}, [1, 9, 2]),
        ("x,note\n1,\n5,\n2,mean\n", r"keep_rows=\[4\]", {"keep_rows": [4]}, [1, 5, 2]),
        ("s;x\na;4,5\nb;7\nc;2\nSumme;13,5\n", r"skip_rows=\[5\]", {"skip_rows": [5]}, [4.5, 7, 2]),
        ("x,s\n1,a\n3,b\n2,c\n2,average\n", r"keep_rows=\[5\]", {"keep_rows": [5]}, [1, 3, 2, 2]),
        ("s,x\nA,10\nB,41\nC,25\nØ,25\n", "Row 5 .* mean", {"skip_rows": [5]}, [10, 41, 25]),
        (SUBTOTALS, r"\[4, 7, .* 151\]", {"skip_rows": range(4, 152, 3)}, [1, 2] * 50 + [4]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_doubt_is_an_error_that_an_option_settles(text, message, options, expected):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert_array_equal(read(text, **options), expected)


@pytest.mark.parametrize(
    "footer",
    ["Total,25.76", "\nSum:,25.76\nMean,8.59\nMax,17", "\nSource: the 2024 survey", "-----"],
)
def test_summaries_are_left_out_with_a_warning(footer):
    with pytest.warns(UserWarning, match=r"Rows? \d.* left out"):
        assert_array_equal(read(f"id,x\n1,12.26\n2,-3.5\n3,17\n{footer}\n", "x"), X)


@settings(max_examples=100)
@given(
    seeds,
    st.sampled_from(["Mittelwert", "Moyenne", "Среднее", "合計", "Ø", "Yhteensä:"]),
    st.sampled_from([["sum"], ["mean"], ["mean", "std", "max"], ["sum", "mean"]]),
    st.sampled_from([0, 1, 2]),
)
def test_a_rounded_summary_in_any_language_is_never_data(seed, label, statistics, digits):
    rng = np.random.default_rng(seed)
    x = pd.Series(rng.normal(10, 3, rng.choice([12, 60, 300])))
    # As a spreadsheet saves it: the statistics are those of the values before rounding.
    x = x if digits else x.round()
    foot = x.agg(statistics).round(rng.integers(digits + 1))
    names = [*rng.choice(["bay", "reef"], len(x)), label, *"AB"[: len(foot) - 1]]
    frame = pd.DataFrame({"site": names, "x": [*x.round(digits), *foot]})
    with pytest.raises(ValueError, match=rf"skip_rows=\[{len(x) + 2}\]"):
        read(frame.to_csv(index=False))


def test_counts_in_a_list_of_names_are_data():
    rng = np.random.default_rng(0)
    names = [f"{a}{b}son" for a in "BCDFGH" for b in "aeiou"]
    for x in rng.poisson(3, (20, len(names))):
        assert_array_equal(read(pd.DataFrame({"name": names, "x": x}).to_csv(index=False)), x)


def test_a_total_may_be_that_of_the_values_before_rounding():
    with pytest.warns(UserWarning, match="Row 5: left out"):
        assert_array_equal(read("s,x\na,1.1\nb,2.1\nc,4.1\nTotal,7.4\n"), [1.1, 2.1, 4.1])


@pytest.mark.parametrize(
    ("text", "message", "expected"),
    [
        ("s,x\na,1\nb,2\nSD,6\nMean,3\n", "Row 5: left out", [1, 2, 6]),
        ("s,x\n" + "a,1\nb,2\nc,3\n" * 7 + "Average,2\n", "Row 23: left out", [1, 2, 3] * 7),
        ("x,s\n1,a\n3,b\n4,Total\n", "Row 4: left out", [1, 3]),
        ("x\n1\n\n \t\n# a break\n2\n\n", r"Row 3 holds no value .3 such", [1, 2]),
    ],
)
def test_doubtful_rows_get_a_warning(text, message, expected):
    with pytest.warns(UserWarning, match=message):
        assert_array_equal(read(text), expected)


@settings(max_examples=200)
@given(
    name=st.text("aeLnéäößµ°€‰–²\u00a0", min_size=1, max_size=8),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_the_usual_encodings_need_no_option(name, encoding):
    file = io.BytesIO(f"site;size {name}\r\na;1,5\r\nb;2,5\r\n".encode(encoding))
    assert_array_equal(mt.read_sample(file, f"size {name}"), [1.5, 2.5])


@pytest.mark.parametrize("encoding", ["utf-32-be", "utf-16-le"])
def test_other_encodings_need_the_option(encoding):
    file = io.BytesIO("Länge\n1.5\n2.5\n".encode(encoding))
    with pytest.raises(ValueError, match="encoding="):
        mt.read_sample(file)
    assert_array_equal(mt.read_sample(file, "länge", encoding=encoding), [1.5, 2.5])


def test_workbook_with_a_title_and_numbers_as_text():
    rows = [["Survey"], [], [None, "id", " Length"], [None, 1, 1.234], [], [None, 2, "−3,5"]]
    rows += [[None, 3, None], [None, 4, "#DIV/0!"], [None, 5, 17], [None, "Total", 14.734]]
    with pytest.warns(UserWarning, match="Row 10: left out"):
        values = mt.read_sample(workbook(notes=[["Read me"]], empty=[], data=rows), "length")
    assert_array_equal(values, [1.234, -3.5, NAN, NAN, 17])


def test_several_sheets_need_a_choice():
    file = workbook(Spring=[["x"], [1], [2]], Autumn=[["x"], [3], [4]], Other=[["y"], [5], [6]])
    with pytest.raises(ValueError, match=r"'Spring', 'Autumn'\. Name one with sheet="):
        mt.read_sample(file, "x")
    with pytest.raises(ValueError, match="no sheet 'Winter'"):
        mt.read_sample(file, sheet="Winter")
    assert_array_equal(mt.read_sample(file, sheet="autumn"), [3, 4])
    assert_array_equal(mt.read_sample(file, "y"), [5, 6])


@pytest.mark.parametrize("cell", [True, pd.Timestamp("2024-03-01")])
def test_dates_and_truth_values_are_not_numbers(cell):
    with pytest.raises(ValueError, match="in row 3, which is not a number"):
        mt.read_sample(workbook(data=[["x"], [1], [cell], [2]]))


def test_the_content_tells_the_format(tmp_path):
    (tmp_path / "a.csv").write_bytes(workbook(data=[[1.5], [2.5]]).getvalue())
    (tmp_path / "a.xlsx").write_text("1.5\n2.5\n")
    for path in tmp_path.iterdir():
        with path.open("rb") as file:
            assert_array_equal(mt.read_sample(file), [1.5, 2.5])


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        (FILES / "absent.csv", {}, FileNotFoundError, "no file"),
        (FILES, {}, ValueError, "folder"),
        (b"1\n2\n", {}, TypeError, "BytesIO"),
        (io.StringIO("1\n2\n"), {}, TypeError, "'rb'"),
        (io.BytesIO(b"PK\x03\x04 cut short"), {}, ValueError, "not a readable xlsx"),
        (io.BytesIO(b"\xd0\xcf\x11\xe0"), {}, ValueError, "not a readable"),
        (workbook(data=[]), {}, ValueError, "No column of measurements"),
        (FILES / "clean.csv", {"column": 1}, TypeError, "column must be a name"),
        (FILES / "clean.csv", {"decimal": ";"}, ValueError, "decimal must be one of"),
        (FILES / "clean.csv", {"skip_rows": 2}, TypeError, "skip_rows must be a list"),
        (FILES / "clean.csv", {"keep_rows": [0]}, ValueError, "keep_rows must be from 1"),
        (FILES / "clean.csv", {"header_row": 99}, ValueError, "Row 99 is empty"),
        (io.BytesIO(gzip.compress(b"1\n2\n")[:-9]), {}, ValueError, "cut short"),
        (FILES / "clean.csv", {"sheet": "a"}, ValueError, "no sheets"),
        (FILES / "clean.csv", {"encoding": "elvish"}, ValueError, "unknown"),
    ],
)
def test_bad_arguments(source, options, error, message):
    with pytest.raises(error, match=message):
        mt.read_sample(source, **options)


def test_size_limits_as_shipped(tmp_path):
    with pytest.raises(ValueError, match="limit of 50,000,000 cells"):
        read("x;" * 1000 + "x\n" + "1;2\n" * 50_000)
    with (tmp_path / "a.csv").open("wb+") as file:
        file.truncate(200_000_001)
        with pytest.raises(ValueError, match="limit of 200 MB"):
            mt.read_sample(file)


def test_size_limits_hold_for_every_format(monkeypatch):
    book = workbook(data=[[1.5, 2]] * 2000)
    monkeypatch.setattr(source, "MAX_CELLS", 100)
    for file in FILES / "clean.csv", book:
        with pytest.raises(ValueError, match="limit of 100 cells"):
            mt.read_sample(file)
    monkeypatch.setattr(source, "MAX_BYTES", len(book.getvalue()) + 1)
    text = b"1\n" * source.MAX_BYTES
    for file in io.BytesIO(text), io.BytesIO(gzip.compress(text)), book:
        with pytest.raises(ValueError, match=r"limit of .* MB"):
            mt.read_sample(file)


@settings(max_examples=150)
@given(
    values=st.lists(st.floats(-(2.0**40), 2.0**40, width=32) | st.just(NAN), max_size=4),
    style=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", " ,", ",,", "|.", "xlsx"]),
    index=st.booleans(),
    title=st.sampled_from(["", "Survey 2024\n\n", "Shells, by Ann\n"]),
    quoting=st.sampled_from([0, 1, 2]),
)
def test_what_pandas_writes_comes_back(values, style, index, title, quoting):
    values = [*values, 0.25]
    frame, file = pd.DataFrame({"site": "bay", "length": values}), io.BytesIO()
    if style == "xlsx":
        frame.to_excel(file, index=index)
    else:
        options = {"sep": style[0], "decimal": style[1], "na_rep": "NA", "quoting": quoting}
        file.write((title + frame.to_csv(index=index, index_label="i", **options)).encode())
    assert_allclose(mt.read_sample(file, "length"), values, rtol=1e-12)


@settings(max_examples=300)
@given(st.text('01.,;\t \n\n"-xe#', max_size=30), st.sampled_from([None, "x"]))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_text_gives_numbers_or_a_message_of_our_own(text, column):
    try:
        values = read(text, column)
    except ValueError as error:
        assert type(error) in (ValueError, InputError)
        assert ". " in str(error) and str(error).endswith(".")
    else:
        assert values.dtype == float and values.ndim == 1 and len(values) <= text.count("\n") + 1


#: Separator, decimal mark, encoding, missing value, quoting and row names, as each program saves.
WRITERS = {
    "Excel CSV": (",", ".", "cp1252", "", csv.QUOTE_MINIMAL, None),
    "Excel CSV, German": (";", ",", "cp1252", "", csv.QUOTE_MINIMAL, None),
    "Excel CSV UTF-8": (",", ".", "utf-8-sig", "#N/A", csv.QUOTE_MINIMAL, None),
    "Excel Unicode text": ("\t", ",", "utf-16", "", csv.QUOTE_MINIMAL, None),
    "LibreOffice, German": (",", ",", "utf-8", "", csv.QUOTE_MINIMAL, None),
    "R write.csv": (",", ".", "utf-8", "NA", csv.QUOTE_NONNUMERIC, ""),
    "R write.csv2": (";", ",", "utf-8", "NA", csv.QUOTE_MINIMAL, ""),
    "R write.table": (" ", ".", "utf-8", "NA", csv.QUOTE_NONNUMERIC, False),
    "R write.table, tabs": ("\t", ".", "utf-8", "NA", csv.QUOTE_MINIMAL, False),
    "pandas": (",", ".", "utf-8", "", csv.QUOTE_MINIMAL, ""),
    "workbook": None,
}
LABELS = ["bay", "SD", "Max", "N", "Bay 2", "Größe", "a, b", "NA", "average", '5" net', "x;y", "mm"]


def random_file(rng):
    """A table as some program saves it, and the lengths in it."""
    n, digits = rng.choice([3, 8, 30, 250]), rng.choice([0, 1, 2, 3, 12])
    x = (rng.normal(rng.choice([0, 4]), 1, n) * rng.choice([1, 10, 1000])).round(digits)
    x[1:][rng.random(n - 1) < rng.choice([0, 0.2])] = NAN
    others = {"site": rng.choice(LABELS, n), "id": np.arange(n) + 1, "age": rng.integers(0, 9, n)}
    columns = {name: cells for name, cells in others.items() if rng.random() < 0.5} | {"length": x}
    frame = pd.DataFrame(columns)[rng.permutation(list(columns))]
    if frame.columns[0] == "site" and np.isfinite(x).sum() > 1 and rng.random() < 0.5:
        foot = (
            frame["length"].agg(["sum", "mean", "std", "max"][: rng.integers(1, 5)]).round(digits)
        )
        frame = pd.concat([frame, pd.DataFrame({"site": foot.index, "length": foot})])
    frame.index = [str(i + 1) for i in range(len(frame))]
    file, writer = io.BytesIO(), WRITERS[rng.choice(list(WRITERS))]
    if writer is None:
        frame.to_excel(file, index=False, startrow=rng.integers(3), startcol=rng.integers(3))
        return file, x
    separator, mark, encoding, missing, quoting, corner = writer
    text = frame.to_csv(
        sep=separator,
        decimal=mark,
        na_rep=missing,
        quoting=quoting,
        index=corner is not None,
        index_label=corner,
        float_format=rng.choice([None, "%.15g"]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    title = rng.choice(["", "", "Survey of 2024, spring\n\n"])
    return io.BytesIO((title + text).encode(encoding)), x


def reads_rightly(seed, column):
    """True for the right numbers and False for a refusal. Other numbers fail."""
    file, x = random_file(np.random.default_rng(seed))
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            values = mt.read_sample(file, column)
    except ValueError:
        return False
    # A sheet of one column cannot show that it ends with empty cells.
    lost = x[len(values) :] if file.getvalue().startswith(b"PK") else []
    assert np.isnan(lost).all()
    assert_allclose([*values, *lost], x, rtol=1e-14)
    return True


@settings(max_examples=200)
@given(seeds, st.sampled_from(["length", None]))
def test_a_random_table_gives_its_numbers_or_an_error(seed, column):
    reads_rightly(seed, column)


def test_few_random_tables_are_refused():
    assert np.mean([reads_rightly(seed, "length") for seed in range(100)]) >= 0.9
