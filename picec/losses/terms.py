"""The losses of PIC-EC, section 3.3. A `hole` is boolean, (N, 1, H, W)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

HOLE_EMPHASIS = 5.0


def focal(logits: Tensor, edges: Tensor, hole: Tensor) -> Tensor:
    """Equation 11: cross entropy times the squared error, five times as heavy in the hole."""
    entropy = F.binary_cross_entropy_with_logits(logits, edges, reduction="none")
    emphasis = torch.where(hole, HOLE_EMPHASIS, 1.0)
    return (emphasis * (logits.sigmoid() - edges).square() * entropy).mean()


def pixel(predicted: Tensor, truth: Tensor, hole: Tensor) -> Tensor:
    """Equations 19 and 26: mean absolute error over the mask's mean, or over 1 if it is empty."""
    share = hole.float().mean()
    return F.l1_loss(predicted, truth) / torch.where(share > 0, share, 1.0)


def feature_distance(fake: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
    """Equations 10, 18 and 29: the sum over layers of the mean absolute difference."""
    pairs = zip(fake, real, strict=True)
    return torch.stack([(a - b.detach()).abs().mean(dtype=torch.float32) for a, b in pairs]).sum()


def direction_distance(fake: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
    """The sum over layers of one less the mean cosine between the pixels' feature vectors."""

    def dot(a: Tensor, b: Tensor) -> Tensor:
        with torch.autocast(a.device.type, enabled=False):
            return (a * b).sum(dim=1, dtype=torch.float32) + 1e-4

    pairs = zip(fake, (b.detach() for b in real), strict=True)
    return torch.stack(
        [1 - (dot(a, b) * (dot(a, a) * dot(b, b)).rsqrt()).mean() for a, b in pairs]
    ).sum()


def generator_adversarial(fake_scores: Tensor) -> Tensor:
    """Equations 12, 20 and 27."""
    return (fake_scores - 1).square().mean() / 2


def discriminator_adversarial(real_scores: Tensor, fake_scores: Tensor) -> Tensor:
    """Equations 13, 21 and 28."""
    return ((real_scores - 1).square().mean() + fake_scores.square().mean()) / 2
