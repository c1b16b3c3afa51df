import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.impute import KNNImputer

from lrtc.priors.table import complete_table, ensemble


def rms(errors):
    return np.sqrt(np.square(errors).mean())


def low_rank(rng, rows, columns, rank=2):
    return rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns))


def hourly(rng, rows=720, columns=6):
    slow = lfilter([0.2], [1, -0.98], rng.normal(size=(rows, 1 + columns)), axis=0)
    cycle = np.sin(2 * np.pi * np.arange(rows)[:, None] / 24 + rng.normal(size=columns))
    return cycle + slow[:, :1] + 0.3 * slow[:, 1:] + rng.normal(0, 0.1, cycle.shape)


def outages(rng, shape, length=30):
    missing = np.zeros(shape, bool)
    for column in missing.T:
        for start in rng.integers(shape[0], size=shape[0] // 200):
            column[start : start + length] = True
    return missing


@pytest.mark.parametrize("seed", range(3))
def test_rank_two_is_recovered_in_any_units(seed):
    rng = np.random.default_rng(seed)
    truth = low_rank(rng, 60, 6) * [1, 1e4, 1, 1e-6, 1, 1] + [0, 0, 1000, 0, 0, -5]
    missing = rng.random(truth.shape) < 0.1
    estimate, _ = complete_table(truth, missing)
    assert rms(((estimate - truth) / truth.std(axis=0))[missing]) < 0.003


def test_a_glitch_spoils_no_fill():
    rng = np.random.default_rng(0)
    truth = low_rank(rng, 100, 6)
    missing = rng.random(truth.shape) < 0.1
    truth[np.flatnonzero(~missing[:, 2])[5], 2] = 1e6
    estimate, _ = complete_table(truth, missing)
    assert np.abs(estimate - truth).max() < 0.01


def test_outages_are_filled_far_better_than_by_the_usual_tools():
    rng = np.random.default_rng(0)
    truth = hourly(rng)
    missing = outages(rng, truth.shape)
    table = np.where(missing, np.nan, truth)
    peers = pd.DataFrame(table).interpolate().bfill().to_numpy(), KNNImputer().fit_transform(table)
    estimate, deviation = complete_table(table, missing)
    assert rms((estimate - truth)[missing]) < 0.6 * min(rms((x - truth)[missing]) for x in peers)
    assert 0.85 < (np.abs(estimate - truth) < 2 * deviation)[missing].mean() < 0.995


def test_lost_rows_get_the_daily_cycle():
    truth = hourly(np.random.default_rng(1))
    missing = np.zeros(truth.shape, bool)
    missing[100:124] = missing[400:424] = True
    estimate, _ = complete_table(truth, missing)
    between_columns = (estimate - truth) - (estimate - truth).mean(axis=1, keepdims=True)
    assert rms(between_columns[missing]) < 0.3


def test_a_curved_relation_between_unordered_samples():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 500)
    truth = np.column_stack([x, x**2])
    missing = (rng.random((500, 1)) < 0.2) & [False, True]
    assert rms((complete_table(truth, missing)[0] - truth)[missing]) < 0.02


def test_the_deviation_tells_a_row_with_a_twin_column_from_one_without():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(600, 1)) + rng.normal(0, 0.05, (600, 2))
    missing = rng.random(truth.shape) < 0.3
    _, deviation = complete_table(truth, missing)
    both = missing.all(axis=1)
    assert np.median(deviation[both]) == pytest.approx(1, rel=0.3)
    assert np.median(deviation[missing & ~both[:, None]]) == pytest.approx(0.07, rel=0.3)


@pytest.mark.parametrize("shape", [(20, 400), (150, 40)])
def test_wide_tables(shape, monkeypatch):
    monkeypatch.setattr(ensemble, "MAX_COLUMNS", 24)
    rng = np.random.default_rng(0)
    truth = low_rank(rng, *shape) + rng.normal(0, 0.05, shape)
    missing = rng.random(shape) < 0.1
    assert rms((complete_table(truth, missing)[0] - truth)[missing]) < 0.12


def test_a_table_in_stretches_is_as_good_as_whole(monkeypatch):
    rng = np.random.default_rng(0)
    truth = hourly(rng, 12000, 3)
    missing = outages(rng, truth.shape, 12)
    whole = rms((complete_table(truth, missing)[0] - truth)[missing])
    monkeypatch.setattr(ensemble, "FITTED_ENTRIES", 6000)
    estimate, deviation = complete_table(truth, missing)
    assert rms((estimate - truth)[missing]) < 1.15 * whole
    assert (deviation[missing] > 0).all()


@given(st.integers(1, 40), st.integers(1, 6), st.integers(0, 999), st.sampled_from([None, 2, 7]))
def test_any_table_keeps_what_is_observed_and_ignores_what_is_not(rows, columns, seed, period):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, rng.integers(1, 9), (rows, columns)).cumsum(axis=seed % 2) * 1.0
    missing = rng.random(values.shape) < rng.random()
    estimate, deviation = complete_table(np.where(missing, np.inf, values), missing, period)
    assert np.isfinite(estimate).all()
    assert (np.isfinite(deviation) == ~missing.all(axis=0)).all()
    np.testing.assert_array_equal(estimate[~missing], values[~missing])
    assert not deviation[~missing].any()
    np.testing.assert_array_equal(estimate, complete_table(values, missing, period)[0])


def test_days_of_two_kinds_in_no_order_are_told_apart():
    rng = np.random.default_rng(0)
    shapes = rng.normal(size=(2, 24, 4))
    kinds = rng.integers(2, size=40)
    truth = shapes[kinds].reshape(-1, 4) + rng.normal(0, 0.3, (960, 4))
    missing = np.zeros(truth.shape, bool)
    missing[100:160, 0] = missing[600:660, 0] = True
    assert rms((complete_table(truth, missing, 24)[0] - truth)[missing]) < 0.4
