import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrtc
from lrtc.labelled.columns import is_measurement
from lrtc.labelled.timeline import Timeline, seconds
from picec import InputError


def readings(index, columns=2):
    values = np.random.default_rng(0).normal(size=(len(index), columns))
    values[3, 0] = np.nan
    return pd.DataFrame(values, index)


def hours(count, **options):
    return pd.date_range("2024-03-04", periods=count, freq="h", **options)


def test_only_the_gaps_of_measurements_change(solved):
    frame = pd.DataFrame(
        {
            "single": np.float32([1.5, np.nan, 3]),
            "count": pd.array([2**60 + 1, 5, None], "Int64"),
            "nullable": pd.array([None, 0.25, 1], "Float64"),
            "objects": pd.Series([1, None, 2.5], dtype=object),
            "whole": np.uint8([4, 9, 2]),
            "text": ["a", None, "7"],
            "flag": pd.array([True, None, False], "boolean"),
            "kind": pd.Categorical([1, None, 2]),
            "when": pd.to_datetime(["2024-01-01", None, "2024-01-03"]),
            "patient_id": [17, np.nan, 4],
            "empty": np.nan,
        }
    ).set_axis(pd.Index(["x", "x", "y"], name="site"))
    frame.attrs["source"] = "lab"
    before, expected = frame.copy(), frame.copy()
    for row, column in ((1, 0), (2, 1), (0, 2), (1, 3)):
        expected.iloc[row, column] = 7
    result = lrtc.complete(frame)
    pd.testing.assert_frame_equal(result.data, expected, check_exact=True)
    pd.testing.assert_frame_equal(frame, before)
    assert (result.data.attrs, result.filled) == (frame.attrs, 4)
    pd.testing.assert_frame_equal(result.uncertainty.iloc[:, 5:], frame.iloc[:, 5:])
    assert result.uncertainty["count"].tolist() == [0, 0, 0.5]


@pytest.mark.parametrize("name", [None, "id"])
def test_a_series(solved, name):
    series = pd.Series([1, np.nan, 3], [9, 8, 7], name=name)
    result = lrtc.complete(series)
    pd.testing.assert_series_equal(result.data, series.fillna(7))
    pd.testing.assert_series_equal(result.uncertainty, series.isna() / 2)


def test_masks_go_by_their_labels(solved):
    frame = pd.DataFrame({"a": [1, 2, 4], "note": "", "b": [4.0, 5, 9]}, index=list("xyz"))
    expected = frame.assign(b=[7.0, 5, 9])
    cells = np.zeros((3, 3), bool)
    cells[0, 2] = True
    for mask in (cells, cells[:, ::2], (frame[["b"]] == 4)[::-1]):
        pd.testing.assert_frame_equal(lrtc.complete(frame, mask).data, expected)
    assert lrtc.complete(frame, frame.a == 2).data.loc["y"].tolist() == [7, "", 7]
    with pytest.raises(InputError, match="index does not match"):
        lrtc.complete(frame, pd.Series(True, list("pqr")))


def test_dilating_a_table_spares_the_next_column(solved):
    assert (lrtc.complete(readings(hours(9)), dilate=1).data == 7).sum().tolist() == [3, 0]


@pytest.mark.parametrize(
    ("index", "period"),
    [
        (hours(100), 24),
        (hours(1000, tz="Europe/Berlin"), 24),
        (pd.date_range("2024", periods=400, freq="15min"), 96),
        (pd.date_range("2024", periods=40), 7),
        (pd.date_range("2024", periods=40).date, 7),
        (pd.bdate_range("2024", periods=60), 5),
        (pd.period_range("2000", periods=50, freq="M"), 12),
        (pd.date_range("2000", periods=20, freq="QE"), 4),
        (pd.date_range("2000", periods=20, freq="YS"), None),
        (hours(960)[hours(960).hour >= 6], 18),
        (pd.RangeIndex(50), None),
    ],
)
def test_the_index_gives_the_period_and_needs_no_further_rows(solved, index, period):
    lrtc.complete(readings(index))
    assert (solved[0].period, len(solved[0].values)) == (period, len(index))


def test_skipped_times_count_as_gaps_but_get_no_row(solved):
    frame = readings(hours(100)).drop(hours(100)[40:45])
    result = lrtc.complete(frame)
    assert np.flatnonzero(solved[0].missing[:, 1]).tolist() == [40, 41, 42, 43, 44]
    pd.testing.assert_frame_equal(result.data, frame.fillna(7))
    assert result.filled == 1


def test_every_arrangement_of_one_table_is_the_same_problem(solved):
    frame = readings(hours(60)).set_axis(["p", "q"], axis=1)
    long = frame.rename_axis("when").reset_index().melt("when")
    for table in (
        frame,
        frame[::-1],
        frame.sample(frac=1, random_state=0),
        frame.reset_index(),
        frame.T,
        long,
        long.set_index(["variable", "when"])["value"],
    ):
        assert lrtc.complete(table).data.equals(table.fillna(7))
        np.testing.assert_array_equal(solved[-1].values, frame)
        assert solved[-1].period == 24


@given(st.lists(st.integers(0, 10**9) | st.integers(0, 50), min_size=3, max_size=60))
def test_any_times_get_a_place_each_and_few_more(ticks):
    places = Timeline.of(seconds(pd.to_datetime(sorted(ticks), unit="s"))).places
    assert (np.diff(places) > 0).all()
    assert 0 <= places[0] < places[-1] <= 4 * len(ticks)


@pytest.mark.parametrize(
    ("name", "values", "measured"),
    [
        ("PatientID", [7, 3, 9], False),
        ("Unnamed: 0", [0, 1, 2], False),
        ("Year", [2001, 1999, 2004], False),
        ("time (s)", [0.1, 0.2, 0.3], False),
        ("whatever", [1, 2, np.nan, 4, 5, 6], False),
        ("reaction time", [0.4, 0.2, 0.3], True),
        ("humid", [70, 30, 90], True),
        ("NO", [7, 3, 9], True),
        ("index", [101.5, 99.2, 103.0], True),
        ("T", [21, 19, 22], True),
    ],
)
def test_identifiers_and_times_are_no_measurements(name, values, measured):
    assert is_measurement(name, np.array(values, float), first=True) == measured


def test_a_table_of_text_is_refused():
    with pytest.raises(InputError, match="held as text"):
        lrtc.complete(pd.DataFrame({"a": ["1", None], "b": ["2", "3"]}))


def test_plain_arrays_need_no_pandas():
    code = (
        "import sys, lrtc.completion; sys.exit('pandas' in sys.modules or 'xarray' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_hour_beside_a_date_leaves_one_series(solved):
    times = hours(24 * 60)
    frame = readings(times, 1).assign(date=times.normalize(), hour=times.hour)
    lrtc.complete(frame.reset_index(drop=True))
    assert solved[0].values.shape == (len(times), 1)
