"""Data echoing: the latest examples wait on the device, and each is drawn several times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from lightning_utilities import apply_to_collection
from lightning_utilities.core.apply_func import apply_to_collections
from pytorch_lightning import Trainer
from torch import Tensor
from torch.utils.data import DataLoader

CAPACITY = 16
"""How many full batches the ring holds."""


@dataclass
class Ring(Iterable[Any]):
    """Batches of `size`, each for the price of one of the `loader`'s smaller ones.

    Step s draws from the loader's batches s, s + 1 and so on, as many as fit. So it follows from
    the step alone, and a resumed run sees the same batches.
    """

    loader: DataLoader[Any]
    size: int
    trainer: Trainer
    seed: Sequence[int]

    def __iter__(self) -> Iterator[Any]:
        fresh, start = self.loader.batch_size or 1, self.trainer.global_step
        slots, device = CAPACITY * self.size // fresh, self.trainer.strategy.root_device

        def allocate(batch: Tensor) -> Tensor:
            return batch.new_empty((slots * fresh, *batch.shape[1:]), device=device)

        def store(ring: Tensor, batch: Tensor, slot: int) -> None:
            ring[slot * fresh : (slot + 1) * fresh].copy_(batch, non_blocking=True)

        ring = None
        for number, batch in enumerate(self.loader, start):
            if ring is None:
                ring = apply_to_collection(batch, Tensor, allocate)
            apply_to_collections(ring, batch, Tensor, store, number % slots)
            if (step := number + 1 - slots) >= start:
                rng = np.random.default_rng([*self.seed, step, self.trainer.global_rank, 1])
                drawn = torch.from_numpy(rng.choice(slots * fresh, self.size, replace=False))
                yield apply_to_collection(ring, Tensor, itemgetter(drawn.to(device)))
