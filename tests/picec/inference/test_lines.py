import cv2
import numpy as np
import pytest

from picec.inference.lines import continue_lines


def wire(background, start, end):
    return cv2.line(background.copy(), start, end, (10, 10, 10), 2, cv2.LINE_AA)


def continued(photo, hole):
    image = np.where(hole[..., None], photo[~hole].mean(axis=0), photo).astype(np.float32) / 255
    continue_lines(image, hole, hole)
    return 255 * image


@pytest.mark.parametrize("rise", [0, 37, 150, 290])
def test_a_wire_crosses_a_wide_hole_at_any_angle(square, grainy, rise):
    photo = wire(np.full((600, 600, 3), 170, np.uint8), (0, 300 - rise), (599, 300 + rise))
    result = continued(grainy(photo), square(600, 300))
    assert np.quantile(result[photo < 30], 0.95) < 70
    assert result[photo == 170].min() > 110


def test_a_horizon_and_a_wire_before_it_stay_sharp(blurrer, square, grainy):
    rows, columns = np.mgrid[:400, :400]
    land = (rows > 190 + 0.07 * columns)[..., None]
    photo = wire(np.uint8(np.where(land, (90, 120, 70), (130, 170, 220))), (0, 60), (399, 330))
    errors = np.abs(blurrer(grainy(photo), square(400, 160)).astype(int) - photo).max(axis=2)
    assert np.mean(errors[square(400, 160) & (photo[..., 0] < 30)] < 50) > 0.85
    assert np.mean(errors[np.abs(rows - 190 - 0.07 * columns) < 4] < 30) > 0.9


def test_a_line_that_does_not_come_out_is_not_drawn_on(square, grainy):
    photo = wire(np.full((200, 200, 3), 170, np.uint8), (0, 90), (80, 98))
    hole = square(200, 80)
    assert continued(grainy(photo), hole)[hole].min() > 160
