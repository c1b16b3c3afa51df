import numpy as np
import pytest
from scipy import ndimage

from picec.data.samples import sample_square


@pytest.fixture(scope="session")
def pan():
    """Builds (count, 3, 72, 96) frames of a camera that moves by `speed`, in x and y, a frame."""

    def build(speed, count=12, photo="astronaut"):
        picture = sample_square(photo, 192).transpose(2, 0, 1).astype(np.float32) / 255
        picture = ndimage.gaussian_filter(picture[:, 10:130, 30:190], (0, 0.6, 0.6))
        return np.stack(
            [
                [
                    ndimage.shift(plane, (-speed[1] * k, -speed[0] * k))[8:80, 8:104]
                    for plane in picture
                ]
                for k in range(count)
            ]
        )

    return build
