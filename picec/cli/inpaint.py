"""Repairing photo files in batches. Reading runs beside the networks."""

import logging
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from picec.cli.pairing import MAPS, Job
from picec.errors import InputError, about, describe
from picec.inference.canvas import Canvas
from picec.inference.inpainter import Inpainter
from picec.inference.steering import map_pictures
from picec.io.atomic import atomic_write
from picec.io.mask_reading import dilated
from picec.io.reading import Picture, read_mask, read_picture
from picec.io.writing import image_format, write_picture
from picec.utils.arrays import to_unit

log = logging.getLogger(__name__)

GROUP_PIXELS = 2**20
"""Photos are read until they add up to this, and then repaired together."""
NEARLY_ALL = 0.75


class _Loaded(NamedTuple):
    job: Job
    picture: Picture
    canvas: Canvas


@dataclass
class Repair:
    inpainter: Inpainter
    invert_mask: bool = False
    dilate: int = 0
    overwrite: bool = False

    def __post_init__(self) -> None:
        self.failures, self._read_mask = 0, lru_cache(maxsize=1)(read_mask)

    def __call__(self, jobs: Sequence[Job]) -> int:
        """Do all `jobs` that can be done, report the others, and return how many failed."""
        with (
            tqdm(total=len(jobs), unit="photo", disable=len(jobs) == 1 or None) as bar,
            logging_redirect_tqdm() if not bar.disable else nullcontext(),
        ):
            for group in self._groups(jobs):
                if group and group[0].job.maps:
                    results = [self._with_maps(loaded.canvas) for loaded in group]
                else:
                    results = [
                        (pixels, {})
                        for pixels in self.inpainter.fill([loaded.canvas for loaded in group])
                    ]
                for loaded, result in zip(group, results, strict=True):
                    with self._reported():
                        self._write(loaded, *result)
                bar.update(len(group))
        return self.failures

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.failures += 1
            log.error("error: %s", describe(error))

    def _groups(self, jobs: Sequence[Job]) -> Iterator[list[_Loaded]]:
        group: list[_Loaded] = []
        with ThreadPoolExecutor(1) as reader:
            ahead: deque[Future[_Loaded]] = deque()
            for job in chain(jobs, [None]):
                if job:
                    ahead.append(reader.submit(self._load, job))
                while len(ahead) > bool(job):
                    with self._reported():
                        group.append(ahead.popleft().result())
                if not job or sum(loaded.canvas.hole.size for loaded in group) >= GROUP_PIXELS:
                    yield group
                    group = []

    def _load(self, job: Job) -> _Loaded:
        job.check_outputs(self.overwrite)
        for kind, paths in job.matches.items():
            if len(paths) > 1 or (kind == "mask" and not paths):
                raise InputError(
                    f"{job.image}: {len(paths) or 'no'} {kind.removesuffix('s')}s have its name"
                )
        files = {kind: paths[0] for kind, paths in job.matches.items() if paths}
        picture = read_picture(job.image)
        hole = (
            self._read_mask(files["mask"]) if "mask" in files else _transparent(picture, job.image)
        )
        hole = hole != self.invert_mask
        with about(" with ".join(map(str, (job.image, *files.values())))):
            verb = "leave out" if self.invert_mask else "pass"
            advice = f"{verb} --invert-mask if it is the other way round"
            if hole.all():
                raise InputError(f"the mask hides the whole image; {advice}")
            if (share := np.count_nonzero(hole) / hole.size) > NEARLY_ALL:
                log.warning("%s: the mask hides %.0f %% of it; %s", job.image, 100 * share, advice)
            drawings = {kind: read_picture(files[kind]).pixels for kind in MAPS if kind in files}
            return _Loaded(
                job,
                picture,
                Canvas(picture.pixels, dilated(hole, self.dilate), bool(job.maps), **drawings),
            )

    def _with_maps(self, canvas: Canvas) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        pixels, edges, colors = self.inpainter.fill_with_maps(canvas)
        return pixels, map_pictures(edges, colors)

    def _write(self, loaded: _Loaded, pixels: np.ndarray, maps: dict[str, np.ndarray]) -> None:
        job, picture, canvas = loaded
        for kind, path in job.maps.items():
            write_picture(Picture(maps[kind]), path)
        if canvas.hole.any() or image_format(job.output) != picture.format:
            write_picture(replace(picture, pixels=pixels), job.output)
            return
        with job.image.open("rb") as source, atomic_write(job.output) as copy:
            shutil.copyfileobj(source, copy)


def _transparent(picture: Picture, path: Path) -> np.ndarray:
    """All that is not opaque, since the fringe of an eraser's stroke is partly gone."""
    if picture.cmyk or picture.pixels.shape[2] not in (2, 4):
        raise InputError(f"{path} has no transparency to take as the mask")
    return to_unit(picture.pixels[..., -1]) < 1
