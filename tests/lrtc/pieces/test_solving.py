import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrtc.methods.result import Completion
from lrtc.pieces import plan as planning
from lrtc.pieces.lazy import Lazy, blocks, sides, transposed, volume
from lrtc.pieces.plan import context, plan
from lrtc.pieces.solving import patches

SHAPES = st.lists(st.integers(1, 14), min_size=2, max_size=4).map(tuple)


@given(SHAPES, st.integers(1, 500), st.randoms())
def test_blocks_cover_each_entry_once_in_the_order_of_the_file(shape, entries, random):
    order = random.sample(range(len(shape)), len(shape))
    places = np.arange(np.prod(shape)).reshape([shape[axis] for axis in order])
    values = transposed(places, np.argsort(order).tolist())
    runs = [values[box].transpose(order).ravel() for box in blocks(values, entries=entries)]
    assert max(map(len, runs)) <= entries
    np.testing.assert_array_equal(np.concatenate(runs), places.ravel())


@given(SHAPES, st.sampled_from([0.002, 0.05, 0.6]), st.integers(0, 9), st.booleans())
def test_every_gap_is_in_one_core(shape, rate, seed, shared):
    shape = (shape[0] * 5, shape[1] * 5, *shape[2:])
    drawn = (*shape[:-1], 1) if shared else shape
    gaps = np.broadcast_to(np.random.default_rng(seed).random(drawn) < rate, shape)
    owners = np.zeros(shape, int)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"LEAST": 0, "SMALL": 500, "MOST": 50_000}.items():
            patch.setattr(planning, f"{name}_ENTRIES", value)
        patch.setattr("lrtc.pieces.lazy.BLOCK_ENTRIES", 7001)
        for piece in plan(gaps, (12, 12, 2, 2)[: len(shape)]):
            owners[piece.core] += 1
            assert gaps[piece.core].any()
            assert volume(piece.window) <= 50_000
    assert (owners[gaps] == 1).all()


def test_a_logo_is_solved_in_long_narrow_runs():
    shape, logo = (1080, 1920, 3, 300), np.zeros((1080, 1920, 1, 1), bool)
    logo[40:120, 1700:1880] = True
    gaps = Lazy(shape, logo.dtype, np.broadcast_to(logo, shape).__getitem__, (3, 0, 1, 2), 128)
    pieces = plan(gaps, context(shape))
    assert sum(volume(piece.window) for piece in pieces) < 0.06 * np.prod(shape)
    assert all(64 < sides(piece.window)[3] <= 128 for piece in pieces)
    assert np.diff([piece.window[3].start for piece in pieces]).min() > 0


def test_a_piece_inside_a_large_hole_looks_further(monkeypatch):
    for name in ("LEAST", "SMALL", "MOST"):
        monkeypatch.setattr(planning, f"{name}_ENTRIES", 400)
    values, missing = np.full((60, 60), 7.0), np.zeros((60, 60), bool)
    missing[5:55, 5:55] = True

    def solve(values, gaps, box):
        return Completion(np.where(gaps, values[~gaps].mean(), values))

    result = np.where(missing, np.nan, values)
    for patch in patches(result.copy(), missing, solve, (4, 4)):
        np.copyto(result[patch.box], patch.result.data, where=patch.filled)
    np.testing.assert_array_equal(result, values)
