from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import lrtc
from lrtc.algebra import t_product
from lrtc.demo import sample_video
from lrtc.patterns import video_holes
from lrtc.settings import METHODS, Method, Solver
from picec import InputError

methods = pytest.mark.parametrize("method", ["tnn", "dap", "inpaint"])


@pytest.fixture(scope="module")
def cube():
    data = sample_video(6)[40:88, 60:108] / 255
    missing = np.zeros(data.shape, bool)
    missing[10:18, 10:18] = missing[30:40, 20:30, ::2] = True
    return data, missing


@pytest.mark.parametrize(("size", "rank", "bands", "rate"), [(30, 2, 10, 0.6), (40, 3, 7, 0.5)])
def test_tnn_recovers_a_tensor_of_low_tubal_rank(size, rank, bands, rate):
    torch.manual_seed(0)
    truth = t_product(torch.randn(size, rank, bands), torch.randn(rank, size, bands))
    missing = torch.rand(truth.shape) > rate
    result = lrtc.complete(truth.masked_fill(missing, torch.nan), method="tnn")
    assert result.converged
    assert (result.data - truth).norm() / truth.norm() < 1e-4


def test_dap_beats_either_prior_alone_and_itself_without_the_generator():
    video = sample_video(12)
    missing = video_holes(video.shape, np.random.default_rng(1))
    coupled, tnn, inpaint, switched_off = (
        cv2.PSNR(lrtc.complete(video, missing, method).data[missing], video[missing])
        for method in ("dap", "tnn", "inpaint", replace(METHODS["dap"], trust=0))
    )
    assert coupled > max(tnn, inpaint) + 1
    assert coupled > switched_off


def test_dap_converges_on_scattered_entries_and_beats_tnn():
    video = sample_video(12)[30:94, 50:114]
    missing = np.random.default_rng(0).random(video.shape) > 0.1
    dap, tnn = (lrtc.complete(video, missing, method) for method in ("dap", "tnn"))
    assert dap.converged
    assert cv2.PSNR(dap.data, video) > cv2.PSNR(tnn.data, video) + 1


@methods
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
    scaled = lrtc.complete(data * 3000 + 1e6, missing, method).data
    np.testing.assert_allclose((scaled - 1e6) / 3000, lrtc.complete(*cube, method).data, atol=2e-3)


def test_inpaint_is_the_generator_band_by_band_or_in_colour(inpainter, photo, hole):
    colour = lrtc.complete(photo, hole, "inpaint", device="cpu").data
    assert np.abs(colour - inpainter(photo, hole).astype(int))[hole].mean() < 1
    bands = lrtc.complete(photo[..., :2], hole, "inpaint", device="cpu").data
    assert np.abs(bands[..., 1] - inpainter(photo[..., 1], hole).astype(int))[hole].mean() < 2


@methods
def test_an_empty_band_lies_between_its_neighbours(cube, method):
    data = cube[0].copy()
    data[..., [0, 3]] = np.nan
    result = lrtc.complete(data, method=method).data
    np.testing.assert_allclose(result[..., 3], data[..., [2, 4]].mean(axis=-1), atol=1e-6)
    np.testing.assert_allclose(result[..., 0], data[..., 1], atol=1e-6)


def test_the_default_fills_an_empty_row_from_its_neighbours(cube):
    data = cube[0].copy()
    data[20] = np.nan
    assert np.abs(lrtc.complete(data).data - cube[0])[20].mean() < 0.04


@methods
def test_constant_data_stays_constant(cube, method):
    assert not lrtc.complete(np.zeros_like(cube[0]), cube[1], method).data.any()


def test_a_solver_that_stops_early_says_so(cube, caplog):
    result = lrtc.complete(*cube, Method(Solver(iterations=3), prior=False))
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
