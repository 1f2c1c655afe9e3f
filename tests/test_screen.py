"""Screening many columns, in Python and on the command line."""

import io
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from support import assert_rate, ideal, seeds

import mixtest as mt
from mixtest import _cli
from mixtest._cli.screen import as_text
from mixtest._screening import screen as blocks

SHAPES = {
    "normal": stats.norm(),
    "lognormal": stats.lognorm(0.7),
    "reflected gamma": stats.pearson3(-1.2),
    "t": stats.t(3),
    "counts": stats.nbinom(8, 0.3),
}


def one_and_two(n):
    """Each shape alone, and beside a copy of itself."""
    table = {name: ideal(shape, n) for name, shape in SHAPES.items()}
    for name, shape in SHAPES.items():
        moved = ideal(shape, 2 * n // 5) + np.ceil(5 * shape.std())
        table[f"two {name}"] = np.r_[ideal(shape, 3 * n // 5), moved]
    return pd.DataFrame(table)


@pytest.mark.parametrize("n", [150, 3000])
def test_shape_is_no_discovery_and_a_second_group_is(n):
    found = mt.screen(one_and_two(n))
    assert list(found) == ["n", "k", "family", "pvalue", "qvalue", "error", "n_dropped"]
    assert found.k.tolist() == [1] * 5 + [2] * 5
    assert (found.qvalue[:5] > 0.2).all() and (found.qvalue[5:] < 1e-3).all()
    assert found.family[:2].tolist() == ["normal", "lognormal"]


def test_qvalues_are_benjamini_and_hochbergs_over_the_columns_that_were_tested():
    table = pd.DataFrame(np.random.default_rng(0).gamma(30, size=(60, 40))).assign(constant=1)
    found = mt.screen(table, family="normal", rng=0).dropna(subset="pvalue").sort_values("pvalue")
    ratios = found.pvalue.to_numpy() * 40 / np.arange(1, 41)
    assert found.qvalue.to_numpy() == pytest.approx(np.minimum.accumulate(ratios[::-1])[::-1])


def test_a_named_family_holds_its_level():
    x = np.random.default_rng(0).normal(size=(120, 2000))
    assert_rate(mt.screen(x, family="normal", rng=0).pvalue <= 0.05, 0.05, 4999)


@pytest.mark.parametrize("family", ["normal", "lognormal", "gamma"])
def test_a_named_family_gives_the_pvalues_of_its_test(family):
    table = np.random.default_rng(1).gamma(12, size=(80, 3))
    table[:, 2] = np.maximum(table[:, 2], 9)  # A pile-up at a limit needs its own bootstrap.
    alone = [mt.order_test(x, family=family, n_resamples=1999, rng=0).pvalue for x in table.T]
    # A bootstrap that stops early knows its p-value to about a seventh of itself.
    assert mt.screen(table, family=family, rng=0).pvalue.tolist() == pytest.approx(alone, rel=0.45)


def test_plain_columns_are_ranked_far_below_the_floor_of_a_simulation():
    table = {gap: ideal(mt.Mixture("normal", loc=[0, gap]), 200) for gap in (3.5, 4, 5)}
    p = mt.screen(table, family="normal", rng=0).pvalue.to_numpy()
    assert 1e-4 > p[0] > p[1] > p[2] > 0


def test_how_a_column_was_recorded_makes_no_group():
    z, every = ideal(stats.norm(), 200), np.arange(200)
    table = {
        "outlier": np.r_[z, 1e37],
        "zeros": np.r_[z + 10, np.zeros(80)],
        "floor": np.maximum(z, -0.5),
        "heaped": np.where(every % 2, 5 * np.round(1.6 * z + 10), np.round(8 * z + 50)),
        "coarse": np.round(z),
        "sparse counts": np.r_[np.zeros(197), 1, 2, 3],
        "far from 0": 1e12 + z,
    }
    found = mt.screen(table)
    assert (found.k == 1).all() and (found.pvalue > 0.05).all()


def test_a_bad_column_gets_its_reason_and_stops_nothing():
    x = one_and_two(100)["two normal"].to_numpy()
    table = pd.DataFrame(
        {
            "constant": 3.0,
            "finite": np.r_[x[1:], np.inf],
            "'n/a?'": [*map(str, x[1:]), "n/a?"],
            "Timestamp": pd.date_range("2020", periods=100),
            "5 values": np.r_[x[:5], [np.nan] * 95],
            "good": pd.array(np.r_[x[3:], [np.nan] * 3], "Float64"),
        }
    )
    found = mt.screen(table)
    assert all(name in reason for name, reason in found.error[:-1].items())
    assert found.qvalue[:-1].isna().all() and found.k[:-1].isna().all()
    assert found.loc["good", ["n", "n_dropped", "k"]].tolist() == [97, 3, 2]
    assert "positive" in mt.screen(table, family="lognormal").error["good"]


def test_groups_are_screened_alone_and_none_is_lost():
    wide = one_and_two(100)[["t", "two t", "normal"]]
    long = wide.melt(var_name="kind").sample(frac=1, random_state=0).replace("normal", None)
    found = mt.screen(long, by="kind")
    assert found.index.names == ["column", "kind"] and found.n.tolist() == [100] * 3
    assert found.pvalue.tolist() == pytest.approx(mt.screen(wide).pvalue.tolist())


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("genes.csv", {}, "read_table"),
        (np.empty((0, 3)), {}, "empty"),
        ({"a": [1, 2]}, {"by": "b"}, "by must name"),
        ({"a": [1, 2]}, {"by": "a"}, "no column to screen"),
        ({"a": [1, 2]}, {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments(table, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mt.screen(table, **options)


@settings(max_examples=8)
@given(seeds, st.sampled_from([1e-6, 2.54, 1e9]))
def test_units_gaps_and_neighbours_do_not_matter(seed, unit):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=130) + 5 * (rng.random(130) < 0.4)
    beside = {"x": unit * rng.permutation(np.r_[x, [np.nan] * 9]), "other": rng.normal(size=135)}
    alone, together = mt.screen({"x": x}).loc["x"], mt.screen(beside).loc["x"]
    assert np.log(together.pvalue) == pytest.approx(np.log(alone.pvalue), abs=0.3)


@settings(max_examples=10)
@given(seeds, st.sampled_from([None, "normal"]))
def test_every_odd_column_gets_a_pvalue_or_a_reason(seed, family):
    rng = np.random.default_rng(seed)
    z = rng.standard_cauchy(12) + 10 ** rng.uniform(-1, 3) * rng.integers(0, 3, 12)
    odd = [z.round(), np.maximum(z, np.median(z)), np.abs(z.round()) * (rng.random(12) < 0.2)]
    odd.append(special.expit(z).clip(1e-300, 1 - 1e-16))
    found = mt.screen(np.transpose([*odd, [0] * 9 + [1, 1, 40]]), family=family, rng=0)
    assert (found.pvalue.notna() != found.error.notna()).all()
    assert found.pvalue.notna().any()


def test_workers_give_the_same_table(monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 400)
    table, families = one_and_two(100), (None, "normal")
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        spread = [mt.screen(table, family=family, rng=0, n_jobs=2) for family in families]
    for found, family in zip(spread, families, strict=True):
        pd.testing.assert_frame_equal(found, mt.screen(table, family=family, rng=0))


def test_memory_grows_only_by_the_result(monkeypatch):
    """Every block is the same work, and a row of the result is smaller than a column's copy."""

    def peak(table):
        tracemalloc.start()
        mt.screen(table)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    monkeypatch.setattr(blocks, "BLOCK_VALUES", 40_000)
    block = np.random.default_rng(0).normal(size=(400, 100))
    small, large = np.tile(block, 3), np.tile(block, 11)
    mt.screen(block[:, :2])
    assert peak(large)[0] - peak(small)[0] < large.nbytes - small.nbytes


def test_the_command_writes_csv_and_keeps_an_existing_file(tmp_path, capsys):
    source, output = tmp_path / "genes.csv", tmp_path / "found.csv"
    table = one_and_two(100)[["normal", "two normal"]].set_axis(["=cmd()", "SEPT2"], axis=1)
    table.to_csv(source, index=False)
    assert _cli.main(["screen", str(source)]) == 0
    found = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="column")
    assert found.k.to_dict() == {"'=cmd()": 1, "'SEPT2": 2}

    table.T.rename_axis("gene").add_prefix("s").to_csv(source)
    by_rows = ["screen", str(source), "--rows", "--output", str(output)]
    assert _cli.main(by_rows) == 0
    pd.testing.assert_frame_equal(pd.read_csv(output, index_col="column"), found)
    assert _cli.main(by_rows) == 1 and "--force" in capsys.readouterr().err


def test_names_that_a_spreadsheet_would_change_are_marked_as_text():
    changed = [
        "=1+1",
        "+a",
        "-b",
        "@c",
        " =d",
        "MARCH1",
        "1-Dec",
        "007",
        "2310009E13",
        "TRUE",
        "'x",
    ]
    assert [as_text(name) for name in changed] == [f"'{name}" for name in changed]
    kept = ["TP53", "7SK", "bill length", "May", "e", 12]
    assert [as_text(name) for name in kept] == kept
