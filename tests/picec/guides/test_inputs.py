import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import canny

from picec.data.samples import sample_photos, sample_square
from picec.guides.colors import color_map, fit_palette, flatten
from picec.guides.edges import edge_map
from picec.guides.inputs import example, known_batch, known_layers
from picec.guides.push_pull import smooth_fill
from picec.masks import Strokes


def unit(photo):
    return photo / np.float32(255)


def recoloured(photo, hole):
    return np.where(hole[..., None], np.uint8([255, 0, 255]), photo)


@pytest.mark.parametrize("name", sample_photos())
def test_edges_are_those_of_the_reference_canny(name):
    grey = cv2.cvtColor(unit(sample_square(name, 256)), cv2.COLOR_RGB2GRAY)
    hole = Strokes()(256, np.random.default_rng(len(name)))
    reference = canny(grey, sigma=2, low_threshold=0.1, high_threshold=0.2, mask=~hole)
    assert reference.any()
    assert (edge_map(grey, hole) != reference).sum() <= 0.002 * reference.sum()


def test_a_hole_in_a_flat_picture_has_no_outline(hole):
    assert not edge_map(np.full(hole.shape, 0.8, np.float32), hole).any()


def test_flat_regions_keep_their_colours_and_specks_vanish():
    bands = (
        np.uint8([[200, 30, 30], [20, 180, 40], [10, 10, 220]]).repeat(40, 0)[None].repeat(60, 0)
    )
    specked, nothing = bands.copy(), np.zeros(bands.shape[:2], bool)
    specked[20:26, 10:16] = 255
    flat = flatten(specked)
    np.testing.assert_array_equal(color_map(flat, fit_palette(flat, nothing)), bands)


def test_the_second_median_removes_lone_labels():
    flat = np.full((9, 9, 3), 120, np.uint8)
    flat[4, 4] = 135
    assert not color_map(flat, np.float32([[0] * 3, [255] * 3, [255, 0, 0]])).any()


def test_the_palette_is_as_good_as_k_means_on_all_pixels(photo):
    nothing = np.zeros(photo.shape[:2], bool)
    flat = flatten(photo)
    pixels = flat.reshape(-1, 3).astype(np.float32)
    best = cv2.kmeans(pixels, 3, None, (3, 100, 0.01), 10, cv2.KMEANS_PP_CENTERS)[0]
    distances = np.square(pixels[:, None] - fit_palette(flat, nothing)).sum(axis=-1)
    assert distances.min(axis=1).sum() < 1.03 * best


def test_inputs_ignore_what_the_hole_hides(photo, hole):
    first, second = (known_layers(unit(p), hole) for p in (photo, recoloured(photo, hole)))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert not first.edges[:, hole.copy()].any()


def test_training_sees_the_same_inputs_as_inference(photo, hole):
    seen = example(unit(photo), hole).known
    torch.testing.assert_close(seen, known_layers(unit(photo), hole), rtol=0, atol=0)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_has_each_pictures_own_inputs(photo, hole, monkeypatch, threads):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    images, holes = (
        unit(np.stack([photo, photo[::-1], 255 - photo])),
        np.stack([hole, hole.T, hole]),
    )
    batch = known_batch(torch.tensor(images).movedim(3, 1), torch.tensor(holes)[:, None])
    for index, case in enumerate(zip(images, holes, strict=True)):
        torch.testing.assert_close([layer[index] for layer in batch], [*known_layers(*case)])


def test_the_papers_protocol_leaks(photo, hole):
    first, second = (
        example(unit(p), hole, leaking=True).known for p in (photo, recoloured(photo, hole))
    )
    assert not torch.equal(first.colors, second.colors)
    assert not torch.equal(first.edges, second.edges)


def test_colour_targets_share_the_inputs_palette(photo, hole):
    known, truth, mask = example(unit(recoloured(photo, hole)), hole)
    for channel in range(3):
        palette = known.colors[channel][~mask[0]].unique()
        assert len(palette) <= 3
        assert torch.isin(truth.colors[channel], palette).all()


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))
def test_a_smooth_fill_keeps_known_values_and_their_range(height, width, share, seed):
    random = torch.Generator().manual_seed(seed)
    image = torch.rand(1, 2, height, width, generator=random) + 3
    hole = torch.rand(1, 1, height, width, generator=random) < share
    hole[..., -1, -1] = False
    filled = smooth_fill(image.masked_fill(hole, torch.nan), hole)
    known = ~hole.expand_as(image)
    assert torch.equal(filled[known], image[known])
    assert image[known].min() - 1e-4 <= filled.min() <= filled.max() <= image[known].max() + 1e-4
