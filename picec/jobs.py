"""`picec inpaint` on files: pairing photos with masks, and repairing them in batches."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

from picec.atomic import check_output
from picec.errors import InputError, about, describe
from picec.files.reading import Picture, find_images, read_mask, read_picture
from picec.files.writing import image_format, write_picture

if TYPE_CHECKING:
    from picec.canvas import Canvas
    from picec.inference import Inpainter

log = logging.getLogger(__name__)

GROUP_PIXELS = 2**21
"""Photos are read until they add up to this, and then repaired together."""


class Job(NamedTuple):
    image: Path
    masks: Sequence[Path]
    """Those that match the image's name; anything but one is that job's error."""
    output: Path


class _Loaded(NamedTuple):
    job: Job
    picture: Picture
    canvas: "Canvas"


def plan(image: Path, mask: Path, output: Path, overwrite: bool) -> list[Job]:
    """What is to be done. In a folder, photos whose result exists are left out."""
    for path in (image, mask):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    masks = defaultdict(list)
    for path in find_images(mask) if mask.is_dir() else []:
        masks[path.relative_to(mask).with_suffix("")].append(path)

    def job(photo: Path, name: Path, target: Path) -> Job:
        if not mask.is_dir():
            return Job(photo, [mask], target)
        return Job(photo, masks.get(name) or masks[name.with_suffix("")], target)

    if not image.is_dir():
        single = job(image, Path(image.name), output / image.name if output.is_dir() else output)
        image_format(single.output)
        check_output(single.output, image, *single.masks, overwrite=overwrite)
        return [single]

    if output.is_file():
        raise InputError(f"{output} is a file, and a folder of photos needs a folder to write to")
    for source in (image, mask):
        if source.is_dir() and source.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output} holds the input {source}; choose another output folder")
    if mask.resolve() == image.resolve():
        raise InputError(f"{mask} is given for both the photos and the masks")
    inside = [
        path.resolve() for path in (mask, output) if path.resolve().is_relative_to(image.resolve())
    ]
    photos = [p for p in find_images(image) if not any(map(p.resolve().is_relative_to, inside))]
    if not photos:
        raise InputError(f"{image} holds no images but masks and results")
    jobs = [job(p, p.relative_to(image), output / p.relative_to(image)) for p in photos]
    pending = [job for job in jobs if overwrite or not job.output.exists()]
    if skipped := len(jobs) - len(pending):
        log.warning("%d result(s) exist already and are kept; --overwrite redoes them", skipped)
    return pending


def repair(jobs: Sequence[Job], inpainter: "Inpainter", invert_mask: bool) -> int:
    """Do all `jobs` that can be done, report the others, and return how many failed."""
    done = 0
    for group in _read_groups(jobs, invert_mask):
        repaired = inpainter.fill([loaded.canvas for loaded in group])
        for (job, picture, _), pixels in zip(group, repaired, strict=True):
            picture.pixels = pixels
            try:
                check_output(job.output, job.image, *job.masks, overwrite=True)
                write_picture(picture, job.output)
                done += 1
            except (InputError, OSError) as error:
                log.error("error: %s", describe(error))
    return len(jobs) - done


def _read_groups(jobs: Sequence[Job], invert_mask: bool) -> Iterator[list[_Loaded]]:
    from picec.canvas import Canvas

    last_mask = lru_cache(maxsize=1)(read_mask)
    group, pixels = [], 0
    for job in tqdm(jobs, unit="photo", disable=len(jobs) == 1 or None):
        try:
            if len(job.masks) != 1:
                raise InputError(f"{job.image}: {len(job.masks) or 'no'} masks have its name")
            picture, hole = read_picture(job.image), last_mask(job.masks[0]) != invert_mask
            with about(f"{job.image} with {job.masks[0]}"):
                group.append(_Loaded(job, picture, Canvas(picture.pixels, hole)))
            pixels += hole.size
        except (InputError, OSError) as error:
            log.error("error: %s", describe(error))
        if pixels >= GROUP_PIXELS:
            yield group
            group, pixels = [], 0
    yield group
