"""However a DataFrame holds the same cells, the answer is the same."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import pilot

COPY = pilot.Policy.parse(
    "actions A, B\ninput v\nrule * -> B when v > 3 soft 1\nrule B -> A when true\n"
)


def p_of(values):
    return COPY.run(pd.DataFrame({"v": values}))["p_B"].tolist()


NUMPY = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "g", ">f8", ">i4", "object"]
PANDAS = ["Int8", "UInt32", "Int64", "Float32", "Float64", "category", "Sparse[float]"]


@pytest.mark.parametrize("dtype", NUMPY + PANDAS)
def test_every_type_of_number(dtype):
    values = [0, 5, 2, 100, 3, 1]
    typed = np.array(values, dtype) if dtype[0] == ">" else pd.Series(values).astype(dtype)
    assert p_of(typed) == p_of(np.array(values, float))


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "object", "category", "string"])
def test_every_way_to_be_missing(dtype):
    cells = pd.Series([4, None, 2, 6, None, 5], dtype="Int64").astype(dtype)
    assert p_of(cells[::-1]) == p_of([5, np.nan, 6, 2, np.nan, 4]) != p_of([5, 4, 6, 2, 4, 4])


def test_booleans_are_one_and_zero():
    assert p_of([True, False, True]) == p_of([1.0, 0, 1])
    assert p_of(pd.array([True, None, False])) == p_of([1.0, np.nan, 0])


@pytest.mark.parametrize("dtype", ["category", "string", "object"])
def test_texts(drives, policy, dtype):
    typed = drives.astype({"road": dtype, "action": dtype, "trip": dtype})
    assert policy.evaluate(typed) == policy.evaluate(drives)


def test_clocks(drives):
    policy = pilot.Policy.parse(
        'actions A, B\nepisode "trip"\ntime "t" [ms]\n'
        "rule * -> B when dt > 100 [ms] soft 50 [ms]\nrule B -> A when true\n"
    )
    ms = (drives["t"] * 1000).round() + drives.index % 2 * 20
    expected = policy.run(drives.assign(t=ms))["p_B"]
    assert expected.nunique() > 10
    since = pd.to_timedelta(ms, unit="ms")
    dates = pd.Timestamp("2024-03-31 00:59:55") + since
    for clock in (
        since,
        dates,
        dates.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris"),
        dates.dt.to_period("ms"),
        dates.astype(object),
    ):
        assert np.allclose(policy.run(drives.assign(t=clock))["p_B"], expected, atol=1e-5)
    indexed = drives.assign(t=dates).set_index(["trip", "t"])
    assert np.allclose(policy.run(indexed)["p_B"], expected, atol=1e-5)


def test_a_length_of_time_is_in_the_declared_unit():
    policy = pilot.Policy.parse(
        "actions A, B\nstart A\ninput wait [min]\nrule A -> B when wait > 2\n"
    )
    waits = pd.DataFrame({"wait": pd.to_timedelta([100, None, 121], unit="s")})
    assert policy.run(waits)["action"].tolist() == ["A", "A", "B"]


def test_run_keeps_the_index_and_the_order_of_rows(drives, policy):
    expected = policy.run(drives)
    interleaved = drives.sort_values(["t", "trip"])
    pd.testing.assert_frame_equal(policy.run(interleaved), expected.loc[interleaved.index])
    for index in (
        pd.Index(["same"] * len(drives)),
        pd.MultiIndex.from_frame(drives[["road", "x"]]),
    ):
        pd.testing.assert_frame_equal(policy.run(drives.set_axis(index)), expected.set_axis(index))
    gapped = drives.drop(index=[20, 21, 400])
    with pytest.warns(pilot.Warning, match="2 short gaps"):
        assert policy.run(gapped).index.equals(gapped.index)


def test_several_frames(drives, policy):
    late, early = drives[450:], drives[:450]
    both = policy.run({"late": late, "early": early})
    assert both["episode"].iloc[0] == "late:4"
    assert both["p_ON"].sort_index().equals(policy.run(drives)["p_ON"])
    assert policy.run(part for part in (late, early))["p_ON"].equals(both["p_ON"])


def test_long_ids_stay_apart(drives, policy):
    assert len(policy.evaluate(drives.assign(trip=drives["trip"] + 2**60))["groups"]) == 6


def test_odd_headers_and_columns_that_nothing_reads(drives, policy):
    odd = drives.rename(columns={"x": " X "}).assign(lists=[[1]] * len(drives), z=1j)
    odd[7] = odd[("a", "b")] = None
    before = odd.copy()
    assert policy.run(pd.concat([odd, odd["z"]], axis=1)).equals(policy.run(drives))
    assert "input" in str(pilot.init(odd, label="action"))
    pd.testing.assert_frame_equal(odd, before)


def test_numbers_are_not_copied_before_the_engine_reads_them():
    rows = 200_000
    grid = np.ones((rows, 3), np.float32)
    for frame in (
        pd.DataFrame(grid, columns=["u", "v", "w"], copy=False),
        pd.DataFrame({"v": np.arange(rows)}),
        pd.DataFrame({"v": pd.array(np.arange(rows), "Int64")}),
    ):
        tracemalloc.start()
        COPY.check(frame)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < rows


def switching(rows=60):
    x = np.sin(np.arange(rows) / 3)
    return pd.DataFrame({"x": x, "a": np.where(np.arange(rows) // 7 % 2 == 0, "on", "off")})


def test_an_index_of_dates_needs_no_name_to_be_the_clock():
    frame = switching().set_axis(pd.date_range("2026-01-01", periods=60, freq="100ms"))
    assert 'time "time" [s]' in str(pilot.init(frame, label="a"))


def test_shuffled_rows_draw_a_warning():
    frame = switching().assign(time=np.arange(60) / 10).sample(frac=1, random_state=0)
    with pytest.warns(pilot.Warning, match="`time` is left out.*goes back"):
        pilot.init(frame, label="a")
