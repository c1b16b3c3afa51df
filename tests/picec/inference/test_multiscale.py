import cv2
import numpy as np

from picec.data.samples import sample_square
from picec.inference.multiscale import Pyramid
from picec.inference.pictures import Damaged, Fill


def roughness(picture, where):
    return np.abs(cv2.Laplacian(picture.mean(axis=2), cv2.CV_64F))[where].mean()


def test_a_large_hole_gets_texture_at_the_photos_resolution(inpainter):
    photo = np.tile(sample_square("gravel", 512), (2, 2, 1))
    hole = np.zeros((1024, 1024), bool)
    hole[350:650, 350:650] = True
    result = inpainter(photo, hole)
    middle = np.s_[450:550, 450:550]
    assert 0.4 < roughness(result, middle) / roughness(photo, middle) < 1.3


class Counter:
    """Fills a hole with the number of its call, in tenths, and keeps what it was given."""

    guided, side, reach = True, 128, 20

    def __init__(self):
        self.given = []

    def takes(self, shape):
        return max(shape) <= self.side

    def __call__(self, pictures):
        self.given += pictures
        return [Fill(np.where(p.hole[..., None], len(self.given) / 10, p.image)) for p in pictures]


def test_a_tile_takes_those_before_it_as_known():
    hole, network = np.zeros((60, 150), bool), Counter()
    hole[30] = True
    [fill] = Pyramid(network, textured=False)([Damaged(np.zeros((60, 150, 3), np.float32), hole)])
    second = network.given[1]
    assert second.image[~second.hole].max() == np.float32(0.1)
    assert set(fill.image[hole].ravel()) == {np.float32(0.1), np.float32(0.2)}


def test_the_rim_of_a_deep_hole_blends_into_the_coarse_fill(square):
    picture = Damaged(np.zeros((96, 96, 3), np.float32), square(96, 60))
    [fill] = Pyramid(Counter(), textured=False)([picture])
    inward = fill.image[48, 18:48, 0]
    np.testing.assert_allclose(inward[[0, -1]], (0.2, 0.1), atol=1e-6)
    assert np.abs(np.diff(inward)).max() < 0.03
