"""Each expected value is worked out by hand, or in plain Python, from the paper's equation."""

from math import log

import pytest
import torch
from safetensors.torch import save_file
from torch import nn, tensor

from picec import InputError
from picec.losses import terms as losses
from picec.losses.perceptual import Perceptual


def test_focal():
    chances, edges = tensor([0.8, 0.25, 0.5, 0.1]), tensor([1.0, 0.0, 1.0, 0.0])
    hole = tensor([True, True, False, False])
    inside = 0.2**2 * -log(0.8) + 0.25**2 * -log(0.75)
    outside = 0.5**2 * -log(0.5) + 0.1**2 * -log(0.9)
    assert losses.focal(chances.logit(), edges, hole) == pytest.approx((5 * inside + outside) / 4)


def test_focal_is_finite_for_a_confident_mistake():
    logits = tensor([200.0], requires_grad=True)
    loss = losses.focal(logits, tensor([0.0]), tensor([False]))
    loss.backward()
    assert (loss.item(), logits.grad.item()) == (200, 1)


def test_pixel_divides_the_mean_error_by_the_masks_mean():
    predicted, truth = tensor([0.5, 0.2, 0.9, 0.0]), tensor([0.1, 0.2, 1.0, 0.3])
    one_in_four = tensor([True, False, False, False])
    assert losses.pixel(predicted, truth, one_in_four) == pytest.approx(0.2 / 0.25)
    assert losses.pixel(predicted, truth, torch.zeros(4, dtype=torch.bool)) == pytest.approx(0.2)


def test_feature_distance_sums_each_layers_mean():
    fake, real = [tensor([1.0, 3.0]), tensor([2.0])], [tensor([0.0, 0.0]), tensor([2.5])]
    assert losses.feature_distance(fake, real) == pytest.approx(2 + 0.5)


def test_least_squares_adversarial():
    real, fake = tensor([0.9, 0.5]), tensor([0.2, 0.6])
    assert losses.generator_adversarial(fake) == pytest.approx((0.64 + 0.16) / 2 / 2)
    expected = (0.01 + 0.25) / 2 / 2 + (0.04 + 0.36) / 2 / 2
    assert losses.discriminator_adversarial(real, fake) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("depths", "taps"),
    [((2, 2, 3, 3, 3), (1, 6, 11, 18, 25)), ((2, 2, 4, 4, 4), (1, 6, 11, 20, 29))],
    ids=["vgg16", "vgg19"],
)
def test_perceptual_reads_the_papers_layers_of_a_local_vgg(tmp_path, depths, taps):
    torch.manual_seed(0)
    features = nn.Sequential()
    for depth in depths:
        for _ in range(depth):
            features.extend([nn.Conv2d(3, 3, 3, padding=1), nn.ReLU()])
            nn.init.uniform_(features[-2].weight, -0.1, 0.2)
        features.append(nn.MaxPool2d(2))
    path = tmp_path / "vgg.safetensors"
    save_file(features.state_dict(prefix="features."), path)

    images = torch.rand(2, 1, 3, 32, 32)
    mean, std = tensor([0.485, 0.456, 0.406]), tensor([0.229, 0.224, 0.225])
    a, b = (images - mean[:, None, None]) / std[:, None, None]
    terms = [(features[: n + 1](a) - features[: n + 1](b)).abs().mean().item() for n in taps]
    assert min(terms) > 0
    perceptual = Perceptual(str(path), [f"relu{block}_1" for block in range(1, 6)])
    assert perceptual(*images).item() == pytest.approx(sum(terms), rel=1e-4)
    assert not perceptual.state_dict()


def test_an_unknown_layer_is_refused():
    with pytest.raises(InputError, match="relu5_1"):
        Perceptual("untrained", ["relu9_1"])


def test_direction_distance_is_one_less_the_cosine():
    fake, real = tensor([[3.0, 4.0], [0.0, 9.0]]), tensor([[8.0, 6.0], [0.0, 1.0]])
    assert losses.direction_distance([fake] * 2, [real] * 2) == pytest.approx(0.04, abs=1e-4)


def test_a_normalized_perceptual_loss_compares_directions():
    image, truth = torch.rand(2, 1, 3, 8, 8)
    perceptual = Perceptual("untrained", ["relu2_1"], normalized=True)
    features = map(perceptual.features, (image, truth))
    assert perceptual(image, truth) == losses.direction_distance(*features)
