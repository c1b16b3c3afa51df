import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.operators.tiling import Tiling, by_tiles


@given(st.tuples(st.integers(1, 12), st.integers(1, 150), st.integers(1, 150)), st.integers(0, 99))
def test_tiles_cover_every_gap_and_join_without_a_trace(shape, seed):
    torch.manual_seed(seed)
    values, gaps = torch.rand(shape), torch.rand(shape) < 10 ** -(1 + seed % 4)
    gaps[-1, -1, -1] = True
    tiles = Tiling(6 * 48 * 48, 6, (2, 8, 8), (1, 8))(gaps)
    joined = by_tiles(lambda window: values[window], torch.zeros(shape), tiles)
    torch.testing.assert_close(joined[gaps], values[gaps])


def test_work_follows_the_gaps_and_not_the_tensor():
    gaps = torch.zeros(100, 800, 800, dtype=torch.bool)
    gaps[5, 10:20, 10:20] = gaps[90, 700:710, 600:610] = True
    tiles = Tiling(2**21, 64)(gaps)
    assert len(tiles) == 2
    assert sum(gaps[window].numel() for window in tiles) < 0.01 * gaps.numel()
