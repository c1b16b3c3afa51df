import pytest
import torch

from lrtc.networks.stacknet import BandShift, StackNetSize
from picec import InputError


def test_the_shift_takes_channels_from_the_neighbours_within_each_stack():
    x = torch.arange(1.0, 7).view(6, 1, 1, 1).expand(6, 4, 1, 1)
    assert BandShift.apply(x, 3)[..., 0, 0].T.tolist() == [
        [2, 3, 0, 5, 6, 0],
        [0, 1, 2, 0, 4, 5],
        *[[1, 2, 3, 4, 5, 6]] * 2,
    ]
    x = torch.randn(6, 8, 2, 2, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(BandShift.apply, (x, 3))


@pytest.mark.parametrize(
    "size", [{"widths": (30, 64, 96)}, {"up": ("b",)}, {"down": ("b", "x", "b")}]
)
def test_an_impossible_size_is_refused(size):
    with pytest.raises(InputError, match=r"model\."):
        StackNetSize(**size)
