import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.problem.gap_kinds import split_gaps
from lrtc.problem.holdout import draw_holdout
from lrtc.problem.masked_tensor import MaskedTensor


def masked(missing, channels=1):
    return MaskedTensor(torch.zeros(missing.shape), missing, channels)


def draws(shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(0))


def test_each_kind_is_recognised_and_held_out_in_its_own_shape():
    missing = draws((20, 64, 64)) < 0.1
    missing[:, 10:18, 20:28] = missing[2:5, 40:52, :12] = missing[8:10] = True
    gaps = split_gaps(masked(missing))
    assert gaps.unseen[:8, 10:18, 20:28].all()
    assert gaps.seen[2:5, 40:52, :12].all()
    assert gaps.lost.sum() == gaps.lost[8:10].numel()
    assert gaps.scattered.sum() > 0.09 * 18 * 64 * 64

    held = draw_holdout(masked(missing), gaps)
    assert held.seen[2:5].sum() == held.seen.sum() > 100
    runs = np.flatnonzero(held.lost.any(dim=(1, 2))).reshape(-1, 2)
    assert len(runs) > 1
    assert (np.diff(runs) == 1).all()
    assert not {7, 10} & set(runs.ravel())
    tubes = held.unseen.any(dim=0)
    assert (held.unseen | held.lost | missing)[:, tubes].all()
    assert 0.01 < held.scattered.sum() / (~missing & ~held.lost).sum() < 0.09


@given(
    st.tuples(st.integers(1, 8), st.integers(1, 20), st.integers(1, 20)),
    st.floats(0, 0.95),
    st.sets(st.integers(1, 7)),
)
def test_held_out_entries_are_observed_ones_and_never_all(shape, share, lost):
    missing = draws(shape) < share
    missing[:, 3:9, 3:9], missing[:, 0, 0] = True, False
    missing[[band for band in lost if band < shape[0]]] = True
    gaps = split_gaps(masked(missing))
    assert torch.equal(sum(gaps), missing.long())
    hidden = sum(draw_holdout(masked(missing), gaps)) + missing
    assert hidden.max() <= 1
    assert not hidden.all()
