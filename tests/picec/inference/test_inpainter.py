import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torch.nn.utils import parametrize

import picec
from picec import Inpainter, InputError
from picec.data.samples import sample_square
from picec.guides.inputs import Layers, known_layers
from picec.inference.canvas import Canvas
from picec.masks import Strokes
from picec.networks.model import GENERATORS, PicEC
from picec.networks.paper import Paper
from picec.networks.weights import save_model
from picec.utils.device import fast_dtype


@given(
    st.integers(5, 70),
    st.integers(5, 70),
    st.sampled_from([(), (1,), (2,), (3,), (4,)]),
    st.sampled_from(["u1", "u2", ">u2", "i2", "i8", "f2", "f4", "f8", "?"]),
    st.integers(0, 99),
)
def test_known_pixels_stay_and_hidden_ones_do_not_matter(height, width, channels, dtype, seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 200, (height, width, *channels)).astype(dtype)
    hole = rng.random((height, width)) < rng.random()
    hole[0, 0] = False
    other = image.copy()
    other[hole] = np.inf if image.dtype.kind == "f" else 255
    before = other.copy()

    result = picec.inpaint(other, hole)
    assert (result.shape, result.dtype) == (image.shape, image.dtype)
    np.testing.assert_array_equal(result[~hole], image[~hole])
    np.testing.assert_array_equal(result, picec.inpaint(image, hole))
    np.testing.assert_array_equal(other, before)
    assert image[~hole].min() <= result.min() <= result.max() <= image[~hole].max()


def test_the_shipped_model_beats_telea():
    rng, gains = np.random.default_rng(0), []
    for name in ("astronaut", "brick", "camera", "chelsea", "coffee", "rocket"):
        photo, hole = sample_square(name, 256), Strokes(width=(0.02, 0.08))(256, rng)
        fills = (
            picec.inpaint(photo, hole),
            cv2.inpaint(photo, hole.view("u1"), 3, cv2.INPAINT_TELEA),
        )
        ours, telea = (cv2.PSNR(fill[hole], photo[hole]) for fill in fills)
        gains.append(ours - telea)
    assert np.mean(gains) > 1


def test_every_kind_of_image_gives_the_same_pixels(inpainter, photo, hole):
    expected = inpainter(photo, hole)
    picture = inpainter(Image.fromarray(photo), Image.fromarray(hole))
    assert picture.mode == "RGB"
    np.testing.assert_array_equal(picture, expected)

    tensor, mask = torch.tensor(photo), torch.tensor(hole)
    np.testing.assert_array_equal(inpainter(tensor, mask), expected)
    first = inpainter(tensor.permute(2, 0, 1), mask[None])
    assert isinstance(first, torch.Tensor)
    np.testing.assert_array_equal(first.permute(1, 2, 0), expected)


def test_nan_and_masked_arrays_mark_holes(inpainter, photo, hole):
    image, where = photo / 255, np.repeat(hole[..., None], 3, axis=-1)
    expected = inpainter(image, hole)
    np.testing.assert_array_equal(inpainter(np.where(where, np.nan, image)), expected)
    masked = inpainter(np.ma.masked_array(image, where))
    assert not np.ma.is_masked(masked)
    np.testing.assert_array_equal(masked, expected)


def test_a_batch_matches_single_calls(inpainter, photo, hole):
    images = torch.tensor(np.stack([photo, photo[::-1]])).permute(0, 3, 1, 2) / 255
    holes = torch.tensor(np.stack([hole, hole.T]))
    singles = torch.stack([inpainter(*case) for case in zip(images, holes, strict=True)])
    for masks in (holes, holes[:, None]):
        torch.testing.assert_close(inpainter(images, masks), singles, atol=0.01, rtol=0)


def test_units_do_not_matter(inpainter, photo, hole):
    expected = inpainter(photo / 255, hole)
    for scale, offset in ((255, 0), (2, -1), (4095, 100)):
        result = (inpainter(photo / 255 * scale + offset, hole) - offset) / scale
        assert np.abs(result - expected)[hole].mean() < 0.01


def test_grey_stays_grey_and_opaque_stays_opaque(inpainter, photo, hole):
    grey = photo[..., 1]
    result = inpainter(np.dstack([grey, grey, grey, np.full_like(grey, 255)]), hole)
    assert (result[..., :3] == inpainter(grey, hole)[..., None]).all()
    assert (result[..., 3] == 255).all()


def test_an_empty_mask_changes_nothing(inpainter, photo, hole):
    np.testing.assert_array_equal(inpainter(photo, np.zeros_like(hole)), photo)


def test_maps_and_regions_come_with_the_same_result(inpainter, hole):
    photo, hole = sample_square("astronaut", 400), np.pad(hole, ((40, 232), (140, 132)))
    hole[350:354, 20:24] = True
    image, edges, colors = inpainter.with_maps(photo, hole)
    np.testing.assert_array_equal(image, inpainter(photo, hole))
    assert (edges.shape, colors.shape) == (hole.shape, photo.shape)
    assert set(np.unique(edges[~hole])) == {0, 1}
    assert (edges[hole] > 0.5).any()
    canvas = Canvas(photo, hole)
    for region in canvas.regions:
        for part, whole in zip(
            inpainter.fill_region(canvas, region), (image, edges, colors), strict=True
        ):
            np.testing.assert_array_equal(part[region.own], whole[region.window][region.own])


def test_one_pass_is_the_model_on_the_whole_picture_and_no_more(square):
    photo, hole = sample_square("coffee", 128) / np.float32(255), square(128, 96)
    inpainter = Inpainter.load(device="cpu", fast=False)
    known = Layers(*(layer[None] for layer in known_layers(photo, hole)))
    expected = inpainter.runner.model(known, torch.tensor(hole)[None, None]).image[0].movedim(0, 2)
    np.testing.assert_allclose(inpainter.one_pass(photo, hole), expected, atol=2e-3)


@pytest.mark.parametrize(("channels", "white"), [(3, 1), (1, 1), (1, 0.01)])
def test_tensors_get_the_networks_fill(inpainter, photo, hole, channels, white):
    holes = torch.tensor(np.stack([hole, hole.T]))[:, None]
    pictures = (torch.tensor(photo).movedim(2, 0)[:channels] / 255 * white).expand(2, -1, -1, -1)
    result = inpainter.fill_tensors(pictures.masked_fill(holes, torch.nan), holes)
    expected = inpainter.one_pass(pictures, holes)
    assert (result - expected).abs().max() < 0.03 * white


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros((64, 100)), "mask is 100x64 px but the image is 128x128 px"),
        (np.ones((128, 128)), "hides the whole image"),
        (np.zeros(128), "does not fit"),
        ("mask.png", "expected real numbers"),
    ],
)
def test_bad_masks_are_refused(inpainter, photo, mask, message):
    with pytest.raises(InputError, match=message):
        inpainter(photo, mask)


def test_large_pictures_and_deep_holes(blurrer):
    rows, columns = np.mgrid[:700, :1300]
    image = np.dstack([rows / 4, columns / 6, (rows + columns) / 9]).astype(np.uint8)
    hole = np.zeros(image.shape[:2], bool)
    hole[300:560, 400:700] = hole[-9:, -30:] = hole[100:110] = True

    result = blurrer(np.where(hole[..., None], np.uint8(255), image), hole)
    np.testing.assert_array_equal(result, blurrer(image, hole))
    np.testing.assert_array_equal(result[~hole], image[~hole])
    assert np.abs(result.astype(int) - image)[hole].mean() < 5


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_fast_path_matches_plain_float32(photo, hole, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    fast, plain = Inpainter.load(device=device), Inpainter.load(device="cpu", fast=False)
    levels = np.abs(fast(photo / 255, hole) - plain(photo / 255, hole))[hole] * 255
    assert levels.mean() < 0.5
    assert levels.max() < 6


def test_the_papers_model_is_folded_and_still_matches(tmp_path, photo, hole):
    torch.manual_seed(0)
    model = PicEC(Paper(width=16, blocks=2))
    model.trained = set(GENERATORS)
    save_model(model, tmp_path / "w.safetensors")
    fast, plain = (Inpainter.load(tmp_path / "w.safetensors", "cpu", fast=f) for f in (True, False))

    assert not any(map(parametrize.is_parametrized, fast.runner.model.modules()))
    kernel = fast.runner.model.completion.output.weight
    assert kernel.dtype == fast_dtype(kernel.device)
    assert kernel.is_contiguous(memory_format=torch.channels_last)
    assert np.abs(fast(photo / 255, hole) - plain(photo / 255, hole))[hole].mean() * 255 < 2
