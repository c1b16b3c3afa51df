"""Which photos there are, and which of them are for training, validation and test."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from picec.data.samples import sample_photos
from picec.data.settings import DataSettings
from picec.errors import InputError
from picec.io.atomic import write_text
from picec.io.reading import find_images

RUN_PHOTOS = "photos.json"
VARIANT = re.compile(r"([-_ ]+(crop|cropped|copy|edit|edited)[-_ ]?\d*)+$")
"""The ending of a picture that was made from its namesake."""


class Split(NamedTuple):
    train: list[Path]
    validation: list[Path]
    test: list[Path]


def find_photos(settings: DataSettings) -> list[Path]:
    """Those below `settings.root`, but for the pictures that runs have written there."""
    if settings.root is None:
        return list(sample_photos().values())
    root = Path(settings.root).expanduser()

    @cache
    def is_output(folder: Path) -> bool:
        return folder != root and (is_output(folder.parent) or _written_by_a_run(folder))

    if photos := [path for path in find_images(root) if not is_output(path.parent)]:
        return photos
    raise InputError(f"{root} holds no images but those that runs have written")


def _written_by_a_run(folder: Path) -> bool:
    """Whether it is the folder of a run, a stage, a sweep or a W&B run."""
    marks = ["version_*/metrics.csv", "latest.ckpt", "multirun.yaml", "*.wandb"]
    if (folder / "config.yaml").exists():
        marks += ["scores.json", "train.log", "evaluate.log", "benchmark.log"]
    return any(any(folder.glob(mark)) for mark in marks)


def split_photos(photos: Sequence[Path], settings: DataSettings) -> Split:
    """Split by source picture, so that overlapping crops never land on both sides.

    The run's seed plays no part: runs that are compared share their validation photos.
    """
    shares = np.array(settings.split[1:]) / sum(settings.split)
    if settings.split_by == "shuffle":
        ordered = [photos[i] for i in np.random.default_rng(0).permutation(len(photos)).tolist()]
        validation, test = (
            round(len(photos) * n / sum(settings.split)) for n in settings.split[1:]
        )
        first = max(validation, 1)
        second = first + test
    else:
        ordered = sorted(photos, key=_place)
        places = [_place(photo) for photo in ordered]
        first, second = np.searchsorted(places, shares.cumsum()).tolist()
        # Among a few photos, chance can leave a side empty. It then takes its nearest picture.
        first = max(first, places.count(places[0]))
        last = places.index(places[-1])
        if not last:  # all have one name
            return split_photos(photos, replace(settings, split_by="shuffle"))
        first, second = min(first, last), min(max(first, second), last)
    if second >= len(photos):
        raise InputError(f"{len(photos)} photo(s) are too few to split {settings.split}")
    return Split(ordered[second:], ordered[:first], ordered[first:second])


def _place(photo: Path) -> float:
    """A number from 0 to 1 that follows from the name alone, without its folder and suffix."""
    name = VARIANT.sub("", unicodedata.normalize("NFC", photo.stem).lower())
    return int.from_bytes(sha256(os.fsencode(name)).digest()[:6]) / 2**48


@dataclass
class RunSplit:
    """A run's photos, and the settings that chose them."""

    root: str | None
    ratio: list[int]
    split_by: str
    photos: dict[str, list[str]]

    @classmethod
    def of(cls, settings: DataSettings, folder: Path | None) -> Self:
        """A run that has begun keeps its list, unless it is given another root or ratio."""
        if folder and any(folder.glob("*/*.ckpt")):
            # Runs from before there were lists were all shuffled.
            settings, listing = replace(settings, split_by="shuffle"), folder / RUN_PHOTOS
            if listing.exists():
                try:
                    saved = cls(**json.loads(listing.read_bytes()))
                except (TypeError, ValueError) as error:
                    raise InputError(f"{listing} is damaged") from error
                if (saved.root, saved.ratio) == (settings.root, settings.split):
                    return saved
                settings.split_by = saved.split_by
        split, base = split_photos(find_photos(settings), settings), _base(settings.root)
        photos = {
            side: [path.relative_to(base).as_posix() for path in paths]
            for side, paths in split._asdict().items()
        }
        return cls(settings.root, settings.split, settings.split_by, photos)

    def paths(self) -> Split:
        base = _base(self.root)
        return Split(*([base / name for name in self.photos[side]] for side in Split._fields))

    def save(self, folder: Path) -> None:
        write_text(folder / RUN_PHOTOS, json.dumps(asdict(self), indent=1))


def _base(root: str | None) -> Path:
    return Path(root).expanduser() if root else next(iter(sample_photos().values())).parent
