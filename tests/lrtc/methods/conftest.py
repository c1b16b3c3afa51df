import numpy as np
import pytest

from lrtc.demo import sample_video


@pytest.fixture(scope="session")
def clip():
    """A drifting camera, in [0, 1]."""
    video = sample_video(10)[40:88, 60:108] / 255
    video.setflags(write=False)
    return video


@pytest.fixture(scope="session")
def rms():
    return lambda result, truth, where: np.sqrt(np.square(result - truth)[where].mean())
