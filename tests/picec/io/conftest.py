import numpy as np
import pytest
from PIL import ExifTags, Image


@pytest.fixture(scope="session")
def noise():
    def pixels(channels, dtype):
        shape = (20, 30, channels)
        return np.random.default_rng(0).integers(np.iinfo(dtype).max, size=shape, dtype=dtype)

    return pixels


@pytest.fixture(scope="session")
def exif():
    def block(orientation):
        tags = Image.Exif()
        tags[ExifTags.Base.Orientation], tags[ExifTags.Base.Make] = orientation, "maker"
        return tags.tobytes()

    return block
