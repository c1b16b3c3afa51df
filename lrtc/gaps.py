"""The two kinds of missing entry, and look-alikes of them among the observed ones."""

from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor

T = TypeVar("T")

PROBE_SHARE = 0.08
"""How much of the observed data the look-alikes of one kind may hide."""
PROBE_ROUNDS = 8


class Gaps(NamedTuple, Generic[T]):
    """One value for each kind. The low-rank term is good at the first and weak at the second."""

    seen: T
    """Entries at pixels that some other band observed."""
    unseen: T
    """Tubes that no band observed."""


def split_gaps(missing: Tensor) -> Gaps[Tensor]:
    unseen = missing.all(dim=0).expand_as(missing)
    return Gaps(missing & ~unseen, unseen)


def draw_probes(missing: Tensor) -> Gaps[Tensor]:
    """Observed entries to hide: the real gaps, moved elsewhere. The same on every call."""
    rng = np.random.default_rng(0)
    seen, unseen = (gap.cpu().numpy() for gap in split_gaps(missing))
    observed = ~(seen | unseen)
    tubes = _moved(unseen[0], observed.any(axis=0), rng, PROBE_ROUNDS) & observed
    entries = np.stack(
        [_moved(gap, free, rng, 1) for gap, free in zip(seen, observed & ~tubes, strict=True)]
    )
    # A probe must be of its own kind: it may not take the last observed entry of its tube.
    entries &= (observed & ~tubes & ~entries).any(axis=0)
    return Gaps(*(torch.from_numpy(probe).to(missing.device) for probe in (entries, tubes)))


def _moved(gap: np.ndarray, free: np.ndarray, rng: np.random.Generator, rounds: int) -> np.ndarray:
    """Shifted copies of whole pieces of a 2-D `gap`, on a small share of the `free` pixels."""
    probe = np.zeros_like(gap)
    for _ in range(rounds):
        room = PROBE_SHARE * free.sum() - probe.sum()
        if room <= 0 or not gap.any():
            break
        copy = np.roll(gap, rng.integers(gap.shape), axis=(0, 1)) & free & ~probe
        count, pieces = cv2.connectedComponents(copy.astype(np.uint8), connectivity=4)
        order = 1 + rng.permutation(count - 1)
        sizes = np.bincount(pieces.ravel())[order]
        taken = np.isin(pieces, order[sizes.cumsum() - sizes < room])
        if (free & ~probe & ~taken).any():
            probe |= taken
    return probe
