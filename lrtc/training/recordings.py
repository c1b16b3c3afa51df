"""Real videos, scans and spectral cubes to train on, beside the made-up ones."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from lrtc.io import read_tensor
from lrtc.problem.missing import as_frames
from lrtc.training.random_fields import RandomFields
from picec.errors import InputError

KINDS = ("video", "scan", "spectra")


class Recordings:
    """The files in a folder's `video/`, `scan/` and `spectra/`, held in memory.

    Each method gives one random stack (1, bands, side, side) in about [0, 1].
    """

    def __init__(self, root: Path) -> None:
        self.stacks = {kind: [_read(path) for path in _files(root / kind)] for kind in KINDS}
        if not any(self.stacks.values()):
            raise InputError(f"{root} has no files in {', '.join(f'{kind}/' for kind in KINDS)}")

    def _any(self, kind: str, random: RandomFields) -> Tensor:
        return self.stacks[kind][random.host.integers(len(self.stacks[kind]))]

    def _footage(self, frames: int, side: int, random: RandomFields) -> Tensor:
        """(frames, channels, side, side), at times shrunk, which sharpens it and slows it."""
        video = self._any("video", random)
        wide = max(min(round(side * random.host.uniform(0.6, 2)), *video.shape[2:]), side)
        clip = _cut(video, frames, wide, int(random.host.choice([1, 1, 1, 2])), random)
        clip = F.interpolate(clip, side, mode="bicubic", antialias=True) if wide > side else clip
        return clip.clamp(0, 1) ** random.host.uniform(0.7, 1.4)

    def grey_video(self, bands: int, side: int, random: RandomFields) -> Tensor:
        clip = self._footage(bands, side, random)
        return (clip * random.normal(clip.shape[1], 1, 1).softmax(0)).sum(dim=1)[None]

    def color_video(self, bands: int, side: int, random: RandomFields) -> Tensor:
        clip = self._footage(-(-bands // 3), side, random)
        return clip[:, :3].expand(-1, 3, -1, -1).flatten(0, 1)[None, :bands]

    def scan(self, bands: int, side: int, random: RandomFields) -> Tensor:
        volume = self._any("scan", random)[:, 0].permute(random.host.permutation(3).tolist())
        slices = _cut(
            volume[:, None], bands, side, int(random.host.choice([1, 1, 1, 2, 3])), random
        )
        return slices.transpose(0, 1).clamp_min(0) ** random.host.uniform(0.65, 1.5)

    def spectra(self, bands: int, side: int, random: RandomFields) -> Tensor:
        cube = self._any("spectra", random)
        return _cut(cube, bands, side, int(random.host.choice([1, 1, 2, 4])), random)[None, :, 0]


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))


def _read(path: Path) -> Tensor:
    """Bytes as they are, to save memory, and anything else divided by its peak."""
    frames = as_frames(read_tensor(path).values)
    if not np.isfinite(frames).all():
        raise InputError(f"{path} has NaN or infinities, and training needs the whole truth")
    if frames.dtype != np.uint8:
        frames = (frames / (np.abs(frames).max() or 1)).astype(np.float32)
    return torch.from_numpy(np.ascontiguousarray(frames))


def _cut(frames: Tensor, bands: int, side: int, stride: int, random: RandomFields) -> Tensor:
    """A random part, of every `stride`-th frame if there are enough. Short axes are mirrored."""
    frames = frames[:: max(min(stride, len(frames) // bands), 1)]
    for axis, length in ((2, side), (3, side), (0, bands)):
        spare = frames.shape[axis] - length
        if spare >= 0:
            frames = frames.narrow(axis, int(random.host.integers(spare + 1)), length)
        else:
            places = np.pad(np.arange(frames.shape[axis]), (0, -spare), "reflect")
            frames = frames.index_select(axis, torch.from_numpy(places))
    return frames.to(random.device) / (255 if frames.dtype == torch.uint8 else 1)
