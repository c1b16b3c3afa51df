import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import lrtc
from lrtc.algebra import t_product
from lrtc.demo import sample_video
from lrtc.settings import METHODS, Dap, Solver
from picec import Inpainter, InputError

methods = pytest.mark.parametrize("method", ["auto", "tnn", "dap", "inpaint"])


@pytest.fixture(scope="module")
def cube():
    data = sample_video(6)[40:88, 60:108] / 255
    missing = np.zeros(data.shape, bool)
    missing[10:18, 10:18] = missing[30:40, 20:30, ::2] = True
    return data, missing


@pytest.mark.parametrize(
    ("size", "rank", "bands", "rate"), [(30, 2, 10, 0.6), (40, 3, 7, 0.5), (60, 3, 30, 0.3)]
)
def test_tnn_recovers_a_tensor_of_low_tubal_rank(size, rank, bands, rate):
    torch.manual_seed(0)
    truth = t_product(torch.randn(size, rank, bands), torch.randn(rank, size, bands))
    missing = torch.rand(truth.shape) > rate
    result = lrtc.complete(truth.masked_fill(missing, torch.nan), method="tnn")
    assert result.converged
    assert (result.data - truth).norm() / truth.norm() < 1e-4


@pytest.mark.parametrize("method", ["auto", "dap"])
def test_holes_and_scattered_entries_in_one_tensor(cube, method):
    data, holes = cube
    missing = holes | (np.random.default_rng(0).random(data.shape) < 0.7)
    ours, tnn = (np.abs(lrtc.complete(data, missing, m).data - data) for m in (method, "tnn"))
    assert ours[missing & ~holes].mean() < 0.8 * tnn[missing & ~holes].mean()
    assert ours[holes].mean() < 1.1 * tnn[holes].mean()


@pytest.mark.parametrize("shape", [(100, 3, 2), (33, 47, 3), (5, 10, 60), (40, 50), (20, 24, 3, 5)])
def test_odd_shapes_with_long_runs_of_nan(shape):
    axes = np.meshgrid(*(np.linspace(0, 1, side) for side in shape), indexing="ij")
    truth = np.sin(3 * axes[0] + 1) * np.cos(2 * axes[1]) + sum(axes[2:]) / 2
    data, rng = truth.copy(), np.random.default_rng(0)
    longest = np.moveaxis(data, np.argmax(shape), -1)
    for line in np.ndindex(longest.shape[:-1]):
        start = rng.integers(max(shape) * 3 // 4)
        longest[line][start : start + max(shape) // 4] = np.nan
    assert np.abs(lrtc.complete(data).data - truth)[np.isnan(data)].mean() < 0.04


def test_auto_recovers_data_that_is_low_rank_but_no_picture():
    rng = np.random.default_rng(0)
    truth = np.einsum("ir,jr,kr->ijk", *(rng.normal(size=(side, 2)) for side in (30, 30, 20)))
    result = lrtc.complete(np.where(rng.random(truth.shape) < 0.5, np.nan, truth)).data
    assert np.linalg.norm(result - truth) < 0.02 * np.linalg.norm(truth)


@pytest.mark.parametrize("method", ["auto", "dap", "inpaint"])
def test_a_function_plugs_in_as_the_prior(cube, method):
    data, missing = cube
    unit = (data - data[~missing].min()) / np.ptp(data[~missing])
    result = lrtc.complete(data, missing, method, prior=lambda estimate, gaps: unit).data
    assert np.abs(result - data)[missing].mean() < 0.01


def test_an_onnx_inpainter_plugs_in_as_the_prior(cube, onnx_blur):
    data, missing = cube
    result = lrtc.complete(data, missing, "inpaint", prior=onnx_blur()).data
    assert np.abs(result - data)[missing].mean() < 0.15
    assert not np.allclose(result, lrtc.complete(data, missing, "inpaint").data)


@methods
@settings(max_examples=12)
@given(
    st.lists(st.integers(1, 12), min_size=2, max_size=3),
    st.sampled_from(["u1", ">i2", "i8", "f2", "f4", "f8"]),
    st.integers(0, 99),
)
def test_observed_entries_stay_and_hidden_ones_do_not_matter(method, shape, dtype, seed):
    rng = np.random.default_rng(seed)
    data, missing = rng.integers(0, 100, shape).astype(dtype), rng.random(shape) < rng.random()
    missing.flat[0] = False
    other = data.copy()
    other[missing] = np.inf if data.dtype.kind == "f" else 255
    result = lrtc.complete(other, missing, method).data
    assert (result.shape, result.dtype) == (data.shape, data.dtype)
    assert np.isfinite(result).all()
    np.testing.assert_array_equal(result[~missing], data[~missing])
    np.testing.assert_array_equal(result, lrtc.complete(data, missing, method).data)


def test_every_way_to_mark_entries_agrees(cube):
    data, missing = cube
    expected = lrtc.complete(data, missing).data
    for marked in (np.where(missing, np.nan, data), np.ma.masked_array(data, missing)):
        np.testing.assert_array_equal(lrtc.complete(marked).data, expected)
    tensor = lrtc.complete(torch.tensor(data), torch.tensor(missing) * 255).data
    assert torch.equal(tensor, torch.tensor(expected))


@methods
def test_units_do_not_matter(cube, method):
    data, missing = cube
    expected = lrtc.complete(*cube, method).data
    for scale, offset in [(3000, 1e6), (1e-9, 0)] + [(-2, 1)] * (method in ("auto", "tnn")):
        scaled = lrtc.complete(data * scale + offset, missing, method).data
        np.testing.assert_allclose((scaled - offset) / scale, expected, atol=5e-3)


def test_inpaint_is_the_generator_band_by_band_or_in_colour(photo, hole):
    inpainter = Inpainter.load(device="cpu", texture=False)
    colour = lrtc.complete(photo, hole, "inpaint", device="cpu").data
    assert np.abs(colour - inpainter(photo, hole).astype(int))[hole].mean() < 1
    bands = lrtc.complete(photo[..., :2], hole, "inpaint", device="cpu").data
    assert np.abs(bands[..., 1] - inpainter(photo[..., 1], hole).astype(int))[hole].mean() < 2


@pytest.mark.parametrize("method", ["tnn", "inpaint"])
def test_an_empty_band_lies_between_its_neighbours(cube, method):
    data = cube[0].copy()
    data[..., [0, 3]] = np.nan
    result = lrtc.complete(data, method=method).data
    np.testing.assert_allclose(result[..., 3], data[..., [2, 4]].mean(axis=-1), atol=1e-6)
    np.testing.assert_allclose(result[..., 0], data[..., 1], atol=1e-6)


@pytest.mark.parametrize("where", [np.s_[20], np.s_[:, 31], np.s_[9, 40]])
def test_the_default_fills_an_empty_row_or_tube_from_its_neighbours(cube, where):
    data = cube[0].copy()
    data[where] = np.nan
    assert np.abs(lrtc.complete(data).data - cube[0])[where].mean() < 0.04


@methods
def test_with_nothing_missing_the_data_comes_back(cube, method):
    result = lrtc.complete(cube[0], method=method)
    np.testing.assert_array_equal(result.data, cube[0], strict=True)
    assert result.filled == 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("method", METHODS)
def test_a_gpu_agrees_with_the_cpu(cube, method):
    cpu, gpu = (lrtc.complete(*cube, method, device=name).data for name in ("cpu", "cuda"))
    assert np.abs(cpu - gpu)[cube[1]].mean() < 0.02


@methods
def test_constant_data_stays_constant(cube, method):
    assert not lrtc.complete(np.zeros_like(cube[0]), cube[1], method).data.any()


def test_a_solver_that_stops_early_says_so(cube, caplog):
    result = lrtc.complete(*cube, Dap(Solver(iterations=3)))
    assert (len(result.history), result.converged) == (3, False)
    assert "without converging" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.full((4, 4, 2), np.nan),), "every entry is missing"),
        (([[1, np.inf], [np.nan, 2]],), "infinite values"),
        ((np.zeros((4, 5, 2)), np.zeros((5, 4))), r"\(5, 4\), but the data needs \(4, 5, 2\)"),
        ((np.zeros(9),), "must be a matrix"),
        ((np.zeros((2, 2), complex),), "real numbers"),
        ((np.broadcast_to(0, (1000, 1000, 1000)),), "past the limit"),
        ((np.zeros((2, 2)), None, "magic"), "not magic"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        lrtc.complete(*arguments)
