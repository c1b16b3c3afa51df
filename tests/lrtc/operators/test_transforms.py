import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.operators.transforms import framelet, new_transform
from lrtc.settings import TRANSFORM_NAMES

sizes = st.integers(1, 6)
shapes = st.tuples(sizes, sizes, sizes)


def random(*shape, seed=0):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("name", TRANSFORM_NAMES)
@given(shapes)
def test_transforms_invert(name, shape):
    a = random(*shape)
    slices, back = new_transform(name)(a)
    torch.testing.assert_close(back(slices), a)


def test_pca_packs_one_spectrum_into_one_slice():
    a = random(5, 1, 1) * random(1, 4, 3, seed=1)
    norms = new_transform("pca")(a)[0].flatten(1).norm(dim=1)
    assert sorted(norms.tolist()) == pytest.approx([0, 0, 0, 0, 5**0.5 * a.norm().item()], abs=1e-9)


@given(st.integers(1, 40), st.integers(1, 3))
def test_the_framelet_is_a_tight_frame(bands, levels):
    frame = framelet(bands, levels)
    torch.testing.assert_close(frame.T @ frame, torch.eye(bands))
