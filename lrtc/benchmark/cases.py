"""A complete tensor with entries hidden, and its exchange with other tools."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from lrtc.benchmark.settings import Benchmark, Data, Masks
from lrtc.demo import sample_video
from lrtc.io import Options, Stored, read_tensor, write_tensor
from lrtc.problem.missing import as_frames, channel_axis, missing_entries
from lrtc.problem.patterns import PATTERNS
from picec.errors import InputError
from picec.experiments.records import as_list
from picec.io.reading import find_images, read_mask, read_rgb


@dataclass
class BenchmarkCase:
    data: str
    pattern: str
    """As part of a file name."""
    label: str
    """The same, for a table."""
    values: np.ndarray
    """As the file has them."""
    missing: np.ndarray

    @property
    def name(self) -> str:
        return f"{self.data}-{self.pattern}"

    @cached_property
    def peak(self) -> float:
        return 255.0 if self.values.dtype == np.uint8 else float(self.values.max()) or 1.0

    @cached_property
    def truth(self) -> np.ndarray:
        return (self.values / self.peak).astype(np.float32)

    def export(self, folder: Path) -> None:
        """One picture for each band, which is what video inpainters take."""
        write_tensor(Stored(self.values * ~self.missing), folder / self.name / "damaged")
        write_tensor(Stored(self.missing * np.uint8(255)), folder / self.name / "masks")

    def result_in(self, folder: Path) -> np.ndarray:
        """Another tool's result in the data's own units: a file or folder with this case's name."""
        found = [
            path
            for path in folder.iterdir()
            if self.name in (path.name, path.stem, Path(path.stem).stem)
        ]
        if len(found) != 1:
            raise InputError(f"{folder} must hold one file or folder called {self.name}")
        values = read_tensor(found[0]).values
        if values.ndim == self.values.ndim + 1 and values.shape[2] == 3:
            values = values.mean(axis=2)  # grey that came back as RGB
        if (
            np.squeeze(values).shape != np.squeeze(self.values).shape
            or not np.isfinite(values).all()
        ):
            raise InputError(f"{found[0]} must have finite values of the shape {self.values.shape}")
        return np.where(self.missing, values.reshape(self.values.shape) / self.peak, self.truth)


def cases(settings: Benchmark) -> Iterator[BenchmarkCase]:
    for name, values in _tensors(settings.data):
        for pattern, label, mask in _masks(settings.masks, values, settings.seed):
            missing = missing_entries(values, mask)
            if missing.all() or not missing.any():
                raise InputError(f"{pattern} hides nothing or everything of {name}")
            yield BenchmarkCase(name, pattern, label, values, missing)


def _tensors(data: Data) -> Iterator[tuple[str, np.ndarray]]:
    paths = [Path(str(path)).expanduser() for path in as_list(data.paths)]
    if not paths:
        yield "sample", sample_video()[..., : data.bands]
    for path in paths:
        path.stat()
    names = _distinct([path.resolve().name.partition(".")[0] for path in paths])
    size = (data.size[0], data.size[-1]) if data.size else None
    for name, path in zip(names, paths, strict=True):
        values = np.atleast_3d(read_tensor(path, Options(data.array, size)).values)
        if not np.isfinite(values).all():
            raise InputError(f"{path} has NaN or infinities, and a benchmark needs the whole truth")
        last = values.ndim < 4 or channel_axis(values.shape) == 2
        values = values[..., : data.bands] if last else values[:, :, : data.bands]
        yield name, values


def _masks(masks: Masks, values: np.ndarray, seed: int) -> Iterator[tuple[str, str, np.ndarray]]:
    height, width = values.shape[:2]
    for rate in masks.rates:
        missing = np.random.default_rng(seed).random(values.shape) >= rate
        yield f"{100 * rate:g}pc", f"{100 * rate:g} % observed", missing
    for name in masks.patterns:
        shape = (height, width, len(as_frames(values)))
        yield name, name, PATTERNS[name](shape, np.random.default_rng(seed))
    entries = [Path(str(entry)).expanduser() for entry in masks.files]
    paths = [path for each in entries for path in (find_images(each) if each.is_dir() else [each])]
    for name, path in zip(_distinct([path.stem for path in paths]), paths, strict=True):
        if masks.white_is_observed:
            hole = read_rgb(path, max(height, width)).min(axis=2) < 255
        else:
            hole = read_mask(path)
        resized = cv2.resize(hole.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST)
        yield name, name, resized > 0


def _distinct(names: list[str]) -> list[str]:
    return [name if names.count(name) == 1 else f"{name}{n}" for n, name in enumerate(names, 1)]
