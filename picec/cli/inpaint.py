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
from picec.io.grids import aligned, grid_of
from picec.io.mask_reading import dilated
from picec.io.picture import Picture
from picec.io.reading import read_mask, read_picture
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
    mask_values: tuple[float, ...] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        self.failures, self._read_mask = 0, lru_cache(maxsize=1)(read_mask)

    def __call__(self, jobs: Sequence[Job]) -> int:
        """Do all `jobs` that can be done, report the others, and return how many failed."""
        with (
            tqdm(total=len(jobs), unit="photo", disable=len(jobs) == 1 or None) as bar,
            logging_redirect_tqdm() if not bar.disable else nullcontext(),
        ):
            for group in self._groups(jobs):
                with self._reported():
                    self._repair(group)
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
                size = sum(loaded.canvas.hole.size for loaded in group)
                if size >= (GROUP_PIXELS if job else 1):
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
        if "mask" in files:
            hole = self._read_mask(files["mask"], self.mask_values, self.invert_mask)
        else:
            hole = _transparent(picture, job.image) != self.invert_mask
        with about(" with ".join(map(str, (job.image, *files.values())))):
            if "mask" in files and (own := grid_of(files["mask"])):
                hole = aligned(hole, own, grid_of(job.image))
            drawn = {kind: read_picture(files[kind]).visible() for kind in MAPS if kind in files}
            verb = "leave out" if self.invert_mask else "pass"
            advice = f"{verb} --invert-mask if it is the other way round"
            if hole.all():
                raise InputError(f"the mask hides the whole image; {advice}")
            widened = dilated(np.ascontiguousarray(hole), self.dilate)
            canvas = Canvas(
                picture.pixels,
                widened,
                edges=drawn.get("edges"),
                colors=drawn.get("colors"),
                seed=self.seed,
            )
        if not hole.any():
            log.warning("%s: the mask is empty, so it removes nothing", job.image)
        elif (share := np.count_nonzero(hole) / hole.size) > NEARLY_ALL:
            log.warning("%s: the mask hides %.0f %% of it; %s", job.image, 100 * share, advice)
        if gaps := np.count_nonzero(canvas.hole) - np.count_nonzero(widened):
            log.warning("%s: %d pixels without data are filled too", job.image, gaps)
        return _Loaded(job, picture, canvas)

    def _fill(self, group: list[_Loaded]) -> list[tuple[np.ndarray, dict[str, np.ndarray]]]:
        if group[0].job.maps:
            return [self._with_maps(loaded.canvas) for loaded in group]
        return [(pixels, {}) for pixels in self.inpainter.fill([each.canvas for each in group])]

    def _repair(self, group: list[_Loaded]) -> None:
        try:
            results = self._fill(group)
        except InputError as error:
            if len(group) == 1:
                raise InputError(f"{group[0].job.image}: {error}") from error
            for loaded in group:  # one by one, to find the bad photo and to do the others
                with self._reported():
                    self._repair([loaded])
            return
        for loaded, result in zip(group, results, strict=True):
            with self._reported():
                self._write(loaded, *result)

    def _with_maps(self, canvas: Canvas) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        pixels, edges, colors = self.inpainter.fill_with_maps(canvas)
        return pixels, map_pictures(edges, colors)

    def _write(self, loaded: _Loaded, pixels: np.ndarray, maps: dict[str, np.ndarray]) -> None:
        job, picture, canvas = loaded
        for kind, path in job.maps.items():
            write_picture(Picture(maps[kind]), path)
        # A copy of a GeoTIFF would be without its sidecars.
        if canvas.hole.any() or image_format(job.output) != picture.format or picture.raster:
            write_picture(replace(picture, pixels=pixels), job.output)
            return
        with job.image.open("rb") as source, atomic_write(job.output) as copy:
            shutil.copyfileobj(source, copy)


def _transparent(picture: Picture, path: Path) -> np.ndarray:
    """All that is not opaque, since the fringe of an eraser's stroke is partly gone."""
    if picture.alpha is None:
        raise InputError(f"{path} has no transparency to take as the mask")
    return to_unit(np.ma.getdata(picture.pixels)[..., picture.alpha]) < 1
