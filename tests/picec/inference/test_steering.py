import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picec import InputError
from picec.data.samples import sample_square
from picec.inference.pictures import Damaged, Sketch
from picec.inference.steering import defer_to_sketch, halved_sketch, map_pictures, pinned


@pytest.mark.parametrize("size", [128, 320])
@pytest.mark.parametrize("bend", [-0.12, 0.12])
def test_a_border_follows_the_drawn_line(inpainter, square, size, bend):
    path = np.int32(
        size * np.array([[0, 0.5], [0.27, 0.5], [0.5, 0.5 + bend], [0.73, 0.5], [1, 0.5]])
    )
    below = cv2.fillPoly(np.zeros((size, size), "u1"), [np.r_[path, [[size, size], [0, size]]]], 1)
    truth, hole = np.where(below, 60, 200).astype("u1"), square(size, size // 2)
    line = cv2.polylines(np.zeros_like(truth), [path], False, 255, 3)
    free, steered = (
        np.abs(inpainter(truth, hole, edges=edges).astype(int) - truth)[hole].mean()
        for edges in (None, line)
    )
    assert steered < 0.5 * free


@pytest.mark.parametrize("paper", ["clear", "black", "white", "photo"])
def test_a_dab_means_the_same_on_any_paper(inpainter, square, paper):
    photo, hole, dab = sample_square("coffee", 128), square(128, 64), square(128, 36)
    clear = np.uint8([0, 200, 60, 255]) * dab[..., None]
    papers = {"black": 0 * photo, "white": 0 * photo + 255, "photo": photo}
    drawing = np.where(dab[..., None], clear[..., :3], papers[paper]) if paper in papers else clear
    result = inpainter(photo, hole, colors=drawing)
    red, green, _ = result[dab].mean(axis=0)
    assert green > red + 40
    np.testing.assert_array_equal(result, inpainter(photo, hole, colors=clear))
    np.testing.assert_array_equal(result[~hole], photo[~hole])


def test_unedited_maps_change_nothing_and_edited_ones_do(inpainter, square):
    photo, hole = sample_square("coffee", 400), square(400, 40)
    image, *maps = inpainter.with_maps(photo, hole)
    saved = map_pictures(*maps)
    np.testing.assert_array_equal(inpainter(photo, hole, **saved), image)
    saved["colors"][square(400, 16)] = (0, 0, 255)
    assert inpainter(photo, hole, **saved)[200, 200, 2] > 200


@pytest.mark.parametrize("clear", [False, True])
def test_marks_outside_the_hole_change_nothing(inpainter, photo, hole, clear):
    marks = np.zeros((128, 128, 3 + clear), np.uint8)
    marks[37:39, 20:80] = 255
    result = inpainter(photo, hole, edges=marks, colors=marks)
    np.testing.assert_array_equal(result, inpainter(photo, hole))


@pytest.mark.parametrize(("color", "follows"), [((60, 60, 60), True), ((255, 0, 0), False)])
def test_a_pattern_goes_on_unless_a_dab_goes_against_it(square, color, follows):
    stripes = np.where(np.arange(160) % 24 < 14, 60, 180).astype(np.uint8)
    photo, hole = np.tile(stripes[:, None, None], (1, 160, 3)), square(160, 64)
    dab = np.zeros((160, 160, 4), np.uint8)
    dab[77:81, 70:90] = (*color, 255)
    drawn = Sketch.blank(hole.shape)._replace(paint=dab[..., :3], painted=dab[..., 3] > 0)
    image = photo / np.float32(255)
    steered = pinned(Damaged(image, hole, drawn)).image
    steered[hole & (image[..., 0] > 0.5)] = 0.4
    defer_to_sketch(result := image.copy(), steered, drawn, hole)
    np.testing.assert_array_equal(result, image if follows else steered)


@given(st.integers(0, 6), st.integers(0, 7))
def test_any_marked_pixel_outlives_halving(row, column):
    mark = np.zeros((7, 8), bool)
    mark[row, column] = True
    line = np.uint8(255) * mark
    small = halved_sketch(Sketch(line, mark, np.dstack([line] * 3), mark))
    for plane in small:
        assert np.argwhere(np.atleast_3d(plane)[..., 0]).tolist() == [[row // 2, column // 2]]


def test_a_drawing_of_another_size_is_refused(inpainter, photo, hole):
    with pytest.raises(InputError, match="edges are 64x32 px but the image is 128x128 px"):
        inpainter(photo, hole, edges=np.zeros((32, 64)))
