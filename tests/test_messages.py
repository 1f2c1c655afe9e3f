"""Errors and notes carry data, and each interface words them without touching the user's text."""

import io
import json
import pickle

import numpy as np
import pytest

import mixtest as mt
from mixtest._base.messages import DATA, InputError, Message, Option, Position, Wording
from mixtest._base.report import Report
from mixtest._cli import main
from mixtest._cli.console import FlagWording
from mixtest._files.sample import Columns

NOTE = Message("stopped", "The search stopped at ", Option("k_max", 3), ".")
LOOKALIKES = ["position 3", "k_max=3", "level must be", "x has", "mt.Normal()", "not hold NaN"]


def read(content, column=None, **options):
    return Columns(io.BytesIO(content), {"column": column}, **options)


@pytest.mark.parametrize(
    ("call", "kind", "code", "index", "option"),
    [
        (lambda: mt.fit([1, 2, np.nan, 4], 1), ValueError, "missing", 2, "x"),
        (lambda: mt.fit([1, "two", 3], 1), TypeError, "type", 1, "x"),
        (lambda: mt.select_order([1, 2, 3], k_max=0), ValueError, "range", None, "k_max"),
        (lambda: read(b"a\n1\n", column=0), TypeError, "type", None, "column"),
        (lambda: read(b"a,b\n1,2\n3,4\n"), ValueError, "several-columns", None, "column"),
        (lambda: read(b"2020\n1.5\n2.5\n"), ValueError, "ambiguous-header", None, "header_row"),
        (lambda: read(b"1,5\n2,5\n"), ValueError, "ambiguous-decimal", None, "decimal"),
        (lambda: read(b"a\n1\n", sheet="b"), ValueError, "no-sheets", None, "sheet"),
        (lambda: read(b"\0\n1\n"), ValueError, "wrong-encoding", None, "encoding"),
    ],
)
def test_errors_carry_data_and_survive_pickling(call, kind, code, index, option):
    with pytest.raises(kind) as caught:
        call()
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert type(error) is caught.type and str(error) == str(caught.value)
        assert (error.code, error.index, error.option) == (code, index, option)
        assert error.message.parts == caught.value.message.parts


def test_a_note_is_a_string():
    assert isinstance(NOTE, str) and NOTE == "The search stopped at k_max=3."
    assert json.loads(json.dumps(NOTE)) == NOTE
    copy = pickle.loads(pickle.dumps(NOTE))
    assert (copy, copy.code, copy.parts) == (NOTE, "stopped", NOTE.parts)


def test_an_error_finds_its_data_in_a_message_within_it():
    error = InputError("outer", "Stopped: ", Message("inner", DATA, " fails at ", Position(1)))
    assert (error.code, error.index, error.option) == ("outer", 1, "x")
    assert str(error) == FlagWording()(error) == "Stopped: x fails at position 1"
    assert FlagWording(read(b"mass\n1\n\n2\n"))(error) == "Stopped: column 'mass' fails at row 4"


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (Option("k_max"), "--k-max"),
        (Option("column", ...), "--column"),
        (Option("n_resamples", 1), "--resamples 1"),
        (Option("alpha", 0), "--alpha 0"),
        (Option("equal_scale", True), "--equal-scale"),
        (Option("family", "t"), "--family t"),
        (Option("encoding", "utf-16"), "--encoding utf-16"),
        (Option("decimal", ","), "--decimal ','"),
        (Option("column", "body mass"), "--column 'body mass'"),
        (Option("skip_rows", [2, 62]), "--skip-rows 2,62"),
        (Option("calibration", "auto"), "calibration='auto'"),
    ],
)
def test_options_on_the_command_line(option, words):
    assert FlagWording().option(option) == words


def test_a_report_words_its_messages_and_nothing_else():
    class Example(Report):
        def _blocks(self):
            return ["Note: k_max=3", [["k_max=3"]], Message("note", "Note: ", NOTE)]

    text = "Note: k_max=3\n  k_max=3\nNote: The search stopped at {}."
    assert repr(Example()) == Example()._text(Wording()) == text.format("k_max=3")
    assert Example()._text(FlagWording()) == text.format("--k-max 3")


@pytest.mark.parametrize("name", LOOKALIKES)
@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("inf", "column {!r} must not hold infinity; row 3 holds inf."),
        ("many", "Column {!r} holds 'many' in row 3,"),
    ],
)
def test_a_name_is_never_rewritten(name, cell, words, tmp_path, capsys):
    (tmp_path / "a.csv").write_text(f"id,{name}\n1,1.5\n2,{cell}\n3,2.5\n4,3.5\n")
    assert main(["select", str(tmp_path / "a.csv"), "--column", name]) == 1
    assert words.format(name) in capsys.readouterr().err
