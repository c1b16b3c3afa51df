from io import BytesIO

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from picec import InputError
from picec.io.mask_reading import as_hole, file_hole, picture_hole

FIRST, SECOND, CROSSING = np.zeros((3, 96, 96), bool)
FIRST[10:30, 20:70], SECOND[60:75, 30:50], CROSSING[5:50, 40:50] = True, True, True
BLACK, WHITE, RED, NAVY, CLEAR = (0, 0, 0), (255,) * 3, (255, 0, 0), (0, 0, 128), (0, 0, 0, 0)


def drawn(paper, first, second, place=SECOND):
    pixels = np.full((96, 96, len(paper)), paper, np.uint8)
    pixels[FIRST], pixels[place] = first, second
    return pixels


def saved(pixels, kind, **options):
    Image.fromarray(pixels).save(file := BytesIO(), kind, **options)
    return Image.open(file)


def disc(blur):
    hard = cv2.circle(np.zeros((384, 384), np.uint8), (190, 200), 90, 255, -1)
    small = cv2.resize(hard, (96, 96), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), blur) if blur else small


STROKES = [
    (WHITE, RED, RED),
    (WHITE, (255, 255, 0), BLACK),
    (BLACK, RED, NAVY),
    (BLACK, WHITE, (0, 90, 0)),
    (CLEAR, (*WHITE, 255), (*BLACK, 255)),
    (CLEAR, (*RED, 255), (*NAVY, 255)),
    (CLEAR, (*RED, 255), (*RED, 60)),
]


@pytest.mark.parametrize("place", [SECOND, CROSSING], ids=["apart", "crossing"])
@pytest.mark.parametrize("colors", STROKES, ids=str)
def test_every_stroke_counts(colors, place):
    pixels, both = drawn(*colors, place), FIRST | place
    np.testing.assert_array_equal(as_hole(Image.fromarray(pixels)), both)
    np.testing.assert_array_equal(picture_hole(pixels * np.uint16(257)), both)
    soft = [Image.fromarray(cv2.GaussianBlur(pixels, (3, 3), 0.6))]
    soft += [saved(pixels, "JPEG", quality=80)] if pixels.shape[2] == 3 else []
    for hole in map(as_hole, soft):
        assert hole[cv2.erode(both.view("u1"), None) > 0].all()
        assert not hole[cv2.dilate(both.view("u1"), None, iterations=2) == 0].any()


def test_strokes_on_white_are_the_hole_also_if_white_is_said_to_be_known():
    hole = picture_hole(drawn(WHITE, RED, NAVY), invert=True)
    np.testing.assert_array_equal(hole, FIRST | SECOND)


@pytest.mark.parametrize("white", [1, 255])
def test_a_clear_margin_does_not_make_black_a_stroke(white):
    pixels = drawn((*BLACK, 255), (white, white, white, 255), CLEAR)
    np.testing.assert_array_equal(picture_hole(pixels), FIRST)


def test_a_plot_of_a_mask_reads_by_brightness():
    purple, yellow = (68, 1, 84), (253, 231, 37)
    np.testing.assert_array_equal(picture_hole(drawn(purple, yellow, purple)), FIRST)
    with pytest.raises(InputError, match="several colours"):
        picture_hole(drawn(purple, yellow, (33, 145, 140)))


@pytest.mark.parametrize("blur", [0, 0.5, 2, 6])
def test_a_soft_brush_counts_out_to_half_its_strength(blur):
    grey = disc(blur)
    half, none = grey >= (int(grey.min()) + int(grey.max())) / 2, np.zeros_like(grey)
    for mask in (grey, grey / 255, grey * np.uint16(257), Image.fromarray(grey)):
        np.testing.assert_array_equal(as_hole(mask), half)
    for planes in ((grey, none, none), (none, none, none, grey)):
        assert (picture_hole(np.dstack(planes)) != half).mean() < 0.004


@pytest.mark.parametrize("quality", [40, 75, 95, 100])
def test_a_jpegs_noise_is_not_taken_for_classes(quality):
    for hole in (FIRST, disc(0) > 127):
        noisy = np.array(saved(hole * np.uint8(255), "JPEG", quality=quality))
        np.testing.assert_array_equal(as_hole(noisy), hole)


@given(st.integers(1, 254))
def test_a_rim_of_one_grey_is_anti_aliasing(grey):
    mask = FIRST * np.uint8(255)
    mask[30, 20:70] = grey
    np.testing.assert_array_equal(as_hole(mask), mask > 127)


CLASSES = [
    (0, 1, 2, 4),
    (0, 2, 4, 255),
    tuple(range(12)),
    (0, 128, 255),
    (0, 1, 254, 255),
    (-9999, 0, 1),
    (1, 21824, 22280, 23888),
    tuple(range(0, 200, 5)),
]


@pytest.mark.parametrize("codes", CLASSES, ids=str)
def test_class_codes_are_named_and_can_be_chosen(codes):
    mask = np.kron(np.resize(codes, (7, 7)), np.ones((9, 9), int))
    named = ", ".join(map(str, codes[:4]))
    for layout in (mask, mask.astype("f4"), np.dstack([mask] * 3), mask[None, None]):
        with pytest.raises(InputError, match=rf"values {named}.*np\.isin"):
            as_hole(layout)
    with pytest.raises(InputError, match=f"values {named}.*--mask-values"):
        file_hole(mask)
    np.testing.assert_array_equal(file_hole(mask, codes[1:3]), np.isin(mask, codes[1:3]))


@pytest.mark.parametrize("codes", CLASSES[:3], ids=str)
def test_scattered_codes_are_classes_too(codes):
    with pytest.raises(InputError, match="look like classes"):
        as_hole(np.random.default_rng(0).choice(codes, (60, 6)))


def test_a_block_is_judged_by_the_ends_of_the_whole():
    assert not file_hole(np.ones((4, 4)), ends=(1, 255)).any()
    with pytest.raises(InputError, match="0, 2, 255"):
        file_hole(np.full((4, 4), 2), ends=(0, 255))


def test_ones_among_no_data_could_mean_either():
    with pytest.raises(InputError, match="1, 255"):
        file_hole(np.where(FIRST, 1, 255), no_data=255)
    with pytest.raises(InputError, match="1, nan"):
        file_hole(among_nan := np.where(FIRST, 1, np.nan))
    np.testing.assert_array_equal(file_hole(among_nan, [np.nan]), ~FIRST)
    np.testing.assert_array_equal(file_hole(FIRST * 255, no_data=255), FIRST)
