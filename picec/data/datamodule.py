"""Training and validation examples. Each is a function of its index, so a run can resume."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from pytorch_lightning import LightningDataModule, Trainer
from pytorch_lightning.utilities import suggested_max_num_workers
from torch.utils.data import DataLoader, Dataset

from picec.data.crops import ZOOM, random_crop, view
from picec.data.ring import Ring
from picec.data.settings import DataSettings
from picec.data.split import RunSplit
from picec.data.synthetic import synthetic_picture
from picec.errors import InputError, describe
from picec.guides.inputs import Example, example
from picec.io.reading import read_rgb
from picec.masks import MaskSource

log = logging.getLogger(__name__)

UNREADABLE = "unreadable.txt"
MOST_WORKERS = 8


@dataclass
class Examples(Dataset[Any]):
    """The fixed views of `photos`, each always with the same hole; without `masks`, intact."""

    photos: Sequence[Path]
    settings: DataSettings
    masks: MaskSource | None
    folder: Path | None
    """Where the unreadable photos are listed, by every loader process and rank."""
    unreadable: set[Path] = field(default_factory=set, init=False)

    def __len__(self) -> int:
        return len(self.photos) * self.settings.views

    def __getitem__(self, index: int) -> Example | np.ndarray:
        number, which = divmod(index, self.settings.views)
        image = view(self._read(number), which, self.settings.views, self.settings.size)
        return self._damage(image, np.random.default_rng(index))

    def read(self, path: Path) -> np.ndarray | None:
        """None for a photo that is damaged, after saying so once."""
        if path in self.unreadable:
            return None
        try:
            return read_rgb(path, round(self.settings.size * ZOOM[1]))
        except (InputError, OSError) as error:
            self.unreadable.add(path)
            log.warning("leaving out an unreadable photo: %s", describe(error))
            if self.folder:
                self.folder.mkdir(parents=True, exist_ok=True)
                with (self.folder / UNREADABLE).open("ab") as listing:
                    listing.write(bytes(path) + b"\n")
            return None

    def _read(self, number: int) -> np.ndarray:
        """Photo `number`, or the next readable one."""
        for offset in range(len(self.photos)):
            if (photo := self.read(self.photos[(number + offset) % len(self.photos)])) is not None:
                return photo
        raise InputError(
            f"none of {len(self.photos)} photo(s), such as {self.photos[0]}, can be read"
        )

    def _damage(self, image: np.ndarray, rng: np.random.Generator) -> Example | np.ndarray:
        if self.masks is None:
            return image
        for _ in range(100):
            hole = self.masks(len(image), rng)
            if hole.any() and not hole.all():
                return example(image, hole, leaking=self.settings.leaking_maps)
        raise InputError("the training masks hide either nothing or everything")


@dataclass
class RandomExamples(Examples):
    """An endless stream: any index gives a random photo, crop and hole."""

    crop: int
    seed: Sequence[int]

    def __getitem__(self, index: int) -> Example | np.ndarray:
        rng = np.random.default_rng([*self.seed, index])
        size, views = self.settings.size, self.settings.views
        photo = self._read(int(rng.integers(len(self.photos))))
        if self.settings.augment:
            image = random_crop(photo, size, self.crop, rng)
        else:
            top, left = rng.integers(size - self.crop + 1, size=2)
            square = view(photo, int(rng.integers(views)), views, size)
            image = square[top : top + self.crop, left : left + self.crop].copy()
        if self.settings.synthetic and rng.random() < self.settings.synthetic:
            image = synthetic_picture(image, rng)
        return self._damage(image, rng)


@dataclass
class StepSampler:
    """One rank's indices from the trainer's current step on. It has no end, so no epochs."""

    trainer: Trainer
    per_step: int

    def __iter__(self) -> Iterator[int]:
        ranks = self.trainer.world_size
        return count(
            self.trainer.global_step * self.per_step * ranks + self.trainer.global_rank, ranks
        )


class PhotoData(LightningDataModule):
    """Any folder of photos. Training crops are `crop` px, or `settings.size` by default."""

    trainer: Trainer

    def __init__(
        self,
        settings: DataSettings,
        masks: MaskSource | None,
        batch_size: int = 8,
        crop: int | None = None,
        seed: Sequence[int] = (0,),
        folder: Path | None = None,
    ) -> None:
        super().__init__()
        self.run_split = RunSplit.of(settings, folder)
        self.split, self.settings, self.folder = self.run_split.paths(), settings, folder
        crop = min(crop or settings.size, settings.size)
        self.train_set = RandomExamples(self.split.train, settings, masks, folder, crop, seed)
        self.validation_set = Examples(self.split.validation, settings, masks, folder)
        self.batch_size = batch_size

    def prepare_data(self) -> None:
        if self.folder:
            self.run_split.save(self.folder)

    def setup(self, stage: str) -> None:
        # No other photo may stand in for a damaged one here, or that would count twice.
        examples = self.validation_set
        if stage == "fit":
            readable = [path for path in examples.photos if examples.read(path) is not None]
            examples.photos = readable or examples.photos

    def train_dataloader(self) -> Iterable[Any]:
        """All the examples of a step come as one batch, which the module splits to accumulate."""
        size = self.batch_size * getattr(self.trainer.lightning_module, "micro_batches", 1)
        fresh = math.ceil(size / self.settings.reuse)
        loader = self._loader(self.train_set, StepSampler(self.trainer, fresh), fresh)
        return loader if fresh == size else Ring(loader, size, self.trainer, self.train_set.seed)

    def val_dataloader(self) -> DataLoader[Any]:
        # DistributedSampler would repeat some images to even out the shares. Lightning refuses
        # an empty share, so with too few images every rank takes all, which leaves means alone.
        share, ranks = range(len(self.validation_set)), self.trainer.world_size
        if len(share) >= ranks:
            share = share[self.trainer.global_rank :: ranks]
        return self._loader(self.validation_set, share, self.batch_size)

    def _loader(self, examples: Examples, indices: Iterable[int], size: int) -> DataLoader[Any]:
        on_gpu, workers = self.trainer.strategy.root_device.type == "cuda", self.settings.workers
        if workers is None:  # on a CPU they would compete with training
            spare = suggested_max_num_workers(self.trainer.num_devices)
            workers = min(spare, MOST_WORKERS) if on_gpu else 0
        return DataLoader(examples, size, sampler=indices, num_workers=workers, pin_memory=on_gpu)
