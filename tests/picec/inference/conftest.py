import numpy as np
import pytest

from picec import Inpainter
from picec.guides.push_pull import smooth_picture
from picec.inference.pictures import Fill


class Smooth:
    """A network that costs nothing and continues no structure. It notes the sizes it is given."""

    guided, side, reach = True, 256, 40

    def __init__(self):
        self.shapes = []

    def takes(self, shape):
        return max(shape) <= self.side

    def __call__(self, pictures):
        self.shapes += [picture.hole.shape for picture in pictures]
        return [Fill(smooth_picture(picture.image, picture.hole).copy()) for picture in pictures]


@pytest.fixture
def blurrer():
    return Inpainter(Smooth())


@pytest.fixture(scope="session")
def square():
    """A mask of `size` with a square hole of `side` in its middle."""

    def mask(size, side):
        return np.pad(np.ones((side, side), bool), (size - side) // 2)

    return mask


@pytest.fixture(scope="session")
def grainy():
    def noisy(values):
        noise = np.random.default_rng(0).normal(0, 3, values.shape)
        return np.rint(values + noise).clip(0, 255).astype(np.uint8)

    return noisy
