"""Which files `picec inpaint` reads and writes: photos, paired by name with masks and drawings."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from picec.errors import InputError
from picec.io.atomic import check_output
from picec.io.reading import find_images
from picec.io.writing import image_format

log = logging.getLogger(__name__)

MAPS = ("edges", "colors")


class Job(NamedTuple):
    image: Path
    matches: dict[str, list[Path]]
    """For the mask and each drawing that was asked for, the files that have the image's name."""
    output: Path
    maps: dict[str, Path]
    """Where to save the predicted maps, if that was asked for."""

    @property
    def inputs(self) -> list[Path]:
        return [self.image, *(path for paths in self.matches.values() for path in paths)]

    @property
    def outputs(self) -> list[Path]:
        return [self.output, *self.maps.values()]

    def check_outputs(self, overwrite: bool) -> None:
        for path in self.outputs:
            check_output(path, *self.inputs, overwrite=overwrite)


def _check_apart(jobs: list[Job]) -> None:
    """One photo's result may have the name of another's input, or be a link to it."""

    def identity(path: Path) -> tuple[int, int]:
        return (status := path.stat()).st_dev, status.st_ino

    inputs = {identity(path) for job in jobs for path in job.inputs}
    for path in (path for job in jobs for path in job.outputs):
        if path.exists() and identity(path) in inputs:
            raise InputError(f"{path} is also an input; choose another output folder")


def _matcher(source: Path, kind: str) -> Callable[[Path], list[Path]]:
    """From a photo's relative name to its files in `source`: a folder, or one file for all."""
    if not source.is_dir():
        return lambda _: [source]
    files = defaultdict(list)
    for path in find_images(source):
        files[path.relative_to(source).with_suffix("").as_posix().casefold()].append(path)

    def matches(name: Path) -> list[Path]:
        stems = (name.as_posix().casefold(), name.with_suffix("").as_posix().casefold())
        keys = [f"{stem}{end}" for end in (f".{kind}", "", f"_{kind}") for stem in stems]
        found = next(filter(None, map(files.get, keys)), [])
        # Of names that differ only in case, the exact one.
        return [path for path in found if path.name.startswith(name.stem)] or found

    return matches


def plan(
    image: Path, sources: dict[str, Path], output: Path, overwrite: bool, save_maps: bool = False
) -> list[Job]:
    """`sources` has the "mask" and any drawings. In a folder, finished photos are left out."""
    for path in (image, *sources.values()):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    matchers = {kind: _matcher(source, kind) for kind, source in sources.items()}

    def job(photo: Path, name: Path, target: Path) -> Job:
        maps = {kind: target.with_name(f"{target.name}.{kind}.png") for kind in MAPS if save_maps}
        return Job(photo, {kind: matcher(name) for kind, matcher in matchers.items()}, target, maps)

    if not image.is_dir():
        if output.is_dir() and any(map(output.samefile, sources.values())):
            raise InputError(f"{output} is also an input; choose another output folder")
        single = job(image, Path(image.name), output / image.name if output.is_dir() else output)
        image_format(single.output)
        single.check_outputs(overwrite)
        return [single]

    if output.is_file():
        raise InputError(f"{output} is a file, and a folder of photos needs a folder to write to")
    for source in (image, *sources.values()):
        if source.is_dir() and source.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output} holds the input {source}; choose another output folder")
    others = [path.resolve() for path in (*sources.values(), output)]
    if image.resolve() in others:
        raise InputError(f"{image} is given for both the photos and the masks")
    inside = [path for path in others if path.is_relative_to(image.resolve())]
    photos = [p for p in find_images(image) if not any(map(p.resolve().is_relative_to, inside))]
    if not photos:
        raise InputError(f"{image} holds no images but masks and results")
    jobs = [job(p, p.relative_to(image), output / p.relative_to(image)) for p in photos]
    if overwrite:
        _check_apart(jobs)
    pending = [job for job in jobs if overwrite or not job.output.exists()]
    if skipped := len(jobs) - len(pending):
        log.warning("%d result(s) exist already and are kept; --overwrite redoes them", skipped)
    return pending
