"""LPIPS and the Inception features, against what other implementations give with our backbones."""

import pytest
import torch
from skimage import data

from picec.evaluation.settings import Backbones
from picec.metrics.inception import Inception
from picec.metrics.lpips import Lpips

pytestmark = pytest.mark.slow


def batch(pixels):
    return torch.tensor(pixels / 255).float().movedim(2, 0)[None]


@pytest.fixture
def face():
    return batch(data.astronaut()[32:160, 160:288])


def test_lpips_is_that_of_its_authors_package(face):
    """The values are from lpips 0.1.4, as `LPIPS(net="vgg")(a, b, normalize=True)`."""
    cat, hole = batch(data.chelsea()[60:188, 140:268]), torch.zeros(1, 1, 128, 128, dtype=bool)
    hole[..., 32:96, 16:64] = True
    lpips = Lpips(Backbones.lpips, torch.device("cpu"))
    truth = lpips.features(face)
    scores = [lpips(x, truth, hole) for x in (torch.where(hole, cat, face), face.roll(1, 3), cat)]
    assert [whole for whole, _ in scores] == pytest.approx([0.20479, 0.06093, 0.70836], abs=1e-4)
    # With `spatial=True`, it enlarges each layer's map where we shrink the hole.
    assert scores[0][1] == pytest.approx(0.697, abs=0.02)


def test_the_inception_features_are_torchvisions(face):
    """The values are from torchvision 0.28's `Inception3(transform_input=True)`."""
    [features] = Inception(Backbones.fid, torch.device("cpu"))(face)
    single = [0.06746, 0.57794, 0.53561, 0.004, 0.96671, 0.04961, 0.11412, 0.11047]
    means = [0.25265, 0.24072, 0.19938, 0.21462, 0.23789, 0.26747, 0.25702, 0.31181]
    assert features[::256].tolist() == pytest.approx(single, abs=1e-4)
    assert features.view(8, 256).mean(dim=1).tolist() == pytest.approx(means, abs=1e-4)
