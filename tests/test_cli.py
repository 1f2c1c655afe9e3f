import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mixtest as mt
from mixtest import _cli as _cli
from mixtest._base import stored
from mixtest._cli import notebooks, select

ROOT = Path(__file__).parents[1]
CLEAN = ROOT / "tests" / "data" / "files" / "clean.csv"
SELECT = ["select", CLEAN, "--column", "length", "--resamples", "99"]
ABOUT_THE_FILE = {"file", "column", "columns"}


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            status = _cli.main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def command(*arguments):
    return [sys.executable, "-m", "mixtest", *map(str, arguments)]


def test_json_agrees_with_the_library_and_with_a_rerun(run):
    normal = [*SELECT, "--family", "normal", "--json"]
    status, out, err = run(*normal)
    record = json.loads(out, parse_constant=pytest.fail)
    expected = mt.select_order(
        mt.read_sample(CLEAN, "length"), family="normal", n_resamples=99, rng=0
    )
    assert (status, err) == (0, "")
    assert (record["k"], record["modes"], record["n"] + record["n_outliers"]) == (2, 2, 60)
    assert record["fit"]["loc"] == expected.fit.mixture.loc.tolist()
    errors = np.array(record["fit"]["standard_errors"]["loc"], float)
    np.testing.assert_array_equal(errors, expected.fit.standard_errors.loc)
    assert [test["pvalue"] for test in record["tests"]] == [test.pvalue for test in expected.tests]
    assert record["criteria"]["1"] == expected.criteria[1]
    saved = expected.to_dict(outliers=True)
    assert record.pop("settings").items() >= saved.pop("settings").items()
    assert record.items() >= saved.items() and set(record) - set(saved) == ABOUT_THE_FILE
    assert run(*normal)[1] == out


def test_the_first_line_names_the_file_and_the_column(run):
    assert run(*SELECT, "--k-max", 1)[1].splitlines()[0] == f"{CLEAN}, column 'length'"


def test_json_has_the_family_and_the_values_set_apart(run, tmp_path):
    x = [*np.random.default_rng(0).normal(10, 1, 200), *[0] * 40, 9999]
    np.savetxt(tmp_path / "a.txt", x)
    found = json.loads(run("select", tmp_path / "a.txt", "--family", "normal", "--json")[1])
    assert (found["family"], found["outliers"]) == ("normal", [9999])
    assert found["point_masses"] == {"0.0": 40}


@pytest.fixture
def call(run, monkeypatch, tmp_path):
    """The sample and the options with which the command calls the library."""

    def call(text, *arguments):
        calls = []

        def stop(sample, **options):
            calls.append((sample, options))
            raise KeyboardInterrupt

        monkeypatch.setattr(select, "select_order", stop)
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        assert run("select", tmp_path / "a.csv", *arguments) == (130, "", "")
        return calls[0]

    return call


INF = np.inf


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("x\n<0,5\n2,5\n≥ 100\n", [], {"lower": [-INF, 2.5, 100], "upper": [0.5, 2.5, INF]}),
        ("x,c\n1,TRUE\n2,FALSE\n", ["--censored", "c"], {"upper": [INF, 2]}),
        ("x,c\n1,0\n2,1\n<1,0\n", ["--censored", "c"], {"upper": [1, INF, 1]}),
        (
            "a,b,n\n,10,3\n10,20,9\n20,,4\n",
            ["--lower", "a", "--upper", "b", "--counts", "n"],
            {"lower": [-INF, 10, 20], "upper": [10, 20, INF], "counts": [3, 9, 4]},
        ),
        ("x,e\n5,0.5\n2,1\n", ["--errors", "e"], {"lower": [5, 2], "errors": [0.5, 1]}),
        ("x,n\n5,9\n2,4\n", ["--trials", "n"], {"trials": [9, 4]}),
        ("x,t\n5,9\n2,4\n", ["--exposure", "t"], {"exposure": [9, 4]}),
        ("x\n5\n<2\n", ["--resolution", 1], {"resolution": 1}),
        ("x\n5\n2\n", ["--truncation", "-1e3", "inf"], {"truncation": (-1000, INF)}),
        ("9\nx\n5\na\nb\n2\n", ["--header-row", 2, "--skip-rows", "4-5"], {"lower": [5, 2]}),
    ],
)
def test_columns_and_flags_reach_the_sample(call, text, arguments, expected):
    sample, options = call(text, *arguments)
    for name, values in expected.items():
        np.testing.assert_array_equal(getattr(sample, name), values)
    assert not {"family", "method"} & set(options)


def test_a_family_option_alone_means_normal(call):
    assert call("5\n2\n", "--equal-scale")[1]["family"] == mt.Normal(equal_scale=True)


def test_a_count_below_a_limit_is_not_the_limit(call):
    def mean(cell):
        sample = call(f"x\n{cell}\n4\n6\n5\n7\n")[0]
        return mt.fit(sample, 1, family="poisson").mixture.means[0]

    assert mean("<3") == pytest.approx(mean("<=2")) != mean("<=3")
    assert mean(">8") == pytest.approx(mean(">=9")) != mean(">=8")


def test_a_file_with_values_below_a_limit(run):
    file = CLEAN.with_name("below_limit.csv")
    found = json.loads(run("select", file, "--family", "normal", "--resamples", 99, "--json")[1])
    assert (found["n"], found["k"]) == (60, 2)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("start", [["-m", "mixtest"], ["bin/mixtest"], ["bin/other"]])
def test_an_interrupt_during_the_imports_is_quiet_only_in_the_command(tmp_path, start):
    (tmp_path / "numpy.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    (tmp_path / "bin").mkdir()
    for name in "mixtest", "other":
        (tmp_path / "bin" / name).write_text("from mixtest._cli import main")
    done = subprocess.run(
        [sys.executable, *start, "--help"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    if start == ["bin/other"]:
        assert b"KeyboardInterrupt" in done.stderr
    else:
        assert (done.returncode, done.stderr) == (130, b"")


def test_json_has_null_for_what_is_not_finite():
    assert stored.plain({1: np.array([np.nan, np.inf, 2])}) == {"1": [None, None, 2]}


def test_counts_stay_with_their_values(run, tmp_path):
    (tmp_path / "a.csv").write_text("boys;n\n0;10\n;7\n\n1;20\n2;10\n3;0\nTotal;47\n")
    options = ["--counts", "N", "--family", "binomial", "--trials", 4, "--k-max", 1, "--json"]
    status, out, err = run("select", tmp_path / "a.csv", "--nan-policy", "omit", *options)
    record = json.loads(out)
    assert (status, record["n"], record["n_dropped"]) == (0, 40, 7)
    assert record["fit"]["loc"] == pytest.approx([0.25])
    assert "Row 8: left out" in err


@pytest.mark.parametrize(
    ("options", "name", "value"),
    [
        (["--scale", 2], "scale", 2),
        (["--family", "cauchy", "--equal-scale"], "equal_scale", True),
        (["--family", "gamma", "--shape", 30], "shape", 30),
        (["--method", "divergence", "--beta", 0.5], "beta", 0.5),
    ],
)
def test_options_reach_the_model(run, options, name, value):
    """The settings echo the command line. The mixture and the test show what was used."""
    record = json.loads(run(*SELECT, "--k-max", 2, "--json", *options)[1])
    used = vars(mt.Mixture.from_dict(record).family) | record["tests"][0]["options"]
    assert record["settings"][name] == used[name] == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required"),
        (["select", "absent.csv"], "no file 'absent.csv'"),
        (["select", CLEAN], "'id', 'length'. Name one with --column."),
        ([*SELECT, "--column", "k_max=3"], "no column 'k_max=3'"),
        ([*SELECT, "--level", 5], "--level must be strictly between"),
        ([*SELECT, "--level", "high"], "--level"),
        ([*SELECT, "--level", 0.001], "With --resamples 99 no p-value can reach --level 0.001"),
        ([*SELECT, "--k-max", 0], "--k-max must be"),
        ([*SELECT, "--seed", -1], "--seed must be"),
        ([*SELECT, "--family", "binomial"], "Give it --trials"),
        ([*SELECT, "--trials", 4], "--trials does not apply to --family normal"),
        ([*SELECT, "--lower", "id"], "both --lower and --upper"),
        ([*SELECT, "--resolution", -1], "--resolution must be"),
        ([*SELECT, "--truncation", 5, 1], "--truncation must have"),
        ([*SELECT, "--truncation", "-inf", 15], "column 'length' must lie within"),
        ([*SELECT, "--censored", "id"], "Column 'id' holds '2' in row 3"),
        ([*SELECT, "--skip-rows", "5-2"], "2,62-65"),
        (["select", CLEAN, "--lower", "length", "--upper", "id"], "column 'length' must not"),
        (
            ["select", CLEAN, "--column", "id", "--trials", "length"],
            "column 'length' must be whole",
        ),
        ([*SELECT, "--family", "exponential", "--shape", 2], "--shape does not apply"),
        ([*SELECT, "--family", "poisson"], "row 2 holds 12.26"),
        ([*SELECT, "--scale", 1, "--equal-scale"], "not both"),
        ([*SELECT, "--alpha", 0.05], "level is --level"),
        ([*SELECT, "--counts", "length"], "both --column and --counts"),
        ([*SELECT, "--encoding", "elvish"], "--encoding elvish is unknown"),
        ([*SELECT, "--plot", "fit.docx"], ".png"),
        ([*SELECT, "--plot", "absent/fit.png"], "folder"),
        (["notebooks", CLEAN], "is a file"),
    ],
)
def test_mistakes_get_one_line(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2 if "--help" in err else 1, "")
    assert message in err and err.count("\n") == 1


def test_a_missing_value_is_named_by_its_row(run, tmp_path):
    (tmp_path / "a.csv").write_text("Title\n\nsite,mass\na,1\n\nb,\nc,3\n")
    err = run("select", tmp_path / "a.csv")[2]
    assert "column 'mass'" in err and "row 6" in err and "--nan-policy omit" in err


def test_plot_replaces_a_file_only_by_force_and_never_the_input(run, tmp_path):
    data, picture = tmp_path / "data.svg", tmp_path / "fit.png"
    data.write_text(text := CLEAN.read_text().replace("length", r"$\oops$"))
    picture.write_text("mine")
    arguments = ["select", data, "--column", r"$\oops$", "--k-max", 1, "--plot"]
    assert "--force" in run(*arguments, picture)[2] and picture.read_text() == "mine"
    assert "input file" in run(*arguments, data, "--force")[2] and data.read_text() == text
    assert run(*arguments, picture, "--force")[0] == 0
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_an_interrupt_is_quiet(run, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(select, "Columns", interrupt)
    assert run(*SELECT) == (130, "", "")


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command(*SELECT), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_standard_input_and_an_ascii_console():
    done = subprocess.run(
        command("select", "-", *SELECT[2:], "--family", "normal"),
        input=CLEAN.read_bytes(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"<= 0.01" in done.stdout


def test_help_and_version_need_neither_pandas_nor_matplotlib(run):
    code = "import sys, mixtest._cli; print({'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    assert run("--version") == (0, f"mixtest {mt.__version__}\n", "")
    assert "--nan-policy" in run("select", "--help")[1]


@pytest.mark.parametrize(("options", "source"), [([], ""), (["--solutions"], "solutions")])
def test_notebooks_are_written_and_work_is_kept(run, tmp_path, options, source):
    first, *others = sorted((ROOT / "notebooks" / source).glob("*.ipynb"))
    (tmp_path / first.name).write_text("my work")
    status, out, _ = run("notebooks", tmp_path, *options)
    assert status == 0 and f"Kept the existing {first.name}" in out
    assert (tmp_path / first.name).read_text() == "my work"
    assert others and all((tmp_path / p.name).read_bytes() == p.read_bytes() for p in others)


def test_notebooks_say_what_to_install(run, tmp_path, monkeypatch):
    monkeypatch.setattr(notebooks, "find_spec", lambda name: name == "jupyterlab")
    assert "pip install ipywidgets\n" in run("notebooks", tmp_path / "new" / "course")[1]
